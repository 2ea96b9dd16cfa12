"""Belts with their rails and decks, and laser gates."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import shapely

from kachaka_isaac_sim.geometry import Pose, Rect, wrap_angle
from kachaka_isaac_sim.scene.body import Belt, Body, Kind, Part, Role, box

Point = tuple[float, float]

# So smooth that a change of speed tips over only what is three times as high as it is long.
BELT_FRICTION = 0.35
GUIDE_FRICTION = 0.05  # of rails and blades
STEP = 0.0015  # m by which a belt lies below the one before, so that no edge can catch
BELT_THICKNESS = 0.08  # m
RAIL_HEIGHT, RAIL_THICKNESS = 0.12, 0.04  # m

_BED_GAP = 0.03  # m between a belt and the bed under it
_STRAIGHT = 0.01  # rad of a turn that needs no deck
_POST, _LENS = 0.03, 0.05  # m


@dataclass(frozen=True)
class LaserGate:
    id: str
    start: Point
    end: Point
    height: float  # m above its level's floor

    @property
    def pose(self) -> Pose:
        """At the laser, and heading along the ray."""
        start = Pose(*self.start)
        return start._replace(yaw=start.bearing_to(Pose(*self.end)))

    @property
    def length(self) -> float:
        return math.dist(self.start, self.end)

    def body(self) -> Body:
        """The laser and the receiver. They are only drawn."""
        heads = (Rect.centred(x, 0, _POST, _POST) for x in (-_POST / 2, self.length + _POST / 2))
        parts = (box(head, 0.0, self.height + _LENS, "red_enamel", Role.TRIM) for head in heads)
        return Body(self.id, Kind.CONVEYOR, self.pose, tuple(parts))


def belt_body(
    name: str,
    frame: Pose,
    surface: Rect,
    top: float,
    speed: float,
    heading: float = 0.0,
    friction: float = BELT_FRICTION,
) -> Body:
    """`surface` and `heading`, along which it carries, are given in `frame`."""
    size, centre = (*surface.size, BELT_THICKNESS), (0.0, 0.0, top - BELT_THICKNESS / 2)
    part = Part("box", size, centre, "belt", rpy=(0.0, 0.0, -heading), friction=friction)
    pose = frame.compose(Pose(*surface.centre, heading))
    return Body(name, Kind.CONVEYOR, pose, (part,), Belt(speed))


def bed(surface: Rect, top: float) -> Part:
    """What a belt with that top stands on."""
    return box(surface, 0.0, top - BELT_THICKNESS - _BED_GAP, "machine")


def rail(start: Point, end: Point, top: float, height: float = RAIL_HEIGHT) -> Part:
    """The points are on its middle line, and `top` is that of the belt beside it."""
    (x, y), (other_x, other_y) = start, end
    bottom = top - BELT_THICKNESS - _BED_GAP
    size = math.dist(start, end), RAIL_THICKNESS, top + height - bottom
    centre = (x + other_x) / 2, (y + other_y) / 2, bottom + size[2] / 2
    turn = (0.0, 0.0, math.atan2(other_y - y, other_x - x))
    return Part("box", size, centre, "metal", rpy=turn, friction=GUIDE_FRICTION)


def turns_of(path: Sequence[Point]) -> list[float]:
    """At each of its inner points, in radians to the left."""
    headings = [Pose(*start).bearing_to(Pose(*end)) for start, end in itertools.pairwise(path)]
    return [wrap_angle(after - before) for before, after in itertools.pairwise(headings)]


def conveyor_bodies(
    name: str, path: Sequence[Point], width: float, top: float, speed: float, has_rails: bool
) -> Iterator[Body]:
    """First its frame, which has its name. Then each belt and deck in order, as `name/1` and on."""
    runs = list(_runs(path, width))
    frame = [_placed(bed(surface, top - len(runs) * STEP), pose) for pose, surface in runs]
    for side in (1, -1) if has_rails else ():
        offset = side * (width + RAIL_THICKNESS) / 2
        line = shapely.LineString(path).offset_curve(offset, join_style="mitre")
        for piece in shapely.get_parts(line):
            frame += [rail(*leg, top) for leg in itertools.pairwise(piece.coords)]
    yield Body(name, Kind.CONVEYOR, Pose(), tuple(frame))
    for number, (pose, surface) in enumerate(runs):
        yield belt_body(f"{name}/{number + 1}", pose, surface, top - number * STEP, speed)


def _runs(path: Sequence[Point], width: float) -> Iterator[tuple[Pose, Rect]]:
    """A leg ends at its inner corner. A deck carries on from there, half turned, to the next."""
    turns, half = [*turns_of(path), 0.0], width / 2
    for (start, end), turn in zip(itertools.pairwise(path), turns, strict=True):
        pose = Pose(*start)._replace(yaw=Pose(*start).bearing_to(Pose(*end)))
        length, short = math.dist(start, end), half * math.tan(abs(turn) / 2)
        yield pose, Rect(0.0, -half, length - short, half)
        if abs(turn) > _STRAIGHT:
            along, across = half * math.sin(abs(turn) / 2), half / math.cos(turn / 2)
            yield Pose(*end, pose.yaw + turn / 2), Rect(-2 * along, -across, along, across)


def _placed(part: Part, frame: Pose) -> Part:
    x, y, yaw = frame.compose(Pose(*part.centre[:2]))
    return Part(part.shape, part.size, (x, y, part.centre[2]), part.material, rpy=(0.0, 0.0, yaw))
