"""What owners have recorded of real robots, measured on the field profile over seeded trips.

Run: python -m benchmarks.field [--count 100] [--first-seed 0]
"""

import argparse
import itertools
import math
from collections.abc import Callable, Iterator

import numpy as np

from kachaka_isaac_sim.config.loading import load_config
from kachaka_isaac_sim.firmware.commands import model
from kachaka_isaac_sim.geometry import Pose, wrap_angle
from kachaka_isaac_sim.physics.selection import create_engine
from kachaka_isaac_sim.scene.options import WorldOptions
from kachaka_isaac_sim.scene.room import build_room
from kachaka_isaac_sim.sim.controls import robot_api
from kachaka_isaac_sim.sim.simulation import Simulation

_HALTED = 0.05  # m/s
_LEAP = 0.1  # m in one control period

Figures = Iterator[tuple[str, float]]


class _Trial:
    """Trips up and down the default room, between ends that the seed chooses."""

    def __init__(self, seed: int) -> None:
        config = load_config(settings=["auto_homing.enabled=false"], profile="field")
        world = build_room(config, WorldOptions())
        self.simulation = Simulation(config, create_engine("mujoco", world, config), seed)
        self.robot, self._generator = self.simulation.robots[0], np.random.default_rng(seed)
        self._track = [self.reported]
        self.simulation.advanced.listen(lambda _: self._track.append(self.reported))

    @property
    def reported(self) -> Pose:
        return self.robot.base.localization.belief.value.pose

    def somewhere(self, side: int) -> Pose:
        x, y, yaw = self._generator.uniform((1.4, -0.3, -math.pi), (2.0, 0.3, math.pi)).tolist()
        return Pose(side * x, y, yaw)

    def start(self, command: model.Command) -> None:
        self.simulation.apply(robot_api.start_command(model.Order(command, cancel_all=True)))

    def speeds_until(self, condition: Callable[[], bool]) -> list[float]:
        speeds = []
        while not condition():
            self.simulation.advance()
            speeds.append(abs(self.robot.hardware.truth.forward_speed))
        return speeds

    def do(self, command: model.Command) -> list[float]:
        """The speed in each control period."""
        self.start(command)
        speeds = self.speeds_until(lambda: not self.robot.commands.is_busy)
        if (outcome := self.robot.commands.history.value[-1]).error:
            raise RuntimeError(f"{command}: {outcome.message}")
        return speeds

    def cruise_to(self, goal: Pose) -> None:
        self.start(model.MoveToPose(*goal))
        drive = self.robot.base.drive
        self.speeds_until(
            lambda: drive.linear == drive.top_speed or not self.robot.commands.is_busy
        )

    def alone(self) -> Figures:
        robot, period = self.robot, self.simulation.clock.period
        self.do(model.MoveToPose(*self.somewhere(-1)))
        yield "Cruise alone (m/s)", max(self.do(model.MoveToPose(*(goal := self.somewhere(1)))))
        yield "Stopping error alone (m)", robot.pose.distance_to(goal)
        self.cruise_to(self.somewhere(-1))
        speeds = self.do(model.MoveToPose(*self.somewhere(-1)))
        runs = (list(run) for slow, run in itertools.groupby(speeds, _HALTED.__ge__) if slow)
        yield "Halt after a preemption (s)", len(next(runs)) * period
        self.cruise_to(self.somewhere(1))
        before = robot.pose
        self.simulation.apply(robot_api.cancel_command())
        self.speeds_until(lambda: robot.base.at_rest)
        yield "Coasting after a cancel (m)", robot.pose.distance_to(before)

    def towing(self) -> Figures:
        robot, period = self.robot, self.simulation.clock.period
        self.do(model.MoveShelf("S01", "L01"))
        self.do(model.MoveToPose(*self.somewhere(-1)))
        for name, distance in (("forward", 0.3), ("backward", -0.3)):
            before, speeds = self.reported, self.do(model.MoveForward(distance))
            yield f"A line of 0.3 m {name} (m)", self.reported.distance_to(before)
            yield f"A line of 0.3 m {name} (s)", len(speeds) * period
        before, way = self.reported, self._generator.choice((-1, 1))
        self.do(model.RotateInPlace(way * math.pi / 2))
        yield "A quarter turn (°)", abs(math.degrees(wrap_angle(self.reported.yaw - before.yaw)))
        yield "Pose shift in a quarter turn (m)", self.reported.distance_to(before)
        yield "Cruise towing (m/s)", max(self.do(model.MoveToPose(*(goal := self.somewhere(1)))))
        yield "Stopping error towing (m)", robot.pose.distance_to(goal)

    def corrections(self) -> Figures:
        for step in map(Pose.distance_to, self._track, self._track[1:]):
            if step > _LEAP:
                yield "A pose correction, with that period's travel (m)", step


def measure(seed: int) -> Figures:
    trial = _Trial(seed)
    try:
        yield from itertools.chain(trial.alone(), trial.towing(), trial.corrections())
    finally:
        trial.simulation.engine.close()


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the figures of the field profile.")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--first-seed", type=int, default=0)
    arguments = parser.parse_args()

    figures: dict[str, list[float]] = {}
    for seed in range(arguments.first_seed, arguments.first_seed + arguments.count):
        for title, value in measure(seed):
            figures.setdefault(title, []).append(value)
    print("| | Count | Least | Median | Most |\n|---|---|---|---|---|")
    for title, values in figures.items():
        spread = " | ".join(f"{value:.3g}" for value in np.percentile(values, (0, 50, 100)))
        print(f"| {title} | {len(values)} | {spread} |")


if __name__ == "__main__":
    main()
