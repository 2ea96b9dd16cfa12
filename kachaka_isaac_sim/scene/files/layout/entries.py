"""The bodies that the entries of a layout stand for."""

import collections
import itertools
from collections.abc import Iterator, Sequence

import shapely

from kachaka_isaac_sim.config.messages import Place
from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.geometry import Pose, Rect
from kachaka_isaac_sim.scene.body import Body, Kind, Part, Patrol, Sliding, box, trim
from kachaka_isaac_sim.scene.files.document import Document
from kachaka_isaac_sim.scene.files.layout import schema as schema
from kachaka_isaac_sim.scene.models import bodies
from kachaka_isaac_sim.scene.models.furniture import furniture_parts
from kachaka_isaac_sim.scene.models.gait import walker_bodies
from kachaka_isaac_sim.scene.models.parcels import parcel_body, parcel_on_shelf

Entry = tuple[Place, Body]

_LEAF_THICKNESS, _LEAF_HEIGHT = 0.04, 2.0  # m
_SLIVER = 1e-3  # m


def span_of(start: schema.Point, end: schema.Point) -> tuple[Pose, float]:
    """The middle of a line, heading along it, and its length."""
    first, last = Pose(*start), Pose(*end)
    length = first.distance_to(last)
    return first._replace(yaw=first.bearing_to(last)).ahead(length / 2), length


def walls(layout: schema.Layout) -> list[Body]:
    """Each reaches half its thickness past its points, which closes the corners."""
    half = layout.wall_thickness / 2
    openings = shapely.union_all(
        [
            shapely.LineString(door.between).buffer(2 * half, cap_style="flat")
            for door in layout.doors
        ]
    )
    made = []
    for number, points in enumerate(layout.walls, 1):
        parts = []
        for start, end in itertools.pairwise(points):
            middle, length = span_of(start, end)
            line = shapely.LineString(
                [middle.ahead(way * (length / 2 + half))[:2] for way in (-1, 1)]
            )
            for piece in shapely.get_parts(line.difference(openings)):
                if piece.length > _SLIVER:
                    (x, y, yaw), length = span_of(piece.coords[0], piece.coords[-1])
                    size, centre = (
                        (length, 2 * half, layout.wall_height),
                        (x, y, layout.wall_height / 2),
                    )
                    parts.append(Part("box", size, centre, "wall", rpy=(0.0, 0.0, yaw)))
        made.append(Body(f"wall_{number}", Kind.WALL, Pose(), tuple(parts)))
    return made


def doors(layout: schema.Layout) -> Iterator[Entry]:
    for index, door in enumerate(layout.doors):
        if door.type != "doorway":
            pose, width = span_of(*door.between)
            height, proud = min(_LEAF_HEIGHT, layout.wall_height), 0.55 * _LEAF_THICKNESS
            leaf = box(Rect.centred(0, 0, width, _LEAF_THICKNESS), 0.0, height, "door")
            edge = trim((-0.48 * width, -0.42 * width), (-proud, proud), (0.0, height), "metal")
            sliding = Sliding(width, door.type == "automatic", door.open)
            name = door.id or f"door_{index + 1}"
            yield (
                ("doors", index),
                Body(name, Kind.DOOR, pose.ahead(width * door.open), (leaf, edge), sliding),
            )


def furniture(layout: schema.Layout) -> Iterator[Entry]:
    for index, piece in enumerate(layout.furniture):
        name, parts = (
            piece.id or f"{piece.type}_{index + 1}",
            furniture_parts(piece.type, piece.size),
        )
        yield ("furniture", index), Body(name, Kind.FURNITURE, Pose(*piece.at), parts)


def people(layout: schema.Layout, config: Config) -> Iterator[Entry]:
    for index, person in enumerate(layout.people):
        name, place = person.id or f"person_{index + 1}", ("people", index)
        if person.path:
            patrol = Patrol(person.path, person.speed or config.people.walking_speed, person.pause)
            yield from ((place, body) for body in walker_bodies(config.people, name, patrol, index))
        elif person.at:
            yield place, bodies.person_body(config.people, name, Pose(*person.at), index)


def parcel_name(index: int, parcel: schema.Parcel) -> str:
    return parcel.id or f"parcel_{index + 1}"


def floor_parcels(layout: schema.Layout) -> Iterator[Entry]:
    for index, parcel in enumerate(layout.parcels):
        if parcel.at:
            name, pose = parcel_name(index, parcel), Pose(*parcel.at)
            yield ("parcels", index, "at"), parcel_body(name, parcel.size, parcel.mass, pose)


def shelf_parcels(
    document: Document, layout: schema.Layout, shelves: Sequence[Body]
) -> Iterator[Entry]:
    by_id = {shelf.name: shelf for shelf in shelves}
    loads = collections.defaultdict[str, list[Body]](list)
    for index, parcel in enumerate(layout.parcels):
        if parcel.on is None:
            continue
        place, name = ("parcels", index, "on"), parcel_name(index, parcel)
        if parcel.on not in by_id:
            known = f"the shelves are {', '.join(by_id)}" if by_id else "add it under shelves"
            raise document.complaint(place, f"there is no shelf {parcel.on!r}; {known}")
        load = loads[parcel.on]
        try:
            load.append(parcel_on_shelf(name, parcel.size, parcel.mass, by_id[parcel.on], load))
        except InputError as error:
            raise document.complaint(("parcels", index, "size"), str(error)) from None
        yield place, load[-1]


def boxes(layout: schema.Layout) -> Iterator[Entry]:
    for index, entry in enumerate(layout.boxes):
        name, patrol = (
            entry.id or f"moving_box_{index + 1}",
            Patrol(entry.path, entry.speed, entry.pause),
        )
        parts = furniture_parts("box", entry.size)
        yield ("boxes", index), Body(name, Kind.BOX, Pose(*entry.path[0]), parts, patrol)
