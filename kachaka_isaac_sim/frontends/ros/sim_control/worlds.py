"""The worlds that can be loaded, and the named poses of the one that is."""

from pathlib import Path
from typing import Any
from urllib.parse import unquote

from simulation_interfaces import srv
from simulation_interfaces.msg import NamedPose, Resource, Result, WorldResource

from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.frontends.ros import messages
from kachaka_isaac_sim.frontends.ros.sim_control.playback import Playback
from kachaka_isaac_sim.frontends.ros.sim_control.replies import (
    RefusalError,
    add_service,
    has_tags,
    refused_with,
    unsupported,
)
from kachaka_isaac_sim.scene.body import Kind
from kachaka_isaac_sim.scene.files.loading import SHIPPED_LAYOUTS, load_world
from kachaka_isaac_sim.scene.options import WorldOptions
from kachaka_isaac_sim.scene.site import LocationType
from kachaka_isaac_sim.sim.controls.simulator import replace_world
from kachaka_isaac_sim.sim.runner import Handle

_BUILT_IN = ("room", *SHIPPED_LAYOUTS)
_SUFFIXES = (".yaml", ".yml", ".json")  # of layouts and of ROS maps
_TAGS = {
    LocationType.PLAIN: ["navigation_goal"],
    LocationType.MARKER: ["navigation_goal"],
    LocationType.CHARGER: ["parking", "charger"],
    LocationType.SHELF_HOME: ["parking", "shelf_home"],
}
_Load = srv.LoadWorld.Response


class Worlds:
    def __init__(self, node: Any, handle: Handle, playback: Playback, uri: str) -> None:
        self._handle, self._playback, self._uri = handle, playback, uri
        add_service(node, srv.GetAvailableWorlds, _list)
        add_service(node, srv.GetCurrentWorld, self._get_current)
        add_service(node, srv.LoadWorld, self._load)
        add_service(node, srv.UnloadWorld, unsupported("there is always a world; load another"))
        add_service(node, srv.GetNamedPoses, self._list_poses)
        add_service(node, srv.GetNamedPoseBounds, unsupported("a named pose has no extent"))

    def _get_current(self, _: Any, reply: Any) -> None:
        reply.world = _resource(self._uri)

    def _load(self, request: Any, reply: Any) -> None:
        if not request.uri:
            code = _Load.UNSUPPORTED_FORMAT if request.resource_string else _Load.NO_RESOURCE
            raise RefusalError(code, f"give a uri: a path, or one of {', '.join(_BUILT_IN)}")
        name, simulation = _path(request.uri), self._handle.simulation
        suffix = Path(name).suffix.lower()
        if suffix and suffix not in _SUFFIXES and not Path(name).is_dir():
            reason = "only a layout, a ROS map or a snapshot's folder can be loaded here"
            raise RefusalError(_Load.UNSUPPORTED_FORMAT, reason)
        with refused_with(_Load.RESOURCE_PARSE_ERROR):
            world = load_world(name, simulation.config, WorldOptions(robots=len(simulation.robots)))
        self._handle.call(lambda: self._playback.stop_with(replace_world(world)))
        self._uri = request.uri
        self._get_current(request, reply)

    def _list_poses(self, request: Any, reply: Any) -> None:
        world = self._handle.call(lambda: self._handle.simulation.world)
        poses = [
            NamedPose(
                name=place.id,
                description=place.name,
                tags=_TAGS[place.type],
                pose=messages.pose_message(place.pose, level.elevation),
            )
            for level in world.levels
            for place in level.site.locations
        ]
        poses += [
            NamedPose(
                name=f"{robot.name}/start",
                description=f"Where {robot.name} starts",
                tags=["spawn"],
                pose=messages.pose_message(robot.pose, robot.z),
            )
            for robot in world.bodies_of(Kind.ROBOT)
        ]
        reply.poses = [pose for pose in poses if has_tags(pose.tags, request.tags)]


def _list(request: Any, reply: Any) -> None:
    if request.filter.tags:
        raise RefusalError(Result.RESULT_FEATURE_UNSUPPORTED, "worlds have no tags")
    uris = list(_BUILT_IN)
    for source in map(_path, request.additional_sources):
        if Path(source).is_dir():
            uris += sorted(str(each) for each in Path(source).glob("*") if each.suffix in _SUFFIXES)
        elif not request.continue_on_error:
            raise InputError(f"the source {source[:200]!r} is no folder on this machine")
    reply.worlds = [_resource(uri) for uri in uris]


def _resource(uri: str) -> Any:
    return WorldResource(name=Path(_path(uri)).stem, world_resource=Resource(uri=uri))


def _path(uri: str) -> str:
    return unquote(uri.removeprefix("file://")) if uri.startswith("file://") else uri
