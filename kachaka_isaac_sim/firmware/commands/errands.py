"""What several commands share: charging, and fetching and leaving shelves."""

import functools
import math
from collections.abc import Sequence

from kachaka_isaac_sim.error_codes import ErrorCode, RobotError
from kachaka_isaac_sim.firmware.base import MobileBase
from kachaka_isaac_sim.firmware.commands.actions import Actions, Steps, Y
from kachaka_isaac_sim.firmware.commands.docking import dock
from kachaka_isaac_sim.firmware.commands.shelf_lane import SHUT_IN, ShelfLane, heads_like
from kachaka_isaac_sim.firmware.commands.travel import go_to
from kachaka_isaac_sim.firmware.navigation.footprint import robot_footprint
from kachaka_isaac_sim.firmware.navigation.navigator import Goal
from kachaka_isaac_sim.geometry import Pose, wrap_angle
from kachaka_isaac_sim.scene.site import Location, LocationType

_CHARGER_TRIES = 2
_NEARER = (1.0, 0.6, 0.3)  # of the usual approach to a charger
_SAME_CHARGER = 0.24  # m: no two stand nearer


def go_or_charge(do: Actions[Y], goal: Pose) -> Steps[Y]:
    """A goal on a charger means docking there, which a robot does only with no shelf."""
    contact = do.base.config.charger
    if not any(
        goal.distance_to(charger.pose) <= contact.contact_distance
        and abs(wrap_angle(goal.yaw - charger.pose.yaw)) <= contact.contact_angle
        for charger in do.base.memory.chargers
    ):
        yield from go_to(do, [Goal(goal)], is_last=True)
        return
    if do.carried:
        yield from return_shelf(do, do.carried)
    yield from do.stop()
    for _ in range(_CHARGER_TRIES):
        if do.charging and do.pose.distance_to(goal) < _SAME_CHARGER:
            return
        usual = do.base.config.docking.charger_approach
        yield from go_to(do, [Goal(goal.ahead(share * usual), True) for share in _NEARER])
        yield from do.dock_charger(goal)
    if not do.charging:
        raise RobotError(ErrorCode.CHARGER_DOCKING_FAILED)


def has_room_to_spin(base: MobileBase) -> bool:
    needed = robot_footprint(base.config, base.towing).radius + base.config.navigation.margin
    behind = base.surroundings.points(base.localization.local_pose)
    around = (*base.lidar.latest.points, *behind)
    return not base.charging and all(math.hypot(x, y) >= needed for x, y in around)


def require_no_shelf(do: Actions[Y]) -> None:
    if do.carried:
        raise RobotError(ErrorCode.ALREADY_CARRYING)


def move_shelf(do: Actions[Y], shelf_id: str, destination: Location, undock: bool) -> Steps[Y]:
    if destination.type is LocationType.CHARGER:
        raise RobotError(ErrorCode.SHELF_ON_CHARGER if undock else ErrorCode.CHARGING_WITH_SHELF)
    poses = [destination.pose]
    if destination.type is LocationType.SHELF_HOME:
        # A shelf is at home either way round, so first try the way that lets the robot out.
        rank = functools.cache(ShelfLane(do.base, shelf_id).exit_rank)
        poses = sorted((*poses, destination.pose.flipped()), key=rank)
        if undock:
            poses = [pose for pose in poses if rank(pose) < SHUT_IN] or poses[:1]
    goals = [Goal(pose) for pose in poses]
    yield from _fetch(do, shelf_id, goals)
    while True:
        goals.remove((yield from go_to(do, goals, is_last=True)))
        try:
            return (yield from undock_shelf(do)) if undock else None
        except RobotError as error:
            if not (goals and do.carried and error.code is ErrorCode.BLOCKED):
                raise


def return_shelf(do: Actions[Y], shelf_id: str) -> Steps[Y]:
    if not shelf_id:
        raise RobotError(ErrorCode.NEEDS_SHELF)
    yield from move_shelf(do, shelf_id, do.base.memory.home_of(shelf_id), undock=True)


def undock_shelf(do: Actions[Y]) -> Steps[Y]:
    if not do.carried:
        raise RobotError(ErrorCode.NO_SHELF_DOCKED)
    yield from do.undock_shelf()


def dock_any_shelf(do: Actions[Y], location: Location, head_first: bool) -> Steps[Y]:
    """Whichever stands there. One that the robot does not know is registered."""
    views = ShelfLane(do.base).views(location.pose, do.pose) or [location.pose]
    yield from go_to(do, [Goal(view) for view in views])
    with do.shelf_claimed(shelf_id := do.shelf_at(location)):
        try:
            yield from dock(do, shelf_id, allows=lambda entry: entry.tail_first != head_first)
        except RobotError as error:
            if head_first and error.code is ErrorCode.SHELF_DOCKING_FAILED:
                raise RobotError(ErrorCode.HEAD_FIRST_FAILED, error.detail, error.place) from None
            raise
    do.register_shelf()


def _fetch(do: Actions[Y], shelf_id: str, goals: Sequence[Goal]) -> Steps[Y]:
    """It docks only in a heading from which the map lets it tow the shelf to one of `goals`."""
    if do.carried == shelf_id:
        return
    with do.shelf_claimed(shelf_id):
        if do.carried:
            yield from return_shelf(do, do.carried)
        yield from do.stop()
        shelf, headings, errors = do.base.memory.shelf(shelf_id).pose, [], []
        entries = ShelfLane(do.base).entries(shelf, do.pose)
        for docked in dict.fromkeys(entry.docked for entry in entries):
            try:
                yield from do.check_way(docked, goals, shelf_id)
                headings.append(docked)
            except RobotError as error:
                errors.append(error)
        if errors and not headings:
            raise errors[0]
        yield from dock(
            do, shelf_id, shelf, lambda e: any(heads_like(e.docked, h) for h in headings)
        )
