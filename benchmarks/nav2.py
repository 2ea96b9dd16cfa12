"""The same commands under the built-in navigator, and under real Nav2 with SLAM and with AMCL.

Run: scripts/isolated.sh scripts/ros_env.sh python -m benchmarks.nav2 WORLD [--commands 14]
"""

import argparse
import contextlib
import json
import math
import os
import shlex
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import rclpy
from geometry_msgs.msg import Twist
from kachaka_api import KachakaApiClient, pb2
from rclpy.executors import SingleThreadedExecutor
from std_msgs.msg import String

from benchmarks.navigation.runner import benchmark_config, choose_command
from benchmarks.navigation.way import State
from kachaka_isaac_sim.firmware.commands import model
from kachaka_isaac_sim.frontends.grpc.control_client import call_control
from kachaka_isaac_sim.scene.files.loading import load_world
from kachaka_isaac_sim.scene.maps.occupancy import Cell, OccupancyMap
from kachaka_isaac_sim.scene.options import WorldOptions
from kachaka_isaac_sim.sim.controls import robot_api
from kachaka_isaac_sim.sim.setup import Setup

_OPTIONS = "--port 0 --headless --robots 1 --set auto_homing.enabled=false"
_STEERS_FOR = 0.3  # s after a velocity of Nav2's


class Watcher:
    """Takes the figures of a run from the ground truth."""

    def __init__(self, node: Any) -> None:
        self.driven = self.by_nav2 = self._steered = 0.0  # m, m and wall time
        self.turn_rates = {False: [0.0], True: [0.0]}  # rad/s while Nav2 steers; True is towing
        self._last: complex | None = None
        node.create_subscription(Twist, "/cmd_vel", self._on_velocity, 10)
        node.create_subscription(String, "/kachaka/sim/ground_truth", self._on_truth, 10)

    def _on_velocity(self, _: Any) -> None:
        self._steered = time.monotonic()

    def _on_truth(self, message: Any) -> None:
        state = json.loads(message.data)
        here = complex(*state["pose"][:2])
        step, self._last = 0.0 if self._last is None else abs(here - self._last), here
        self.driven += step
        if time.monotonic() < self._steered + _STEERS_FOR:
            self.by_nav2 += step
            self.turn_rates[bool(state["docked_shelf"])].append(abs(state["velocity"][1]))


def completed_commands(setup: Setup, count: int) -> list[model.Command]:
    """Random ones that the built-in navigator completes, one after the other."""
    generator, site = np.random.default_rng(setup.seed), setup.world.ground.site
    kept: list[model.Command] = []
    while len(kept) < count:
        simulation = setup.start()
        commands, done = simulation.robots[0].commands, 0
        while done < count:
            simulation.advance()
            is_new = done == len(kept)
            command = (
                choose_command(generator, site, State.of(simulation)) if is_new else kept[done]
            )
            simulation.apply(robot_api.start_command(model.Order(command)))
            while commands.is_busy:
                simulation.advance()
            if commands.history.value[-1].error:
                break  # it may have moved things, so start again without it
            kept += [command] * is_new
            done += 1
        simulation.engine.close()
    return kept


def send(client: KachakaApiClient, command: model.Command) -> Any:
    match command:
        case model.MoveToLocation(location):
            return client.move_to_location(location)
        case model.MoveShelf(shelf, location, undock):
            move = pb2.MoveShelfCommand(
                target_shelf_id=shelf,
                destination_location_id=location,
                undock_on_destination=undock,
            )
            return client.start_command(pb2.Command(move_shelf_command=move))
        case model.ReturnShelf(shelf):
            return client.return_shelf(shelf)
        case model.UndockShelf():
            return client.undock_shelf()
    return client.return_home()


