"""Feeds each reader of users' files with seeded mutations of a sound file.

Run: python -m benchmarks.hostile_files [--files 10000] [--readers layout scenario]
"""

import argparse
import base64
import collections
import functools
import io
import json
import logging
import re
import resource
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageOps

from kachaka_isaac_sim.config.loading import load_config
from kachaka_isaac_sim.error_codes import RobotError
from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.scene.files.bundle import ForeignBundleError, decode_bundle
from kachaka_isaac_sim.scene.files.loading import load_world
from kachaka_isaac_sim.scene.options import WorldOptions
from kachaka_isaac_sim.sim.log import read_log
from kachaka_isaac_sim.testing.scenarios.loading import load_scenario
from kachaka_isaac_sim.testing.simulator import Simulator
from kachaka_isaac_sim.testing.study.reading import read_orders

_WORDS = (
    *("0", "-1", "1e-300", "1e308", "200", "9999", "0.011", ".nan", "-.inf", "9" * 400, "007"),
    *("null", "true", "[]", "{}", "[[]]", '""', "a" * 5000, "2027-02-30", "2027-04-01", "<<", "="),
    *("&a", "*a", "&a [*a]", "!!binary x", "!!int x", "!!set {}", "!x", "? [1]", "{1: 2}", "---"),
    *('"\\0"', '"\\ud800"', '"\\UFFFFFFFF"', "%YAML 1.3\n---\n", "\0", "\t", "\u3000", "\n", '"'),
    *("..", "/", "~nobody", "file.yaml", "棚", "S01", "L01", "home", "robot_1", "²", "NaN"),
)
_NUMBERS = ("0", "1", "2", "-1", "0.01", "0.5", "9", "60", "200", "9999", "1e-9")
_NUMBER = re.compile(r"(?<![\w.])\d[\d.]*")
_TOKEN = re.compile(r"[\w.+/=-]+|\[[^][]*\]|\{[^{}]*\}")

_LAYOUT = """version: 1
name: Hall
walls: [[[0, 0], [6, 0], [6, 4], [0, 4], [0, 0]], [[3, 0], [3, 4]]]
wall_thickness: 0.1
doors: [{id: d, between: [[3, 1], [3, 2]], type: hinged}]
furniture: [{type: rack, at: [5.4, 2, 0], size: [0.6, 1, 2]}]
locations: [{id: L01, name: Desk, at: [4, 2]}]
shelves: [{id: S01, at: [1, 3]}]
parcels: [{on: S01, mass: 1}]
chargers: [{at: [0.3, 1, 0]}]
robots: [{at: [1.5, 1]}]
people: [{path: [[4, 3], [4, 3.5]], speed: 1}]
zones: [{type: speed, outline: [[1, 1], [2, 1], [2, 2]]}]
ramps: [{at: [4.2, 0.5, 0], size: [1, 0.5, 0.02]}]
signs: [{at: [2, 4, -1.57], qr: hello, width: 0.2}]
"""
_SCENARIO = """version: 1
name: Tea
seed: 3
robots: 1
spawn: [0, 0]
settings: {front_stop.margin: 0.05}
steps: [{move_shelf: [S01, L01]}, {wait: 2}, {teleport: [1, 0, 0]}, {speak: hi, expect: any}]
faults: [{fault: blocked_path, on: docked, delay: 1}, {fault: app_command, command: localize}]
expect: {happens: [{delivered: S01, to: L01}], shelves: {S01: L01}, robots: {1: L01}}
"""
_WORKLOAD = """version: 1
workload: {hours: 1, target_wait: 60, orders: [{shelves: [S01], to: L01, per_hour: 3, dwell: 5}]}
expect: {max_backlog: 1}
"""
_CONFIG = """version: 1
lidar: {rays: 400, blind_sector: [1, 2]}
cameras: {rate: 10, front: {size: [320, 240], focal: [100, 100]}}
clock: {control_rate: 30}
shortcuts: [{id: a, name: b, command: speak, arguments: {text: hi}}]
"""
_BUILDING = """name: hall
coordinate_system: reference_image
levels:
  L1:
    elevation: 0
    vertices: [[0, 0, 0, ""], [60, 0, 0, ""], [60, 40, 0, ""], [0, 40, 0, ""], [30, 20, 0, desk]]
    walls: [[0, 1, {}], [1, 2, {}], [2, 3, {}], [3, 0, {}]]
    measurements: [[0, 1, {distance: [3, 6.0]}]]
    models: [{model_name: Table, name: t, x: 50, y: 10, yaw: 0, z: 0}]
"""
_ROS_MAP = "image: map.png\nresolution: 0.05\norigin: [0, 0, 0.3]\nnegate: 0\nfree_thresh: 0.2\n"
_ORDERS = "time,shelf,to,dwell\n2027-04-01 08:00,S01,L01,30\n2027-04-01 9:00:30,S01,Kitchen,\n"


