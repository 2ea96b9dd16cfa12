"""Spawning. A URI names one of the controls that add a body, and its query gives the arguments."""

import itertools
from typing import Any
from urllib.parse import parse_qsl

from simulation_interfaces import srv
from simulation_interfaces.msg import Result, Spawnable, SpawnResult

from kachaka_isaac_sim.config.values import name_problem
from kachaka_isaac_sim.control import Control, Request
from kachaka_isaac_sim.error_codes import ErrorCode, RobotError
from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.frontends.ros.sim_control.entities import floor_pose
from kachaka_isaac_sim.frontends.ros.sim_control.replies import (
    RefusalError,
    add_service,
    answered,
    refused_with,
)
from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.sim.entities import entities
from kachaka_isaac_sim.sim.runner import Handle
from kachaka_isaac_sim.systems.parcels import Parcels
from kachaka_isaac_sim.systems.props import Props

_DESCRIPTIONS = {
    "box": "A fixed box. box?size=0.6,0.4,1 gives its depth, width and height.",
    "parcel": "A loose box. parcel?size=0.3,0.2,0.1&mass=2&on=S01 puts one of 2 kg on a shelf.",
}


class Spawning:
    def __init__(self, node: Any, handle: Handle) -> None:
        self._handle = handle
        add_service(node, srv.GetSpawnables, _list)
        add_service(node, srv.SpawnEntity, lambda asked, reply: self._spawn(asked, asked, reply))
        add_service(node, srv.SpawnEntities, self._spawn_all)

    def _spawn_all(self, request: Any, reply: Any) -> None:
        reply.results = [SpawnResult() for _ in request.spawn_requests]
        for asked, own in zip(request.spawn_requests, reply.results, strict=True):
            with answered(own):
                self._spawn(asked, asked.entity_resource, own)
        if failed := sum(own.result.result != Result.RESULT_OK for own in reply.results):
            reason = f"{failed} of {len(reply.results)} failed"
            raise RefusalError(srv.SpawnEntities.Response.ENTITIES_SPAWN_FAILED, reason)

    def _spawn(self, asked: Any, resource: Any, reply: Any) -> None:
        if not resource.uri and not resource.resource_string:
            raise RefusalError(SpawnResult.NO_RESOURCE, "the uri is empty; try box or parcel")
        kind, _, query = resource.uri.partition("?")
        if kind not in _DESCRIPTIONS:
            reason = "only the URIs box and parcel can be spawned; no file or text is read"
            raise RefusalError(SpawnResult.UNSUPPORTED_FORMAT, reason)

        def add() -> str:
            name, live = self._name(asked, kind), self._handle.simulation
            with refused_with(SpawnResult.INVALID_POSE):
                at = asked.initial_pose
                pose = floor_pose(at.header.frame_id, at.pose, live.world, entities(live))
            with refused_with(SpawnResult.RESOURCE_PARSE_ERROR):
                request = _request(kind, query, name, pose)
            try:
                self._handle.apply(request)
            except RobotError as error:
                if error.code is ErrorCode.PLACE_TAKEN:
                    raise RefusalError(SpawnResult.INVALID_POSE, str(error)) from None
                raise
            return name

        reply.entity_name = self._handle.call(add)

    def _name(self, asked: Any, kind: str) -> str:
        name: str = asked.name or kind * asked.allow_renaming
        if problem := name_problem(name, slashes=False):
            raise RefusalError(SpawnResult.NAME_INVALID, f"the name {problem}")
        is_taken = self._handle.simulation.is_name_taken
        if is_taken(name) and not asked.allow_renaming:
            raise RefusalError(SpawnResult.NAME_NOT_UNIQUE, f"the name {name[:40]!r} is taken")
        names = itertools.chain([name], (f"{name}_{number}" for number in itertools.count(2)))
        return next(itertools.filterfalse(is_taken, names))


def _list(request: Any, reply: Any) -> None:
    reply.spawnables = [Spawnable(uri=uri, description=text) for uri, text in _DESCRIPTIONS.items()]
    if request.sources:
        reason = f"these sources are not known: {', '.join(request.sources)}"
        raise RefusalError(Result.RESULT_OK, reason)


def _request(kind: str, query: str, name: str, pose: Pose) -> Request[None]:
    try:
        pairs = parse_qsl(query, keep_blank_values=True, strict_parsing=True)
    except ValueError:
        raise InputError(f"write the query as in: {_DESCRIPTIONS[kind]}") from None
    given: dict[str, Any] = {key: text.split(",") if key == "size" else text for key, text in pairs}
    control: Control[..., None] = Props.place_box if kind == "box" else Parcels.add_parcel
    if kind == "box":
        return control.checked([name, *pose], given)
    return control.checked([name], given if "on" in given else given | {"at": pose})
