"""Calls the simulator-only service, whose requests and replies are JSON objects."""

import json
from typing import Any

import grpc

from kachaka_isaac_sim.errors import InputError, KachakaSimError

SERVICE = "kachaka_sim.Control"
_TIMEOUT = 30.0  # s


def method_of(control: str) -> str:
    return control.title().replace("_", "")


def call_control(target: str, method: str, /, **arguments: object) -> Any:
    # A proxy from the environment must not carry calls that are meant for this machine.
    with grpc.insecure_channel(target, options=[("grpc.enable_http_proxy", 0)]) as channel:
        call: grpc.UnaryUnaryMultiCallable[bytes, bytes] = channel.unary_unary(
            f"/{SERVICE}/{method}"
        )
        try:
            reply = call(json.dumps(arguments, default=str).encode(), timeout=_TIMEOUT)
        except grpc.RpcError as error:
            raise _explained(error, target) from None
    return json.loads(reply)


def _explained(error: grpc.RpcError, target: str) -> KachakaSimError:
    match error.code():
        case grpc.StatusCode.INVALID_ARGUMENT:
            return InputError(str(error.details()))
        case grpc.StatusCode.UNAVAILABLE:
            return InputError(f"no simulator answers at {target}; start one, or change --target")
        case grpc.StatusCode.UNIMPLEMENTED:
            return InputError(f"the server at {target} is not this simulator; change --target")
        case code:
            return KachakaSimError(f"{target} answered {code.name}: {error.details()}")
