"""Each command: its fields, named as in the gRPC API; what it refuses; and its steps."""

import math
from dataclasses import dataclass
from typing import Annotated, NamedTuple

from kachaka_isaac_sim.config.encoding import Tagged
from kachaka_isaac_sim.config.values import snake_name
from kachaka_isaac_sim.error_codes import (
    FARTHEST_GOAL,
    LARGEST_ANGLE,
    ErrorCode,
    require_within,
    validate_pose,
)
from kachaka_isaac_sim.firmware.commands import errands
from kachaka_isaac_sim.firmware.commands.actions import Actions, Steps, Y
from kachaka_isaac_sim.firmware.commands.docking import dock
from kachaka_isaac_sim.firmware.commands.travel import leave_charger
from kachaka_isaac_sim.firmware.legs import Hold, Spin, Straight
from kachaka_isaac_sim.firmware.memory import Memory
from kachaka_isaac_sim.geometry import Pose, wrap_angle

LONGEST = 86_400.0  # s
_FASTEST = 100.0  # m/s; less is clamped to the speed cap
_LONGEST_TEXT = 2000  # characters


@dataclass(frozen=True)
class Command:
    def validate(self, memory: Memory) -> None:
        """Raises RobotError, before the command can cancel or move anything."""


@dataclass(frozen=True)
class MovingCommand(Command):
    def steps(self, do: Actions[Y]) -> Steps[Y]:
        raise NotImplementedError


@dataclass(frozen=True)
class Journey(MovingCommand):
    """It has a place to go, so it begins again if the robot is teleported."""


@dataclass(frozen=True)
class MoveShelf(Journey):
    target_shelf_id: str
    destination_location_id: str
    undock_on_destination: bool = False

    def validate(self, memory: Memory) -> None:
        memory.shelf(self.target_shelf_id)
        memory.location(self.destination_location_id, unknown=ErrorCode.UNKNOWN_DESTINATION)

    def steps(self, do: Actions[Y]) -> Steps[Y]:
        destination = do.base.memory.location(self.destination_location_id)
        return errands.move_shelf(do, self.target_shelf_id, destination, self.undock_on_destination)


@dataclass(frozen=True)
class ReturnShelf(Journey):
    target_shelf_id: str = ""  # empty: the one that is carried

    def validate(self, memory: Memory) -> None:
        if self.target_shelf_id:
            memory.shelf(self.target_shelf_id)

    def steps(self, do: Actions[Y]) -> Steps[Y]:
        return errands.return_shelf(do, self.target_shelf_id or do.carried)


@dataclass(frozen=True)
class UndockShelf(MovingCommand):
    target_shelf_id: str = ""  # the robot fills it in

    def validate(self, memory: Memory) -> None:
        if self.target_shelf_id:
            memory.shelf(self.target_shelf_id)

    def steps(self, do: Actions[Y]) -> Steps[Y]:
        return errands.undock_shelf(do)


@dataclass(frozen=True)
class DockShelf(Journey):
    def steps(self, do: Actions[Y]) -> Steps[Y]:
        errands.require_no_shelf(do)
        yield from do.stop()
        with do.shelf_claimed(shelf_id := do.shelf_ahead()):
            yield from dock(do, shelf_id)


@dataclass(frozen=True)
class DockAnyShelfWithRegistration(Journey):
    target_location_id: str
    dock_forward: bool = False

    def validate(self, memory: Memory) -> None:
        memory.location(self.target_location_id)

    def steps(self, do: Actions[Y]) -> Steps[Y]:
        errands.require_no_shelf(do)
        location = do.base.memory.location(self.target_location_id)
        yield from errands.dock_any_shelf(do, location, self.dock_forward)


@dataclass(frozen=True)
class MoveToLocation(Journey):
    target_location_id: str
    source_location_id: str = ""

    def validate(self, memory: Memory) -> None:
        memory.location(self.target_location_id)
        if self.source_location_id:
            memory.location(self.source_location_id)

    def steps(self, do: Actions[Y]) -> Steps[Y]:
        return errands.go_or_charge(do, do.base.memory.location(self.target_location_id).pose)


@dataclass(frozen=True)
class MoveToPose(Journey):
    x: float
    y: float
    yaw: float

    def validate(self, memory: Memory) -> None:
        validate_pose(self.x, self.y, self.yaw)

    def steps(self, do: Actions[Y]) -> Steps[Y]:
        return errands.go_or_charge(do, Pose(self.x, self.y, wrap_angle(self.yaw)))


