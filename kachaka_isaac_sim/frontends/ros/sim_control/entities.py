"""Listing, describing, moving and deleting the things in the world."""

import math
import re
from collections.abc import Mapping
from typing import Any

from geometry_msgs import msg as geometry
from simulation_interfaces import srv
from simulation_interfaces.msg import Bounds, EntityCategory, EntityInfo, EntityState, Result

from kachaka_isaac_sim.error_codes import ErrorCode, RobotError, validate_pose
from kachaka_isaac_sim.firmware import frames
from kachaka_isaac_sim.frontends.ros import messages
from kachaka_isaac_sim.frontends.ros.sim_control.replies import (
    RefusalError,
    add_service,
    has_tags,
    refused_with,
    unsupported,
)
from kachaka_isaac_sim.geometry import Pose, Vector3
from kachaka_isaac_sim.scene.body import Body, Kind
from kachaka_isaac_sim.scene.world import World
from kachaka_isaac_sim.sim.controls.simulator import teleport
from kachaka_isaac_sim.sim.entities import Entity, entities
from kachaka_isaac_sim.sim.runner import Handle
from kachaka_isaac_sim.systems.props import Props

_WORLD = "world"
_UPRIGHT = 0.1  # rad of tilt that a pose may have, so that one which was read can be set again
_AT_REST = 0.01  # m/s or rad/s
_POSIX_CLASSES = {  # which Python's expressions lack
    "alnum": "0-9A-Za-z",
    "alpha": "A-Za-z",
    "blank": r" \t",
    "digit": "0-9",
    "lower": "a-z",
    "punct": r"!-/:-@\[-`{-~",
    "space": r"\s",
    "upper": "A-Z",
    "xdigit": "0-9A-Fa-f",
}


class Entities:
    def __init__(self, node: Any, handle: Handle) -> None:
        self._handle = handle
        add_service(node, srv.GetEntities, self._list)
        add_service(node, srv.GetEntitiesStates, self._list_states)
        add_service(node, srv.GetEntityState, self._get_state)
        add_service(node, srv.SetEntityState, self._set_state)
        add_service(node, srv.GetEntityBounds, self._get_bounds)
        add_service(node, srv.GetEntityInfo, self._get_info)
        add_service(node, srv.SetEntityInfo, unsupported("an entity's info follows from its kind"))
        add_service(node, srv.DeleteEntity, self._delete)

    def _look(self) -> tuple[float, dict[str, Entity]]:
        simulation = self._handle.simulation
        return self._handle.call(lambda: (simulation.clock.time, entities(simulation)))

    def _list(self, request: Any, reply: Any) -> None:
        reply.entities = _filtered(self._look()[1], request.filters)

    def _list_states(self, request: Any, reply: Any) -> None:
        time, found = self._look()
        reply.entities = _filtered(found, request.filters)
        reply.states = [_state(found[name], time) for name in reply.entities]

    def _get_state(self, request: Any, reply: Any) -> None:
        time, found = self._look()
        reply.state = _state(_named(request.entity, found), time)

    def _get_bounds(self, request: Any, reply: Any) -> None:
        low, high = _named(request.entity, self._look()[1]).bounds
        reply.bounds = box_message(tuple(low), tuple(high))

    def _get_info(self, request: Any, reply: Any) -> None:
        reply.info = _info(_named(request.entity, self._look()[1]).body)

    def _delete(self, request: Any, _: Any) -> None:
        _named(request.entity, self._look()[1])
        self._handle.ask(Props.remove(request.entity))

    def _set_state(self, request: Any, _: Any) -> None:
        found, state = self._look()[1], request.state
        body, invalid = _named(request.entity, found).body, srv.SetEntityState.Response.INVALID_POSE
        with refused_with(invalid):
            pose = floor_pose(
                state.header.frame_id, state.pose, self._handle.simulation.world, found
            )
        if not math.hypot(*_xyz(state.twist.linear), *_xyz(state.twist.angular)) <= _AT_REST:
            reason = "an entity is put down at rest; leave its twist at zero"
            raise RefusalError(Result.RESULT_OPERATION_FAILED, reason)
        try:
            if body.kind is Kind.ROBOT:
                names = [robot.name for robot in self._handle.simulation.robots]
                Handle(self._handle.runner, names.index(body.name)).ask(teleport(*pose))
            else:
                self._handle.ask(Props.move(body.name, *pose))
        except RobotError as error:
            if error.code is ErrorCode.PLACE_TAKEN:
                raise RefusalError(invalid, str(error)) from None
            raise


