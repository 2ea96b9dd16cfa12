"""Maps."""

import asyncio
import functools

from kachaka_api.generated import kachaka_api_pb2 as pb2

from kachaka_isaac_sim.api.link import Context, Link
from kachaka_isaac_sim.world.map_image import encode_png
from kachaka_isaac_sim.world.occupancy import OccupancyMap


class MapRpcs:
    def __init__(self, link: Link) -> None:
        self._link = link

    async def get_png_map(self, request: pb2.GetRequest, _: Context) -> pb2.GetPngMapResponse:
        metadata, occupancy = await self._link.poll(self._link.robot.memory.map, request)
        message = await asyncio.to_thread(_map_message, occupancy)
        return pb2.GetPngMapResponse(metadata=metadata, map=message)


@functools.lru_cache(maxsize=2)
def _map_message(occupancy: OccupancyMap) -> pb2.Map:
    height, width = occupancy.cells.shape
    return pb2.Map(
        data=encode_png(occupancy),
        name=occupancy.name,
        resolution=occupancy.resolution,
        width=width,
        height=height,
        origin=pb2.Pose(x=occupancy.origin[0], y=occupancy.origin[1]),
    )
