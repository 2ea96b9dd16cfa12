"""What no client can cause or see: a bug in a command, and the events of every order."""

import contextlib

from hypothesis import given, settings
from hypothesis import strategies as st

from kachaka_isaac_sim.error_codes import RobotError
from kachaka_isaac_sim.firmware.commands import model
from tests.rig import Rig, request


def test_a_bug_in_a_command_ends_it_and_the_next_one_runs(monkeypatch, caplog):
    rig = Rig()
    monkeypatch.setattr(rig.hardware, "see_shelves", lambda: 1 / 0)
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
    ["cancel_command", "proceed", "emergency_stop", "restart", "press_power_button", "reset"]
).map(request)
starts = orders.map(lambda order: request("start_command", order))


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
    for asked, ticks in script:
        with contextlib.suppress(RobotError):
            reply = rig.apply(asked)
            if order := asked.arguments.get("order"):
                accepted.append(reply)
                urgent.extend([] if order.deferrable else [reply])
        rig.run(ticks / 30)
    rig.run_until(lambda: rig.commands.running.value is None, limit=60)
    assert sorted(ended) == accepted
    assert [each for each in ran if each in urgent] == [each for each in urgent if each in ran]
    assert not rig.base.front_stop.state.value.muted
