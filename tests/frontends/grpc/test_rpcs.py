"""The effect of each RPC about status, driving and the layout."""

import time

import pytest
from kachaka_api import pb2

from kachaka_isaac_sim.error_codes import ErrorCode
from tests.driver import after, await_reply, failure
from tests.poses import assert_near


def test_identity_and_readiness(simulate):
    sim = simulate("identity.serial_number=ABC")
    assert sim.client.get_robot_serial_number() == "ABC"
    assert sim.client.get_robot_version() == "3.17.5"
    assert sim.stub.IsReady(pb2.EmptyRequest()).ready


def test_the_error_table_lists_every_code(simulate):
    table = simulate().client.get_robot_error_code()
    assert set(table) == set(ErrorCode)
    assert (table[21051].error_type, table[21052].title_en) == ("Warn", "Step detected")


def test_the_emergency_stop_and_the_restart(simulate):
    sim = simulate(realtime="max")
    client = sim.client
    news = sim.stub.GetError.future(after(sim.stub.GetError(pb2.GetRequest())))
    assert client.set_emergency_stop() == 0
    assert news.result().error_codes == [21051]
    assert failure(client.speak("")) == 21051
    assert failure(client.set_manual_control_enabled(True)) == 12401
    assert not client.set_robot_velocity(0.1, 0).success
    assert client.restart_robot().success
    assert client.get_error() == []
    assert client.speak("").success


def test_velocity_needs_manual_mode_which_the_client_turns_on(simulate):
    sim = simulate()
    client = sim.client
    assert failure(sim.stub.SetRobotVelocity(pb2.SetRobotVelocityRequest(linear=1)).result) == 13151
    assert client.set_robot_velocity(0.1, -0.5).success
    assert client.get_manual_control_enabled()
    sim.step(0.3)
    assert sim.state()["velocity"] == pytest.approx([0.1, -0.5], rel=0.03)
    client.set_robot_stop()
    assert not client.get_manual_control_enabled()


def test_auto_homing_sends_the_robot_to_charge(simulate):
    sim = simulate(realtime="max")
    assert not sim.client.get_auto_homing_enabled()
    assert sim.client.set_auto_homing_enabled(True).success
    assert sim.client.get_auto_homing_enabled()
    await_reply(sim.stub.GetBatteryInfo, lambda reply: reply.power_supply_status == 1)


def test_torches_and_volume(simulate):
    sim = simulate()
    sim.stub.SetFrontTorchIntensity(pb2.SetFrontTorchIntensityRequest(intensity=255))
    sim.stub.SetBackTorchIntensity(pb2.SetBackTorchIntensityRequest(intensity=7))
    assert sim.state()["torch"] == {"front": 255, "back": 7}
    assert sim.client.set_speaker_volume(0).success
    assert sim.client.get_speaker_volume() == 0


def test_the_layout(simulate):
    client = simulate().client
    assert {
        (e.id, e.name, e.type, e.pose.x, e.pose.y, e.pose.theta) for e in client.get_locations()
    } == {
        ("home", "充電ドック", pb2.LOCATION_TYPE_CHARGER, -2.78, 0, 0),
        ("L01", "Kitchen", pb2.LOCATION_TYPE_UNSPECIFIED, 0.5, 1.2, 1.5708),
        ("S01_home", "Shelf home", pb2.LOCATION_TYPE_SHELF_HOME, 1.5, -1.3, 0),
    }
    assert client.get_default_location_id() == "L01"
    (shelf,) = client.get_shelves()
    assert (shelf.id, shelf.name, shelf.home_location_id) == ("S01", "Shelf", "S01_home")
    assert shelf.size == pb2.ShelfSize(width=0.489, depth=0.329, height=1.5)


def test_the_digests_match_the_layout(simulate):
    sim = simulate()
    locations = sim.stub.GetLocationsDigest(pb2.GetRequest()).locations
    assert [(e.id, e.name, e.type) for e in locations] == [
        (e.id, e.name, e.type) for e in sim.client.get_locations()
    ]
    assert list(sim.stub.GetShelvesDigest(pb2.GetRequest()).shelves) == [
        pb2.ShelfDigest(id="S01", name="Shelf")
    ]


def test_reset_shelf_pose_puts_a_shelf_home_but_not_a_towed_one(simulate):
    sim = simulate(realtime="max")
    client = sim.client
    client.move_shelf("S01", "L01")
    assert failure(client.reset_shelf_pose("S01")) == 10255
    client.undock_shelf()
    assert client.get_shelves()[0].pose.y == pytest.approx(1.2, abs=0.03)
    assert client.reset_shelf_pose("").success
    assert client.get_shelves()[0].pose == pb2.Pose(x=1.5, y=-1.3)
    assert_near(sim.state()["shelves"]["S01"], (1.5, -1.3, 0))


def test_every_kind_of_command_runs_and_comes_back_in_the_history(simulate):
    sim, began = simulate(realtime="max"), int(time.time())
    commands = [
        pb2.Command(**{f"{name}_command": fields})
        for name, fields in {
            "speak": {"text": "やあ"},
            "lock": {"duration_sec": 0.5},
            "localize": {},
            "rotate_in_place": {"angle_radian": 0.2},
            "move_forward": {"distance_meter": 0.1, "speed": 0.2, "mute_sensors": True},
            "move_by_velocity_with_muted_sensors": {
                "signed_velocity": -0.1,
                "move_duration_sec": 1,
            },
            "move_to_pose": {"x": 0.6, "y": -1.3, "yaw": 0.01},
            "dock_shelf": {},
            "undock_shelf": {"target_shelf_id": "S01"},
            "dock_any_shelf_with_registration": {"target_location_id": "S01_home"},
            "move_to_location": {"target_location_id": "L01", "source_location_id": "home"},
            "return_shelf": {},
            "move_shelf": {
                "target_shelf_id": "S01",
                "destination_location_id": "L01",
                "undock_on_destination": True,
            },
            "return_home": {},
        }.items()
    ]
    assert len(commands) == len(pb2.Command.DESCRIPTOR.fields)
    commands.append(pb2.Command.FromString(b"\xba\x01\x00"))  # DepartFromCharger
    for command in commands:
        assert sim.client.start_command(command).success, command
    history = sim.client.get_history_list()
    assert [entry.command.SerializeToString() for entry in history] == [
        c.SerializeToString() for c in commands
    ]
    assert began <= history[0].command_executed_time < history[-1].command_executed_time
    assert not sim.state()["charging"]


def test_lock_on_end_proceed_and_tts(simulate):
    sim = simulate()
    assert failure(sim.client.proceed()) == -4
    request = {"command": {"speak_command": {}}, "lock_on_end": {"duration_sec": 99}}
    sim.stub.StartCommand(pb2.StartCommandRequest(**request, tts_on_success="ready"))
    sim.step(5)
    assert (sim.client.is_command_running(), sim.state()["last_speech"]) == (True, "ready")
    assert sim.client.proceed().success
    sim.step(0.1)
    assert sim.client.get_last_command_result()[0].success
