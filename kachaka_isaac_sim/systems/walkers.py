"""People and boxes that go from point to point, and keep out of the way."""

import dataclasses
import functools
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import shapely

from kachaka_isaac_sim.geometry import Placed, Pose, clamp, wrap_angle
from kachaka_isaac_sim.physics.engine import Twist
from kachaka_isaac_sim.scene.body import Kind, Patrol
from kachaka_isaac_sim.scene.models.bodies import robot_outline
from kachaka_isaac_sim.scene.models.gait import LIMBS, Gait
from kachaka_isaac_sim.scene.outlines import part_outline
from kachaka_isaac_sim.systems.doors import Door, Doors
from kachaka_isaac_sim.systems.mover_clock import MoverClock
from kachaka_isaac_sim.systems.robot.robots import Robots
from kachaka_isaac_sim.systems.system import System, require_room, standing

_TURN_RATE = 4.0  # rad/s
_FACING = 0.3  # rad off the way, within which a person sets off
_STRAIGHT = 1e-3  # rad
_EFFORT_TIME = 0.2  # s to get into a stride, or out of it
_LOOK_AHEAD = 0.8  # s of a robot's motion that a walker keeps out of
_SPARE_SPEED = 0.3  # m/s over a robot's top speed
_OPEN_ENOUGH = 0.9  # of a door's travel

Circle = tuple[float, float, float]  # x, y, radius


class Walker:
    def __init__(self, start: Pose, patrol: Patrol, turns: bool, patience: float) -> None:
        """After `patience` seconds of being blocked, it goes back the way that it came."""
        self.pose, self._patrol, self._turns, self._patience = start, patrol, turns, patience
        self._loops = patrol.points[0] == patrol.points[-1]
        self._points = patrol.points[:-1] if self._loops else patrol.points
        self._target, self._way = 1, 1
        self._resting = self._blocked = 0.0  # s left; s so far
        self.walked = self.effort = 0.0  # m; from 0, standing, to 1
        self._last_step = start, 1.0  # from where, and in how many seconds

    @property
    def twist(self) -> Twist:
        (x, y, yaw), seconds = self._last_step
        linear = (self.pose.x - x) / seconds, (self.pose.y - y) / seconds, 0.0
        return Twist(linear, (0.0, 0.0, wrap_angle(self.pose.yaw - yaw) / seconds))

    def advance(self, seconds: float, allowed: Callable[[Pose, Pose], bool]) -> bool:
        """Whether it changed. `allowed` judges a step, or a turn if the step has no length."""
        before, self._last_step = (self.pose, self.effort), (self.pose, seconds)
        stepped = self._resting <= 0 and self._step(seconds, allowed)
        self._resting -= seconds
        self.effort += clamp(float(stepped) - self.effort, seconds / _EFFORT_TIME)
        return before != (self.pose, self.effort)

    def put(self, pose: Pose, is_in_reach: Callable[[tuple[float, float]], bool]) -> None:
        """It goes on to the next point that it can walk straight to. With none, it stands."""
        count = len(self._points)
        onward = ((self._target + self._way * step) % count for step in range(count))
        target = next((index for index in onward if is_in_reach(self._points[index])), None)
        self.pose, self.effort, self._blocked, self._last_step = pose, 0.0, 0.0, (pose, 1.0)
        self._target, self._resting = (0, math.inf) if target is None else (target, 0.0)

    def _step(self, seconds: float, allowed: Callable[[Pose, Pose], bool]) -> bool:
        x, y, yaw = self.pose
        goal = Pose(*self._points[self._target])
        left, bearing = self.pose.distance_to(goal), self.pose.bearing_to(goal)
        length = min(left, self._patrol.speed * seconds)
        # With no room to swing its shoulders, it steps away as it stands.
        if (
            self._turns
            and left
            and (abs(wrap_angle(bearing - yaw)) < _STRAIGHT or allowed(self.pose, self.pose))
        ):
            yaw = wrap_angle(yaw + clamp(wrap_angle(bearing - yaw), _TURN_RATE * seconds))
            if abs(wrap_angle(bearing - yaw)) > _FACING:
                self.pose = Pose(x, y, yaw)
                return False
        moved = Pose(x + length * math.cos(bearing), y + length * math.sin(bearing), yaw)
        if not allowed(self.pose, moved):
            self._blocked += seconds
            if self._blocked > self._patience:
                self._blocked, self._way = 0.0, -self._way
                self._target = (self._target + self._way) % len(self._points)
            return False
        self.pose, self.walked, self._blocked = moved, self.walked + length, 0.0
        if length == left:
            self._arrive()
        return True

    def _arrive(self) -> None:
        at_end = not self._loops and not 0 <= self._target + self._way < len(self._points)
        if at_end:
            self._way = -self._way
        if at_end or (self._loops and self._target == 0):
            self._resting = self._patrol.pause
        self._target = (self._target + self._way) % len(self._points)


