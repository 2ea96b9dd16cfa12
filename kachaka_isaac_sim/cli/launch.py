"""Builds the simulator that the options describe, and runs it until a signal."""

import ipaddress
import logging
import math
import signal
from contextlib import closing

from kachaka_isaac_sim.api.server import serving
from kachaka_isaac_sim.cli.log import background_log, narrate
from kachaka_isaac_sim.cli.serve_options import ServeOptions
from kachaka_isaac_sim.config.loading import load_config
from kachaka_isaac_sim.engines import create_engine, resolve_engine
from kachaka_isaac_sim.geometry import Pose, Rect, wrap_angle
from kachaka_isaac_sim.simulation.runner import AUTO_PACE, Pace, Runner
from kachaka_isaac_sim.simulation.simulation import Simulation
from kachaka_isaac_sim.world.room import RoomOptions, build_room

_log = logging.getLogger(__name__)


def launch(options: ServeOptions) -> None:
    engine_name = resolve_engine(options.engine)
    config = load_config(options.config, options.settings)
    world = build_room(config, _room_options(options))
    with closing(create_engine(engine_name, world, config)) as engine, background_log():
        simulation = Simulation(config, engine, options.seed)
        runner = Runner(simulation, _pace(options.realtime))
        with serving(runner, options.host, options.port) as server:
            _log.info(
                "engine %s, seed %d, realtime %s", engine_name, options.seed, options.realtime
            )
            if not _is_loopback(options.host):
                _log.warning(
                    "warning: the API has no login, so anyone who can reach %s controls this robot",
                    options.host,
                )
            for firmware in simulation.robots:
                narrate(firmware)
            for stop_signal in (signal.SIGINT, signal.SIGTERM):
                signal.signal(stop_signal, lambda *_: runner.stop())
            for address in server.addresses:
                print(f"kachaka-sim ready on {address}", flush=True)
            runner.run()


def _room_options(options: ServeOptions) -> RoomOptions:
    def poses(triples: tuple[tuple[float, float, float], ...]) -> list[Pose]:
        return [Pose(x, y, wrap_angle(yaw)) for x, y, yaw in triples]

    return RoomOptions(
        spawns=poses(((options.x, options.y, options.yaw),)),
        drops=[Rect.centred(*drop) for drop in options.drop],
        shelves=poses(options.shelf) or None,
        people=poses(options.person) if options.person or options.no_people else None,
    )


def _pace(realtime: str) -> Pace:
    if realtime == "auto":
        return AUTO_PACE
    return Pace.steady(math.inf if realtime == "max" else float(realtime))


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
