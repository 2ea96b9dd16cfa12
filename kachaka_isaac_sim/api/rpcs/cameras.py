"""The front, back and ToF cameras."""

import asyncio
from functools import partial
from typing import Any, Literal

import numpy as np
from kachaka_api.generated import kachaka_api_pb2 as pb2
from numpy.typing import NDArray

from kachaka_isaac_sim.api.frame_reader import FrameReader
from kachaka_isaac_sim.api.link import Context, Link
from kachaka_isaac_sim.feeds import Feed
from kachaka_isaac_sim.imaging import compression
from kachaka_isaac_sim.optics import camera_matrices
from kachaka_isaac_sim.robot import frames
from kachaka_isaac_sim.robot.cameras import CameraName

_Side = Literal["front", "back"]


class CameraRpcs:
    def __init__(self, link: Link) -> None:
        self._link, self._cameras, self._reader = link, link.robot.cameras, FrameReader(link)
        self._settings = Feed(link.config.cameras)

        self.get_front_camera_ros_camera_info = partial(
            self._info, "front", pb2.GetFrontCameraRosCameraInfoResponse
        )
        self.get_back_camera_ros_camera_info = partial(
            self._info, "back", pb2.GetBackCameraRosCameraInfoResponse
        )
        self.get_tof_camera_ros_camera_info = partial(
            self._info, "tof", pb2.GetTofCameraRosCameraInfoResponse
        )
        self.get_front_camera_ros_image = partial(
            self._raw, "front", pb2.GetFrontCameraRosImageResponse
        )
        self.get_back_camera_ros_image = partial(
            self._raw, "back", pb2.GetBackCameraRosImageResponse
        )
        self.get_front_camera_ros_compressed_image = partial(
            self._jpeg, "front", pb2.GetFrontCameraRosCompressedImageResponse
        )
        self.get_back_camera_ros_compressed_image = partial(
            self._jpeg, "back", pb2.GetBackCameraRosCompressedImageResponse
        )

    async def get_tof_camera_ros_image(
        self, request: pb2.GetRequest, context: Context
    ) -> pb2.GetTofCameraRosImageResponse:
        metadata, header, depth = await self._reader.read(
            "tof", self._cameras.depth, request, context
        )
        if depth is None:
            return pb2.GetTofCameraRosImageResponse(metadata=metadata, is_available=False)
        image = _image(header, depth.astype("<u2"), compression.DEPTH_ENCODING)
        return pb2.GetTofCameraRosImageResponse(metadata=metadata, image=image, is_available=True)

    async def get_tof_camera_ros_compressed_image(
        self, request: pb2.GetRequest, context: Context
    ) -> pb2.GetTofCameraRosCompressedImageResponse:
        metadata, header, depth = await self._reader.read(
            "tof", self._cameras.depth, request, context
        )
        if depth is None:
            return pb2.GetTofCameraRosCompressedImageResponse(metadata=metadata, is_available=False)
        data = await asyncio.to_thread(compression.compress_depth, depth)
        image = pb2.RosCompressedImage(header=header, format=compression.DEPTH_FORMAT, data=data)
        return pb2.GetTofCameraRosCompressedImageResponse(
            metadata=metadata, image=image, is_available=True
        )

    async def _info(
        self, name: CameraName, reply: Any, request: pb2.GetRequest, context: Context
    ) -> Any:
        await self._reader.require_cameras(context)
        metadata, settings = await self._link.poll(self._settings, request)
        camera = getattr(settings, name)
        info = pb2.RosCameraInfo(
            header=self._link.header(self._cameras.exposure.value.time, frames.CAMERAS[name]),
            width=camera.size[0],
            height=camera.size[1],
            distortion_model="plumb_bob",
            **camera_matrices(camera)._asdict(),
        )
        return reply(metadata=metadata, camera_info=info)

    async def _raw(self, side: _Side, reply: Any, request: pb2.GetRequest, context: Context) -> Any:
        metadata, header, pixels = await self._reader.read(
            side, partial(self._cameras.colour, side), request, context
        )
        return reply(metadata=metadata, image=_image(header, pixels, compression.COLOUR_ENCODING))

    async def _jpeg(
        self, side: _Side, reply: Any, request: pb2.GetRequest, context: Context
    ) -> Any:
        metadata, header, pixels = await self._reader.read(
            side, partial(self._cameras.colour, side), request, context
        )
        quality = self._settings.value.jpeg_quality
        data = await asyncio.to_thread(compression.compress_colour, pixels, quality)
        image = pb2.RosCompressedImage(header=header, format=compression.COLOUR_FORMAT, data=data)
        return reply(metadata=metadata, image=image)


def _image(header: pb2.RosHeader, pixels: NDArray[np.generic], encoding: str) -> pb2.RosImage:
    return pb2.RosImage(
        header=header,
        height=pixels.shape[0],
        width=pixels.shape[1],
        encoding=encoding,
        step=pixels[0].nbytes,
        data=pixels.tobytes(),
    )
