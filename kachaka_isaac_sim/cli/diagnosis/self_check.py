"""A short run in the default room that tries everything that an engine must do."""

import math
from collections.abc import Callable, Iterator
from contextlib import closing

import numpy as np

from kachaka_isaac_sim.cli.diagnosis.machine import Finding
from kachaka_isaac_sim.config.loading import load_config
from kachaka_isaac_sim.error_codes import ErrorCode
from kachaka_isaac_sim.errors import UnavailableError
from kachaka_isaac_sim.firmware.commands import model
from kachaka_isaac_sim.geometry import Pose, Rect
from kachaka_isaac_sim.physics.selection import create_engine
from kachaka_isaac_sim.scene.options import WorldOptions
from kachaka_isaac_sim.scene.room import FLOOR, build_room
from kachaka_isaac_sim.sim.controls import robot_api
from kachaka_isaac_sim.sim.controls.simulator import reset, teleport
from kachaka_isaac_sim.sim.simulation import Simulation
from kachaka_isaac_sim.systems.robot.detection import Label
from kachaka_isaac_sim.systems.robot.robots import Robots

_SHELF = Pose(1.2, -1.0, 0.0)
_BEFORE_SHELF = _SHELF.ahead(-1.0)
_DROP = Rect.centred(-1.5, 0.0, 0.4, 0.8)
_FRAMES = 5  # in which the detector, which misses some on purpose, must find the shelf

Outcome = tuple[bool, str]  # whether it passed, and what was measured


def self_check(engine_name: str) -> Iterator[Finding]:
    config = load_config()
    world = build_room(config, WorldOptions(drops=[_DROP], shelves=[_SHELF]))
    try:
        engine = create_engine(engine_name, world, config)
    except Exception as error:  # anything may go wrong in an engine, and belongs in the report
        yield Finding("start", "FAILED", repr(error))
        return
    with closing(engine):
        checks = _Checks(Simulation(config, engine, seed=0))
        for name in ("drive", "scan", "dock", "tow", "drop", "camera", "detection"):
            yield _run(name, getattr(checks, name))


def _run(name: str, check: Callable[[], Outcome]) -> Finding:
    try:
        passed, detail = check()
    except UnavailableError as error:
        return Finding(name, "n/a", str(error))
    except Exception as error:
        return Finding(name, "FAILED", repr(error))
    return Finding(name, "ok" if passed else "FAILED", detail)


class _Checks:
    def __init__(self, simulation: Simulation) -> None:
        self._simulation, self._robot, self._engine = (
            simulation,
            simulation.robots[0],
            simulation.engine,
        )

    def drive(self) -> Outcome:
        self._start_at(Pose())
        error = self._do(model.MoveForward(1.0, 0.3))
        miss = self._robot.pose.distance_to(Pose(1.0, 0.0))
        return not error and miss < 0.03, f"1 m ahead ended {1000 * miss:.1f} mm off{error}"

    def scan(self) -> Outcome:
        self._start_at(Pose())
        x, y = self._robot.base.lidar.scan.value.points.T
        wall = float(np.median(x[np.abs(np.arctan2(y, x)) < 0.1]))
        return abs(wall - FLOOR.x_max) < 0.02, f"the wall at {FLOOR.x_max:g} m read {wall:.3f} m"

    def dock(self) -> Outcome:
        self._start_at(_BEFORE_SHELF)
        error, caught = self._do(model.DockShelf()), self._robot.base.carried
        return not error and bool(caught), f"the pin caught {caught or 'nothing'}{error}"

    def tow(self) -> Outcome:
        """Goes on from `dock`."""
        error = self._do(model.MoveShelf("S01", "L01", undock_on_destination=True))
        miss = self._engine.pose_of("S01").distance_to(self._robot.base.memory.location("L01").pose)
        hits = self._robot.hardware.collisions.count
        detail = f"the shelf was left {1000 * miss:.1f} mm off, with {hits} collisions{error}"
        return not error and miss < 0.05 and not hits, detail

    def drop(self) -> Outcome:
        self._start_at(Pose(yaw=math.pi))
        self._do(model.MoveForward(2.0, 0.3))
        errors, to_edge = self._robot.base.safety.errors.value, self._robot.pose.x - _DROP.x_max
        detail = f"the axle stopped {to_edge:.3f} m from the edge, with {[*map(int, errors)]}"
        return ErrorCode.STEP_DETECTED in errors and to_edge > 0.1, detail

    def camera(self) -> Outcome:
        self._start_at(Pose(yaw=math.pi))
        earlier = self._robot.hardware.cameras.colour("front")
        self._start_at(Pose(FLOOR.x_max - 1.0, 0.0, 0.0))
        pixels, depth = (
            self._robot.hardware.cameras.colour("front"),
            self._robot.hardware.cameras.depth(),
        )
        assert depth is not None
        tof = self._simulation.config.cameras.tof
        expected = (1.0 - tof.position[0]) / math.cos(tof.tilt)
        middle = float(np.median(depth[tof.size[1] // 2])) / 1000
        change = float(np.abs(pixels.astype(int) - earlier).mean())  # a stale frame shows none
        detail = (
            f"colour levels {pixels.mean():.0f}, changed by {change:.0f} after a move;"
            f" ToF read {middle:.3f} m of {expected:.3f} m"
        )
        return change > 10 and abs(middle - expected) < 0.03, detail

    def detection(self) -> Outcome:
        self._start_at(_BEFORE_SHELF)
        for _ in range(_FRAMES):
            for found in self._robot.hardware.cameras.detections():
                if found.label is Label.SHELF:
                    box = f"{found.width} × {found.height} px"
                    return 0.5 < found.distance < 1.1, f"a shelf of {box} at {found.distance:.2f} m"
            self._simulation.system(Robots).expose()
        return False, "the shelf ahead was not found"

    def _start_at(self, pose: Pose) -> None:
        self._simulation.apply(reset())
        self._simulation.apply(teleport(*pose))

    def _do(self, command: model.Command) -> str:
        """What to add to a detail if it failed; else nothing."""
        self._simulation.apply(robot_api.start_command(model.Order(command)))
        while self._robot.commands.running.value:
            self._simulation.advance()
        outcome = self._robot.commands.history.value[-1]
        return f"; failed with {outcome.error:d}: {outcome.message}" if outcome.error else ""
