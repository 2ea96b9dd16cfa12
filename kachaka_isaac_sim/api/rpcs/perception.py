"""What is computed from the front camera's frames."""

import asyncio
from functools import partial

from kachaka_api.generated import kachaka_api_pb2 as pb2

from kachaka_isaac_sim.api.frame_reader import FrameReader, fail_unavailable
from kachaka_isaac_sim.api.link import Context, Link
from kachaka_isaac_sim.errors import UnavailableError
from kachaka_isaac_sim.imaging.features import FeatureExtractor


class PerceptionRpcs:
    def __init__(self, link: Link) -> None:
        self._config, self._cameras = link.config.api, link.robot.cameras
        self._reader = FrameReader(link)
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
