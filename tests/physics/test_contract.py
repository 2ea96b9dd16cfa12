"""What the firmware relies on, of every engine."""

import math

import numpy as np
import pytest

from kachaka_isaac_sim.config.loading import load_config
from kachaka_isaac_sim.errors import UnavailableError
from kachaka_isaac_sim.geometry import Pose, Rect
from kachaka_isaac_sim.physics.engine import Shot
from kachaka_isaac_sim.scene.options import WorldOptions
from kachaka_isaac_sim.scene.room import build_room
from tests.physics.bench import Bench
from tests.rig import ENGINES, assert_near


@pytest.fixture(params=ENGINES)
def bench(request):
    made = []

    def make(**options):
        made.append(Bench(request.param, **options))
        return made[-1]

    yield make
    for each in made:
        each.engine.close()


def test_an_undriven_robot_stays(bench):
    assert_near(bench().drive(0, 0, 5).pose, (0, 0, 0), 1e-4, 1e-4)


@pytest.mark.parametrize("yaw", [0.0, 0.7, -2.0])
def test_the_wheels_move_it_by_their_radius_and_track(bench, yaw):
    state = bench(spawns=[Pose(0, 0, yaw)]).drive(0.3, 0.5, 2)
    assert state.forward_speed == pytest.approx(0.3, rel=0.02)
    assert state.angular_velocity[2] == pytest.approx(0.5, rel=0.02)
    arc = Pose(0.6 * math.sin(1), 0.6 * (1 - math.cos(1)), 1)
    assert_near(state.pose, Pose(0, 0, yaw).compose(arc), 0.03, 0.05)


def test_torque_is_limited(bench):
    assert bench().drive(3, 0, 1 / 120).wheel_torques == pytest.approx([2.5, 2.5])


def test_rays_turn_with_the_robot_and_miss_it(bench):
    rig = bench(spawns=[Pose(0, 0, math.pi / 2)])
    assert rig.ray(-math.pi / 2) == pytest.approx(3.0, abs=1e-3)
    assert rig.ray(math.pi, reach=1.0) == math.inf


def test_other_robots_are_seen_up_to_their_cover(bench):
    rig = bench(spawns=[Pose(), Pose(1, 0, 0)])
    assert rig.ray(0) == pytest.approx(1 - 0.15 - 0.156, abs=1e-3)
    assert rig.ray(0, origin=np.array([0.156, 0.0, 0.116])) == pytest.approx(2.844, abs=1e-3)


@pytest.mark.parametrize("flipped", [False, True])
def test_a_shelf_follows_only_while_it_is_coupled(bench, flipped):
    yaw = math.pi if flipped else 0.0
    rig = bench(shelves=[Pose(0, 0, yaw)])
    rig.drive(0, 0, 1)
    rig.chassis.couple("S01", flipped)
    rig.drive(0.3, 0.5, 2)
    robot = rig.drive(0, 0, 1).pose
    assert robot.x > 0.4
    assert_near(rig.engine.pose_of("S01"), robot.compose(Pose(yaw=yaw)), 0.003, 0.01)
    rig.chassis.release()
    assert rig.drive(0.3, 0, 2).pose.distance_to(robot) > 0.5
    assert rig.engine.pose_of("S01").distance_to(robot) < 0.005


def test_a_pushed_shelf_rolls_and_comes_to_rest(bench):
    rig = bench(shelves=[Pose(0.6, 0.2, 0)])
    rig.drive(0.3, 0, 2)
    rig.drive(-0.3, 0, 1)
    rig.drive(0, 0, 3)
    resting = rig.engine.pose_of("S01")
    rig.drive(0, 0, 1)
    assert resting.x > 0.7
    assert_near(rig.engine.pose_of("S01"), resting, 1e-3, 1e-3)


def test_contacts_name_what_the_hull_touches_but_not_the_floor(bench):
    rig = bench(spawns=[Pose(2.5, 0, 0)])
    rig.drive(0.1, 0, 1)
    assert not rig.chassis.touching()
    touched = set()
    for _ in range(240):
        rig.engine.step()
        touched.update(rig.chassis.touching())
    assert touched == {"wall_east"}


