"""What several commands share: going places, charging, and fetching and leaving shelves."""

import math
from collections.abc import Sequence

from kachaka_isaac_sim.error_codes import ErrorCode, RobotError
from kachaka_isaac_sim.firmware.base import MobileBase
from kachaka_isaac_sim.firmware.commands.actions import Actions, Steps, Y
from kachaka_isaac_sim.firmware.commands.shelf_lane import ShelfLane
from kachaka_isaac_sim.firmware.legs import Straight
from kachaka_isaac_sim.firmware.navigation.footprint import robot_footprint
from kachaka_isaac_sim.geometry import Pose, wrap_angle
from kachaka_isaac_sim.scene.site import Location, LocationType

_CHARGER_TRIES = 2
_SAME_CHARGER = 0.24  # m: no two stand nearer


def leave_charger(do: Actions[Y]) -> Steps[Y]:
    if do.charging:
        docking = do.base.config.docking
        yield from do.drive(Straight(docking.departure, docking.speed))


def go_to(do: Actions[Y], goal: Pose) -> Steps[Y]:
    yield from leave_charger(do)
    yield from do.navigate(goal)


def go_to_any(do: Actions[Y], goals: Sequence[Pose]) -> Steps[Y]:
    """Go to the first of `goals` that can be reached."""
    for goal in goals[:-1]:
        try:
            return (yield from go_to(do, goal))
        except RobotError as error:
            if error.code is not ErrorCode.UNREACHABLE:
                raise
    return (yield from go_to(do, goals[-1]))


def go_or_charge(do: Actions[Y], goal: Pose) -> Steps[Y]:
    """A goal on a charger means docking there, which a robot does only with no shelf."""
    contact = do.base.config.charger
    if not any(
        goal.distance_to(charger.pose) <= contact.contact_distance
        and abs(wrap_angle(goal.yaw - charger.pose.yaw)) <= contact.contact_angle
        for charger in do.base.memory.chargers
    ):
        return (yield from go_to(do, goal))
    if do.carried:
        yield from return_shelf(do, do.carried)
    yield from do.stop()
    for _ in range(_CHARGER_TRIES):
        if do.charging and do.pose.distance_to(goal) < _SAME_CHARGER:
            return None
        yield from go_to(do, goal.ahead(do.base.config.docking.charger_approach))
        yield from do.dock_charger(goal)
    if not do.charging:
        raise RobotError(ErrorCode.CHARGER_DOCKING_FAILED)
    return None


def has_room_to_spin(base: MobileBase) -> bool:
    needed = robot_footprint(base.config, base.towing).radius + base.config.navigation.margin
    behind = base.surroundings.points(base.localization.local_pose)
    around = (*base.lidar.scan.value.points, *behind)
    return not base.charging and all(math.hypot(x, y) >= needed for x, y in around)


def require_no_shelf(do: Actions[Y]) -> None:
    if do.carried:
        raise RobotError(ErrorCode.ALREADY_CARRYING)


def move_shelf(do: Actions[Y], shelf_id: str, destination: Location, undock: bool) -> Steps[Y]:
    if destination.type is LocationType.CHARGER:
        raise RobotError(ErrorCode.SHELF_ON_CHARGER if undock else ErrorCode.CHARGING_WITH_SHELF)
    yield from _fetch(do, shelf_id)
    goals = [destination.pose]
    if destination.type is LocationType.SHELF_HOME:
        # A shelf is at home either way round, so first try the way that lets the robot out.
        goals = sorted((*goals, destination.pose.flipped()), key=ShelfLane(do.base).is_dead_end)
    try:
        yield from _bring(do, goals[0], undock)
    except RobotError as error:
        is_in_the_way = error.code in (ErrorCode.UNREACHABLE, ErrorCode.BLOCKED)
        if not (len(goals) > 1 and do.carried and is_in_the_way):
            raise
        yield from _bring(do, goals[1], undock)


def return_shelf(do: Actions[Y], shelf_id: str) -> Steps[Y]:
    if not shelf_id:
        raise RobotError(ErrorCode.NEEDS_SHELF)
    memory = do.base.memory
    home = memory.location(memory.shelf(shelf_id).home_id, ErrorCode.UNKNOWN_DESTINATION)
    yield from move_shelf(do, shelf_id, home, undock=True)


def undock_shelf(do: Actions[Y]) -> Steps[Y]:
    if not do.carried:
        raise RobotError(ErrorCode.NO_SHELF_DOCKED)
    yield from do.undock_shelf()


def _fetch(do: Actions[Y], shelf_id: str) -> Steps[Y]:
    if do.carried == shelf_id:
        return
    with do.shelf_claimed(shelf_id):
        if do.carried:
            yield from return_shelf(do, do.carried)
        yield from do.stop()
        lane, remembered = ShelfLane(do.base), do.base.memory.shelf(shelf_id).pose
        if not lane.is_lined_up(remembered.relative_to(do.pose)):
            yield from go_to_any(do, lane.approaches(remembered, do.pose))
        yield from do.dock_shelf(shelf_id)


def _bring(do: Actions[Y], goal: Pose, undock: bool) -> Steps[Y]:
    yield from go_to(do, goal)
    if undock:
        yield from undock_shelf(do)
