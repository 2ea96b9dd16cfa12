"""Cameras and lights."""

import math
from typing import Any

import numpy as np
from pxr import Gf, UsdGeom, UsdLux

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.config.sensors import CameraConfig
from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.physics.isaac.hull import camera_axis, hull_depth
from kachaka_isaac_sim.physics.isaac.paths import OVERVIEW_CAMERA, ROOT, StagePaths
from kachaka_isaac_sim.physics.isaac.stage.prims import place, rotation
from kachaka_isaac_sim.scene.optics import FARTHEST

_DOME_INTENSITY = 1000.0  # at level 1
_APERTURE = 20.955  # USD's default width; only its ratio to the focal length counts
_PAST_TRIM = 0.005  # m
_BULB_RADIUS = 0.005  # m
_OVERVIEW_AWAY, _OVERVIEW_HEIGHT = 2.0, 1.9  # m


def add_dome_light(stage: Any, level: float) -> None:
    UsdLux.DomeLight.Define(stage, f"{ROOT}/dome_light").CreateIntensityAttr(
        level * _DOME_INTENSITY
    )


def add_robot_optics(stage: Any, paths: StagePaths, robot: str, config: Config) -> None:
    for name in ("front", "back", "tof"):
        camera: CameraConfig = getattr(config.cameras, name)
        clear = hull_depth(config.body, camera) + _PAST_TRIM
        _add_camera(stage, paths.camera(robot, name), camera, near=clear)
        if name != "tof":
            _add_torch(stage, paths.torch(robot, name), camera, clear + _BULB_RADIUS, config)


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
    x, y, z = (np.array(camera.position) + ahead * camera_axis(camera)).tolist()
    place(bulb.GetPrim(), (x, y, z), _aimed(camera.heading, camera.tilt))
