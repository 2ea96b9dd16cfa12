"""Brings the lines of a version 1 run log to the present format.

Version 1 wrote each object as `{"ClassName": [fields in order]}`.
"""

import json
from typing import Any

_FIELDS = {
    "Setup": "world config seed engine adaptive_clock sweep_gate",
    "Site": "id map locations shelves turned",
    "OccupancyMap": "name cells resolution origin",
    "Location": "id name pose type is_default undock_aligning_to_wall undock_avoiding_obstacles",
    "Shelf": "id name pose home_id size appearance speed_mode spoken_names",
    "Body": "name kind pose parts motion grip owner",
    "Part": "shape size centre material role rpy",
    "Order": "command cancel_all tts_on_success deferrable lock_on_end",
}
_TAGGED = {
    "Patrol": "patrol points speed pause",
    "Sliding": "sliding width automatic starts_open",
    "MoveShelf": "move_shelf target_shelf_id destination_location_id undock_on_destination",
    "ReturnShelf": "return_shelf target_shelf_id",
    "UndockShelf": "undock_shelf target_shelf_id",
    "DockShelf": "dock_shelf",
    "DockAnyShelfWithRegistration": (
        "dock_any_shelf_with_registration target_location_id dock_forward"
    ),
    "MoveToLocation": "move_to_location target_location_id source_location_id",
    "MoveToPose": "move_to_pose x y yaw",
    "ReturnHome": "return_home",
    "DepartFromCharger": "depart_from_charger",
    "MoveForward": "move_forward distance_meter speed mute_sensors",
    "RotateInPlace": "rotate_in_place angle_radian",
    "MoveByVelocityWithMutedSensors": (
        "move_by_velocity_with_muted_sensors signed_velocity move_duration_sec"
    ),
    "Localize": "localize",
    "Speak": "speak text",
    "Lock": "lock duration_sec",
}
# A control's name, then its arguments. `xyz` stands for a pose that is now three of them.
_CONTROLS = {
    "PressPowerButton": "press_power_button",
    "SetFrontStop": "set_front_stop enabled",
    "SetDoor": "set_door name open",
    "Reset": "reset clear_map",
    "Teleport": "teleport xyz",
    "ResetShelfPose": "reset_shelf_pose shelf_id",
    "PlaceBox": "place_box name xyz size",
    "MoveBody": "move name xyz",
    "RemoveBody": "remove name",
    "InjectFault": "fault name settings",
    "ClearFaults": "clear_faults name",
    "SwitchMap": "switch_map world pose keep_shelf",
    "SetAutonomousVelocity": "set_autonomous_velocity linear angular",
    "StartCommand": "start_command order",
    "StartShortcut": "start_shortcut shortcut_id cancel_all",
    "CancelCommand": "cancel_command",
    "CancelById": "cancel_by_id command_id",
    "Proceed": "proceed",
    "SetAutoHoming": "set_auto_homing enabled",
    "SetManualMode": "set_manual_mode enabled",
    "SetVelocity": "set_velocity linear angular",
    "Teleoperate": "teleoperate linear angular",
    "EmergencyStop": "emergency_stop",
    "Restart": "restart",
    "SetTorch": "set_torch side intensity",
    "SetVolume": "set_volume volume",
    "AddSound": "add_sound name data",
    "DeleteSound": "delete_sound sound_id",
    "PlaySound": "play_sound sound_id loop",
    "StopSound": "stop_sound",
    "SetRobotPose": "set_robot_pose pose",
    "ActivateLaserScan": "activate_laser_scan seconds",
}
_ROLES = ("solid", "invisible", "cover", "trim", "caster")


def migrated(entry: dict[str, Any]) -> dict[str, Any]:
    """Raises LookupError, TypeError or ValueError if it is no such line."""
    if "setup" in entry:
        return entry | {"setup": _named(entry["setup"])}
    if "request" not in entry:
        return entry
    ((kind, values),) = entry["request"].items()
    name, *keys = _CONTROLS[kind].split()
    arguments = dict(zip(keys, _named(values), strict=True))
    arguments.update(zip(("x", "y", "yaw"), arguments.pop("xyz", ()), strict=False))
    for key in arguments.keys() & {"enabled", "open"}:  # any value counted by its truth
        arguments[key] = bool(arguments[key])
    if name == "switch_map":
        arguments["map_id"] = arguments["world"]["levels"][0]["site"]["id"]
    return entry | {"control": name, "arguments": arguments}


def _named(value: Any) -> Any:
    if isinstance(value, list):
        return [*map(_named, value)]
    if not isinstance(value, dict):
        return value
    ((kind, given),) = value.items()
    values = _named(given)
    if kind in _FIELDS:
        return dict(zip(_FIELDS[kind].split(), values, strict=True))
    if kind in _TAGGED:
        tag, *keys = _TAGGED[kind].split()
        return {"kind": tag, **dict(zip(keys, values, strict=True))}
    match kind:
        case "World":
            level = dict(zip(("site", "floor_plan", "floor", "drops"), values[:4], strict=True))
            return {"levels": [level], "bodies": values[4], "scene": values[5]}
        case "Role":
            return _ROLES[values[0] - 1]
        case "mapping":
            return dict(values)
        case "config":
            return json.loads(values[0])
        case "Kind" | "LocationType" | "bytes" | "path":
            return values[0]
        case "Pose" | "Rect" | "Scene" | "TurnedMap" | "cells":
            return values
    raise LookupError(kind)
