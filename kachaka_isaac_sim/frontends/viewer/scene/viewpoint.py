"""Aims each tab's camera at the site or at the robot, and finds where a click meets the floor."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import viser

from kachaka_isaac_sim.frontends.viewer.scene.nodes import WORLD
from kachaka_isaac_sim.geometry import Floats, Pose, Rect, Vector3
from kachaka_isaac_sim.scene.maps.occupancy import Cell, OccupancyMap
from kachaka_isaac_sim.scene.world import World

FIELD_OF_VIEW = math.radians(35)  # vertical
_PITCH = math.radians(54)
_SLANT = math.radians(-10)  # off square, which shows two faces of everything
_MARGIN = 1.1
_WORTH_TURNING = 1.25  # times larger

_AROUND_ROBOT = Rect.centred(0.0, 0.0, 3.0, 2.5)
_NEAR = 0.2  # m; nearer, and thin parts flicker on a large site
_UNMOVED = 0.01  # m


class View(NamedTuple):
    position: Floats
    target: Floats


def known_area(plan: OccupancyMap) -> Rect:
    """A real map has wide margins of nothing."""
    known = plan.cells != Cell.UNKNOWN
    if not known.any():
        return plan.extent
    columns, rows = (np.flatnonzero(known.any(axis)) for axis in (0, 1))
    corners = np.array([(columns[0], rows[0]), (columns[-1] + 1, rows[-1] + 1)])
    return Rect(*(plan.origin + corners * plan.resolution).ravel().tolist())


def overview(area: Rect, aspect: float) -> View:
    """The nearest view that holds all of `area`, with y up as on a map unless that wastes room."""
    upright, turned = (_view_along(area, aspect, yaw + _SLANT) for yaw in (math.pi / 2, 0.0))
    return turned if _WORTH_TURNING * turned.position[2] < upright.position[2] else upright


def _view_along(area: Rect, aspect: float, heading: float) -> View:
    right = np.array([math.sin(heading), -math.cos(heading), 0.0])
    ahead = np.array([math.cos(heading), math.sin(heading), -math.tan(_PITCH)]) * math.cos(_PITCH)
    corners, slope = area.corners() - area.centre, math.tan(FIELD_OF_VIEW / 2) / _MARGIN
    across, up = np.abs(corners @ right[:2]), np.abs(corners @ np.cross(right, ahead)[:2])
    distance = np.max(np.maximum(across / aspect, up) / slope - corners @ ahead[:2])
    target = np.array([*area.centre, 0.0])
    return View(target - distance * ahead, target)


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

    def show(
        self,
        tabs: Sequence[viser.ClientHandle],
        world: World,
        follow: Pose | None,
        close_up: Rect | None,
    ) -> None:
        if not self._world or world.ground.floor_plan is not self._world.ground.floor_plan:
            self._site_area = known_area(world.ground.floor_plan)
        self._world = world
        self._world_node.position = (-follow.x, -follow.y, 0.0) if follow else (0.0, 0.0, 0.0)
        area = _AROUND_ROBOT if follow else close_up or self._site_area
        for tab in tabs:
            if tab.camera.image_height and tab.camera.image_width and self._needs_aim(tab, area):
                self._aim(tab, area)

    def in_the_world(self, point: Vector3) -> Floats:
        return np.subtract(point, self._world_node.position)

    def floor_point(self, origin: Vector3, direction: Vector3) -> tuple[float, float] | None:
        if origin[2] <= 0 or direction[2] >= 0 or self._world is None:
            return None
        hit = np.subtract(origin, np.multiply(direction, origin[2] / direction[2]))
        x, y, _ = (hit - self._world_node.position).tolist()
        return (x, y) if self._world.ground.floor.contains(x, y) else None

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
