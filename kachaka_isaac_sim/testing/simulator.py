"""The public Python API."""

import contextlib
import datetime
import functools
import inspect
import io
import json
import logging
import os
import tempfile
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Concatenate, Literal, ParamSpec, Self, TypeVar

from kachaka_api import KachakaApiClient
from pydantic import Field, TypeAdapter, ValidationError

from kachaka_isaac_sim.config.loading import load_config
from kachaka_isaac_sim.config.profiles import PROFILES, Profile
from kachaka_isaac_sim.control import Control, as_tuple, plain
from kachaka_isaac_sim.error_codes import RobotError
from kachaka_isaac_sim.errors import InputError, KachakaSimError
from kachaka_isaac_sim.frontends.grpc.server import serving
from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.physics.selection import resolve_engine
from kachaka_isaac_sim.scene.files.bundle import MapStore
from kachaka_isaac_sim.scene.files.loading import load_world
from kachaka_isaac_sim.scene.options import WorldOptions
from kachaka_isaac_sim.sim.controls import robot_api, simulator
from kachaka_isaac_sim.sim.log import LogWriter
from kachaka_isaac_sim.sim.registry import public_controls
from kachaka_isaac_sim.sim.runner import Handle, Pace, Runner
from kachaka_isaac_sim.sim.setup import Setup
from kachaka_isaac_sim.systems.belts import Belts
from kachaka_isaac_sim.systems.doors import Doors
from kachaka_isaac_sim.systems.lifts import Lifts
from kachaka_isaac_sim.systems.parcels import Parcels
from kachaka_isaac_sim.systems.props import Props
from kachaka_isaac_sim.systems.sorting.feeder import Feeder
from kachaka_isaac_sim.testing.application import guard_forks, past_the_proxy
from kachaka_isaac_sim.testing.events import default_tolerance
from kachaka_isaac_sim.testing.expectations.asserting import unmet_in_words
from kachaka_isaac_sim.testing.lockstep.client.joining import Membership, is_joined, join_for_now
from kachaka_isaac_sim.testing.lockstep.client.threads import governed, on_real_time
from kachaka_isaac_sim.testing.lockstep.runner import FLAT_OUT, LockstepRunner
from kachaka_isaac_sim.testing.lockstep.start import parse_start
from kachaka_isaac_sim.testing.picture import draw_run
from kachaka_isaac_sim.testing.recorder import Recorder

P = ParamSpec("P")
T = TypeVar("T")
Realtime = float | Literal["auto", "max", "lockstep"]

_LOOK_PERIOD = 0.1  # s between looks at a condition
_LOOK_WEIGHT = 20  # looks at the clock that a control counts as, so that a loop of them gets on
_LONGEST_CALL = 1.0  # s stepped at a stretch; clients are served in between
_SWITCHES = {("set_front_stop", "enabled"), ("set_door", "open")}  # released as taking any value
_Seconds = Annotated[float, Field(ge=0, allow_inf_nan=False)]
_Duration = Annotated[_Seconds, Field(gt=0)]
_Spawn = Annotated[tuple[float, ...], Field(min_length=2, max_length=3)]
_adapter = functools.cache(TypeAdapter[Any])


def _method(control: Control[P, T]) -> Callable[Concatenate["SimulatedRobot", P], T]:
    def method(self: "SimulatedRobot", /, *args: P.args, **kwargs: P.kwargs) -> T:
        bound = control.signature.bind(*args, **kwargs)  # a wrong call is a TypeError, as anywhere
        for key, value in bound.arguments.items():
            if (control.name, key) in _SWITCHES and not (value and isinstance(value, str)):
                bound.arguments[key] = bool(value)
            elif control.name == "clear_faults":
                bound.arguments[key] = value or ""
        try:
            return self._handle.ask(control.checked(bound.args, bound.kwargs))
        except RobotError as error:
            raise InputError(str(error)) from None

    own = inspect.Parameter("self", inspect.Parameter.POSITIONAL_ONLY)
    signature = control.signature.replace(parameters=[own, *control.signature.parameters.values()])
    method.__name__, method.__qualname__, method.__doc__ = control.name, control.name, control.help
    method.__signature__ = signature  # type: ignore[attr-defined]
    return method


