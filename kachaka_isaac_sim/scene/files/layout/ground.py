"""What a level is built on: bare floor inside its walls, a ROS map, or a snapshot of a site."""

import dataclasses
import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.geometry import Pose, Rect
from kachaka_isaac_sim.scene.body import Kind
from kachaka_isaac_sim.scene.files.document import Document
from kachaka_isaac_sim.scene.files.layout.schema import Floor
from kachaka_isaac_sim.scene.files.ros_map import NO_SCALE, PICTURES, read_ros_map
from kachaka_isaac_sim.scene.files.snapshot import load_snapshot
from kachaka_isaac_sim.scene.maps.editing import paint
from kachaka_isaac_sim.scene.maps.image import MAX_PIXELS
from kachaka_isaac_sim.scene.maps.occupancy import Cell, DrawnMap, OccupancyMap, Outline, draw_map
from kachaka_isaac_sim.scene.site import Location, Shelf


class Ground(NamedTuple):
    map: DrawnMap  # before anything of the layout is drawn into it
    floor: Rect
    key: str = ""  # that names its file, whose map's walls become real ones
    locations: tuple[Location, ...] = ()
    shelves: tuple[Shelf, ...] = ()
    spawn: Pose | None = None


def ground_of(
    document: Document, layout: Floor, config: Config, openings: Sequence[Outline]
) -> Ground:
    """`openings` are cleared of a map's walls, and the floor inside walls takes them in."""
    if not (layout.map or layout.site):
        return _inside_walls(document, layout, config, openings)
    key = "map" if layout.map else "site"
    try:
        ground = _ros_map(document, layout.map) if layout.map else _site(document, layout, config)
    except InputError as error:
        raise document.complaint([key], str(error)) from None
    upright, turned = ground.map
    name = layout.name or (upright.name if layout.site else document.path.stem)
    upright = dataclasses.replace(_opened(upright, Pose(), openings), name=name)
    turned = turned and turned._replace(map=_opened(*turned, openings))
    return ground._replace(map=DrawnMap(upright, turned), key=key)


def _inside_walls(
    document: Document, layout: Floor, config: Config, openings: Sequence[Outline]
) -> Ground:
    corners = (pose.points_to_parent(rect.corners()) for pose, rect in openings)
    points = np.concatenate([*map(np.array, layout.walls), *corners])
    floor = Rect(*points.min(axis=0).tolist(), *points.max(axis=0).tolist())
    largest = MAX_PIXELS * config.map.resolution**2
    if not 1 <= min(floor.size) <= math.prod(floor.size) <= largest:
        raise document.complaint(
            ["walls"],
            f"they span {floor.size[0]:g} × {floor.size[1]:g} m; it must be 1 m or more each"
            f" way, and {largest:.0f} m² at most",
        )
    empty = draw_map(layout.name or document.path.stem, floor, (), 0.0, config.map.resolution)
    return Ground(DrawnMap(empty, None), floor)


def _ros_map(document: Document, name: str) -> Ground:
    if Path(name).suffix.lower() in PICTURES:
        raise InputError(NO_SCALE)
    drawn = read_ros_map(Document(document.beside(name)))
    return Ground(drawn, drawn.upright.extent)


def _site(document: Document, layout: Floor, config: Config) -> Ground:
    folder = document.beside(layout.site or "")
    if not folder.exists():
        raise InputError(f"there is no folder {folder}")
    if not folder.is_dir():
        what = "this layout itself" if folder.samefile(document.path) else "a file"
        raise InputError(f"it names {what}; name the folder that kachaka-sim snapshot wrote")
    world = load_snapshot(folder, config)
    site, (robot,) = world.ground.site, world.bodies_of(Kind.ROBOT)
    drawn = DrawnMap(site.map, site.turned)
    return Ground(drawn, world.ground.floor, "", site.locations, site.shelves, robot.pose)


def _opened(occupancy: OccupancyMap, frame: Pose, openings: Iterable[Outline]) -> OccupancyMap:
    opened = dataclasses.replace(occupancy, cells=occupancy.cells.copy())
    for pose, rect in openings:
        paint(opened, pose.relative_to(frame), rect, 0.0, Cell.FREE)
    return opened
