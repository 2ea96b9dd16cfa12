"""What a robot could meet on a leg, and how each thing will move meanwhile."""

import copy
import dataclasses
import itertools
import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from kachaka_isaac_sim.collision.motion import Motion
from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.firmware.legs import Dock, Follow, Hold, KeepOn, Leg
from kachaka_isaac_sim.geometry import Placed, Pose
from kachaka_isaac_sim.scene.body import Body, Kind, Patrol, Sliding
from kachaka_isaac_sim.scene.models.parcels import is_on_shelf
from kachaka_isaac_sim.sim.gate.prediction import predict
from kachaka_isaac_sim.sim.gate.solids import Solid, Solids
from kachaka_isaac_sim.sim.simulation import Robot, Simulation
from kachaka_isaac_sim.systems.doors import Doors
from kachaka_isaac_sim.systems.mover_clock import MoverClock
from kachaka_isaac_sim.systems.system import LiveWorld
from kachaka_isaac_sim.systems.walkers import Walkers

_ON_COURSE = 0.05  # m and rad between a robot and where its admitted move has it
_UNKNOWN_AFTER = 0.5  # s for which any other moving robot is taken to keep its velocity
_BERTH = 0.1  # m


class Obstacle(NamedTuple):
    solid: Solid
    motion: Motion | Pose | None  # None: it is in the world frame

    def pose_at(self, time: float) -> Pose:
        return self.motion.at(time) if isinstance(self.motion, Motion) else self.motion or Pose()


class Course(NamedTuple):
    """A robot on one leg."""

    robot: Robot
    leg: Leg
    shelf: str  # that it tows there
    motion: Motion
    so_far: Motion  # from now until the leg's end


def obstacles_on(
    course: Course, simulation: Simulation, solids: Solids, admitted: Mapping[str, Motion]
) -> Iterator[Obstacle]:
    """`admitted`: the last move that each robot was allowed."""
    yield Obstacle(solids.fixed, None)
    robot, motion, placed = course.robot, course.motion, simulation.placements()
    peers = {peer.name: peer for peer in simulation.robots if peer is not robot}
    towed = {peer.base.carried for peer in peers.values()}
    reach, scripted = solids.of(robot.name, course.shelf).reach + _BERTH, []
    for body in solids.movable:
        if body.name in towed or is_exempt(body, robot, course.shelf, course.leg):
            continue
        if body.kind is Kind.PARCEL:
            yield from _parcel(simulation, body, placed[body.name])
            continue
        solid, pose = solids.of(body.name), placed[body.name].planar
        if body.kind is Kind.ROBOT:
            peer = peers[body.name]
            solid = solids.of(peer.name, peer.base.carried)
            yield Obstacle(solid, _peer_motion(peer, admitted.get(peer.name), motion.end))
        elif _nearest(course, body, pose) < reach + solid.reach:
            if body.is_scripted and body.kind is not Kind.CONVEYOR:
                scripted.append(body.name)
            else:
                yield Obstacle(solid, pose)
    if scripted:
        for name, foreseen in _forecast(course, simulation, scripted).items():
            yield Obstacle(solids.of(name), foreseen)


def _parcel(live: LiveWorld, body: Body, placed: Placed) -> Iterator[Obstacle]:
    """Nothing for one that rides on a shelf, which stands for it."""
    now = dataclasses.replace(body, pose=placed.planar, z=placed.position[2])
    shelves = (
        dataclasses.replace(shelf, pose=at.planar, z=at.position[2])
        for shelf in live.world.bodies_of(Kind.SHELF)
        if (at := live.engine.placement(shelf.name))
    )
    if not any(is_on_shelf(now, shelf) for shelf in shelves):
        yield Obstacle(Solid.of_tumbled(now, placed), None)


def _peer_motion(peer: Robot, admitted: Motion | None, until: float) -> Motion | Pose:
    now, pose = peer.base.clock.time, peer.pose
    if (
        admitted
        and now < admitted.end
        and max(map(abs, admitted.at(now).relative_to(pose))) < _ON_COURSE
    ):
        return admitted.between(now, max(admitted.end, until))
    if peer.base.at_rest:
        return pose
    return predict(
        peer, Hold(peer.base.drive.linear, peer.base.drive.angular, _UNKNOWN_AFTER), pose, now
    )


