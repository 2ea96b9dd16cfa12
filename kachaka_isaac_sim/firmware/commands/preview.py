"""Predicts a command's actions as legs, as far as the robot can know them before it moves."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext, suppress

from kachaka_isaac_sim.error_codes import ErrorCode, RobotError
from kachaka_isaac_sim.firmware.base import MobileBase
from kachaka_isaac_sim.firmware.commands.actions import Steps
from kachaka_isaac_sim.firmware.commands.model import Command, MovingCommand
from kachaka_isaac_sim.firmware.commands.shelf_lane import ShelfLane
from kachaka_isaac_sim.firmware.legs import Dock, Follow, Hold, Leg, Spin, Straight
from kachaka_isaac_sim.firmware.navigation.navigator import Navigator
from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.scene.site import Location


class _UnforeseeableError(Exception):
    """What comes next depends on what the robot will see when it gets there."""


def preview(command: Command, base: MobileBase, navigator: Navigator) -> Iterator[Leg]:
    """It changes nothing. Where the command would fail or have to wait, it raises RobotError."""
    if isinstance(command, MovingCommand):
        if base.safety.errors.value:
            raise RobotError(ErrorCode.PAUSED if base.safety.paused else ErrorCode.FATAL_FAULT)
        with suppress(_UnforeseeableError):
            yield from command.steps(Preview(base, navigator))


class Preview:
    """The `Actions` that yield legs. It goes by memory, as a sighting would draw noise."""

    def __init__(self, base: MobileBase, navigator: Navigator) -> None:
        self.base, self._navigator = base, navigator
        self.pose, self.carried, self.charging = base.localization.pose, base.carried, base.charging
        self._has_moved = False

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

    def navigate(self, goal: Pose) -> Steps[Leg]:
        poses, drive = (
            self._navigator.preview(self.pose, goal, self.carried),
            self.base.config.drive,
        )
        if not len(poses):
            raise RobotError(ErrorCode.UNREACHABLE, "the navigator has no route to show")
        speed = drive.max_linear_vel_towing if self.carried else drive.max_linear_vel_auto
        yield self._take(Follow(poses, speed), goal)

    def shelf_ahead(self) -> str:
        lane, shelves = ShelfLane(self.base), self.base.memory.shelves.value
        for shelf in sorted(shelves, key=lambda each: self.pose.distance_to(each.pose)):
            if lane.is_lined_up(shelf.pose.relative_to(self.pose)):
                return shelf.id
        raise RobotError(ErrorCode.SHELF_DOCKING_FAILED, "it is lined up with no shelf")

    def shelf_at(self, location: Location) -> str:
        raise _UnforeseeableError

    def dock_shelf(self, shelf_id: str) -> Steps[Leg]:
        docked = self.base.memory.shelf(shelf_id).pose.facing_like(self.pose.yaw)
        yield self._take(Dock(docked.relative_to(self.pose), shelf_id), docked)
        self.carried = shelf_id

    def undock_shelf(self) -> Steps[Leg]:
        if not self._has_moved:  # the way out depends on the scan from that place
            yield ShelfLane(self.base).way_out()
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
