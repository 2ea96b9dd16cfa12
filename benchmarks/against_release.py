"""This code, an earlier release and ir-sim, measured in turns so that they share the noise.

Run, with the `bench` extra: python -m benchmarks.against_release SITE [--release fc7bd8f]
The site needs two robots, the shelves S01 and S02, and the places L01 to L04.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

from benchmarks import served
from benchmarks.figures import Figures, print_table
from benchmarks.floors import bare_renderer_speed
from benchmarks.peer import peer_speed
from benchmarks.process import ROOT, server

_PLACES = ["L01", "L02", "L03", "L04"]
_PARKED_SECONDS = 5.0  # of wall time
_DWELL, _PAUSE = 30, 420  # s: with its trips, each robot then takes about 6 orders an hour
_FLEET = 60


def _importing(code: Path) -> dict[str, str]:
    """An environment whose processes, and their children, find this code before any installed."""
    return os.environ | {"PYTHONPATH": str(code)}


def _run_scenario(code: Path, site: Path, keys: dict[str, Any]) -> tuple[float, float]:
    """The simulated and the wall seconds of the whole command."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "day.yaml")
        file.write_text(json.dumps({"version": 1, "world": str(site), **keys}))
        command = [sys.executable, "-m", "kachaka_isaac_sim", "scenario", str(file), "--output"]
        started = time.perf_counter()
        subprocess.run(
            [*command, folder], cwd=code, env=_importing(code), check=True, capture_output=True
        )
        spent = time.perf_counter() - started
        return json.loads(Path(folder, "results.json").read_text())["runs"][0]["time"], spent


def _orders_as_steps() -> dict[str, Any]:
    """A release without `workload` can run these."""
    steps: list[dict[str, Any]] = []
    for number, place in enumerate(_PLACES):
        robot = number % 2 + 1
        trip: list[dict[str, Any]] = [
            {"move_shelf": [f"S0{robot}", place]},
            {"wait": _DWELL},
            {"return_shelf": []},
        ]
        steps += (
            step | {"robot": robot} for step in (*trip, {"return_home": []}, {"wait": _PAUSE})
        )
    return {"steps": steps, "time_limit": 3600}


def _speeds(code: Path, site: Path) -> Figures:
    with server(*served.FLAT_OUT, code=code) as running:
        yield "Navigating", served.delivery_speed(running, ["L01"] * 10)
    with server("--realtime", "max", "--no-cameras", "--world", str(site), code=code) as running:
        simulated, started = running.simulated_time(), time.perf_counter()
        time.sleep(_PARKED_SECONDS)
        yield "Parked", (running.simulated_time() - simulated) / (time.perf_counter() - started)
    simulated, spent = _run_scenario(code, site, _orders_as_steps())
    yield "Four orders as steps", simulated / spent


def _loads(code: Path, renderer: float) -> Figures:
    script = [sys.executable, str(ROOT / "benchmarks" / "open_floor.py")]
    options = ["--robots", str(_FLEET), "--seconds", "10"]
    printed = subprocess.check_output(script + options, env=_importing(code), text=True)
    yield f"{_FLEET} robots", float(printed.splitlines()[-1].split("|")[2])
    with server("--realtime", str(renderer), code=code) as running:
        yield (
            "The cameras' time over the renderer's",
            10 * renderer / served.camera_rates(running)[0],
        )


def _round(codes: dict[str, Path], site: Path, hours: float) -> Figures:
    yield "ir-sim (× real time)", (peer := peer_speed())
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        renderer = pool.submit(bare_renderer_speed).result()
    for name, code in codes.items():
        for title, speed in _speeds(code, site):
            yield f"{title}, {name} (× real time)", speed
            yield f"{title}, {name}, over ir-sim", speed / peer
        yield from ((f"{title}, {name}", value) for title, value in _loads(code, renderer))
    orders = [{"shelves": ["S01", "S02"], "to": _PLACES, "per_hour": 12, "dwell": _DWELL}]
    simulated, spent = _run_scenario(ROOT, site, {"workload": {"hours": hours, "orders": orders}})
    yield "The shift (s of wall time)", spent
    yield "The shift, over ir-sim", simulated / spent / peer


def main() -> None:
    parser = argparse.ArgumentParser(description="Compare the speed with an earlier release's.")
    parser.add_argument("site", type=Path)
    parser.add_argument("--release", default="fc7bd8f")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--hours", type=float, default=8, help="of the shift")
    arguments = parser.parse_args()
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", arguments.release], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        codes, site = {"now": ROOT, arguments.release: Path(folder)}, arguments.site.resolve()
        print_table(_round(codes, site, arguments.hours) for _ in range(arguments.rounds))


if __name__ == "__main__":
    main()
