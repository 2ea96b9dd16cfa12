"""ROS's standard simulator services, called with real rclpy from another process."""

import math

import pytest
from geometry_msgs.msg import Point, Pose, PoseStamped, Quaternion, Twist, Vector3
from rclpy.action import ActionClient
from simulation_interfaces import msg, srv
from simulation_interfaces.action import SimulateSteps
from std_msgs.msg import Header

from kachaka_isaac_sim import Simulator
from kachaka_isaac_sim.config.values import snake_name
from kachaka_isaac_sim.frontends.ros.sim_control import sim_control_problem
from tests.process import run
from tests.ros.probe import seconds, wait, wait_until

UNSUPPORTED, OK, NOT_FOUND, FAILED = 0, 1, 2, 4
STOPPED, PLAYING, PAUSED, QUITTING = 0, 1, 2, 3
STEP = 1 / 30  # s


def pose(x, y, yaw=0.0):
    turn = Quaternion(z=math.sin(yaw / 2), w=math.cos(yaw / 2))
    return Pose(position=Point(x=float(x), y=float(y)), orientation=turn)


def points(*triples):
    return [Vector3(x=float(x), y=float(y), z=float(z)) for x, y, z in triples]


def xyz(point):
    return point.x, point.y, point.z


class Standard:
    def __init__(self, sim):
        self.sim, self.ros = sim, sim.ros

    def start(self, kind, **request):
        return self.ros.start_call(kind, f"/{snake_name(kind)}", **request)

    def call(self, kind, **request):
        return wait(self.start(kind, **request))

    def code(self, kind, **request):
        result = self.call(kind, **request).result
        assert bool(result.error_message) == (result.result != OK)
        return result.result

    def enter(self, state):
        return self.code(srv.SetSimulationState, state=msg.SimulationState(state=state))

    @property
    def state(self):
        return self.call(srv.GetSimulationState).state.state

    def put(self, entity, where, frame="", **more):
        state = msg.EntityState(header=Header(frame_id=frame), pose=where, **more)
        return self.code(srv.SetEntityState, entity=entity, state=state)

    def place_of(self, entity):
        return xyz(self.call(srv.GetEntityState, entity=entity).state.pose.position)

    def spawn(self, name, uri, where, **more):
        return self.code(
            srv.SpawnEntity, name=name, uri=uri, initial_pose=PoseStamped(pose=where), **more
        )

    def names(self, **filters):
        return self.call(srv.GetEntities, filters=msg.EntityFilters(**filters)).entities


@pytest.fixture
def standard(start):
    return Standard(start())


def test_pause_step_move_spawn_delete_and_reset(standard):
    sim = standard.sim
    assert standard.state == PLAYING
    assert standard.code(srv.StepSimulation) == FAILED
    assert [standard.enter(PAUSED), standard.enter(PAUSED), standard.state] == [OK, OK, PAUSED]

    paused = sim.state()["time"]
    assert sim.client.move_forward(0.5, wait_for_completion=False).success
    assert standard.code(srv.StepSimulation) == OK
    assert sim.state()["time"] == pytest.approx(paused + STEP)
    assert standard.code(srv.StepSimulation, steps=29) == OK
    moving = standard.call(srv.GetEntityState, entity="robot_1").state
    assert seconds(moving.header.stamp) == pytest.approx(paused + 1)
    assert moving.pose.position.x == pytest.approx(sim.state()["pose"][0])
    assert moving.twist.linear.x == pytest.approx(sim.state()["velocity"][0], abs=1e-3)
    assert moving.twist.linear.x > 0.05
    assert standard.state == PAUSED

    assert standard.put("S01", pose(-1, 1, 0.5)) == OK
    assert sim.state()["shelves"]["S01"] == pytest.approx([-1, 1, 0.5], abs=1e-6)
    assert standard.spawn("crate", "box?size=0.6,0.2,1", pose(2, 0)) == OK
    bounds = standard.call(srv.GetEntityBounds, entity="crate").bounds
    assert [*map(xyz, bounds.points)] == [(0.3, 0.1, 1.0), (-0.3, -0.1, 0.0)]
    assert standard.spawn("letter", "parcel?on=S01&mass=0.5", pose(0, 0)) == OK
    assert sim.state()["parcels"]["letter"][:2] == pytest.approx([-1, 1], abs=0.2)
    assert standard.code(srv.DeleteEntity, entity="crate") == OK
    assert "crate" not in standard.names()

    assert standard.code(srv.ResetSimulation) == OK
    assert standard.place_of("S01")[:2] == pytest.approx((1.5, -1.3), abs=1e-6)
    assert standard.place_of("robot_1")[:2] == pytest.approx((0, 0), abs=1e-6)
    assert "letter" not in standard.names()
    assert standard.enter(PLAYING) == OK
    wait_until(lambda: sim.state()["time"] > paused + 1.1)


