"""The robot, a shelf, the charger and a person, built from the numbers in the config."""

import math
from collections.abc import Iterable, Sequence

from kachaka_isaac_sim.config.schema import BodyConfig, Config, PeopleConfig, ShelfConfig
from kachaka_isaac_sim.geometry import Pose, Rect, Vector3
from kachaka_isaac_sim.scene.body import Body, Kind, Part, Role, ball, blob, box, trim

_CHARGER_NAME = "charger"
MAP_WALLS_NAME = "walls"  # the one body that holds all the walls of a map
RESERVED_NAMES = (MAP_WALLS_NAME, _CHARGER_NAME, "world")
_REFERENCE_HEIGHT = 1.70  # m: the person whose sizes the config gives
KNEE_HEIGHT = 0.48  # m
_BOARD_THICKNESS = 0.02  # m

# A skid's rings: m from its tip, and m above the highest sill. The inner one sets a slope up which
# the wheels can turn 40 kg. The outer one clears a sill when the shelf tilts, and is small enough
# to stay out from under the robot's step sensors.
_SKID_RINGS = ((0.11, 0.0), (0.135, 0.004))
_SKID_SIDES = 16
_LIFT_PER_PAYLOAD = 2.0  # N/kg, estimate: a fifth of its weight
_MOST_LIFT = 60.0  # N, estimate: with more, the wheels themselves climb less easily
PIN_STIFFNESS = 200.0  # N/m along its axis: so weak that a sill hardly changes its lift

_PROUD = 0.001  # m by which a marking stands off its surface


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
        *robot_trim(config),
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


def caster_balls(body: Body, config: Config, is_flat: bool) -> list[Part]:
    """What touches the ground for each caster of a shelf or a robot, whose rear one is last.

    A hard ball of a caster's own size would stop at an edge that a real one, with its tyre and
    its swivel, rolls over. So where there are edges it is larger, with the same lowest point.
    """
    casters = [part for part in body.parts if part.role is Role.CASTER]
    if is_flat:
        return casters
    radius = config.body.climbing_radius
    return [
        ball((*part.centre[:2], part.bottom + radius), 2 * radius, part.material, part.role)
        for part in casters
    ]


def caster_skids(shelf: Body, config: Config) -> list[list[Vector3]]:
    """The corners of a shallow cone for each caster, with its tip where that touches the ground.

    The robot is too light to push a loaded shelf's rigid balls slowly onto an edge. The cones stand
    in for the give of real casters and frames, by spreading the climb over a longer way. They meet
    only sills, and only while the shelf is towed, because a parked one would slide down them.
    """
    sill = config.body.max_sill_height
    angles = [math.tau * side / _SKID_SIDES for side in range(_SKID_SIDES)]
    rings = [(r * math.cos(a), r * math.sin(a), sill + z) for r, z in _SKID_RINGS for a in angles]
    corners = [(0.0, 0.0, 0.0), *rings]
    return [
        [(part.centre[0] + x, part.centre[1] + y, part.bottom + z) for x, y, z in corners]
        for part in shelf.parts
        if part.role is Role.CASTER
    ]


def pin_preload(shelf: Body) -> float:
    """How far the pin's spring is compressed under a shelf, in metres, in a world with sills.

    It puts some of the payload on the wheels. With one of them on a sill, the other would have too
    little grip to steer a loaded shelf.
    """
    return min(_LIFT_PER_PAYLOAD * shelf.payload, _MOST_LIFT) / PIN_STIFFNESS


def robot_pin(config: Config) -> Part:
    """Lowered."""
    pin = config.pin
    size = (2 * pin.radius, 2 * pin.radius, pin.length)
    return Part("cylinder", size, (0.0, 0.0, pin.z), "metal", Role.TRIM)


def shelf_body(shelf: ShelfConfig, name: str, pose: Pose, payload: float = 0.0) -> Body:
    outline, wheel = shelf_outline(shelf), 2 * shelf.caster_radius
    top_board = max(shelf.underside, shelf.height - _BOARD_THICKNESS - 0.001)
    levels = (shelf.underside, (shelf.underside + top_board) / 2, top_board)
    legs, board = shelf_legs(shelf), outline.grown(-0.001)  # faces in one plane would flicker
    parts = (
        *(box(leg, wheel, shelf.height, "shelf_frame") for leg in legs),
        *(box(board, level, level + _BOARD_THICKNESS, "shelf_board") for level in levels),
        *(ball((*leg.centre, wheel / 2), wheel, "rubber", Role.CASTER) for leg in legs),
        *shelf_load(outline, [level + _BOARD_THICKNESS for level in levels]),
    )
    return Body(name, Kind.SHELF, pose, parts, payload=payload)


