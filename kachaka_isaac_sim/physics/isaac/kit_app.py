"""Starts Isaac Sim's application. Its other modules can be imported only afterwards."""

import signal
import sys

from isaacsim.simulation_app import SimulationApp

_SETTINGS = (
    "--/telemetry/enableAnonymousData=false",
    "--/telemetry/enableAnonymousAppName=false",
    "--/omni/replicator/captureOnPlay=false",
    # Without these two, a camera returns the frame before the one that was asked for.
    "--/app/hydraEngine/waitIdle=true",
    "--/app/updateOrder/checkForHydraRenderComplete=1000",
)
_running: list[SimulationApp] = []  # a process can start only one


def kit_app(window: bool) -> SimulationApp:
    if not _running:
        arguments, sys.argv = sys.argv, sys.argv[:1]  # Kit would take our options for its own
        on_interrupt = signal.getsignal(signal.SIGINT)  # its own unloads Kit under our feet
        try:
            launch_config = {
                "headless": not window,
                "disable_viewport_updates": not window,
                "anti_aliasing": 2,  # FXAA: the default, DLSS, smears earlier frames in
                "enable_crashreporter": False,
                "fast_shutdown": False,  # that would end the process, with status 0
                "extra_args": list(_SETTINGS),
            }
            _running.append(SimulationApp(launch_config))
        finally:
            sys.argv = arguments
            signal.signal(signal.SIGINT, on_interrupt)
    return _running[0]
