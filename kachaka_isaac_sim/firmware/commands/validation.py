"""Refuses a malformed order before it can cancel or move anything."""

from kachaka_isaac_sim.error_codes import ErrorCode, require_within
from kachaka_isaac_sim.firmware.commands import model
from kachaka_isaac_sim.firmware.memory import Memory

FARTHEST = 10_000.0  # m
LARGEST_ANGLE = 1000.0  # rad
_FASTEST = 100.0  # m/s; less is clamped to the speed cap
LONGEST = 86_400.0  # s
_LONGEST_TEXT = 2000  # characters


def validate(order: model.Order, memory: Memory) -> None:
    require_within("lock_on_end", order.lock_on_end, 0, LONGEST)
    require_within("the length of tts_on_success", len(order.tts_on_success), 0, _LONGEST_TEXT)
    match order.command:
        case model.MoveShelf(shelf_id, location_id):
            memory.shelf(shelf_id)
            memory.location(location_id, unknown=ErrorCode.UNKNOWN_DESTINATION)
        case model.ReturnShelf(shelf_id) | model.UndockShelf(shelf_id) if shelf_id:
            memory.shelf(shelf_id)
        case model.DockAnyShelfWithRegistration(location_id):
            memory.location(location_id)
        case model.MoveToLocation(location_id, source_id):
            memory.location(location_id)
            if source_id:
                memory.location(source_id)
        case model.MoveToPose(x, y, yaw):
            validate_pose(x, y, yaw)
        case model.MoveForward(distance, speed):
            require_within("distance_meter", distance, -FARTHEST, FARTHEST)
            require_within("speed", speed, -_FASTEST, _FASTEST)
        case model.RotateInPlace(angle):
            require_within("angle_radian", angle, -LARGEST_ANGLE, LARGEST_ANGLE)
        case model.MoveByVelocityWithMutedSensors(velocity, duration):
            require_within("signed_velocity", velocity, -_FASTEST, _FASTEST)
            require_within("move_duration_sec", duration, 0, LONGEST)
        case model.Speak(text):
            require_within("the length of text", len(text), 0, _LONGEST_TEXT)
        case model.Lock(duration):
            require_within("duration_sec", duration, 0, LONGEST)


def validate_pose(x: float, y: float, yaw: float) -> None:
    require_within("x", x, -FARTHEST, FARTHEST)
    require_within("y", y, -FARTHEST, FARTHEST)
    require_within("yaw", yaw, -LARGEST_ANGLE, LARGEST_ANGLE)
