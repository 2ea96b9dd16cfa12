"""Carries a command's actions out, steering by the sensors."""

import functools
import math
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

from kachaka_isaac_sim.error_codes import ErrorCode, RobotError
from kachaka_isaac_sim.firmware.base import MobileBase
from kachaka_isaac_sim.firmware.commands import errands
from kachaka_isaac_sim.firmware.commands.shelf_lane import ShelfLane
from kachaka_isaac_sim.firmware.legs import Dock, Hold, Spin, Straight
from kachaka_isaac_sim.firmware.navigation import moves
from kachaka_isaac_sim.firmware.navigation.footprint import robot_footprint
from kachaka_isaac_sim.firmware.navigation.navigator import Navigator, Task
from kachaka_isaac_sim.firmware.teleop import STILL
from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.scene.site import Location

_SIGHTING_WEIGHT = 0.15  # of each new sighting in the running mean
_LOOKS = 10  # sightings that are averaged before acting on them
_LINE_UP_TRIES = 3
_AT_LOCATION = 0.5  # m within which a shelf counts as standing at a location
_NEAR_CHARGER = 0.3  # m from the docked pose, within which a shelf would block the charger


class _Tracked:
    """The running mean of the sightings of something that stands still, in the local frame."""

    def __init__(self, base: MobileBase, look: Callable[[], Pose | None], first: Pose) -> None:
        self._localization, self._look = base.localization, look
        self.pose = base.localization.local_pose.compose(first)

    def __call__(self) -> Pose:
        if (seen := self._look()) is not None:
            new = self._localization.local_pose.compose(seen).facing_like(self.pose.yaw)
            change = new.relative_to(self.pose)
            self.pose = self.pose.compose(Pose(*(_SIGHTING_WEIGHT * part for part in change)))
        return self.pose


