"""Floor plans that the tests draw, and how well a traced layout matches one."""

import io
import itertools
import math
from typing import NamedTuple

import numpy as np
import shapely
from PIL import Image, ImageDraw, ImageFilter, ImageFont

MARGIN = 2.5  # m of paper around the building
_NEAR = 0.1  # m between a wall's middle line and the one that was traced


class House(NamedTuple):
    walls: list  # the first is the outer one
    doors: list  # each is hinged at its first point
    windows: list
    labels: list


FLAT = House(
    walls=[
        [(0, 0), (12, 0), (12, 8), (0, 8), (0, 0)],
        [(0, 3.2), (8, 3.2), (8, 0)],
        [(0, 4.8), (12, 4.8)],
        [(4, 0), (4, 3.2)],
        [(5, 4.8), (5, 8)],
        [(9, 8), (9, 6.4)],
    ],
    doors=[
        [(1.9, 3.2), (1, 3.2)],
        [(7.8, 3.2), (6.9, 3.2)],
        [(2, 4.8), (2.9, 4.8)],
        [(6, 4.8), (7, 4.8)],
        [(12, 2), (12, 3)],
    ],
    windows=[[(1, 0), (2.8, 0)], [(1, 8), (2.2, 8)], [(2.8, 8), (4, 8)], [(0, 5.6), (0, 7)]],
    labels=[("KITCHEN", 2, 1.2), ("Bedroom 11", 6, 1.2), ("HALL", 10, 2.5), ("Lift 1", 2.5, 6.8)],
)
WEDGE = House(
    walls=[
        [(0, 0), (13, 0), (13, 4), (9, 8), (2, 8), (0, 0)],
        [(5, 0), (6.5, 8)],
        [(5.75, 4), (13, 4)],
    ],
    doors=[[(8, 4), (8.9, 4)], [(5.3, 1.6), (5.466, 2.485)]],
    windows=[[(8, 0), (10, 0)]],
    labels=[("Studio", 3, 4), ("Store", 9.5, 2)],
)


class Style(NamedTuple):
    house: House = FLAT
    walls: str = "solid"  # or outlined, open (outlined, with open ends), hatched
    thickness: float = 0.15
    outer: float = 0.0  # the outer wall's thickness, if it has its own
    scale: float = 0.025
    paper: str = "white"
    pen: str = "black"
    fill: str = ""  # of the walls, if not the pen's colour
    tint: str = ""  # of the floor
    turn: float = 0.0  # degrees
    jpeg: int = 0  # its quality; the picture is also blurred, grainy and unevenly lit
    bold: bool = False  # heavy letters and door leaves, a frame and a scale bar
    axes: bool = False  # a grid through the walls, and dimension lines as close as a wall's two


STYLES = {
    "solid": Style(),
    "bold": Style(bold=True, thickness=0.2),
    "grey": Style(fill="#b4b4b4"),
    "tinted": Style(tint="#f0d9a8", fill="#444444", outer=0.3, thickness=0.1),
    "outlined": Style(walls="outlined", thickness=0.2),
    "open": Style(walls="open", thickness=0.2),
    "hatched": Style(walls="hatched", thickness=0.25, scale=0.02),
    "slanted": Style(house=WEDGE),
    "slanted_outlined": Style(house=WEDGE, walls="outlined", thickness=0.2),
    "turned": Style(turn=17),
    "scanned": Style(jpeg=30, turn=0.8, paper="#ece6d8"),
    "blueprint": Style(paper="#17408b", pen="#e8f0ff", walls="outlined", thickness=0.2, jpeg=70),
    "axes": Style(axes=True),
    "coarse": Style(scale=0.05),
}


