"""The pytest plugin. Every run of pytest loads it, so it imports the simulator only when used."""

from __future__ import annotations

import contextlib
import re
import sys
import zlib
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from kachaka_isaac_sim.testing.simulator import Simulator

_simulators: dict[str, Simulator] = {}  # by the test that has it
_LAST_LINES = 20


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("kachaka-sim")
    group.addoption("--kachaka-seed", type=int, metavar="N", help="the seed of every kachaka_sim")
    group.addoption(
        "--kachaka-failures",
        type=Path,
        default=Path("kachaka-failures"),
        metavar="DIR",
        help="where a failing test leaves its picture and its log",
    )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "kachaka_sim(...): the arguments of this test's Simulator")


@pytest.fixture
def kachaka_sim(request: pytest.FixtureRequest) -> Iterator[Simulator]:
    """A new simulated Kachaka on a free port: a `kachaka_isaac_sim.Simulator`."""
    from kachaka_isaac_sim.testing.simulator import Simulator

    arguments: dict[str, Any] = {}
    for marker in reversed(list(request.node.iter_markers("kachaka_sim"))):  # the nearest wins
        if len(marker.args) > 1:
            raise pytest.UsageError("kachaka_sim takes a world, and all else by name, as in seed=3")
        arguments.update(zip(("world",), marker.args, strict=False), **marker.kwargs)
    given = getattr(request, "param", {})
    arguments.update(given if isinstance(given, dict) else {"world": given})
    if (seed := request.config.getoption("kachaka_seed")) is not None:
        arguments["seed"] = seed
    with Simulator(**arguments) as simulator:
        _simulators[request.node.nodeid] = simulator
        yield simulator
        del _simulators[request.node.nodeid]


# The old kind of wrapper, as every run of any pytest loads this file.
@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, Any, None]:
    with _on_real_time():
        outcome = yield
    simulator = _simulators.get(item.nodeid)
    if simulator and not outcome.excinfo and (report := outcome.get_result()).failed:
        lines = [
            f"seed {simulator.seed} (--kachaka-seed {simulator.seed})",
            *_keep(item, simulator),
        ]
        report.sections.append(("kachaka-sim", "\n".join(lines + simulator.story()[-_LAST_LINES:])))


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_logreport() -> Generator[None, Any, None]:
    with _on_real_time():
        yield


def _on_real_time() -> contextlib.AbstractContextManager[None]:
    """Between a test's stages, pytest's own waits must not move a lockstep simulator's clock."""
    threads = sys.modules.get("kachaka_isaac_sim.testing.lockstep.client.threads")
    return threads.on_real_time() if threads else contextlib.nullcontext()


def _keep(item: pytest.Item, simulator: Simulator) -> list[str]:
    from kachaka_isaac_sim.errors import KachakaSimError

    folder = item.config.invocation_params.dir / item.config.getoption("kachaka_failures")
    name = re.sub(r"\W+", "_", item.name)[:60] + f"-{zlib.crc32(item.nodeid.encode()):08x}"
    picture, log = folder / f"{name}.png", folder / f"{name}.jsonl"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        simulator.save_picture(picture)
        simulator.save_log(log)
    except (OSError, KachakaSimError) as error:
        return [f"no picture could be kept: {error}"]
    return [f"picture: {picture}", f"to watch it: kachaka-sim replay {log}"]
