"""Binds the methods in `rpcs` to the official service's descriptor."""

import re
from collections.abc import Callable
from typing import Any

import grpc
from kachaka_api.generated import kachaka_api_pb2 as pb2

from kachaka_isaac_sim.api.link import Link
from kachaka_isaac_sim.api.network_faults import FaultyNetwork
from kachaka_isaac_sim.api.rpcs.cameras import CameraRpcs
from kachaka_isaac_sim.api.rpcs.commands import CommandRpcs
from kachaka_isaac_sim.api.rpcs.control import ControlRpcs
from kachaka_isaac_sim.api.rpcs.layout import LayoutRpcs
from kachaka_isaac_sim.api.rpcs.maps import MapRpcs
from kachaka_isaac_sim.api.rpcs.perception import PerceptionRpcs
from kachaka_isaac_sim.api.rpcs.pose import PoseRpcs
from kachaka_isaac_sim.api.rpcs.sensors import SensorRpcs
from kachaka_isaac_sim.api.rpcs.sound import SoundRpcs
from kachaka_isaac_sim.api.rpcs.status import StatusRpcs
from kachaka_isaac_sim.storage.map_store import MapStore

_HANDLER_KINDS: dict[tuple[bool, bool], Callable[..., Any]] = {  # by who streams: client, server
    (False, False): grpc.unary_unary_rpc_method_handler,
    (False, True): grpc.unary_stream_rpc_method_handler,
    (True, False): grpc.stream_unary_rpc_method_handler,
}


def kachaka_handler(link: Link, maps: MapStore) -> grpc.GenericRpcHandler:
    topics = (
        CameraRpcs(link),
        CommandRpcs(link),
        ControlRpcs(link),
        LayoutRpcs(link),
        MapRpcs(link, maps),
        PerceptionRpcs(link),
        PoseRpcs(link),
        SensorRpcs(link),
        SoundRpcs(link),
        StatusRpcs(link),
    )
    service = pb2.DESCRIPTOR.services_by_name["KachakaApi"]
    handlers, network = {}, FaultyNetwork(link)
    for method in service.methods:
        name = re.sub(r"(?<!^)(?=[A-Z])", "_", method.name).lower()
        (implementation,) = (getattr(topic, name) for topic in topics if hasattr(topic, name))
        around = network.around_streaming if method.server_streaming else network.around_unary
        handlers[method.name] = _HANDLER_KINDS[method.client_streaming, method.server_streaming](
            around(implementation),
            request_deserializer=getattr(pb2, method.input_type.name).FromString,
            response_serializer=getattr(pb2, method.output_type.name).SerializeToString,
        )
    return grpc.method_handlers_generic_handler(service.full_name, handlers)
