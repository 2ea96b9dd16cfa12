"""Reads a robot's site, with calls that change nothing."""

import grpc
from google.protobuf.message import Message
from kachaka_api.generated import kachaka_api_pb2 as pb2
from kachaka_api.generated.kachaka_api_pb2_grpc import KachakaApiStub

from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.scene.files import snapshot

_TIMEOUT = 15.0  # s for each call
_OPTIONS = [("grpc.enable_http_proxy", 0), ("grpc.max_receive_message_length", 24_000_000)]
_RPCS = {
    snapshot.MAP: "GetPngMap",
    snapshot.LOCATIONS: "GetLocations",
    snapshot.SHELVES: "GetShelves",
    snapshot.POSE: "GetRobotPose",
}
FILES = tuple(_RPCS)


def fetch_site(target: str) -> dict[str, Message]:
    """The replies, by the names of their files."""
    replies = {}
    with grpc.insecure_channel(target, options=_OPTIONS) as channel:
        stub = KachakaApiStub(channel)
        for file, rpc in _RPCS.items():
            try:
                replies[file] = getattr(stub, rpc)(pb2.GetRequest(), timeout=_TIMEOUT)
            except grpc.RpcError as error:
                raise InputError(
                    f"no robot at {target} answered {rpc} ({error.code().name}); check the address,"
                    " and that the Kachaka API is switched on in the phone app"
                ) from None
    return replies
