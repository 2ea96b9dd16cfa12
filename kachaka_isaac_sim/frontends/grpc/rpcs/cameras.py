"""The cameras' frames, which are rendered on demand, and what is detected in them."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import Any, Generic, Literal, NamedTuple, TypeVar

import grpc
import numpy as np
from numpy.typing import NDArray

from kachaka_isaac_sim.api import pb2
from kachaka_isaac_sim.errors import UnavailableError
from kachaka_isaac_sim.feeds import Feed
from kachaka_isaac_sim.firmware import frames
from kachaka_isaac_sim.frontends.grpc.endpoint import Context, Endpoint
from kachaka_isaac_sim.frontends.imaging import compression
from kachaka_isaac_sim.frontends.imaging.features import FeatureExtractor
from kachaka_isaac_sim.scene.optics import camera_matrices
from kachaka_isaac_sim.systems.robot.cameras import CameraName

T = TypeVar("T")

_Side = Literal["front", "back"]


class Frame(NamedTuple, Generic[T]):
    metadata: pb2.Metadata
    header: pb2.RosHeader
    content: T


class FrameReader:
    def __init__(self, endpoint: Endpoint, analysed: bool = False) -> None:
        """`analysed`: it reads only the frames that the detector looks at."""
        self._endpoint, self._cameras = endpoint, endpoint.hardware.cameras
        self._analysed, self._checked = analysed, False

    async def require_cameras(self, context: Context) -> None:
        if not self._checked:
            try:
                await asyncio.to_thread(self._cameras.check)
            except UnavailableError as error:
                await fail_unavailable(context, error)
            self._checked = True

    async def read(
        self,
        camera: CameraName,
        develop: Callable[[], T],
        request: pb2.GetRequest,
        context: Context,
    ) -> Frame[T]:
        """Wait for an exposure that the caller has not had, then `develop` the newest."""
        await self.require_cameras(context)
        feed = self._cameras.analysed if self._analysed else self._cameras.exposure
        await self._endpoint.read(feed, request.metadata.cursor)
        cursor, exposure, content = await self._endpoint.call_async(
            lambda: self._cameras.read(camera, develop, self._analysed)
        )
        header = self._endpoint.header(exposure.time, frames.CAMERAS[camera])
        return Frame(pb2.Metadata(cursor=cursor), header, content)


async def fail_unavailable(context: Context, error: UnavailableError) -> None:
    # Not UNAVAILABLE, which clients take for a lost connection and retry.
    await context.abort(grpc.StatusCode.FAILED_PRECONDITION, str(error))


class CameraRpcs:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint, self._cameras, self._reader = (
            endpoint,
            endpoint.hardware.cameras,
            FrameReader(endpoint),
        )
        self._settings = Feed(endpoint.config.cameras)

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
        metadata, settings = await self._endpoint.poll(self._settings, request)
        camera = getattr(settings, name)
        info = pb2.RosCameraInfo(
            header=self._endpoint.header(self._cameras.exposure.value.time, frames.CAMERAS[name]),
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


class PerceptionRpcs:
    def __init__(self, endpoint: Endpoint) -> None:
        self._config, self._cameras = endpoint.config.api, endpoint.hardware.cameras
        self._reader = FrameReader(endpoint, analysed=True)
        self._extractor = FeatureExtractor(self._config.detection_weights)
        self._turn = asyncio.Lock()  # callers wait here, not in the threads that all RPCs share

    async def get_object_detection(
        self, request: pb2.GetRequest, context: Context
    ) -> pb2.GetObjectDetectionResponse:
        metadata, header, detections = await self._reader.read(
            "front", self._cameras.detections, request, context
        )
        objects = [
            pb2.ObjectDetection(
                label=each.label,
                roi=pb2.RegionOfInterest(
                    x_offset=each.x, y_offset=each.y, width=each.width, height=each.height
                ),
                score=each.score,
                distance_median=each.distance,
            )
            for each in detections
        ]
        return pb2.GetObjectDetectionResponse(metadata=metadata, header=header, objects=objects)

    async def get_object_detection_features(
        self, request: pb2.GetRequest, context: Context
    ) -> pb2.GetObjectDetectionFeaturesResponse:
        if not self._config.detection_features:
            metadata, header, _ = await self._reader.read("front", list, request, context)
            return pb2.GetObjectDetectionFeaturesResponse(metadata=metadata, header=header)
        await self._reader.require_cameras(context)
        try:
            async with self._turn:  # before the frame is taken, which would age in a download
                await asyncio.to_thread(self._extractor.load)
            metadata, header, pixels = await self._reader.read(
                "front", partial(self._cameras.colour, "front"), request, context
            )
            async with self._turn:
                maps = await asyncio.to_thread(self._extractor.extract, pixels)
        except UnavailableError as error:
            await fail_unavailable(context, error)
        features = [
            pb2.ObjectDetectionFeatures(name=name, shape=values.shape, data=values.ravel().tolist())
            for name, values in maps.items()
        ]
        return pb2.GetObjectDetectionFeaturesResponse(
            metadata=metadata, header=header, features=features
        )
