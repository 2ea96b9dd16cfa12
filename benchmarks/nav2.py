"""The same commands under the built-in navigator, and under real Nav2 with SLAM and with AMCL.

Run: scripts/isolated.sh scripts/ros_env.sh python -m benchmarks.nav2 WORLD [--commands 14]
"""

import argparse
import contextlib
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
from nav_msgs.msg import Odometry
from rclpy.executors import SingleThreadedExecutor

from benchmarks.navigation.runner import benchmark_config, choose_command
from benchmarks.navigation.way import State
from kachaka_isaac_sim.firmware.commands import model
from kachaka_isaac_sim.frontends.grpc.control_client import call_control
from kachaka_isaac_sim.scene.files.loading import load_world
from kachaka_isaac_sim.scene.options import WorldOptions
from kachaka_isaac_sim.sim.controls import robot_api
from kachaka_isaac_sim.sim.setup import Setup

_OPTIONS = "--port 0 --headless --robots 1 --set auto_homing.enabled=false"
_STEERS_FOR = 0.3  # s after a velocity of Nav2's


class Odometer:
    """Metres driven in all, and while Nav2 steered."""

    def __init__(self, node: Any) -> None:
        self.total = self.by_nav2 = self._steered = 0.0
        self._last: complex | None = None
        node.create_subscription(Twist, "/cmd_vel", self._on_velocity, 10)
        node.create_subscription(Odometry, "/odom", self._on_odometry, 10)

    def _on_velocity(self, _: Any) -> None:
        self._steered = time.monotonic()

    def _on_odometry(self, message: Any) -> None:
        here = complex(message.pose.pose.position.x, message.pose.pose.position.y)
        step, self._last = 0.0 if self._last is None else abs(here - self._last), here
        self.total += step
        self.by_nav2 += step * (time.monotonic() < self._steered + _STEERS_FOR)


def completed_commands(world: str, seed: int, count: int) -> list[model.Command]:
    """Random ones that the built-in navigator completes, one after the other."""
    config, kept = benchmark_config(), list[model.Command]()
    setup = Setup(load_world(world, config, WorldOptions(robots=1)), config, seed)
    generator, site = np.random.default_rng(seed), setup.world.ground.site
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
            command, env=environment, stdout=output, stderr=output, start_new_session=True
        )
    try:
        while (text := log.read_text()).count("Managed nodes are active") < 2:
            if process.poll() is not None:
                raise RuntimeError(text)
            time.sleep(0.5)
        yield text.partition("ready on ")[2].split()[0]
    finally:
        os.killpg(process.pid, signal.SIGINT)
        process.wait()


def drive(address: str, commands: list[model.Command]) -> None:
    client, succeeded = KachakaApiClient(address), 0
    node, executor = rclpy.create_node("odometer"), SingleThreadedExecutor()
    odometer = Odometer(node)
    executor.add_node(node)
    threading.Thread(target=executor.spin, daemon=True).start()
    for command in commands:
        began = time.monotonic()
        result = send(client, command)
        succeeded += result.success
        print(
            f"  {command}: {result.error_code or 'done'}, {time.monotonic() - began:.0f} s",
            flush=True,
        )
    began = time.monotonic()
    code = client.move_to_pose(-500, 0, 0).error_code
    print(f"  a goal off the map: {code}, {time.monotonic() - began:.1f} s")
    executor.shutdown()
    node.destroy_node()
    collisions = call_control(address, "State")["collisions"]
    share = f"{odometer.by_nav2 / odometer.total:.0%} of {odometer.total:.0f} m"
    print(
        f"  {succeeded} of {len(commands)}, {collisions} collisions; Nav2 drove {share}", flush=True
    )


def main() -> None:
    parser = argparse.ArgumentParser(description="Run seeded commands with real Nav2.")
    parser.add_argument("world")
    parser.add_argument("--commands", type=int, default=14)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    commands = completed_commands(arguments.world, arguments.seed, arguments.commands)
    folder = Path(tempfile.mkdtemp(prefix="nav2_"))
    print(f"The logs and the map are in {folder}\nSLAM", flush=True)
    rclpy.init()
    with launched(folder / "slam.log", arguments.world, "slam.launch.py", "nav:=true") as address:
        drive(address, commands)
        saver = ["ros2", "run", "nav2_map_server", "map_saver_cli", "-f", str(folder / "map")]
        subprocess.run(
            [*saver, "--ros-args", "-p", "save_map_timeout:=20.0"], check=True, capture_output=True
        )
    print("AMCL", flush=True)
    saved = f"map:={folder / 'map.yaml'}"
    with launched(folder / "amcl.log", arguments.world, "navigation.launch.py", saved) as address:
        drive(address, commands)


if __name__ == "__main__":
    main()
