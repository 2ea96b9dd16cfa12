"""Finds the straight strokes of a drawing, each with its middle line and its thickness.

From each edge of the ink, a ray goes across to the opposite edge, as in the stroke width
transform. The middles of neighbouring rays that agree make up a stroke.
"""

import cmath
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import scipy
import shapely

from kachaka_isaac_sim.geometry import Floats, as_points
from kachaka_isaac_sim.scene.plans.ink import THICKEST_WALL, Ink, Mask, Points, sample

_SHORTEST = 0.2  # m
_FINEST = 0.015  # m between rays, however fine the picture is
_RAYS_AT_ONCE = 20_000
_PARALLEL = math.cos(math.radians(25))  # of two edges, or of two neighbouring rays
_BOW = 0.05  # m by which a stroke may depart from a straight line
_ASKEW = math.radians(1.0)
_LONGEST_REACH = 1.0  # m of junctions and pillars, through which a stroke may run on


class Stroke(NamedTuple):
    start: complex
    end: complex
    thickness: float

    @property
    def length(self) -> float:
        return abs(self.end - self.start)

    @property
    def direction(self) -> complex:
        return (self.end - self.start) / self.length

    @property
    def middle(self) -> complex:
        return (self.start + self.end) / 2

    @property
    def line(self) -> shapely.LineString:
        return shapely.LineString(as_points(np.array([self.start, self.end])))

    def shape(self, margin: float = 0.0) -> shapely.Polygon:
        longer = self.between(-margin, self.length + margin)
        return longer.line.buffer(self.thickness / 2 + margin, cap_style="flat")

    def reversed(self) -> "Stroke":
        return Stroke(self.end, self.start, self.thickness)

    def local(self, point: complex) -> complex:
        """How far it is along the stroke from its start, and how far to its left."""
        return (point - self.start) / self.direction

    def between(self, first: float, last: float) -> "Stroke":
        """The part of its line between two distances from its start."""
        start, end = (self.start + along * self.direction for along in (first, last))
        return Stroke(start, end, self.thickness)


def find_strokes(ink: Ink) -> list[Stroke]:
    middles, normals, widths = _cross_sections(ink)
    if not len(middles):
        return []
    grain = max(ink.pixel, _FINEST)
    first, second = (
        scipy.spatial.KDTree(as_points(middles)).query_pairs(2.6 * grain, output_type="ndarray").T
    )
    agree = np.abs((normals[first] / normals[second]).real) > _PARALLEL
    agree &= np.abs(widths[first] - widths[second]) < 1.1 * ink.pixel + 0.05 * widths[first]
    links = scipy.sparse.coo_array((agree[agree], (first[agree], second[agree])), [len(widths)] * 2)
    labels = scipy.sparse.csgraph.connected_components(links, directed=False)[1]
    runs = np.split(labels.argsort(), np.bincount(labels).cumsum()[:-1])
    return [
        stroke
        for run in runs
        if len(run) > _SHORTEST / grain
        for stroke in _straight_parts(middles[run], widths[run], ink.pixel)
    ]


