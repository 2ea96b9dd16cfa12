"""How long the sweep gate takes to judge a move, among more than 4,000 pieces.

Run: python -m benchmarks.sweep_gate
"""

import statistics
import time
from collections.abc import Callable

import numpy as np

from kachaka_isaac_sim.config.loading import load_config
from kachaka_isaac_sim.firmware.legs import Follow, Hold, Leg, Spin, Straight
from kachaka_isaac_sim.firmware.navigation.navigator import Goal
from kachaka_isaac_sim.geometry import Pose, Rect
from kachaka_isaac_sim.scene.body import Body, Kind, box
from kachaka_isaac_sim.scene.files.loading import load_world
from kachaka_isaac_sim.scene.options import WorldOptions
from kachaka_isaac_sim.sim.controls.simulator import check
from kachaka_isaac_sim.sim.gate.gate import Gate
from kachaka_isaac_sim.sim.setup import Setup
from kachaka_isaac_sim.sim.simulation import Simulation

_START, _GOAL = Pose(3, 3.5, 0), Pose(20.25, 13, 1.57)
_PIECES, _REPEATS = 4000, 50
_LANE = 0.4  # m either side of the route that is left free


def _cluttered_warehouse(towing: bool) -> tuple[Simulation, Follow]:
    """With posts everywhere but along one route."""
    config, generator = load_config(), np.random.default_rng(0)
    world = load_world("warehouse", config, WorldOptions([_START], shelves=[_START] * towing))
    simulation = Setup(world, config, 0).start()
    robot = simulation.robots[0]
    way = robot.firmware.navigator.preview(_START, [Goal(_GOAL)], robot.hardware.raise_pin())
    assert way, "the warehouse has changed"
    route = way[1]
    places = generator.uniform(world.ground.floor[:2], world.ground.floor[2:], (2 * _PIECES, 2))
    away = np.linalg.norm(places[:, np.newaxis] - route[:, :2], axis=2).min(axis=1)
    posts = [box(Rect.centred(x, y, 0.05, 0.05), 0, 1, "wall") for x, y in places[away > _LANE]]
    clutter = Body("posts", Kind.WALL, Pose(), tuple(posts[:_PIECES]))
    simulation.set_bodies((*world.bodies, clutter))
    return simulation, Follow(route, 0.5)


def _milliseconds(work: Callable[[], object], repeats: int = _REPEATS) -> list[float]:
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(1000 * (time.perf_counter() - started))
    return times


def _print_row(title: str, simulation: Simulation, leg: Leg) -> None:
    judge, robot = simulation.system(Gate).judge, simulation.robots[0]
    before, hit = judge.solids.fixed.exact_tests, judge.judge(robot, [leg]).hit
    tests = judge.solids.fixed.exact_tests - before
    median = statistics.median(_milliseconds(lambda: judge.judge(robot, [leg])))
    print(f"| {title} | {'hits' if hit else 'clear'} | {tests} | {median:.2f} ms |")


def _measure(towing: bool) -> None:
    simulation, route = _cluttered_warehouse(towing)
    (building,) = _milliseconds(lambda: simulation.system(Gate).judge.solids.fixed, 1)
    print(f"\n{'Towing' if towing else 'Alone'}; the index took {building:.0f} ms\n")
    print("| Move | Verdict | Exact tests | Median |\n|---|---|---|---|")
    length = np.hypot(*np.diff(route.poses[:, :2], axis=0).T).sum()
    legs: dict[str, Leg] = {
        "Forward by 1 m": Straight(1, 0.3),
        "Back by 2 m": Straight(-2, 0.3),
        "A full turn": Spin(6.28),
        "A velocity": Hold(0.3, 1.0, 0.3),
        f"A route of {length:.0f} m": route,
    }
    for title, leg in legs.items():
        _print_row(title, simulation, leg)
    question = check("move_to_pose", *_GOAL)
    times = _milliseconds(lambda: simulation.apply(question), 5)
    print(
        f"| The same goal as a query, with its planning | | | {statistics.median(times):.0f} ms |"
    )


if __name__ == "__main__":
    _measure(towing=False)
    _measure(towing=True)