@dataclass(frozen=True)
class ReturnHome(Journey):
    def steps(self, do: Actions[Y]) -> Steps[Y]:
        return errands.go_or_charge(do, do.base.memory.charger.pose)


@dataclass(frozen=True)
class DepartFromCharger(MovingCommand):
    def steps(self, do: Actions[Y]) -> Steps[Y]:
        return leave_charger(do)


@dataclass(frozen=True)
class MoveForward(MovingCommand):
    distance_meter: float
    speed: float = 0.0  # 0: the default
    mute_sensors: bool = False

    def validate(self, memory: Memory) -> None:
        require_within("distance_meter", self.distance_meter, -FARTHEST_GOAL, FARTHEST_GOAL)
        require_within("speed", self.speed, -_FASTEST, _FASTEST)

    def steps(self, do: Actions[Y]) -> Steps[Y]:
        yield from do.stop()
        speed = abs(self.speed) or do.base.config.commands.default_speed
        with do.front_stop_muted(self.mute_sensors):
            yield from do.drive_as_told(Straight(self.distance_meter, speed))


@dataclass(frozen=True)
class RotateInPlace(MovingCommand):
    angle_radian: float

    def validate(self, memory: Memory) -> None:
        require_within("angle_radian", self.angle_radian, -LARGEST_ANGLE, LARGEST_ANGLE)

    def steps(self, do: Actions[Y]) -> Steps[Y]:
        yield from do.stop()
        if self.angle_radian:
            yield from leave_charger(do)  # or the tail would strike it
            yield from do.drive_as_told(Spin(self.angle_radian))


@dataclass(frozen=True)
class MoveByVelocityWithMutedSensors(MovingCommand):
    signed_velocity: float
    move_duration_sec: float

    def validate(self, memory: Memory) -> None:
        require_within("signed_velocity", self.signed_velocity, -_FASTEST, _FASTEST)
        require_within("move_duration_sec", self.move_duration_sec, 0, LONGEST)

    def steps(self, do: Actions[Y]) -> Steps[Y]:
        with do.front_stop_muted(True):
            yield from do.drive(Hold(self.signed_velocity, 0.0, self.move_duration_sec))


@dataclass(frozen=True)
class Localize(MovingCommand):
    def steps(self, do: Actions[Y]) -> Steps[Y]:
        """Look around, by turning once if there is room for that."""
        yield from do.stop()
        yield from do.await_scan()
        if errands.has_room_to_spin(do.base):
            yield from do.drive(Spin(math.tau))
        do.relocalize()


@dataclass(frozen=True)
class Speak(Command):
    text: str

    def validate(self, memory: Memory) -> None:
        require_within("the length of text", len(self.text), 0, _LONGEST_TEXT)


@dataclass(frozen=True)
class Lock(Command):
    duration_sec: float

    def validate(self, memory: Memory) -> None:
        require_within("duration_sec", self.duration_sec, 0, LONGEST)


COMMANDS: dict[str, type[Command]] = {
    snake_name(kind): kind
    for kind in list(globals().values())
    if isinstance(kind, type) and issubclass(kind, Command) and not kind.__subclasses__()
}


@dataclass(frozen=True)
class Order:
    """A command and how to run it."""

    command: Annotated[Command, Tagged(*COMMANDS.values())]
    cancel_all: bool = False
    tts_on_success: str = ""
    deferrable: bool = False
    lock_on_end: float = 0.0  # s

    def validate(self, memory: Memory) -> None:
        require_within("lock_on_end", self.lock_on_end, 0, LONGEST)
        require_within("the length of tts_on_success", len(self.tts_on_success), 0, _LONGEST_TEXT)
        self.command.validate(memory)


class Running(NamedTuple):
    id: str
    command: Command
    is_pending: bool = False  # it was accepted, but has not begun


class Outcome(NamedTuple):
    id: str
    command: Command
    error: ErrorCode | None
    message: str
    start_time: float
    is_lost: bool = False  # a fault keeps it from those who wait for it
    place: tuple[float, float] | None = None  # where on the map the trouble lay
    is_replaced: bool = False  # a fault has another command's result follow it at once
