"""Of two robots that block each other, the one nearer a refuge steps aside."""

import math
from collections.abc import Iterable

import numpy as np
from scipy import spatial

from kachaka_isaac_sim.geometry import NO_POINTS, Floats, Pose, Rect
from kachaka_isaac_sim.navigation.fit import Fit
from kachaka_isaac_sim.navigation.footprint import robot_footprint
from kachaka_isaac_sim.navigation.grid_search import GridSearch
from kachaka_isaac_sim.navigation.navigator import Task
from kachaka_isaac_sim.navigation.traffic import PLANNING_BERTH
from kachaka_isaac_sim.robot.manual import STILL
from kachaka_isaac_sim.robot.robot import Robot

_FARTHEST = 10.0  # m
_SPARE = 0.02  # m beyond the room to spin

_WORTH_MOVING = 0.25  # m
_YIELD_RATE = 1.5  # m farther that a robot will go out of the way, for each try that has failed
_PASSED = 0.8  # m by which the other has drawn away again


def rival_of(robot: Robot, neighbours: Iterable[Robot]) -> Robot | None:
    """The nearest that is held up too, and for which the robot is free to step aside."""
    rivals = (
        peer
        for peer in neighbours
        if peer.intent.underway
        and peer.intent.held
        and len(peer.intent.route)
        and not (peer.intent.giving_way_to or robot.intent.giving_way_to)
    )
    here = robot.localization.pose
    return min(rivals, key=lambda peer: here.distance_to(peer.localization.pose), default=None)


def refuge_from(robot: Robot, rival: Robot, fit: Fit, tries: int) -> Pose | None:
    here, theirs = robot.localization.pose, rival.intent.route
    theirs = theirs[np.hypot(*(theirs - rival.localization.pose[:2]).T).argmin() :]
    width = robot_footprint(robot.config, rival.coupling.towing).half_width
    berth = fit.footprint.radius + width + 2 * PLANNING_BERTH + fit.margin
    refuge = _nearest_refuge(fit, here, theirs, berth)
    is_near = refuge and _WORTH_MOVING < here.distance_to(refuge) <= _YIELD_RATE * (tries + 1)
    return refuge if is_near else None


def await_passing(robot: Robot, rival: Robot) -> Task[None]:
    nearest, patience = math.inf, robot.config.navigation.patience
    robot.intent.held, deadline = True, robot.clock.deadline(patience)
    while rival.intent.underway and robot.clock.tick < deadline:
        away = robot.localization.pose.distance_to(rival.localization.pose)
        if away > nearest + _PASSED:
            return
        if rival.intent.is_driving:
            deadline = robot.clock.deadline(patience)
        nearest = min(nearest, away)
        yield STILL


def _nearest_refuge(fit: Fit, here: Pose, their_route: Floats, berth: float) -> Pose | None:
    """The nearest place with room to turn that lies `berth` or more from their route."""
    field = fit.field.cropped(Rect(here.x, here.y, here.x, here.y).grown(_FARTHEST))
    grid = GridSearch(Fit(field, fit.footprint, fit.margin), 0.0, here, here, NO_POINTS)
    places, costs = grid.reachable()
    roomy = field.at(places) >= fit.spin_clearance + _SPARE
    places, costs = places[roomy], costs[roomy]
    clear = spatial.KDTree(their_route).query(places, distance_upper_bound=berth)[0] >= berth
    if not clear.any():
        return None
    refuge = Pose(*places[np.where(clear, costs, np.inf).argmin()].tolist())
    return refuge._replace(yaw=here.bearing_to(refuge))
