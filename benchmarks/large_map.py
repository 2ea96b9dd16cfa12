"""Loading a large ROS map, planning a route across it, and answering during a hopeless plan.

Run: python -m benchmarks.large_map
"""

import math
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
from kachaka_api import KachakaApiClient
from PIL import Image

from benchmarks.process import server
from kachaka_isaac_sim.config.loading import load_config
from kachaka_isaac_sim.error_codes import ErrorCode
from kachaka_isaac_sim.firmware.commands.model import MoveToPose, Order
from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.physics.selection import create_engine
from kachaka_isaac_sim.scene.files.loading import load_world
from kachaka_isaac_sim.scene.options import WorldOptions
from kachaka_isaac_sim.sim.controls import robot_api
from kachaka_isaac_sim.sim.simulation import Simulation

_RESOLUTION = 0.03  # m
_ROOM = 5.0  # m
_RUNS = 3
_SLIT = 0.33  # m: wide enough for the robot, but not for it to turn a corner
_HOPELESS_GOALS = 10


def write_building(folder: Path, width: float, length: float, is_cut: bool = False) -> Path:
    """Rooms with a doorway in each wall. The walls are ragged, and specks lie about.

    `is_cut`: only bent slits lead into the last row of rooms, and a search must try each.
    """
    generator = np.random.default_rng(0)
    rows, columns, room = (round(metres / _RESOLUTION) for metres in (width, length, _ROOM))
    row, column = np.ogrid[:rows, :columns]

    def is_doorway(cells: np.ndarray, opening: float = 1.0) -> np.ndarray:
        return np.asarray(abs(cells % room - room / 3) < opening / 2 / _RESOLUTION)

    ragged = 3 + (generator.random((rows, columns)) < 0.1)
    walls = ((row % room < ragged) & ~is_doorway(column)) | (
        (column % room < ragged) & ~is_doorway(row)
    )
    walls |= (generator.random((rows, columns)) < 1e-4) & (row > room / 2) & (row < rows - room / 2)
    if is_cut:
        last_wall = (columns - 1) // room * room
        baffle = last_wall + 4 + round(_SLIT / _RESOLUTION) - 1
        walls[:, last_wall - 12 : last_wall + 4] = ~is_doorway(row, _SLIT)
        walls[:, baffle : baffle + 4] |= is_doorway(row, 2.0)
    walls[:3] = walls[-3:] = walls[:, :3] = walls[:, -3:] = True
    Image.fromarray(np.where(walls, 0, 254).astype(np.uint8)[::-1]).save(folder / "building.pgm")
    file = folder / "building.yaml"
    file.write_text(f"image: building.pgm\nresolution: {_RESOLUTION}\norigin: [0, 0, 0]\n")
    return file


def measure(file: Path, goal: Pose) -> tuple[float, float, float]:
    """Seconds to load and to plan, and the real-time factor of the drive."""
    config, started = load_config(), time.perf_counter()
    world = load_world(str(file), config, WorldOptions(spawns=[Pose(1.5, 1.5, 0.0)]))
    simulation = Simulation(config, create_engine("mujoco", world, config), seed=0)
    loaded, robot = time.perf_counter(), simulation.robots[0]
    simulation.apply(robot_api.start_command(Order(MoveToPose(*goal))))
    while robot.commands.running.value and not len(robot.firmware.navigator.route.value):
        simulation.advance()
    planned = time.perf_counter()
    while robot.commands.running.value:
        simulation.advance()
    if outcome := robot.commands.history.value[-1].message:
        raise RuntimeError(outcome)
    return (
        loaded - started,
        planned - loaded,
        simulation.clock.time / (time.perf_counter() - planned),
    )


def measure_hopeless(file: Path, goal: Pose) -> tuple[list[float], float]:
    """Milliseconds of each GetRobotPose while it plans, and seconds until a command fails."""
    calls, waits = [], []
    with server("--world", str(file), "--x", "1.5", "--y", "1.5") as running:
        client = KachakaApiClient(running.address)
        for _ in range(_HOPELESS_GOALS):
            sent = time.perf_counter()
            client.move_to_pose(*goal, wait_for_completion=False)
            while client.is_command_running():
                asked = time.perf_counter()
                client.get_robot_pose()
                calls.append(1000 * (time.perf_counter() - asked))
            waits.append(time.perf_counter() - sent)
            if client.get_last_command_result()[0].error_code != ErrorCode.UNREACHABLE:
                raise RuntimeError("the goal was not hopeless")
    return calls, statistics.median(waits)


def main() -> None:
    for shrink in (math.sqrt(10), 1.0):
        width, length = 30 / shrink, 50 / shrink
        goal = Pose(_ROOM * round(length / _ROOM) - 1.5, width - 1.5, 0.0)
        with tempfile.TemporaryDirectory() as folder:
            file = write_building(Path(folder), width, length)
            runs = [measure(file, goal) for _ in range(_RUNS)]
        load, plan, factor = map(statistics.median, zip(*runs, strict=True))
        print(f"{width:.1f} × {length:.1f} m: load {load:.2f} s, plan {plan:.3f} s, {factor:.0f}×")
    with tempfile.TemporaryDirectory() as folder:
        calls, wait = measure_hopeless(write_building(Path(folder), 30, 50, is_cut=True), goal)
    print(f"a hopeless goal fails after {wait:.1f} s; of {len(calls)} GetRobotPose meanwhile:")
    print(f"99 % within {statistics.quantiles(calls, n=100)[-1]:.1f} ms, all in {max(calls):.1f}")


if __name__ == "__main__":
    main()
