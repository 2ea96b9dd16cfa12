"""Parts that only make the robot, a shelf, the charger and a person recognisable in a picture."""

from collections.abc import Sequence

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.geometry import Rect, Vector3
from kachaka_isaac_sim.world.parts import Part, Role, blob, trim

_PROUD = 0.001  # m by which a marking stands off its surface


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
