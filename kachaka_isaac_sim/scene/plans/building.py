"""Picks the building out of a plan's strokes, and joins its walls at their corners."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import scipy
import shapely
from PIL import Image

from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.geometry import Rect
from kachaka_isaac_sim.scene.plans.ink import THICKEST_WALL, Ink
from kachaka_isaac_sim.scene.plans.openings import (
    NARROWEST_DOOR,
    WIDEST_DOOR,
    Opening,
    find_openings,
    is_leaf,
)
from kachaka_isaac_sim.scene.plans.strokes import (
    Stroke,
    find_strokes,
    is_in_line,
    merged,
    run_out,
    sections,
    squared_up,
    usual_thickness,
)

FINEST, COARSEST = 0.001, 0.15  # m a pixel

_THINNEST_WALL, _SURELY_A_WALL = 0.055, 0.085  # m of thickness
_SHARE_OF_USUAL = 0.6  # of the usual thickness, below which a line is no wall
_HAIRLINE, _BLURRED = 1.6, 2.4  # pixels
_LARGEST_SYMBOL = 1.5  # m
_PIERS_APART = 4.0  # m at most, as between windows
_SMALLEST_BUILDING = 2.0  # m each way
_LONGER, _THICKER = 1.06, 1.3
_NARROWEST_ROOM, _CRACK = 0.6, 0.1  # m; the second does not open a room
_PILLAR_SIDES = 0.25, 0.9  # m
_MOST_STROKES = 5000
_FRAME = 0.4  # m between where the strokes of a door and of its wall end
_UNEVEN = 0.03  # m by which the face of a curved wall departs from its stroke's
_BEHIND_A_DOOR = 0.35  # m that must be free of walls


class Building(NamedTuple):
    """In m from the picture's lower left corner."""

    walls: list[Stroke]  # which run on through their doors and windows
    doors: list[Opening]
    pillars: list[Rect]

    @property
    def thickness(self) -> float:
        """That of the inner walls, which decide how wide the ways are."""
        outside = _hull(self.walls).boundary.buffer(THICKEST_WALL)
        inner = [wall for wall in self.walls if not outside.covers(wall.line)]
        return usual_thickness(inner or self.walls)

    @property
    def width(self) -> float:
        """From left to right, over the walls' outer faces."""
        x_min, _, x_max, _ = shapely.total_bounds([wall.shape() for wall in self.walls])
        return float(x_max - x_min)


def find_building(picture: Image.Image, scale: float) -> Building:
    """It reads the plan once for each way of drawing a wall."""
    if not FINEST <= scale <= COARSEST:
        raise InputError(
            f"the scale comes to {scale:.3g} m a pixel, and must be from {FINEST} to {COARSEST};"
            " lengths are in metres"
        )
    drawn = Ink.of(picture, scale)
    readings, tried = [], 0
    for solid in (drawn, drawn.with_cavities_filled(), drawn.with_lines_joined()):
        if abs(int(solid.mask.sum()) - tried) > 0.02 * tried:
            readings.append(_building(solid, drawn))
            tried = int(solid.mask.sum())
    if not (readings := [each for each in readings if each.walls]):
        size = f"{picture.width * scale:.1f} × {picture.height * scale:.1f} m"
        raise InputError(f"no walls were found; at this scale the picture shows {size}")
    best = _best(readings, scale)
    return best._replace(pillars=[*_pillars(drawn, best.walls)])


def scale_for_width(picture: Image.Image, width: float) -> float:
    """The scale at which the building is that wide. The first guess is that it fills the sheet."""
    scale = width / (0.85 * picture.width)
    for _ in range(3):
        error = width / find_building(picture, scale).width
        scale *= error
        if abs(error - 1) < 0.1:
            break
    return scale


