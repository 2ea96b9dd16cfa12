import math
import os

import pytest
from action_msgs.msg import GoalStatus
from geometry_msgs.msg import PoseStamped, Twist, Vector3
from rosgraph_msgs.msg import Clock
from std_msgs.msg import String, UInt8
from std_srvs.srv import SetBool, Trigger

from tests.poses import assert_near, assert_shelf_near
from tests.process import ROOT, assert_delivers, run, started
from tests.ros.probe import pose_fields, seconds, wait, wait_until

LONG_SPEECH = {"speak_command_text": "a" * 2000}


def forward(speed):
    return Twist(linear=Vector3(x=speed))


def ending(handle):
    done = wait(handle.get_result_async())
    return done.status, done.result.error_code


def test_a_delivery_through_the_action(sim):
    ros = sim.ros
    assert ros.deliver().success
    state = sim.state()
    assert state["docked_shelf"] == ""
    assert_shelf_near(state["shelves"]["S01"], (0.5, 1.2, 1.5708))
    assert ros.do(2, return_shelf_command_target_shelf_id="S01").success
    assert ros.do(8).success
    assert sim.state()["charging"]
    assert ros.do(23).success
    assert (sim.state()["charging"], sim.state()["collisions"]) == (False, 0)


def test_grpc_works_as_before_beside_ros(sim):
    assert_delivers(sim.address)


def test_the_run_script_works_in_the_ros_environment(domain):
    ros, environment = domain
    command = [ROOT / "scripts/ros_env.sh", ROOT / "scripts/run_sim.sh"]
    with started("--ros", command=command, env=environment) as (process, _):
        assert ros.do(12).success
        process.terminate()
        assert process.wait() == 0


def test_the_action_reports_the_true_result_and_speaks_on_success(sim):
    ros, speech = sim.ros, sim.ros.subscribe(String, "sim/speech", 10)
    assert ending(ros.send(5, tts_on_success="never")) == (GoalStatus.STATUS_ABORTED, 14606)
    unknown = ros.do(7, move_to_location_command_target_location_id="L99")
    assert (unknown.success, unknown.error_code, "L99" in unknown.message) == (False, 10253, True)
    assert ending(ros.send(13, **pose_fields(1, 0.5, 1.57), tts_on_success="着きました")) == (
        GoalStatus.STATUS_SUCCEEDED,
        0,
    )
    assert speech.next().data == "着きました"
    assert_near(sim.state()["pose"], (1, 0.5, 1.57))


def test_each_side_sees_and_cancels_the_others_commands(sim):
    ros, client = sim.ros, sim.client
    running, queued = ros.send(12, **LONG_SPEECH), ros.send(8)
    wait_until(lambda: sim.state()["queued"])
    wait(queued.cancel_goal_async())
    assert ending(queued) == (GoalStatus.STATUS_CANCELED, 10001)
    assert client.get_running_command().HasField("speak_command")
    client.cancel_command()
    assert ending(running) == (GoalStatus.STATUS_ABORTED, 10001)

    client.lock(1000, wait_for_completion=False)
    assert ros.do(12, cancel_all=True).success
    assert [entry.error_code for entry in client.get_history_list()] == [10001, 10001, 10001, 0]


def test_goal_pose_joins_the_queue(sim):
    sim.client.lock(1000, wait_for_completion=False)
    goal = PoseStamped()
    goal.pose.position.x, goal.pose.orientation.z, goal.pose.orientation.w = 1.0, 2.0, 2.0
    sim.ros.publisher(PoseStamped, "goal_pose").publish(goal)
    wait_until(lambda: sim.state()["queued"])
    sim.client.proceed()
    wait_until(lambda: len(sim.client.get_history_list()) == 2)
    assert_near(sim.state()["pose"], (1, 0, math.pi / 2))


def test_a_reset_in_mid_command_aborts_the_goals_and_keeps_the_clock(sim):
    ros = sim.ros
    assert ros.do(
        1,
        move_shelf_command_target_shelf_id="S01",
        move_shelf_command_destination_location_id="L01",
    ).success
    goals = [ros.send(12, **LONG_SPEECH), ros.send(8)]
    before = wait_until(lambda: (state := sim.state())["queued"] and state)
    assert ros.call(SetBool, "sim/reset", data=False).success
    assert [ending(goal)[0] for goal in goals] == [GoalStatus.STATUS_ABORTED] * 2
    state = sim.state()
    assert (state["docked_shelf"], list(sim.client.get_history_list())) == ("", [])
    assert_near(state["pose"], (0, 0, 0))
    assert seconds(ros.subscribe(Clock, "/clock").next().clock) >= before["time"]


