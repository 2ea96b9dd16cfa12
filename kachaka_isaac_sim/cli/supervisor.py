"""Runs an application beside a lockstep simulator, and sees to the ways in which it can end."""

import contextlib
import datetime
import logging
import signal
import subprocess
import sys
import threading
from collections.abc import Collection, Sequence

from kachaka_isaac_sim.cli.launch import launched
from kachaka_isaac_sim.cli.parameters import CANNOT_START
from kachaka_isaac_sim.cli.serve_options import ServeOptions
from kachaka_isaac_sim.sim.runner import Pace, Runner
from kachaka_isaac_sim.sim.simulation import Simulation
from kachaka_isaac_sim.testing.application import (
    environment_for,
    how_it_ended,
    with_address,
)
from kachaka_isaac_sim.testing.lockstep.runner import LockstepRunner
from kachaka_isaac_sim.testing.process_group import ProcessGroup

_log = logging.getLogger(__name__)

_STUCK = 124  # as `timeout` says
_TIDYING = 3.0  # s of wall time that an application has to end after a signal


def run_application(
    command: Sequence[str],
    options: ServeOptions,
    start: datetime.datetime | None,
    time_limit: float | None,
    not_for_it: Collection[str],
) -> int:
    """Returns the exit status. `not_for_it` are variables that we set for ourselves."""

    def make_runner(simulation: Simulation, pace: Pace) -> LockstepRunner:
        return LockstepRunner(simulation, start, time_limit, pace)

    with contextlib.ExitStack() as stack:
        runner, server, log = stack.enter_context(
            launched(options, make_runner, LockstepRunner.serving)
        )
        date = datetime.datetime.fromtimestamp(runner.epoch / 1e9).astimezone().isoformat()
        _log.info("the clock starts at %s", date)
        if not options.headless:  # where nobody watches, free ports would only make logs differ
            _log.info("robots on %s", " ".join(server.addresses))
        signals = _Signals(runner)
        signals.group = group = ProcessGroup(on_ctrl_c=lambda: signals.begin(signal.SIGINT))
        stack.callback(group.close)
        stack.enter_context(group.with_the_terminal())
        environment = environment_for(server.addresses, runner.address)
        try:
            process = group.start(
                with_address(command, server.addresses),
                env={key: value for key, value in environment.items() if key not in not_for_it},
                stdout=sys.stdout,  # which under Isaac Sim is not descriptor 1
            )
        except OSError as error:
            _log.error("kachaka-sim: cannot start %r: %s", command[0], error.strerror)
            return CANNOT_START
        stack.callback(process.wait)
        stack.callback(process.kill)
        threading.Thread(target=_stop_after, args=(process, runner), daemon=True).start()
        try:
            runner.run()
        except Exception:
            _log.exception("kachaka-sim: the simulator failed, so the application was ended")
            return 1
        runner.say_if_never_joined()
        status = _conclude(process.returncode, runner.verdict, signals.received)
    return status or int(bool(log and log.has_failed))


def _stop_after(process: subprocess.Popen[bytes], runner: Runner) -> None:
    process.wait()
    runner.stop()
    runner.call(lambda: None)  # wakes it


def _conclude(status: int | None, verdict: str, received: signal.Signals | None) -> int:
    if status is None and received:
        name = "Ctrl-C" if received is signal.SIGINT else received.name
        _log.error("kachaka-sim: the application did not end after %s, so it was killed", name)
        return 128 + received
    if status is None:
        _log.error("kachaka-sim: %s", verdict)
        return _STUCK
    if status:
        _log.error("kachaka-sim: the application %s", how_it_ended(status))
    return status if status >= 0 else 128 - status


class _Signals:
    """Passes a signal on once, and gives the application a little while to end."""

    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self.group: ProcessGroup | None = None
        self.received: signal.Signals | None = None
        for name in ("SIGINT", "SIGTERM", "SIGBREAK" if sys.platform == "win32" else "SIGHUP"):
            signal.signal(signal.Signals[name], self._pass_on)

    def begin(self, received: signal.Signals) -> None:
        if not self.received:
            self.received, timer = received, threading.Timer(_TIDYING, self._runner.stop)
            timer.daemon = True
            timer.start()

    def _pass_on(self, number: int, _: object) -> None:
        if self.received or not self.group:
            self._runner.stop()
        else:
            self.group.send(number)
        self.begin(signal.Signals(number))
