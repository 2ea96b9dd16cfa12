"""Sets an open stage up for a picture, and reads the picture's ids. It needs no Kit."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pxr import UsdGeom, UsdLux

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.geometry import Placed, Pose
from kachaka_isaac_sim.physics.engine import Shot
from kachaka_isaac_sim.physics.isaac.paths import StagePaths
from kachaka_isaac_sim.physics.isaac.stage.optics import torch_intensity
from kachaka_isaac_sim.physics.isaac.stage.prims import stand
from kachaka_isaac_sim.scene.world import World


class Studio:
    """A shot may lie in the past, so the looks leave their bodies and go where it says."""

    def __init__(self, stage: Any, world: World, config: Config) -> None:
        self._stage, self._config, self._paths = stage, config, StagePaths(world)
        self._shown: dict[str, Placed] = {}
        self._torches: dict[str, float] = {}

    def camera_path(self, shot: Shot) -> str:
        return self._paths.camera(shot.robot, self._camera_name(shot))

    def arrange(self, shot: Shot, torch: float | None) -> bool:
        """Whether anything changed. With no `torch`, the light stays as it is."""
        moved = {body: pose for body, pose in shot.poses.items() if self._shown.get(body) != pose}
        for body, pose in moved.items():
            self._put_look(body, pose, in_world=True)
        self._shown |= moved
        bulb = self._paths.torch(shot.robot, self._camera_name(shot))
        if torch is None or self._torches.get(bulb, 0.0) == torch:
            return bool(moved)
        self._torches[bulb] = torch
        light = UsdLux.SphereLight.Get(self._stage, bulb)
        light.GetIntensityAttr().Set(torch_intensity(self._config, torch))
        return True

    def follow_bodies(self) -> None:
        """Joins the looks to their bodies again, for a window."""
        for body in self._shown:
            self._put_look(body, Pose(), in_world=False)
        self._shown.clear()

    def body_indices(self, ids: NDArray[np.uint32], paths: Mapping[Any, str]) -> NDArray[np.int32]:
        """From each pixel's prim to its body. The keys of `paths` are numbers, or their digits."""
        bodies = {int(number): self._paths.body_index(path) for number, path in paths.items()}
        seen, places = np.unique(ids, return_inverse=True)
        indices = np.array([bodies.get(number, -1) for number in seen.tolist()], dtype=np.int32)
        return indices[places].reshape(ids.shape)

    def _camera_name(self, shot: Shot) -> str:
        names = ("front", "back", "tof")
        return next(name for name in names if getattr(self._config.cameras, name) == shot.camera)

    def _put_look(self, body: str, pose: Placed, in_world: bool) -> None:
        look = self._stage.GetPrimAtPath(self._paths.look(body))
        stand(look, pose)
        UsdGeom.Xformable(look).SetResetXformStack(in_world)