class Driver:
    """The `Actions` that yield a velocity for each control period."""

    def __init__(self, base: MobileBase, navigator: Navigator) -> None:
        self.base, self._navigator, self._hardware = base, navigator, base.hardware
        self._docking, self._half_depth = base.config.docking, base.config.shelf.depth / 2
        self._lane = ShelfLane(base)
        self._footprints = {flag: robot_footprint(base.config, flag) for flag in (False, True)}

    @property
    def pose(self) -> Pose:
        return self.base.localization.pose

    @property
    def carried(self) -> str:
        return self.base.carried

    @property
    def charging(self) -> bool:
        return self.base.charging

    def stop(self) -> Task[None]:
        return moves.stop(self.base)

    def await_scan(self) -> Task[None]:
        return moves.await_scan(self.base)

    def drive(self, leg: Straight | Spin | Hold) -> Task[None]:
        base = self.base
        base.announce(leg)
        if isinstance(leg, Straight):
            yield from moves.drive_straight(base, leg.distance, leg.speed)
        elif isinstance(leg, Spin):
            yield from moves.turn(base, leg.angle, base.config.drive.max_angular_vel)
        else:
            for _ in range(base.clock.ticks_in(leg.seconds)):
                yield leg.linear, leg.angular
            yield from self.stop()

    def navigate(self, goal: Pose) -> Task[None]:
        base = self.base
        return self._navigator.go_to(goal, self._footprints[base.towing], base.drive.top_speed)

    def square_up(self) -> Task[None]:
        base, here = self.base, self.pose
        for shelf in () if self.carried else base.memory.shelves.value:
            is_above = here.distance_to(shelf.pose) < self._half_depth
            if is_above and self._hardware.see_shelf(shelf.id):
                yield from self.stop()
                tracked = yield from self._look(shelf.id)
                skew = tracked().relative_to(base.localization.local_pose).yaw
                yield from moves.turn(base, skew, base.config.drive.max_angular_vel / 2)
                yield from self.stop()

    def shelf_ahead(self) -> str:
        seen = self._hardware.see_shelves()
        ahead = {name: pose for name, pose in seen.items() if pose.x > -self._half_depth}
        if not ahead:
            raise RobotError(ErrorCode.SHELF_DOCKING_FAILED, "there is no shelf ahead")
        return min(ahead, key=lambda name: ahead[name].distance_to(Pose()))

    def shelf_at(self, location: Location) -> str:
        away = {
            shelf_id: self.pose.compose(seen).distance_to(location.pose)
            for shelf_id, seen in self._hardware.see_shelves().items()
        }
        if min(away.values(), default=math.inf) > _AT_LOCATION:
            raise RobotError(ErrorCode.SHELF_NOT_FOUND, f"no shelf stands at {location.id}")
        return min(away, key=away.__getitem__)

    def dock_shelf(self, shelf_id: str) -> Task[None]:
        """From the nearest end or, if that is blocked, from the other."""
        tracked = yield from self._line_up(shelf_id)
        try:
            yield from self._drive_in(shelf_id, tracked)
        except RobotError:
            shelf = self.base.memory.shelf(shelf_id).pose.facing_like(self.pose.yaw)
            try:
                yield from errands.go_to(self, shelf.flipped().ahead(-self._docking.shelf_approach))
            except RobotError:
                raise RobotError(ErrorCode.SHELF_DOCKING_FAILED, "the way in is blocked") from None
            yield from self._drive_in(shelf_id, (yield from self._line_up(shelf_id)))

    def undock_shelf(self) -> Task[None]:
        base, shelf_id = self.base, self.carried
        yield from self.stop()
        if any(self.pose.distance_to(each.pose) < _NEAR_CHARGER for each in base.memory.chargers):
            raise RobotError(ErrorCode.SHELF_ON_CHARGER)
        yield from moves.wait(base, base.config.pin.travel_time)
        base.announce(way := self._lane.way_out())
        yield from self._look(shelf_id)
        self._hardware.lower_pin()
        yield from moves.drive_straight(base, way.distance, way.speed)

    def dock_charger(self, docked: Pose) -> Task[None]:
        seen = self._hardware.see_charger()
        if seen is None:
            raise RobotError(ErrorCode.CHARGER_DOCKING_FAILED, "it is not in sight")
        self.base.announce(Dock(seen))
        target = _Tracked(self.base, self._hardware.see_charger, seen)
        yield from moves.drive_onto(self.base, target, self._docking.speed)

    def relocalize(self) -> None:
        self.base.localization.recover()

    def front_stop_muted(self, muted: bool) -> AbstractContextManager[None]:
        return self.base.front_stop.muted(muted)

    @contextmanager
    def shelf_claimed(self, shelf_id: str) -> Iterator[None]:
        for peer in self.base.peers:
            if shelf_id in (peer.intent.shelf, peer.carried):
                raise RobotError(ErrorCode.SHELF_TAKEN, f"{shelf_id} is with {peer.name}")
        intent = self.base.intent
        intent.shelf = shelf_id
        try:
            yield
        finally:
            intent.shelf = ""

    def _look(self, shelf_id: str) -> Task[_Tracked]:
        """Stand and sight a shelf, and remember where it is."""
        base, look = self.base, functools.partial(self._hardware.see_shelf, shelf_id)
        first = look()
        if first is None:
            raise RobotError(ErrorCode.SHELF_NOT_FOUND, shelf_id)
        tracked = _Tracked(base, look, first.facing_like(0.0))
        for _ in range(_LOOKS):
            seen = tracked().relative_to(base.localization.local_pose)
            yield STILL
        base.memory.remember_shelf_at(shelf_id, self.pose.compose(seen.facing_like(first.yaw)))
        return tracked

    def _line_up(self, shelf_id: str) -> Task[_Tracked]:
        for _ in range(_LINE_UP_TRIES):
            tracked = yield from self._look(shelf_id)
            if self._lane.is_lined_up(tracked().relative_to(self.base.localization.local_pose)):
                return tracked
            shelf = self.base.memory.shelf(shelf_id).pose
            yield from errands.go_to_any(self, self._lane.approaches(shelf, self.pose))
        raise RobotError(ErrorCode.SHELF_DOCKING_FAILED, "could not line up with it")

    def _drive_in(self, shelf_id: str, tracked: _Tracked) -> Task[None]:
        base = self.base
        base.announce(Dock(tracked.pose.relative_to(base.localization.local_pose), shelf_id))
        try:
            yield from moves.drive_onto(base, tracked, self._docking.speed)
        except RobotError:
            raise RobotError(ErrorCode.SHELF_DOCKING_FAILED, "the way in is blocked") from None
        yield from moves.wait(base, base.config.pin.travel_time)
        if self._hardware.raise_pin() != shelf_id:
            raise RobotError(ErrorCode.SHELF_DOCKING_FAILED, "the pin missed the socket")
