"""The `Renderer` protocol on MuJoCo's OpenGL renderer."""

import math
from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.config.sensors import CameraConfig
from kachaka_isaac_sim.geometry import Placed, rotation_matrix
from kachaka_isaac_sim.physics.engine import Shot
from kachaka_isaac_sim.physics.mujoco import gl
from kachaka_isaac_sim.physics.mujoco.geoms import move_mocap
from kachaka_isaac_sim.physics.mujoco.visual_model import build_visual_model
from kachaka_isaac_sim.scene.body import Kind
from kachaka_isaac_sim.scene.optics import (
    FARTHEST,
    Window,
    cropped,
    facing,
    looked_up,
    off_axis_angles,
    range_per_depth,
)
from kachaka_isaac_sim.scene.world import World

_NEAR = 0.01  # m
_SHOWN_GROUP, _HIDDEN_GROUP = 0, 5
_BEAM_EDGE = 0.5  # share of the beam's angle over which it fades


class MujocoRenderer:
    """Use it, and close it, on the thread that made it."""

    def __init__(self, world: World, config: Config) -> None:
        self._config, cameras = config, config.cameras
        width, height = map(max, cameras.front.size, cameras.back.size, cameras.tof.size)
        self._gl = gl.create_context(width, height)
        self._gl.make_current()
        self._model = model = build_visual_model(world, config, width, height)
        self._data = mujoco.MjData(model)
        mujoco.mj_forward(model, self._data)
        self._world = world
        self._mocaps = {b.name: model.body(b.name).mocapid[0] for b in world.bodies if b.can_move}
        self._robots: dict[str | None, int] = {
            robot.name: model.body(robot.name).id for robot in world.bodies_of(Kind.ROBOT)
        }
        self._scene = mujoco.MjvScene(model, maxgeom=model.ngeom + 1)
        self._options, self._any_camera = mujoco.MjvOption(), mujoco.MjvCamera()
        for flag in ("SHADOW", "REFLECTION", "SKYBOX", "HAZE"):
            self._scene.flags[getattr(mujoco.mjtRndFlag, f"mjRND_{flag}")] = False
        self._context = mujoco.MjrContext(model, mujoco.mjtFontScale.mjFONTSCALE_50)
        self._context.readDepthMap = mujoco.mjtDepthMap.mjDEPTH_ZEROFAR
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._context)
        self._arranged: tuple[str | None, dict[str, Placed]] | None = None
        self._beams: dict[CameraConfig, NDArray[np.float32]] = {}

    def colour(self, shot: Shot, torch: float) -> NDArray[np.uint8]:
        dome = self._config.cameras.dome_light
        pixels, depth = self._draw(shot, as_ids=False, with_depth=torch > 0)
        if not torch and dome == 1:
            return np.ascontiguousarray(pixels)
        # OpenGL lights vertices, and a wall has four. So the torch is worked out for each pixel,
        # which is exact for a lamp at the camera: no shadow of its own can be seen from there.
        light = dome + self._torchlight(shot.camera, depth, torch) if torch else np.float32(dome)
        return np.minimum(pixels * light, 255).astype(np.uint8)

    def depth(self, shot: Shot) -> NDArray[np.float32]:
        return self._draw(shot, as_ids=True, with_depth=True)[1]

    def instances(
        self, shot: Shot, window: Window
    ) -> tuple[NDArray[np.signedinteger], NDArray[np.float32]]:
        shot = shot._replace(camera=cropped(shot.camera, window))
        pixels, depth = self._draw(shot, as_ids=True, with_depth=True)
        # A pixel's colour is one more than its geom's place among those that are shown.
        shown = self._model.geom_bodyid[self._model.geom_group == _SHOWN_GROUP]
        bodies = np.concatenate(([0], shown)).astype(np.int32) - 1
        colours = np.ascontiguousarray(pixels[..., 0])
        if len(bodies) > 256:
            colours = colours + (pixels[..., 1].astype(np.int32) << 8)
        return looked_up(bodies, colours), depth

    def close(self) -> None:
        self._gl.make_current()
        self._context.free()
        self._gl.free()

    def _draw(
        self, shot: Shot, as_ids: bool, with_depth: bool
    ) -> tuple[NDArray[np.uint8], NDArray[np.float32]]:
        self.arrange(shot, as_ids)
        width, height = shot.camera.size
        pixels = np.empty((height, width, 3), dtype=np.uint8)
        depth = np.empty((height, width) if with_depth else (0, 0), dtype=np.float32)
        self.read_into(pixels, depth if with_depth else None)
        # The buffer holds 1 at the near plane and 0 at the far one, linear in 1 / depth.
        depth *= np.float32(1 / _NEAR - 1 / FARTHEST)
        depth += np.float32(1 / FARTHEST)
        return pixels[::-1], np.reciprocal(depth, out=depth)[::-1]

    def read_into(self, pixels: NDArray[np.uint8], depth: NDArray[np.float32] | None) -> None:
        """Draws what was arranged. The rows run upward."""
        viewport = mujoco.MjrRect(0, 0, pixels.shape[1], pixels.shape[0])
        self._gl.make_current()
        room = self._context.offWidth, self._context.offHeight
        if viewport.width > room[0] or viewport.height > room[1]:  # larger than a robot's cameras
            size = max(viewport.width, room[0]), max(viewport.height, room[1])
            mujoco.mjr_resizeOffscreen(*size, self._context)
            mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._context)
        mujoco.mjr_render(viewport, self._scene, self._context)
        mujoco.mjr_readPixels(pixels, depth, viewport, self._context)

    def arrange(self, shot: Shot, as_ids: bool) -> None:
        model, data, flags = self._model, self._data, self._scene.flags
        flags[mujoco.mjtRndFlag.mjRND_SEGMENT] = flags[mujoco.mjtRndFlag.mjRND_IDCOLOR] = as_ids
        if self._arranged != (shot.mount, shot.poses):  # one instant's pictures share a scene
            self._arranged = shot.mount, dict(shot.poses)
            for name, mocap in self._mocaps.items():
                if name in shot.poses:
                    move_mocap(data, mocap, shot.poses[name])
            own = model.geom_bodyid == self._robots.get(shot.mount, -1)
            model.geom_group[:] = np.where(own, _HIDDEN_GROUP, _SHOWN_GROUP)
            mujoco.mj_kinematics(model, data)
            everything = mujoco.mjtCatBit.mjCAT_ALL
            mujoco.mjv_updateScene(
                model, data, self._options, None, self._any_camera, everything, self._scene
            )
        for eye in self._scene.camera:
            _aim(eye, shot.mount_pose(self._world), shot.camera)

    def _torchlight(
        self, camera: CameraConfig, depth: NDArray[np.float32], level: float
    ) -> NDArray[np.float32]:
        torch = self._config.torch
        if camera not in self._beams:
            inside = (1 - off_axis_angles(camera) / torch.beam_angle) / _BEAM_EDGE
            fade = np.sin(np.clip(inside, 0, 1) * math.pi / 2) ** 2
            beam = torch.brightness * fade[..., np.newaxis] * torch.colour
            self._beams[camera] = beam.astype(np.float32)
        reach = depth * range_per_depth(camera) / np.float32(torch.half_distance)
        # The root stands in for the light that a room scatters onto what is lit at a slant.
        strength = level * np.sqrt(facing(camera, depth)) / (1 + reach * reach)
        return np.asarray(self._beams[camera] * strength[..., np.newaxis])


def _aim(eye: Any, mount: Placed, camera: CameraConfig) -> None:
    turn = rotation_matrix(mount.orientation)
    cos, sin = math.cos(camera.heading), math.sin(camera.heading)
    level, rise = math.cos(camera.tilt), math.sin(camera.tilt)
    eye.pos = turn @ camera.position + mount.position
    eye.forward = turn @ (level * cos, level * sin, rise)
    eye.up = turn @ (-rise * cos, -rise * sin, level)
    (width, height), (focal_x, focal_y), (centre_x, centre_y) = (
        camera.size,
        camera.focal,
        camera.centre,
    )
    eye.frustum_near, eye.frustum_far = _NEAR, FARTHEST
    # Pixel centres have whole coordinates, so the image's edges lie half a pixel outside.
    eye.frustum_top = _NEAR * (centre_y + 0.5) / focal_y
    eye.frustum_bottom = _NEAR * (centre_y + 0.5 - height) / focal_y
    eye.frustum_center = _NEAR * (width / 2 - centre_x - 0.5) / focal_x
    eye.frustum_width = _NEAR * width / 2 / focal_x
