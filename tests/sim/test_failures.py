"""The story names the body that truly stood where a command failed."""

import pytest

from kachaka_isaac_sim.error_codes import ErrorCode, RobotError
from kachaka_isaac_sim.firmware.commands import model
from kachaka_isaac_sim.geometry import Rect
from kachaka_isaac_sim.sim.story import commentary
from tests.rig import Rig, block

THINGS = [
    block(Rect(1.0, -0.2, 1.4, 0.2), name="crate"),
    block(Rect(1.0, 0.5, 1.4, 0.9), name="bin"),
    block(Rect(-1.5, -0.5, -0.8, 0.5), 0.002, name="mat"),
]


def told(rig, detail, place):
    """What the story says of a failure, from its detail on."""
    remarks = []
    commentary(rig.simulation).listen(remarks.append)
    rig.start(model.RotateInPlace(1.0))
    rig.commands.fail_move(RobotError(ErrorCode(19001), detail, place))
    rig.finish()
    assert rig.commands.history.value[-1].message.endswith(detail)
    return remarks[-1].text.rpartition(": ")[2]


@pytest.mark.parametrize(
    ("detail", "place", "added"),
    [
        ("blocked", (0.8, 0.0), " (crate)"),
        ("blocked", (1.2, 0.4), " (bin)"),
        ("blocked", (2.95, 0.0), " (a wall)"),
        ("blocked", (0.6, 0.0), ""),
        ("blocked", (0.0, 0.0), ""),  # the robot, under the ceiling
        ("blocked", (-1.2, 0.0), ""),  # a mat is floor
        ("blocked", None, ""),
        ("crate is in the way", (1.0, 0.0), ""),
        ("crate_2 is in the way", (1.0, 0.0), " (crate)"),
        ("too near to the wall", (2.95, 0.0), ""),
    ],
)
def test_the_nearest_body_is_named(detail, place, added):
    assert told(Rig(unmapped=THINGS), detail, place) == detail + added


def test_a_body_is_found_where_it_now_is():
    rig = Rig(robots=2)
    rig.control("move", "S01", 1.0, 0.0)
    assert told(rig, "blocked", (1.0, 0.2)) == "blocked (S01)"
    assert told(rig, "blocked", rig.simulation.robots[1].pose[:2]) == "blocked (robot_2)"


def test_the_towed_shelf_and_its_load_are_not_named():
    rig = Rig.towing()
    rig.control("add_parcel", "P1", on="S01")
    assert told(rig, "blocked", (0.0, 0.1)) == "blocked"
