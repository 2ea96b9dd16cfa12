"""A body, the primitives that it is made of, and how it moves."""

import enum
import functools
import math
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np

from kachaka_isaac_sim.config.encoding import Tagged
from kachaka_isaac_sim.geometry import Floats, Placed, Pose, Rect, Vector3

Span = tuple[float, float]

SURFACE_FRICTION = 0.3  # between any two parts but wheels, casters and parcels
# Things this low pass under a hull or a shelf's legs, so wheels meet them. Feet step over them.
LOW_HEIGHT = 0.035  # m
SECOND_LEAF = "/2"  # after a double door's name; no id has a slash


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
    lift: str = ""  # the id of the lift that works it, if one does

    @property
    def doorway(self) -> Rect:
        """The line that it closes, in the frame in which it starts."""
        return Rect.centred(-self.width * self.starts_open, 0, self.width, 0)


@dataclass(frozen=True)
class Swinging:
    """A door's leaf, which reaches along its own x and turns a quarter about its origin."""

    width: float  # m
    automatic: bool
    starts_open: bool
    side: int  # 1: it opens to its left; -1: to its right; 0: away from whoever is nearest

    @property
    def doorway(self) -> Rect:
        """All that it may sweep, in its own frame."""
        return Rect.centred(0, 0, 2 * self.width, 2 * self.width)

    @property
    def angle_at_start(self) -> float:
        return self.starts_open * (self.side or 1) * math.pi / 2


@dataclass(frozen=True)
class Joint:
    """Holds a body to the world, and drives it to a target with a spring of limited force.

    Positions are metres along a slide or radians about a hinge, and are 0 where the body starts.
    Forces are then N or N·m. The body's own weight is balanced, as by a counterweight.
    """

    type: Literal["slide", "hinge"]
    axis: Vector3  # in the body's frame, through its origin
    limits: Span  # a hinge's lie within half a turn each way
    stiffness: float  # force for each unit of position from the target
    damping: float  # force for each unit of speed
    max_force: float


@dataclass(frozen=True)
class Belt:
    """The body stays, but its surface runs along its own x and carries things by friction."""

    speed: float  # m/s at the start
    telescopic: bool = False  # it is scripted, and its surface keeps its speed as the body moves


Mechanism = Patrol | Sliding | Swinging | Joint | Belt


class Role(enum.Enum):
    SOLID = "solid"  # collides, stops rays, is drawn
    FLOOR = "floor"  # a solid that bears wheels at any height, such as a ramp
    INVISIBLE = "invisible"  # collides and stops rays
    COVER = "cover"  # stops rays and is drawn
    TRIM = "trim"  # is only drawn
    CASTER = "caster"  # a sphere that rolls freely, modelled as sliding with little friction


@dataclass(frozen=True)
class Part:
    """A primitive in its body's frame. Cylinders and capsules lie along their own z axis."""

    shape: Literal["box", "cylinder", "capsule", "sphere", "ellipsoid"]
    size: Vector3  # full extents
    centre: Vector3
    material: str
    role: Role = Role.SOLID
    rpy: Vector3 = (0.0, 0.0, 0.0)
    friction: float | None = None  # of a smooth part of a machine: it counts in place of a parcel's

    @property
    def collides(self) -> bool:
        return self.role in (Role.SOLID, Role.INVISIBLE, Role.FLOOR)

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
    FLOOR = "floor"  # a ramp or a platform
    LIFT = "lift"  # its car
    FURNITURE = "furniture"
    DOOR = "door"
    BOX = "box"
    CHARGER = "charger"
    PERSON = "person"
    SHELF = "shelf"
    ROBOT = "robot"
    PARCEL = "parcel"
    CONVEYOR = "conveyor"  # a belt, or any other part of a conveyor or a sorting cell


@dataclass(frozen=True)
class Body:
    """A rigid thing that starts upright. Its name is unique in the world."""

    name: str
    kind: Kind
    pose: Pose
    parts: tuple[Part, ...]
    motion: Annotated[Mechanism, Tagged()] | None = None
    grip: float = 1.0  # of a robot: the share of their friction that its wheels have
    owner: str = ""  # of a limb: the body that it belongs to
    z: float = 0.0  # m: the height of its frame
    payload: float = 0.0  # kg that a shelf holds, fixed to its boards
    mass: float = 0.0  # kg, of a parcel or a body on a joint; the config has the others'

    @property
    def start(self) -> Placed:
        """Its full pose when the world is loaded."""
        return self.pose.raised(self.z) if self.z else self.pose

    @property
    def solids(self) -> list[Part]:
        return [part for part in self.parts if part.collides]

    @functools.cached_property
    def bounds(self) -> Rect:
        """Of its solids where it starts, or a little more. A wall may be far from its origin."""
        spans = [
            (self.pose.compose(Pose(*p.centre[:2])), math.hypot(*p.size[:2]) / 2)
            for p in self.solids
        ]
        lows = [(at.x - half, at.y - half) for at, half in spans] or [(math.inf, math.inf)]
        highs = [(at.x + half, at.y + half) for at, half in spans] or [(-math.inf, -math.inf)]
        return Rect(*map(min, zip(*lows, strict=True)), *map(max, zip(*highs, strict=True)))

    @functools.cached_property
    def radius(self) -> float:
        """Of a circle around its origin that is sure to hold all its parts."""
        reaches = (math.hypot(*p.centre[:2]) + math.hypot(*p.size[:2]) / 2 for p in self.parts)
        return max(reaches, default=0.0)

    @property
    def whole(self) -> str:
        """The name under which it is reported."""
        return self.owner or self.name

    @property
    def is_scripted(self) -> bool:
        """Whether it goes where it is told, and nothing can push it."""
        if isinstance(self.motion, Belt):
            return self.motion.telescopic
        return bool(self.owner) or isinstance(self.motion, Patrol | Sliding | Swinging)

    @property
    def is_free(self) -> bool:
        """Whether physics alone moves it."""
        return self.kind in (Kind.SHELF, Kind.PARCEL)

    @property
    def is_dynamic(self) -> bool:
        """Whether forces move it."""
        return self.is_free or self.kind is Kind.ROBOT or isinstance(self.motion, Joint)

    @property
    def can_move(self) -> bool:
        return self.is_scripted or self.is_dynamic


def mass_properties(body: Body, mass: float) -> tuple[Floats, Floats]:
    """The centre of mass, and the inertia about x, y and z there, of upright solid parts."""
    sizes, centres = np.array([(part.size, part.centre) for part in body.solids]).swapaxes(0, 1)
    shares = sizes.prod(axis=1) / sizes.prod(axis=1).sum()
    centre = shares @ centres
    divisors = [(16, 16, 12) if part.shape == "cylinder" else (12, 12, 12) for part in body.solids]
    spread = shares @ (sizes**2 / divisors + (centres - centre) ** 2)
    return centre, mass * (spread.sum() - spread)
