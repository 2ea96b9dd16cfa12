"""How commands wait, end and are cancelled."""

import pytest

from tests.driver import PERIOD, failure


def order_of_ends(sim):
    return [entry.id for entry in sim.client.get_history_list()]


def test_commands_queue_and_deferrable_ones_wait_longest(simulate):
    sim = simulate()
    first = sim.start("lock", 1)
    deferred = sim.start("speak", "later", deferrable=True)
    second, third = sim.start("speak", "a"), sim.start("speak", "b")
    sim.finish()
    assert order_of_ends(sim) == [first, second, third, deferred]


def test_cancel_all_ends_the_queue_too_but_cancel_does_not(simulate):
    sim = simulate()
    for _ in range(3):
        sim.start("lock", 100)
    assert sim.client.cancel_command()[1].lock_command.duration_sec == 100
    assert (sim.results, sim.state()["queued"]) == ([10001], 1)
    sim.do("speak", "now", cancel_all=True)
    assert sim.results == [10001, 10001, 10001, None]


def test_a_lock_lasts_its_duration_even_past_the_time_limit(simulate):
    sim = simulate("commands.time_limit=2")
    assert sim.do("lock", 5, every=PERIOD) is None
    assert sim.time == pytest.approx(5, abs=0.1)


def test_proceed_ends_a_lock_and_nothing_else(simulate):
    sim = simulate()
    sim.start("lock", 100)
    assert sim.client.proceed().success
    assert sim.finish(every=PERIOD) is None
    assert sim.time < 0.1
    sim.start("move_forward", 1)
    assert failure(sim.client.proceed()) == -4


def test_lock_on_end_holds_the_queue_after_arrival(simulate):
    sim = simulate()
    sim.start("move_forward", 0.3, lock_on_end=100, tts_on_success="here")
    sim.start("move_forward", 0.3)
    sim.step(20)
    assert (sim.results, sim.state()["last_speech"]) == ([], "here")
    assert sim.pose.x == pytest.approx(0.3, abs=0.01)
    assert sim.client.proceed().success
    sim.finish()
    assert sim.results == [None, None]


def test_tts_is_spoken_only_after_success(simulate):
    sim = simulate()
    sim.do("undock_shelf", tts_on_success="undocked")
    sim.do("speak", "こんにちは", tts_on_success="said")
    spoken = [line.partition(" says ")[2] for line in sim.story() if " says " in line]
    assert spoken == ["'こんにちは'", "'said'"]


def test_the_time_limit_stops_the_robot(simulate):
    sim = simulate("commands.time_limit=2")
    assert sim.do("move_forward", 2, every=PERIOD) == -2
    assert sim.time == pytest.approx(2.3, abs=0.15)
    assert sim.at_rest


def test_the_queue_and_the_history_are_bounded(simulate):
    sim = simulate("commands.queue_length=2", "commands.history_length=2")
    ids = [sim.start("speak", "a") for _ in range(3)]
    assert failure(sim.request("speak", "a").result) == -3
    sim.finish()
    assert order_of_ends(sim) == ids[1:]
