"""Predicts a command's actions as legs, as far as the robot can know them before it moves."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress

from kachaka_isaac_sim.error_codes import ErrorCode, RobotError
from kachaka_isaac_sim.firmware.base import MobileBase
from kachaka_isaac_sim.firmware.commands.actions import Steps
from kachaka_isaac_sim.firmware.commands.model import Command, MovingCommand
from kachaka_isaac_sim.firmware.commands.shelf_lane import Entry, ShelfLane
from kachaka_isaac_sim.firmware.legs import Dock, Follow, Hold, Leg, Spin, Straight
from kachaka_isaac_sim.firmware.navigation.navigator import Goal, Navigator
from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.scene.site import Location


class _UnforeseeableError(Exception):
    """What comes next depends on what the robot will see when it gets there."""


def preview(command: Command, base: MobileBase, navigator: Navigator) -> Iterator[Leg]:
    """It changes nothing. Where the command would fail or have to wait, it raises RobotError."""
    if isinstance(command, MovingCommand):
        if base.safety.paused or base.safety.lasting:
            raise RobotError(ErrorCode.PAUSED if base.safety.paused else ErrorCode.FATAL_FAULT)
        with suppress(_UnforeseeableError):
            yield from command.steps(Preview(base, navigator))


class Preview:
    """The `Actions` that yield legs. It goes by memory, as a sighting would draw noise."""

    def __init__(self, base: MobileBase, navigator: Navigator) -> None:
        self.base, self._navigator = base, navigator
        self.pose, self.carried, self.charging = base.localization.pose, base.carried, base.charging
        self.obstacles, self._has_moved = navigator.obstacles(), False

    def stop(self) -> Steps[Leg]:
        yield from ()

    await_scan = square_up = stop  # none of the three takes the robot anywhere

    def drive(self, leg: Straight | Spin | Hold) -> Steps[Leg]:
        if isinstance(leg, Straight):
            yield self._take(leg, self.pose.ahead(leg.distance))
        elif isinstance(leg, Spin):
            yield self._take(leg, self.pose.compose(Pose(yaw=leg.angle)))
        else:
            yield leg
            raise _UnforeseeableError

    pull_out = drive_as_told = drive

    def check_way(self, start: Pose, goals: Sequence[Goal], shelf_id: str) -> Steps[Leg]:
        for _ in self._navigator.check_way(start, goals, shelf_id):
            yield from ()

    def navigate(self, goals: Sequence[Goal]) -> Generator[Leg, None, Goal]:
        if not (way := self._navigator.preview(self.pose, goals, self.carried)):
            raise RobotError(ErrorCode.UNREACHABLE, "the navigator has no route to show")
        goal, poses = way
        yield self._take(Follow(poses, self.base.top_speed_with(self.carried)), goal.pose)
        return goal

    arrive = navigate

    def shelf_ahead(self) -> str:
        lane, approach = ShelfLane(self.base), self.base.config.docking.shelf_approach
        for shelf in sorted(
            self.base.memory.shelves_here(), key=lambda s: self.pose.distance_to(s.pose)
        ):
            if lane.is_lined_up(
                Entry(shelf.pose.facing_like(self.pose.yaw), False, approach), self.pose
            ):
                return shelf.id
        raise RobotError(ErrorCode.SHELF_DOCKING_FAILED, "it is lined up with no shelf")

    def shelf_at(self, location: Location) -> str:
        raise _UnforeseeableError

    def look_at(self, shelf_id: str) -> Generator[Leg, None, Pose]:
        yield from ()
        return self.base.memory.shelf(shelf_id).pose

    def register_shelf(self) -> None:
        raise _UnforeseeableError

    def dock_shelf(self, shelf_id: str) -> Steps[Leg]:
        docked = self.base.memory.shelf(shelf_id).pose.facing_like(self.pose.yaw)
        yield self._take(Dock(docked.relative_to(self.pose), shelf_id), docked)
        self.carried = shelf_id

    def undock_shelf(self) -> Steps[Leg]:
        if not self._has_moved:  # the way out depends on the scan from that place
            yield ShelfLane(self.base).way_out(self.obstacles)
        raise _UnforeseeableError

    def dock_charger(self, docked: Pose) -> Steps[Leg]:
        yield self._take(Dock(docked.relative_to(self.pose)), docked)
        self.charging = True

    def relocalize(self) -> None:
        raise _UnforeseeableError

    def front_stop_muted(self, muted: bool) -> AbstractContextManager[None]:
        return nullcontext()

    def shelf_claimed(self, shelf_id: str) -> AbstractContextManager[None]:
        return nullcontext()

    def _take(self, leg: Leg, end: Pose) -> Leg:
        self.pose, self.charging, self._has_moved = end, False, True
        return leg
