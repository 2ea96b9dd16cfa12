"""The robot, a shelf, the charger and a person, built from the numbers in the config."""

import math
from collections.abc import Iterable, Sequence

from kachaka_isaac_sim.config.schema import BodyConfig, Config, PeopleConfig, ShelfConfig
from kachaka_isaac_sim.geometry import Pose, Rect
from kachaka_isaac_sim.world import looks
from kachaka_isaac_sim.world.parts import Body, Kind, Part, Role, ball, box

_CHARGER_NAME = "charger"
MAP_WALLS_NAME = "walls"  # the one body that holds all the walls of a map
RESERVED_NAMES = (MAP_WALLS_NAME, _CHARGER_NAME, "world")
_REFERENCE_HEIGHT = 1.70  # m: the person whose sizes the config gives
KNEE_HEIGHT = 0.48  # m
_BOARD_THICKNESS = 0.02  # m


def robot_outline(body: BodyConfig) -> Rect:
    return Rect(body.rear, -body.width / 2, body.front, body.width / 2)


def shelf_outline(shelf: ShelfConfig) -> Rect:
    return Rect.centred(0, 0, shelf.depth, shelf.width)


def shelf_legs(shelf: ShelfConfig) -> list[Rect]:
    centres = shelf_outline(shelf).grown(-shelf.leg_size / 2).corners().tolist()
    return [Rect.centred(x, y, shelf.leg_size, shelf.leg_size) for x, y in centres]


def robot_body(config: Config, name: str, pose: Pose) -> Body:
    """All that is rigid. The wheels and the pin move, so they are described apart."""
    body, outline = config.body, robot_outline(config.body)
    radius, (caster_x, caster_y) = body.caster_radius, body.front_caster
    casters = (
        (caster_x, caster_y, radius),
        (caster_x, -caster_y, radius),
        (body.rear_caster_x, 0.0, radius + body.rear_caster_lift),
    )
    parts = (
        box(outline, body.ground_clearance, body.hull_height, "robot_shell"),
        box(outline, body.hull_height, body.height, "robot_cover", Role.COVER),
        *(ball(centre, 2 * radius, "rubber", Role.CASTER) for centre in casters),
        *looks.robot_trim(config),
    )
    return Body(name, Kind.ROBOT, pose, parts)


def robots_at(config: Config, poses: Iterable[Pose]) -> list[Body]:
    return [robot_body(config, f"robot_{number}", pose) for number, pose in enumerate(poses, 1)]


def robot_wheels(body: BodyConfig) -> list[Part]:
    """Left, then right."""
    size = (2 * body.wheel_radius, 2 * body.wheel_radius, body.wheel_width)
    return [
        Part("cylinder", size, (0.0, y, body.wheel_radius), "rubber", rpy=(math.pi / 2, 0.0, 0.0))
        for y in (body.wheel_track / 2, -body.wheel_track / 2)
    ]


def robot_pin(config: Config) -> Part:
    """Lowered."""
    pin = config.pin
    size = (2 * pin.radius, 2 * pin.radius, pin.length)
    return Part("cylinder", size, (0.0, 0.0, pin.z), "metal", Role.TRIM)


def shelf_body(shelf: ShelfConfig, name: str, pose: Pose) -> Body:
    outline, wheel = shelf_outline(shelf), 2 * shelf.caster_radius
    top_board = max(shelf.underside, shelf.height - _BOARD_THICKNESS - 0.001)
    levels = (shelf.underside, (shelf.underside + top_board) / 2, top_board)
    legs, board = shelf_legs(shelf), outline.grown(-0.001)  # faces in one plane would flicker
    parts = (
        *(box(leg, wheel, shelf.height, "shelf_frame") for leg in legs),
        *(box(board, level, level + _BOARD_THICKNESS, "shelf_board") for level in levels),
        *(ball((*leg.centre, wheel / 2), wheel, "rubber", Role.CASTER) for leg in legs),
        *looks.shelf_load(outline, [level + _BOARD_THICKNESS for level in levels]),
    )
    return Body(name, Kind.SHELF, pose, parts)


def chargers_at(config: Config, docked_poses: Sequence[Pose]) -> list[Body]:
    """The frame of each is the pose of a robot that has backed onto it."""
    depth, width, height = config.charger.size
    face = config.body.rear - config.charger.gap
    tower = box(Rect(face - depth, -width / 2, face, width / 2), 0.0, height, "charger")
    parts = (tower, *looks.charger_trim(tower))
    return [  # no id has a slash
        Body(_CHARGER_NAME + (f"/{number}" if number > 1 else ""), Kind.CHARGER, pose, parts)
        for number, pose in enumerate(docked_poses, 1)
    ]


def standing_people(config: Config, poses: Iterable[Pose]) -> list[Body]:
    return [
        person_body(config.people, f"person_{number}", pose, outfit=number)
        for number, pose in enumerate(poses, 1)
    ]


def person_body(people: PeopleConfig, name: str, pose: Pose, outfit: int) -> Body:
    return Body(name, Kind.PERSON, pose, sum(person_parts(people, outfit), ()))


def person_scale(people: PeopleConfig) -> float:
    return people.height / _REFERENCE_HEIGHT


def person_parts(people: PeopleConfig, outfit: int) -> list[tuple[Part, ...]]:
    """The trunk's, then the thigh's and the shin's of the left leg and of the right."""
    scale = person_scale(people)
    thickness, hips = people.leg_diameter * scale, people.torso_from * scale
    knee = KNEE_HEIGHT * scale

    def limb(y: float, bottom: float, top: float) -> Part:
        size = (thickness, thickness, top - bottom)
        return Part("capsule", size, (0.0, y, (bottom + top) / 2), f"trousers_{outfit % 2}")

    torso = Rect.centred(0, 0, people.torso_size[0] * scale, people.torso_size[1] * scale)
    trunk = box(torso, hips, people.height, "skin", Role.INVISIBLE)
    groups = [(trunk, *looks.person_trim(scale, outfit % 2))]
    for y in (people.leg_spacing * scale / 2, -people.leg_spacing * scale / 2):
        groups.append((limb(y, knee - thickness / 2, hips + 1.5 * thickness),))
        groups.append((limb(y, 0.0, knee + thickness / 2), looks.shoe(scale, y)))
    return groups
