from geometry_msgs.msg import Twist, Vector3


def test_a_refused_velocity_is_reported_on_its_topic(start):
    sim = start("--sweep-gate", "--x", "2.8", "--yaw", "3.14")
    refusals = sim.ros.json("sweep_gate/refusal", 10)
    with sim.ros.sending(Twist, "manual_control/cmd_vel", Twist(linear=Vector3(x=-0.3))):
        report = refusals.next()
    assert (report["obstacle"], report["part"]) == ("wall_east", "the hull")
    assert report["command"].startswith("Velocity(linear=-0.3")
    assert sim.state()["collisions"] == 0
