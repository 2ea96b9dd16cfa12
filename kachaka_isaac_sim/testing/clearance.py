"""How near the robots of a run came to things."""

import functools
import math
from collections.abc import Mapping
from typing import NamedTuple

import shapely

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.firmware.navigation.footprint import robot_footprint
from kachaka_isaac_sim.geometry import Placed, Pose, wrap_angle
from kachaka_isaac_sim.scene.body import Body, Kind
from kachaka_isaac_sim.scene.level_view import level_view
from kachaka_isaac_sim.scene.models.parcels import is_off_the_floor, parcel_outline
from kachaka_isaac_sim.scene.outlines import part_outline
from kachaka_isaac_sim.scene.world import World
from kachaka_isaac_sim.sim.simulation import Robot, Simulation
from kachaka_isaac_sim.testing.events import RunEvent, is_driven_by_hand

_EVERY = 3  # control periods
_KEPT_SURVEYS = 32
_NEAR = 2.0  # m between centres, beyond which a moving body is not measured
_DOCKED_WITH = (Kind.SHELF, Kind.CHARGER)
_FASTEST = 2.5  # m/s of any part of any other body, with room to spare


class Closest(NamedTuple):
    clearance: float  # m
    event: RunEvent


class _Margin(NamedTuple):
    """How much more room a robot had than its least so far, when it was last measured."""

    time: float
    pose: Pose
    towing: bool
    fixed: float  # m
    moving: float


class ClearanceGauge:
    """From the outline of the robot and its shelf to the shadow of what is as low as they are."""

    def __init__(self, simulation: Simulation) -> None:
        self._simulation, config = simulation, simulation.config
        self._footprints = {towing: robot_footprint(config, towing) for towing in (False, True)}
        self._survey = functools.lru_cache(_KEPT_SURVEYS)(functools.partial(_Survey, config))
        self.closest: dict[str, Closest] = {}  # by robot
        self._margins: dict[str, _Margin] = {}
        self._look(None)
        simulation.advanced.listen(self._look)
        simulation.edited.listen(lambda _: self._margins.clear())

    def _look(self, _: None) -> None:
        simulation = self._simulation
        if simulation.clock.tick % _EVERY:
            return
        if due := [
            r for r in simulation.robots if not r.rest.is_resting and self._may_be_nearer(r)
        ]:
            everywhere = simulation.placements()
            for robot in due:
                self._measure(robot, everywhere)

    def _may_be_nearer(self, robot: Robot) -> bool:
        """Whether it, or anything else, can have moved far enough to use up its margin."""
        margin, pose, towing = self._margins.get(robot.name), robot.pose, robot.base.towing
        if not margin or margin.towing != towing or len(self._simulation.world.levels) > 1:
            return True
        turned = abs(wrap_angle(pose.yaw - margin.pose.yaw)) * self._footprints[towing].radius
        own = pose.distance_to(margin.pose) + turned
        others = _FASTEST * (self._simulation.clock.time - margin.time)
        return own > margin.fixed or own + others > margin.moving

    def _measure(self, robot: Robot, everywhere: Mapping[str, Placed]) -> None:
        whole, now = self._simulation.world, self._simulation.clock.time
        level = whole.level_at(everywhere[robot.name].position[2])
        world, placed = level_view(whole, everywhere, level)
        pose, towing, survey = robot.pose, robot.base.towing, self._survey(world)
        footprint = self._footprints[towing]
        outline = shapely.polygons(pose.points_to_parent(footprint.polygon))
        least = self.closest[robot.name].clearance if robot.name in self.closest else math.inf
        near, beyond = survey.moving_near(robot.name, placed, towing, least + footprint.radius)
        to_fixed = survey.fixed[towing].query_nearest(outline, return_distance=True)[1]
        fixed = float(to_fixed.min(initial=math.inf))
        moving = float(outline.distance(near).min()) if near else math.inf
        if min(fixed, moving) < least:
            least = min(fixed, moving)
            event = RunEvent(now, robot.name, "came_near", "", pose)
            event = event._replace(is_ordered=is_driven_by_hand(robot))
            self.closest[robot.name] = Closest(least, event)
        moving = min(moving, beyond - footprint.radius)
        self._margins[robot.name] = _Margin(now, pose, towing, fixed - least, moving - least)


class _Survey:
    """The obstacles of one level."""

    def __init__(self, config: Config, world: World) -> None:
        self._heights = {False: config.body.height, True: config.shelf.height}
        bodies = [
            body
            for body in world.bodies
            if body.kind not in _DOCKED_WITH and not world.is_driven_over(body, config)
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
        self, robot: str, placed: Mapping[str, Placed], towing: bool, within: float
    ) -> tuple[list[shapely.Polygon], float]:
        """The shadows of those that may be `within` its centre, and how far the others are."""
        (x, y, floor), near, beyond = placed[robot].position, [], math.inf
        for body in self._moving:
            at = placed[body.whole]
            away = math.hypot(at.position[0] - x, at.position[1] - y)
            reach = body.radius + (body.parts[0].size[2] if body.kind is Kind.PARCEL else 0.0)
            if body.name == robot:
                continue
            if away >= _NEAR or away - reach > within:
                beyond = min(beyond, away - reach)
            elif body.kind is not Kind.PARCEL:
                near += self._shadows(body, at.planar, towing)
            elif not is_off_the_floor(body, at, floor):
                near.append(parcel_outline(body, at))
            else:
                beyond = 0.0  # it may fall at any moment
        return near, beyond

    def _shadows(self, body: Body, pose: Pose, towing: bool) -> list[shapely.Polygon]:
        low = (part for part in body.parts if part.collides and part.bottom < self._heights[towing])
        return [part_outline(part, pose) for part in low]
