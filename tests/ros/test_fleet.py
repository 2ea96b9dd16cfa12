import json

from geometry_msgs.msg import Point, PoseStamped
from nav_msgs.msg import OccupancyGrid, Odometry
from sensor_msgs.msg import CameraInfo, Image, LaserScan
from std_msgs.msg import String
from tf2_msgs.msg import TFMessage

from tests.poses import assert_near
from tests.ros.probe import LATCHED


def test_each_robot_has_a_namespace_and_frames_of_its_own(start):
    sim = start("--robots", "2", "--realtime", "auto")
    ros = sim.ros
    for name in ("kachaka_1", "kachaka_2"):
        scan = ros.subscribe(LaserScan, f"/{name}/lidar/scan").next()
        assert scan.header.frame_id == f"{name}/laser_frame"
        odometry = ros.subscribe(Odometry, f"/{name}/odometry/odometry").next()
        assert odometry.header.frame_id == f"{name}/odom"
        assert odometry.child_frame_id == f"{name}/base_footprint"
        for kind, topic in ((Image, "image_raw"), (CameraInfo, "camera_info")):
            message = ros.subscribe(kind, f"/{name}/front_camera/{topic}").next()
            assert message.header.frame_id == f"{name}/camera_front"
        grid = ros.subscribe(OccupancyGrid, f"/{name}/mapping/map", LATCHED).next()
        assert grid.header.frame_id == "map"
        description = ros.subscribe(String, f"/{name}/robot_description", LATCHED).next()
        assert "base_footprint" in description.data

    tf, links = ros.subscribe(TFMessage, "/tf", 50), set()
    wanted = {("map", "kachaka_1/odom"), ("map", "kachaka_2/odom")}
    while not wanted <= links:
        links |= {(each.header.frame_id, each.child_frame_id) for each in tf.next().transforms}

    goal = PoseStamped()
    goal.pose.position = Point(x=-1.0, y=0.5)
    ros.publisher(PoseStamped, "/kachaka_2/goal_pose").publish(goal)
    second = ros.subscribe(String, "/kachaka_2/sim/ground_truth", 10)
    second.next(lambda state: abs(json.loads(state.data)["pose"][0] + 1) < 0.02)
    assert_near(sim.state()["pose"], (0, 0, 0))