class Plan:
    """The picture, and what it truly shows, in m from its lower left corner."""

    def __init__(self, style):
        self.style, house = style, style.house
        points = np.concatenate(house.walls)
        self._size = points.max(axis=0)
        turned = self._turned(points)
        self._corner = turned.min(axis=0) - MARGIN
        self._pixels = np.ceil((np.ptp(turned, axis=0) + 2 * MARGIN) / style.scale).astype(int)
        self.walls = [self._placed(pair) for w in house.walls for pair in itertools.pairwise(w)]
        self.doors = [self._placed(door) for door in house.doors]
        # It is drawn at twice the size, so that its edges are smooth.
        self._image = Image.new("RGB", tuple(2 * self._pixels), style.paper)
        self._draw = ImageDraw.Draw(self._image)
        if style.tint:
            self._draw.polygon(self._on_paper(house.walls[0]), style.tint)
        self._draw_walls()
        self._draw_symbols()
        self.picture = self._image.reduce(2)
        if style.jpeg:
            self._scan()

    def _turned(self, points):
        cos, sin = (f(math.radians(self.style.turn)) for f in (math.cos, math.sin))
        return np.array(points) @ [[cos, sin], [-sin, cos]]

    def _placed(self, points):
        return self._turned(points) - self._corner

    def _on_paper(self, points):
        xs, ys = (2 * self._placed(points) / self.style.scale).T
        return list(zip(xs - 0.5, 2 * self._pixels[1] - ys - 0.5, strict=True))

    def _line(self, points, width=2):
        self._draw.line(self._on_paper(points), self.style.pen, width)

    def _text(self, text, x, y, height):
        font = ImageFont.load_default(2 * height / self.style.scale)
        heavy = 2 * self.style.bold
        at = self._on_paper([(x, y)])[0]
        self._draw.text(at, text, self.style.pen, font, "mm", stroke_width=heavy)

    def _draw_walls(self):
        style, house = self.style, self.style.house
        halves = [(style.outer or style.thickness) / 2, *[style.thickness / 2] * len(house.walls)]
        lines = [shapely.LineString(wall) for wall in house.walls]
        solid = shapely.union_all(
            shapely.buffer(lines, halves[:-1], cap_style="square", join_style="mitre")
        )
        gaps = shapely.MultiLineString(house.doors + house.windows).buffer(0.2, cap_style="flat")
        outline = solid.boundary - gaps if style.walls == "open" else (solid - gaps).boundary
        mask = Image.new("1", self._image.size)
        for part in shapely.get_parts(shapely.constrained_delaunay_triangles(solid - gaps)):
            ImageDraw.Draw(mask).polygon(self._on_paper(part.exterior.coords), 1)
        if style.walls == "hatched":
            rows, columns = np.indices(mask.size[::-1])
            mask = Image.fromarray(np.asarray(mask) & ((rows + columns) % 14 < 2))
        if style.walls in ("solid", "hatched"):
            self._image.paste(style.fill or style.pen, mask=mask)
        for part in shapely.get_parts(outline) if style.walls != "solid" else ():
            self._line(part.coords)
        for window, aside in itertools.product(house.windows, (-halves[0], 0, halves[0])):
            self._line(shapely.LineString(window).offset_curve(aside).coords)

    def _draw_symbols(self):
        style, (width, height) = self.style, self._size
        for hinge, latch in ([complex(*end) for end in door] for door in style.house.doors):
            arc = hinge + (latch - hinge) * np.exp(1j * np.linspace(0, math.pi / 2, 20))
            self._line(np.column_stack((arc.real, arc.imag)))
            self._line(
                [(each.real, each.imag) for each in (hinge, arc[-1])], 8 if style.bold else 2
            )
        for text, x, y in style.house.labels:
            self._text(text, x, y, 0.6 if style.bold else 0.4)
        for below in (0.8, 1.4):  # two dimension lines, with ticks and extension lines
            self._line([(0, -below), (width, -below)])
            self._text(f"{1000 * width:.0f}", width / 2, 0.25 - below, 0.3)
            for x in (0, width):
                self._line([(x, 0), (x, -below - 0.2)])
                self._line([(x - 0.1, -below - 0.1), (x + 0.1, 0.1 - below)], 4)
        self._line([(-1, 0), (-1, height)])
        if style.axes:
            self._line([(0, -1.1), (width, -1.1)])
            for x, y in ((0, 0), (4, 3.2), (5, 4.8), (width, height)):
                self._line([(x, -2), (x, height + 2)])
                self._line([(-2, y), (width + 2, y)])
        self._line([(6.9, 6.6), (8.2, 6.6), (8.2, 7.4), (6.9, 7.4), (6.9, 6.6)])  # a table
        if style.bold:
            self._text("FIRST FLOOR", width / 2, height + 1.2, 1.3)
            self._line([(0, -1.9), (4, -1.9)], 12)
            self._draw.rectangle((10, 10, *(2 * self._pixels - 10)), outline=style.pen, width=8)

    def _scan(self):
        pixels = np.asarray(self.picture.filter(ImageFilter.GaussianBlur(0.5)), float)
        light = np.linspace(1, 0.8, pixels.shape[1])[:, None]
        grain = np.random.default_rng(0).normal(0, 5, (*pixels.shape[:2], 1))
        file = io.BytesIO()
        scanned = Image.fromarray((pixels * light + grain).clip(0, 255).astype(np.uint8))
        scanned.save(file, "JPEG", quality=self.style.jpeg)
        self.picture = Image.open(file).convert("RGB")


class Score(NamedTuple):
    walls_found: int  # those of which 95 % was traced
    false_walls: int  # those of which more than 0.2 m is on no true wall
    doors_found: int
    false_doors: int


def score(keys, walls, doors):
    """`walls` and `doors` are the true ones, as pairs of points."""
    true = [shapely.LineString(wall) for wall in walls]
    traced = [shapely.LineString(pair) for w in keys["walls"] for pair in itertools.pairwise(w)]
    near_true, near_traced = (shapely.union_all(lines).buffer(_NEAR) for lines in (true, traced))
    openings = [shapely.LineString(door["between"]) for door in keys["doors"]]
    found = sum(
        any(shapely.LineString(door).hausdorff_distance(each) < 0.15 for each in openings)
        for door in doors
    )
    return Score(
        sum((line & near_traced).length > 0.95 * line.length for line in true),
        sum((line - near_true).length > 0.2 for line in traced),
        found,
        len(openings) - found,
    )


def sketch():
    """8 × 5 m at 0.05 m a pixel, in a margin of 1 m: two rooms, a gap of 1 m and a pillar."""
    picture = Image.new("RGB", (200, 140), "white")
    draw = ImageDraw.Draw(picture)
    draw.rectangle((18, 18, 181, 121), outline="black", width=4)
    for box in ((98, 20, 101, 59), (98, 80, 101, 120), (135, 35, 144, 44)):
        draw.rectangle(box, "black")
    return picture
