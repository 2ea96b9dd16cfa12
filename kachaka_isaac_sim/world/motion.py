"""How the things that move by themselves are scripted."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Patrol:
    """From point to point: round and round if the last is the first, else there and back."""

    points: tuple[tuple[float, float], ...]
    speed: float  # m/s
    pause: float  # s at each end


@dataclass(frozen=True)
class Sliding:
    """A door's leaf, which opens along its own x."""

    width: float  # m
    automatic: bool
    starts_open: bool
