"""The bodies that the entries of a layout stand for."""

import collections
import itertools
from collections.abc import Iterator, Sequence

import shapely

from kachaka_isaac_sim.config.messages import Place
from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.config.yaml_file import read_bytes
from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.geometry import Pose, Rect
from kachaka_isaac_sim.scene.body import (
    SECOND_LEAF,
    Body,
    Kind,
    Part,
    Patrol,
    Sliding,
    Swinging,
    box,
    trim,
)
from kachaka_isaac_sim.scene.conveyors import LaserGate, conveyor_bodies
from kachaka_isaac_sim.scene.files.document import Document
from kachaka_isaac_sim.scene.files.layout import schema as schema
from kachaka_isaac_sim.scene.lift import Lift
from kachaka_isaac_sim.scene.maps.image import open_picture
from kachaka_isaac_sim.scene.models import bodies, slopes
from kachaka_isaac_sim.scene.models.furniture import furniture_parts
from kachaka_isaac_sim.scene.models.gait import walker_bodies
from kachaka_isaac_sim.scene.models.materials import picture_material, qr_material
from kachaka_isaac_sim.scene.models.parcels import parcel_body, parcel_on_shelf
from kachaka_isaac_sim.scene.outlines import part_outline
from kachaka_isaac_sim.scene.sorting.bodies import cell_bodies
from kachaka_isaac_sim.scene.sorting.plan import SortingCell
from kachaka_isaac_sim.scene.zones import Zone

Entry = tuple[Place, Body]

_LEAF_THICKNESS, _LEAF_HEIGHT = 0.04, 2.0  # m
_SLIVER = 1e-3  # m
_SWINGS = {"left": 1, "right": -1, None: 0}
_SIGN_THICKNESS, _DEEPEST_SIGN = 0.004, 0.5  # m; the second is how far it comes out of a wall
_MAX_PICTURE_BYTES = 20_000_000
_RAMP_SURROUNDS = 0.3  # m of a ramp's slope zone on each side


def span_of(start: schema.Point, end: schema.Point) -> tuple[Pose, float]:
    """The middle of a line, heading along it, and its length."""
    first, last = Pose(*start), Pose(*end)
    length = first.distance_to(last)
    return first._replace(yaw=first.bearing_to(last)).ahead(length / 2), length


def lift_clearings(lift: Lift, has_door: bool, wall_thickness: float) -> list[Rect]:
    """In its frame: where it takes the place of a level's own walls."""
    return [lift.outside.grown(_SLIVER), *[lift.doorway(before=2 * wall_thickness)] * has_door]


def walls(layout: schema.Floor, cleared: Sequence[shapely.Polygon] = ()) -> list[Body]:
    """Each reaches half its thickness past its points, which closes the corners."""
    half = layout.wall_thickness / 2
    doorways = (
        shapely.LineString(door.between).buffer(2 * half, cap_style="flat") for door in layout.doors
    )
    openings = shapely.union_all([*doorways, *cleared])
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


def doors(layout: schema.Floor) -> Iterator[Entry]:
    for index, door in enumerate(layout.doors):
        name, (first, second) = door.id or f"door_{index + 1}", door.between
        middle, height = span_of(first, second)[0][:2], min(_LEAF_HEIGHT, layout.wall_height)
        leaves = {name: (first, second, _SWINGS[door.swing])}
        if door.double and door.type == "hinged":
            leaves = {
                name: (first, middle, _SWINGS[door.swing]),
                name + SECOND_LEAF: (second, middle, -_SWINGS[door.swing]),
            }
        elif door.double:
            leaves = {name: (middle, second, 0), name + SECOND_LEAF: (middle, first, 0)}
        for leaf, (start, end, side) in leaves.items() if door.type != "doorway" else ():
            yield ("doors", index), _leaf(leaf, door, *span_of(start, end), height, side)


def _leaf(name: str, door: schema.Door, pose: Pose, width: float, height: float, side: int) -> Body:
    """Its frame is at its hinge, or else in its middle. Its free edge is marked."""
    proud, is_hinged = 0.55 * _LEAF_THICKNESS, door.type == "hinged"
    leaf = box(Rect.centred(is_hinged * width / 2, 0, width, _LEAF_THICKNESS), 0.0, height, "door")
    edge_at = (0.92 * width, 0.98 * width) if is_hinged else (-0.48 * width, -0.42 * width)
    parts = leaf, trim(edge_at, (-proud, proud), (0.0, height), "metal")
    if not is_hinged:
        sliding = Sliding(width, door.type == "automatic", door.open)
        return Body(name, Kind.DOOR, pose.ahead(width * door.open), parts, sliding)
    swinging = Swinging(width, door.automatic, door.open, side)
    hinge = pose.ahead(-width / 2).compose(Pose(yaw=swinging.angle_at_start))
    return Body(name, Kind.DOOR, hinge, parts, swinging)


def raised_floors(layout: schema.Floor) -> Iterator[Entry]:
    kinds = {"ramps": slopes.ramp_body, "platforms": slopes.platform_body}
    for key, build in kinds.items():
        for index, entry in enumerate(getattr(layout, key)):
            name = entry.id or f"{key.removesuffix('s')}_{index + 1}"
            yield (key, index), build(name, Pose(*entry.at), entry.size)


