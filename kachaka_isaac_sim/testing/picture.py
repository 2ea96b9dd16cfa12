"""A run seen from above: the map, what stands on it, and where each robot drove."""

import io
import itertools
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

import numpy as np
import shapely
from PIL import Image, ImageDraw, ImageFont

from kachaka_isaac_sim.geometry import Pose, Rect
from kachaka_isaac_sim.scene.body import Body, Kind
from kachaka_isaac_sim.scene.level_view import level_view
from kachaka_isaac_sim.scene.maps.image import PALETTE
from kachaka_isaac_sim.scene.maps.occupancy import Cell
from kachaka_isaac_sim.scene.models.parcels import parcel_outline
from kachaka_isaac_sim.scene.outlines import part_outline
from kachaka_isaac_sim.scene.site import Location, LocationType
from kachaka_isaac_sim.scene.world import World
from kachaka_isaac_sim.scene.zones import ZONE_COLOURS
from kachaka_isaac_sim.sim.simulation import Simulation
from kachaka_isaac_sim.testing.events import View
from kachaka_isaac_sim.testing.recorder import Recorder

_LONG_SIDE = 720  # px
_SMOOTHING = 2  # it is drawn this much larger, and shrunk
_FILLS = {
    Kind.WALL: "#7d7066",
    Kind.FURNITURE: "#cfc4b8",
    Kind.CONVEYOR: "#8fa3b8",
    Kind.DOOR: "#7fb2c4",
    Kind.BOX: "#c79a5b",
    Kind.PERSON: "#b784c9",
    Kind.CHARGER: "#3f9d5a",
    Kind.SHELF: "#e8b04b",
}
_LOW, _PARCEL, _LIFT = "#dde3d3", "#8c5a2b", "#c9d6e3"
_ROBOT_COLOURS = ("#1c6fd1", "#d1691c", "#13917f", "#8a3fc2", "#b5356f", "#5d6b1a")
_DROP, _COLLISION, _GHOST, _TEXT = "#3a3532", "#e01b24", "#4fb4e8", "#4a433d"


LabelKind = Literal["spot", "robot", "thing", "location"]  # the most telling first


class Label(NamedTuple):
    x: float  # as shares of the picture's width and height, from its top left
    y: float
    text: str
    kind: LabelKind


class Plan(NamedTuple):
    """What a page sets around and over a picture. A browser has the letters of every language."""

    time: float
    size: tuple[int, int]  # px
    width: float  # m
    labels: list[Label]
    legend: dict[str, str]  # colours by name
    level: str = ""  # the id of the one that it shows, if there are several
    area: Rect = Rect(0.0, 0.0, 1.0, 1.0)  # that it shows


def draw_run(simulation: Simulation, recorder: Recorder) -> bytes:
    """A PNG with the locations' ids. Call it on the simulation thread, as the next one."""
    view = _on_level_of(simulation.robots[0].name, recorder.log.view_now())
    canvas = _draw(simulation, recorder, view)
    for location in view.world.ground.site.locations:
        canvas.label(location.pose, location.id)
    return canvas.png()


def draw_plan(
    simulation: Simulation,
    recorder: Recorder,
    view: View,
    follow: str = "",
    spot: Sequence[float] | None = None,
    against: str = "",
) -> tuple[bytes, Plan]:
    """A PNG of things as they stood in `view`, with no text on it.

    It shows the level of the robot named by `follow`, or of the first.
    """
    is_building = len(view.world.levels) > 1
    view = _on_level_of(follow or simulation.robots[0].name, view)
    canvas, world = _draw(simulation, recorder, view), view.world
    labels = [Label(*canvas.shares(spot), against, "spot")] if spot else []
    for body in world.bodies_of(Kind.ROBOT, Kind.SHELF):
        kind: LabelKind = "robot" if body.kind is Kind.ROBOT else "thing"
        if body.name != against:
            labels.append(Label(*canvas.shares(view.placed[body.name].planar), body.name, kind))
    for each in world.ground.site.locations:
        labels.append(Label(*canvas.shares(each.pose), named(each), "location"))
    legend = canvas.legend | ({"drop": _DROP} if world.ground.drops else {})
    level = world.ground.id * is_building
    for robot, colour in zip(simulation.robots, _ROBOT_COLOURS, strict=False):
        legend[robot.name + " and its way" * recorder.keeps_track] = colour
    return canvas.png(), Plan(
        view.time, canvas.size, canvas.metres, labels, legend, level, world.ground.site.map.extent
    )


def named(location: Location) -> str:
    is_plain = location.name in ("", location.id) or location.type is LocationType.SHELF_HOME
    return location.id if is_plain else f"{location.name} ({location.id})"


def _on_level_of(robot: str, view: View) -> View:
    level = view.world.level_at(view.placed[robot].position[2])
    return View(view.time, *level_view(view.world, view.placed, level))


