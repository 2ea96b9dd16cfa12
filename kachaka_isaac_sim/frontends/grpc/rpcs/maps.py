"""The maps: those that the run began with, and the imported ones."""

import asyncio
import functools
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from typing import TypeVar

from kachaka_isaac_sim.api import pb2
from kachaka_isaac_sim.error_codes import ErrorCode, RobotError, require_within, validate_pose
from kachaka_isaac_sim.errors import InputError, TooLargeError
from kachaka_isaac_sim.frontends.grpc.endpoint import Context, Endpoint, refusal, to_result
from kachaka_isaac_sim.frontends.grpc.messages import pose_from_message
from kachaka_isaac_sim.scene.body import Kind
from kachaka_isaac_sim.scene.files import bundle, fields
from kachaka_isaac_sim.scene.files.bundle import MapStore
from kachaka_isaac_sim.scene.map_world import build_site_world
from kachaka_isaac_sim.scene.maps.image import decode_cells, encode_png
from kachaka_isaac_sim.scene.maps.occupancy import OccupancyMap
from kachaka_isaac_sim.scene.site import Site, charger_location
from kachaka_isaac_sim.scene.world import World
from kachaka_isaac_sim.sim.controls.maps import switch_map

Chunk = TypeVar("Chunk", pb2.ImportMapRequest, pb2.ImportImageAsMapRequest)

MAX_UPLOAD_BYTES = 32_000_000
_MAX_PNG_BYTES = 4_000_000  # gRPC clients refuse a larger reply
_EXPORT_CHUNK = 1_000_000  # bytes


class MapRpcs:
    def __init__(self, endpoint: Endpoint, store: MapStore) -> None:
        self._endpoint, self._store, self._memory = endpoint, store, endpoint.base.memory

    @property
    def _levels(self) -> dict[str, Site]:
        return {level.site.id: level.site for level in self._endpoint.simulation.first_world.levels}

    async def get_png_map(self, request: pb2.GetRequest, _: Context) -> pb2.GetPngMapResponse:
        cursor, is_loaded = self._memory.is_loaded.latest
        while not is_loaded:  # a read of what does not exist yet waits for it
            cursor, is_loaded = await self._endpoint.read(self._memory.is_loaded, cursor)
        metadata, occupancy = await self._endpoint.poll(self._memory.map, request)
        message = await asyncio.to_thread(_map_message, occupancy)
        return pb2.GetPngMapResponse(metadata=metadata, map=message)

    async def get_map_list(self, request: pb2.GetRequest, _: Context) -> pb2.GetMapListResponse:
        metadata, stored = await self._endpoint.poll(self._store.names, request)
        names = {map_id: site.map.name for map_id, site in self._levels.items()} | stored
        entries = [pb2.MapListEntry(id=map_id, name=name) for map_id, name in names.items()]
        return pb2.GetMapListResponse(metadata=metadata, map_list_entries=entries)

    async def get_current_map_id(
        self, request: pb2.GetRequest, _: Context
    ) -> pb2.GetCurrentMapIdResponse:
        metadata, map_id = await self._endpoint.poll(self._memory.listing.map_id, request)
        return pb2.GetCurrentMapIdResponse(metadata=metadata, id=map_id)

    async def load_map_preview(
        self, request: pb2.LoadMapPreviewRequest, _: Context
    ) -> pb2.LoadMapPreviewResponse:
        try:
            site = await asyncio.to_thread(self._site, request.map_id)
        except RobotError as error:
            return pb2.LoadMapPreviewResponse(result=refusal("LoadMapPreview", error))
        message = await asyncio.to_thread(_map_message, site.map)
        return pb2.LoadMapPreviewResponse(result=to_result(None), map=message)

    async def switch_map(self, request: pb2.SwitchMapRequest, _: Context) -> pb2.SwitchMapResponse:
        try:
            world = await asyncio.to_thread(lambda: self._world(self._site(request.map_id)))
        except RobotError as error:
            return pb2.SwitchMapResponse(result=refusal("SwitchMap", error))
        pose = pose_from_message(request.initial_pose) if request.HasField("initial_pose") else None
        keep_shelf = request.inherit_docking_state_and_docked_shelf
        switch = switch_map(world, request.map_id, pose, keep_shelf)
        return pb2.SwitchMapResponse(result=await self._endpoint.result_of(switch))

    async def export_map(
        self, request: pb2.ExportMapRequest, _: Context
    ) -> AsyncIterator[pb2.ExportMapResponse]:
        def current_site() -> Site:
            if self._endpoint.firmware.commands.moving:
                raise RobotError(ErrorCode.EXPORT_FAILED)
            return self._memory.site()

        data, result = b"", to_result(None)
        try:
            site = await self._endpoint.call_async(current_site)
            if request.map_id != site.id:
                taught = await asyncio.to_thread(self._site, request.map_id)
                site = await self._endpoint.call_async(lambda: self._memory.with_registered(taught))
            data = await asyncio.to_thread(bundle.encode_bundle, site)
        except RobotError as error:
            result = refusal("ExportMap", error)
        reply = pb2.ExportMapResponse
        for start in range(0, len(data), _EXPORT_CHUNK):
            chunk = data[start : start + _EXPORT_CHUNK]
            yield reply(middle_of_stream=reply.MiddleOfStream(data=chunk))
        yield reply(end_of_stream=reply.EndOfStream(result=result))

    async def import_map(
        self, chunks: AsyncIterator[pb2.ImportMapRequest], _: Context
    ) -> pb2.ImportMapResponse:
        try:
            with _map_errors():
                data, _settings = await _receive(chunks, pb2.ImportMapRequest())
                site = await asyncio.to_thread(bundle.decode_bundle, data, "")
                map_id = await asyncio.to_thread(self._keep, site)
        except RobotError as error:
            return pb2.ImportMapResponse(result=refusal("ImportMap", error))
        return pb2.ImportMapResponse(result=to_result(None), map_id=map_id)

    async def import_image_as_map(
        self, chunks: AsyncIterator[pb2.ImportImageAsMapRequest], _: Context
    ) -> pb2.ImportImageAsMapResponse:
        try:
            with _map_errors():
                data, settings = await _receive(chunks, pb2.ImportImageAsMapRequest())
                site = await asyncio.to_thread(_site_of_image, data, settings)
                map_id = await asyncio.to_thread(self._keep, site)
        except RobotError as error:
            return pb2.ImportImageAsMapResponse(result=refusal("ImportImageAsMap", error))
        return pb2.ImportImageAsMapResponse(result=to_result(None), map_id=map_id)

    def _site(self, map_id: str) -> Site:
        if map_id in self._levels:
            return self._levels[map_id]
        with _map_errors():
            site = self._store.load(map_id)
        if site is None:
            raise RobotError(ErrorCode.UNKNOWN_ID, f"no map is {map_id[:40]!r}")
        return site

    def _world(self, site: Site) -> World:
        first = self._endpoint.simulation.first_world
        if site is self._levels.get(site.id):
            return first
        with _map_errors():
            return build_site_world(site, self._endpoint.config, first.bodies_of(Kind.ROBOT))

    def _keep(self, site: Site) -> str:
        self._world(site)  # refuse now what could not be switched to later
        if len(encode_png(site.map)) > _MAX_PNG_BYTES:
            raise TooLargeError(f"as a PNG it has over {_MAX_PNG_BYTES} bytes; is it a clean map?")
        return self._store.add(site)