def _best(readings: Sequence[Building], pixel: float) -> Building:
    """One that fills more in may take furniture for walls, so it must close clearly more rooms."""
    hairline = max(_THINNEST_WALL, _HAIRLINE * pixel)
    thick = [each for each in readings if usual_thickness(each.walls) > hairline]
    longest = max(readings, key=lambda each: _length(each.walls))
    if sum(_length(each.walls) for each in thick) < _length(longest.walls) / 4:
        return longest  # hairlines are walls only on a plan that has no others
    counted = [_around_rooms(each.walls) for each in thick]
    counted = counted if any(counted) else [each.walls for each in thick]
    areas = [sum(wall.length * wall.thickness for wall in walls) for walls in counted]
    best = 0
    for n, walls in enumerate(counted):
        if _length(walls) > _LONGER * _length(counted[best]) or areas[n] > _THICKER * areas[best]:
            best = n
    return thick[best]


def _length(walls: Sequence[Stroke]) -> float:
    return sum(wall.length for wall in walls)


def _around_rooms(walls: Sequence[Stroke]) -> list[Stroke]:
    closed = shapely.union_all([wall.shape(_CRACK) for wall in walls])
    holes = [shapely.Polygon(ring) for part in shapely.get_parts(closed) for ring in part.interiors]
    rooms = [hole.exterior for hole in holes if not hole.buffer(-_NARROWEST_ROOM / 2).is_empty]
    edges = shapely.MultiLineString(rooms)
    return [wall for wall in walls if (edges & wall.shape(2 * _CRACK)).length > wall.length / 2]


def _building(solid: Ink, drawn: Ink) -> Building:
    walls = _without_symbols(_thick_strokes(solid, drawn), solid.pixel)
    openings = find_openings(walls, solid, drawn)
    if len(kept := [wall for wall in walls if not is_leaf(wall, openings)]) < len(walls):
        walls = _without_symbols(kept, solid.pixel)
        openings = find_openings(walls, solid, drawn)
    walls = merged([*walls, *(each.bridge for each in openings)], solid.pixel, 2 * solid.pixel)
    walls = _without_surroundings(walls, drawn)
    doors = [*_doors(openings, walls)]
    return Building(_joined(walls, solid.pixel), doors, [])


def _thick_strokes(solid: Ink, drawn: Ink) -> list[Stroke]:
    strokes = [_sharpened(each, solid) for each in find_strokes(solid)]
    if not (long := [each for each in strokes if each.length > max(0.6, 3 * each.thickness)]):
        return []
    usual, hairline = usual_thickness(long, by_area=True), _HAIRLINE * solid.pixel
    thinnest = min(_SHARE_OF_USUAL * usual, _SURELY_A_WALL)
    if usual > hairline:
        thinnest = max(thinnest, hairline)
    strokes = [each for each in strokes if each.thickness > thinnest]
    strokes = [each for each in strokes if solid is drawn or _has_faces(each, drawn)]
    if len(strokes) > _MOST_STROKES:
        return []
    strokes = _without_shut_doors(squared_up(strokes, solid.pixel))
    strokes = [run_out(each, solid) for each in strokes]
    strokes = [each for each in strokes if each.length > 1.3 * each.thickness]
    return _without_covered(merged(strokes, solid.pixel, 2 * solid.pixel))


def _has_faces(stroke: Stroke, drawn: Ink) -> bool:
    """A wall has an unbroken line along each side, which a word that was filled in has not."""
    face, within = (stroke.thickness - drawn.pixel) / 2, max(drawn.pixel, _UNEVEN)
    faces = (sections(stroke, drawn, side, within) for side in (face, -face))
    return all(rows.any(axis=1).mean() > 0.85 for rows in faces)


def _sharpened(stroke: Stroke, ink: Ink) -> Stroke:
    """A hairline between two rows of pixels comes out twice as wide, and half as dark."""
    if stroke.thickness > _BLURRED * ink.pixel:
        return stroke
    strength = ink.strength_at(np.linspace(stroke.start, stroke.end, 9, dtype=complex))
    return stroke._replace(thickness=max(stroke.thickness * strength, ink.pixel))


