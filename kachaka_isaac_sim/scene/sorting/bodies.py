"""Builds a sorting cell."""

import math
from collections.abc import Iterator

from kachaka_isaac_sim.geometry import Pose, Rect
from kachaka_isaac_sim.scene.body import Belt, Body, Joint, Kind, Part, Role, box, trim
from kachaka_isaac_sim.scene.conveyors import (
    BELT_FRICTION,
    GUIDE_FRICTION,
    RAIL_THICKNESS,
    STEP,
    bed,
    belt_body,
    rail,
)
from kachaka_isaac_sim.scene.sorting import plan
from kachaka_isaac_sim.scene.sorting.plan import (
    BIN,
    BRANCH,
    HALF_WIDTH,
    INFEED,
    LANE_Y,
    LANES_X,
    TABLE,
    Lane,
    SortingCell,
)

_OUTWARD, _INWARD = math.radians(33), math.radians(20)  # of the decks' skew

_RAIL_Y = HALF_WIDTH + RAIL_THICKNESS / 2
_HIGH_RAIL = 0.3  # m, where parcels move sideways
_BLADE_HEIGHT, _BLADE_DEPTH = 0.34, 0.05  # m above the belt, and below it
_BLADE_THICKNESS = 0.04  # m
_GRIP = 0.6  # of the branch and of the bin's floor
_PORTAL_REACH, _PORTAL_LENGTH, _BAR = 1.0, 1.3, 0.05  # m

# The drives are critically damped at 30 rad/s, which smooths the steps of their targets.
_PUSHER_MASS = 8.0  # kg
_PUSHER = Joint("slide", (0.0, 1.0, 0.0), (0.0, plan.PUSHER_STROKE), 7200.0, 480.0, 600.0)
_PLOW_MASS = 7.0  # kg, which gives it 1 kg·m² about its hinge
_PLOW = Joint("hinge", (0.0, 0.0, 1.0), (-plan.PLOW_LIMIT, plan.PLOW_LIMIT), 900.0, 60.0, 120.0)
_JAW_MASS, _JAW_LENGTH = 3.0, 0.62  # kg, m
_JAW = Joint("slide", (0.0, 1.0, 0.0), (0.0, HALF_WIDTH), 2700.0, 180.0, 200.0)


def cell_bodies(cell: SortingCell) -> Iterator[Body]:
    yield Body(cell.id, Kind.CONVEYOR, cell.pose, (*_main_frame(cell), *_portal(cell)))
    yield from (gate.body() for gate in cell.gates())
    yield from _main_belts(cell)
    yield from (_pusher(cell), _plow(cell), _bin(cell))
    for lane in plan.SIDES:
        yield from (*_lane(cell, lane), *_loader(cell, lane))


def jam_body(cell: SortingCell) -> Body:
    """Something that has wedged between the rails, before the second gate."""
    across = Rect.centred(plan.JAM_X, 0.0, _BLADE_THICKNESS, 2 * HALF_WIDTH)
    part = box(across, cell.main_top - _BLADE_DEPTH, cell.main_top + _HIGH_RAIL, "red_enamel")
    return Body(cell.name("jam"), Kind.CONVEYOR, cell.pose, (part,), z=cell.z)


def _main_belts(cell: SortingCell) -> Iterator[Body]:
    main, speed = cell.main_top, plan.MAIN_SPEED
    beside = Rect(INFEED.x_max, BRANCH.y_min, BRANCH.x_min, HALF_WIDTH)
    belts = {
        "infeed": (INFEED, cell.infeed_top, plan.INFEED_SPEED),
        "main": (Rect(INFEED.x_max, -HALF_WIDTH, TABLE.x_min, BRANCH.y_min), main, speed),
        "main_side": (beside, main - STEP, speed),
        "table": (TABLE, cell.table_top, speed),
    }
    yield from (belt_body(cell.name(name), cell.pose, *rest) for name, rest in belts.items())
    leftward = {
        "branch": (BRANCH, main - 3 * STEP, plan.BRANCH_SPEED),
        "bin_floor": (BIN, plan.BIN_FLOOR, 0.0),
    }
    for name, rest in leftward.items():
        yield belt_body(cell.name(name), cell.pose, *rest, math.pi / 2, _GRIP)


