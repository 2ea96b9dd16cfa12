"""Getting under a shelf: from either end, head first or tail first."""

from collections.abc import Callable

from kachaka_isaac_sim.error_codes import ErrorCode, RobotError
from kachaka_isaac_sim.firmware.commands.actions import Actions, Steps, Y
from kachaka_isaac_sim.firmware.commands.shelf_lane import Entry, ShelfLane
from kachaka_isaac_sim.firmware.commands.travel import go_to
from kachaka_isaac_sim.firmware.navigation.navigator import Goal
from kachaka_isaac_sim.geometry import Pose

_ROUNDS = 8  # of going before the shelf and looking at it


def dock(
    do: Actions[Y],
    shelf_id: str,
    remembered: Pose | None = None,
    allows: Callable[[Entry], bool] = lambda _: True,
) -> Steps[Y]:
    """With no `remembered` pose, the shelf is in sight."""
    lane, failed = ShelfLane(do.base), list[Entry]()
    shelf = remembered or (yield from do.look_at(shelf_id))
    was_seen = is_in_sight = remembered is None
    chosen: Entry | None = None
    error: RobotError | None = None

    for _ in range(2 * _ROUNDS):
        entries = [
            entry
            for entry in lane.entries(shelf, do.pose)
            if allows(entry) and not any(map(entry.is_like, failed))
        ]
        if was_seen:  # before that, its own legs could seem to be in the lane
            seen = do.obstacles
            free = [entry for entry in entries if not lane.is_blocked(entry, seen)]
            # What was seen may have left since. Head first, the front stop will tell.
            entries = free or [entry for entry in entries if not entry.tail_first]
        if not entries:
            raise error or _failure(was_seen, f"there is no room to drive under {shelf_id}", shelf)
        tail_first = (chosen or entries[0]).tail_first
        ready = (e for e in entries if e.tail_first == tail_first and lane.is_lined_up(e, do.pose))
        chosen = next(ready, None)

        if chosen and is_in_sight:
            try:
                return (yield from do.dock_shelf(shelf_id))
            except RobotError as refusal:
                error, is_in_sight = refusal, False
                failed.append(chosen)
                continue
        if not chosen:
            goals = [Goal(entry.approach, under_shelf=True) for entry in entries]
            try:
                chosen = entries[goals.index((yield from go_to(do, goals)))]
            except RobotError as no_way:
                raise error or no_way from None
        try:
            shelf = yield from do.look_at(shelf_id)
            was_seen = is_in_sight = True
        except RobotError as missing:
            if not lane.is_blocked(chosen, do.obstacles):
                raise
            error, is_in_sight = missing, False  # what is in the lane may be hiding it
            failed.append(chosen)
    raise _failure(True, f"could not line up with {shelf_id}", shelf)


def _failure(was_seen: bool, problem: str, shelf: Pose) -> RobotError:
    code = ErrorCode.SHELF_DOCKING_FAILED if was_seen else ErrorCode.UNREACHABLE
    return RobotError(code, f"{problem} at ({shelf.x:.2f}, {shelf.y:.2f})", shelf[:2])
