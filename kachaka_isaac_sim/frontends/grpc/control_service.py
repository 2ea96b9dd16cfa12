"""The simulator-only service that `kachaka-sim ctl` calls, on the robot's own port."""

import json
from collections.abc import Callable
from typing import Any

import grpc
from pydantic import TypeAdapter, ValidationError

from kachaka_isaac_sim.error_codes import RobotError
from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.frontends.grpc.control_client import SERVICE
from kachaka_isaac_sim.frontends.grpc.endpoint import Context, Link
from kachaka_isaac_sim.sim import controls
from kachaka_isaac_sim.sim.faults.catalogue import ClearFaults, InjectFault
from kachaka_isaac_sim.sim.gate.query import Check
from kachaka_isaac_sim.sim.ground_truth import ground_truth

# A method's JSON holds the fields of its request. All but Check reply with the ground truth.
_REQUESTS: dict[str, type[Any] | None] = {
    "State": None,
    "Reset": controls.Reset,
    "PowerButton": controls.PressPowerButton,
    "FrontStop": controls.SetFrontStop,
    "Door": controls.SetDoor,
    "Fault": InjectFault,
    "ClearFaults": ClearFaults,
    "Check": Check,
    "Teleport": controls.Teleport,
}


def control_handler(link: Link) -> grpc.GenericRpcHandler:
    methods: dict[str, grpc.RpcMethodHandler[bytes, bytes]] = {
        name: grpc.unary_unary_rpc_method_handler(_method(link, kind))
        for name, kind in _REQUESTS.items()
    }
    return grpc.method_handlers_generic_handler(SERVICE, methods)


def _method(link: Link, kind: type[Any] | None) -> Callable[..., Any]:
    async def method(body: bytes, context: Context) -> bytes:
        def run() -> dict[str, Any] | None:
            if isinstance(request, Check):
                return request.answer(link.simulation, link.firmware)
            if request is not None:
                link.apply(request)
            return ground_truth(link.simulation, link.firmware)

        try:
            request = TypeAdapter(kind).validate_json(body or b"{}") if kind else None
            return json.dumps(await link.call(run)).encode()
        except ValidationError as error:
            first = error.errors()[0]
            reason = f"{'.'.join(map(str, first['loc'])) or 'the request'}: {first['msg']}"
        except (InputError, RobotError) as error:
            reason = str(error)
        return await context.abort(grpc.StatusCode.INVALID_ARGUMENT, reason)

    return method
