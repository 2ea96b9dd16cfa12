import math

import pytest

from kachaka_isaac_sim.firmware.commands import model
from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.sim.requests import StartCommand
from tests.rig import Rig, assert_near, assert_shelf_near
from tests.sites import write_layout

# 0.9 m wide, between rooms at x < -2.5 and x > 2.5, with a bay in its north side.
CORRIDOR = """  - [[-2.5, -3], [-2.5, -0.5], [2.5, -0.5], [2.5, -3]]
  - [[-2.5, 3], [-2.5, 0.5], [%s, 0.5], [%s, 1.4], [%s, 1.4], [%s, 0.5], [2.5, 0.5], [2.5, 3]]
chargers: [{at: [-3.72, 2.3]}, {at: [3.72, 2.3, 3.1416]}]
"""


def fleet(folder, spawns, more="", **options):
    robots = ", ".join(f"{{at: {list(spawn)}}}" for spawn in spawns)
    return Rig(world=write_layout(folder, f"{more}\nrobots: [{robots}]\n"), **options)


def do_all(rig, commands):
    """Starts them at once, a robot each, and returns their errors."""
    robots = rig.simulation.robots[: len(commands)]
    for index, command in enumerate(commands):
        rig.apply(StartCommand(model.Order(command)), index)
    rig.run_until(lambda: not any(each.commands.is_busy for each in robots))
    assert [each.robot.safety.collision_count for each in robots] == [0] * len(robots)
    return [each.commands.history.value[-1].error for each in robots]


def assert_all_arrive(rig, goals):
    assert do_all(rig, [model.MoveToPose(*goal) for goal in goals]) == [None] * len(goals)
    for firmware, goal in zip(rig.simulation.robots, goals, strict=True):
        assert_near(firmware.robot.truth.pose, goal)


@pytest.mark.parametrize(("seed", "radius"), [(0, 2.0), (1, 1.0), (2, 1.5), (3, 2.4)])
@pytest.mark.parametrize("count", [2, 4, 7])
def test_robots_swap_places_across_a_room(tmp_path, count, radius, seed):
    spawns = [Pose(yaw=math.tau * n / count + seed / 3).ahead(-radius) for n in range(count)]
    rig = fleet(tmp_path, spawns, seed=seed)
    assert_all_arrive(rig, [spawn.ahead(2 * radius) for spawn in spawns])


@pytest.mark.parametrize("bay", [-1.6, -0.5, 0.8])
@pytest.mark.parametrize("towing", [False, True])
def test_two_that_meet_in_a_corridor_use_its_passing_place(tmp_path, bay, towing):
    more = CORRIDOR % (bay, bay, bay + 1, bay + 1) + "shelves: [{id: S01, at: [-2, 0]}]" * towing
    rig = fleet(tmp_path, [(-2, 0, 0), (2, 0, 3.14)], more)
    assert not towing or rig.robot.coupling.raise_pin()
    second, wayside = rig.simulation.robots[1].robot, []
    rig.simulation.advanced.listen(lambda _: wayside.append(max(rig.pose.y, second.truth.pose.y)))
    assert_all_arrive(rig, [(3.2, 0, 0), (-3.2, 0, 3.14)])
    assert max(wayside) > 0.4


def test_an_idle_robot_is_driven_around_and_seen_in_the_scan(tmp_path):
    rig = fleet(tmp_path, [(-2, 0, 0), (0, 0, 0)])
    x, y = rig.robot.lidar.scan.value.points.T
    assert x[(abs(y) < 0.1) & (x > 0)] == pytest.approx(2 - 0.15, abs=0.02)
    assert do_all(rig, [model.MoveToPose(2, 0, 0)]) == [None]
    assert do_all(rig, [model.MoveToPose(0, 0, 0)]) == [19001]


def test_of_two_that_want_one_shelf_one_gets_it_and_the_other_can_have_it_afterwards():
    rig = Rig(robots=2)
    assert do_all(rig, [model.MoveShelf("S01", "L01")] * 2) == [None, -15]
    assert do_all(rig, [model.Lock(1), model.ReturnShelf("S01")]) == [None, -15]
    assert do_all(rig, [model.UndockShelf()]) == [None]
    assert do_all(rig, [model.ReturnHome(), model.ReturnShelf("S01")]) == [None, None]
    assert_shelf_near(rig.engine.pose_of("S01"), (1.5, -1.3, 0))


def test_each_robot_goes_home_to_a_charger_of_its_own():
    rig = Rig(robots=4)
    goals = [(0, 0, 0), (1, 0.5, 0), (-1, -0.5, 0), (0, -1, 0)]
    assert_all_arrive(rig, goals)
    assert do_all(rig, [model.ReturnHome()] * 4) == [None] * 4
    assert all(each.robot.battery.charging for each in rig.simulation.robots)
    assert [each.id for each in rig.engine.world.ground.site.chargers] == [
        "home",
        "home2",
        "home3",
        "home4",
    ]