def _main_frame(cell: SortingCell) -> Iterator[Part]:
    top, table, edge = cell.infeed_top, cell.table_top, TABLE.y_max + RAIL_THICKNESS / 2
    (pusher_from, pusher_to), gap = plan.PUSHER_FACE, RAIL_THICKNESS / 2
    yield bed(Rect(0.0, -HALF_WIDTH, TABLE.x_min, HALF_WIDTH), table)
    yield bed(BRANCH._replace(y_min=HALF_WIDTH, y_max=BIN.y_min), table)
    yield bed(TABLE._replace(x_max=LANES_X), table)
    yield box(Rect(pusher_from, -1.25, pusher_to, -HALF_WIDTH), 0.0, top - 0.08, "machine")
    yield rail((0.0, -_RAIL_Y), (pusher_from, -_RAIL_Y), top)
    yield rail((pusher_to, -_RAIL_Y), (TABLE.x_min, -_RAIL_Y), top)
    yield rail((0.0, _RAIL_Y), (BRANCH.x_min, _RAIL_Y), top)
    for x in (BRANCH.x_min - gap, BRANCH.x_max + gap):
        yield rail((x, HALF_WIDTH), (x, BRANCH.y_max), top, _HIGH_RAIL)
    yield rail((TABLE.x_min - gap, -HALF_WIDTH), (TABLE.x_min - gap, -edge), top)
    for y in (edge, -edge):
        yield rail((TABLE.x_min, y), (LANES_X, y), table, _HIGH_RAIL)
    yield rail((plan.PLOW_X, 0.0), (TABLE.x_max + 0.5, 0.0), table, _BLADE_HEIGHT)
    for side in (1, -1):
        inner = side * (LANE_Y - _RAIL_Y)
        yield rail((TABLE.x_max + 0.5, 0.0), (LANES_X - 0.8, inner), table)
        yield rail((LANES_X - 0.8, inner), (LANES_X, inner), table)


def _portal(cell: SortingCell) -> Iterator[Part]:
    """Dark aprons beside the belt give the side cameras a plain background."""
    belt, x, reach = cell.infeed_top, plan.PORTAL_X, _PORTAL_REACH
    top, along = belt + plan.PORTAL_TOP + 0.06, (x - _PORTAL_LENGTH / 2, x + _PORTAL_LENGTH / 2)
    for side in (1, -1):
        apron = Rect(along[0], 0.0, along[1], reach - HALF_WIDTH - RAIL_THICKNESS)
        y = side * (HALF_WIDTH + RAIL_THICKNESS + apron.size[1] / 2)
        yield box(Rect.centred(x, y, *apron.size), 0.0, belt - 0.01, "belt")
        post = Rect.centred(x, side * (reach + _BAR / 2), _BAR, _BAR)
        yield box(post, 0.0, top, "safety_yellow")
    across = reach + _BAR
    yield trim((x - _BAR / 2, x + _BAR / 2), (-across, across), (top, top + _BAR), "safety_yellow")
    for pair in plan.stereo_pairs():
        _, y, z = pair.left.position
        z += belt + 0.015  # behind its own lenses
        yield trim((x - 0.16, x + 0.16), (y - 0.025, y + 0.025), (z, z + 0.045), "gloss_black")
        yield trim((x - 0.01, x + 0.01), (y - 0.01, y + 0.01), (z + 0.045, top + 0.001), "metal")


def _blade(outline: Rect, top: float) -> Part:
    """It reaches below the belt's surface, so that no flat parcel gets under it."""
    size = *outline.size, _BLADE_HEIGHT + _BLADE_DEPTH
    centre = *outline.centre, top + (_BLADE_HEIGHT - _BLADE_DEPTH) / 2
    return Part("box", size, centre, "safety_yellow", friction=GUIDE_FRICTION)


