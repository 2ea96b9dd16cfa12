"""What the parts of the scene share: the world's node, the light, and how to place and draw."""

import math

import numpy as np
import viser

from kachaka_isaac_sim.frontends.viewer import theme
from kachaka_isaac_sim.frontends.viewer.theme import Colour
from kachaka_isaac_sim.geometry import Floats, Placed

# Nodes under it are numbered: a name from a user's file could hold a slash.
WORLD = "/world"

_ANGLES = np.linspace(0, math.tau, 33)


def place(node: viser.SceneNodeHandle, placed: Placed) -> None:
    x, y, z, w = placed.orientation
    node.position, node.wxyz = placed.position, (w, x, y, z)


def raised(points: Floats, height: float) -> Floats:
    """From shape (n, 2) to (n, 3)."""
    return np.column_stack([points, np.full(len(points), height)])


def segments(points: Floats, height: float) -> Floats:
    """The line through points of shape (n, 2), in shape (n - 1, 2, 3)."""
    corners = raised(points, height)
    return np.stack([corners[:-1], corners[1:]], axis=1)


def pointer(radius: float) -> Floats:
    """A ring, drawn out to a tip along x."""
    reach = np.where(np.cos(_ANGLES) > 0.999, 1.45 * radius, radius)
    return np.column_stack([reach * np.cos(_ANGLES), reach * np.sin(_ANGLES)])


class Line:
    """A line on the floor, of one thickness on the screen at any distance."""

    def __init__(
        self, scene: viser.SceneApi, name: str, colour: Colour, pixels: float, height: float
    ) -> None:
        self._height = height
        self._points: Floats = np.empty((0, 2))
        self.node = scene.add_line_segments(
            name,
            np.zeros((1, 2, 3)),
            colour,
            thickness=pixels,
            thickness_units="screen",
            visible=False,
        )

    def show(self, points: Floats) -> None:
        if not np.array_equal(points, self._points):
            self._points = points
            self.node.visible = len(points) > 1
            if self.node.visible:
                self.node.points = segments(points, self._height).astype(np.float32)


def add_lighting(scene: viser.SceneApi) -> None:
    scene.configure_default_lights(enabled=False, cast_shadow=False)
    scene.configure_environment_map(None)
    scene.add_light_hemisphere(
        "/sky", ground_color=(170, 165, 160), intensity=1.7, position=(0.0, 0.0, 1.0)
    )
    scene.add_light_directional(
        "/sun", color=(255, 248, 236), intensity=1.7, position=(-3.0, -2.0, 7.0)
    )
    gradient = np.linspace([theme.SKY] * 2, [theme.GROUND] * 2, 256)
    scene.set_background_image(gradient.astype(np.uint8), format="png")
