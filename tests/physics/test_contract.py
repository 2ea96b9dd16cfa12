"""What the simulation relies on, of every engine."""

import dataclasses
import math

import numpy as np
import pytest

from kachaka_isaac_sim.config.loading import load_config
from kachaka_isaac_sim.errors import UnavailableError
from kachaka_isaac_sim.geometry import Pose, Pose3, Rect, quaternion_from_rpy
from kachaka_isaac_sim.physics.engine import Shot, Twist
from kachaka_isaac_sim.scene.body import Belt, Body, Joint, Kind, Part, Patrol, Role, box
from kachaka_isaac_sim.scene.models.bodies import robot_body, shelf_body
from kachaka_isaac_sim.scene.models.parcels import parcel_body, parcel_on_shelf
from kachaka_isaac_sim.scene.options import WorldOptions
from kachaka_isaac_sim.scene.room import build_room
from tests.engines import ENGINES
from tests.physics.bench import Bench
from tests.poses import assert_near

SIZE = (0.2, 0.15, 0.1)
AHEAD, DOWN = np.array([[1.0, 0.0, 0.0]]), np.array([[0.0, 0.0, -1.0]])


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


def block(name, pose, size, **more):
    parts = (box(Rect.centred(0, 0, *size[:2]), 0.0, size[2], "carton"),)
    return Body(name, Kind.FURNITURE, pose, parts, **more)


def test_a_free_body_has_a_full_pose_and_a_velocity(bench):
    rig = bench(bodies=[parcel_body("P", SIZE, 1.0, Pose(1, 0, 0.5))])
    assert rig.position("P") == pytest.approx((1, 0, 0.05))
    on_its_side = Pose3((1, 1, 1), quaternion_from_rpy(math.pi / 2, 0, 0))
    rig.engine.teleport("P", on_its_side)
    rig.wait(0.2)
    assert rig.engine.velocity("P").linear == pytest.approx((0, 0, -9.81 * 0.2), abs=0.02)
    rig.wait(2)
    assert rig.position("P") == pytest.approx((1, 1, 0.075), abs=0.003)
    assert rig.engine.placement("P").orientation == pytest.approx(on_its_side.orientation, abs=0.02)
    rig.engine.load(rig.engine.world)
    assert rig.position("P") == pytest.approx((1, 0, 0.05))


def test_a_velocity_is_that_of_the_bodys_frame(bench):
    rig = bench()
    yaw = rig.drive(0.3, 1.0, 1).pose.yaw
    linear, angular = rig.engine.velocity("robot_1")
    assert linear == pytest.approx((0.3 * math.cos(yaw), 0.3 * math.sin(yaw), 0), abs=0.01)
    assert angular == pytest.approx((0, 0, 1), abs=0.02)
    assert rig.engine.velocity("sofa") == Twist()


def test_bodies_come_and_go_while_the_others_keep_their_state(bench):
    cart = block("cart", Pose(-1, 1), SIZE, motion=Patrol(((-1, 1), (-2, 1)), 0.3, 0))
    rig = bench(shelves=[Pose(), Pose(1.5, -1.3)], bodies=[cart])
    rig.chassis.couple("S01", flipped=False)
    rig.engine.move({"cart": Pose(-1.5, 1, 1)})
    before = rig.drive(0.2, 0, 1)
    sill = block("sill", Pose(-2, -1), (0.1, 1, 0.003))
    rig.change([parcel_body("P", SIZE, 1.0, Pose(1, 1), z=0.5), sill], remove=["S02", "sofa"])
    assert_near(rig.chassis.state().pose, before.pose, 1e-6, 1e-6)
    assert rig.chassis.state().forward_speed == pytest.approx(before.forward_speed, abs=1e-4)
    assert_near(rig.engine.pose_of("cart"), (-1.5, 1, 1), 1e-6, 1e-6)
    rig.wait(1)
    assert rig.position("P") == pytest.approx((1, 1, 0.05), abs=0.003)
    rig.change(remove=["P", "cart", "sill"])
    rig.wait(1)
    assert rig.engine.pose_of("S01").x == pytest.approx(before.pose.x + 0.4, abs=0.01)
    assert rig.engine.cast_rays(None, np.array([1, 1, 1.0]), DOWN, 5) == pytest.approx(
        [1], abs=1e-3
    )


def test_docking_after_a_long_wait_beside_a_sill_does_not_jolt_the_shelf(bench):
    rig = bench(shelves=[Pose()], bodies=[block("sill", Pose(-2, -1), (0.1, 1, 0.003))])
    rig.wait(3)
    rig.chassis.couple("S01", flipped=False)
    rig.wait(1 / 30)
    assert rig.engine.velocity("S01").linear == pytest.approx((0, 0, 0), abs=0.01)


