"""Walking people, moving boxes and doors, on every engine; `Simulator` cannot start Isaac Sim."""

import numpy as np
import pytest

from kachaka_isaac_sim.firmware.commands import model
from tests.engines import ENGINES
from tests.layouts import write_layout
from tests.poses import Pose, assert_near
from tests.rig import Rig

PARTITION = "  - [[1, -3], [1, 3]]\ndoors: [{id: gate, between: [[1, -0.5], [1, 0.5]], type: %s}]\n"


@pytest.fixture(params=ENGINES)
def hall(request, tmp_path):
    made = []

    def make(more, *settings, at=(0, 0, 0)):
        layout = write_layout(tmp_path, more + "\nchargers: [{at: [-3.72, -2.5]}]")
        made.append(Rig(*settings, world=layout, at=at, engine=request.param))
        return made[-1]

    yield make
    for rig in made:
        rig.engine.close()


def where(rig, name):
    return Pose(*rig.state()["movers"][name])


def test_a_walkers_legs_swap_and_a_lifted_one_leaves_the_scan(hall):
    rig, leads, counts = hall("people: [{path: [[3.5, 0], [0.9, 0]]}]"), [], set()
    for _ in range(25):
        rig.run(0.1)
        x, y = rig.scan_points()
        legs = [x[(x > 0) & (x < 3.8) & (np.abs(y - side) < 0.08)] for side in (0.1, -0.1)]
        counts.add(tuple(bool(len(leg)) for leg in legs))
        if all(map(len, legs)):
            leads.append(legs[0].min() - legs[1].min())
    assert counts == {(True, True), (True, False), (False, True)}
    assert min(leads) < -0.2 < 0.2 < max(leads)


def test_a_walker_keeps_clear_of_a_robot_and_turns_back(hall):
    rig = hall("people: [{id: Ann, path: [[3, 0], [-3, 0]]}]")
    nearest = min(rig.run(0.1) or where(rig, "Ann").x for _ in range(60))
    assert 0.6 < nearest < 1.0
    assert where(rig, "Ann").x > nearest + 0.3
    assert rig.collisions == 0


def test_a_leg_that_is_hit_counts_as_its_person(hall):
    walker = "people: [{id: Ann, path: [[1, 0.1], [1, 0]], pause: 100}]"
    rig, others = hall(walker, "front_stop.enabled=false"), []
    rig.hardware.collisions.collided.listen(lambda collision: others.append(collision.other))
    rig.drive(0.3, 0, 4)
    assert others == ["Ann"]


def test_a_box_goes_round_its_loop_and_a_reset_puts_it_back(hall):
    rig = hall("boxes: [{id: cart, path: [[2, 0], [2, 2], [3, 2], [2, 0]], speed: 1, pause: 5}]")
    rig.run(2.5)
    assert_near(where(rig, "cart"), (2.5, 2, 0), 0.05)
    rig.run(4)
    assert_near(where(rig, "cart"), (2, 0, 0), 1e-6)
    rig.run(6)
    rig.control("reset")
    x, y = rig.scan_points()
    assert x[(x > 0) & (np.abs(y) < 0.1)] == pytest.approx(1.75, abs=0.02)


def test_an_automatic_door_opens_for_the_robot_and_shuts_behind_it(hall):
    rig = hall(PARTITION % "automatic", at=(-3, 0, 0))
    rig.run(3)
    assert rig.state()["doors"]["gate"] == 0
    assert rig.do(model.MoveToPose(3, 0, 0)) is None
    rig.run(4)
    assert (rig.state()["doors"]["gate"], rig.collisions) == (0, 0)


def test_a_manual_door_blocks_until_it_is_opened_and_does_not_shut_on_the_robot(hall):
    rig = hall(PARTITION % "manual", at=(-2, 0, 0))
    assert rig.do(model.MoveToPose(3, 0, 0)) == 19001
    rig.start(model.MoveToPose(1, 0, 0))
    rig.run(3)
    rig.control("set_door", "gate", open=True)
    assert rig.finish() is None
    rig.control("set_door", "gate", open=False)
    rig.run(3)
    assert (rig.state()["doors"]["gate"], rig.collisions) == (1, 0)
