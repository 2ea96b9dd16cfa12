"""What each command that moves the robot does."""

import math
from collections.abc import Iterator
from contextlib import closing, suppress
from typing import assert_never

from kachaka_isaac_sim.error_codes import RobotError
from kachaka_isaac_sim.firmware.base import Robot
from kachaka_isaac_sim.firmware.commands import model
from kachaka_isaac_sim.firmware.commands.foresight import Foresight
from kachaka_isaac_sim.firmware.commands.shelves import Shelves
from kachaka_isaac_sim.firmware.commands.travel import Travel
from kachaka_isaac_sim.firmware.legs import KeepOn, Leg, Spin
from kachaka_isaac_sim.firmware.navigation import moves
from kachaka_isaac_sim.firmware.navigation.navigator import Navigator, Task
from kachaka_isaac_sim.geometry import Pose, wrap_angle

_GUARD_TICKS = 3  # between its looks at a command under way
_GOING_SOMEWHERE = (
    model.MoveShelf,
    model.ReturnShelf,
    model.DockShelf,
    model.DockAnyShelfWithRegistration,
    model.MoveToLocation,
    model.MoveToPose,
    model.ReturnHome,
)


class Executor:
    def __init__(self, robot: Robot, navigator: Navigator) -> None:
        self._robot = robot
        self._travel = Travel(robot, navigator)
        self._shelves = Shelves(robot, self._travel)
        self.foresight = Foresight(robot, navigator, self._travel, self._shelves)

    def run(self, command: model.MovingCommand) -> Task[None]:
        return self._guarded(command) if self._robot.guard else self._persist(command)

    def _guarded(self, command: model.MovingCommand) -> Task[None]:
        robot, clock, last_tick = self._robot, self._robot.clock, math.inf
        assert robot.guard
        if isinstance(command, model.MoveByVelocityWithMutedSensors):
            last_tick = clock.deadline(command.move_duration_sec)
        else:
            yield from moves.stop(robot)
        robot.guard(self._foreseeable(command))
        with closing(self._persist(command)) as task:
            for linear, angular in task:
                if (linear or angular) and clock.tick % _GUARD_TICKS == 0:
                    # One period more, for the wheels' lag.
                    seconds = min(_GUARD_TICKS + 1, last_tick - clock.tick) * clock.period
                    robot.announce(KeepOn(min(linear, robot.drive.forward_limit), angular, seconds))
                yield linear, angular

    def _persist(self, command: model.MovingCommand) -> Task[None]:
        """A command with a place to go begins again if the robot is teleported."""
        while isinstance(command, _GOING_SOMEWHERE):
            teleports = self._robot.teleports
            with closing(self._attempt(command)) as task:
                for velocity in task:
                    yield velocity
                    if self._robot.teleports != teleports:
                        break
                else:
                    return
        yield from self._attempt(command)

    def _foreseeable(self, command: model.MovingCommand) -> Iterator[Leg]:
        with suppress(RobotError):  # the command will find that out itself
            yield from self.foresight.legs(command)

    def _attempt(self, command: model.MovingCommand) -> Task[None]:
        robot, shelves, memory = self._robot, self._shelves, self._robot.memory
        if isinstance(command, _GOING_SOMEWHERE):
            yield from shelves.square_up()
        match command:
            case model.MoveShelf(shelf_id, location_id, undock):
                yield from shelves.move(shelf_id, memory.location(location_id), undock)
            case model.ReturnShelf(shelf_id):
                yield from shelves.put_away(shelf_id or shelves.carried)
            case model.UndockShelf():
                yield from shelves.undock()
            case model.DockShelf():
                yield from shelves.dock_ahead()
            case model.DockAnyShelfWithRegistration(location_id):
                yield from shelves.dock_any_at(memory.location(location_id))
            case model.MoveToLocation(location_id):
                yield from self._go_to(memory.location(location_id).pose)
            case model.MoveToPose(x, y, yaw):
                yield from self._go_to(Pose(x, y, wrap_angle(yaw)))
            case model.ReturnHome():
                yield from self._go_to(memory.charger.pose)
            case model.DepartFromCharger():
                yield from self._travel.leave_charger()
            case model.MoveForward(distance, speed, mute):
                yield from moves.stop(robot)
                with robot.front_stop.muted(mute):
                    top_speed = abs(speed) or robot.config.commands.default_speed
                    yield from moves.drive_straight(robot, distance, top_speed)
            case model.RotateInPlace(angle):
                yield from self._rotate(angle)
            case model.MoveByVelocityWithMutedSensors(velocity, duration):
                with robot.front_stop.muted():
                    for _ in range(robot.clock.ticks_in(duration)):
                        yield velocity, 0.0
                    yield from moves.stop(robot)
            case model.Localize():
                yield from self._localize()
            case _:
                assert_never(command)

    def _go_to(self, goal: Pose) -> Task[None]:
        if not self._travel.is_charger_pose(goal):
            yield from self._travel.go_to(goal)
            return
        if self._shelves.carried:
            yield from self._shelves.put_away(self._shelves.carried)
        yield from self._travel.dock_charger(goal)

    def _rotate(self, angle: float) -> Task[None]:
        yield from moves.stop(self._robot)
        if angle:
            yield from self._travel.leave_charger()  # or the tail would strike it
        yield from moves.turn(self._robot, angle, self._robot.config.drive.max_angular_vel)

    def _localize(self) -> Task[None]:
        """Look around, by turning once if there is room for that."""
        robot = self._robot
        yield from moves.stop(robot)
        yield from moves.await_scan(robot)
        if self._travel.has_room_to_spin():
            robot.announce(Spin(math.tau))
            yield from self._rotate(math.tau)
        robot.localization.recover()
