"""Builds the simulator that the options describe, with its front ends."""

import ipaddress
import logging
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, nullcontext
from pathlib import Path
from typing import TextIO, TypeVar

import platformdirs

from kachaka_isaac_sim.cli.log import background_log, narrate
from kachaka_isaac_sim.cli.serve_options import ServeOptions
from kachaka_isaac_sim.cli.world_loading import chosen_config, chosen_world
from kachaka_isaac_sim.errors import InputError, UnavailableError
from kachaka_isaac_sim.frontends.grpc.server import ApiServer, serving
from kachaka_isaac_sim.frontends.ros import ros_problem
from kachaka_isaac_sim.physics.engine import Engine
from kachaka_isaac_sim.physics.selection import resolve_engine
from kachaka_isaac_sim.scene.body import Kind
from kachaka_isaac_sim.scene.files.bundle import MapStore
from kachaka_isaac_sim.sim.log import LogWriter
from kachaka_isaac_sim.sim.runner import Pace, Runner
from kachaka_isaac_sim.sim.setup import Setup
from kachaka_isaac_sim.sim.simulation import Simulation

R = TypeVar("R", bound=Runner)

_log = logging.getLogger(__name__)

_NAV2_PACE = (0.5, 1.0)


def serve_until_signal(options: ServeOptions) -> int:
    """Returns the exit status."""
    with launched(options, Runner, serving) as (runner, server, log):
        for stop_signal in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop_signal, lambda *_: runner.stop())
        for address in server.addresses:
            print(f"kachaka-sim ready on {address}", flush=True)
        runner.run()
    return int(bool(log and log.has_failed))


@contextmanager
def launched(
    options: ServeOptions,
    make_runner: Callable[[Simulation, Pace], R],
    serve: Callable[[R, MapStore, str, int], AbstractContextManager[ApiServer]],
) -> Iterator[tuple[R, ApiServer, LogWriter | None]]:
    """All is ready for the runner to be run."""
    engine_name = resolve_engine(options.engine)
    nav2 = options.navigator == "nav2"
    if nav2:
        _check_fit_for_nav2(options)
    config = chosen_config(options, *(["cameras.enabled=false"] if options.no_cameras else []))
    window = not options.headless
    world = chosen_world(options, config, engine_name, window)
    if nav2 and len(world.bodies_of(Kind.ROBOT)) > 1:
        raise InputError("--navigator nav2 drives one robot; use --robots 1 or --navigator builtin")
    setup = Setup(
        world, config, options.seed, engine_name, options.adaptive_clock, options.sweep_gate
    )
    with background_log(), ExitStack() as stack:
        simulation = setup.start(nav2, window)
        engine = stack.enter_context(closing(simulation.engine))
        runner = make_runner(simulation, Pace.named(options.realtime))
        maps = MapStore((options.data_dir or _user_data_dir()) / "maps")
        with (
            serve(runner, maps, options.host, options.port) as server,
            _ros(options, runner),
            _viewer(options, runner) as viewer_address,
        ):
            _log.info(
                "engine %s, seed %d, realtime %s", engine_name, options.seed, options.realtime
            )
            if viewer_address:
                _log.info("viewer at %s", viewer_address)
            if not _is_loopback(options.host):
                _log.warning(
                    "warning: the API has no login, so anyone who can reach %s controls this robot",
                    options.host,
                )
            setup.warn_of_cut_off_places()
            if config.cameras.enabled:
                threading.Thread(target=_warn_if_blind, args=[engine], daemon=True).start()
            narrate(simulation)
            log = None
            if options.log:
                log = LogWriter(stack.enter_context(_created(options.log)), setup, simulation)
                stack.callback(log.finish)
            try:
                yield runner, server, log
            finally:
                runner.stop()  # or a front end could wait for it


def _check_fit_for_nav2(options: ServeOptions) -> None:
    if options.log:
        raise InputError("--log cannot keep what Nav2 does; use --navigator builtin")
    if options.ros is False:
        raise InputError("--navigator nav2 needs ROS; drop --no-ros")
    if not all(_NAV2_PACE[0] <= factor <= _NAV2_PACE[1] for factor in Pace.named(options.realtime)):
        raise InputError(
            f"--realtime {options.realtime} would break Nav2, whose loops run on the wall clock;"
            f" use a factor from {_NAV2_PACE[0]} to {_NAV2_PACE[1]}, or --navigator builtin"
        )


def _ros(options: ServeOptions, runner: Runner) -> AbstractContextManager[object]:
    nav2 = options.navigator == "nav2"
    if options.ros is False:
        return nullcontext()
    if problem := ros_problem(nav2):
        if options.ros or nav2:
            raise InputError(f"{'--navigator nav2' if nav2 else '--ros'}: {problem}")
        if "rclpy" in sys.modules:
            _log.info("running without ROS: %s", problem)
        return nullcontext()
    from kachaka_isaac_sim.frontends.ros.node import ros_front_end

    return ros_front_end(runner, options.world)


def _viewer(options: ServeOptions, runner: Runner) -> AbstractContextManager[str | None]:
    if options.headless:
        return nullcontext()
    from kachaka_isaac_sim.frontends.viewer.server import viewing

    return viewing(runner, options.viewer_port)


def _created(log: Path) -> TextIO:
    try:
        return log.open("x", encoding="utf-8")
    except OSError as error:
        raise InputError(f"--log {log}: cannot create it ({error.strerror})") from None


def _user_data_dir() -> Path:
    released = Path.home() / ".local/share/kachaka-sim"  # on any system, once it holds maps
    use_released = released.is_dir() and not os.environ.get("XDG_DATA_HOME")
    return released if use_released else platformdirs.user_data_path("kachaka-sim", False)


def _warn_if_blind(engine: Engine) -> None:
    try:
        engine.check_cameras()
    except UnavailableError as error:
        _log.warning("warning: %s", error)


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
