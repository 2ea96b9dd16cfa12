"""Tests as a user writes them. Run: pytest examples"""

import pytest

from kachaka_isaac_sim import Simulator


def test_the_shelf_reaches_the_kitchen(kachaka_sim: Simulator) -> None:
    assert kachaka_sim.client.move_shelf("S01", "L01").success
    x, y, _ = kachaka_sim.state()["shelves"]["S01"]
    assert (x, y) == pytest.approx((0.5, 1.2), abs=0.05)


def test_a_shelf_that_someone_moved_is_not_found(kachaka_sim: Simulator) -> None:
    kachaka_sim.fault("shelf_moved")
    assert kachaka_sim.client.move_shelf("S01", "L01").error_code == 11005
