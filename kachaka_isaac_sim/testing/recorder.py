"""What the robots of a run truly did, and how near they came to things."""

import collections
import functools
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import shapely

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.firmware.navigation.footprint import robot_footprint
from kachaka_isaac_sim.geometry import Placed, Pose
from kachaka_isaac_sim.scene.body import Body, Kind
from kachaka_isaac_sim.scene.level_view import level_view
from kachaka_isaac_sim.scene.models.parcels import is_off_the_floor, parcel_outline
from kachaka_isaac_sim.scene.outlines import part_outline
from kachaka_isaac_sim.scene.world import World
from kachaka_isaac_sim.sim.gate.gate import Gate
from kachaka_isaac_sim.sim.gate.report import Report
from kachaka_isaac_sim.sim.simulation import Simulation
from kachaka_isaac_sim.sim.story import Remark, commentary
from kachaka_isaac_sim.systems.robot.contacts import Collision
from kachaka_isaac_sim.testing.events import EventLog, RunEvent, is_driven_by_hand

_SPACING = 0.05  # m between the kept poses
_KEPT_REFUSALS, _KEPT_SURVEYS = 50, 32
_JUMP = 0.2  # m in a control period, which only a teleport covers

_EVERY = 3  # control periods
_NEAR = 2.0  # m between centres, beyond which a moving body is not measured
_DOCKED_WITH = (Kind.SHELF, Kind.CHARGER)


@dataclass
class Journey:
    """A new stretch begins with each teleport, and on each level."""

    stretches: list[list[tuple[float, Pose]]]  # each with its time
    levels: list[str]  # of each stretch
    distance: float = 0.0  # m
    collisions: list[Collision] = field(default_factory=list)

    def level_at(self, time: float) -> str:
        begun = sum(stretch[0][0] <= time for stretch in self.stretches)
        return self.levels[max(begun - 1, 0)]


class Recorder:
    def __init__(self, simulation: Simulation) -> None:
        self._robots, self._clock = simulation.robots, simulation.clock
        self._last = [robot.pose for robot in self._robots]
        self._simulation = simulation
        self.journeys = [
            Journey([[(self._clock.time, robot.pose)]], [simulation.level_of(robot.name).id])
            for robot in self._robots
        ]
        self.remarks: list[Remark] = []
        self.refusals = collections.deque[Report](maxlen=_KEPT_REFUSALS)
        simulation.system(Gate).refused.listen(self.refusals.append)
        for robot, journey in zip(self._robots, self.journeys, strict=True):
            robot.hardware.collisions.collided.listen(journey.collisions.append)
        self.log, told = EventLog(simulation), commentary(simulation)
        told.listen(self.remarks.append)
        told.listen(self.log.hear)
        simulation.advanced.listen(self._note)

    def _note(self, _: None) -> None:
        poses, level_of = [robot.pose for robot in self._robots], self._simulation.level_of
        for journey, before, robot in zip(self.journeys, self._last, self._robots, strict=True):
            pose, level = robot.pose, level_of(robot.name).id
            if (step := pose.distance_to(before)) > _JUMP or level != journey.levels[-1]:
                journey.stretches.append([(self._clock.time, pose)])
                journey.levels.append(level)
                continue
            journey.distance += step
            if pose.distance_to(journey.stretches[-1][-1][1]) >= _SPACING:
                journey.stretches[-1].append((self._clock.time, pose))
        self._last = poses


class Closest(NamedTuple):
    clearance: float  # m
    event: RunEvent


class ClearanceGauge:
    """From the outline of the robot and its shelf to the shadow of what is as low as they are."""

    def __init__(self, simulation: Simulation) -> None:
        self._simulation, config = simulation, simulation.config
        self._outlines = {
            towing: robot_footprint(config, towing).polygon for towing in (False, True)
        }
        self._survey = functools.lru_cache(_KEPT_SURVEYS)(functools.partial(_Survey, config))
        self.closest: dict[str, Closest] = {}  # by robot
        self._measure(None)
        simulation.advanced.listen(self._measure)

    def _measure(self, _: None) -> None:
        simulation = self._simulation
        if simulation.clock.tick % _EVERY:
            return
        whole, everywhere = simulation.world, simulation.placements()
        for robot in simulation.robots:
            level = whole.level_at(everywhere[robot.name].position[2])
            world, placed = level_view(whole, everywhere, level)
            pose, towing, survey = robot.pose, robot.base.towing, self._survey(world)
            outline = shapely.polygons(pose.points_to_parent(self._outlines[towing]))
            near = survey.moving_near(robot.name, placed, towing)
            fixed = survey.fixed[towing].query_nearest(outline, return_distance=True)[1]
            least = self.closest[robot.name].clearance if robot.name in self.closest else math.inf
            if (clearance := float(min((*fixed, *outline.distance(near), least)))) < least:
                event = RunEvent(simulation.clock.time, robot.name, "came_near", "", pose)
                event = event._replace(is_ordered=is_driven_by_hand(robot))
                self.closest[robot.name] = Closest(clearance, event)


class _Survey:
    """The obstacles of one level."""

    def __init__(self, config: Config, world: World) -> None:
        self._heights = {False: config.body.height, True: config.shelf.height}
        self._parcels = world.bodies_of(Kind.PARCEL)
        bodies = [
            body
            for body in world.bodies
            if body.kind not in (*_DOCKED_WITH, Kind.PARCEL)
            if not world.is_driven_over(body, config)
        ]
        self._moving = [body for body in bodies if body.can_move]
        fixed = [body for body in bodies if not body.can_move]
        self.fixed = {
            towing: shapely.STRtree(
                [s for body in fixed for s in self._shadows(body, body.pose, towing)]
            )
            for towing in (False, True)
        }

    def moving_near(
        self, robot: str, placed: Mapping[str, Placed], towing: bool
    ) -> list[shapely.Polygon]:
        pose, floor = placed[robot].planar, placed[robot].position[2]
        near = [
            shadow
            for body in self._moving
            if body.name != robot and (at := placed[body.whole].planar).distance_to(pose) < _NEAR
            for shadow in self._shadows(body, at, towing)
        ]
        return near + [
            parcel_outline(parcel, lying)
            for parcel in self._parcels
            if (lying := placed[parcel.name]).planar.distance_to(pose) < _NEAR
            if not is_off_the_floor(parcel, lying, floor)
        ]

    def _shadows(self, body: Body, pose: Pose, towing: bool) -> list[shapely.Polygon]:
        low = (part for part in body.parts if part.collides and part.bottom < self._heights[towing])
        return [part_outline(part, pose) for part in low]
