"""What a robot is about to do, in terms that a guard outside it can judge."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from kachaka_isaac_sim.errors import KachakaSimError
from kachaka_isaac_sim.geometry import Floats, Pose


class Straight(NamedTuple):
    distance: float  # m; negative is backwards
    speed: float  # m/s
    leaves_shelf: bool = False


class Spin(NamedTuple):
    angle: float  # rad


class Hold(NamedTuple):
    """From the present velocity, and then braking to rest."""

    linear: float  # m/s
    angular: float  # rad/s
    seconds: float


class KeepOn(Hold):
    """A moment more of a command that was allowed, in case the world has changed since."""


class Dock(NamedTuple):
    target: Pose  # from where the leg starts
    shelf: str = ""  # none: a charger


class Follow(NamedTuple):
    poses: Floats  # (n, 3), in the map frame
    speed_limit: float  # m/s


Leg = Straight | Spin | Hold | Dock | Follow

# It gets legs that follow each other from where the robot is, and may raise RefusedError.
Guard = Callable[[Iterable[Leg]], None]


class RefusedError(KachakaSimError):
    """It ends the command. It is no RobotError, as the robot tries other ways after those."""