def test_each_mistake_gets_the_standards_code(standard):
    for kind in (srv.GetEntityState, srv.GetEntityInfo, srv.GetEntityBounds, srv.DeleteEntity):
        assert standard.code(kind, entity="S09") == NOT_FOUND
    assert standard.put("S09", pose(1, 1)) == NOT_FOUND
    assert standard.code(srv.DeleteEntity, entity="robot_1") == FAILED
    assert standard.put("sofa", pose(1, 1), twist=Twist(linear=Vector3(x=1.0))) == FAILED

    no_rotation = Pose(orientation=Quaternion(w=0.0))
    on_its_side = Pose(position=Point(x=1.0, y=1.0), orientation=Quaternion(x=1.0, w=1.0))
    for bad in (no_rotation, on_its_side, pose(math.nan, 0), pose(1e30, 0), pose(40, 0)):
        assert standard.put("S01", bad) == standard.put("robot_1", bad) == 101
        assert standard.spawn("new", "parcel", bad) == standard.spawn("new", "box", bad) == 109
    assert standard.put("S01", pose(-1.8, 2.2)) == 101  # in the sofa
    assert standard.put("S01", pose(1, 1), frame="nowhere") == 101
    assert standard.spawn("new", "box", pose(0, 0)) == 109  # in the robot
    assert standard.place_of("S01")[:2] == pytest.approx((1.5, -1.3), abs=1e-3)

    free = pose(1, 1)
    assert standard.spawn("S01", "box", free) == 101
    assert standard.spawn("", "box", free) == standard.spawn("a/b", "box", free) == 102
    assert standard.spawn("new", "file:///chair.sdf", free) == 103
    assert standard.spawn("new", "", free, resource_string="<sdf/>") == 103
    assert standard.spawn("new", "", free) == 104
    for uri in ("box?size=1,1", "box?size=big", "box?colour=red", "box?size", "parcel?mass=-1"):
        assert standard.spawn("new", uri, free) == 106
    assert "new" not in standard.names()

    assert standard.enter(4) == 103
    assert standard.code(srv.ResetSimulation, scope=1) == UNSUPPORTED
    assert standard.code(srv.GetEntities, filters=msg.EntityFilters(filter="(")) == FAILED
    hull = msg.EntityFilters(bounds=msg.Bounds(type=msg.Bounds.TYPE_CONVEX_HULL))
    assert standard.code(srv.GetEntities, filters=hull) == UNSUPPORTED


def test_every_service_answers_and_only_what_works_is_advertised(standard):
    assert sim_control_problem() == ""
    features = standard.call(srv.GetSimulatorFeatures).features.features
    lacking = {3, 7, 9, 13, 21, 41, 42, 43}
    known = {*range(15), *range(20, 27), 31, 32, 33, *range(40, 46), 50}
    assert set(features) == known - lacking
    kinds = [getattr(srv, name) for name in dir(srv) if hasattr(getattr(srv, name), "Request")]
    kinds.remove(srv.GetSimulatorFeatures)
    assert len(kinds) == 21
    unsupported = {kind for kind in kinds if standard.code(kind) == UNSUPPORTED}
    assert unsupported == {srv.SetEntityInfo, srv.UnloadWorld, srv.GetNamedPoseBounds}


def test_filters_combine(standard):
    def category(number):
        return [msg.EntityCategory(category=number)]

    assert standard.names(filter="^person_[[:digit:]]$") == ["person_1", "person_2"]
    assert standard.names(categories=category(1)) == ["robot_1"]
    assert standard.names(categories=category(2), filter="2") == ["person_2"]
    assert standard.names(tags=msg.TagsFilter(tags=["shelf", "charger"])) == ["charger", "S01"]
    assert standard.names(tags=msg.TagsFilter(tags=["shelf", "charger"], filter_mode=1)) == []
    for radius, found in ((0.76, []), (0.77, ["robot_1"])):  # its nose is 0.237 m ahead
        ball = msg.Bounds(type=3, points=points((1, 0, 0.05), (radius, 0, 0)))
        assert standard.names(bounds=ball) == found
    for bottom, found in ((0, ["S01", "robot_1"]), (0.5, ["S01"]), (1, [])):
        box = msg.Bounds(type=1, points=points((2, 0.5, 2), (-0.5, -1.5, bottom)))
        assert standard.names(bounds=box) == found
    both = standard.call(srv.GetEntitiesStates, filters=msg.EntityFilters(filter="S01|robot"))
    assert both.entities == ["S01", "robot_1"]
    assert [state.pose.position.x for state in both.states] == pytest.approx([1.5, 0], abs=1e-3)