def _nearest(course: Course, body: Body, pose: Pose) -> float:
    """The least that there can be between the robot's origin and the body's."""
    way = shapely.linestrings(course.motion.poses[:, :2])
    away = float(shapely.distance(way, shapely.points(pose[:2])))
    if isinstance(body.motion, Patrol):
        walk = body.motion.speed * (course.so_far.end - course.so_far.start)
        return max(away - walk, shapely.distance(way, shapely.linestrings(body.motion.points)))
    return away - body.motion.width if isinstance(body.motion, Sliding) else away


def _forecast(course: Course, simulation: Simulation, names: list[str]) -> dict[str, Motion]:
    """People give way and doors open, so they are run beside the move."""
    so_far, period = course.so_far, simulation.clock.period
    times = so_far.start + period * np.arange(math.ceil((so_far.end - so_far.start) / period) + 1)
    ahead = [Pose(*pose) for pose in so_far.sampled(times).poses.tolist()]
    moving = [name for name in (course.robot.name, course.shelf) if name]
    motions = {}
    for name, poses in _tracks(simulation, names, moving, ahead).items():
        x, y, yaw = np.array(poses).T
        motions[name] = Motion(times, np.column_stack((x, y, np.unwrap(yaw))))
    return motions


def _tracks(
    live: LiveWorld, names: Collection[str], moving: Collection[str], ahead: Sequence[Pose]
) -> dict[str, list[Pose]]:
    """Where those movers would be in each period, were a robot and its shelf to go by `ahead`."""
    clock, doors = copy.copy(live.system(MoverClock)), copy.copy(live.system(Doors))
    walkers = copy.copy(live.system(Walkers))
    doors.doors = {name: copy.copy(door) for name, door in doors.doors.items()}
    walkers.walkers = {n: copy.copy(each) for n, each in walkers.walkers.items() if n in names}
    poses, speeds = clock.poses(), walkers.robot_speeds()
    for name in live.system(Walkers).walkers.keys() - names:
        del poses[name]  # too far off to matter, and not worth running
    tracks = {name: [poses[name]] for name in names}
    for pose, following in itertools.pairwise(ahead):
        for name in moving:
            poses[name], speeds[name] = pose, following.relative_to(pose).x / live.clock.period
        if clock.seconds:
            poses |= doors.advance(clock.seconds, poses)
            poses |= walkers.advance(clock.seconds, poses, speeds, doors.doors)
        clock.advance(poses)
        for name in names:
            tracks[name].append(poses[name])
    return tracks


def is_exempt(body: Body, robot: Robot, towed: str, leg: Leg) -> bool:
    """Of a body that can move."""
    is_own = body.name == robot.name  # its parts never meet each other
    rides_on_it = body.name == towed
    is_meant = isinstance(leg, Dock) and body.name == leg.shelf
    # The navigator waits for people, doors and robots, or goes around them.
    is_traffic = _is_guided(leg, robot) and not body.is_free
    return is_own or rides_on_it or is_meant or is_traffic


def counted_pieces(solid: Solid, leg: Leg, robot: Robot) -> NDArray[np.bool_] | None:
    """None: all."""
    if isinstance(leg, Dock) and leg.shelf:
        return ~visible_pieces(
            solid, robot.base.config
        )  # it stops for those, and tries the other end
    if isinstance(leg, Dock) or (isinstance(leg, KeepOn) and robot.base.charging):
        return np.asarray(solid.kinds != Kind.CHARGER.value)  # it is meant to be touched
    return None


def visible_pieces(solid: Solid, config: Config) -> NDArray[np.bool_]:
    """Those that the LiDAR can see. On a route, they will make the navigator plan anew."""
    height = config.lidar.position[2]
    return np.asarray((solid.bottoms < height) & (height < solid.tops))


def _is_guided(leg: Leg, robot: Robot) -> bool:
    """Whether the robot looks where it is going."""
    if isinstance(leg, KeepOn):
        return robot.base.intent.underway
    return isinstance(leg, Follow) or (isinstance(leg, Dock) and bool(leg.shelf))