def test_a_towed_shelf_that_goes_frees_the_pin(bench):
    rig = bench(shelves=[Pose()])
    rig.chassis.couple("S01", flipped=False)
    rig.change(remove=["S01"])
    rig.chassis.release()
    assert rig.drive(0.2, 0, 1).pose.x == pytest.approx(0.2, abs=0.01)


def test_a_carried_parcel_is_no_contact_and_a_pushed_one_is(bench):
    rig = bench(shelves=[Pose()], bodies=[parcel_body("loose", SIZE, 1.0, Pose(0.9, 0))])
    rig.change([parcel_on_shelf("cargo", SIZE, 1.5, rig.engine.world.body("S01"), ())])
    rig.wait(5)  # long enough for both to fall asleep
    rig.chassis.couple("S01", flipped=False)
    rig.drive(0.1, 0, 0)
    assert rig.wait(4) == set()
    assert rig.wait(4) == {"loose"}
    assert rig.position("loose")[0] > 1.1
    assert_near(rig.engine.pose_of("cargo"), rig.engine.pose_of("S01"), 0.003, 0.01)


def test_parcels_off_the_middle_of_a_turning_shelf_stay_where_they_are(bench):
    rig, parcels = bench(shelves=[Pose()]), []
    for number, mass in enumerate((3.0, 0.05, 1.0, 1.0, 0.5)):
        parcels.append(
            parcel_on_shelf(f"P{number}", SIZE, mass, rig.engine.world.body("S01"), parcels)
        )
    rig.change(parcels)
    rig.chassis.couple("S01", flipped=False)
    for rate in (*np.linspace(0, 1.5, 10), *[1.5] * 60, *np.linspace(1.5, 0, 10), 0, 0, 0):
        rig.drive(0, rate, 0.1)
    for parcel in parcels:
        on_shelf = rig.engine.pose_of(parcel.name).relative_to(rig.engine.pose_of("S01"))
        assert_near(on_shelf, parcel.pose, 0.001, 0.01)


def test_a_parcel_at_rest_falls_when_its_shelf_is_taken_away(bench):
    rig = bench()
    rig.change([parcel_on_shelf("P", SIZE, 1.5, rig.engine.world.body("S01"), ())])
    rig.wait(5)
    rig.engine.teleport("S01", Pose(1, 1))
    rig.wait(2)
    assert rig.position("P") == pytest.approx((1.5, -1.3, 0.05), abs=0.01)


def test_a_scripted_body_pushes_a_parcel_at_rest(bench):
    cart = block("cart", Pose(1, 0), SIZE, motion=Patrol(((1, 0), (2, 0)), 0.3, 0))
    rig = bench(bodies=[cart, parcel_body("P", SIZE, 1.0, Pose(1.4, 0))])
    rig.wait(5)
    for step in range(240):
        rig.engine.move({"cart": Pose(1 + step / 480, 0)})
        rig.engine.step()
    assert rig.position("P")[0] == pytest.approx(1.7, abs=0.02)


def test_a_payload_makes_a_shelf_harder_to_tow(bench):
    torques = []
    for payload in (0.0, 30.0):
        rig = bench(shelves=[], bodies=[shelf_body(load_config().shelf, "S01", Pose(), payload)])
        rig.chassis.couple("S01", flipped=False)
        torques.append(sum(rig.drive(0.2, 0, 3).wheel_torques))
        rig.engine.close()
    assert torques[1] - torques[0] == pytest.approx(30 * 9.81 * 0.02 * 0.045, rel=0.25)


SLIDE = Joint("slide", (1, 0, 0), (0.0, 0.5), stiffness=2000, damping=400, max_force=30)
HINGE = Joint("hinge", (0, 0, 1), (-1.0, 2.0), stiffness=50, damping=10, max_force=20)


def test_a_slide_goes_to_its_target_within_its_limits_and_pushes(bench):
    pusher = block("pusher", Pose(1, 0, math.pi / 2), SIZE, motion=SLIDE, mass=2.0)
    rig = bench(bodies=[pusher, parcel_body("P", SIZE, 1.0, Pose(1, 0.25, math.pi / 2))])
    rig.wait(3)
    rig.engine.set_joint_target("pusher", 0.3)
    rig.wait(0.2)
    assert rig.engine.velocity("pusher").linear[1] > 0.1
    rig.change(remove=["sofa"])
    rig.wait(2)
    assert rig.engine.joint_position("pusher") == pytest.approx(0.3, abs=0.005)
    assert rig.position("pusher") == pytest.approx((1, 0.3, 0), abs=0.005)
    assert rig.position("P")[1] > 0.49
    rig.engine.set_joint_target("pusher", 2.0)
    rig.wait(2)
    assert rig.engine.joint_position("pusher") == pytest.approx(0.5, abs=0.005)
    rig.engine.load(rig.engine.world)
    rig.wait(1)
    assert rig.engine.joint_position("pusher") == pytest.approx(0, abs=1e-3)


