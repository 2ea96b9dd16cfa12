"""A world with two levels, of which each robot has its own current map."""

import dataclasses

import pytest

from kachaka_isaac_sim.config.loading import load_config
from kachaka_isaac_sim.firmware.commands import model
from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.scene.body import Kind
from kachaka_isaac_sim.scene.options import WorldOptions
from kachaka_isaac_sim.scene.room import build_room
from kachaka_isaac_sim.sim.controls import maps, robot_api, simulator
from kachaka_isaac_sim.sim.setup import Setup
from tests.poses import assert_near, assert_shelf_near

UP = 3.0  # m


@pytest.fixture
def simulation():
    """The room twice, with a robot on each level. The upper shelf is S02, right above S01."""
    config = load_config()
    room = build_room(config, WorldOptions())
    site, names = room.ground.site, {"S01": "S02", "robot_1": "robot_2"}
    upper_site = dataclasses.replace(
        site, id="upper", shelves=(dataclasses.replace(site.shelves[0], id="S02"),)
    )
    upper = dataclasses.replace(room.ground, site=upper_site, elevation=UP)
    copies = [
        dataclasses.replace(body, name=names.get(body.name, f"upper_{body.name}"), z=UP)
        for body in room.bodies_of(Kind.WALL, Kind.CHARGER, Kind.SHELF, Kind.ROBOT)
    ]
    world = dataclasses.replace(room, levels=(room.ground, upper), bodies=(*room.bodies, *copies))
    made = Setup(world, config, seed=0).start()
    yield made
    made.engine.close()


def do(simulation, robot, command):
    simulation.apply(robot_api.start_command(model.Order(command)), robot)
    while simulation.robots[robot].commands.is_busy:
        simulation.advance()
    return simulation.robots[robot].commands.history.value[-1].error


def current_maps(simulation):
    return [robot.base.memory.map_id.value for robot in simulation.robots]


def test_each_robot_works_on_its_own_level(simulation):
    assert current_maps(simulation) == ["room", "upper"]
    simulation.apply(simulator.teleport(-1, 0), 1)
    assert do(simulation, 1, model.MoveShelf("S02", "L01", undock_on_destination=True)) is None
    assert do(simulation, 1, model.ReturnHome()) is None
    state = simulation.ground_truth(simulation.robots[1])
    assert (state["charging"], state["collisions"]) == (True, 0)
    assert simulation.engine.placement("robot_2").position[2] == pytest.approx(UP, abs=0.005)
    assert_shelf_near(state["shelves"]["S02"], (0.5, 1.2, 1.5708))
    assert_near(state["shelves"]["S01"], (1.5, -1.3, 0), 1e-3)


def test_a_robot_of_another_level_is_not_in_the_way(simulation):
    simulation.apply(simulator.teleport(1, 0), 1)
    assert do(simulation, 0, model.MoveToPose(1, 0, 0)) is None


@pytest.mark.slow
def test_a_switch_to_the_wrong_level_moves_nothing_and_misleads_only_that_robot(simulation):
    simulation.apply(simulator.teleport(-1, 1), 1)
    simulation.apply(maps.switch_map(simulation.world, "upper", Pose(), keep_shelf=False), 0)
    assert current_maps(simulation) == ["upper", "upper"]
    assert simulation.level_of("robot_1") is simulation.world.ground
    assert do(simulation, 0, model.MoveShelf("S02", "L01")) == 11005
    simulation.apply(simulator.reset())
    assert current_maps(simulation) == ["room", "upper"]
