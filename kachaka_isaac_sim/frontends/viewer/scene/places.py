"""Marks the locations and the zones."""

import numpy as np
import viser
from PIL import ImageColor

from kachaka_isaac_sim.frontends.viewer import theme
from kachaka_isaac_sim.frontends.viewer.scene.nodes import WORLD, pointer, segments
from kachaka_isaac_sim.frontends.viewer.state import RobotState, SceneState
from kachaka_isaac_sim.scene.site import Location, LocationType
from kachaka_isaac_sim.scene.zones import ZONE_COLOURS

_PLACES = f"{WORLD}/places"
_MARK = pointer(0.14)
_COLOURS = {LocationType.CHARGER: theme.CHARGER, LocationType.SHELF_HOME: theme.SHELF_HOME}
_MARK_HEIGHT = 0.008  # m


class Places:
    def __init__(self, scene: viser.SceneApi) -> None:
        self._scene = scene
        self._built_for: object = None

    def show(self, state: SceneState, robot: RobotState) -> None:
        site = state.world.ground.site
        locations = robot.locations if robot.map_id == site.id else site.locations
        if (site, locations) != self._built_for:
            self._built_for = site, locations
            self._build(state, locations)

    def _build(self, state: SceneState, locations: tuple[Location, ...]) -> None:
        self._scene.remove_by_name(_PLACES)
        self._mark(locations)
        for number, zone in enumerate(state.world.ground.zones):
            outline = segments(np.array([*zone.outline, zone.outline[0]]), _MARK_HEIGHT)
            colour = np.array(ImageColor.getrgb(ZONE_COLOURS[zone.type]), np.uint8)
            self._scene.add_line_segments(
                f"{_PLACES}/zone_{number}", outline, colour, thickness=3.0, thickness_units="screen"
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
