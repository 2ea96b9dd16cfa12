"""Whether the entries of a layout fit together. Each check yields what does not, and why."""

import itertools
from collections.abc import Iterable, Iterator, Sequence

import shapely

from kachaka_isaac_sim.config.messages import Place, dotted
from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.geometry import Pose, Rect
from kachaka_isaac_sim.scene.body import Body, Kind, Patrol, box
from kachaka_isaac_sim.scene.files.document import Document, Problem
from kachaka_isaac_sim.scene.files.layout.entries import Entry, span_of
from kachaka_isaac_sim.scene.files.layout.schema import Door
from kachaka_isaac_sim.scene.lift import Lift
from kachaka_isaac_sim.scene.models import bodies
from kachaka_isaac_sim.scene.outlines import overlap, part_outline, reach_of
from kachaka_isaac_sim.scene.site import Location, LocationType
from kachaka_isaac_sim.scene.world import World, placement_problem

_PASSAGE = 0.3  # m either side of a door that must be free of walls
_SHOULDER = 0.2  # m either side of a person's path


def taken_ids(
    document: Document, named: Iterable[tuple[Place, str]], reserved: Iterable[str] = ()
) -> Iterator[Problem]:
    seen: dict[str, Place] = dict.fromkeys(reserved, ())
    for place, name in named:
        if name in seen:
            first = seen[name]
            owner = f"{dotted(document.whole_place(first))}, on line {document.line_of(first)}"
            owner = owner if first else "the simulator"
            yield place, f"the id {name!r} is taken by {owner}; choose another"
        seen[name] = place


def misplaced(world: World, entries: Sequence[Entry]) -> Iterator[Problem]:
    """Each entry must fit among the rest of the world, and the entries before it."""
    placed = {body.name for _, body in entries}
    standing = [body for body in world.bodies if body.name not in placed]
    for place, body in entries:
        if problem := placement_problem(body, world, standing):
            x, y, _ = body.pose
            yield place, f"{body.whole} at ({x:g}, {y:g}) {problem}"
            continue
        standing.append(body)


def in_the_way(entries: Iterable[Entry], others: Sequence[Body], whose: str) -> Iterator[Problem]:
    for place, body in entries:
        if other := next((each for each in others if overlap(body, each)), None):
            yield place, f"{body.whole} stands in {whose}{other.whole}"


def misplaced_conveyors(world: World, entries: Sequence[Entry]) -> Iterator[Problem]:
    """A cell is long, so its far end may leave the floor."""
    floor = shapely.box(*world.ground.floor)
    for place, body in entries:
        if not all(floor.contains(part_outline(part, body.pose)) for part in body.solids):
            yield place, f"{body.name} reaches outside the walls"
    yield from in_the_way(entries, world.bodies_of(Kind.WALL, Kind.FURNITURE), "")


def in_a_shaft(lift: Lift, entries: Iterable[Entry]) -> Iterator[Problem]:
    shaft = Body(lift.id, Kind.WALL, lift.pose, (box(lift.inside, 0.0, 1.0, "wall"),))
    return in_the_way(entries, [shaft], "the shaft of lift ")


def useless_locations(
    world: World, config: Config, locations: Iterable[tuple[Place, Location]]
) -> Iterator[Problem]:
    """Each must be of use: a shelf fits at its home, and the robot before its charger."""
    walls = world.bodies_of(Kind.WALL)
    fixed = world.bodies_of(Kind.WALL, Kind.FURNITURE, Kind.CONVEYOR)
    for place, location in locations:
        pose, problem = location.pose, None
        if not world.ground.floor.contains(pose.x, pose.y):
            problem = "is outside the walls"
        elif location.type is LocationType.SHELF_HOME:
            shelf = world.stood(bodies.shelf_body(config.shelf, "", pose))
            problem = placement_problem(shelf, world, fixed)
        elif location.type is LocationType.CHARGER:
            robot = bodies.robot_body(config, "", pose.ahead(config.docking.charger_approach))
            if blocked := placement_problem(world.stood(robot), world, fixed):
                problem = f"cannot be docked, as a robot before it {blocked}; check its yaw"
        elif any(overlap(_slab(pose, 0.01, 0.01), wall) for wall in walls):
            problem = "is in a wall"
        if problem:
            yield place, f"{location.id} {problem}"


def off_the_floor(world: World, entries: Iterable[Entry]) -> Iterator[Problem]:
    floor, problem = world.ground.floor, "it is outside the walls"
    for place, body in entries:
        reach = reach_of(body) if body.solids else _PASSAGE
        if not floor.grown(reach).contains(body.pose.x, body.pose.y):
            yield place, problem
    for index, drop in enumerate(world.ground.drops):
        if floor.without(drop) == [floor]:
            yield ("drops", index), problem
    for index, zone in enumerate(world.ground.zones):
        if not zone.shape.intersects(shapely.box(*floor)):
            yield ("zones", index), problem


def blind_doorways(world: World, doors: Iterable[Door]) -> Iterator[Problem]:
    for index, door in enumerate(doors):
        pose, width = span_of(*door.between)
        passage = _slab(pose, width / 4, 2 * _PASSAGE)
        if any(overlap(passage, wall) for wall in world.bodies_of(Kind.WALL)):
            problem = "a wall stands right behind it; put both points on the wall's middle line"
            yield ("doors", index, "between"), problem


def _slab(pose: Pose, along: float, across: float) -> Body:
    return Body("", Kind.BOX, pose, (box(Rect.centred(0, 0, along, across), 0.0, 0.1, "wall"),))


def blocked_paths(world: World, entries: Sequence[Entry]) -> Iterator[Problem]:
    patrols = [
        (place, body, body.motion) for place, body in entries if isinstance(body.motion, Patrol)
    ]
    if not patrols:
        return
    fixed = [
        (body.name, part_outline(part, body.pose))
        for body in world.bodies_of(Kind.WALL, Kind.FURNITURE, Kind.CHARGER, Kind.CONVEYOR)
        if body.kind is Kind.WALL or not world.is_low(body)
        for part in body.solids
    ]
    fixed += [("a drop", shapely.box(*drop)) for drop in world.ground.drops]
    fixed += [(f"lift {lift.id}", lift.shape(lift.outside)) for lift in world.ground.lifts]
    fixed.append(("the edge of the floor", shapely.box(*world.ground.floor).exterior))
    tree = shapely.STRtree([outline for _, outline in fixed])
    for place, body, patrol in patrols:
        for index, leg in enumerate(itertools.pairwise(patrol.points), 1):
            if len(hits := tree.query(_swept(body, leg), predicate="intersects")):
                problem = f"the way to this point runs into {fixed[hits.min()][0]}"
                yield (*place, "path", index), problem


def _swept(body: Body, leg: Sequence[tuple[float, float]]) -> shapely.Polygon:
    if body.kind is Kind.PERSON:
        return shapely.LineString(leg).buffer(_SHOULDER)
    corners = body.parts[0].outline.corners()
    return shapely.MultiPoint([corner + end for end in leg for corner in corners]).convex_hull
