from kachaka_isaac_sim.commands import model
from kachaka_isaac_sim.simulation import controls
from kachaka_isaac_sim.simulation.ground_truth import ground_truth
from tests.rig import Rig, make_simulation


def delivery(rig):
    def everything():
        robot = rig.robot
        return robot.truth.pose, rig.engine.pose_of("S01"), robot.lidar.scan.value.ranges.tobytes()

    return rig.trace(model.MoveShelf("S01", "L01", True), everything)


def test_one_seed_gives_one_trajectory_bit_for_bit():
    assert delivery(Rig(seed=7)) == delivery(Rig(seed=7))


def test_another_seed_gives_another():
    assert delivery(Rig(seed=7))[-1][0] != delivery(Rig(seed=8))[-1][0]


def test_runs_after_a_reset_repeat():
    rig, runs = Rig(seed=7), []
    for _ in range(2):
        rig.run(0.7)
        rig.apply(controls.Reset())
        runs.append(delivery(rig))
    assert runs[0] == runs[1]


def test_the_log_of_a_served_run_replays_it_whatever_was_read(serve):
    served = serve(seed=3)
    client = served.client
    client.move_shelf("S01", "L01", wait_for_completion=False)
    for _ in range(20):
        client.get_ros_laser_scan(), client.get_ros_imu(), client.get_robot_pose()
    client.move_to_location("nowhere")
    client.set_robot_velocity(0.2, 0.5)
    assert client.return_home().success
    end = served.control("PowerButton")

    again = make_simulation(seed=3)
    again.replay(served.log)
    assert ground_truth(again, again.robots[0]) == end
