import json
import math
import xml.etree.ElementTree as ElementTree
from pathlib import Path

import numpy as np
import pytest
from ament_index_python import get_package_share_directory
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from nav_msgs.msg import OccupancyGrid, Odometry
from rclpy.qos import DurabilityPolicy, ReliabilityPolicy
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import (
    BatteryState,
    CameraInfo,
    CompressedImage,
    Image,
    Imu,
    JointState,
    LaserScan,
)
from std_msgs.msg import String
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import MarkerArray

from kachaka_interfaces.msg import LocationList, ObjectDetectionListStamped, ShelfList
from tests.frontends.grpc.images import decoded
from tests.ros.probe import LATCHED, seconds, wait_until

BEST_EFFORT = (ReliabilityPolicy.BEST_EFFORT, DurabilityPolicy.VOLATILE)
RELIABLE = (ReliabilityPolicy.RELIABLE, DurabilityPolicy.VOLATILE)
KEPT = (ReliabilityPolicy.RELIABLE, DurabilityPolicy.TRANSIENT_LOCAL)

STREAMS = {  # topic: type, frame, Hz
    "lidar/scan": (LaserScan, "laser_frame", 10),
    "imu/imu": (Imu, "imu_link", 30),
    "odometry/odometry": (Odometry, "odom", 30),
    "wheel_odometry/wheel_odometry": (Odometry, "odom", 30),
    "joint_states": (JointState, "", 30),
    "robot_info/battery_state": (BatteryState, "", 1),
    "object_detection/result": (ObjectDetectionListStamped, "camera_front", 10),
}
for name, frame in (("front", "camera_front"), ("back", "camera_back"), ("tof", "tof_camera")):
    packed = "compressedDepth" if name == "tof" else "compressed"
    STREAMS |= {
        f"{name}_camera/image_raw": (Image, frame, 10),
        f"{name}_camera/image_raw/{packed}": (CompressedImage, frame, 10),
        f"{name}_camera/camera_info": (CameraInfo, frame, 10),
        f"{name}_camera/image_raw/camera_info": (CameraInfo, frame, 10),
    }
LATCHED_TOPICS = {
    "mapping/map": OccupancyGrid,
    "layout/locations/list": LocationList,
    "layout/shelves/list": ShelfList,
    "/tf_static": TFMessage,
    "/shelf_markers": MarkerArray,
} | dict.fromkeys(
    (
        "robot_info/version",
        "robot_description",
        "sim/errors",
        "sim/cliff",
        "sim/torch",
        "sim/front_stop/state",
    ),
    String,
)
RELIABLE_TOPICS = {
    "/tf": TFMessage,
    "/clock": Clock,
    "diagnostics/error_status": DiagnosticArray,
} | dict.fromkeys(
    ("sim/collision", "sim/speech", "sim/ground_truth", "sim/object_detection"), String
)
INPUTS = {
    "manual_control/cmd_vel": ("geometry_msgs/msg/Twist", BEST_EFFORT),
    "sim/autonomous/cmd_vel": ("geometry_msgs/msg/Twist", BEST_EFFORT),
    "goal_pose": ("geometry_msgs/msg/PoseStamped", RELIABLE),
    "torch/front": ("std_msgs/msg/UInt8", RELIABLE),
    "torch/back": ("std_msgs/msg/UInt8", RELIABLE),
}
OFFICIAL_HASHES = {
    "action/ExecKachakaCommand": "b708be0013c5bbf446db587e22f5032399301cb1087c1484edb754c895a11568",
    "msg/KachakaCommand": "90971d405e99dd41ae67283af03f2b3a53265b1918047bfba33c5b2b806ed607",
    "msg/Location": "eabe257b9c41498741fe883eb7aff7eee4ebed63bc1a70438146b78be8f25c17",
    "msg/LocationList": "76bfe19fac0dd9bbafc63d4791c3a756367eb53cbdeabd67ff2dd64f66e8cd61",
    "msg/ObjectDetection": "22a6047ecb8729bad0e735dceb747973f8dd2f0291aaef0b0a6d7f9a7215a9a7",
    "msg/ObjectDetectionListStamped": (
        "7f421f1f9715fbcb3562c1d894cbc22b7928b84d8d6b8715aac51e34bd925854"
    ),
    "msg/Shelf": "c33e3148de200cba04c6fffbd7df66a27360a417dafa4e7317ad6dcbe1d71b91",
    "msg/ShelfList": "e54dcc3f257cbdd72101981721ae5940192c71c5100f199250636baa20939446",
    "msg/ShelfSize": "62231a8697e1bc1b3255bf7e7a5cd12d8c301df1af17b39c4507f6397f128fef",
}