def conveyors(layout: schema.Floor, config: Config) -> Iterator[Entry]:
    for index, belt in enumerate(layout.belts):
        made = conveyor_bodies(belt.id, belt.path, belt.width, belt.height, belt.speed, belt.rails)
        yield from ((("belts", index), body) for body in made)
    for index, gate in enumerate(laser_gates(layout)):
        yield ("laser_gates", index), gate.body()
    if cell := sorting_cell(layout, config):
        yield from ((("sorting_cell",), body) for body in cell_bodies(cell))


def laser_gates(layout: schema.Floor) -> tuple[LaserGate, ...]:
    return tuple(LaserGate(gate.id, *gate.between, gate.height) for gate in layout.laser_gates)


def sorting_cell(layout: schema.Floor, config: Config) -> SortingCell | None:
    if not (cell := layout.sorting_cell):
        return None
    return SortingCell(cell.id, Pose(*cell.at), cell.lane_capacity, config.shelf.height)


def zones(layout: schema.Floor, config: Config) -> Iterator[Zone]:
    """With a slope zone over each ramp, as its owner would draw one."""
    for zone in layout.zones:
        yield Zone(zone.type, zone.outline, zone.speed or config.drive.max_linear_vel_low)
    for ramp in layout.ramps:
        around = Rect.centred(0, 0, *ramp.size[:2]).grown(_RAMP_SURROUNDS).corners()
        yield Zone("slope", tuple(map(tuple, Pose(*ramp.at).points_to_parent(around).tolist())))


def signs(document: Document, layout: schema.Floor, solid: Sequence[Body]) -> Iterator[Entry]:
    """`solid` are the bodies that a sign may have been placed in."""
    outlines = (part_outline(part, body.pose) for body in solid for part in body.solids)
    insides = shapely.union_all([*outlines]) if layout.signs else shapely.Polygon()
    for index, sign in enumerate(layout.signs):
        material, aspect = _sign_face(document, ("signs", index, "picture"), sign)
        pose, half = Pose(*sign.at), sign.width / 2
        way_out = shapely.LineString([pose[:2], pose.ahead(_DEEPEST_SIGN)[:2]]).difference(insides)
        if way_out.is_empty:
            document.refuse([(("signs", index), "it is hidden in a wall; check its yaw")])
        pose = pose.ahead(way_out.distance(shapely.Point(pose[:2])))
        heights = sign.height - half * aspect, sign.height + half * aspect
        face = trim((0.0, _SIGN_THICKNESS), (-half, half), heights, material)
        yield ("signs", index), Body(sign.id or f"sign_{index + 1}", Kind.FURNITURE, pose, (face,))


def _sign_face(document: Document, place: Place, sign: schema.Sign) -> tuple[str, float]:
    """Its material, and its height over its width."""
    if not sign.picture:
        return qr_material(sign.qr or ""), 1.0
    try:
        picture = open_picture(read_bytes(document.beside(sign.picture), _MAX_PICTURE_BYTES))
    except InputError as error:
        raise document.complaint(place, str(error)) from None
    return picture_material(picture), picture.height / picture.width


def furniture(layout: schema.Floor) -> Iterator[Entry]:
    for index, piece in enumerate(layout.furniture):
        name, parts = (
            piece.id or f"{piece.type}_{index + 1}",
            furniture_parts(piece.type, piece.size),
        )
        yield ("furniture", index), Body(name, Kind.FURNITURE, Pose(*piece.at), parts)


def people(layout: schema.Floor, config: Config) -> Iterator[Entry]:
    for index, person in enumerate(layout.people):
        name, place = person.id or f"person_{index + 1}", ("people", index)
        if person.path:
            patrol = Patrol(person.path, person.speed or config.people.walking_speed, person.pause)
            yield from ((place, body) for body in walker_bodies(config.people, name, patrol, index))
        elif person.at:
            yield place, bodies.person_body(config.people, name, Pose(*person.at), index)


def parcel_name(index: int, parcel: schema.Parcel) -> str:
    return parcel.id or f"parcel_{index + 1}"


def floor_parcels(layout: schema.Floor) -> Iterator[Entry]:
    for index, parcel in enumerate(layout.parcels):
        if parcel.at:
            name, pose = parcel_name(index, parcel), Pose(*parcel.at)
            yield ("parcels", index, "at"), parcel_body(name, parcel.size, parcel.mass, pose)


def shelf_parcels(
    document: Document, layout: schema.Floor, shelves: Sequence[Body]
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


def boxes(layout: schema.Floor) -> Iterator[Entry]:
    for index, entry in enumerate(layout.boxes):
        name, patrol = (
            entry.id or f"moving_box_{index + 1}",
            Patrol(entry.path, entry.speed, entry.pause),
        )
        parts = furniture_parts("box", entry.size)
        yield ("boxes", index), Body(name, Kind.BOX, Pose(*entry.path[0]), parts, patrol)
