"""Finds the gaps in walls, and tells a door's from a window's by what is drawn there."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import shapely

from kachaka_isaac_sim.scene.plans.ink import Ink
from kachaka_isaac_sim.scene.plans.strokes import Stroke, reach, sections

NARROWEST_DOOR, WIDEST_DOOR = 0.45, 2.1  # m
_WIDEST_BY_A_CORNER = 1.3  # m; a wider gap between a wall's end and another's side is a passage
_WIDEST_WINDOW = 6.0  # m
_PILLAR_DEPTH = 0.2  # m at least
_ARC = np.exp(1j * np.radians(np.linspace(15, 75, 16)))
_RADII = np.linspace(0.8, 1.1, 13)  # of the gap's width, as the frame takes some of it


class Swing(NamedTuple):
    hinge: complex
    tip: complex  # of the leaf, when it is open


class Opening(NamedTuple):
    gap: Stroke  # from the end of one wall to the face of the next
    bridge: Stroke  # from that end to the next wall's middle line or its end
    swings: tuple[Swing, ...]  # one for each leaf
    is_lined: bool  # a line runs through it, as of a window or a sliding door


def find_openings(walls: Sequence[Stroke], solid: Ink, drawn: Ink) -> list[Opening]:
    """`solid` shows the walls filled in, and `drawn` as they are on the plan."""
    tree, found = shapely.STRtree([wall.shape() for wall in walls]), list[Opening]()
    for index, wall in enumerate(walls):
        for way in (wall, wall.reversed()):
            tip = way.between(way.length - way.thickness / 2, way.length).shape(solid.pixel)
            is_free = set(tree.query(tip, "intersects").tolist()) <= {index}
            is_free = is_free and not _ends_in_a_pillar(way, solid)
            ray = way.between(way.length + solid.pixel, way.length + _WIDEST_WINDOW)
            hits = [
                (ray.line.intersection(tree.geometries[n]).distance(tip.centroid), n)
                for n in tree.query(ray.line, "intersects").tolist()
            ]
            if hits:
                distance, nearest = min(hits)
                gap = way.between(way.length, way.length + distance - way.thickness / 4)
                found += _opening(gap, walls[nearest], is_free, solid, drawn)
    return _without_crossings(found)


def _opening(
    gap: Stroke, beyond: Stroke, is_free: bool, solid: Ink, drawn: Ink
) -> Iterator[Opening]:
    """`is_free`: the wall ends here by itself, and not in a corner or a junction."""
    if gap.length < 2 * solid.pixel:
        return
    across = abs((gap.direction / beyond.direction).imag)
    is_end_on = across < 0.3
    bridge = gap.between(0, gap.length + (0 if is_end_on else beyond.thickness / 2 / across))
    if gap.length < NARROWEST_DOOR:
        if is_free and is_end_on:
            yield Opening(gap, bridge, (), is_lined=True)
        return
    # A stub beside a corner may have been too short to count as a stroke.
    stub = reach(gap.between(gap.length + 1, gap.length), solid, gap.length - NARROWEST_DOOR)
    gap = gap.between(0, gap.length - stub)
    swings = _swings(gap, drawn) if gap.length < WIDEST_DOOR else ()
    lines = 0 if swings else _lines_through(gap, drawn)
    is_narrow = gap.length < (WIDEST_DOOR if is_end_on else _WIDEST_BY_A_CORNER)
    # One line alone may be an axis of the grid, or may lead to a dimension.
    is_glazed = lines > 1 and (is_free or is_end_on)
    if swings or is_glazed or (is_free and is_narrow and (is_end_on or not lines)):
        yield Opening(gap, bridge, swings, is_lined=lines > 0)


def _ends_in_a_pillar(wall: Stroke, solid: Ink) -> bool:
    last = wall.between(wall.length - _PILLAR_DEPTH, wall.length)
    aside = wall.thickness / 2 + 2 * solid.pixel + _PILLAR_DEPTH / 4
    return any(sections(last, solid, side, solid.pixel).mean() > 0.8 for side in (aside, -aside))


def _lines_through(gap: Stroke, drawn: Ink) -> int:
    """A band as wide as half the wall counts as two."""
    rows = sections(gap, drawn, 0, gap.thickness / 2 + drawn.pixel)
    if rows.any(axis=1).mean() < 0.9:
        return 0
    lines = np.median((np.diff(rows.astype(int), prepend=0) > 0).sum(axis=1))
    return max(int(lines), 2 if rows.mean() > 0.45 else 1)


def _swings(gap: Stroke, drawn: Ink) -> tuple[Swing, ...]:
    ways = (gap, gap.reversed())
    share, swing = max((_arc(way, gap.length, drawn) for way in ways), key=lambda each: each[0])
    if share:
        return (swing,)
    halves = [_arc(way, gap.length / 2, drawn) for way in ways]
    return tuple(swing for _, swing in halves) if all(share for share, _ in halves) else ()


def _arc(gap: Stroke, width: float, drawn: Ink) -> tuple[float, Swing]:
    """The best quarter circle about the gap's start, and the share of it that is drawn, or 0."""
    side, inset, face, radius = (
        each.ravel()
        for each in np.meshgrid((1, -1), (0, 0.05), (0, gap.thickness / 2), _RADII * width)
    )
    hinges = gap.start + (inset + 1j * side * face) * gap.direction
    spokes = (_ARC.real + 1j * side[:, None] * _ARC.imag) * gap.direction
    slack = max(drawn.pixel, 0.0125 * width)
    offsets = np.arange(-slack, 1.01 * slack, drawn.pixel / 2)

    def share(radii: np.ndarray) -> np.ndarray:
        points = hinges[:, None, None] + spokes[..., None] * (radii[:, None, None] + offsets)
        return np.asarray(drawn.at(points).any(axis=2).mean(axis=1))

    # The floor that a leaf sweeps is bare, unlike a pattern or a text.
    shares = share(radius) * (share(0.7 * radius) < 0.4)
    best = shares.argmax()
    tip = hinges[best] + 1j * side[best] * radius[best] * gap.direction
    return float(shares[best] * (shares[best] > 0.7)), Swing(complex(hinges[best]), complex(tip))


def _without_crossings(openings: Sequence[Opening]) -> list[Opening]:
    """Most are found from both of their sides. Of two that meet, the better drawn one stays."""
    ranked = sorted(
        openings, key=lambda each: (not each.swings, not each.is_lined, each.gap.length)
    )
    inner = [each.gap.between(0.2 * each.gap.length, 0.8 * each.gap.length) for each in ranked]
    tree, kept = shapely.STRtree([each.shape() for each in inner]), set[int]()
    for index, shape in enumerate(tree.geometries):
        if kept.isdisjoint(tree.query(shape, "intersects").tolist()):
            kept.add(index)
    return [ranked[index] for index in sorted(kept)]


def is_leaf(stroke: Stroke, openings: Sequence[Opening]) -> bool:
    """Whether it is a door's open leaf, drawn boldly enough to pass for a wall."""
    return any(
        abs(stroke.middle - (swing.hinge + swing.tip) / 2) < 0.2
        and abs(stroke.length - abs(swing.tip - swing.hinge)) < 0.35
        and stroke.thickness < 0.9 * opening.gap.thickness
        for opening in openings
        for swing in opening.swings
    )
