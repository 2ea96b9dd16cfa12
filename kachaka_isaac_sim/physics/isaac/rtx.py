"""The `Renderer` protocol on Isaac Sim's RTX cameras."""

from typing import Any, Literal

import numpy as np
from isaacsim.core.rendering_manager import RenderingManager
from isaacsim.sensors.experimental.rtx import CameraSensor, RtxCamera
from numpy.typing import NDArray
from pxr import Gf

from kachaka_isaac_sim.config.sensors import CameraConfig
from kachaka_isaac_sim.errors import UnavailableError
from kachaka_isaac_sim.physics.engine import Shot
from kachaka_isaac_sim.physics.isaac.stage.cameras import CameraStage
from kachaka_isaac_sim.scene.optics import FARTHEST, Window

_Product = Literal["rgb", "distance_to_image_plane", "instance_id_segmentation"]

_FRAMES_TO_SETTLE = 3  # after a change, for it to reach the annotators
_FRAMES_TO_WARM_UP = 300  # at most, for a new camera's first picture
_LENS = "omni:lensdistortion:opencvPinhole"


class RtxRenderer:
    def __init__(self, cameras: CameraStage) -> None:
        self._cameras = cameras
        self._sensors: dict[str, CameraSensor] = {}
        self._is_stale = False

    def colour(self, shot: Shot, torch: float) -> NDArray[np.uint8]:
        return np.ascontiguousarray(self._take(shot, "rgb", torch)[0], dtype=np.uint8)

    def depth(self, shot: Shot) -> NDArray[np.float32]:
        depth = self._take(shot, "distance_to_image_plane")[0][..., 0]
        return np.where(depth > 0, np.minimum(depth, FARTHEST), FARTHEST).astype(np.float32)

    def instances(
        self, shot: Shot, window: Window
    ) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
        ids, info = self._take(shot, "instance_id_segmentation")
        bodies = self._cameras.body_indices(ids[..., 0], info["idToLabels"])
        return bodies[window], self.depth(shot)[window]

    def invalidate(self) -> None:
        """The stage has changed, so the last frame will not do."""
        self._is_stale = True

    def close(self) -> None:
        for sensor in self._sensors.values():
            sensor.detach_annotators(sensor.annotators)
        self._sensors.clear()

    def _take(self, shot: Shot, product: _Product, torch: float | None = None) -> tuple[Any, Any]:
        """A Replicator step would stop the timeline, so the frames come from plain redraws."""
        path = self._cameras.camera_path(shot)
        if path not in self._sensors:
            self._sensors[path], self._is_stale = _sensor(path, shot.camera), True
        if self._cameras.arrange(shot, torch) or self._is_stale:
            self._is_stale = False
            for _ in range(_FRAMES_TO_SETTLE):
                RenderingManager.render()
        for _ in range(_FRAMES_TO_WARM_UP):
            pixels, info = self._sensors[path].get_data(product)
            if pixels is not None:
                return pixels.numpy(), info
            RenderingManager.render()
        raise UnavailableError(
            f"RTX gave no picture for {path}; run kachaka-sim doctor --engine isaac"
        )


def _sensor(path: str, camera: CameraConfig) -> CameraSensor:
    """A sensor forces square pixels on a plain USD camera, so this one gets a calibrated lens."""
    (width, height), (focal_x, focal_y), (x, y) = camera.size, camera.focal, camera.centre
    lens = RtxCamera(
        path,
        tick_rate=0.0,  # with every redraw
        schemas=["OmniLensDistortionOpenCvPinholeAPI"],
        attributes={
            "omni:lensdistortion:model": "opencvPinhole",
            f"{_LENS}:imageSize": Gf.Vec2i(width, height),
            f"{_LENS}:fx": focal_x,
            f"{_LENS}:fy": focal_y,
            f"{_LENS}:cx": x + 0.5,
            f"{_LENS}:cy": y + 0.5,
        },
        reset_xform_op_properties=False,
    )
    sensor = CameraSensor(
        lens,
        resolution=(height, width),
        annotators=["rgb", "distance_to_image_plane", "instance_id_segmentation"],
    )
    product = sensor.render_product.GetPrim()  # each has its own anti-aliasing, DLSS by default
    product.ApplyAPI("OmniRtxPostDebugSettingsAPI_1")
    smoothing = product.GetAttribute("omni:rtx:post:aa:op")
    if smoothing and smoothing.Get() != "none":  # which the sensor chooses for a small picture
        smoothing.Set("fxaa")
    return sensor
