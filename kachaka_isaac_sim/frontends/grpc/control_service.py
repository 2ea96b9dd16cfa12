"""The simulator-only service that `kachaka-sim ctl` calls, on the robot's own port.

Each public control is a method. Its JSON holds the arguments by name.
"""

import functools
import json
from typing import Any

import grpc

from kachaka_isaac_sim.control import Control
from kachaka_isaac_sim.error_codes import RobotError
from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.frontends.grpc.control_client import SERVICE, method_of
from kachaka_isaac_sim.frontends.grpc.endpoint import Context, Endpoint
from kachaka_isaac_sim.sim.registry import public_controls

# The released keys of some methods that are no longer their controls' names for them.
_RENAMED = {"Door": {"door": "name"}, "Check": {"name": "command"}}
# These were released as ignoring the keys that they do not know. State ignores the whole request.
_LAX = {"Reset", "PowerButton", "FrontStop", "Door", "Fault", "ClearFaults", "Check", "Teleport"}


def control_methods(endpoint: Endpoint) -> dict[str, Any]:
    """The handlers, by their paths."""
    return {
        f"/{SERVICE}/{method_of(name)}": grpc.unary_unary_rpc_method_handler(
            functools.partial(_serve, endpoint, method_of(name), control)
        )
        for name, control in public_controls().items()
    }


async def _serve(
    endpoint: Endpoint, method: str, control: Control[..., Any], body: bytes, context: Context
) -> bytes:
    """The reply is the control's answer or, if it gives none, the ground truth after it."""

    def run() -> Any:
        answer = endpoint.apply(request)
        has_answer = control.query or answer is not None
        return answer if has_answer else endpoint.simulation.ground_truth(endpoint.robot)

    endpoint.wire.note_control(context.peer())
    try:
        given = {} if method == "State" else _arguments(method, body)
        if method in _LAX:
            given = {key: given[key] for key in control.signature.parameters if key in given}
        request = control.from_json(given)
        return json.dumps(await endpoint.call_async(run)).encode()
    except (InputError, RobotError) as error:
        return await context.abort(grpc.StatusCode.INVALID_ARGUMENT, str(error))


def _arguments(method: str, body: bytes) -> dict[str, Any]:
    try:
        given = json.loads(body or b"{}")
    except (ValueError, RecursionError):
        given = None
    if not isinstance(given, dict):
        raise InputError("the request should be one JSON object")
    if method == "Teleport" and "pose" in given:
        if not isinstance(pose := given.pop("pose"), list) or len(pose) != 3:
            raise InputError("pose: should be x, y and yaw")
        given.update(zip(("x", "y", "yaw"), pose, strict=True))
    renamed = _RENAMED.get(method, {})
    return given | {new: given[old] for old, new in renamed.items() if old in given}