def _pusher(cell: SortingCell) -> Body:
    (start, end), top = plan.PUSHER_FACE, cell.main_top
    pose = cell.pose.compose(Pose((start + end) / 2, -HALF_WIDTH))
    half, back = (end - start) / 2 - 0.005, -_BLADE_THICKNESS
    parts = (
        _blade(Rect(-half, back, half, 0.0), top),
        trim((-0.02, 0.02), (back - plan.PUSHER_STROKE, back), (top + 0.2, top + 0.24), "metal"),
    )
    return Body(cell.name("pusher"), Kind.CONVEYOR, pose, parts, _PUSHER, mass=_PUSHER_MASS)


def _plow(cell: SortingCell) -> Body:
    """It is a little thicker than the wall behind it, so that a parcel meets no edge there."""
    half = _BLADE_THICKNESS / 2 + 0.005
    arm = _blade(Rect(-plan.PLOW_LENGTH, -half, 0.01, half), cell.table_top)
    pose = cell.pose.compose(Pose(plan.PLOW_X))
    return Body(cell.name("plow"), Kind.CONVEYOR, pose, (arm,), _PLOW, mass=_PLOW_MASS)


def _bin(cell: SortingCell) -> Body:
    outside, high = BIN.grown(RAIL_THICKNESS), cell.main_top + _HIGH_RAIL
    walls = (
        box(wall, 0.0, high if wall.y_max > BIN.y_min else cell.table_top - 0.1, "teal")
        for wall in outside.without(BIN)
    )
    return Body(cell.name("bin"), Kind.CONVEYOR, cell.pose, tuple(walls))


def _lane(cell: SortingCell, lane: Lane) -> Iterator[Body]:
    side, top, end = plan.SIDES[lane], cell.zone_top(-1), cell.lanes_end
    y, speed = side * LANE_Y, plan.LANE_SPEED
    decks = {"inner": (0.0, side * _OUTWARD), "outer": (side * TABLE.y_max, -side * _INWARD)}
    for name, (edge, skew) in decks.items():
        surface = Rect(TABLE.x_max, min(edge, y), LANES_X, max(edge, y))
        name = cell.name(f"{lane}/{name}")
        yield belt_body(name, cell.pose, surface, top, speed / math.cos(skew), skew)
    strip = Rect(LANES_X, y - HALF_WIDTH, end, y + HALF_WIDTH)
    for zone in range(cell.zones):
        start = LANES_X + zone * plan.ZONE_LENGTH
        surface = strip._replace(x_min=start, x_max=start + plan.ZONE_LENGTH)
        name = cell.name(f"{lane}/{zone + 1}")
        yield belt_body(name, cell.pose, surface, cell.zone_top(zone), speed)
    rails = (rail((LANES_X, y + way), (end, y + way), top) for way in (_RAIL_Y, -_RAIL_Y))
    yield Body(cell.name(lane), Kind.CONVEYOR, cell.pose, (bed(strip, cell.boom_top), *rails))


def _loader(cell: SortingCell, lane: Lane) -> Iterator[Body]:
    """Each jaw closes along its own y."""
    end, y = cell.lanes_end, plan.SIDES[lane] * LANE_Y
    blade = _blade(Rect(-_JAW_LENGTH / 2, -_BLADE_THICKNESS, _JAW_LENGTH / 2, 0.0), cell.boom_top)
    for name, across, yaw in (("right", -HALF_WIDTH, 0.0), ("left", HALF_WIDTH, math.pi)):
        pose = cell.pose.compose(Pose(end - _JAW_LENGTH / 2, y + across, yaw))
        name = cell.name(f"{lane}/{name}_jaw")
        yield Body(name, Kind.CONVEYOR, pose, (blade,), _JAW, mass=_JAW_MASS)
    size = plan.BOOM_LENGTH, 2 * HALF_WIDTH, plan.BOOM_THICKNESS
    centre = -plan.BOOM_LENGTH / 2, 0.0, cell.boom_top - plan.BOOM_THICKNESS / 2
    plate = Part("box", size, centre, "belt", Role.SOLID, friction=BELT_FRICTION)
    nose = cell.pose.compose(Pose(end - 0.001, y))
    yield Body(cell.name(f"{lane}/boom"), Kind.CONVEYOR, nose, (plate,), Belt(0.0, telescopic=True))
