"""Short runs in the default room that try all that an engine must do. A process runs one."""

import json
import math
import sys
import time
import traceback
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from kachaka_isaac_sim.cli.diagnosis.machine import Finding
from kachaka_isaac_sim.config.loading import load_config
from kachaka_isaac_sim.error_codes import ErrorCode
from kachaka_isaac_sim.errors import UnavailableError
from kachaka_isaac_sim.firmware.commands import model
from kachaka_isaac_sim.geometry import Pose, Rect
from kachaka_isaac_sim.physics.engine import Engine
from kachaka_isaac_sim.physics.selection import create_engine
from kachaka_isaac_sim.scene.options import WorldOptions
from kachaka_isaac_sim.scene.room import FLOOR, build_room
from kachaka_isaac_sim.sim.controls import robot_api
from kachaka_isaac_sim.sim.controls.simulator import reset, teleport
from kachaka_isaac_sim.sim.simulation import Simulation
from kachaka_isaac_sim.systems.props import Props
from kachaka_isaac_sim.systems.robot.detection import Label
from kachaka_isaac_sim.systems.robot.robots import Robots

_SHELF = Pose(1.2, -1.0, 0.0)
_BEFORE_SHELF = _SHELF.ahead(-1.0)
_DROP = Rect.centred(-1.5, 0.0, 0.4, 0.8)
_FRAMES = 5  # in which the detector, which misses some on purpose, must find the shelf
_NEED_CAMERAS = ("camera", "detection", "idle")
_LIT = 30  # of 255: the least mean level of a picture of the lit room
_DEPTH_WHITE = 2000  # mm
_IDLE = 130  # s: longer than Kit's hang detector waits

Outcome = tuple[bool, str]  # whether it passed, and what was measured


def main(engine_name: str, check: str, result: Path) -> None:
    """The result is written before the engine is closed, which can fail too."""
    config = load_config()
    world = build_room(config, WorldOptions(drops=[_DROP], shelves=[_SHELF]))
    with ExitStack() as stack:
        try:
            engine = stack.enter_context(closing(create_engine(engine_name, world, config)))
            checks = _Checks(Simulation(config, engine, seed=0), result.parent)
            if check in _NEED_CAMERAS and (problem := _camera_problem(engine)):
                finding = Finding(check, "n/a", problem)
            else:
                passed, detail = getattr(checks, check)()
                finding = Finding(check, "ok" if passed else "FAILED", detail)
        except Exception as error:  # anything may go wrong in an engine, and belongs in the report
            traceback.print_exc()
            finding = Finding(check, "FAILED", repr(error))
        result.write_text(json.dumps(finding))


def _camera_problem(engine: Engine) -> str:
    """An engine may have no cameras. One that has them must give a picture."""
    try:
        engine.check_cameras()
    except UnavailableError as error:
        return str(error)
    return ""


class _Checks:
    def __init__(self, simulation: Simulation, pictures: Path) -> None:
        self._simulation, self._engine, self._pictures = simulation, simulation.engine, pictures
        self._robot = simulation.robots[0]

    def start(self) -> Outcome:
        self._run_for(1.0)
        drift = self._robot.pose.distance_to(Pose())
        return drift < 0.002, f"at rest for a second, the robot moved {1000 * drift:.1f} mm"

    def drive(self) -> Outcome:
        self._start_at(Pose())
        error = self._do(model.MoveForward(1.0, 0.3))
        miss = self._robot.pose.distance_to(Pose(1.0, 0.0))
        return not error and miss < 0.03, f"1 m ahead ended {1000 * miss:.1f} mm off{error}"

    def scan(self) -> Outcome:
        wall = self._range_ahead()
        return abs(wall - FLOOR.x_max) < 0.02, f"the wall at {FLOOR.x_max:g} m read {wall:.3f} m"

    def box(self) -> Outcome:
        self._simulation.apply(Props.place_box("crate", 1.2, 0.0))
        face = self._range_ahead()
        self._simulation.apply(Props.remove("crate"))
        wall = self._range_ahead()
        detail = f"a box placed at 1 m read {face:.3f} m; once it was removed, {wall:.3f} m"
        return abs(face - 1.0) < 0.02 and abs(wall - FLOOR.x_max) < 0.02, detail

    def dock(self) -> Outcome:
        self._start_at(_BEFORE_SHELF)
        error, caught = self._do(model.DockShelf()), self._robot.base.carried
        return not error and bool(caught), f"the pin caught {caught or 'nothing'}{error}"

    def tow(self) -> Outcome:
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
        self._save("camera_room", earlier)
        self._save("camera_wall", pixels)
        self._save("camera_depth", np.clip(depth / _DEPTH_WHITE * 255, 0, 255))
        tof = self._simulation.config.cameras.tof
        expected = (1.0 - tof.position[0]) / math.cos(tof.tilt)
        middle = float(np.median(depth[tof.size[1] // 2])) / 1000
        change = float(np.abs(pixels.astype(int) - earlier).mean())  # a stale frame shows none
        detail = (
            f"colour levels {earlier.mean():.0f}, changed by {change:.0f} after a move;"
            f" ToF read {middle:.3f} m of {expected:.3f} m"
        )
        return float(earlier.mean()) > _LIT and change > 10 and abs(
            middle - expected
        ) < 0.03, detail

    def detection(self) -> Outcome:
        self._start_at(_BEFORE_SHELF)
        self._save("detection", self._robot.hardware.cameras.colour("front"))
        for _ in range(_FRAMES):
            for found in self._robot.hardware.cameras.detections():
                if found.label is Label.SHELF:
                    box = f"{found.width} × {found.height} px"
                    return 0.5 < found.distance < 1.1, f"a shelf of {box} at {found.distance:.2f} m"
            self._simulation.system(Robots).expose()
        return False, "the shelf ahead was not found"

    def idle(self) -> Outcome:
        time.sleep(_IDLE)
        self._start_at(Pose(yaw=math.pi))
        level = float(self._robot.hardware.cameras.colour("front").mean())
        return level > _LIT, f"after {_IDLE} s with no picture, one had colour levels {level:.0f}"

    def _range_ahead(self) -> float:
        self._run_for(0.2)
        x, y = self._robot.base.lidar.scan.value.points.T
        return float(np.median(x[np.abs(np.arctan2(y, x)) < 0.1]))

    def _run_for(self, seconds: float) -> None:
        for _ in range(self._simulation.clock.ticks_in(seconds)):
            self._simulation.advance()

    def _save(self, name: str, pixels: NDArray[Any]) -> None:
        Image.fromarray(pixels.astype(np.uint8)).save(self._pictures / f"{name}.png")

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


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], Path(sys.argv[3]))
