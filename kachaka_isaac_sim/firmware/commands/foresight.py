"""The legs of a command, as far as the robot can know them before it moves."""

import math
from collections.abc import Generator, Iterator

from kachaka_isaac_sim.error_codes import ErrorCode, RobotError
from kachaka_isaac_sim.firmware.base import Robot
from kachaka_isaac_sim.firmware.commands import model
from kachaka_isaac_sim.firmware.commands.shelves import ANY_SIDE, Shelves
from kachaka_isaac_sim.firmware.commands.travel import Travel
from kachaka_isaac_sim.firmware.legs import Dock, Follow, Hold, Leg, Spin, Straight
from kachaka_isaac_sim.firmware.navigation.navigator import Navigator
from kachaka_isaac_sim.geometry import Pose, wrap_angle


class Foresight:
    """It changes nothing. Where the command would fail or have to wait, it raises RobotError."""

    def __init__(
        self, robot: Robot, navigator: Navigator, travel: Travel, shelves: Shelves
    ) -> None:
        self._robot, self._navigator, self._travel, self._shelves = (
            robot,
            navigator,
            travel,
            shelves,
        )
        self._docking = robot.config.docking

    def legs(self, command: model.Command) -> Iterator[Leg]:
        robot, memory, carried = self._robot, self._robot.memory, self._shelves.carried
        if isinstance(command, model.MovingCommand) and robot.safety.errors.value:
            raise RobotError(ErrorCode.PAUSED if robot.safety.paused else ErrorCode.FATAL_FAULT)
        match command:
            case model.MoveForward(distance, speed):
                yield Straight(distance, abs(speed) or robot.config.commands.default_speed)
            case model.RotateInPlace(angle) if angle:
                yield from self._travel.departure()
                yield Spin(angle)
            case model.MoveByVelocityWithMutedSensors(velocity, duration):
                yield Hold(velocity, 0.0, duration)
            case model.DepartFromCharger():
                yield from self._travel.departure()
            case model.UndockShelf():
                yield self._shelves.way_out()
            case model.DockShelf():
                shelf, offset = self._shelves.remembered_ahead()
                yield Dock(offset, shelf)
            case model.DockAnyShelfWithRegistration(location_id) if not carried:
                place = memory.location(location_id).pose
                yield from self._set_out(self._shelves.approaches(place, ANY_SIDE))
            case model.Localize() if self._travel.has_room_to_spin():
                yield Spin(math.tau)
            case model.MoveToLocation(location_id):
                yield from self._go_to(memory.location(location_id).pose)
            case model.MoveToPose(x, y, yaw):
                yield from self._go_to(Pose(x, y, wrap_angle(yaw)))
            case model.ReturnHome():
                yield from self._go_to(memory.charger.pose)
            case model.MoveShelf(shelf_id, location_id, undock):
                goals = self._shelves.goals_at(memory.location(location_id), undock)
                yield from self._carry(shelf_id, goals)
            case model.ReturnShelf(shelf_id):
                yield from self._put_away(shelf_id or carried)

    def _go_to(self, goal: Pose) -> Iterator[Leg]:
        carried = self._shelves.carried
        if not self._travel.is_charger_pose(goal):
            yield from self._set_out([goal])
        elif carried:
            yield from self._put_away(carried)
        elif not self._travel.is_docked_at(goal):
            yield from self._set_out([goal.ahead(self._docking.charger_approach)])
            yield Dock(Pose(-self._docking.charger_approach))

    def _put_away(self, shelf_id: str) -> Iterator[Leg]:
        home = self._shelves.home_of(shelf_id)
        yield from self._carry(shelf_id, self._shelves.goals_at(home, undock=True))

    def _carry(self, shelf_id: str, goals: list[Pose]) -> Iterator[Leg]:
        if self._shelves.carried == shelf_id:
            yield from self._set_out(goals)
        elif self._shelves.carried:
            yield from self._put_away(self._shelves.carried)
        else:
            here, shelf = self._robot.localization.pose, self._robot.memory.shelf(shelf_id).pose
            if not self._shelves.is_lined_up(shelf.relative_to(here)):
                here = yield from self._set_out(self._shelves.approaches(shelf))
            docked = shelf.facing_like(here.yaw)
            yield Dock(docked.relative_to(here), shelf_id)
            yield from self._route(docked, goals, shelf_id)

    def _set_out(self, goals: list[Pose]) -> Generator[Leg, None, Pose]:
        start = self._robot.localization.pose
        for leg in self._travel.departure():
            yield leg
            start = start.ahead(leg.distance)
        return (yield from self._route(start, goals, self._shelves.carried))

    def _route(self, start: Pose, goals: list[Pose], shelf: str) -> Generator[Leg, None, Pose]:
        """To the first goal that has one, which it returns."""
        drive = self._robot.config.drive
        speed = drive.max_linear_vel_towing if shelf else drive.max_linear_vel_auto
        for goal in goals:
            if len(poses := self._navigator.preview(start, goal, shelf)):
                yield Follow(poses, speed)
                return goal
        raise RobotError(ErrorCode.UNREACHABLE, "the navigator has no route to show")