def test_a_drive_stalls_at_its_force_limit(bench):
    pusher = block("pusher", Pose(1, 0), SIZE, motion=SLIDE, mass=2.0)
    rig = bench(bodies=[pusher, parcel_body("P", SIZE, 20.0, Pose(1.21, 0))])
    rig.engine.set_joint_target("pusher", 0.4)
    rig.wait(3)
    assert rig.engine.joint_position("pusher") == pytest.approx(0.01, abs=0.005)


@pytest.mark.parametrize(("target", "reached"), [(0.6, 0.6), (-0.6, -0.6), (3.0, 2.0)])
def test_a_hinge_turns_about_its_bodys_origin(bench, target, reached):
    leaf = (box(Rect(0, -0.02, 0.6, 0.02), 0.0, 1.0, "door"),)
    rig = bench(bodies=[Body("arm", Kind.DOOR, Pose(1, 0, 0.5), leaf, HINGE, mass=3.0)])
    rig.engine.set_joint_target("arm", target)
    rig.wait(3)
    assert rig.engine.joint_position("arm") == pytest.approx(reached, abs=0.01)
    assert_near(rig.engine.pose_of("arm"), (1, 0, 0.5 + reached), 1e-3, 0.01)


def test_a_lift_car_raises_a_robot_and_sags_by_its_stiffness(bench):
    hoist = Joint("slide", (0, 0, 1), (0.0, 2.0), stiffness=20_000, damping=4000, max_force=2000)
    deck = (box(Rect.centred(0, 0, 1, 1), -0.1, 0.0, "metal"),)
    rig = bench(bodies=[Body("car", Kind.FURNITURE, Pose(), deck, hoist, mass=100.0)])
    for step in range(1, 241):
        rig.engine.set_joint_target("car", step / 240)
        rig.engine.step()
    assert rig.wait(2) == set()
    height = rig.engine.joint_position("car")
    assert 1 - height == pytest.approx(10.4 * 9.81 / 20_000, abs=0.001)
    assert rig.position("robot_1") == pytest.approx((0, 0, height), abs=0.003)
    assert rig.chassis.steps_seen() == (False, False)
    assert rig.drive(0.1, 0, 1).pose.x == pytest.approx(0.1, abs=0.01)


@pytest.mark.parametrize("yaw", [0.0, 2.0])
def test_a_belt_carries_along_its_own_x_at_the_speed_of_the_moment(bench, yaw):
    belt = block("belt", Pose(1.5, 0, yaw), (2, 0.5, 0.4), motion=Belt(0.0))
    rig = bench(bodies=[belt, parcel_body("P", SIZE, 1.0, Pose(1.5, 0, 1), z=0.4)])
    rig.wait(5)
    rig.engine.set_belt_speed("belt", 0.3)
    rig.wait(1)
    rig.change(remove=["sofa"])
    rig.wait(1)
    assert_near(rig.engine.pose_of("P").relative_to(belt.pose), (0.59, 0, 1 - yaw), 0.02, 0.02)
    rig.engine.set_belt_speed("belt", -0.5)
    rig.wait(0.5)
    backward = (-0.5 * math.cos(yaw), -0.5 * math.sin(yaw), 0)
    assert rig.engine.velocity("P").linear == pytest.approx(backward, abs=0.01)
    assert rig.position("belt") == pytest.approx((1.5, 0, 0))
    rig.engine.load(rig.engine.world)
    rig.wait(1)
    assert rig.position("P") == pytest.approx((1.5, 0, 0.45), abs=0.002)


def test_a_belt_that_starts_wakes_a_shelf_that_stands_on_it(bench):
    belt = block("belt", Pose(1.5, 0), (2, 1, 0.1), motion=Belt(0.0), z=-0.098)
    rig = bench(shelves=[Pose(1.5, 0)], bodies=[belt])
    rig.wait(5)
    rig.engine.set_belt_speed("belt", 0.1)
    rig.wait(2)
    assert rig.engine.velocity("S01").linear[0] == pytest.approx(0.1, abs=0.01)


