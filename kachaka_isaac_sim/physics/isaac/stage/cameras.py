"""The stage's cameras and lights, and setting it up for a picture. None of it needs Kit."""

import itertools
import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pxr import Gf, UsdGeom, UsdLux

from kachaka_isaac_sim.config.schema import BodyConfig, Config
from kachaka_isaac_sim.config.sensors import CameraConfig
from kachaka_isaac_sim.geometry import Floats, Placed, Pose
from kachaka_isaac_sim.physics.engine import Shot
from kachaka_isaac_sim.physics.isaac.paths import OVERVIEW_CAMERA, ROOT, StagePaths
from kachaka_isaac_sim.physics.isaac.rays import hull_bounds
from kachaka_isaac_sim.physics.isaac.stage.prims import place, rotation, stand
from kachaka_isaac_sim.scene.body import Kind
from kachaka_isaac_sim.scene.optics import FARTHEST
from kachaka_isaac_sim.scene.sorting.plan import SortingCell
from kachaka_isaac_sim.scene.world import World

_NEAR = 0.01  # m
_DOME_INTENSITY = 1000.0  # at level 1
_APERTURE = 20.955  # USD's default width; only its ratio to the focal length counts
_PAST_TRIM = 0.005  # m
_BULB_RADIUS = 0.005  # m
_OVERVIEW_AWAY, _OVERVIEW_HEIGHT = 2.0, 1.9  # m


def add_dome_light(stage: Any, level: float) -> None:
    UsdLux.DomeLight.Define(stage, f"{ROOT}/dome_light").CreateIntensityAttr(
        level * _DOME_INTENSITY
    )


def add_robot_cameras(stage: Any, paths: StagePaths, robot: str, config: Config) -> None:
    for name in ("front", "back", "tof"):
        camera: CameraConfig = getattr(config.cameras, name)
        clear = _hull_depth(config.body, camera) + _PAST_TRIM
        _add_camera(stage, paths.camera(robot, name), camera, near=clear)
        if name != "tof":
            _add_torch(stage, paths.torch(robot, name), camera, clear + _BULB_RADIUS, config)


def add_portal_cameras(stage: Any, paths: StagePaths, cell: SortingCell) -> None:
    for name, camera in cell.cameras().items():
        _add_camera(stage, paths.camera(cell.id, name), camera, near=_NEAR)


def add_overview_camera(stage: Any, subject: Pose) -> None:
    """For a window: under the ceiling, looking down at the robot from behind."""
    x, y, yaw = subject.ahead(-_OVERVIEW_AWAY)
    camera = UsdGeom.Camera.Define(stage, OVERVIEW_CAMERA)
    camera.CreateFocalLengthAttr(_APERTURE / 2)
    camera.CreateClippingRangeAttr(Gf.Vec2f(0.05, FARTHEST))
    turn = _aimed(yaw, -math.atan2(_OVERVIEW_HEIGHT, 2 * _OVERVIEW_AWAY))
    place(camera.GetPrim(), (x, y, _OVERVIEW_HEIGHT), turn)


def torch_intensity(config: Config, level: float) -> float:
    """At which the bulb lights a wall at `half_distance` as the config says."""
    torch = config.torch
    return (
        level * _DOME_INTENSITY * torch.brightness / 2 * (torch.half_distance / _BULB_RADIUS) ** 2
    )


def _aimed(heading: float, tilt: float) -> Any:
    """USD's cameras and lights look along their -z, with y up."""
    return rotation((math.pi / 2 + tilt, 0.0, heading - math.pi / 2))


def _add_camera(stage: Any, path: str, camera: CameraConfig, near: float) -> None:
    (width, height), (focal_x, focal_y), (x, y) = camera.size, camera.focal, camera.centre
    focal_length = _APERTURE * focal_x / width
    lens = UsdGeom.Camera.Define(stage, path)
    lens.CreateFocalLengthAttr(focal_length)
    lens.CreateHorizontalApertureAttr(_APERTURE)
    lens.CreateVerticalApertureAttr(focal_length * height / focal_y)
    # Pixel centres have whole coordinates, so the image's edges lie half a pixel outside.
    lens.CreateHorizontalApertureOffsetAttr(focal_length * (width / 2 - x - 0.5) / focal_x)
    lens.CreateVerticalApertureOffsetAttr(focal_length * (y + 0.5 - height / 2) / focal_y)
    lens.CreateClippingRangeAttr(Gf.Vec2f(near, FARTHEST))
    place(lens.GetPrim(), camera.position, _aimed(camera.heading, camera.tilt))