def _without_shut_doors(strokes: Sequence[Stroke]) -> list[Stroke]:
    """A leaf or a threshold is a short stroke in line with a much thicker one at each end."""
    tree = shapely.STRtree([each.line for each in strokes])

    def meets_a_wall(way: Stroke) -> bool:
        near = tree.query(shapely.Point(way.end.real, way.end.imag), "dwithin", _FRAME)
        return any(
            way.thickness < _SHARE_OF_USUAL * wall.thickness
            and all(abs(wall.local(end).imag) < wall.thickness / 2 for end in way[:2])
            for wall in (strokes[n] for n in near.tolist())
        )

    return [
        each
        for each in strokes
        if not (each.length < WIDEST_DOOR and meets_a_wall(each) and meets_a_wall(each.reversed()))
    ]


def _without_covered(strokes: Sequence[Stroke]) -> list[Stroke]:
    """A bump on a wall, such as a pillar or a text that touches it, gives a second stroke there."""
    tree = shapely.STRtree([each.shape(0.03) for each in strokes])
    return [
        stroke
        for stroke in strokes
        if not any(
            strokes[n].length > stroke.length
            and abs((strokes[n].direction / stroke.direction).imag) < 0.2
            and stroke.shape().intersection(tree.geometries[n]).area > 0.4 * stroke.shape().area
            and tree.geometries[n].buffer(stroke.thickness / 2).covers(stroke.line)
            for n in tree.query(stroke.shape(), "intersects").tolist()
        )
    ]


def _groups(strokes: Sequence[Stroke], pixel: float) -> list[list[Stroke]]:
    """Of those that touch."""
    if not strokes:
        return []
    shapes = [each.shape(pixel) for each in strokes]
    pairs = shapely.STRtree(shapes).query(shapes, "intersects")
    links = scipy.sparse.coo_array((np.ones(pairs.shape[1]), tuple(pairs)))
    count, labels = scipy.sparse.csgraph.connected_components(links, directed=False)
    return [[*itertools.compress(strokes, labels == label)] for label in range(count)]


def _hull(strokes: Sequence[Stroke]) -> shapely.Geometry:
    return shapely.MultiLineString([each.line for each in strokes]).convex_hull


def _without_symbols(strokes: Sequence[Stroke], pixel: float) -> list[Stroke]:
    """A small group is a letter or a symbol, unless it carries on a wall past a door or window."""
    walls, small = list[Stroke](), []
    for group in _groups(strokes, pixel):
        if max(each.length for each in group) > _LARGEST_SYMBOL:
            walls += group
        else:
            small.append(group)
    added = walls
    while added:
        tree, last, added = shapely.STRtree([wall.line for wall in added]), added, []
        for group in small:
            if any(
                is_in_line(last[n], pier, pixel)
                and abs(last[n].thickness - pier.thickness) < pixel + 0.1 * pier.thickness
                for pier in group
                for n in tree.query(pier.line, "dwithin", _PIERS_APART).tolist()
            ):
                added += group
                group.clear()
        walls = [*walls, *added]
    return walls


def _without_surroundings(strokes: Sequence[Stroke], drawn: Ink) -> list[Stroke]:
    """Leaves out the sheet's frame, its title, its scale bar, and furniture that stands free."""
    groups = [
        (group, _hull(group), usual_thickness(group), sum(each.length for each in group))
        for group in _groups(strokes, drawn.pixel)
    ]
    large = [each for each in groups if not each[1].buffer(-_SMALLEST_BUILDING / 2).is_empty]
    if not large:
        return []
    # A frame may be longer than the building's walls, but it has fewer of them.
    walls, main, thickness, _ = max(large, key=lambda each: each[2] ** 2 * each[3] * len(each[0]))
    buildings = [
        hull for _, hull, own, _ in large if own > (0.9 if hull.covers(main) else 0.75) * thickness
    ]
    ground = shapely.union_all([main, *buildings]).buffer(thickness)
    usual = np.array([wall.thickness for wall in walls if wall.length > _SMALLEST_BUILDING])

    def is_wall(stroke: Stroke) -> bool:
        is_solid = sections(stroke, drawn, 0, stroke.thickness / 3).mean() > 0.7
        is_usual = (np.abs(usual - stroke.thickness) < 1.2 * drawn.pixel).any()
        return bool(is_usual or (is_solid and stroke.thickness > 0.3 * thickness))

    return [
        stroke
        for group, hull, _, _ in groups
        if ground.covers(hull) and (group is walls or any(map(is_wall, group)))
        for stroke in group
    ]


