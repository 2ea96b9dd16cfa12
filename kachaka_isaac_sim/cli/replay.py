"""`kachaka-sim replay`."""

import contextlib
import json
import logging
import math
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from kachaka_isaac_sim.cli.parameters import realtime, viewer_port_option
from kachaka_isaac_sim.errors import InputError

if TYPE_CHECKING:
    from kachaka_isaac_sim.sim.log import RunLog
    from kachaka_isaac_sim.sim.replay import Replay

_log = logging.getLogger(__name__)

_PAST_THE_END = 1.0  # s by which --at may overshoot, as a time in a report is rounded


@click.command(context_settings={"show_default": True})
@click.argument("file", type=Path)
@click.option("--at", metavar="SECONDS", help="Go to this simulated time, and pause there.")
@click.option(
    "--headless",
    is_flag=True,
    help="Open no viewer: run flat out, say how it ends or print the state at --at, and exit.",
)
@click.option(
    "--realtime",
    "speed",
    type=realtime,
    default="1",
    metavar="FACTOR|max|auto",
    help="The speed in the viewer.",
)
@viewer_port_option
def replay(file: Path, at: str | None, headless: bool, speed: str, viewer_port: int) -> None:
    """Run a logged run again. The status is 1 if it ends otherwise."""
    from kachaka_isaac_sim.cli.log import background_log
    from kachaka_isaac_sim.physics.selection import resolve_engine
    from kachaka_isaac_sim.sim.log import read_log
    from kachaka_isaac_sim.sim.replay import END, Replay
    from kachaka_isaac_sim.sim.runner import Pace

    log = read_log(file)
    tick = None if at is None else _tick_at(at, log)
    resolve_engine(log.setup.engine)
    with contextlib.closing(Replay(log, Pace.named(speed))) as runner:
        runner.play(False)
        if headless or tick is not None:
            runner.seek(END if tick is None else tick)
        several = len(runner.simulation.robots) > 1
        runner.remarked.listen(lambda remark: _log.info("%s", remark.line(several)))
        with background_log():
            if headless:
                runner.arrived.listen(lambda _: runner.stop())
                runner.run()
            else:
                _watch(runner, log, file, viewer_port)
        if headless:  # now that the commentary has all been written
            _print_outcome(runner, with_state=tick is not None)
    sys.exit(int(bool(runner.differences)))


def _tick_at(text: str, log: "RunLog") -> float:
    from kachaka_isaac_sim.sim.replay import END

    rate = log.setup.config.clock.control_rate
    length = log.last_tick / rate
    try:
        seconds = float(text)
    except ValueError:
        seconds = math.nan
    if not 0 <= seconds <= length + _PAST_THE_END:
        raise InputError(
            f"--at {text}: the run is {length:.2f} s long; give a time from 0 to {length:.2f}"
        )
    tick = round(seconds * rate)
    return tick if tick < log.last_tick else END


def _watch(runner: "Replay", log: "RunLog", file: Path, port: int) -> None:
    from kachaka_isaac_sim.frontends.viewer.server import viewing_replay
    from kachaka_isaac_sim.sim.look_ahead import looking_ahead

    for stop_signal in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop_signal, lambda *_: runner.stop())
    runner.ended.listen(lambda _: print(runner.timeline.verdict(), flush=True))
    timeline, target = runner.timeline, runner.position.target
    with (
        viewing_replay(runner, click.format_filename(file), port, target is None) as address,
        looking_ahead(runner, log),
    ):
        if target is None:
            _log.info("viewer at %s; the replay starts when you open it", address)
        else:
            seconds = min(target, timeline.length) / timeline.rate
            _log.info("viewer at %s; the replay opens paused at %.2f s", address, seconds)
        runner.run()


def _print_outcome(runner: "Replay", with_state: bool) -> None:
    simulation = runner.simulation
    for robot in simulation.robots if with_state else ():
        print(json.dumps({"robot": robot.name} | simulation.ground_truth(robot)))
    if runner.has_reached_end:
        print(runner.timeline.verdict())