class Reader(NamedTuple):
    sample: Callable[[], str]
    read: Callable[[Path], object]
    name: str = "file.yaml"


_config = functools.cache(load_config)


@functools.cache
def _picture() -> bytes:
    buffer = io.BytesIO()
    ImageOps.expand(Image.new("L", (80, 60), 254), 2).save(buffer, "PNG")
    return buffer.getvalue()


def _snapshot() -> str:
    data, origin = base64.b64encode(_picture()).decode(), {"x": 1, "y": 1, "theta": 0.2}
    return json.dumps({"map": {"data": data, "name": "m", "resolution": 0.05, "origin": origin}})


@functools.cache
def _stored() -> tuple[str, str]:
    """A run's log and a map's bundle."""
    with tempfile.TemporaryDirectory() as folder, Simulator(realtime=0) as sim:
        log, bundle = Path(folder, "log"), Path(folder, "bundle")
        sim.client.export_map(sim.client.get_current_map_id(), str(bundle))
        sim.teleport(1, 0)
        sim.save_log(log)
        return log.read_text(encoding="utf-8"), bundle.read_text(encoding="utf-8")


def _world(path: Path) -> object:
    return load_world(str(path), _config(), WorldOptions())


_room = functools.cache(lambda: load_world("room", _config(), WorldOptions()).ground.site)

READERS = {
    "config": Reader(lambda: _CONFIG, load_config),
    "layout": Reader(lambda: _LAYOUT, _world),
    "scenario": Reader(lambda: _SCENARIO, load_scenario),
    "workload": Reader(lambda: _WORKLOAD, load_scenario),
    "orders": Reader(lambda: _ORDERS, lambda path: read_orders(path, _room())),
    "building": Reader(lambda: _BUILDING, _world),
    "ros_map": Reader(lambda: _ROS_MAP, _world),
    "snapshot": Reader(_snapshot, lambda path: _world(path.parent), "pngMap.json"),
    "log": Reader(lambda: _stored()[0], read_log),
    "bundle": Reader(lambda: _stored()[1], lambda path: decode_bundle(path.read_bytes(), "map")),
}


def mutated(reader: str, seed: int) -> str:
    """Up to three of its words or brackets are replaced, or have something put before them."""
    text, generator = READERS[reader].sample(), np.random.default_rng(seed)
    for _ in range(generator.integers(1, 4)):
        start = int(generator.integers(len(text) + 1))
        is_mild = generator.random() < 0.6  # so that many files get past the schema
        token, words = (_NUMBER, _NUMBERS) if is_mild else (_TOKEN, _WORDS)
        if found := token.search(text, start):
            word = words[generator.integers(len(words))]
            kept = found.start() if generator.random() < 0.15 else found.end()
            text = text[: found.start()] + word + text[kept:]
    return text


def outcome(reader: str, text: str, folder: Path) -> str:
    """Anything but a refusal is raised."""
    _, read, name = READERS[reader]
    (folder / "map.png").write_bytes(_picture())
    (folder / name).write_text(text, encoding="utf-8")
    try:
        read(folder / name)
    except (InputError, RobotError, ForeignBundleError):
        return "refused"
    return "loaded"


def measure(reader: str, seeds: range) -> str:
    counts, slowest = collections.Counter[str](), 0.0
    with tempfile.TemporaryDirectory() as folder:
        for seed in seeds:
            text, started = mutated(reader, seed), time.process_time()
            try:
                counts[outcome(reader, text, Path(folder))] += 1
            except Exception as error:
                counts["crashed"] += 1
                print(f"{reader}, seed {seed}: {error!r:.150}")
            slowest = max(slowest, time.process_time() - started)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
    cells = " | ".join(str(counts[key]) for key in ("loaded", "refused", "crashed"))
    return f"| {reader} | {cells} | {slowest:.2f} s | {peak:.0f} MB |"


def main() -> None:
    parser = argparse.ArgumentParser(description="Try each reader on damaged files.")
    parser.add_argument("--files", type=int, default=10_000)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--readers", nargs="+", choices=READERS, default=list(READERS))
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    print("| Reader | Loaded | Refused | Crashed | Slowest | Peak memory so far |")
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.files)
    for reader in arguments.readers:
        print(measure(reader, seeds), flush=True)


if __name__ == "__main__":
    main()
