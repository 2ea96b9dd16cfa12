"""Starts and closes Isaac Sim's application. Its other modules can be imported only in between."""

import atexit
import contextlib
import faulthandler
import os
import signal
import sys
from typing import TYPE_CHECKING

from kachaka_isaac_sim.errors import UnavailableError

if TYPE_CHECKING:
    from isaacsim.simulation_app import SimulationApp

_SETTINGS = (
    "--/telemetry/enableAnonymousData=false",
    "--/telemetry/enableAnonymousAppName=false",
    # It counts the time between updates, and there are none while nobody asks for a picture.
    "--/app/hangDetector/enabled=false",
    # Replicator would hold a picture back until simulated time moves, which a redraw does not do.
    "--/exts/omni.replicator.core/Orchestrator/enabled=false",
    "--/persistent/omni/replicator/captureOnPlay=false",
    # Without these two, a camera returns the frame before the one that was asked for.
    "--/app/hydraEngine/waitIdle=true",
    "--/app/updateOrder/checkForHydraRenderComplete=1000",
)
_LONGEST_CLOSE = 60.0  # s
_STDOUT, _STDERR = 1, 2
_running: "list[SimulationApp]" = []  # a process can start only one


def kit_app(window: bool) -> "SimulationApp":
    """Raises UnavailableError if it does not start."""
    if not _running:
        _keep_standard_output()
        arguments, sys.argv = sys.argv, sys.argv[:1]  # Kit would take our options for its own
        on_interrupt = signal.getsignal(signal.SIGINT)  # its own unloads Kit under our feet
        try:
            with contextlib.redirect_stdout(sys.stderr):
                _running.append(_start(window))
        except (SystemExit, Exception) as error:
            if isinstance(error, SystemExit) and error.code == 0:  # the user has interrupted it
                raise
            raise UnavailableError(
                f"Isaac Sim did not start ({error!r}), and its own messages are above. It needs an"
                " RTX card and a recent driver; kachaka-sim doctor --engine isaac saves a report"
            ) from None
        finally:
            sys.argv = arguments
            signal.signal(signal.SIGINT, on_interrupt)
        atexit.register(close_kit)
    return _running[0]


def close_kit() -> None:
    """If it was started. One that hangs while it closes ends the process, with status 1."""
    if _running:
        sys.stdout.flush()
        faulthandler.dump_traceback_later(_LONGEST_CLOSE, exit=True, file=_STDERR)
        with contextlib.redirect_stdout(sys.stderr):
            _running.pop().close(wait_for_replicator=False)
        faulthandler.cancel_dump_traceback_later()


def _start(window: bool) -> "SimulationApp":
    from isaacsim.simulation_app import SimulationApp  # even the import can print, and exit

    launch_config = {
        "headless": not window,
        "disable_viewport_updates": not window,
        "anti_aliasing": 2,  # FXAA: the default, DLSS, smears earlier frames in
        "enable_crashreporter": False,
        "fast_shutdown": False,  # that would end the process, with status 0
        "extra_args": list(_SETTINGS),
    }
    return SimulationApp(launch_config)


def _keep_standard_output() -> None:
    """Kit's native code writes to descriptor 1 at any time, so only `sys.stdout` stays ours."""
    if (first := sys.__stdout__) and sys.stdout is first:
        first.flush()
        sys.stdout = os.fdopen(os.dup(_STDOUT), "w", buffering=1, encoding=first.encoding)
        os.dup2(_STDERR, _STDOUT)