def chargers_at(config: Config, docked_poses: Sequence[Pose]) -> list[Body]:
    """The frame of each is the pose of a robot that has backed onto it."""
    depth, width, height = config.charger.size
    face = config.body.rear - config.charger.gap
    tower = box(Rect(face - depth, -width / 2, face, width / 2), 0.0, height, "charger")
    parts = (tower, *charger_trim(tower))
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
    groups = [(trunk, *person_trim(scale, outfit % 2))]
    for y in (people.leg_spacing * scale / 2, -people.leg_spacing * scale / 2):
        groups.append((limb(y, knee - thickness / 2, hips + 1.5 * thickness),))
        groups.append((limb(y, 0.0, knee + thickness / 2), shoe(scale, y)))
    return groups


def robot_trim(config: Config) -> list[Part]:
    body = config.body
    front, rear, side = body.front, body.rear, body.width / 2
    lidar_x = config.lidar.position[0]
    ring_at = (lidar_x, 0.0, body.height)
    return [
        trim((front, front + _PROUD), (-0.8 * side, 0.8 * side), (0.03, 0.085), "gloss_black"),
        trim((rear - _PROUD, rear), (-0.4 * side, 0.4 * side), (0.055, 0.085), "gloss_black"),
        blob((front + _PROUD, 0.0, 0.07), (0.004, 0.018, 0.018), "metal"),
        Part("cylinder", (0.1, 0.1, 2 * _PROUD), ring_at, "status_light", Role.TRIM),
        Part("cylinder", (0.084, 0.084, 4 * _PROUD), ring_at, "gloss_black", Role.TRIM),
    ]


def shelf_load(outline: Rect, levels: Sequence[float]) -> list[Part]:
    """Things on the two lower boards."""
    x, y = outline.x_max, outline.y_max
    low, middle, top = levels
    return [
        trim((-0.7 * x, 0.7 * x), (-0.7 * y, 0.1 * y), (low, 0.4 * low + 0.6 * middle), "carton"),
        trim((-0.6 * x, 0.6 * x), (0.25 * y, 0.75 * y), (low, 0.6 * low + 0.4 * middle), "teal"),
        trim((-0.6 * x, 0.6 * x), (-0.2 * y, 0.7 * y), (middle, 0.3 * middle + 0.7 * top), "books"),
    ]


def charger_trim(tower: Part) -> list[Part]:
    face, side, top = tower.outline.x_max, tower.outline.y_max, tower.top
    x = (face, face + _PROUD)
    return [
        trim(x, (-0.3 * side, 0.3 * side), (0.45 * top, 0.9 * top), "marker"),
        trim(x, (0.3 * side, 0.6 * side), (0.15 * top, 0.3 * top), "brass"),
        trim(x, (-0.6 * side, -0.3 * side), (0.15 * top, 0.3 * top), "brass"),
    ]


def person_trim(scale: float, outfit: int) -> list[Part]:
    """All but the legs, with the arms down."""
    shirt, trousers = f"shirt_{outfit}", f"trousers_{outfit}"

    def shape(centre: Vector3, size: Vector3, material: str) -> Part:
        (x, y, z), (depth, width, height) = centre, size
        centre = (x * scale, y * scale, z * scale)
        return blob(centre, (depth * scale, width * scale, height * scale), material)

    parts = [
        shape((0, 0, 0.92), (0.21, 0.35, 0.26), trousers),
        shape((0, 0, 1.17), (0.23, 0.35, 0.58), shirt),
        shape((0, 0, 1.34), (0.19, 0.44, 0.2), shirt),
        shape((0, 0, 1.46), (0.09, 0.09, 0.16), "skin"),
        shape((0.005, 0, 1.575), (0.18, 0.16, 0.22), "skin"),
        shape((-0.015, 0, 1.61), (0.19, 0.175, 0.18), "hair"),
        shape((0.093, 0, 1.565), (0.03, 0.025, 0.04), "skin"),
    ]
    for side in (1, -1):
        parts += [
            shape((0, 0.205 * side, 1.12), (0.09, 0.085, 0.58), shirt),
            shape((0, 0.21 * side, 0.8), (0.07, 0.04, 0.14), "skin"),
            shape((0.085, 0.033 * side, 1.59), (0.015, 0.02, 0.015), "hair"),
        ]
    return parts


def shoe(scale: float, y: float) -> Part:
    size = (0.23 * scale, 0.125 * scale, 0.075 * scale)
    return blob((0.025 * scale, y, 0.035 * scale), size, "rubber")
