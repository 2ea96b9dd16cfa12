"""What is drawn around a robot: its ring, scan, route and trail, a failure and a refused move."""

import dataclasses
import math
from collections.abc import Sequence

import numpy as np
import viser

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.frontends.viewer import theme
from kachaka_isaac_sim.frontends.viewer.scene.meshes import merged_meshes
from kachaka_isaac_sim.frontends.viewer.scene.nodes import (
    WORLD,
    Line,
    place,
    pointer,
    raised,
    segments,
)
from kachaka_isaac_sim.frontends.viewer.state import RobotState
from kachaka_isaac_sim.geometry import NO_POINTS, Floats, Pose
from kachaka_isaac_sim.hardware import Scan
from kachaka_isaac_sim.scene.body import Kind, Part
from kachaka_isaac_sim.sim.gate.report import Hit

_RING = pointer(0.34)
_ANGLES = np.linspace(0, math.tau, 33)
_FAILURE_RING = 0.3 * np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
_FAILURE_POST = 1.2  # m high, so that it shows above what may hide the ring
_STALE_SCAN = 1.0  # s, after which the LiDAR is taken to be asleep
_POINT_SIZE = 0.028  # m

_COAT = 0.012  # m added to each size, so that a mark shows over what it marks
_WALL_HEIGHT = 0.8  # m of a wall that is marked


class RobotOverlay:
    def __init__(self, scene: viser.SceneApi, number: int, config: Config) -> None:
        name = f"{WORLD}/overlays/{number}"
        self._trail = Line(scene, f"{name}/trail", theme.TRAIL, pixels=2.0, height=0.012)
        self._route = Line(scene, f"{name}/route", theme.ROUTE, pixels=4.0, height=0.02)
        self._ring = Line(scene, f"{name}/ring", theme.ROUTE, pixels=2.5, height=0.02)
        self._failure = scene.add_line_segments(
            f"{name}/failure",
            np.concatenate([segments(_FAILURE_RING, 0.025), [[(0, 0, 0), (0, 0, _FAILURE_POST)]]]),
            theme.FAILURE,
            thickness=4.0,
            thickness_units="screen",
            visible=False,
        )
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

    def show(self, robot: RobotState, time: float, chosen: bool) -> None:
        self._trail.show(np.array(robot.trail).reshape(-1, 3)[:, :2])
        self._route.show(_still_ahead(robot.route, robot.pose))
        self._ring.show(_RING if chosen else NO_POINTS)
        place(self._ring.node, robot.pose)
        self._failure.visible = robot.failure_place is not None
        if robot.failure_place:
            place(self._failure, Pose(*robot.failure_place))
        scan = robot.scan
        self._cloud.visible = chosen and len(scan.points) > 0 and time - scan.time < _STALE_SCAN
        if self._cloud.visible and scan is not self._scan:
            self._scan, points = scan, robot.scanned_from.points_to_parent(scan.points)
            self._cloud.points = raised(points, self._scan_height).astype(np.float32)


def _still_ahead(route: Floats, pose: Pose) -> Floats:
    return route[np.linalg.norm(route - pose[:2], axis=1).argmin() :] if len(route) else route


class RefusalMarks:
    def __init__(self, scene: viser.SceneApi, number: int) -> None:
        self._scene, self._name = scene, f"{WORLD}/refusals/{number}"
        self._hit: Hit | None = None

    def show(self, hit: Hit | None) -> None:
        if hit is self._hit:
            return
        self._hit = hit
        self._scene.remove_by_name(self._name)
        if hit:
            ghost = [part for body in hit.ghost for part in body.parts if part.collides]
            self._add("struck", hit.struck_pose, struck_parts(hit), theme.STRUCK, opacity=0.55)
            self._add("ghost", hit.pose, ghost, theme.GHOST, opacity=0.4)
            self._add("part", hit.pose, [_coated(hit.moving.part)], theme.WARNING, opacity=0.7)

    def _add(
        self, name: str, pose: Pose, parts: Sequence[Part], colour: theme.Colour, opacity: float
    ) -> None:
        for number, mesh in enumerate(merged_meshes([(pose, parts)]).values()):
            self._scene.add_mesh_simple(
                f"{self._name}/{name}_{number}",
                mesh.points,
                mesh.triangles,
                color=colour,
                opacity=opacity,
                cast_shadow=False,
            )


def struck_parts(hit: Hit) -> list[Part]:
    """Of walls, only the piece that is hit: one body may hold all those of a map."""
    body, part = hit.struck
    if body.kind is Kind.WALL:
        top = min(part.top, _WALL_HEIGHT)
        size, centre = (
            (*part.size[:2], top - part.bottom),
            (*part.centre[:2], (top + part.bottom) / 2),
        )
        return [_coated(dataclasses.replace(part, size=size, centre=centre))]
    return [_coated(part) for part in body.parts if part.collides]


def _coated(part: Part) -> Part:
    depth, width, height = part.size
    return dataclasses.replace(part, size=(depth + _COAT, width + _COAT, height + _COAT))
