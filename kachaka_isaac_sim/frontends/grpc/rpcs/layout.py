"""Locations and shelves."""

from typing import cast

from kachaka_isaac_sim.api import pb2
from kachaka_isaac_sim.frontends.grpc.endpoint import Context, Endpoint
from kachaka_isaac_sim.frontends.grpc.messages import pose_message
from kachaka_isaac_sim.scene.site import Location, Shelf, default_location_id
from kachaka_isaac_sim.sim.controls import robot_api


class LayoutRpcs:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint, self._listing = endpoint, endpoint.base.memory.listing

    async def get_locations(self, request: pb2.GetRequest, _: Context) -> pb2.GetLocationsResponse:
        metadata, locations = await self._endpoint.poll(self._listing.locations, request)
        return pb2.GetLocationsResponse(
            metadata=metadata,
            locations=map(_location_message, locations),
            default_location_id=default_location_id(locations),
        )

    async def get_locations_digest(
        self, request: pb2.GetRequest, _: Context
    ) -> pb2.GetLocationsDigestResponse:
        metadata, locations = await self._endpoint.poll(self._listing.locations, request)
        digests = [
            pb2.LocationDigest(id=each.id, name=each.name, type=each.type)
            for each in map(_location_message, locations)
        ]
        return pb2.GetLocationsDigestResponse(metadata=metadata, locations=digests)

    async def get_shelves(self, request: pb2.GetRequest, _: Context) -> pb2.GetShelvesResponse:
        metadata, shelves = await self._endpoint.poll(self._listing.shelves, request)
        return pb2.GetShelvesResponse(metadata=metadata, shelves=map(_shelf_message, shelves))

    async def get_shelves_digest(
        self, request: pb2.GetRequest, _: Context
    ) -> pb2.GetShelvesDigestResponse:
        metadata, shelves = await self._endpoint.poll(self._listing.shelves, request)
        digests = [pb2.ShelfDigest(id=shelf.id, name=shelf.name) for shelf in shelves]
        return pb2.GetShelvesDigestResponse(metadata=metadata, shelves=digests)

    async def get_moving_shelf_id(
        self, request: pb2.GetRequest, _: Context
    ) -> pb2.GetMovingShelfIdResponse:
        metadata, shelf_id = await self._endpoint.poll(self._endpoint.hardware.shelf, request)
        return pb2.GetMovingShelfIdResponse(metadata=metadata, shelf_id=shelf_id)

    async def reset_shelf_pose(
        self, request: pb2.ResetShelfPoseRequest, _: Context
    ) -> pb2.ResetShelfPoseResponse:
        result = await self._endpoint.result_of(robot_api.reset_shelf_pose(request.shelf_id))
        return pb2.ResetShelfPoseResponse(result=result)


def _location_message(location: Location) -> pb2.Location:
    return pb2.Location(
        id=location.id,
        name=location.name,
        pose=pose_message(location.pose),
        type=pb2.LocationType.Name(location.type),
        undock_shelf_aligning_to_wall=location.undock_aligning_to_wall,
        undock_shelf_avoiding_obstacles=location.undock_avoiding_obstacles,
    )


def _shelf_message(shelf: Shelf) -> pb2.Shelf:
    width, depth, height = shelf.size
    return pb2.Shelf(
        id=shelf.id,
        name=shelf.name,
        pose=pose_message(shelf.pose),
        size=pb2.ShelfSize(width=width, depth=depth, height=height),
        appearance=cast(pb2.ShelfAppearance, shelf.appearance),
        recognizable_names=[
            pb2.RecognizableName(name=name) for name in shelf.spoken_names or [shelf.name]
        ],
        home_location_id=shelf.home_id,
        speed_mode=cast(pb2.ShelfSpeedMode, shelf.speed_mode),
    )
