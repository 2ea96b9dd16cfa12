"""The commands, with the field names of the gRPC API, and the records of their progress."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from kachaka_isaac_sim.error_codes import ErrorCode


@dataclass(frozen=True)
class MoveShelf:
    target_shelf_id: str
    destination_location_id: str
    undock_on_destination: bool = False


@dataclass(frozen=True)
class ReturnShelf:
    target_shelf_id: str = ""  # empty: the one that is carried


@dataclass(frozen=True)
class UndockShelf:
    target_shelf_id: str = ""  # the robot fills it in


@dataclass(frozen=True)
class DockShelf:
    pass


@dataclass(frozen=True)
class DockAnyShelfWithRegistration:
    target_location_id: str
    dock_forward: bool = False


@dataclass(frozen=True)
class MoveToLocation:
    target_location_id: str
    source_location_id: str = ""


@dataclass(frozen=True)
class MoveToPose:
    x: float
    y: float
    yaw: float


@dataclass(frozen=True)
class ReturnHome:
    pass


@dataclass(frozen=True)
class DepartFromCharger:
    pass


@dataclass(frozen=True)
class MoveForward:
    distance_meter: float
    speed: float = 0.0  # 0: the default
    mute_sensors: bool = False


@dataclass(frozen=True)
class RotateInPlace:
    angle_radian: float


@dataclass(frozen=True)
class MoveByVelocityWithMutedSensors:
    signed_velocity: float
    move_duration_sec: float


@dataclass(frozen=True)
class Localize:
    pass


@dataclass(frozen=True)
class Speak:
    text: str


@dataclass(frozen=True)
class Lock:
    duration_sec: float


MovingCommand = (
    MoveShelf
    | ReturnShelf
    | UndockShelf
    | DockShelf
    | DockAnyShelfWithRegistration
    | MoveToLocation
    | MoveToPose
    | ReturnHome
    | DepartFromCharger
    | MoveForward
    | RotateInPlace
    | MoveByVelocityWithMutedSensors
    | Localize
)
Command = MovingCommand | Speak | Lock


def snake_name(kind: type) -> str:
    return re.sub(r"(?<!^)(?=[A-Z])", "_", kind.__name__).lower()


@dataclass(frozen=True)
class Order:
    """A command and how to run it."""

    command: Command
    cancel_all: bool = False
    tts_on_success: str = ""
    deferrable: bool = False
    lock_on_end: float = 0.0  # s


class Running(NamedTuple):
    id: str
    command: Command


class Outcome(NamedTuple):
    id: str
    command: Command
    error: ErrorCode | None
    message: str
    start_time: float
    is_lost: bool = False  # a fault keeps it from those who wait for it