def test_spawning_many_and_the_scopes_of_a_reset(standard):
    def box(x, frame=""):
        at = PoseStamped(header=Header(frame_id=frame), pose=pose(x, 0))
        resource = msg.Resource(uri="box")
        return msg.SpawnEntity(allow_renaming=True, entity_resource=resource, initial_pose=at)

    reply = standard.call(srv.SpawnEntities, spawn_requests=[box(1), box(0), box(1, "box")])
    assert reply.result.result == 150
    outcomes = [(each.result.result, each.entity_name) for each in reply.results]
    assert outcomes == [(OK, "box"), (109, ""), (OK, "box_2")]
    assert standard.place_of("box_2") == pytest.approx((2, 0, 0))

    assert standard.put("robot_1", pose(-1, 0)) == OK
    assert standard.code(srv.ResetSimulation, scope=2) == OK
    assert standard.place_of("robot_1")[0] == pytest.approx(0, abs=1e-3)
    assert standard.names(filter="box") == ["box", "box_2"]

    assert standard.put("robot_1", pose(-1, 0)) == standard.put("box", pose(0, 0)) == OK
    assert standard.code(srv.ResetSimulation, scope=2) == FAILED  # the box is on the robot's start
    assert standard.code(srv.ResetSimulation, scope=4) == OK
    assert standard.place_of("robot_1")[0] == pytest.approx(-1, abs=1e-3)
    assert standard.names(filter="box") == []


def test_the_action_counts_its_steps_and_endless_ones_can_be_ended(standard):
    client, heard = ActionClient(standard.ros.node, SimulateSteps, "/simulate_steps"), []
    client.wait_for_server()

    def send(steps):
        goal = SimulateSteps.Goal(steps=steps)
        return wait(client.send_goal_async(goal, lambda news: heard.append(news.feedback)))

    assert wait(send(3).get_result_async()).result.result.result == FAILED
    standard.enter(PAUSED)
    before = standard.sim.state()["time"]
    assert wait(send(3).get_result_async()).result.result.result == OK
    assert standard.sim.state()["time"] == pytest.approx(before + 3 * STEP)

    heard.clear()
    endless = send(10**15)
    wait_until(lambda: len(heard) > 3)
    assert heard[-1].completed_steps + heard[-1].remaining_steps == 10**15
    endless.cancel_goal_async()
    assert wait(endless.get_result_async()).status == 5  # canceled

    before, stepping = standard.sim.state()["time"], standard.start(srv.StepSimulation, steps=2**63)
    wait_until(lambda: standard.sim.state()["time"] > before)
    assert standard.enter(STOPPED) == OK
    assert wait(stepping).result.result == FAILED
    assert standard.state == STOPPED
    standard.ros.in_executor(client.destroy)


def test_another_world_is_loaded_served_and_logged(start, tmp_path):
    log = tmp_path / "run.jsonl"
    standard = Standard(sim := start("--log", str(log)))
    (broken := tmp_path / "my site.yaml").write_text("walls: [")
    worlds = standard.call(srv.GetAvailableWorlds, additional_sources=[str(tmp_path)]).worlds
    assert [each.name for each in worlds] == [
        "room",
        "home",
        "office",
        "warehouse",
        "two_floors",
        "sorting_cell",
        "my site",
    ]
    uris = ("city.sdf", "", broken.as_uri(), "nowhere")
    assert [standard.code(srv.LoadWorld, uri=uri) for uri in uris] == [101, 102, 103, 103]
    assert (standard.call(srv.GetCurrentWorld).world.name, standard.state) == ("room", PLAYING)

    assert standard.call(srv.LoadWorld, uri="office").world.name == "office"
    assert standard.state == STOPPED
    poses = standard.call(srv.GetNamedPoses, tags=msg.TagsFilter(tags=["navigation_goal"])).poses
    with Simulator(world="office") as office:
        expected = {each.id: each.pose.x for each in office.client.get_locations() if not each.type}
    assert {each.name: each.pose.position.x for each in poses} == pytest.approx(expected)
    assert sim.client.get_current_map_id() in [each.id for each in sim.client.get_map_list()]

    standard.enter(PAUSED)
    assert sim.client.move_to_location("L01", wait_for_completion=False).success
    assert standard.code(srv.StepSimulation, steps=30) == OK
    walker = standard.call(srv.GetEntityState, entity="person_1").state.twist.linear
    assert walker.x > 0.3
    assert walker.y == pytest.approx(0, abs=1e-6)
    assert standard.code(srv.StepSimulation, steps=600) == OK
    assert standard.place_of("robot_1")[:2] == pytest.approx((1.6, 4.0), abs=0.05)
    assert standard.code(srv.ResetSimulation) == OK
    assert standard.place_of("robot_1")[:2] == pytest.approx((1.5, 1.0), abs=1e-3)

    assert standard.enter(QUITTING) == OK
    assert sim.process.wait() == 0
    assert run("replay", str(log), "--headless").returncode == 0
