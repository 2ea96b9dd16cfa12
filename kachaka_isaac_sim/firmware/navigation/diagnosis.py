"""Says why there is no way, and where."""

from collections.abc import Sequence

import numpy as np
import scipy

from kachaka_isaac_sim.error_codes import ErrorCode, RobotError
from kachaka_isaac_sim.firmware.base import MobileBase
from kachaka_isaac_sim.firmware.navigation.clearance import ClearanceField
from kachaka_isaac_sim.firmware.navigation.effort import Effort, Search
from kachaka_isaac_sim.firmware.navigation.fit import Fit
from kachaka_isaac_sim.firmware.navigation.footprint import Footprint, robot_footprint
from kachaka_isaac_sim.firmware.navigation.grid_search import FINE, GridSearch, Leanings
from kachaka_isaac_sim.firmware.navigation.navigator import Goal
from kachaka_isaac_sim.firmware.navigation.planner import LEAST_GOAL_CLEARANCE
from kachaka_isaac_sim.firmware.navigation.wayfinder import Crowd, Wayfinder
from kachaka_isaac_sim.geometry import Floats, Pose, Rect
from kachaka_isaac_sim.scene.zones import inside

_SPECK = Rect.centred(0, 0, 0.08, 0.08)  # passes any gap that could be taken for a way
_SHUNNED = 0.3  # m of clearance below which the speck's way costs more


def no_way(reason: str, place: Sequence[float]) -> RobotError:
    """`reason` has `{}` where the place goes."""
    x, y = float(place[0]), float(place[1])
    before, _, after = reason.rpartition("{}")
    return RobotError(ErrorCode.UNREACHABLE, f"{before}({x:.2f}, {y:.2f}){after}", (x, y))


def ruled_out(
    robot: MobileBase, finder: Wayfinder, start: Pose, goals: Sequence[Goal]
) -> Search[RobotError]:
    """For goals to which `finder` has just found no way on the map. It explains the best."""
    faults = [_fault_of_goal(robot, finder, goal) for goal in goals]
    if faults[0] and all(faults):
        return faults[0]
    if inside(robot.memory.zones.no_entry, np.array(start[:2])):
        return no_way("the robot stands in a no-entry zone, at {}", start)
    goal, gap = goals[faults.index(None)].pose, finder.stuck_at
    field = finder.field(start, Crowd(), under_shelves=not finder.carried)
    gap = gap or (yield from _narrowest_gap(field, start, goal))
    shelves = finder.map.parked(finder.carried)
    if gap is None:
        if (
            shelves
            and (path := (yield from _roomiest_way(finder.map.bare, start, goal))) is not None
        ):
            shelf = min(shelves, key=lambda each: np.hypot(*(path - each.pose[:2]).T).min())
            return no_way(f"{shelf.id} blocks the way at {{}}", shelf.pose)
        if (closed := (yield from _first_in_a_zone(robot, start, goal))) is not None:
            return no_way("a no-entry zone closes the way at {}", closed)
        return no_way("the map has no opening that leads to {}", goal)
    on_map, with_shelves = (each.at(np.array(gap[:2])) for each in (finder.map.bare, field))
    beside = [each for each in shelves if each.pose.distance_to(gap) < 2 * finder.footprint.radius]
    if beside and with_shelves < on_map + 2 * FINE:
        shelf = min(beside, key=lambda each: each.pose.distance_to(gap))
        return no_way(f"{shelf.id} blocks the way at {{}}", shelf.pose)
    return no_way(f"the way is too narrow for the {_mover(finder)} at {{}}", gap)


def blocked(route: Floats, seen: Floats, here: Pose) -> RobotError:
    """For a route that the map allows, and that the points `seen` do not."""
    if len(seen):
        apart = scipy.spatial.KDTree(route[:, :2]).query(seen)[0]
        if apart.min() < _SHUNNED + FINE:
            place = seen[apart.argmin()]
            return no_way("something that is not on the map blocks the way at {}", place)
    return no_way("something that the LiDAR does not show holds the robot at {}", here)


def _mover(finder: Wayfinder) -> str:
    return "shelf" if finder.carried else "robot"


def _fault_of_goal(robot: MobileBase, finder: Wayfinder, goal: Goal) -> RobotError | None:
    pose, known = goal.pose, finder.map
    if not robot.memory.floor_plan.extent.contains(pose.x, pose.y):
        return no_way("the goal at {} is off the map", pose)
    if inside(robot.memory.zones.no_entry, np.array(pose[:2])):
        return no_way("the goal at {} is in a no-entry zone", pose)
    if known.bare.at(np.array(pose[:2])) <= 0:
        return no_way("the goal at {} is off the map's free floor", pose)
    alone = robot_footprint(robot.config, towing=False)
    for name, footprint in (("robot", alone), (_mover(finder), finder.footprint)):
        if Fit(known.bare, footprint, 0.0).clearance_at(pose) < LEAST_GOAL_CLEARANCE:
            return no_way(f"the goal at {{}} is too tight for the {name}", pose)
    over = known.shelves_over(finder.footprint, pose, finder.carried)
    if over and not goal.under_shelf:
        return no_way(f"{over[0].id} stands on the goal, at {{}}", over[0].pose)
    return None


def _first_in_a_zone(robot: MobileBase, start: Pose, goal: Pose) -> Search[Pose | None]:
    """Where the way that there would be without the no-entry zones enters one."""
    if not (zones := robot.memory.zones.no_entry):
        return None
    path = yield from _roomiest_way(ClearanceField.of_map(robot.memory.map.value), start, goal)
    closed = () if path is None else path[inside(zones, path)].tolist()
    return Pose(*closed[0]) if closed else None


def _roomiest_way(field: ClearanceField, start: Pose, goal: Pose) -> Search[Floats | None]:
    """That a much smaller robot would take."""
    fit = Fit(field, Footprint((_SPECK,), _SPECK), 0.0)
    return GridSearch(fit, Leanings(_SHUNNED), (), FINE, Effort()).path(start, goal)


def _narrowest_gap(field: ClearanceField, start: Pose, goal: Pose) -> Search[Pose | None]:
    path = yield from _roomiest_way(field, start, goal)
    if path is None:
        return None
    # The ends are known to fit, however little room they have.
    from_ends = np.minimum(*(np.hypot(*(path - end[:2]).T) for end in (start, goal)))
    return Pose(*path[(field.at(path) + np.maximum(_SHUNNED - from_ends, 0)).argmin()].tolist())