def built_hash(package, name):
    description = json.loads(Path(get_package_share_directory(package), f"{name}.json").read_text())
    hashes = {each["type_name"]: each["hash_string"] for each in description["type_hashes"]}
    return hashes[f"{package}/{name}"].removeprefix("RIHS01_")


def offered(find, topic):
    full = topic if topic.startswith("/") else f"/kachaka/{topic}"
    (end,) = wait_until(lambda: [each for each in find(full) if each.node_name == "simulator"])
    return end.topic_type, (end.qos_profile.reliability, end.qos_profile.durability)


def test_the_interfaces_have_the_official_hashes():
    assert {
        name: built_hash("kachaka_interfaces", name) for name in OFFICIAL_HASHES
    } == OFFICIAL_HASHES
    assert built_hash("tf2_msgs", "msg/TFMessage").startswith("e369d0f05a23ae52508854b66f6aa043")


def test_every_topics_type_and_qos(sim):
    node = sim.ros.node
    outputs = [
        ({t: spec[0] for t, spec in STREAMS.items()}, BEST_EFFORT),
        (LATCHED_TOPICS, KEPT),
        (RELIABLE_TOPICS, RELIABLE),
    ]
    for topics, qos in outputs:
        for topic, kind in topics.items():
            name = f"{kind.__module__.partition('.')[0]}/msg/{kind.__name__}"
            assert offered(node.get_publishers_info_by_topic, topic) == (name, qos), topic
    for topic, expected in INPUTS.items():
        assert offered(node.get_subscriptions_info_by_topic, topic) == expected, topic


def test_every_streams_frame_and_rate(start):
    ros = start().ros
    for topic, (kind, frame, rate) in STREAMS.items():
        inbox = ros.subscribe(kind, topic)
        headers = [message.header for message in inbox.take(min(rate + 2, 8))]
        ros.unsubscribe(inbox)
        assert {header.frame_id for header in headers} == {frame}, topic
        gaps = np.diff([seconds(header.stamp) for header in headers])
        assert gaps.min() == pytest.approx(1 / rate), topic  # a busy machine may skip some


def test_the_rates_of_the_clock_the_transforms_and_the_ground_truth(start):
    ros = start().ros
    clock = ros.subscribe(Clock, "/clock", 10, lambda m: seconds(m.clock))
    tf = ros.subscribe(TFMessage, "/tf", 10, lambda m: seconds(m.transforms[0].header.stamp))
    for inbox in (clock, tf):
        assert np.diff(inbox.take(20)).min() == pytest.approx(1 / 30)
    times = [state["time"] for state in ros.json("ground_truth", 10).take(20)]
    assert np.median(np.diff(times)) == pytest.approx(0.1, abs=0.04)


def test_late_subscribers_get_the_latched_topics(sim):
    ros = sim.ros
    ros.subscribe(Clock, "/clock").take(30)
    got = {
        topic: ros.subscribe(kind, topic, LATCHED).next() for topic, kind in LATCHED_TOPICS.items()
    }
    grid = got["mapping/map"]
    assert (grid.header.frame_id, set(grid.data)) == ("map", {-1, 0, 100})
    cells = np.reshape(grid.data, (grid.info.height, -1))
    assert (
        cells[round((2.16 - grid.info.origin.position.y) / 0.025 - 0.5), 150] == 100
    )  # the counter
    locations = got["layout/locations/list"]
    assert {each.id: each.type for each in locations.locations} == {
        "L01": 0,
        "home": 1,
        "S01_home": 2,
    }
    (shelf,) = got["layout/shelves/list"].shelves
    assert (shelf.id, shelf.pose.x, shelf.size.width, shelf.speed_mode) == ("S01", 1.5, 0.489, 2)
    assert {marker.ns for marker in got["/shelf_markers"].markers[1:]} == {"S01"}
    assert got["robot_info/version"].data == "3.17.5"
    assert [
        json.loads(got[f"sim/{name}"].data) for name in ("errors", "torch", "front_stop/state")
    ] == [
        [],
        {"front": 0, "back": 0},
        {"enabled": True, "muted": False, "blocked": False},
    ]


