import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kachaka_isaac_sim.error_codes import RobotError
from kachaka_isaac_sim.firmware.commands import model
from kachaka_isaac_sim.sim import controls, requests
from tests.rig import Rig


def order_of_ends(rig):
    return [outcome.id for outcome in rig.commands.history.value]


def test_commands_queue_and_deferrable_ones_wait_longest():
    rig = Rig()
    first = rig.start(model.Lock(1))
    deferred = rig.start(model.Speak("later"), deferrable=True)
    second, third = rig.start(model.Speak("a")), rig.start(model.Speak("b"))
    rig.finish()
    assert order_of_ends(rig) == [first, second, third, deferred]


def test_cancel_all_ends_the_queue_too_but_cancel_does_not():
    rig = Rig()
    for _ in range(3):
        rig.start(model.Lock(100))
    assert rig.apply(requests.CancelCommand()) == model.Lock(100)
    assert (rig.results, len(rig.commands.queued)) == ([10001], 1)
    rig.do(model.Speak("now"), cancel_all=True)
    assert rig.results == [10001, 10001, 10001, None]


def test_a_lock_lasts_its_duration_even_past_the_time_limit():
    rig = Rig("commands.time_limit=2")
    assert rig.do(model.Lock(5)) is None
    assert rig.time == pytest.approx(5, abs=0.1)


def test_proceed_ends_a_lock_and_nothing_else():
    rig = Rig()
    rig.start(model.Lock(100))
    rig.apply(requests.Proceed())
    assert rig.finish() is None
    assert rig.time < 0.1
    rig.start(model.MoveForward(1))
    with pytest.raises(RobotError):
        rig.apply(requests.Proceed())


def test_lock_on_end_holds_the_queue_after_arrival():
    rig = Rig()
    rig.start(model.MoveForward(0.3), lock_on_end=100, tts_on_success="here")
    rig.start(model.MoveForward(0.3))
    rig.run(20)
    assert (rig.results, rig.robot.speaker.last_speech) == ([], "here")
    assert rig.pose.x == pytest.approx(0.3, abs=0.01)
    assert not rig.simulation.command_is_moving
    rig.apply(requests.Proceed())
    rig.finish()
    assert rig.results == [None, None]


def test_tts_is_spoken_only_after_success():
    rig, spoken = Rig(), []
    rig.robot.speaker.spoke.listen(spoken.append)
    rig.do(model.UndockShelf(), tts_on_success="undocked")
    rig.do(model.Speak("こんにちは"), tts_on_success="said")
    assert spoken == ["こんにちは", "said"]


def test_the_time_limit_stops_the_robot():
    rig = Rig("commands.time_limit=2")
    assert rig.do(model.MoveForward(2)) == -2
    assert rig.time == pytest.approx(2.3, abs=0.15)
    assert rig.robot.at_rest


def test_the_queue_and_the_history_are_bounded():
    rig = Rig("commands.queue_length=2", "commands.history_length=2")
    ids = [rig.start(model.Speak("a")) for _ in range(3)]
    with pytest.raises(RobotError) as refused:
        rig.start(model.Speak("a"))
    rig.finish()
    assert refused.value.code == -3
    assert order_of_ends(rig) == ids[1:]


def test_a_bug_in_a_command_ends_it_and_the_next_one_runs(monkeypatch, caplog):
    rig = Rig()
    monkeypatch.setattr(rig.robot.sighting, "shelves", lambda: 1 / 0)
    rig.start(model.DockShelf())
    rig.do(model.Speak("still here"))
    assert rig.results == [-7, None]
    assert "ZeroDivisionError" in caplog.text


commands = st.sampled_from(
    [
        model.Speak("hello"),
        model.Lock(0.5),
        model.MoveForward(0.1, mute_sensors=True),
        model.RotateInPlace(0.3),
        model.UndockShelf(),
        model.MoveToLocation("nowhere"),
    ]
)
orders = st.builds(
    model.Order,
    commands,
    cancel_all=st.sampled_from([False, False, True]),
    deferrable=st.booleans(),
    lock_on_end=st.sampled_from([0, 0.3]),
)
interruptions = st.sampled_from(
    [
        requests.CancelCommand(),
        requests.Proceed(),
        requests.EmergencyStop(),
        requests.Restart(),
        controls.PressPowerButton(),
        controls.Reset(),
    ]
)
starts = st.builds(requests.StartCommand, orders)


@settings(max_examples=80)
@given(
    st.lists(
        st.tuples(st.one_of(starts, starts, interruptions), st.integers(0, 12)),
        min_size=3,
        max_size=25,
    )
)
def test_every_accepted_command_ends_exactly_once_and_in_turn(script):
    rig, accepted, urgent, ended, ran = Rig(), [], [], [], []
    rig.commands.finished.listen(lambda outcome: ended.append(outcome.id))
    rig.commands.dropped.listen(ended.extend)

    def on_running(running):
        assert set(ran) <= set(ended), "two commands ran at once"
        ran.extend([running.id] if running else [])

    rig.commands.running.listen(on_running)
    for request, ticks in script:
        with contextlib.suppress(RobotError):
            reply = rig.apply(request)
            if isinstance(request, requests.StartCommand):
                accepted.append(reply)
                urgent.extend([] if request.order.deferrable else [reply])
        rig.run(ticks / 30)
    rig.run_until(lambda: rig.commands.running.value is None, limit=60)
    assert sorted(ended) == accepted
    assert [each for each in ran if each in urgent] == [each for each in urgent if each in ran]
    assert not rig.robot.front_stop.state.value.muted
