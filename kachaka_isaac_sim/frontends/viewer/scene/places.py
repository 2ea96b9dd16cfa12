"""Marks the locations and the zones, and names the locations and the shelves."""

from typing import Literal

import numpy as np
import viser
from PIL import ImageColor

from kachaka_isaac_sim.frontends.viewer import theme
from kachaka_isaac_sim.frontends.viewer.scene.nodes import WORLD, pointer, segments
from kachaka_isaac_sim.frontends.viewer.state import RobotState, SceneState
from kachaka_isaac_sim.geometry import Vector3
from kachaka_isaac_sim.scene.body import Kind
from kachaka_isaac_sim.scene.site import Location, LocationType
from kachaka_isaac_sim.scene.world import World
from kachaka_isaac_sim.scene.zones import ZONE_COLOURS

_PLACES = f"{WORLD}/places"
_MARK = pointer(0.14)
_COLOURS = {LocationType.CHARGER: theme.CHARGER, LocationType.SHELF_HOME: theme.SHELF_HOME}
_MARK_HEIGHT = 0.008  # m
_LABEL_GAP = 0.2  # m
_CROWD = 20  # locations, beyond which names shrink with distance so as not to bury the site


class Places:
    def __init__(self, scene: viser.SceneApi) -> None:
        self._scene = scene
        self._built_for: object = None
        self._locations: tuple[Location, ...] = ()
        self._labels: list[viser.LabelHandle] = []
        self._carried_labels: dict[str, viser.LabelHandle] = {}  # by the body that they go with

    def show(self, state: SceneState, robot: RobotState, named: bool, whole: World) -> None:
        """`state` is of one level of the `whole`."""
        site = state.world.ground.site
        locations = robot.locations if robot.map_id == site.id else site.locations
        named_bodies = [body.name for body in state.world.bodies_of(Kind.SHELF, Kind.ROBOT)]
        if (subject := (site, named_bodies, locations)) != self._built_for:
            self._built_for = subject
            self._build(state, locations, {shelf.id for shelf in robot.shelves}, whole)
        for name, label in self._carried_labels.items():
            label.position = (*state.placements[name].position[:2], label.position[2])
        for label in self._labels:
            label.visible = named

    def _build(
        self, state: SceneState, locations: tuple[Location, ...], known: set[str], whole: World
    ) -> None:
        self._scene.remove_by_name(_PLACES)
        self._locations, self._labels = locations, []
        self._mark(locations)
        for number, zone in enumerate(state.world.ground.zones):
            outline = segments(np.array([*zone.outline, zone.outline[0]]), _MARK_HEIGHT)
            colour = np.array(ImageColor.getrgb(ZONE_COLOURS[zone.type]), np.uint8)
            self._scene.add_line_segments(
                f"{_PLACES}/zone_{number}", outline, colour, thickness=3.0, thickness_units="screen"
            )
        for each in locations:
            if each.type is not LocationType.SHELF_HOME:
                self._label(
                    each.name or each.id, (each.pose.x, each.pose.y - _LABEL_GAP, 0.0), "top-center"
                )
        names = {s.id: s.name or s.id for level in whole.levels for s in level.site.shelves}
        for name in (body.name for body in whole.unregistered_shelves):
            names[name] = name if name in known else f"{name} (not registered)"
        if len(state.robots) > 1:
            names |= {each.name: each.name for each in state.robots}
        self._carried_labels = {}
        for body in (each for each in names if each in state.placements):
            top = max(part.top for part in state.world.body(body).parts)
            self._carried_labels[body] = self._label(
                names[body], (0.0, 0.0, top + _LABEL_GAP), "bottom-center"
            )

    def _mark(self, locations: tuple[Location, ...]) -> None:
        for kind in {each.type for each in locations}:
            marks = [each.pose.points_to_parent(_MARK) for each in locations if each.type is kind]
            self._scene.add_line_segments(
                f"{_PLACES}/{kind.name}",
                np.concatenate([segments(mark, _MARK_HEIGHT) for mark in marks]),
                _COLOURS.get(kind, theme.PLACE),
                thickness=2.0,
                thickness_units="screen",
            )

    def _label(
        self, text: str, position: Vector3, anchor: Literal["top-center", "bottom-center"]
    ) -> viser.LabelHandle:
        label = self._scene.add_label(
            f"{_PLACES}/{len(self._labels)}",
            text,
            position=position,
            anchor=anchor,
            font_size_mode="scene" if len(self._locations) > _CROWD else "screen",
            font_scene_height=0.14,
            font_screen_scale=0.9,
        )
        self._labels.append(label)
        return label
