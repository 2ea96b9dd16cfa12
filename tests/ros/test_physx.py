import math

import pytest
from geometry_msgs.msg import Twist, Vector3
from sensor_msgs.msg import BatteryState, LaserScan
from std_srvs.srv import SetBool

from tests.poses import assert_shelf_near

pytestmark = pytest.mark.physx


def test_the_node_works_on_physx(start):
    sim = start("--engine", "physx", "--realtime", "auto", "--drop", "-1.5", "0", "0.4", "0.8")
    ros = sim.ros
    cliff, collisions = ros.json("cliff"), ros.json("collision", 10)
    scan = ros.subscribe(LaserScan, "lidar/scan").next()
    ahead = scan.ranges[round((-math.pi / 2 - scan.angle_min) / scan.angle_increment)]
    assert ahead == pytest.approx(3 - 0.156, abs=0.03)
    assert 0.9 < ros.subscribe(BatteryState, "robot_info/battery_state").next().percentage <= 1
    assert ros.deliver().success
    assert_shelf_near(sim.state()["shelves"]["S01"], (0.5, 1.2, 1.5708))

    assert ros.call(SetBool, "sim/front_stop/set_enabled", data=False).success
    with ros.sending(Twist, "manual_control/cmd_vel", Twist(linear=Vector3(x=0.3))):
        assert collisions.next()["with"] == "counter"
    sim.client.move_to_pose(-0.6, 0, math.pi)
    sim.client.move_forward(1.0)
    # A heading that is slightly off brings one sensor over the edge first, and that pauses it.
    assert any(cliff.next(lambda state: state["paused"])["over"])
