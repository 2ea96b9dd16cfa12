"""Requests that place, move or remove things while the simulation runs."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass

from kachaka_isaac_sim.config.values import name_problem
from kachaka_isaac_sim.error_codes import ErrorCode, RobotError, require_within
from kachaka_isaac_sim.firmware.commands.validation import FARTHEST, validate_pose
from kachaka_isaac_sim.firmware.firmware import Firmware
from kachaka_isaac_sim.geometry import Pose, Vector3
from kachaka_isaac_sim.scene.body import Body, Kind
from kachaka_isaac_sim.scene.models.bodies import RESERVED_NAMES
from kachaka_isaac_sim.scene.models.furniture import furniture_parts
from kachaka_isaac_sim.scene.outlines import overlap
from kachaka_isaac_sim.scene.world import World, placement_problem
from kachaka_isaac_sim.sim.simulation import Simulation

_SMALLEST = 0.005  # m


@dataclass(frozen=True)
class PlaceBox:
    """It is on no map, and may cut into walls and furniture."""

    name: str
    pose: Vector3  # x, y, yaw
    size: Vector3

    def apply(self, simulation: Simulation, _: Firmware) -> None:
        world = simulation.engine.world
        taken = self.name in (*RESERVED_NAMES, *(body.name for body in world.bodies))
        if problem := "is taken" if taken else name_problem(self.name, slashes=False):
            raise RobotError(ErrorCode.INVALID_REQUEST, f"the name {self.name[:40]!r} {problem}")
        validate_pose(*self.pose)
        for side in self.size:
            require_within("a side", side, _SMALLEST, FARTHEST)
        box = Body(self.name, Kind.FURNITURE, Pose(*self.pose), furniture_parts("box", self.size))
        _stand_fixed(simulation, box, (*world.bodies, box))


@dataclass(frozen=True)
class MoveBody:
    """A parked shelf, a piece of furniture or a standing person. No robot is told."""

    name: str
    pose: Vector3  # x, y, yaw

    def apply(self, simulation: Simulation, _: Firmware) -> None:
        validate_pose(*self.pose)
        world, pose = simulation.engine.world, Pose(*self.pose)
        body = _find(world, self.name, Kind.SHELF, Kind.FURNITURE, Kind.PERSON)
        if any(each.robot.coupling.shelf_id.value == self.name for each in simulation.robots):
            raise RobotError(ErrorCode.ALREADY_CARRYING, f"{self.name} is being towed")
        if body.kind is Kind.SHELF:
            move_loose(simulation, {self.name: pose})
            simulation.expose()
        else:
            moved = dataclasses.replace(body, pose=pose)
            _stand_fixed(simulation, moved, tuple(moved if b is body else b for b in world.bodies))


@dataclass(frozen=True)
class RemoveBody:
    """A piece of furniture or a standing person. The robots' maps keep what they show."""

    name: str

    def apply(self, simulation: Simulation, _: Firmware) -> None:
        world = simulation.engine.world
        body = _find(world, self.name, Kind.FURNITURE, Kind.PERSON)
        kept = tuple(other for other in world.bodies if other is not body)
        simulation.rebuild(dataclasses.replace(world, bodies=kept))


def moved_bodies(
    world: World, current: Mapping[str, Pose], wanted: Mapping[str, Pose]
) -> tuple[Body, ...]:
    """The world's bodies at the poses given by name. Fails if a wanted one has no room."""
    poses = {**current, **wanted}
    bodies = tuple(
        dataclasses.replace(body, pose=poses.get(body.name, body.pose)) for body in world.bodies
    )
    for body in bodies:
        if body.name in wanted and (problem := placement_problem(body, world, bodies)):
            place = f"({body.pose.x:g}, {body.pose.y:g})"
            raise RobotError(ErrorCode.PLACE_TAKEN, f"{body.name} at {place} {problem}")
    return bodies


def move_loose(simulation: Simulation, poses: Mapping[str, Pose]) -> None:
    """Robots and shelves: all of them or, if one has no room, none."""
    moved_bodies(simulation.engine.world, _current_poses(simulation), poses)
    for name, pose in poses.items():
        simulation.engine.teleport(name, pose)
    simulation.unsettle()


def _current_poses(simulation: Simulation) -> dict[str, Pose]:
    world, placed = simulation.engine.world, simulation.placements()
    return {name: placed[world.body(name).whole].planar for name in placed}


def _find(world: World, name: str, *kinds: Kind) -> Body:
    bodies = {body.name: body for body in world.bodies_of(*kinds) if not body.is_scripted}
    if name not in bodies:
        known = ", ".join(
            name for name, body in bodies.items() if any(p.collides for p in body.parts)
        )
        raise RobotError(ErrorCode.UNKNOWN_ID, f"{name[:40]!r} is none of {known}")
    return bodies[name]


def _stand_fixed(simulation: Simulation, new: Body, bodies: tuple[Body, ...]) -> None:
    world = simulation.engine.world
    for other in moved_bodies(world, _current_poses(simulation), {}):
        if other.kind in (Kind.ROBOT, Kind.SHELF) and overlap(new, other):
            raise RobotError(ErrorCode.PLACE_TAKEN, f"{new.name} would stand in {other.name}")
    simulation.rebuild(dataclasses.replace(world, bodies=bodies))
