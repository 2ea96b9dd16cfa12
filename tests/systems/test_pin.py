import pytest

from kachaka_isaac_sim.geometry import Pose
from tests.rig import Rig


@pytest.mark.parametrize(
    ("offset", "caught"), [((0.02, 0, 0.1), "S01"), ((0.05, 0, 0), ""), ((0, 0, 0.2), "")]
)
def test_the_pin_catches_only_a_shelf_right_above_it(offset, caught):
    assert Rig(shelves=[Pose(*offset)]).hardware.raise_pin() == caught
