"""Says what to write over the scene. Each tab finds room for the names in its own view."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import viser

from kachaka_isaac_sim.frontends.viewer.browser import call_in
from kachaka_isaac_sim.frontends.viewer.scene.bodies import CUT_HEIGHT
from kachaka_isaac_sim.frontends.viewer.state import RobotState, SceneState
from kachaka_isaac_sim.scene.body import Kind
from kachaka_isaac_sim.scene.site import LocationType
from kachaka_isaac_sim.scene.world import World

_POST = 1.2  # m, as high as the mark of a failure
_LONGEST = 40  # characters

Tone = Literal["", "robot", "door", "chosen", "bad"]


class Label(NamedTuple):
    text: str
    position: tuple[float, ...]
    tone: Tone = ""


class Labels:
    def __init__(self) -> None:
        self._sent: dict[int, Sequence[list[Label]]] = {}  # by tab

    def show(self, tabs: Sequence[viser.ClientHandle], groups: Sequence[list[Label]]) -> None:
        """An earlier group gets its room first. Only one that has changed is sent."""
        for tab in tabs:
            before = self._sent.get(tab.client_id)
            for rank, labels in enumerate(groups):
                if not before or labels != before[rank]:
                    call_in(tab, "showLabels", rank, labels)
        self._sent = {tab.client_id: groups for tab in tabs}


def labels_of(
    state: SceneState, robot: RobotState, whole: World, chosen: str, named: bool
) -> list[list[Label]]:
    """`state` is of one level of the `whole`. `chosen` is the body that was last clicked."""
    names = _body_names(state, robot, whole) if named else {}
    bodies = [*_troubles(state)]
    if any(body.name == chosen for body in state.world.bodies):
        bodies.append(_over(state, chosen, names.pop(chosen, chosen), "chosen"))
    robots = {each.name for each in state.robots}
    bodies += (
        _over(state, body, name, "robot" if body in robots else "")
        for body, name in names.items()
        if body in state.placements
    )
    return [bodies, [*_places(state, robot)] if named else []]


def _troubles(state: SceneState) -> Iterator[Label]:
    for robot in state.robots:
        if robot.failure_place and robot.blocker:
            yield _label(robot.blocker, (*robot.failure_place, _POST), "bad")


def _body_names(state: SceneState, robot: RobotState, whole: World) -> dict[str, str]:
    names = {each.name: each.name for each in state.robots if len(state.robots) > 1}
    names |= {s.id: s.name or s.id for level in whole.levels for s in level.site.shelves}
    known = {shelf.id for shelf in robot.shelves}
    for name in (body.name for body in whole.unregistered_shelves):
        names[name] = name if name in known else f"{name} (not registered)"
    return names


def _places(state: SceneState, robot: RobotState) -> Iterator[Label]:
    site = state.world.ground.site
    locations = robot.locations if robot.map_id == site.id else site.locations
    for each in sorted(locations, key=lambda each: each.type is LocationType.CHARGER):
        if each.type is not LocationType.SHELF_HOME:
            yield _label(each.name or each.id, (each.pose.x, each.pose.y, 0.0))
    for door in state.world.bodies_of(Kind.DOOR):
        if door.name in state.doors:
            yield _label(door.name, (door.pose.x, door.pose.y, CUT_HEIGHT), "door")


def _over(state: SceneState, name: str, text: str, tone: Tone) -> Label:
    body = state.world.body(name)
    top = CUT_HEIGHT if body.kind is Kind.DOOR else max(part.top for part in body.parts)
    return _label(text, (*state.placements.get(name, body.start).position[:2], top), tone)


def _label(text: str, position: Sequence[float], tone: Tone = "") -> Label:
    shown = text[:_LONGEST] + "…" * (len(text) > _LONGEST)
    return Label(shown, tuple(round(value, 2) for value in position), tone)