class _Handle(Handle):
    """In lockstep, a control takes no simulated time, and no other thread runs meanwhile."""

    def _wait_for(self, future: Future[T]) -> T:
        with on_real_time():
            answer = super()._wait_for(future)
        if thread := governed():
            thread.spin(_LOOK_WEIGHT)
        return answer


class SimulatedRobot:
    """One robot. What cannot be done raises InputError, and changes nothing.

    Poses are x, y and yaw in the map frame, in metres and radians.
    """

    def __init__(self, handle: Handle, address: str) -> None:
        self._handle, self.address = handle, address
        self.client = KachakaApiClient(address)

    if TYPE_CHECKING:  # every public control becomes a method; these lines only give their types
        state = _method(simulator.state)
        teleport = _method(simulator.teleport)
        press_power_button = _method(simulator.press_power_button)
        restart = _method(robot_api.restart)
        set_front_stop = _method(simulator.set_front_stop)
        fault = _method(simulator.fault)
        clear_faults = _method(simulator.clear_faults)
        check = _method(simulator.check)


class Simulator(SimulatedRobot):
    """A running simulator on loopback, which stands for its first robot too. Close it after use."""

    def __init__(
        self,
        world: str | os.PathLike[str] = "room",
        *,
        seed: int = 0,
        robots: int | None = None,
        spawn: Sequence[float] | None = None,
        profile: Profile = "spec",
        config: str | os.PathLike[str] | None = None,
        settings: Mapping[str, Any] | None = None,
        realtime: Realtime = "auto",
        engine: Literal["mujoco", "physx"] = "mujoco",
        adaptive_clock: bool = False,
        sweep_gate: bool = False,
        port: int = 0,
        start: str | datetime.datetime | None = None,
        time_limit: float | None = None,
    ) -> None:
        seed = _checked("seed", seed, Annotated[int, Field(ge=0)], "a whole number, 0 or more")
        robots = _checked("robots", robots, Annotated[int, Field(ge=1, le=200)] | None, "1 to 200")
        port = _checked("port", port, Annotated[int, Field(ge=0, lt=2**16)], "0 to 65535")
        spawn = _checked("spawn", as_tuple(spawn), _Spawn | None, "x, y and perhaps yaw")
        time_limit = _checked("time_limit", time_limit, _Duration | None, "above 0")
        settings = _checked("settings", settings, Mapping[str, Any] | None, "a dictionary")
        world = _checked("world", world, str | Path, "a name or a path")
        config = _checked("config", config, str | Path | None, "a path")
        adaptive_clock = _checked("adaptive_clock", adaptive_clock or False, bool, "on or off")
        sweep_gate = _checked("sweep_gate", sweep_gate or False, bool, "on or off")
        _require(profile in PROFILES, "profile must be 'spec', 'measured' or 'field'")
        _require(engine in ("mujoco", "physx"), "engine must be 'mujoco' or 'physx'")
        is_lockstep = realtime == "lockstep"
        _require(is_lockstep or not (start or time_limit), "start and time_limit need lockstep")
        _require(not (is_lockstep and is_joined()), "this process is in lockstep already")
        date, pace = _date(start), None if is_lockstep else _pace(realtime)
        changes = [
            f"{key}={json.dumps(value, default=plain)}" for key, value in (settings or {}).items()
        ]
        loaded = load_config(Path(config) if config else None, changes, profile)
        options = WorldOptions(spawns=None if spawn is None else [Pose(*spawn)], robots=robots)
        built = load_world(os.fspath(world), loaded, options)
        setup = Setup(built, loaded, seed, resolve_engine(engine), adaptive_clock, sweep_gate)
        setup.warn_of_cut_off_places()
        self.seed = seed
        os.environ.update(past_the_proxy())  # for the application's own clients too
        guard_forks()
        with on_real_time():  # its threads must not be on another simulator's clock
            self._start(setup, pace, port, date, time_limit)
        first, *others = enumerate(self._server.addresses)
        super().__init__(_Handle(self._runner, 0), first[1])
        self.robots: list[SimulatedRobot] = [
            self,
            *(SimulatedRobot(_Handle(self._runner, index), address) for index, address in others),
        ]

    if TYPE_CHECKING:
        reset = _method(simulator.reset)
        set_door = _method(Doors.set_door)
        call_lift = _method(Lifts.call_lift)
        place_box = _method(Props.place_box)
        add_parcel = _method(Parcels.add_parcel)
        feed_parcel = _method(Feeder.feed_parcel)
        start_feeder = _method(Feeder.start_feeder)
        stop_feeder = _method(Feeder.stop_feeder)
        collect_parcels = _method(Feeder.collect_parcels)
        set_belt = _method(Belts.set_belt)
        move = _method(Props.move)
        remove = _method(Props.remove)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._membership:
            self._membership.leave()
        self._runner.stop()
        self._runner.call(lambda: None)  # wakes it
        with on_real_time():
            self._thread.join()
            self._opened.close()

    @property
    def time(self) -> float:
        """Simulated seconds since the start."""
        if thread := governed():
            thread.spin()
        return self._simulation.clock.time

    def set_realtime(self, realtime: Realtime) -> None:
        """As `--realtime`. At 0, time passes only in `step` and `wait_until`."""
        is_fixed = self._membership or realtime == "lockstep"
        _require(not is_fixed, "lockstep is chosen when a Simulator is made, and cannot change")
        pace, runner = _pace(realtime), self._runner
        self._handle.call(lambda: setattr(runner, "pace", pace))

    def step(self, seconds: float) -> None:
        """Lets that much simulated time pass, flat out."""
        seconds = _checked("seconds", seconds, _Seconds, "0 or more")
        if self._membership:
            self._sleep(seconds)
            return
        clock = self._simulation.clock
        until = clock.deadline(seconds)
        while clock.tick < until:
            self._handle.call(lambda: self._advance_to(min(until, clock.deadline(_LONGEST_CALL))))
        with on_real_time():
            self._server.settle()

    def wait_until(self, condition: Callable[[], T], timeout: float = 300.0) -> T:
        """Steps until `condition` gives something true, and returns that.

        The clock is held while it is asked. Raises TimeoutError after `timeout` simulated seconds.
        """
        _require(callable(condition), "condition must be a function, as in lambda: ...")
        timeout, runner = _checked("timeout", timeout, float, "a number"), self._runner
        pace, runner.pace = runner.pace, runner.pace if self._membership else Pace.steady(0.0)
        try:
            deadline = self._handle.call(lambda: self.time + timeout)
            while not (found := condition()):
                if self.time >= deadline:
                    raise TimeoutError(f"it did not happen within {timeout:g} simulated seconds")
                self.step(_LOOK_PERIOD)
            return found
        finally:
            runner.pace = pace

    def save_picture(self, path: str | os.PathLike[str]) -> None:
        """A PNG of the run so far, from above."""
        picture = self._handle.call(lambda: draw_run(self._simulation, self._recorder))
        Path(path).write_bytes(picture)

    def save_log(self, path: str | os.PathLike[str]) -> None:
        """The run so far, for `kachaka-sim replay`."""
        text = self._handle.call(lambda: self._log.getvalue() + self._log_writer.ending_line())
        Path(path).write_text(text, encoding="utf-8")

    def story(self) -> list[str]:
        """The commands, results, errors, collisions and faults so far, a line each."""
        several = len(self.robots) > 1
        return [remark.line(several) for remark in list(self._recorder.remarks)]

    def events(self) -> list[dict[str, Any]]:
        """What has truly happened so far, in order: deliveries, arrivals, commands and the like."""
        log, tolerance = self._recorder.log, default_tolerance(self._simulation.config)
        return [event.as_json() for event in self._handle.call(lambda: log.events(tolerance))]

    def expect(self, **expectations: Any) -> None:
        """Holds the run so far against the keys of a scenario's `expect`.

        Raises AssertionError, which says what went wrong, when and where.
        """
        __tracebackhide__ = True  # pytest then shows the test's line
        simulation, log = self._simulation, self._recorder.log
        if unmet := self._handle.call(lambda: unmet_in_words(expectations, simulation, log)):
            raise AssertionError("\n".join(unmet))

    def _start(
        self,
        setup: Setup,
        pace: Pace | None,
        port: int,
        start: datetime.datetime | None,
        time_limit: float | None,
    ) -> None:
        """With no `pace`, in lockstep."""
        logging.getLogger("asyncio").addFilter(_is_worth_logging)
        self._simulation = simulation = setup.start()
        self._recorder = Recorder(simulation)
        self._membership: Membership | None = None
        lockstep = None if pace else LockstepRunner(simulation, start, time_limit)
        self._runner = lockstep or Runner(simulation, pace or FLAT_OUT)
        serve = lockstep.serving if lockstep else functools.partial(serving, self._runner)
        self._log = io.StringIO()
        self._log_writer = LogWriter(self._log, setup, simulation)
        with contextlib.ExitStack() as stack:
            maps = MapStore(Path(stack.enter_context(tempfile.TemporaryDirectory())))
            self._server = stack.enter_context(serve(maps, "127.0.0.1", port))
            self._opened = stack.pop_all()
        self._thread = threading.Thread(target=self._run, name="simulation", daemon=True)
        self._thread.start()
        if lockstep:
            lockstep.stops_at_the_end = False
            try:
                self._membership = join_for_now(lockstep.address, KachakaSimError)
            except RuntimeError as error:
                self.close()
                raise KachakaSimError(f"lockstep cannot start: {error}") from None

    def _run(self) -> None:
        with contextlib.closing(self._simulation.engine):  # its OpenGL context is this thread's
            try:
                self._runner.run()
            except Exception:
                self._runner.stop()
                self._opened.close()  # or the clients would wait for ever
                raise

    def _sleep(self, seconds: float) -> None:
        _require(bool(governed()), "in lockstep, only a thread on simulated time can step")
        time.sleep(seconds)

    def _advance_to(self, tick: int) -> None:
        simulation = self._simulation
        while simulation.clock.tick < tick:
            simulation.advance()