def _add_torch(stage: Any, path: str, camera: CameraConfig, ahead: float, config: Config) -> None:
    bulb = UsdLux.SphereLight.Define(stage, path)
    bulb.CreateRadiusAttr(_BULB_RADIUS)
    bulb.CreateIntensityAttr(0.0)
    bulb.CreateColorAttr(Gf.Vec3f(*config.torch.colour))
    beam = UsdLux.ShapingAPI.Apply(bulb.GetPrim())
    beam.CreateShapingConeAngleAttr(math.degrees(config.torch.beam_angle))
    beam.CreateShapingConeSoftnessAttr(0.5)
    x, y, z = (np.array(camera.position) + ahead * _camera_axis(camera)).tolist()
    place(bulb.GetPrim(), (x, y, z), _aimed(camera.heading, camera.tilt))


def _camera_axis(camera: CameraConfig) -> Floats:
    level = math.cos(camera.tilt)
    heading = np.array([math.cos(camera.heading), math.sin(camera.heading)])
    return np.append(level * heading, math.sin(camera.tilt))


def _hull_depth(body: BodyConfig, camera: CameraConfig) -> float:
    """How far the hull reaches along a camera's axis."""
    corners = np.array(list(itertools.product(*hull_bounds(body).T)))
    return max(float(((corners - camera.position) @ _camera_axis(camera)).max()), 0.0)


class CameraStage:
    """The looks leave their bodies, and go where a shot or a window wants them.

    A shot may lie in the past, and PhysX never tells the stage where a scripted body was put.
    """

    def __init__(self, stage: Any, world: World, config: Config) -> None:
        self._stage, self._config, self._paths = stage, config, StagePaths(world)
        self._shown: dict[str, Placed] = {}
        self._torches: dict[str, float] = {}
        self.movable = {body.name for body in world.bodies if body.can_move}
        self._robots = [robot.name for robot in world.bodies_of(Kind.ROBOT)]
        self._rigs: dict[tuple[str | None, CameraConfig], tuple[str, str]] = {
            (robot, getattr(config.cameras, name)): (
                self._paths.camera(robot, name),
                self._paths.torch(robot, name),
            )
            for robot in self._robots
            for name in ("tof", "back", "front")
        }
        if cell := world.cell:  # its cameras have no torches, and are never asked for light
            for name, camera in cell.cameras().items():
                self._rigs[cell.id, camera] = self._paths.camera(cell.id, name), ""

    def camera_path(self, shot: Shot) -> str:
        return self._rig(shot)[0]

    def arrange(self, shot: Shot, torch: float | None) -> bool:
        """Whether anything changed. With no `torch`, the light stays as it is."""
        moved, bulb = self.show(shot.poses), self._rig(shot)[1]
        if torch is None or self._torches.get(bulb, 0.0) == torch:
            return moved
        self._torches[bulb] = torch
        light = UsdLux.SphereLight.Get(self._stage, bulb)
        light.GetIntensityAttr().Set(torch_intensity(self._config, torch))
        return True

    def show(self, poses: Mapping[str, Placed]) -> bool:
        """Whether anything moved."""
        moved = {
            body: pose
            for body, pose in poses.items()
            if body in self.movable and self._shown.get(body) != pose
        }
        for body, pose in moved.items():
            look = self._stage.GetPrimAtPath(self._paths.look(body))
            stand(look, pose)
            UsdGeom.Xformable(look).SetResetXformStack(True)
        self._shown |= moved
        return bool(moved)

    def adopt(self, world: World) -> None:
        """One with the same moving bodies."""
        self._paths = StagePaths(world)

    def body_indices(self, ids: NDArray[np.uint32], paths: Mapping[Any, str]) -> NDArray[np.int32]:
        """From each pixel's prim to its body. The keys of `paths` are numbers, or their digits."""
        bodies = {int(number): self._paths.body_index(path) for number, path in paths.items()}
        seen, places = np.unique(ids, return_inverse=True)
        indices = np.array([bodies.get(number, -1) for number in seen.tolist()], dtype=np.int32)
        return indices[places].reshape(ids.shape)

    def _rig(self, shot: Shot) -> tuple[str, str]:
        """The paths of a shot's camera and torch. Those that the stage lacks are added to it."""
        mount, camera = key = shot.mount, shot.camera
        if key not in self._rigs:
            parent = ROOT if mount is None else self._paths.look(mount)
            path = f"{parent}/mounted_{len(self._rigs)}"
            clear = _hull_depth(self._config.body, camera) if mount in self._robots else 0.0
            self._rigs[key] = lens, bulb = f"{path}_camera", f"{path}_torch"
            _add_camera(self._stage, lens, camera, near=clear + _NEAR)
            _add_torch(self._stage, bulb, camera, clear + _NEAR, self._config)
        return self._rigs[key]