def _draw(simulation: Simulation, recorder: Recorder, view: View) -> "_Canvas":
    world, placed = view.world, view.placed
    canvas, journeys, here = _Canvas(world), recorder.journeys, world.ground.id
    for drop in world.ground.drops:
        canvas.polygon(drop.corners().tolist(), _DROP)
    for lift in world.ground.lifts:
        canvas.polygon(lift.shape(lift.inside).exterior.coords, _LIFT)
        canvas.legend["lift"] = _LIFT
    for body in world.bodies_of(Kind.FLOOR):
        canvas.body(body, body.pose, _LOW)
        canvas.legend["ramp or platform"] = _LOW
    for zone in world.ground.zones:
        canvas.line(
            [Pose(*point) for point in (*zone.outline, zone.outline[0])], ZONE_COLOURS[zone.type]
        )
        canvas.legend[f"{zone.type.replace('_', '-')} zone"] = ZONE_COLOURS[zone.type]
    for body in filter(world.is_low, world.bodies):
        canvas.body(body, body.pose, _LOW)
    own = {body.name for body in simulation.loaded_world.bodies}
    for body in world.bodies:
        if body.kind in _FILLS and not world.is_low(body):
            kind = body.kind if body.name in own else Kind.BOX
            canvas.body(body, placed.get(body.whole, body.pose).planar, _FILLS[kind])
            canvas.legend["box or barrier" if kind is Kind.BOX else kind.name.lower()] = _FILLS[
                kind
            ]
    for location in world.ground.site.locations:
        canvas.ring(location.pose, 4, _TEXT)
    colours = itertools.cycle(_ROBOT_COLOURS)
    for robot, journey, colour in zip(simulation.robots, journeys, colours, strict=False):
        for stretch, level in zip(journey.stretches, journey.levels, strict=True):
            if level == here:
                canvas.line([each for time, each in stretch if time <= view.time], colour)
        if journey.levels[0] == here:
            canvas.ring(journey.stretches[0][0][1], 6, colour)
        if robot.name in placed:
            canvas.body(world.body(robot.name), pose := placed[robot.name].planar, colour)
            canvas.line([pose, pose.ahead(simulation.config.body.front)], "white")
    for parcel in world.bodies_of(Kind.PARCEL):  # last, as it may ride above a robot
        canvas.polygon(parcel_outline(parcel, placed[parcel.name]).exterior.coords, _PARCEL)
    for journey in journeys:
        for collision in journey.collisions:
            if collision.time <= view.time and journey.level_at(collision.time) == here:
                canvas.ring(collision.pose, 14, _COLLISION)
    for hit in (report.hit for report in recorder.refusals):
        canvas.outline(part_outline(hit.struck.part, hit.struck_pose), _COLLISION)
        for part in (part for body in hit.ghost for part in body.parts if part.collides):
            canvas.outline(part_outline(part, hit.pose), _GHOST)
    return canvas


class _Canvas:
    def __init__(self, world: World) -> None:
        occupancy = world.ground.site.map
        self._area = occupancy.extent
        self._scale = _SMOOTHING * _LONG_SIDE / max(self._area.size)  # px a metre
        width, height = (max(round(side * self._scale), _SMOOTHING) for side in self._area.size)
        colours = np.array([PALETTE[cell] for cell in sorted(Cell)], dtype=np.uint8)
        cells = Image.fromarray(colours[occupancy.cells[::-1]])
        self._image = cells.resize((width, height), Image.Resampling.NEAREST)
        self.size = -(-width // _SMOOTHING), -(-height // _SMOOTHING)
        self.legend: dict[str, str] = {}
        self.metres = self._area.size[0]
        self._draw = ImageDraw.Draw(self._image)
        self._font = ImageFont.load_default(11 * _SMOOTHING)

    def polygon(self, corners: Iterable[Sequence[float]], colour: str) -> None:
        self._draw.polygon([*map(self._pixel, corners)], colour)

    def outline(self, shape: shapely.Polygon, colour: str) -> None:
        self.line([Pose(x, y) for x, y in shape.exterior.coords], colour)

    def body(self, body: Body, pose: Pose, colour: str) -> None:
        for part in body.parts:
            if part.collides:
                self.polygon(part_outline(part, pose).exterior.coords, colour)

    def line(self, poses: Sequence[Pose], colour: str) -> None:
        self._draw.line([*map(self._pixel, poses)], colour, 2 * _SMOOTHING, joint="curve")

    def ring(self, pose: Pose, radius: int, colour: str) -> None:
        self._draw.circle(
            self._pixel(pose), radius * _SMOOTHING, outline=colour, width=2 * _SMOOTHING
        )

    def label(self, pose: Pose, text: str) -> None:
        if text.isascii():  # the built-in font has nothing else
            x, y = self._pixel(pose)
            self._draw.text((x, y + 7 * _SMOOTHING), text[:20], _TEXT, self._font, anchor="ma")

    def shares(self, point: Sequence[float]) -> tuple[float, float]:
        """One that lies off the map is put on its edge."""
        x, y = np.clip(np.divide(self._pixel(point), self._image.size), 0, 1).tolist()
        return x, y

    def png(self) -> bytes:
        buffer = io.BytesIO()
        self._image.reduce(_SMOOTHING).quantize(128, Image.Quantize.FASTOCTREE).save(buffer, "PNG")
        return buffer.getvalue()

    def _pixel(self, point: Sequence[float]) -> tuple[float, float]:
        right, down = point[0] - self._area.x_min, self._area.y_max - point[1]
        return right * self._scale, down * self._scale
