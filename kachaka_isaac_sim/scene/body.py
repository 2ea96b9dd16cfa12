"""A body, the primitives that it is made of, and how it moves."""

import enum
from dataclasses import dataclass
from typing import Literal

import numpy as np

from kachaka_isaac_sim.geometry import Floats, Placed, Pose, Rect, Vector3

Span = tuple[float, float]

SURFACE_FRICTION = 0.3  # between any two parts but wheels and casters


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


class Role(enum.Enum):
    SOLID = enum.auto()  # collides, stops rays, is drawn
    INVISIBLE = enum.auto()  # collides and stops rays
    COVER = enum.auto()  # stops rays and is drawn
    TRIM = enum.auto()  # is only drawn
    CASTER = enum.auto()  # a sphere that rolls freely, modelled as sliding with little friction


@dataclass(frozen=True)
class Part:
    """A primitive in its body's frame. Cylinders and capsules lie along their own z axis."""

    shape: Literal["box", "cylinder", "capsule", "sphere", "ellipsoid"]
    size: Vector3  # full extents
    centre: Vector3
    material: str
    role: Role = Role.SOLID
    rpy: Vector3 = (0.0, 0.0, 0.0)

    @property
    def collides(self) -> bool:
        return self.role in (Role.SOLID, Role.INVISIBLE)

    @property
    def drawn(self) -> bool:
        return self.role is not Role.INVISIBLE

    @property
    def bottom(self) -> float:
        return self.centre[2] - self.size[2] / 2

    @property
    def top(self) -> float:
        return self.centre[2] + self.size[2] / 2

    @property
    def outline(self) -> Rect:
        """What an upright, unturned part covers of the floor."""
        return Rect.centred(*self.centre[:2], *self.size[:2])


def box(outline: Rect, bottom: float, top: float, material: str, role: Role = Role.SOLID) -> Part:
    size, centre = (*outline.size, top - bottom), (*outline.centre, (bottom + top) / 2)
    return Part("box", size, centre, material, role)


def ball(centre: Vector3, diameter: float, material: str, role: Role = Role.SOLID) -> Part:
    return Part("sphere", (diameter, diameter, diameter), centre, material, role)


def trim(x: Span, y: Span, z: Span, material: str) -> Part:
    """A box that is only drawn, between two values on each axis."""
    return box(Rect(x[0], y[0], x[1], y[1]), *z, material, Role.TRIM)


def blob(centre: Vector3, size: Vector3, material: str) -> Part:
    """An ellipsoid that is only drawn."""
    return Part("ellipsoid", size, centre, material, Role.TRIM)


class Kind(enum.Enum):
    WALL = "wall"
    CEILING = "ceiling"
    FURNITURE = "furniture"
    DOOR = "door"
    BOX = "box"
    CHARGER = "charger"
    PERSON = "person"
    SHELF = "shelf"
    ROBOT = "robot"


@dataclass(frozen=True)
class Body:
    """A rigid thing that starts upright. Its name is unique in the world."""

    name: str
    kind: Kind
    pose: Pose
    parts: tuple[Part, ...]
    motion: Patrol | Sliding | None = None
    grip: float = 1.0  # of a robot: the share of their friction that its wheels have
    owner: str = ""  # of a limb: the body that it belongs to
    z: float = 0.0  # m: the height of its frame

    @property
    def start(self) -> Placed:
        """Its full pose when the world is loaded."""
        return self.pose.raised(self.z) if self.z else self.pose

    @property
    def whole(self) -> str:
        """The name under which it is reported."""
        return self.owner or self.name

    @property
    def is_scripted(self) -> bool:
        return bool(self.motion or self.owner)

    @property
    def can_move(self) -> bool:
        return self.is_scripted or self.kind in (Kind.ROBOT, Kind.SHELF)


def mass_properties(body: Body, mass: float) -> tuple[Floats, Floats]:
    """The centre of mass, and the inertia about x, y and z there, of a body of solid boxes."""
    solids = [part for part in body.parts if part.collides]
    sizes, centres = np.array([(part.size, part.centre) for part in solids]).swapaxes(0, 1)
    shares = sizes.prod(axis=1) / sizes.prod(axis=1).sum()
    centre = shares @ centres
    spread = shares @ (sizes**2 / 12 + (centres - centre) ** 2)
    return centre, mass * (spread.sum() - spread)
