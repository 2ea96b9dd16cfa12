"""Finds a way to get an OpenGL context with no display."""

import functools
import importlib
import os
import subprocess
import sys
import threading
from typing import Any

from kachaka_isaac_sim.errors import UnavailableError

# EGL takes a GPU where there is one, and Mesa's software renderer otherwise.
CANDIDATES = {"linux": ("egl", "osmesa"), "darwin": ("cgl", "glfw")}.get(sys.platform, ("glfw",))
REMEDIES = {
    "egl": "apt install libegl1 libgl1-mesa-dri",
    "osmesa": "apt install libosmesa6",
    "cgl": "run in a desktop session",
    "glfw": "run in a desktop session",
}
_PROBE_TIMEOUT = 60.0  # s
_PROBE = """
import mujoco
context = mujoco.GLContext(16, 16)
context.make_current()
mujoco.MjrContext(mujoco.MjModel.from_xml_string("<mujoco/>"), 100).free()
context.free()
"""
_probing = threading.Lock()


def backend() -> str:
    """The one that works here. `MUJOCO_GL` overrides the choice."""
    wanted = os.environ.get("MUJOCO_GL", "").strip().lower()
    with _probing:
        found = _first_working((wanted,) if wanted in ("egl", "osmesa", "glfw", "cgl") else None)
    if found is None:
        hint = f", or unset MUJOCO_GL={wanted}" if wanted else ""
        raise UnavailableError(
            "the cameras need OpenGL, and none works here; install Mesa"
            f" (Debian, Ubuntu: {REMEDIES['egl']}, or libosmesa6){hint}"
        )
    return found


def create_context(width: int, height: int) -> Any:
    return importlib.import_module(f"mujoco.{backend()}").GLContext(width, height)


@functools.cache
def _first_working(candidates: tuple[str, ...] | None) -> str | None:
    return next(filter(works, candidates or CANDIDATES), None)


def works(name: str) -> bool:
    """Asks another process: PyOpenGL binds to one back end for good, and drivers can crash."""
    try:
        probe = subprocess.run(
            [sys.executable, "-P", "-c", _PROBE],
            env=os.environ | {"MUJOCO_GL": name},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_PROBE_TIMEOUT,
        )
    except (OSError, subprocess.TimeoutExpired):
        return False
    return probe.returncode == 0
