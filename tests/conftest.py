import contextlib
import itertools

import pytest
from hypothesis import settings
from ruamel.yaml import YAML

from kachaka_isaac_sim import Simulator
from tests.driver import Driver
from tests.layouts import write_room

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# Suites that take long, or need more than the base install. Each is a marker and an option.
SUITES = {
    "slow": "run long drives, or many processes",
    "browser": "work the viewer in the Chromium that is on PATH",
    "install": "build the package and install it into new environments",
    "physx": "build the USD stage and run it on PhysX",
    "isaac": "run the engine tests in Isaac Sim, in an environment that has it",
    "torch": "compute detection features with the real torch",
    "ray": "sweep on a local Ray cluster, which scripts/test_ray.sh keeps off the network",
    "ros": "talk to the ROS node with real rclpy",
}
_ROOM_KEYS = ("shelves", "people", "mapped", "unmapped", "drops")


def pytest_addoption(parser):
    for name, purpose in SUITES.items():
        parser.addoption(f"--{name}", action="store_true", help=f"also {purpose}")
    parser.addoption("--running", metavar="HOST:PORT", help="ROS tests: use this simulator")
    parser.addoption("--no-reset", action="store_true", help="do not reset it before each test")
    parser.addoption("--clear-map", action="store_true", help="clear its map with each reset")


def pytest_ignore_collect(collection_path, config):
    return (collection_path.name == "ros" and not config.getoption("ros")) or None


def pytest_configure(config):
    config.addinivalue_line("markers", "nav2: tests that need real Nav2 and slam_toolbox")
    for name, purpose in SUITES.items():
        config.addinivalue_line("markers", f"{name}: tests that {purpose}")


def pytest_collection_modifyitems(config, items):
    off = {name for name in SUITES if not config.getoption(name)}
    unwanted = [item for item in items if off & {mark.name for mark in item.iter_markers()}]
    config.hook.pytest_deselected(items=unwanted)
    items[:] = [item for item in items if item not in unwanted]
    for item in items:
        if item.get_closest_marker("isaac"):  # any may be the first, which compiles RTX's shaders
            item.add_marker(pytest.mark.timeout(3600), append=False)


@pytest.fixture(autouse=True)
def data_dir(tmp_path, monkeypatch):
    """Keeps every test out of the user's own data folder."""
    monkeypatch.setenv("KACHAKA_SIM_DATA", str(tmp_path / "data"))
    return tmp_path / "data"


@pytest.fixture
def simulate(tmp_path):
    """Starts a `Simulator` whose clock is held, as a `Driver`, and closes it after the test.

    `settings` are written as for `--set`. The keys of `write_room` change what is in the room.
    With `towing`, the robot has docked S01 where it starts.
    """
    rooms = (tmp_path / f"room_{number}.yaml" for number in itertools.count(1))

    def start(*settings, towing=False, realtime=0, **options):
        contents = {key: options.pop(key) for key in _ROOM_KEYS if key in options}
        if contents or (towing and "world" not in options):
            spawn = options.pop("spawn", (0, 0, 0))
            shelf = {"shelves": [spawn]} if towing else {}
            options["world"] = write_room(next(rooms), spawn, **shelf, **contents)
        pairs = (setting.split("=", 1) for setting in settings)
        changes = {key: YAML(typ="safe").load(value) for key, value in pairs}
        sim = Driver(stack.enter_context(Simulator(settings=changes, realtime=realtime, **options)))
        if towing:
            assert sim.do("dock_shelf") is None
        return sim

    with contextlib.ExitStack() as stack:
        yield start


@pytest.fixture
def serve(data_dir):
    """As `simulate`, for the few tests that need the server's insides."""
    from tests.served import Served

    started = []

    def start(*settings, **options):
        started.append(Served(*settings, data_dir=data_dir / "maps", **options))
        return started[-1]

    yield start
    for served in started:
        served.close()
