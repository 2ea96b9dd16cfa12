"""The simulator's side of `--navigator nav2`, with no real Nav2."""

import io
import math
import queue
import signal
import subprocess
import sys

import numpy as np
import pytest
from geometry_msgs.msg import Polygon, PoseWithCovarianceStamped, Twist, Vector3
from nav2_msgs.msg import SpeedLimit
from nav2_msgs.srv import ClearEntireCostmap
from nav_msgs.msg import OccupancyGrid, Odometry
from PIL import Image
from sensor_msgs.msg import LaserScan, PointCloud2
from slam_toolbox.srv import Reset
from std_srvs.srv import SetBool
from tf2_msgs.msg import TFMessage

from kachaka_isaac_sim.firmware.frames import planar_transform
from kachaka_isaac_sim.frontends.ros.messages import grid_message, map_of_grid, tf_message
from kachaka_isaac_sim.geometry import Pose, Rect
from kachaka_isaac_sim.scene.maps.occupancy import draw_map
from tests.layouts import write_layout
from tests.poses import assert_near
from tests.process import KACHAKA_SIM, ROOT
from tests.rig import block
from tests.ros import small_nav2
from tests.ros.probe import LATCHED, pose_fields, wait, wait_until

NAV2 = ("--navigator", "nav2")


@pytest.fixture
def spawn(domain):
    processes = []

    def spawn(*command):
        processes.append(
            subprocess.Popen(command, env=domain[1], cwd=ROOT, stdout=subprocess.PIPE, text=True)
        )
        return processes[-1]

    yield spawn
    for process in processes:
        process.terminate()
        process.communicate()


def speck_at(place):
    return block(Rect.centred(*place, 0.06, 0.06))


def start_small_nav2(ros, spawn):
    server = spawn(sys.executable, "-m", "tests.ros.small_nav2")
    wait_until(lambda: ros.node.count_publishers("/navigate_to_pose/_action/feedback"))
    return server


def test_a_server_that_accepts_aborts_stalls_and_dies(start, spawn):
    sim = start(*NAV2, "--set", "nav2.patience=6", "--set", "nav2.silence=3")
    ros, server = sim.ros, start_small_nav2(sim.ros, spawn)
    assert ros.do(13, **pose_fields(0.8, small_nav2.ARRIVE, 0.3)).success
    assert_near(sim.state()["pose"], (0.8, 0, 0.3))

    aborted = ros.do(13, **pose_fields(-2.5, small_nav2.ABORT, 0))
    assert aborted.error_code == 19001
    assert aborted.message.endswith("its code 208: its planner finds no path")
    stalled = ros.do(13, **pose_fields(2.5, small_nav2.STALL, 0))
    assert (stalled.error_code, "no progress" in stalled.message) == (19001, True)
    heard = [server.stdout.readline().strip() for _ in range(7)]  # each failed goal comes twice
    assert heard == ["accepted"] * 3 + ["accepted", "cancelled"] * 2

    preempted = ros.send(13, **pose_fields(-1, small_nav2.STALL, 0))
    assert server.stdout.readline() == "accepted\n"
    dead = ros.do(13, cancel_all=True, **pose_fields(-1, small_nav2.DIE, 0))
    assert wait(preempted.get_result_async()).result.error_code == 10001
    assert server.stdout.read() == "cancelled\naccepted\n"  # in that order
    assert (dead.error_code, "fell silent" in dead.message) == (-14, True)
    assert sim.client.move_forward(0.1).success


def test_a_hopeless_goal_and_a_near_one_need_no_nav2(start):
    sim = start(*NAV2)
    hopeless = sim.ros.do(13, **pose_fields(40, 0, 0))
    assert (hopeless.error_code, "off the map" in hopeless.message) == (19001, True)
    assert sim.ros.do(13, **pose_fields(0.2, 0.1, 1)).success
    assert_near(sim.state()["pose"], (0.2, 0.1, 1))


