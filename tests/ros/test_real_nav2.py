"""The launch files, with the real Nav2, slam_toolbox and AMCL. These run in real time."""

import contextlib
import io
import os
import signal
import subprocess

import numpy as np
import pytest
from ament_index_python import get_packages_with_prefixes
from lifecycle_msgs.srv import GetState
from nav_msgs.msg import Path
from PIL import Image
from std_srvs.srv import SetBool
from tf2_msgs.msg import TFMessage

from tests.driver import call_control
from tests.layouts import write_layout
from tests.poses import assert_near
from tests.ros.conftest import Simulator
from tests.ros.probe import pose_fields, wait_until

NEEDED = {"nav2_bt_navigator", "nav2_amcl", "ros2launch"}
DELIVERIES = 5
ACTIVE = 3
HALL = """
version: 1
walls: [[[0, 0], [16, 0], [16, 4], [0, 4], [0, 0]], [[8, 0], [8, 4]]]
doors: [{between: [[8, 1.5], [8, 2.5]], type: automatic}]
furniture: [{type: table, at: [4, 2], size: [0.8, 1.6, 0.72]}]
robots: [{at: [1, 2, 0]}]
"""

pytestmark = [
    pytest.mark.nav2,
    pytest.mark.timeout(1500),
    pytest.mark.skipif(
        NEEDED - set(get_packages_with_prefixes()) != set(),
        reason="needs real Nav2 and slam_toolbox",
    ),
]


@pytest.fixture
def launch(domain, tmp_path):
    probe, environment = domain

    @contextlib.contextmanager
    def launch(file, *arguments):
        log = tmp_path / f"{file}.log"
        command = ["ros2", "launch", "kachaka_isaac_sim", file, "sim_options:=--port 0", *arguments]
        with log.open("w") as output:
            process = subprocess.Popen(
                command,
                env=environment | {"PYTHONUNBUFFERED": "1"},
                stdout=output,
                stderr=output,
                process_group=0,
            )
        try:
            ready = wait_until(
                lambda: process.poll() is not None or log.read_text().partition("ready on ")[2]
            )
            assert process.poll() is None, log.read_text()
            if file != "sim.launch.py":
                wait_until(lambda: is_active(probe))
            yield Simulator(probe, ready.split()[0], environment)
        finally:
            os.killpg(process.pid, signal.SIGINT)
            process.wait()

    return launch


def is_active(probe):
    client = probe.node.create_client(GetState, "/bt_navigator/get_state")
    answer = client.wait_for_service(1) and client.call(GetState.Request(), timeout_sec=1)
    return bool(answer) and answer.current_state.id == ACTIVE


def floor_pixels(sim):
    return (np.array(Image.open(io.BytesIO(sim.client.get_png_map().data)))[..., 0] == 253).sum()


def save_map(sim, path):
    saver = ["ros2", "run", "nav2_map_server", "map_saver_cli", "-f", path]
    subprocess.run(
        [*saver, "--ros-args", "-p", "save_map_timeout:=20.0"], env=sim.environment, check=True
    )
    return f"map:={path}.yaml"


def deliveries(sim):
    """Whether each went without a failure or a collision."""
    clean = []
    for _ in range(DELIVERIES):
        collisions = sim.state()["collisions"]
        results = [sim.ros.deliver()]
        left_at = sim.state()["shelves"]["S01"]
        results += [sim.ros.do(2, return_shelf_command_target_shelf_id="S01"), sim.ros.do(8)]
        state, miss = sim.state(), np.hypot(left_at[0] - 0.5, left_at[1] - 1.2)
        clean.append(
            all(r.success for r in results)
            and state["collisions"] == collisions
            and state["charging"]
            and miss < 0.1
        )
        print(
            f"clean: {clean[-1]}; shelf {miss:.3f} m off;", [r.message for r in results], flush=True
        )
    return clean


def assert_goes_on_after_a_reset(sim, clear_map):
    goal = sim.ros.send(13, **pose_fields(1.5, 0.3, 0))
    wait_until(lambda: sim.state()["velocity"][0] > 0.4)
    assert sim.ros.call(SetBool, "sim/reset", data=clear_map).success
    sim.ros.json("ground_truth", 10).take(40)
    assert goal.status == 6  # aborted
    believed = sim.client.get_robot_pose()
    assert_near((believed.x, believed.y, believed.theta), (0, 0, 0), 0.1, 0.1)
    assert_near(sim.state()["pose"], (0, 0, 0), 0.01, 0.01)
    mapped = floor_pixels(sim)
    assert sim.ros.do(13, **pose_fields(1, 0.5, 1.57)).success
    assert_near(sim.state()["pose"], (1, 0.5, 1.57), 0.1, 0.1)
    return mapped