def test_rays_start_from_the_world_or_any_body_and_pass_through_their_mount(bench):
    rig = bench(bodies=[parcel_body("P", SIZE, 1.0, Pose(1, 0))])
    cast = rig.engine.cast_rays
    assert cast(None, np.array([1, 0, 2.0]), DOWN, 5) == pytest.approx([1.9], abs=1e-3)
    assert cast(None, np.array([0, 0, 2.0]), AHEAD, 5) == pytest.approx([3.0], abs=1e-3)
    assert cast(None, np.array([0, 0, 2.0]), np.vstack([AHEAD, -DOWN]), 2.5).min() == math.inf
    assert cast(None, np.array([1.5, -1.3, 2]), DOWN, 5) == pytest.approx([2 - 0.741], abs=1e-3)
    assert cast("S01", np.array([0, 0, 2.0]), DOWN, 5) == pytest.approx([2.0], abs=1e-3)
    assert cast("robot_1", np.array([0, 0, 0.05]), AHEAD, 5) == pytest.approx([0.9], abs=1e-3)
    assert cast("counter", np.array([0.1, 0, 0.5]), AHEAD, 9) == pytest.approx([4.9], abs=1e-3)
    rig.engine.teleport("P", Pose3((1, 1, 1.5), quaternion_from_rpy(0, math.pi / 3, 0)))
    slant = 1.5 / math.sin(math.pi / 3)
    assert cast("P", np.zeros(3), AHEAD, 5) == pytest.approx([slant], abs=1e-3)


def test_a_camera_looks_from_the_world_or_any_body_with_its_full_pose(bench):
    rig = bench(bodies=[parcel_body("P", SIZE, 1.0, Pose(1, 0))])
    if rig.name == "physx":
        pytest.skip("it has no cameras")
    lens = {"size": (801, 601), "centre": (400, 300), "position": (0.2, 0, 0)}
    level = rig.config.cameras.front.model_copy(update=lens)
    overhead = level.model_copy(update={"position": (1, 0, 2), "tilt": -math.pi / 2})
    looking_down = Pose3((1.5, -1.3, 2), quaternion_from_rpy(0, math.pi / 2, 0))
    for shot, seen, distance in (
        (Shot(None, overhead, {"P": rig.engine.placement("P")}), "P", 1.9),
        (Shot("P", level, {"P": looking_down}), "S01", 1.8 - 0.741),
        (Shot("wall_east", overhead, {"P": Pose(1, 0).raised(1)}), "P", 0.95),
    ):
        instances, depth = rig.engine.renderer().instances(shot, np.s_[0:601, 0:801])
        assert rig.engine.world.bodies[instances[300, 400]].name == seen
        assert depth[300, 400] == pytest.approx(distance, abs=3e-3)
        assert depth[:5, -5:].min() > 0.3  # drawn to the corner


def test_a_robot_drives_and_scans_on_an_upper_level(bench):
    rig = bench()
    world = rig.engine.world
    upper = dataclasses.replace(world.ground, elevation=3.5, drops=(Rect(-2, -1, -0.5, 1),))
    robot = dataclasses.replace(robot_body(rig.config, "robot_1", Pose()), z=3.5)
    others = [body for body in world.bodies if body.kind is not Kind.ROBOT]
    bodies = (*others, robot, block("crate", Pose(2, 0), (0.2, 1, 1), z=3.5))
    rig.engine.load(dataclasses.replace(world, levels=(world.ground, upper), bodies=bodies))
    x = rig.drive(0.3, 0, 1).pose.x
    assert rig.position("robot_1") == pytest.approx((0.3, 0, 3.5), abs=0.02)
    assert rig.ray(0) == pytest.approx(1.9 - x - 0.156, abs=2e-3)
    assert rig.ray(math.pi / 2) == math.inf
    assert rig.chassis.steps_seen() == (False, False)
    rig.engine.teleport("robot_1", Pose(-0.3, 0, math.pi).raised(3.5))
    rig.drive(0, 0, 0.1)
    assert rig.chassis.steps_seen() == (True, True)
    rig.engine.teleport("robot_1", Pose())
    assert rig.ray(0) == pytest.approx(2.844, abs=1e-3)


def test_wheels_climb_a_ramp(bench):
    slope = 0.05  # rad
    slab = Part("box", (2, 1, 0.1), (0, 0, 0), "metal", Role.FLOOR, (0, -slope, 0))
    rig = bench(bodies=[Body("ramp", Kind.FURNITURE, Pose(1.4, 0), (slab,), z=-0.002)])
    x = rig.drive(0.3, 0, 6).pose.x
    assert x > 1.7
    assert rig.position("robot_1")[2] == pytest.approx(0.048 + slope * (x - 1.4), abs=0.002)


@pytest.mark.parametrize("height", [0.001, 0.003, 0.006])
def test_what_is_put_on_a_rug_stands_on_top_of_it(bench, height):
    rug = block("rug", Pose(0, 0), (3, 2, height))
    rig = bench(spawns=[Pose(-2.2, 0)], shelves=[Pose(2.2, -0.5)], bodies=[rug])
    rig.engine.teleport("robot_1", Pose(-1, 0))
    rig.engine.teleport("S01", Pose(1, 0))
    assert rig.wait(2) == set()
    assert rig.position("robot_1") == pytest.approx((-1, 0, height), abs=0.001)
    assert rig.position("S01") == pytest.approx((1, 0, height), abs=0.001)
