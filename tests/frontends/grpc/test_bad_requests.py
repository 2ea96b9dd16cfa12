import math

import grpc
import pytest
from kachaka_api import pb2

from tests.driver import failure

NUMBERS = [
    ("move_to_pose_command", "x"),
    ("move_to_pose_command", "y"),
    ("move_to_pose_command", "yaw"),
    ("move_forward_command", "distance_meter"),
    ("move_forward_command", "speed"),
    ("rotate_in_place_command", "angle_radian"),
    ("lock_command", "duration_sec"),
    ("move_by_velocity_with_muted_sensors_command", "signed_velocity"),
    ("move_by_velocity_with_muted_sensors_command", "move_duration_sec"),
]
ABSURD = [math.nan, math.inf, -math.inf, 1e308, -1e9]


@pytest.fixture
def busy(simulate):
    """A robot in mid-command. Whatever the test sends must leave it just so."""
    sim = simulate()
    sim.client.set_manual_control_enabled(True)
    sim.client.move_forward(1, wait_for_completion=False)
    sim.step(1)
    before = sim.state()
    yield sim
    assert sim.state() == before
    sim.step(5)
    assert [entry.success for entry in sim.client.get_history_list()] == [True]


def test_absurd_numbers(busy):
    for value in ABSURD:
        for command, field in NUMBERS:
            result = busy.client.start_command(pb2.Command(**{command: {field: value}}))
            assert failure(result) == -1, (command, field, value)
        lock = {"command": {"speak_command": {}}, "lock_on_end": {"duration_sec": value}}
        assert failure(busy.stub.StartCommand(pb2.StartCommandRequest(**lock)).result) == -1
        assert failure(busy.client.set_robot_velocity(value, 0)) == -1
        assert failure(busy.client.set_robot_velocity(0, value)) == -1


def test_unknown_ids(busy):
    client = busy.client
    assert failure(client.move_shelf("Shelf", "L01")) == 10250  # a name, with no resolver
    assert failure(client.move_shelf("S01", "")) == 10251
    assert failure(client.return_shelf("S99")) == 10250
    assert failure(client.move_to_location("L99")) == 10253
    assert failure(client.dock_any_shelf_with_registration("L99")) == 10253
    assert failure(client.reset_shelf_pose("S99")) == 10250


def test_empty_unknown_and_endless_commands(busy):
    for command in (pb2.Command(), pb2.Command.FromString(b"\xc2\x01\x00")):
        assert failure(busy.client.start_command(command)) == -1
    assert failure(busy.client.speak("a" * 100_000)) == -1
    assert failure(busy.client.lock(-1)) == -1


def test_settings_out_of_range(busy):
    for intensity in (-1, 256):
        request = pb2.SetFrontTorchIntensityRequest(intensity=intensity)
        assert failure(busy.stub.SetFrontTorchIntensity(request).result) == -1
    assert failure(busy.client.set_speaker_volume(11)) == 13302


@pytest.mark.parametrize("body", [b"{", b"[]", b'{"pose": [1]}', b'{"pose": [NaN, 0, 0]}'])
def test_a_malformed_control(busy, body):
    with grpc.insecure_channel(busy.address) as channel, pytest.raises(grpc.RpcError) as refused:
        channel.unary_unary("/kachaka_sim.Control/Teleport")(body)
    assert refused.value.code() == grpc.StatusCode.INVALID_ARGUMENT
