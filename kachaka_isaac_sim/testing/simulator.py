"""The public Python API."""

import json
import math
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, Self, TypeVar

from kachaka_api import KachakaApiClient

from kachaka_isaac_sim.config.loading import load_config
from kachaka_isaac_sim.error_codes import RobotError
from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.physics.selection import resolve_engine
from kachaka_isaac_sim.scene.files.loading import load_world
from kachaka_isaac_sim.scene.options import WorldOptions
from kachaka_isaac_sim.sim import controls, edits
from kachaka_isaac_sim.sim.faults.catalogue import ClearFaults, InjectFault
from kachaka_isaac_sim.sim.gate.query import Check
from kachaka_isaac_sim.sim.ground_truth import ground_truth
from kachaka_isaac_sim.sim.runner import Pace
from kachaka_isaac_sim.sim.setup import Setup
from kachaka_isaac_sim.sim.simulation import Request
from kachaka_isaac_sim.testing.picture import draw_run
from kachaka_isaac_sim.testing.session import Session

T = TypeVar("T")
Realtime = float | Literal["auto", "max"]

_LOOK_PERIOD = 0.1  # s between looks at a condition
_LONGEST_CALL = 1.0  # s stepped at a stretch; clients are served in between


class SimulatedRobot:
    """One robot. What cannot be done raises InputError, and changes nothing.

    Poses are x, y and yaw in the map frame, in metres and radians.
    """

    def __init__(self, session: Session, index: int) -> None:
        self._session, self._index = session, index
        self.address: str = session.server.addresses[index]
        self.client = KachakaApiClient(self.address)

    def state(self) -> dict[str, Any]:
        """The ground truth, as `kachaka-sim ctl state` prints it."""
        simulation = self._session.simulation
        return self._session.call(lambda: ground_truth(simulation, simulation.robots[self._index]))

    def teleport(self, x: float, y: float, yaw: float = 0.0) -> None:
        self._apply(controls.Teleport((x, y, yaw)))

    def press_power_button(self) -> None:
        self._apply(controls.PressPowerButton())

    def set_front_stop(self, enabled: bool) -> None:
        self._apply(controls.SetFrontStop(enabled))

    def fault(self, name: str, /, **settings: Any) -> None:
        """Now; or with `at` a simulated time, `on` an event, or after a `delay`."""
        self._apply(InjectFault(name, settings))

    def clear_faults(self, name: str = "") -> None:
        self._apply(ClearFaults(name))

    def check(self, command: str, /, *values: Any, **arguments: Any) -> dict[str, Any] | None:
        """What that command, or a `velocity`, would hit first; None if nothing. Nothing moves."""
        simulation, question = self._session.simulation, Check(command, values, arguments)
        return self._session.call(
            lambda: question.answer(simulation, simulation.robots[self._index])
        )

    def _apply(self, request: Request[T]) -> T:
        try:
            return self._session.call(lambda: self._session.simulation.apply(request, self._index))
        except RobotError as error:
            raise InputError(str(error)) from None


