"""Carries a command's actions out, steering by the sensors."""

import functools
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext

from kachaka_isaac_sim.error_codes import ErrorCode, RobotError
from kachaka_isaac_sim.firmware.base import MobileBase
from kachaka_isaac_sim.firmware.commands.shelf_lane import ShelfLane
from kachaka_isaac_sim.firmware.legs import Dock, Hold, Spin, Straight
from kachaka_isaac_sim.firmware.navigation import moves
from kachaka_isaac_sim.firmware.navigation.navigator import Goal, Navigator, Task
from kachaka_isaac_sim.firmware.teleop import STILL
from kachaka_isaac_sim.geometry import Floats, Pose, clamp
from kachaka_isaac_sim.scene.site import Location

_SIGHTING_WEIGHT = 0.15  # of each new sighting in the running mean
_LOOKS = 10  # sightings that are averaged before acting on them
_AT_LOCATION = 0.5  # m within which a shelf counts as standing at a location
_NEAR_CHARGER = 0.3  # m from the docked pose, within which a shelf would block the charger
_BESIDE = 0.008  # m from the hull's side, beyond which a return is not in the way
_UNMOVED = 0.005  # m
_MOST_SHORTFALL = 0.25  # of a line, so that a very short one still moves the robot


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
        self._lane, self._turn_noise = ShelfLane(base), base.noise.stream("turns")
        self._shelf = _Tracked(base, lambda: None, Pose())  # the one that it looked at last

    @property
    def pose(self) -> Pose:
        return self.base.localization.pose

    @property
    def carried(self) -> str:
        return self.base.carried

    @property
    def charging(self) -> bool:
        return self.base.charging

    @property
    def obstacles(self) -> Floats:
        return self._navigator.obstacles()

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

    def drive_as_told(self, leg: Straight | Spin) -> Task[None]:
        config = self.base.config.commands
        if isinstance(leg, Straight):
            short = min(
                config.line_shortfall[leg.distance < 0], _MOST_SHORTFALL * abs(leg.distance)
            )
            leg = leg._replace(distance=leg.distance - math.copysign(short, leg.distance))
        else:
            share = self._turn_noise.generator.uniform(*config.turn_error)
            leg = Spin(leg.angle + share * clamp(leg.angle, math.pi / 2))
        yield from moves.wait(self.base, config.start_delay)
        yield from self.drive(leg)
        yield from moves.wait(self.base, config.end_delay)

    def pull_out(self, leg: Straight) -> Task[None]:
        """A wall close beside the charger is in the front stop's lane, but not in the way."""
        base, body = self.base, self.base.config.body
        x, y = base.lidar.latest.points.T
        in_the_way = (abs(y) < body.width / 2 + _BESIDE) & (x > 0) & (x < body.front + leg.distance)
        is_beside = base.front_stop.speed_limit == 0 and not in_the_way.any()
        with base.front_stop.muted() if is_beside else nullcontext():
            yield from self._navigator.straight_on(leg.distance, self.drive(leg))

    def check_way(self, start: Pose, goals: Sequence[Goal], shelf_id: str) -> Task[None]:
        return self._navigator.check_way(start, goals, shelf_id)

    def navigate(self, goals: Sequence[Goal]) -> Task[Goal]:
        return self._navigator.go_to(goals)

    def arrive(self, goals: Sequence[Goal]) -> Task[Goal]:
        return self._navigator.arrive(goals)

    def square_up(self) -> Task[None]:
        base, here = self.base, self.pose
        for shelf in () if self.carried else base.memory.shelves_here():
            is_above = here.distance_to(shelf.pose) < self._half_depth
            if is_above and self._hardware.see_shelf(shelf.id):
                yield from self.stop()
                yield from self.look_at(shelf.id)
                skew = self._shelf().relative_to(base.localization.local_pose).yaw
                yield from moves.turn(base, skew, base.config.drive.max_angular_vel / 2)
                yield from self.stop()

    def shelf_ahead(self) -> str:
        seen = self._hardware.see_shelves()
        ahead = {name: pose for name, pose in seen.items() if pose.x > -self._half_depth}
        if not ahead:
            raise RobotError(ErrorCode.SHELF_DOCKING_FAILED, "there is no shelf ahead")
        nearest = min(ahead, key=lambda name: ahead[name].distance_to(Pose()))
        if not self.base.memory.knows_shelf(nearest):
            raise RobotError(ErrorCode.UNKNOWN_SHELF, "the shelf ahead is not registered")
        return nearest

    def shelf_at(self, location: Location) -> str:
        away = {
            shelf_id: self.pose.compose(seen).distance_to(location.pose)
            for shelf_id, seen in self._hardware.see_shelves().items()
        }
        if min(away.values(), default=math.inf) > _AT_LOCATION:
            raise RobotError(ErrorCode.SHELF_NOT_FOUND, f"no shelf stands at {location.id}")
        return min(away, key=away.__getitem__)

    def look_at(self, shelf_id: str) -> Task[Pose]:
        """Stands, and remembers where the shelf is."""
        base, look = self.base, functools.partial(self._hardware.see_shelf, shelf_id)
        first = look()
        if first is None:
            place = (
                base.memory.shelf(shelf_id).pose[:2] if base.memory.knows_shelf(shelf_id) else None
            )
            raise RobotError(ErrorCode.SHELF_NOT_FOUND, shelf_id, place)
        self._shelf = _Tracked(base, look, first.facing_like(0.0))
        for _ in range(_LOOKS):
            seen = self._shelf().relative_to(base.localization.local_pose)
            yield STILL
        pose = self.pose.compose(seen.facing_like(first.yaw))
        base.memory.remember_shelf_at(shelf_id, pose)
        return pose

    def dock_shelf(self, shelf_id: str) -> Task[None]:
        base = self.base
        try:
            yield from self._drive_onto(self._shelf, shelf_id)
        except RobotError as error:
            problem = error.detail or "the way in is blocked"
            place = error.place or self.pose.ahead(base.config.body.front)[:2]
            raise RobotError(ErrorCode.SHELF_DOCKING_FAILED, problem, place) from None
        yield from moves.wait(base, base.config.pin.travel_time)
        if self._hardware.raise_pin() != shelf_id:
            raise RobotError(ErrorCode.SHELF_DOCKING_FAILED, "the pin missed the socket")

    def register_shelf(self) -> None:
        self.base.memory.register_shelf(self.carried, self.pose)

    def undock_shelf(self) -> Task[None]:
        base, shelf_id = self.base, self.carried
        yield from self.stop()
        if any(self.pose.distance_to(each.pose) < _NEAR_CHARGER for each in base.memory.chargers):
            raise RobotError(ErrorCode.SHELF_ON_CHARGER)
        yield from moves.wait(base, base.config.pin.travel_time)
        base.announce(way := self._lane.way_out(self.obstacles))
        yield from self.look_at(shelf_id)
        self._hardware.lower_pin()
        out = moves.drive_straight(base, way.distance, way.speed)
        docked = self.pose
        try:
            yield from self._navigator.straight_on(way.distance, out)
        except RobotError:
            if self.pose.distance_to(docked) < _UNMOVED:  # other robots never left it the lane
                self._hardware.raise_pin()
            raise

    def dock_charger(self, docked: Pose) -> Task[None]:
        seen = self._hardware.see_charger()
        if seen is None:
            raise RobotError(ErrorCode.CHARGER_DOCKING_FAILED, "it is not in sight")
        yield from self._drive_onto(_Tracked(self.base, self._hardware.see_charger, seen))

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

    def _drive_onto(self, target: _Tracked, shelf_id: str = "") -> Task[None]:
        """A shelf, or with no id a charger."""
        base = self.base
        base.announce(leg := Dock(target.pose.relative_to(base.localization.local_pose), shelf_id))
        move = moves.drive_onto(base, target, self._docking.speed)
        return self._navigator.straight_on(leg.target.x, move)