def floor_pose(frame: str, pose: Any, world: World, found: Mapping[str, Entity]) -> Pose:
    """In the world. The height is left out, as everything is stood on its floor."""
    planar, turn = messages.planar_pose(pose.position, pose.orientation), pose.orientation
    validate_pose(*planar)
    if 2 * math.atan2(math.hypot(turn.x, turn.y), math.hypot(turn.z, turn.w)) > _UPRIGHT:
        raise RobotError(ErrorCode.INVALID_REQUEST, "it must stand upright; give only a yaw")
    if frame not in ("", _WORLD, frames.MAP):
        if frame not in found:
            reason = f"the frame {frame[:40]!r} is not {_WORLD}, {frames.MAP} or an entity"
            raise RobotError(ErrorCode.INVALID_REQUEST, reason)
        planar = found[frame].placed.planar.compose(planar)
    if not any(level.floor.contains(planar.x, planar.y) for level in world.levels):
        raise RobotError(
            ErrorCode.INVALID_REQUEST, f"({planar.x:g}, {planar.y:g}) is off the floor"
        )
    return planar


def box_message(low: Vector3, high: Vector3) -> Any:
    """The standard puts the upper corner first."""
    return Bounds(type=Bounds.TYPE_BOX, points=[messages.vector(high), messages.vector(low)])


def _named(name: str, found: Mapping[str, Entity]) -> Entity:
    if name not in found:
        reason = f"no entity is {name[:40]!r}; they are: {', '.join(found)}"
        raise RefusalError(Result.RESULT_NOT_FOUND, reason)
    return found[name]


def _state(entity: Entity, time: float) -> Any:
    (x, y, z), orientation = entity.placed
    return EntityState(
        header=messages.header(time, _WORLD),
        pose=geometry.Pose(
            position=geometry.Point(x=float(x), y=float(y), z=float(z)),
            orientation=messages.quaternion(orientation),
        ),
        twist=geometry.Twist(
            linear=messages.vector(entity.twist.linear),
            angular=messages.vector(entity.twist.angular),
        ),
    )


def _info(body: Body) -> Any:
    if body.kind is Kind.ROBOT:
        category = EntityCategory.CATEGORY_ROBOT
    elif body.kind is Kind.PERSON:
        category = EntityCategory.CATEGORY_HUMAN
    elif body.can_move:
        category = EntityCategory.CATEGORY_DYNAMIC_OBJECT
    else:
        category = EntityCategory.CATEGORY_STATIC_OBJECT
    return EntityInfo(category=EntityCategory(category=category), tags=[body.kind.value])


def _filtered(found: Mapping[str, Entity], filters: Any) -> list[str]:
    expression = filters.filter
    for name, characters in _POSIX_CLASSES.items():
        expression = expression.replace(f"[:{name}:]", characters)
    try:
        pattern = re.compile(expression)
    except (re.error, OverflowError) as error:
        reason = f"the filter is no regular expression: {error}"
        raise RefusalError(Result.RESULT_OPERATION_FAILED, reason) from None
    region, names = _region(filters.bounds), []
    for name, entity in found.items():
        info = _info(entity.body)
        if (
            pattern.search(name)
            and has_tags(info.tags, filters.tags)
            and (not filters.categories or info.category in filters.categories)
            and (region is None or entity.distance_to_box(*region[:2]) <= region[2])
        ):
            names.append(name)
    return names


def _region(bounds: Any) -> tuple[Vector3, Vector3, float] | None:
    """A box's lowest and highest corner, and a distance around it."""
    if bounds.type == Bounds.TYPE_EMPTY:
        return None
    if bounds.type not in (Bounds.TYPE_BOX, Bounds.TYPE_SPHERE):
        raise RefusalError(Result.RESULT_FEATURE_UNSUPPORTED, "filter with a box or a sphere")
    points = [_xyz(point) for point in bounds.points]
    if len(points) != 2 or not all(map(math.isfinite, points[0] + points[1])):
        raise RefusalError(Result.RESULT_OPERATION_FAILED, "the bounds need two finite points")
    if bounds.type == Bounds.TYPE_SPHERE:
        return points[0], points[0], points[1][0]
    x, y, z = (sorted(pair) for pair in zip(*points, strict=True))
    return (x[0], y[0], z[0]), (x[1], y[1], z[1]), 0.0


def _xyz(vector: Any) -> Vector3:
    return vector.x, vector.y, vector.z
