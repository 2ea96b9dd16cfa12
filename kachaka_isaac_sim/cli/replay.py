"""`kachaka-sim replay`."""

import contextlib
import logging
import signal
import sys
from pathlib import Path

import click

from kachaka_isaac_sim.cli.parameters import realtime, viewer_port_option

_log = logging.getLogger(__name__)


@click.command(context_settings={"show_default": True})
@click.argument("file", type=Path)
@click.option(
    "--headless", is_flag=True, help="Open no viewer: run flat out, say how it ends, and exit."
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
def replay(file: Path, headless: bool, speed: str, viewer_port: int) -> None:
    """Run a logged run again. The status is 1 if it ends otherwise."""
    from kachaka_isaac_sim.cli.log import background_log, narrate
    from kachaka_isaac_sim.frontends.viewer.server import viewing
    from kachaka_isaac_sim.physics.selection import resolve_engine
    from kachaka_isaac_sim.sim.log import read_log, this_release
    from kachaka_isaac_sim.sim.replay import Replay
    from kachaka_isaac_sim.sim.runner import Pace

    log = read_log(file)
    resolve_engine(log.setup.engine)
    simulation = log.setup.start()
    runner = Replay(simulation, Pace.named("max" if headless else speed), log)

    def verdict() -> str:
        if runner.differences is None:
            return "the log has no end, as its run was cut off; it was replayed to its last request"
        if not runner.differences:
            return "the replay ended exactly as the run did"
        reason = "it needs the same code, libraries and kind of processor"
        if log.release != this_release():
            reason = f"release {log.release} wrote the log, and the simulator has changed since"
        return f"the replay ended otherwise: {'; '.join(runner.differences)}; {reason}"

    with background_log(), contextlib.closing(simulation.engine), contextlib.ExitStack() as stack:
        narrate(simulation)
        if headless:
            runner.ended.listen(lambda _: runner.stop())
        else:
            runner.ended.listen(lambda _: print(verdict(), flush=True))
            playing, runner.pace = runner.pace, Pace.steady(0.0)
            address = stack.enter_context(viewing(runner, viewer_port, on_first_tab=playing))
            _log.info("viewer at %s; the replay starts when you open it", address)
            for stop_signal in (signal.SIGINT, signal.SIGTERM):
                signal.signal(stop_signal, lambda *_: runner.stop())
        runner.run()
    if headless:
        print(verdict())  # now that the commentary has all been written
    sys.exit(int(bool(runner.differences)))
