import itertools
import math

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from kachaka_isaac_sim.config.loading import load_config
from kachaka_isaac_sim.firmware.navigation import effort
from kachaka_isaac_sim.firmware.navigation.clearance import ClearanceField
from kachaka_isaac_sim.firmware.navigation.effort import Effort, at_once
from kachaka_isaac_sim.firmware.navigation.fit import Fit
from kachaka_isaac_sim.firmware.navigation.footprint import robot_footprint
from kachaka_isaac_sim.firmware.navigation.grid_search import Leanings
from kachaka_isaac_sim.firmware.navigation.kernels import ROOMY
from kachaka_isaac_sim.firmware.navigation.planner import Planner
from kachaka_isaac_sim.firmware.navigation.route import shape_route
from kachaka_isaac_sim.geometry import Pose, Rect
from kachaka_isaac_sim.scene.maps.occupancy import draw_map
from tests.rig import block

FLOOR = Rect(-2, -2, 2, 2)
OBSTACLES = [Rect(-0.5, -2, -0.4, 0.5), Rect(0.5, 0, 0.525, 0.025), Rect(0.3, 1, 2, 1.2)]
FIELD = ClearanceField.of_map(draw_map("", FLOOR, map(block, OBSTACLES), 0.1, 0.025))
SOLID = shapely.union_all([shapely.box(*r) for r in OBSTACLES + FLOOR.grown(1).without(FLOOR)])
FOOTPRINTS = [robot_footprint(load_config(), towing) for towing in (False, True)]

poses = st.builds(Pose, st.floats(-1.9, 1.9), st.floats(-1.9, 1.9), st.floats(-3.14, 3.14))


def exact_clearance(footprint, pose):
    return shapely.Polygon(Pose(*pose).points_to_parent(footprint.polygon)).distance(SOLID)


@given(st.sampled_from(FOOTPRINTS), poses)
def test_clearance_agrees_with_exact_geometry(footprint, pose):
    found = Fit(FIELD, footprint, 0.04).clearance(np.array([pose]))[0]
    exact = exact_clearance(footprint, pose)
    assert found <= exact + 0.015
    assert exact == 0 or found >= min(exact, ROOMY) - 0.01


@given(st.sampled_from(FOOTPRINTS), poses, poses)
def test_a_route_joins_its_ends_and_touches_nothing(footprint, start, goal):
    if min(exact_clearance(footprint, end) for end in (start, goal)) < 0.08:
        return
    moves, fit = at_once(
        Planner(FIELD, footprint, 0.04, Leanings(0.25), Effort()).plan(start, goal)
    )
    route = np.concatenate([leg.poses for leg in shape_route(fit, start, moves, goal.yaw)])
    chain = np.concatenate(([start], route, [goal]))
    assert np.hypot(*np.diff(chain[:, :2], axis=0).T).max() < 0.031
    assert np.abs(np.diff(np.unwrap(chain[:, 2]))).max() < 0.31
    assert min(exact_clearance(footprint, pose) for pose in route) > 0.025


@pytest.mark.parametrize(("footprint", "half_width"), [(FOOTPRINTS[0], 0.2), (FOOTPRINTS[1], 0.31)])
def test_ends_that_lie_exactly_on_one_line_in_a_dead_end_touch_nothing(footprint, half_width):
    """People type round numbers, which generated sites never have."""
    walls = [Rect(0, half_width, 2, half_width + 0.1), Rect(0, -half_width - 0.1, 2, -half_width)]
    field = ClearanceField.of_map(draw_map("", FLOOR, map(block, walls), 0.1, 0.01))
    ends = [Pose(x, 0, yaw) for x in (-1, 0, 0.7, 1, 1.5) for yaw in (0, math.pi)]
    for start, goal in itertools.permutations(ends, 2):
        planner = Planner(field, footprint, 0.04, Leanings(0.25), Effort())
        moves, fit = at_once(planner.plan(start, goal))
        route = shape_route(fit, start, moves, goal.yaw)
        assert min(leg.clearance.min() for leg in route) > 0.03, (start, goal)


def test_a_hopeless_search_gives_way_often_and_ends(monkeypatch):
    # Wide enough everywhere, but the bend behind the door is too sharp.
    dogleg = [Rect(-0.5, -2, 0, -0.15), Rect(-0.5, 0.15, 0, 2), Rect(0.3, -1, 0.4, 1)]
    field = ClearanceField.of_map(draw_map("", FLOOR, map(block, dogleg), 0.1, 0.01))

    def search():
        planner = Planner(field, FOOTPRINTS[0], 0.02, Leanings(0.25), Effort())
        assert (yield from planner.plan(Pose(-1.2, 0, 0), Pose(1.2, 0, 0))) is None

    def periods(total):
        monkeypatch.setattr(effort, "_SHARE", 5_000)
        monkeypatch.setattr(effort, "_TOTAL", total)
        return len(list(search()))

    assert 5 <= periods(50_000) <= 10 < periods(500_000)