def test_a_goal_that_is_accepted_too_late_is_cancelled(start, spawn):
    sim = start(*NAV2, "--set", "nav2.silence=0.5", "--set", "nav2.discovery_time=5")
    ros, server = sim.ros, start_small_nav2(sim.ros, spawn)
    while ros.do(13, **pose_fields(2.5, small_nav2.ABORT, 0)).error_code != 19001:
        pass  # until the two have found each other
    server.send_signal(signal.SIGSTOP)
    late = ros.do(13, **pose_fields(-1, small_nav2.STALL, 0))
    ros.json("ground_truth", 10).take(15)
    server.send_signal(signal.SIGCONT)
    assert (late.error_code, "accepts no goal" in late.message) == (-14, True)
    while (line := server.stdout.readline()) != "cancelled\n":
        assert line == "accepted\n"


def test_with_no_nav2_a_command_fails_and_says_why(start):
    result = start(*NAV2, "--set", "nav2.discovery_time=1").ros.do(8)
    assert (result.error_code, "nothing serves /navigate_to_pose" in result.message) == (-14, True)


def test_nav2_hears_of_the_shelf_parked_and_towed(start):
    sim = start(*NAV2, "--shelf", "0.6", "0", "0")
    ros = sim.ros
    clouds = ros.subscribe(PointCloud2, "sim/parked_shelves")
    limits = ros.subscribe(SpeedLimit, "/speed_limit", LATCHED, lambda m: m.speed_limit)
    widths = [
        ros.subscribe(
            Polygon, f"/{name}_costmap/footprint", LATCHED, lambda m: 2 * max(p.y for p in m.points)
        )
        for name in ("local", "global")
    ]
    points = np.frombuffer(clouds.next().data, "<f4").reshape(-1, 3)
    assert np.ptp(points, axis=0) == pytest.approx([0.329, 0.489, 0], abs=1e-4)
    assert [limits.next(), *(each.next() for each in widths)] == pytest.approx([0, 0.24, 0.24])
    assert ros.do(9).success
    assert [limits.next(), *(each.next() for each in widths)] == pytest.approx([0.5, 0.489, 0.489])
    clouds.next(lambda cloud: cloud.width == 0)
    assert ros.do(5).success
    assert [limits.next(), *(each.next() for each in widths)] == pytest.approx([0, 0.24, 0.24])


def test_nav2_plans_on_the_whole_site_with_what_the_mapper_adds(start):
    ros = start(*NAV2).ros
    maps = ros.subscribe(OccupancyGrid, "/navigation_map", LATCHED, lambda m: map_of_grid(m, ""))
    cupboard, leg, unmapped = places = np.array([(0.5, 0.5), (1.65, -1.07), (-2.0, 0.0)])
    assert maps.next().is_free(places).all()
    mapped = draw_map("", Rect(0, -2, 2, 1), map(speck_at, (cupboard, leg)), 0.1, 0.025)
    ros.publisher(OccupancyGrid, "/map", LATCHED).publish(grid_message(mapped, 0.0))
    merged = maps.next()
    assert [merged.is_free(each) for each in (cupboard, leg, unmapped)] == [False, True, True]


def test_nav2s_map_is_closed_in_a_no_entry_zone(start, tmp_path):
    zone = "zones: [{type: no_entry, outline: [[1, 1], [2, 1], [2, 2], [1, 2]]}]"
    ros = start(*NAV2, "--world", write_layout(tmp_path, zone)).ros
    maps = ros.subscribe(OccupancyGrid, "/navigation_map", LATCHED, lambda m: map_of_grid(m, ""))
    assert maps.next().is_free(np.array([(1.5, 1.5), (0.9, 1.5)])).tolist() == [False, True]


