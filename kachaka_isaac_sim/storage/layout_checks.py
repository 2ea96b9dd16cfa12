"""Whether the entries of a layout fit together."""

import itertools
from collections.abc import Iterable, Sequence

import shapely

from kachaka_isaac_sim.config.messages import Place, dotted
from kachaka_isaac_sim.storage.document import Document
from kachaka_isaac_sim.storage.layout_bodies import Entry
from kachaka_isaac_sim.world.motion import Patrol
from kachaka_isaac_sim.world.outlines import part_outline
from kachaka_isaac_sim.world.parts import Body, Kind
from kachaka_isaac_sim.world.placement import placement_problem
from kachaka_isaac_sim.world.world import World

_SHOULDER = 0.2  # m either side of a person's path


def check_ids(
    document: Document, named: Iterable[tuple[Place, str]], reserved: Iterable[str]
) -> None:
    seen: dict[str, Place] = dict.fromkeys(reserved, ())
    for place, name in named:
        if name in seen:
            first = seen[name]
            owner = (
                f"{dotted(first)}, on line {document.line_of(first)}" if first else "the simulator"
            )
            raise document.complaint(place, f"the id {name!r} is taken by {owner}; choose another")
        seen[name] = place


def check_places(document: Document, world: World, entries: Sequence[Entry]) -> None:
    """Each entry must fit among the rest of the world, and the entries before it."""
    placed = {body.name for _, body in entries}
    standing = [body for body in world.bodies if body.name not in placed]
    for place, body in entries:
        if problem := placement_problem(body, world, standing):
            x, y, _ = body.pose
            raise document.complaint(place, f"{body.whole} at ({x:g}, {y:g}) {problem}")
        standing.append(body)


def check_paths(document: Document, world: World, entries: Sequence[Entry]) -> None:
    patrols = [
        (place, body, body.motion) for place, body in entries if isinstance(body.motion, Patrol)
    ]
    if not patrols:
        return
    fixed = [
        (body.name, part_outline(part, body.pose))
        for body in world.bodies_of(Kind.WALL, Kind.FURNITURE, Kind.CHARGER)
        for part in body.parts
        if part.collides
    ]
    fixed += [("a drop", shapely.box(*drop)) for drop in world.drops]
    fixed.append(("the edge of the floor", shapely.box(*world.floor).exterior))
    tree = shapely.STRtree([outline for _, outline in fixed])
    for place, body, patrol in patrols:
        for index, leg in enumerate(itertools.pairwise(patrol.points), 1):
            if len(hits := tree.query(_swept(body, leg), predicate="intersects")):
                problem = f"the way to this point runs into {fixed[hits.min()][0]}"
                raise document.complaint((*place, "path", index), problem)


def _swept(body: Body, leg: Sequence[tuple[float, float]]) -> shapely.Polygon:
    if body.kind is Kind.PERSON:
        return shapely.LineString(leg).buffer(_SHOULDER)
    corners = body.parts[0].outline.corners()
    return shapely.MultiPoint([corner + end for end in leg for corner in corners]).convex_hull