def test_the_walk_to_a_drop(start):
    sim = start("--drop", "1.0", "0.0", "0.4", "0.8")
    ros, cliff, errors = sim.ros, sim.ros.json("cliff"), sim.ros.json("errors")
    with ros.sending(Twist, "manual_control/cmd_vel", forward(0.3)):
        assert cliff.next(lambda m: m["paused"]) == {
            "enabled": True,
            "paused": True,
            "over": [True, True],
        }
        assert errors.next(bool) == [21051, 21052]
        assert ros.do(8).error_code == 21051
        assert ros.call(Trigger, "sim/power_button").success
        assert errors.next() == []
        ros.subscribe(Clock, "/clock").take(20)
        assert sim.state()["pose"][0] < 0.6
    with ros.sending(Twist, "manual_control/cmd_vel", forward(-0.3)):
        cliff.next(lambda m: m["over"] == [False, False])


@pytest.mark.parametrize(
    ("topic", "towing", "cap"),
    [("manual_control", False, 0.3), ("sim/autonomous", False, 0.8), ("sim/autonomous", True, 0.5)],
)
def test_the_speed_caps(start, topic, towing, cap):
    sim = start("--x", "-2", *(("--shelf", "-2", "0", "0") if towing else ()))
    assert not towing or sim.ros.do(9).success
    with sim.ros.sending(Twist, f"{topic}/cmd_vel", forward(5.0)):
        speeds = [state["velocity"][0] for state in sim.ros.json("ground_truth", 10).take(25)]
    assert max(speeds) == pytest.approx(cap, rel=0.02)


def test_the_switches_the_torches_and_a_collision(start):
    sim = start("--x", "2.6")
    ros, collisions, stop = sim.ros, sim.ros.json("collision", 10), sim.ros.json("front_stop/state")
    ros.publisher(UInt8, "torch/back").publish(UInt8(data=200))
    assert ros.json("torch").next(lambda m: m["back"]) == {"front": 0, "back": 200}
    for service, getter in (
        ("auto_homing", sim.client.get_auto_homing_enabled),
        ("manual_control", sim.client.get_manual_control_enabled),
    ):
        assert ros.call(SetBool, f"{service}/set_enabled", data=True).success
        assert getter()
    with ros.sending(Twist, "manual_control/cmd_vel", forward(0.2)):
        stop.next(lambda m: m["blocked"])
        assert ros.call(SetBool, "sim/front_stop/set_enabled", data=False).success
        assert stop.next(lambda m: not m["enabled"]) == {
            "enabled": False,
            "muted": False,
            "blocked": False,
        }
        collision = collisions.next()
    assert set(collision) == {"stamp", "count", "with", "pose"}
    assert (collision["count"], collision["with"]) == (1, "wall_east")


def test_nonsense_is_rejected_and_the_node_goes_on(start):
    sim = start("--realtime", "auto")
    ros, goal = sim.ros, PoseStamped()
    goal.pose.position.x, goal.pose.orientation.w = 1.0, 0.0
    inputs = (
        ("manual_control/cmd_vel", forward(math.nan)),
        ("sim/autonomous/cmd_vel", forward(math.inf)),
        ("goal_pose", goal),
    )
    for topic, message in inputs:
        with ros.sending(type(message), topic, message):
            while f"{topic} rejected with -1" not in (line := sim.process.stderr.readline()):
                assert line
    assert not ros.send(99).accepted
    assert ros.do(13, **pose_fields(math.nan, 0, 0)).error_code == -1
    assert (sim.client.get_manual_control_enabled(), list(sim.client.get_history_list())) == (
        False,
        [],
    )
    assert_near(sim.state()["pose"], (0, 0, 0), 1e-4, 1e-4)
    assert ros.do(13, **pose_fields(0.5, 0, 0)).success
    sim.process.terminate()
    assert sim.process.wait() == 0


def test_stopping_the_simulator_aborts_open_goals(start):
    sim = start()
    result = sim.ros.send(12, **LONG_SPEECH).get_result_async()
    wait_until(sim.client.is_command_running)
    sim.process.terminate()
    assert wait(result).result.message == "the simulator was stopped"
    assert sim.process.wait() == 0


@pytest.mark.parametrize("domain_id", ["abc", "300"])
def test_a_bad_domain_is_named(domain_id):
    done = run("serve", "--port", "0", env=os.environ | {"ROS_DOMAIN_ID": domain_id})
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "ROS_DOMAIN_ID" in done.stderr