def test_the_pose_and_the_map_come_from_outside(start):
    sim = start(*NAV2, "--x", "1")
    ros, client = sim.ros, sim.client
    told = ros.subscribe(PoseWithCovarianceStamped, "/initialpose", 10)
    children = {
        t.child_frame_id for m in ros.subscribe(TFMessage, "/tf", 10).take(5) for t in m.transforms
    }
    assert "base_footprint" in children
    assert "odom" not in children
    with ros.sending(
        TFMessage, "/tf", tf_message(0, [planar_transform("map", "odom", Pose(0, 2, math.pi / 2))])
    ):
        pose = wait_until(lambda: (pose := client.get_robot_pose()).y > 1 and pose)
    assert told.next().pose.pose.position.x == pytest.approx(1, abs=1e-3)
    assert_near((pose.x, pose.y, pose.theta), (0, 3, math.pi / 2))

    grid = OccupancyGrid(data=[0, 100, -1, 0, 0, 0])
    grid.info.width, grid.info.height, grid.info.resolution, grid.info.origin.position.x = (
        3,
        2,
        0.5,
        -1.0,
    )
    ros.publisher(OccupancyGrid, "/map", LATCHED).publish(grid)
    png = wait_until(lambda: (png := client.get_png_map()).width == 3 and png)
    assert (png.origin.x, png.resolution) == (-1, 0.5)
    assert np.array(Image.open(io.BytesIO(png.data)))[1, :, 0].tolist() == [253, 191, 244]


@pytest.mark.parametrize("clear_map", [False, True])
def test_a_reset_clears_the_costmaps_and_tells_the_localiser(start, clear_map):
    sim, calls = start(*NAV2, "--x", "0.5"), queue.Queue()
    ros = sim.ros
    services = {
        f"/{n}_costmap/clear_entirely_{n}_costmap": ClearEntireCostmap for n in ("local", "global")
    }
    for name, kind in (services | {"/slam_toolbox/reset": Reset}).items():
        ros.node.create_service(
            kind, name, lambda _, response, name=name: calls.put(name) or response
        )
    poses = ros.subscribe(PoseWithCovarianceStamped, "/initialpose", 10)
    assert sim.client.move_forward(0.5).success
    assert ros.call(SetBool, "sim/reset", data=clear_map).success
    assert [pose.pose.pose.position.x for pose in poses.take(2)] == pytest.approx(
        [0.5, 0.5], abs=0.01
    )
    expected = {*services, *(["/slam_toolbox/reset"] if clear_map else [])}
    assert {calls.get() for _ in expected} == expected
    assert calls.empty()


def test_the_bridge_evens_out_the_scan_and_passes_the_velocity_on(start, spawn):
    sim = start(*NAV2, "--profile", "measured", "--x", "-2")
    spawn(*KACHAKA_SIM, "nav-bridge")
    scans = sim.ros.subscribe(LaserScan, "/scan", 10).take(10)
    assert {len(scan.ranges) for scan in scans} == {620}
    assert np.nanmin(scans[0].ranges) > 0
    with sim.ros.sending(Twist, "/cmd_vel", Twist(linear=Vector3(x=0.6))):
        sim.ros.subscribe(Odometry, "/odom", 10).next(lambda m: m.twist.twist.linear.x > 0.55)


def test_the_bridge_for_a_real_robot_caps_the_speed_and_hides_its_map(start, spawn):
    ros = start().ros
    spawn(*KACHAKA_SIM, "nav-bridge", "--real-robot")
    with ros.sending(Twist, "/cmd_vel", Twist(linear=Vector3(x=0.6), angular=Vector3(z=0.4))):
        twist = ros.subscribe(Twist, "manual_control/cmd_vel").next()
    assert (twist.linear.x, twist.angular.z) == pytest.approx((0.3, 0.2))
    parents = {
        each.header.frame_id for each in ros.subscribe(TFMessage, "/tf_nav", 10).next().transforms
    }
    assert parents == {"odom", "base_link"}
    mapped = draw_map("", Rect(0, 0, 1, 1), [], 0.1, 0.05)
    ros.publisher(OccupancyGrid, "/map", LATCHED).publish(grid_message(mapped, 0.0))
    padded = map_of_grid(ros.subscribe(OccupancyGrid, "/navigation_map", LATCHED).next(), "")
    assert padded.extent == pytest.approx(mapped.extent.grown(10), abs=1e-3)