def _doors(openings: Sequence[Opening], walls: Sequence[Stroke]) -> Iterator[Opening]:
    """A lined gap in an outer wall is a window, and stays wall. So does one too wide for a door."""
    tree = shapely.STRtree([wall.shape() for wall in walls])
    closed = shapely.union_all([wall.shape(_CRACK) for wall in walls])
    indoors = shapely.union_all([shapely.Polygon(p.exterior) for p in shapely.get_parts(closed)])
    for opening in openings:
        gap = opening.gap
        passage = gap.between(0.35 * gap.length, 0.65 * gap.length)
        passage = passage._replace(thickness=gap.thickness + 2 * _BEHIND_A_DOOR)
        if len(tree.query(passage.shape(), "intersects")) != 1 or gap.length < NARROWEST_DOOR:
            continue
        if not opening.is_lined or (gap.length < WIDEST_DOOR and indoors.covers(passage.shape())):
            yield opening


def _joined(walls: Sequence[Stroke], pixel: float) -> list[Stroke]:
    """Each end moves onto the middle line of the wall that it meets."""
    tree, joined = shapely.STRtree([wall.shape(2 * pixel) for wall in walls]), []
    for index, wall in enumerate(walls):
        ends = []
        for way in (wall.reversed(), wall):
            tip = way.between(way.length - min(0.35, 0.45 * way.length), way.length).shape()
            met = [walls[n] for n in tree.query(tip, "intersects").tolist() if n != index]
            ends.append(_corner(way, met))
        if abs(ends[1] - ends[0]) > wall.thickness / 2:
            joined.append(Stroke(ends[0], ends[1], wall.thickness))
    return joined


def _corner(wall: Stroke, met: Sequence[Stroke]) -> complex:
    """A free end moves back, as a layout's wall reaches half its thickness past its points."""
    corners = []
    for other in met:
        start, end = wall.local(other.start), wall.local(other.end)
        slant = (end - start).imag
        along = start.real - start.imag * (end - start).real / slant if slant else np.inf
        nearest = min(other[:2], key=lambda point: abs(point - wall.end))
        if abs(slant) > 0.1 * other.length and abs(along - wall.length) < 0.6:
            corners.append(wall.start + along * wall.direction)
        elif abs(nearest - wall.end) < 0.6:  # they meet end to end, and all but in line
            corners.append((nearest + wall.end) / 2)
    free = wall.end - wall.direction * wall.thickness / 2
    return min(corners, key=lambda corner: abs(corner - wall.end), default=free)


def _pillars(drawn: Ink, walls: Sequence[Stroke]) -> Iterator[Rect]:
    """Solid blocks that stand free inside the building."""
    indoors, lines = _hull(walls), shapely.MultiLineString([wall.line for wall in walls])
    least, most = _PILLAR_SIDES
    for rows, columns in scipy.ndimage.find_objects(scipy.ndimage.label(drawn.mask)[0]):
        edges = (columns.start, rows.start, columns.stop, rows.stop)
        block = Rect(*(edge * drawn.pixel for edge in edges))
        if least <= min(block.size) <= max(block.size) <= most:
            shape = shapely.box(*block)
            is_solid = drawn.mask[rows, columns].mean() > 0.92
            if is_solid and indoors.covers(shape) and not lines.intersects(shape):
                yield block
