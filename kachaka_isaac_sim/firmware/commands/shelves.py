"""Fetching, docking, carrying and leaving shelves."""

import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from kachaka_isaac_sim.error_codes import ErrorCode, RobotError
from kachaka_isaac_sim.firmware.base import Robot
from kachaka_isaac_sim.firmware.commands.shelf_lane import ShelfLane
from kachaka_isaac_sim.firmware.commands.travel import Tracked, Travel
from kachaka_isaac_sim.firmware.legs import Dock, Straight
from kachaka_isaac_sim.firmware.navigation import moves
from kachaka_isaac_sim.firmware.navigation.navigator import Task
from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.scene.site import Location, LocationType

ANY_SIDE = (0.0, math.pi, math.pi / 2, -math.pi / 2)  # each gives a view of a shelf

_LINED_UP_OFFSET = 0.04  # m from the shelf's axis, within which the robot drives straight in
_LINED_UP_ANGLE = 0.12  # rad
_LINE_UP_TRIES = 3
_AT_LOCATION = 0.5  # m within which a shelf counts as standing at a location
_NEAR_CHARGER = 0.3  # m from the docked pose, within which a shelf would block the charger
_LOOKS = 10  # sightings that are averaged before acting on them


class Shelves:
    def __init__(self, robot: Robot, travel: Travel) -> None:
        self._robot, self._travel, self._docking = robot, travel, robot.config.docking
        self._half_depth, self._lane = robot.config.shelf.depth / 2, ShelfLane(robot)

    @property
    def carried(self) -> str:
        return self._robot.coupling.shelf_id.value

    def goals_at(self, destination: Location, undock: bool) -> list[Pose]:
        """The poses in which a shelf may be brought there, the best first."""
        if destination.type is LocationType.CHARGER:
            raise RobotError(
                ErrorCode.SHELF_ON_CHARGER if undock else ErrorCode.CHARGING_WITH_SHELF
            )
        if destination.type is not LocationType.SHELF_HOME:
            return [destination.pose]
        # A shelf is at home either way round, so first try the way that lets the robot out.
        return sorted((destination.pose, destination.pose.flipped()), key=self._lane.is_dead_end)

    def home_of(self, shelf_id: str) -> Location:
        if not shelf_id:
            raise RobotError(ErrorCode.NEEDS_SHELF)
        memory = self._robot.memory
        return memory.location(memory.shelf(shelf_id).home_id, ErrorCode.UNKNOWN_DESTINATION)

    def move(self, shelf_id: str, destination: Location, undock: bool) -> Task[None]:
        self.goals_at(destination, undock)  # refuses the charger before anything moves
        yield from self._fetch(shelf_id)
        best, *others = self.goals_at(destination, undock)
        try:
            yield from self._leave_at(best, undock)
        except RobotError as error:
            is_in_the_way = error.code in (ErrorCode.UNREACHABLE, ErrorCode.BLOCKED)
            if not (others and self.carried and is_in_the_way):
                raise
            yield from self._leave_at(others[0], undock)

    def put_away(self, shelf_id: str) -> Task[None]:
        yield from self.move(shelf_id, self.home_of(shelf_id), undock=True)

    def dock_ahead(self) -> Task[None]:
        self._require_none_carried()
        yield from moves.stop(self._robot)
        seen = self._robot.sighting.shelves()
        ahead = {name: pose for name, pose in seen.items() if pose.x > -self._half_depth}
        if not ahead:
            raise RobotError(ErrorCode.SHELF_DOCKING_FAILED, "there is no shelf ahead")
        nearest = min(ahead, key=lambda name: ahead[name].distance_to(Pose()))
        with self._claiming(nearest):
            yield from self._dock(nearest)

    def remembered_ahead(self) -> tuple[str, Pose]:
        """The nearest shelf that it is lined up with, by memory: a sighting would draw noise."""
        self._require_none_carried()
        here = self._robot.localization.pose
        for shelf in sorted(
            self._robot.memory.shelves.value, key=lambda s: here.distance_to(s.pose)
        ):
            if self.is_lined_up(offset := shelf.pose.relative_to(here)):
                return shelf.id, offset.facing_like(0.0)
        raise RobotError(ErrorCode.SHELF_DOCKING_FAILED, "it is lined up with no shelf")

    def dock_any_at(self, location: Location) -> Task[None]:
        self._require_none_carried()
        robot = self._robot
        yield from self._travel.go_to_any(self.approaches(location.pose, ANY_SIDE))
        away = {
            shelf_id: robot.localization.pose.compose(seen).distance_to(location.pose)
            for shelf_id, seen in robot.sighting.shelves().items()
        }
        if min(away.values(), default=math.inf) > _AT_LOCATION:
            raise RobotError(ErrorCode.SHELF_NOT_FOUND, f"no shelf stands at {location.id}")
        with self._claiming(nearest := min(away, key=away.__getitem__)):
            yield from self._dock(nearest)

    def square_up(self) -> Task[None]:
        """Under a shelf that has come off, the way in and the way out lie along its axis."""
        robot, here = self._robot, self._robot.localization.pose
        for shelf in () if self.carried else robot.memory.shelves.value:
            if here.distance_to(shelf.pose) < self._half_depth and robot.sighting.shelf(shelf.id):
                yield from moves.stop(robot)
                tracked = yield from self._look(shelf.id)
                skew = tracked().relative_to(robot.localization.local_pose).yaw
                yield from moves.turn(robot, skew, robot.config.drive.max_angular_vel / 2)
                yield from moves.stop(robot)

    def way_out(self) -> Straight:
        if not self.carried:
            raise RobotError(ErrorCode.NO_SHELF_DOCKED)
        return Straight(self._lane.way_out(), self._docking.speed, leaves_shelf=True)

    def undock(self) -> Task[None]:
        robot, shelf_id = self._robot, self.carried
        if not shelf_id:
            raise RobotError(ErrorCode.NO_SHELF_DOCKED)
        yield from moves.stop(robot)
        here = robot.localization.pose
        if any(here.distance_to(each.pose) < _NEAR_CHARGER for each in robot.memory.chargers):
            raise RobotError(ErrorCode.SHELF_ON_CHARGER)
        yield from moves.wait(robot, robot.config.pin.travel_time)
        robot.announce(way := self.way_out())
        yield from self._look(shelf_id)
        robot.coupling.lower_pin()
        yield from moves.drive_straight(robot, way.distance, way.speed)

    def _leave_at(self, goal: Pose, undock: bool) -> Task[None]:
        yield from self._travel.go_to(goal)
        if undock:
            yield from self.undock()

    def _require_none_carried(self) -> None:
        if self.carried:
            raise RobotError(ErrorCode.ALREADY_CARRYING)

    def _fetch(self, shelf_id: str) -> Task[None]:
        if self.carried == shelf_id:
            return
        robot = self._robot
        with self._claiming(shelf_id):
            if self.carried:
                yield from self.put_away(self.carried)
            yield from moves.stop(robot)
            remembered = robot.memory.shelf(shelf_id).pose
            if not self.is_lined_up(remembered.relative_to(robot.localization.pose)):
                yield from self._travel.go_to_any(self.approaches(remembered))
            yield from self._dock(shelf_id)

    @contextmanager
    def _claiming(self, shelf_id: str) -> Iterator[None]:
        """The first robot of a fleet to want a shelf gets it."""
        for peer in self._robot.peers:
            if shelf_id in (peer.intent.shelf, peer.coupling.shelf_id.value):
                raise RobotError(ErrorCode.SHELF_TAKEN, f"{shelf_id} is with {peer.name}")
        intent = self._robot.intent
        intent.shelf = shelf_id
        try:
            yield
        finally:
            intent.shelf = ""

    def approaches(self, shelf: Pose, sides: Iterable[float] = (0.0, math.pi)) -> list[Pose]:
        """Poses from which to drive in, the best first."""
        here = self._robot.localization.pose

        def rank(entry: Pose) -> tuple[bool, bool, float]:
            across = abs(math.remainder(entry.yaw - shelf.yaw, math.pi)) > math.pi / 4
            approach = entry.ahead(-self._docking.shelf_approach)
            return across, self._lane.is_too_shallow(entry), here.distance_to(approach)

        entries = sorted((shelf.compose(Pose(yaw=side)) for side in sides), key=rank)
        return [entry.ahead(-self._docking.shelf_approach) for entry in entries]

    def is_lined_up(self, shelf: Pose) -> bool:
        """`shelf` is in the robot's frame."""
        along, offset, angle = shelf.facing_like(0.0).inverse()
        near = -self._docking.shelf_approach - 0.1 < along < self._half_depth
        return near and abs(offset) < _LINED_UP_OFFSET and abs(angle) < _LINED_UP_ANGLE

    def _look(self, shelf_id: str) -> Task[Tracked]:
        """Stand and sight a shelf, and remember where it is."""
        robot = self._robot
        first = robot.sighting.shelf(shelf_id)
        if first is None:
            raise RobotError(ErrorCode.SHELF_NOT_FOUND, shelf_id)
        tracked = Tracked(robot, lambda: robot.sighting.shelf(shelf_id), first.facing_like(0.0))
        for _ in range(_LOOKS):
            seen = tracked().relative_to(robot.localization.local_pose)
            yield from moves.wait(robot, robot.clock.period)
        robot.memory.remember_shelf_at(
            shelf_id, robot.localization.pose.compose(seen.facing_like(first.yaw))
        )
        return tracked

    def _dock(self, shelf_id: str) -> Task[None]:
        """From the nearest end or, if that is blocked, from the other."""
        robot = self._robot
        tracked = yield from self._line_up(shelf_id)
        try:
            yield from self._drive_in(shelf_id, tracked)
        except RobotError:
            shelf = robot.memory.shelf(shelf_id).pose.facing_like(robot.localization.pose.yaw)
            other_end = shelf.flipped().ahead(-self._docking.shelf_approach)
            try:
                yield from self._travel.go_to(other_end)
            except RobotError:
                raise RobotError(ErrorCode.SHELF_DOCKING_FAILED, "the way in is blocked") from None
            yield from self._drive_in(shelf_id, (yield from self._line_up(shelf_id)))

    def _line_up(self, shelf_id: str) -> Task[Tracked]:
        robot = self._robot
        for _ in range(_LINE_UP_TRIES):
            tracked = yield from self._look(shelf_id)
            if self.is_lined_up(tracked().relative_to(robot.localization.local_pose)):
                return tracked
            yield from self._travel.go_to_any(self.approaches(robot.memory.shelf(shelf_id).pose))
        raise RobotError(ErrorCode.SHELF_DOCKING_FAILED, "could not line up with it")

    def _drive_in(self, shelf_id: str, tracked: Tracked) -> Task[None]:
        robot = self._robot
        robot.announce(Dock(tracked.pose.relative_to(robot.localization.local_pose), shelf_id))
        try:
            yield from moves.drive_onto(robot, tracked, self._docking.speed)
        except RobotError:
            raise RobotError(ErrorCode.SHELF_DOCKING_FAILED, "the way in is blocked") from None
        yield from moves.wait(robot, robot.config.pin.travel_time)
        if robot.coupling.raise_pin() != shelf_id:
            raise RobotError(ErrorCode.SHELF_DOCKING_FAILED, "the pin missed the socket")