def test_a_drop_is_a_real_hole_that_each_sensor_sees_alone(bench):
    rig = bench(drops=[Rect(0.5, 0, 1.5, 1)], shelves=[])
    assert rig.chassis.steps_seen() == (False, False)
    rig.drive(0.1, 0, 3)
    assert rig.chassis.steps_seen() == (True, False)
    rig.engine.teleport("robot_1", Pose(1, 0.5, 0))
    assert rig.drive(0, 0, 0.1).world_velocity[2] < -0.5


def test_teleport_and_reset_leave_bodies_at_rest(bench):
    rig = bench()
    rig.drive(0.5, 0.5, 1)
    rig.engine.teleport("robot_1", Pose(-1, 0.5, 2))
    rig.engine.teleport("S01", Pose(1, 1, 1))
    assert_near(rig.drive(0, 0, 1).pose, (-1, 0.5, 2), 1e-3, 1e-3)
    assert_near(rig.engine.pose_of("S01"), (1, 1, 1), 1e-3, 1e-3)
    rig.engine.load(rig.engine.world)
    assert_near(rig.drive(0, 0, 1).pose, (0, 0, 0), 1e-3, 1e-3)
    assert_near(rig.engine.pose_of("S01"), (1.5, -1.3, 0), 1e-3, 1e-3)


def test_another_world_can_be_loaded_under_the_same_chassis(bench):
    rig = bench()
    rig.engine.load(build_room(load_config(), WorldOptions(spawns=[Pose(1, 0, 0)], shelves=[])))
    assert rig.ray(0) == pytest.approx(1.844, abs=1e-3)
    assert rig.drive(0.2, 0, 1).pose.x == pytest.approx(1.2, abs=0.01)


def test_a_shot_shows_the_poses_that_it_is_given(bench):
    rig = bench(spawns=[Pose(), Pose(-1, 0, 0)])
    engine = rig.engine
    if rig.name == "physx":
        with pytest.raises(UnavailableError, match="physx has no cameras"):
            engine.renderer()
        return
    poses = {"robot_1": Pose(0, 0, 0), "robot_2": Pose(1, 0, 0), "S01": Pose(-1, 1, 0)}
    instances, depth = engine.renderer().instances(
        Shot("robot_1", load_config().cameras.front, poses), np.s_[0:480, 0:640]
    )
    assert engine.world.bodies[instances[235, 340]].name == "robot_2"
    assert depth[235, 340] == pytest.approx(1 - 0.15 - 0.2096, abs=2e-3)
    assert instances[-1, 320] == -1  # the floor


def test_rays_see_a_teleport_at_once(bench):
    rig = bench(spawns=[Pose(), Pose(1, 0, 0)])
    rig.engine.teleport("robot_1", Pose(-1, 0, 0))
    rig.engine.teleport("robot_2", Pose(2, 0, 0))
    assert rig.ray(0) == pytest.approx(3 - 0.15 - 0.156, abs=1e-3)


def test_wheel_angles_count_every_turn(bench):
    assert bench().drive(0.3, 0, 5).wheel_angles == pytest.approx([1.5 / 0.045] * 2, rel=0.02)


def test_the_pin_draws_in_a_shelf_that_stands_off_centre(bench):
    rig = bench(shelves=[Pose(0.02, 0.02, 0.14)])
    rig.chassis.couple("S01", flipped=False)
    state = rig.drive(0, 0, 1)
    assert_near(rig.engine.pose_of("S01"), state.pose, 0.003, 0.01)
    assert_near(state.pose, (0, 0, 0), 0.03, 0.14)
    assert abs(state.forward_speed) < 0.01


def test_what_a_towed_shelf_touches_counts(bench):
    rig = bench(
        spawns=[Pose(1.6, 1.36, 0)], shelves=[Pose(1.6, 1.36, 0)], people=[Pose(2.3, 1.7, 0)]
    )
    rig.chassis.couple("S01", flipped=False)
    touched = set()
    for _ in range(480):
        rig.drive(0.2, 0, 1 / 120)
        touched.update(rig.chassis.touching())
    assert touched == {"person_1"}