@contextmanager
def _map_errors() -> Iterator[None]:
    try:
        yield
    except bundle.ForeignBundleError as error:
        raise RobotError(ErrorCode.FOREIGN_MAP, str(error)) from None
    except TooLargeError as error:
        raise RobotError(ErrorCode.TOO_LARGE, str(error)) from None
    except InputError as error:
        raise RobotError(ErrorCode.BAD_MAP, str(error)) from None
    except OSError as error:
        raise RobotError(ErrorCode.STORAGE_FAILED, f"{error}; change --data-dir") from None


async def _receive(chunks: AsyncIterator[Chunk], settings: Chunk) -> tuple[bytes, Chunk]:
    """The joined data, and `settings` with the other fields of whichever chunks gave them."""
    data = bytearray()
    async for chunk in chunks:
        data += chunk.data
        if len(data) > MAX_UPLOAD_BYTES:
            raise TooLargeError(f"an upload may have {MAX_UPLOAD_BYTES} bytes")
        chunk.ClearField("data")
        settings.MergeFrom(chunk)
    if not data:
        raise InputError("the upload is empty")
    return bytes(data), settings


def _site_of_image(data: bytes, settings: pb2.ImportImageAsMapRequest) -> Site:
    require_within("resolution", settings.resolution, fields.FINEST, fields.COARSEST)
    if not settings.HasField("charger_pose"):
        raise RobotError(ErrorCode.INVALID_REQUEST, "there is no charger_pose")
    charger = pose_from_message(settings.charger_pose)
    validate_pose(*charger)
    occupancy = OccupancyMap("Imported image", decode_cells(data), settings.resolution, (0.0, 0.0))
    return Site("", occupancy, (charger_location(charger),), ())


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