@contextlib.contextmanager
def launched(log: Path, world: str, *arguments: str) -> Iterator[str]:
    """Gives the robot's address, once Nav2 is active."""
    options = f"{_OPTIONS} --world {shlex.quote(world)}"
    command = ["ros2", "launch", "kachaka_isaac_sim", *arguments, f"sim_options:={options}"]
    environment = os.environ | {"PYTHONUNBUFFERED": "1"}
    with log.open("w") as output:
        process = subprocess.Popen(
            command, env=environment, stdout=output, stderr=output, process_group=0
        )
    try:
        while (text := log.read_text()).count("Managed nodes are active") < 2:
            if process.poll() is not None:
                raise RuntimeError(text)
            time.sleep(0.5)
        yield text.partition("ready on ")[2].split()[0]
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGINT)
        process.wait()


def save_map(path: Path) -> None:
    saver = ["ros2", "run", "nav2_map_server", "map_saver_cli", "-f", str(path), "--ros-args"]
    subprocess.run([*saver, "-p", "save_map_timeout:=20.0"], check=True, capture_output=True)


def hopeless_goals(occupancy: OccupancyMap) -> dict[str, tuple[float, float]]:
    walls = np.argwhere(occupancy.cells == Cell.WALL)[:, ::-1]
    x, y = ((walls[len(walls) // 2] + 0.5) * occupancy.resolution + occupancy.origin).tolist()
    return {"in a wall": (x, y), "off the map": (occupancy.extent.x_max + 20, y)}


def drive(address: str, commands: list[model.Command], occupancy: OccupancyMap) -> None:
    client, succeeded, errors = KachakaApiClient(address), 0, []
    node, executor = rclpy.create_node("watcher"), SingleThreadedExecutor()
    watcher = Watcher(node)
    executor.add_node(node)
    threading.Thread(target=executor.spin, daemon=True).start()
    for command in commands:
        began = time.monotonic()
        result = send(client, command)
        succeeded += result.success
        reported, truth = client.get_robot_pose(), call_control(address, "State")["pose"]
        errors.append(math.dist((reported.x, reported.y), truth[:2]))
        outcome = f"{result.error_code or 'done'} in {time.monotonic() - began:.0f} s"
        print(f"  {command}: {outcome}, localised within {errors[-1]:.2f} m", flush=True)
    for name, place in hopeless_goals(occupancy).items():
        began = time.monotonic()
        code = client.move_to_pose(*place, 0).error_code
        print(f"  A goal {name}: {code} in {time.monotonic() - began:.1f} s")
    executor.shutdown()
    node.destroy_node()
    alone, towing = (max(rates) for rates in watcher.turn_rates.values())
    print(
        f"  {succeeded} of {len(commands)}, {call_control(address, 'State')['collisions']} "
        f"collisions, localised within {max(errors):.2f} m\n"
        f"  Nav2 drove {watcher.by_nav2 / watcher.driven:.0%} of {watcher.driven:.0f} m, and "
        f"turned at up to {alone:.2f} rad/s alone and {towing:.2f} towing",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description="Run seeded commands with real Nav2.")
    parser.add_argument("world")
    parser.add_argument("--commands", type=int, default=14)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--map", type=Path, help="run only AMCL, on this saved map")
    arguments, config = parser.parse_args(), benchmark_config()
    world, folder = arguments.world, Path(tempfile.mkdtemp(prefix="nav2_"))
    setup = Setup(load_world(world, config, WorldOptions(robots=1)), config, arguments.seed)
    commands, occupancy = completed_commands(setup, arguments.commands), setup.world.ground.site.map
    print(f"The logs are in {folder}", flush=True)
    rclpy.init()
    if not arguments.map:
        print("SLAM", flush=True)
        with launched(folder / "slam.log", world, "slam.launch.py", "nav:=true") as address:
            drive(address, commands, occupancy)
            save_map(folder / "map")
    print("AMCL", flush=True)
    saved = f"map:={arguments.map or folder / 'map.yaml'}"
    with launched(folder / "amcl.log", world, "navigation.launch.py", saved) as address:
        drive(address, commands, occupancy)


if __name__ == "__main__":
    main()
