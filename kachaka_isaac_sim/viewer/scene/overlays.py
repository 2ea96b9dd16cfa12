"""What is drawn around a robot: its ring, scan, planned path and trail."""

import numpy as np
import viser

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.geometry import NO_POINTS, Floats, Pose
from kachaka_isaac_sim.robot.lidar import Scan
from kachaka_isaac_sim.viewer import theme
from kachaka_isaac_sim.viewer.moment import RobotMoment
from kachaka_isaac_sim.viewer.scene.nodes import WORLD, Line, place, pointer, raised

_RING = pointer(0.34)
_STALE_SCAN = 1.0  # s, after which the LiDAR is taken to be asleep
_POINT_SIZE = 0.028  # m


class RobotOverlay:
    def __init__(self, scene: viser.SceneApi, number: int, config: Config) -> None:
        name = f"{WORLD}/overlays/{number}"
        self._trail = Line(scene, f"{name}/trail", theme.TRAIL, pixels=2.0, height=0.012)
        self._route = Line(scene, f"{name}/route", theme.ROUTE, pixels=4.0, height=0.02)
        self._ring = Line(scene, f"{name}/ring", theme.ROUTE, pixels=2.5, height=0.02)
        self._scan_height = config.lidar.position[2]
        self._scan: Scan | None = None
        self._cloud = scene.add_point_cloud(
            f"{name}/scan",
            np.zeros((1, 3)),
            theme.SCAN,
            point_size=_POINT_SIZE,
            point_shape="circle",
            point_shading="flat",
            precision="float32",
        )

    def show(self, robot: RobotMoment, time: float, chosen: bool) -> None:
        self._trail.show(np.array(robot.trail).reshape(-1, 3)[:, :2])
        self._route.show(_still_ahead(robot.route, robot.pose))
        self._ring.show(_RING if chosen else NO_POINTS)
        place(self._ring.node, robot.pose)
        scan = robot.scan
        self._cloud.visible = chosen and len(scan.points) > 0 and time - scan.time < _STALE_SCAN
        if self._cloud.visible and scan is not self._scan:
            self._scan, points = scan, robot.scanned_from.points_to_parent(scan.points)
            self._cloud.points = raised(points, self._scan_height).astype(np.float32)


def _still_ahead(route: Floats, pose: Pose) -> Floats:
    return route[np.linalg.norm(route - pose[:2], axis=1).argmin() :] if len(route) else route