for _control in public_controls().values():
    setattr(SimulatedRobot if _control.per_robot else Simulator, _control.name, _method(_control))


def _is_worth_logging(record: logging.LogRecord) -> bool:
    """Every gRPC loop in a process wakes for an event, and those that find it gone complain."""
    error = record.exc_info and record.exc_info[1]
    return not (isinstance(error, BlockingIOError) and "PollerCompletionQueue" in str(record.msg))


def _date(start: object) -> datetime.datetime | None:
    try:
        return None if start is None else parse_start(start)
    except ValueError as error:
        raise InputError(f"start {error}") from None


def _pace(realtime: Realtime) -> Pace:
    if realtime in ("auto", "max"):
        return Pace.named(str(realtime))
    factor = _checked("realtime", realtime, float, "a factor, 'auto', 'max' or 'lockstep'")
    _require(factor >= 0, "realtime must be 0 or more")
    return Pace.steady(factor)


def _checked(name: str, value: object, kind: Any, rule: str) -> Any:
    """As `ctl` reads an argument: NumPy's numbers and their text will do."""
    try:
        given = os.fspath(value) if isinstance(value, os.PathLike) else value
        return _adapter(kind).validate_python(given)
    except ValidationError:
        raise InputError(f"{name} must be {rule}, not {value!r:.40}") from None


def _require(condition: bool, rule: str) -> None:
    if not condition:
        raise InputError(rule)