def test_each_frame_has_one_parent_and_the_description_agrees(sim):
    messages = [
        sim.ros.subscribe(TFMessage, "/tf_static", LATCHED).next(),
        *sim.ros.subscribe(TFMessage, "/tf", 10).take(10),
    ]
    links = {(each.child_frame_id, each.header.frame_id) for m in messages for each in m.transforms}
    parents = dict(links)
    assert len(parents) == len(links)
    assert set(parents.values()) - set(parents) == {"map"}
    urdf = ElementTree.fromstring(
        sim.ros.subscribe(String, "robot_description", LATCHED).next().data
    )
    joints = urdf.findall("joint")
    assert {(j.find("child").get("link"), j.find("parent").get("link")) for j in joints} < links
    assert len({joint.get("name") for joint in joints}) == len(joints) == 12
    moving = [joint.get("name") for joint in joints if joint.get("type") != "fixed"]
    assert sim.ros.subscribe(JointState, "joint_states").next().name == moving


def test_the_sensors_say_what_grpc_says(sim):
    ros = sim.ros
    scan = ros.subscribe(LaserScan, "lidar/scan").next()
    assert scan.ranges[
        round((-math.pi / 2 - scan.angle_min) / scan.angle_increment)
    ] == pytest.approx(2.844, abs=0.04)
    assert ros.subscribe(Imu, "imu/imu").next().linear_acceleration.z == pytest.approx(
        9.81, abs=0.15
    )
    raw = ros.subscribe(Image, "front_camera/image_raw").next()
    assert (
        np.abs(
            np.array(raw.data, int)
            - np.frombuffer(sim.client.get_front_camera_ros_image().data, np.uint8)
        ).mean()
        < 1
    )
    assert decoded(
        ros.subscribe(CompressedImage, "back_camera/image_raw/compressed").next().data
    ).shape == (480, 640, 3)
    assert list(ros.subscribe(CameraInfo, "tof_camera/camera_info").next().k) == list(
        sim.client.get_tof_camera_ros_camera_info().K
    )
    found = ros.subscribe(ObjectDetectionListStamped, "object_detection/result").next(
        lambda m: len(m.detection) == 2
    )
    assert {each.label for each in found.detection} == {0, 1}
    assert ros.json("object_detection", 10).next(lambda m: m["objects"])["objects"][0]["label"] in (
        "person",
        "shelf",
    )
    battery = ros.subscribe(BatteryState, "robot_info/battery_state").next(lambda m: m.current)
    assert (battery.percentage, battery.current, battery.voltage) == pytest.approx(
        (1, -0.8, 29.4), abs=0.1
    )
    truth = ros.json("ground_truth", 10).next()
    assert truth["time"] == pytest.approx(
        seconds(ros.subscribe(Clock, "/clock").next().clock), abs=5
    )


def test_errors_reach_the_diagnostics(sim):
    sim.client.set_emergency_stop()
    (status,) = (
        sim.ros.subscribe(DiagnosticArray, "diagnostics/error_status", 10)
        .next(lambda m: m.status)
        .status
    )
    assert (status.name, status.level, status.message) == (
        "21051",
        DiagnosticStatus.WARN,
        "Kachaka is paused",
    )


def test_the_measured_battery_has_only_the_bridges_fields(start):
    battery = (
        start("--profile", "measured")
        .ros.subscribe(BatteryState, "robot_info/battery_state")
        .next()
    )
    assert (battery.voltage, battery.current, seconds(battery.header.stamp)) == (-1, 0, 0)
    assert battery.power_supply_status == BatteryState.POWER_SUPPLY_STATUS_DISCHARGING


def test_nothing_is_rendered_until_an_image_is_subscribed(start):
    sim = start()

    def has_opengl():
        loaded = Path(f"/proc/{sim.process.pid}/maps").read_text()
        return "libEGL" in loaded or "libOSMesa" in loaded

    sim.ros.subscribe(CameraInfo, "front_camera/camera_info").take(10)
    assert not has_opengl()
    sim.ros.subscribe(Image, "front_camera/image_raw").next()
    assert has_opengl()


def test_raw_images_arrive_whenever_their_small_companions_do(start):
    ros = start().ros
    images, infos = (
        ros.subscribe(Image, "front_camera/image_raw"),
        ros.subscribe(CameraInfo, "front_camera/camera_info"),
    )
    stamps = [seconds(image.header.stamp) for image in images.take(35)][5:]
    expected = [seconds(infos.next(lambda m: seconds(m.header.stamp) >= stamps[0]).header.stamp)]
    expected += [seconds(info.header.stamp) for info in infos.take(29)]
    assert len(set(stamps) & set(expected)) >= 28
