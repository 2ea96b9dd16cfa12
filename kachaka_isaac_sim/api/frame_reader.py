"""Long polls of things that are rendered only when they are asked for."""

import asyncio
from collections.abc import Callable
from typing import Generic, NamedTuple, TypeVar

import grpc
from kachaka_api.generated import kachaka_api_pb2 as pb2

from kachaka_isaac_sim.api.link import Context, Link
from kachaka_isaac_sim.errors import UnavailableError
from kachaka_isaac_sim.robot import frames
from kachaka_isaac_sim.robot.cameras import CameraName

T = TypeVar("T")


class Frame(NamedTuple, Generic[T]):
    metadata: pb2.Metadata
    header: pb2.RosHeader
    content: T


class FrameReader:
    def __init__(self, link: Link) -> None:
        self._link, self._cameras = link, link.robot.cameras
        self._checked = False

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
        await self._link.read(self._cameras.exposure, request.metadata.cursor)
        cursor, exposure, content = await self._link.call(
            lambda: self._cameras.read(camera, develop)
        )
        header = self._link.header(exposure.time, frames.CAMERAS[camera])
        return Frame(pb2.Metadata(cursor=cursor), header, content)


async def fail_unavailable(context: Context, error: UnavailableError) -> None:
    # Not UNAVAILABLE, which clients take for a lost connection and retry.
    await context.abort(grpc.StatusCode.FAILED_PRECONDITION, str(error))