class Simulator(SimulatedRobot):
    """A running simulator on loopback, which stands for its first robot too. Close it after use."""

    def __init__(
        self,
        world: str | os.PathLike[str] = "room",
        *,
        seed: int = 0,
        robots: int | None = None,
        spawn: Sequence[float] | None = None,
        profile: Literal["spec", "measured"] = "spec",
        config: str | os.PathLike[str] | None = None,
        settings: Mapping[str, Any] | None = None,
        realtime: Realtime = "auto",
        engine: Literal["mujoco", "physx"] = "mujoco",
        adaptive_clock: bool = False,
        sweep_gate: bool = False,
        port: int = 0,
    ) -> None:
        _require(isinstance(seed, int) and seed >= 0, "seed must be a whole number, 0 or more")
        _require(robots is None or robots in range(1, 201), "robots must be 1 to 200")
        _require(port in range(2**16), "port must be 0 to 65535")
        _require(spawn is None or len(spawn) in (2, 3), "spawn must be x, y and perhaps yaw")
        _require(profile in ("spec", "measured"), "profile must be 'spec' or 'measured'")
        _require(engine in ("mujoco", "physx"), "engine must be 'mujoco' or 'physx'")
        changes = [
            f"{key}={json.dumps(value, default=str)}" for key, value in (settings or {}).items()
        ]
        loaded = load_config(Path(config) if config else None, changes, profile)
        options = WorldOptions(spawns=None if spawn is None else [Pose(*spawn)], robots=robots)
        built = load_world(os.fspath(world), loaded, options)
        setup = Setup(built, loaded, seed, resolve_engine(engine), adaptive_clock, sweep_gate)
        super().__init__(Session(setup, _pace(realtime), port), 0)
        self.seed = seed
        others = range(1, len(self._session.server.addresses))
        self.robots: list[SimulatedRobot] = [
            self,
            *(SimulatedRobot(self._session, n) for n in others),
        ]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._session.close()

    @property
    def time(self) -> float:
        """Simulated seconds since the start."""
        return self._session.simulation.clock.time

    def set_realtime(self, realtime: Realtime) -> None:
        """As `--realtime`. At 0, time passes only in `step` and `wait_until`."""
        pace, runner = _pace(realtime), self._session.runner
        self._session.call(lambda: setattr(runner, "pace", pace))

    def step(self, seconds: float) -> None:
        """Lets that much simulated time pass, flat out."""
        _require(0 <= seconds < math.inf, "seconds must be 0 or more")
        clock = self._session.simulation.clock
        until = clock.deadline(seconds)
        while clock.tick < until:
            self._session.call(lambda: self._advance_to(min(until, clock.deadline(_LONGEST_CALL))))
        self._session.server.settle()

    def wait_until(self, condition: Callable[[], T], timeout: float = 300.0) -> T:
        """Steps until `condition` gives something true, and returns that.

        The clock is held while it is asked. Raises TimeoutError after `timeout` simulated seconds.
        """
        runner = self._session.runner
        pace, runner.pace = runner.pace, Pace.steady(0.0)
        try:
            deadline = self._session.call(lambda: self.time + timeout)
            while not (found := condition()):
                if self.time >= deadline:
                    raise TimeoutError(f"it did not happen within {timeout:g} simulated seconds")
                self.step(_LOOK_PERIOD)
            return found
        finally:
            runner.pace = pace

    def place_box(
        self,
        name: str,
        x: float,
        y: float,
        yaw: float = 0.0,
        size: Sequence[float] = (0.4, 0.4, 0.4),
    ) -> None:
        _require(len(size) == 3, "size must be depth, width and height")
        self._apply(edits.PlaceBox(name, (x, y, yaw), (size[0], size[1], size[2])))

    def move(self, name: str, x: float, y: float, yaw: float = 0.0) -> None:
        """A parked shelf, a box, a piece of furniture or a standing person. No robot is told."""
        self._apply(edits.MoveBody(name, (x, y, yaw)))

    def remove(self, name: str) -> None:
        self._apply(edits.RemoveBody(name))

    def set_door(self, name: str, open: bool) -> None:
        self._apply(controls.SetDoor(name, open))

    def reset(self) -> None:
        self._apply(controls.Reset())

    def save_picture(self, path: str | os.PathLike[str]) -> None:
        """A PNG of the run so far, from above."""
        session = self._session
        picture = session.call(lambda: draw_run(session.simulation, session.recorder))
        Path(path).write_bytes(picture)

    def save_log(self, path: str | os.PathLike[str]) -> None:
        """The run so far, for `kachaka-sim replay`."""
        Path(path).write_text(self._session.log_so_far(), encoding="utf-8")

    def story(self) -> list[str]:
        """The commands, results, errors, collisions and faults so far, a line each."""
        several = len(self.robots) > 1
        return [remark.line(several) for remark in list(self._session.recorder.remarks)]

    def _advance_to(self, tick: int) -> None:
        simulation = self._session.simulation
        while simulation.clock.tick < tick:
            simulation.advance()


def _pace(realtime: Realtime) -> Pace:
    if not isinstance(realtime, int | float):
        _require(realtime in ("auto", "max"), "realtime must be a factor, 'auto' or 'max'")
        return Pace.named(realtime)
    _require(realtime >= 0, "realtime must be 0 or more")
    return Pace.steady(realtime)


def _require(condition: bool, rule: str) -> None:
    if not condition:
        raise InputError(rule)
