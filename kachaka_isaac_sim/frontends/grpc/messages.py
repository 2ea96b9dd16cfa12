"""Converts commands, poses and vectors to and from their protobuf form."""

import dataclasses

from google.protobuf.unknown_fields import UnknownFieldSet

from kachaka_isaac_sim.api import pb2
from kachaka_isaac_sim.error_codes import ErrorCode, RobotError
from kachaka_isaac_sim.firmware.commands import model
from kachaka_isaac_sim.geometry import Pose, Quaternion, Vector3, quaternion_from_rpy

# Newer firmware has this command, but the released stubs do not: it arrives as an unknown field.
_DEPART_TAG = 23
_DEPART_BYTES = b"\xba\x01\x00"  # an empty message under that tag

_CLASSES: dict[str, type[model.Command]] = {
    field.name: getattr(model, field.message_type.name.removesuffix("Command"))
    for field in pb2.Command.DESCRIPTOR.fields
    if field.message_type
}
_FIELDS = {kind: name for name, kind in _CLASSES.items()}


def command_from_message(message: pb2.Command) -> model.Command:
    if name := message.WhichOneof("command"):
        kind, values = _CLASSES[name], getattr(message, name)
        return kind(*(getattr(values, field.name) for field in dataclasses.fields(kind)))
    unknown = UnknownFieldSet(message)
    if any(unknown[index].field_number == _DEPART_TAG for index in range(len(unknown))):
        return model.DepartFromCharger()
    raise RobotError(ErrorCode.INVALID_REQUEST, "the command is empty or of an unknown kind")


def command_to_message(command: model.Command) -> pb2.Command:
    if isinstance(command, model.DepartFromCharger):
        return pb2.Command.FromString(_DEPART_BYTES)
    return pb2.Command(**{_FIELDS[type(command)]: dataclasses.asdict(command)})


def order_from_request(request: pb2.StartCommandRequest) -> model.Order:
    return model.Order(
        command_from_message(request.command),
        request.cancel_all,
        request.tts_on_success,
        request.deferrable,
        request.lock_on_end.duration_sec,
    )


def pose_message(pose: Pose) -> pb2.Pose:
    return pb2.Pose(x=pose.x, y=pose.y, theta=pose.yaw)


def pose_from_message(message: pb2.Pose) -> Pose:
    return Pose(message.x, message.y, message.theta)


def vector_message(vector: Vector3) -> pb2.Vector3:
    return pb2.Vector3(x=vector[0], y=vector[1], z=vector[2])


def quaternion_message(rotation: Quaternion) -> pb2.Quaternion:
    return pb2.Quaternion(x=rotation[0], y=rotation[1], z=rotation[2], w=rotation[3])


def yaw_message(yaw: float) -> pb2.Quaternion:
    return quaternion_message(quaternion_from_rpy(0.0, 0.0, yaw))