def test_the_simulator_alone(launch):
    with launch("sim.launch.py") as sim:
        assert sim.ros.do(13, **pose_fields(0.5, 0, 0)).success


def test_deliveries_under_slam_and_then_under_amcl(launch, tmp_path):
    with launch("slam.launch.py", "nav:=true") as sim:
        clean = deliveries(sim)
        saved = save_map(sim, tmp_path / "room")
    with launch("navigation.launch.py", saved) as sim:
        clean += deliveries(sim)
    assert sum(clean) >= 2 * DELIVERIES - 1


def test_resets_under_slam_and_under_amcl(launch, tmp_path):
    with launch("slam.launch.py", "nav:=true") as sim:
        transforms = [
            t for m in sim.ros.subscribe(TFMessage, "/tf", 50).take(60) for t in m.transforms
        ]
        assert {each.header.frame_id for each in transforms if each.child_frame_id == "odom"} == {
            "map"
        }
        assert sim.ros.do(13, **pose_fields(-1.5, 0, 3.14)).success
        whole, saved = floor_pixels(sim), save_map(sim, tmp_path / "room")
        assert assert_goes_on_after_a_reset(sim, clear_map=False) > 0.95 * whole
        assert sim.ros.do(13, **pose_fields(-1, 0, 0)).success
        assert assert_goes_on_after_a_reset(sim, clear_map=True) < 0.75 * whole
    with launch("navigation.launch.py", saved) as sim:
        assert sim.ros.do(13, **pose_fields(-1.5, 0, 0)).success
        assert_goes_on_after_a_reset(sim, clear_map=False)


def test_a_far_goal_beyond_a_table_and_a_door(launch, tmp_path):
    (world := tmp_path / "hall.yaml").write_text(HALL)
    with launch("slam.launch.py", "nav:=true", f"sim_options:=--port 0 --world {world}") as sim:
        truth = sim.ros.json("ground_truth", 10)
        plans = sim.ros.subscribe(Path, "/plan", 10)
        assert sim.ros.do(13, **pose_fields(15, 2, 0)).success
        assert plans.next().poses[-1].pose.position.x == pytest.approx(15, abs=0.1)
        beside_the_table = truth.next(lambda state: state["pose"][0] > 4)
        assert abs(beside_the_table["pose"][1] - 2) > 0.8 + 0.12
        assert sim.state()["collisions"] == 0


def test_it_keeps_out_of_a_no_entry_zone(launch, tmp_path):
    zone = "zones: [{type: no_entry, outline: [[-1, -1], [1, -1], [1, 1], [-1, 1]]}]"
    world = write_layout(tmp_path, f"robots: [{{at: [-2.5, 0, 0]}}]\n{zone}")
    with launch("slam.launch.py", "nav:=true", f"sim_options:=--port 0 --world {world}") as sim:
        truth = sim.ros.json("ground_truth", 10)
        plans = sim.ros.subscribe(Path, "/plan", 10)
        assert sim.ros.do(13, **pose_fields(2.5, 0, 0)).success
        planned = [(each.pose.position.x, each.pose.position.y) for each in plans.next().poses]
        assert np.abs(planned).max(axis=1).min() > 1.12
        while (pose := truth.next()["pose"])[0] < 2:
            assert max(map(abs, pose[:2])) > 1.12
        assert sim.ros.do(13, **pose_fields(0, 0, 0)).error_code == 19001


def test_a_goal_in_a_box_fails_soon_and_the_next_is_reached(launch):
    with launch("slam.launch.py", "nav:=true") as sim:
        call_control(sim.address, "PlaceBox", name="box", x=1.5, y=0)
        began, result = sim.state()["time"], sim.ros.do(13, **pose_fields(1.4, 0, 0))
        took = sim.state()["time"] - began
        print(f"{result.message}, after {took:.1f} s")
        assert (result.error_code, "not on the map" in result.message) == (19001, True)
        assert took < 20
        assert sim.ros.do(13, **pose_fields(-1, 0, 0)).success
        assert sim.state()["collisions"] == 0


def test_a_blocked_way_fails_with_nav2s_reason(launch, tmp_path):
    (world := tmp_path / "hall.yaml").write_text(HALL.replace("at: [1, 2, 0]", "at: [6, 2, 0]"))
    with launch("slam.launch.py", "nav:=true", f"sim_options:=--port 0 --world {world}") as sim:
        call_control(sim.address, "PlaceBox", name="box", x=7.7, y=2, size=[0.4, 1.6, 0.4])
        began, result = sim.state()["time"], sim.ros.do(13, **pose_fields(11, 2, 0))
        print(f"{result.message}, after {sim.state()['time'] - began:.1f} s")
        assert (result.error_code, "with its code" in result.message) == (19001, True)
        assert sim.state()["collisions"] == 0
