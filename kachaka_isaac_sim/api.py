"""The messages of the API that we serve, release 3.17.5, whichever client is installed.

An application pins the client of its robot's release. With an older one, its schema is completed
here, in a pool of our own, so that the application's classes stay as they are.
"""

import types
from typing import TYPE_CHECKING, Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from google.protobuf.internal.enum_type_wrapper import EnumTypeWrapper
from kachaka_api.generated import kachaka_api_pb2 as installed

__all__ = ["pb2"]

# What came after 3.14.4. A field is its number, its type and its name; * marks a repeated one.
_FIELDS = {
    "AddSoundRequest": ["1 string name", "2 bytes data"],
    "AddSoundResponse": ["1 Result result", "2 string sound_id"],
    "Command": [
        "22 MoveByVelocityWithMutedSensorsCommand move_by_velocity_with_muted_sensors_command"
    ],
    "DeleteSoundRequest": ["1 string sound_id"],
    "DeleteSoundResponse": ["1 Result result"],
    "GetLocationsDigestResponse": ["1 Metadata metadata", "2 *LocationDigest locations"],
    "GetShelvesDigestResponse": ["1 Metadata metadata", "2 *ShelfDigest shelves"],
    "GetSoundListResponse": ["1 Metadata metadata", "2 *Sound sounds"],
    "LocationDigest": ["1 string id", "2 string name", "3 LocationType type"],
    "MoveByVelocityWithMutedSensorsCommand": [
        "1 double signed_velocity",
        "2 double move_duration_sec",
    ],
    "MoveForwardCommand": ["3 bool mute_sensors"],
    "MoveToLocationCommand": ["2 string source_location_id"],
    "PlaySoundRequest": ["1 string sound_id", "2 bool loop"],
    "PlaySoundResponse": ["1 Result result"],
    "ShelfDigest": ["1 string id", "2 string name"],
    "Sound": ["1 string id", "2 string name"],
    "StopSoundRequest": [],
    "StopSoundResponse": ["1 Result result"],
    "SwitchMapRequest": ["4 SwitchMapInheritMethod docking_state_inherit_method"],
}
_INHERIT_METHODS = ("UNSPECIFIED", "SHELF_ID_BASED", "FIDUCIAL_ID_BASED")
_RPCS = (
    *("AddSound", "DeleteSound", "PlaySound", "StopSound"),
    *("GetSoundList", "GetLocationsDigest", "GetShelvesDigest"),
)


def _completed_schema() -> descriptor_pb2.FileDescriptorProto:
    schema = descriptor_pb2.FileDescriptorProto.FromString(installed.DESCRIPTOR.serialized_pb)
    enum = schema.enum_type.add(name="SwitchMapInheritMethod")
    for number, name in enumerate(_INHERIT_METHODS):
        enum.value.add(name=f"SWITCH_MAP_INHERIT_METHOD_{name}", number=number)
    messages = {each.name: each for each in schema.message_type}
    for name, fields in _FIELDS.items():
        message = messages[name] if name in messages else schema.message_type.add(name=name)
        for tag, kind, key in map(str.split, fields):
            if all(each.name != key for each in message.field):
                _add_field(message, int(tag), kind, key)
    methods = schema.service[0].method
    for name in sorted({*_RPCS} - {each.name for each in methods}):
        request = "Get" if name.startswith("Get") else name
        methods.add(name=name, input_type=f"{request}Request", output_type=f"{name}Response")
    return schema


def _add_field(message: descriptor_pb2.DescriptorProto, number: int, kind: str, key: str) -> None:
    field = message.field.add(name=key, number=number)
    field.label = field.LABEL_REPEATED if kind.startswith("*") else field.LABEL_OPTIONAL
    if kind.islower():
        field.type = getattr(field, f"TYPE_{kind.upper()}")
    else:
        field.type_name = kind.lstrip("*")
    if message.name == "Command":
        field.oneof_index = 0


def _completed() -> Any:
    """With the names that a generated module has."""
    pool, schema = descriptor_pool.DescriptorPool(), _completed_schema()
    file = pool.AddSerializedFile(schema.SerializeToString())
    names: dict[str, Any] = {"DESCRIPTOR": file}
    for name, message in file.message_types_by_name.items():
        names[name] = message_factory.GetMessageClass(message)
    for name, enum in file.enum_types_by_name.items():
        names |= {name: EnumTypeWrapper(enum), **{each.name: each.number for each in enum.values}}
    return types.SimpleNamespace(**names)


if TYPE_CHECKING:
    from kachaka_api.generated import kachaka_api_pb2 as pb2
else:
    pb2 = installed if hasattr(installed, "SwitchMapInheritMethod") else _completed()