def _cross_sections(ink: Ink) -> tuple[Points, Points, Floats]:
    """The middle, the direction and the length of each ray that met a parallel edge."""
    framed = np.pad(ink.mask, 2)  # so that ink at the picture's border has an edge there
    smooth = scipy.ndimage.gaussian_filter(framed.astype(np.float32), 1.3)

    def uphill(pixels: Points) -> Points:
        dx, dy = (sample(smooth, pixels + d) - sample(smooth, pixels - d) for d in (0.7, 0.7j))
        return np.asarray(np.exp(1j * np.arctan2(dy, dx)), complex)

    rows, columns = np.nonzero(scipy.ndimage.binary_dilation(framed) & ~framed)
    edges = columns + 0.5 + 1j * (rows + 0.5)
    if ink.pixel < _FINEST:
        edges = edges[np.unique(np.round(edges * ink.pixel / _FINEST), return_index=True)[1]]
    step = max(0.5, _FINEST / ink.pixel / 3)  # pixels
    steps, found = np.arange(0, THICKEST_WALL / ink.pixel + 3, step), []
    for starts in np.array_split(edges, len(edges) // _RAYS_AT_ONCE + 1):
        normals = uphill(starts)
        amounts = sample(framed.view(np.uint8), starts[:, None] + normals[:, None] * steps)
        has_entered = np.maximum.accumulate(amounts >= 0.5, axis=1)
        has_left = np.maximum.accumulate(has_entered & (amounts < 0.5), axis=1)
        entry, exit_ = (_crossing(amounts, has.argmax(axis=1)) for has in (has_entered, has_left))
        entry, exit_ = entry * step, exit_ * step
        opposite = -uphill(starts + normals * (exit_ + 0.5))
        is_good = has_left[:, -1] & (entry < 2) & ((normals / opposite).real > _PARALLEL)
        middles = starts + normals * (entry + exit_) / 2 - (2 + 2j)
        found.append((middles[is_good], normals[is_good], (exit_ - entry)[is_good]))
    middles, normals, widths = map(np.concatenate, zip(*found, strict=True))
    return middles * ink.pixel, normals, widths * ink.pixel


def _crossing(amounts: Floats, after: np.ndarray) -> Floats:
    """Where each row passes 0.5, which is just before its index in `after`."""
    rows = np.arange(len(after))
    last, now = amounts[rows, after - 1], amounts[rows, after]
    return np.asarray(after - np.abs(now - 0.5) / np.maximum(np.abs(now - last), 1e-6))


def _straight_parts(middles: Points, widths: Floats, pixel: float) -> Iterator[Stroke]:
    """A curve is split where it is farthest from its chord."""
    if len(middles) < 4:
        return
    centre = complex(middles.mean())
    direction = cmath.exp(0.5j * cmath.phase(((middles - centre) ** 2).sum()))
    local = (middles - centre) / direction
    first, last = local[local.real.argmin()], local[local.real.argmax()]
    if last.real - first.real < max(_SHORTEST, 4 * pixel):
        return
    thin, usual, thick = np.percentile(widths, (10, 50, 90)).tolist()
    if np.percentile(np.abs(local.imag), 98) > max(_BOW, pixel):
        aside = np.abs(((local - first) / (last - first)).imag)
        split = np.clip(local[aside.argmax()].real, *np.percentile(local.real, (5, 95)))
        for part in (local.real < split, local.real > split):
            yield from _straight_parts(middles[part], widths[part], pixel)
    elif thick - thin < 1.5 * pixel + 0.2 * usual:
        start, end = (centre + float(each.real) * direction for each in (first, last))
        yield Stroke(start, end, usual)


def usual_thickness(strokes: Sequence[Stroke], by_area: bool = False) -> float:
    """The median over their length, or over their ink."""
    weights = [each.length * (each.thickness if by_area else 1) for each in strokes]
    thicknesses = [each.thickness for each in strokes]
    return float(np.quantile(thicknesses, 0.5, weights=weights, method="inverted_cdf"))


def squared_up(strokes: Sequence[Stroke], pixel: float) -> list[Stroke]:
    """Those that all but follow the building's two main directions come to follow them."""
    turns = np.array([each.direction**4 for each in strokes])
    weights = np.array([each.length**2 for each in strokes])
    longest = turns[np.argsort(-weights)[:50]]
    agreeing = np.abs(np.angle(turns / longest[:, None])) < 8 * _ASKEW
    chosen = agreeing[(agreeing @ weights).argmax()]
    main = cmath.phase(turns[chosen] @ weights[chosen]) / 4
    if abs(main) * math.sqrt(weights.max()) < pixel:
        main = 0.0
    squared = []
    for stroke in strokes:
        off = (cmath.phase(stroke.direction) - main + math.pi / 4) % (math.pi / 2) - math.pi / 4
        if abs(off) * stroke.length < max(2 * pixel, min(_ASKEW * stroke.length, 2 * _BOW)):
            half = (stroke.end - stroke.middle) * cmath.exp(-1j * off)
            stroke = Stroke(stroke.middle - half, stroke.middle + half, stroke.thickness)
        squared.append(stroke)
    return squared


def reach(stroke: Stroke, ink: Ink, most: float = _LONGEST_REACH) -> float:
    """How far past its end the ink goes on at the stroke's full thickness."""
    step, across = ink.pixel / 2, stroke.thickness * np.linspace(-0.45, 0.45, 10)
    track = np.arange(step / 2, most, step)[:, None] + 1j * across
    is_inked = ink.at(stroke.end + track * stroke.direction).mean(axis=1) > 0.72
    return step * int(np.append(is_inked, False).argmin())


def sections(stroke: Stroke, ink: Ink, aside: float, within: float) -> Mask:
    """Rows of ink across the line that runs `aside` to its left, from one end to the other."""
    across = aside + np.arange(-within, 1.01 * within, ink.pixel / 2)
    grid = stroke.length * np.linspace(0.08, 0.92, 40)[:, None] + 1j * across
    return ink.at(stroke.start + grid * stroke.direction)


def run_out(stroke: Stroke, ink: Ink) -> Stroke:
    """No ray finds a stroke's last part, nor the part that lies in a junction."""
    return stroke.between(-reach(stroke.reversed(), ink), stroke.length + reach(stroke, ink))


def is_in_line(stroke: Stroke, other: Stroke, pixel: float) -> bool:
    tolerance = max(_BOW, 1.5 * pixel)
    return all(abs(stroke.local(end).imag) < tolerance for end in (other.start, other.end))


def merged(strokes: Sequence[Stroke], pixel: float, gap: float) -> list[Stroke]:
    """Those that lie in one line, with no more than `gap` between them, become one."""
    strokes = sorted(strokes, key=lambda each: -each.length)
    tree, done, lines = shapely.STRtree([each.line for each in strokes]), set[int](), []
    for index, line in enumerate(strokes):
        if index in done:
            continue
        done.add(index)
        parts = [line]
        while joining := [
            n
            for n in tree.query(line.line, "dwithin", gap).tolist()
            if n not in done and is_in_line(line, strokes[n], pixel)
        ]:
            done.update(joining)
            parts += [strokes[n] for n in joining]
            alongs = [line.local(end).real for part in parts for end in part[:2]]
            line = line.between(min(alongs), max(alongs))
        lines.append(line._replace(thickness=usual_thickness(parts)))
    return lines
