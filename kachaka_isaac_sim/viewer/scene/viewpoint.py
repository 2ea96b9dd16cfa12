"""Aims each tab's camera at the site or at the robot, and finds where a click meets the floor."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import viser

from kachaka_isaac_sim.geometry import Pose, Rect, Vector3
from kachaka_isaac_sim.viewer.scene.framing import FIELD_OF_VIEW, View, known_area, overview
from kachaka_isaac_sim.viewer.scene.nodes import WORLD
from kachaka_isaac_sim.world.world import World

_AROUND_ROBOT = Rect.centred(0.0, 0.0, 3.0, 2.5)
_NEAR = 0.2  # m; nearer, and thin parts flicker on a large site
_UNMOVED = 0.01  # m


class _Aim(NamedTuple):
    area: Rect
    aspect: float
    view: View


class Viewpoint:
    """To follow a robot it slides the world under the cameras, which leaves them free to orbit."""

    def __init__(self, server: viser.ViserServer) -> None:
        self._home = server.initial_camera
        self._home.fov, self._home.near = FIELD_OF_VIEW, _NEAR
        self._world_node = server.scene.add_frame(WORLD, show_axes=False)
        self._world: World | None = None
        self._site_area = _AROUND_ROBOT
        self._aims: dict[int, _Aim] = {}
        server.on_client_disconnect(self._forget)

    def show(self, tabs: Sequence[viser.ClientHandle], world: World, follow: Pose | None) -> None:
        if world is not self._world:
            self._world, self._site_area = world, known_area(world.floor_plan)
        self._world_node.position = (-follow.x, -follow.y, 0.0) if follow else (0.0, 0.0, 0.0)
        area = _AROUND_ROBOT if follow else self._site_area
        for tab in tabs:
            if tab.camera.image_height and tab.camera.image_width and self._needs_aim(tab, area):
                self._aim(tab, area)

    def floor_point(self, origin: Vector3, direction: Vector3) -> tuple[float, float] | None:
        if origin[2] <= 0 or direction[2] >= 0 or self._world is None:
            return None
        hit = np.subtract(origin, np.multiply(direction, origin[2] / direction[2]))
        x, y, _ = (hit - self._world_node.position).tolist()
        return (x, y) if self._world.floor.contains(x, y) else None

    def _needs_aim(self, tab: viser.ClientHandle, area: Rect) -> bool:
        """A view that the user has moved stays as it is when the window changes shape."""
        aim = self._aims.get(tab.client_id)
        if aim is None or aim.area != area:
            return True
        unmoved = np.allclose(tab.camera.position, aim.view.position, atol=_UNMOVED)
        return unmoved and aim.aspect != tab.camera.aspect

    def _aim(self, tab: viser.ClientHandle, area: Rect) -> None:
        camera, aspect = tab.camera, tab.camera.aspect
        view = overview(area, aspect)
        self._aims[tab.client_id] = _Aim(area, aspect, view)
        self._home.position, self._home.look_at = view
        with tab.atomic():
            camera.fov, camera.near = FIELD_OF_VIEW, _NEAR
            camera.position, camera.look_at = view

    async def _forget(self, tab: viser.ClientHandle) -> None:
        self._aims.pop(tab.client_id, None)