class Walkers(System):
    def reset(self) -> None:
        live = self.live
        self._clock, self._gait = live.system(MoverClock), Gait(live.config.people)
        self._robots = live.system(Robots).hardware
        # From a thing's frame to the edge of what a walker keeps out of:
        widths = (1.5 * door.width for door in live.system(Doors).doors.values())
        robot = robot_outline(live.config.body).x_max + live.config.shelf.width
        lead = (live.config.drive.max_linear_vel_auto + _SPARE_SPEED) * _LOOK_AHEAD
        self._farthest = max([robot + live.config.people.berth + lead, *widths])
        self.walkers = {
            body.name: Walker(
                body.pose, body.motion, body.kind is Kind.PERSON, live.config.people.patience
            )
            for body in live.world.bodies
            if isinstance(body.motion, Patrol)
        }

    def bodies_changed(self) -> None:
        self.walkers = {n: each for n, each in self.walkers.items() if n in self.live.scripted}

    def before_physics(self) -> None:
        if self.walkers and (seconds := self._clock.seconds):
            doors = self.live.system(Doors).doors
            self._show(self.advance(seconds, self._clock.poses(), self.robot_speeds(), doors))

    def state(self, robot: str) -> dict[str, Any]:
        return {"movers": {name: list(each.pose) for name, each in self.walkers.items()}}

    def robot_speeds(self) -> dict[str, float]:
        return {name: each.truth.forward_speed for name, each in self._robots.items()}

    def advance(
        self,
        seconds: float,
        poses: Mapping[str, Pose],
        speeds: Mapping[str, float],
        doors: Mapping[str, Door],
    ) -> dict[str, Pose]:
        """Those that moved. `poses` are those of `MoverClock`."""
        moved, reach = {}, self._clock.reach
        for here in self._clock.by_level(poses):
            for name, each in self.walkers.items():
                allowed = functools.partial(self._allows, reach[name], here, speeds, doors)
                if name in here and each.advance(seconds, allowed):
                    moved[name] = each.pose
        return moved

    def _allows(
        self,
        own_reach: float,
        poses: Mapping[str, Pose],
        speeds: Mapping[str, float],
        doors: Mapping[str, Door],
        start: Pose,
        end: Pose,
    ) -> bool:
        x, y, _ = end
        near = own_reach + self._farthest
        names = [
            n for n, at in poses.items() if -near < at[0] - x < near and -near < at[1] - y < near
        ]
        if start is end:
            solid = (n for n in names if n in speeds or n in self._clock.shelves)
            return all(end.distance_to(poses[n]) > own_reach + self._clock.reach[n] for n in solid)
        circles = self._kept_out_of(names, poses, speeds, doors) if len(names) > 1 else ()
        return not circles or _keeps_clear(circles, own_reach, start, end)

    def _kept_out_of(
        self,
        names: Iterable[str],
        poses: Mapping[str, Pose],
        speeds: Mapping[str, float],
        doors: Mapping[str, Door],
    ) -> list[Circle]:
        circles, reach, berth = [], self._clock.reach, self.live.config.people.berth
        for name in names:
            if name in speeds:
                radius, lead = reach[name] + berth, speeds[name] * _LOOK_AHEAD
                circles += [(*poses[name].ahead(lead * part)[:2], radius) for part in (0, 0.5, 1)]
            elif name in doors:
                if doors[name].opening < _OPEN_ENOUGH:
                    circles.append((*doors[name].middle[:2], doors[name].width / 2))
            elif name in self._clock.shelves:
                circles.append((*poses[name][:2], reach[name]))
        return circles

    def put(self, name: str, pose: Pose) -> None:
        """Raises RobotError if there is no room. Walkers pass through each other."""
        live, body = self.live, self.live.world.body(name)
        others = [each for each in live.bodies_now().values() if each.whole not in self.walkers]
        for piece in (each for each in live.world.bodies if each.whole == name):
            require_room(dataclasses.replace(piece, name=name, pose=pose), live.world, others)
        fixed = [
            part_outline(part, each.pose)
            for each in others
            if not each.can_move and not live.world.is_low(each)
            if live.world.level_at(each.z) is live.world.level_at(body.z)
            for part in each.parts
            if part.collides
        ]
        tree = shapely.STRtree(
            [*fixed, *(shapely.box(*drop) for drop in live.world.level_at(body.z).drops)]
        )
        half_width = min(body.parts[0].size[:2]) / 2

        def is_in_reach(point: tuple[float, float]) -> bool:
            way = shapely.LineString([pose[:2], point]).buffer(half_width, cap_style="flat")
            return not len(tree.query(way, predicate="intersects"))

        self.walkers[name].put(pose, is_in_reach)
        self._show([name])

    def _show(self, names: Iterable[str]) -> None:
        world, placed = self.live.world, {}
        for name in names:
            pose = self.walkers[name].pose
            floor = world.floor_height(world.level_at(world.body(name).z), pose.x, pose.y)
            placed[name] = standing(pose, floor)
        self.live.move_scripted(placed, self._limbs_of)

    def _limbs_of(self, name: str) -> dict[str, Placed]:
        if self.live.world.body(name).kind is not Kind.PERSON:
            return {}
        walker, floor = self.walkers[name], self.live.scripted[name].position[2]
        limbs = self._gait.limbs(walker.pose, walker.walked, walker.effort, floor)
        return {f"{name}/{limb}": placed for limb, placed in zip(LIMBS, limbs, strict=True)}


def _keeps_clear(circles: Sequence[Circle], own_reach: float, start: Pose, end: Pose) -> bool:
    """A step may end too near to something only if it leads away from it."""
    return not any(
        (away := math.hypot(end.x - x, end.y - y)) < radius + own_reach
        and away < math.hypot(start.x - x, start.y - y)
        for x, y, radius in circles
    )
