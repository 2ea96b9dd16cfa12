"""Runs jobs on a Ray cluster, whose every node must have this package."""

import contextlib
import functools
import logging
import os
import socket
from collections.abc import Iterator
from concurrent.futures import Future
from typing import Any

from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.scene.world import World
from kachaka_isaac_sim.sim.log import this_release
from kachaka_isaac_sim.testing.scenarios.model import Job, Result, Scenario, without_figures
from kachaka_isaac_sim.testing.scenarios.pool import Submit
from kachaka_isaac_sim.testing.scenarios.worker import Worker

_RETRIES = 3  # of a run whose Ray worker or node is lost
_CONNECT_TIMEOUT = 10.0  # s


def connect(address: str) -> Any:
    host, _, port = address.removeprefix("ray://").rpartition(":")
    if address != "auto" and not (host and port.isdecimal() and 0 < int(port) < 2**16):
        raise InputError(f"--ray {address!r} is neither HOST:PORT nor auto")
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    try:
        import ray
    except ImportError:
        raise InputError(
            "--ray needs Ray; in a clone, run python3 scripts/install.py ray"
        ) from None
    try:
        if address != "auto":  # Ray itself would go on trying for many minutes
            socket.create_connection((host.strip("[]"), int(port)), _CONNECT_TIMEOUT).close()
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (ImportError, OSError, ValueError, RuntimeError, ray.exceptions.RayError) as error:
        raise InputError(f"--ray {address}: no cluster can be used there ({error})") from None
    return ray


@contextlib.contextmanager
def ray_pool(ray: Any) -> Iterator[Submit]:
    """Leaving the cluster ends what still runs there."""
    run, release = ray.remote(num_cpus=1, max_retries=_RETRIES)(_run), this_release()
    stored: dict[int, tuple[World, Any]] = {}  # a world can be large, so it is sent once

    def submit(job: Job) -> Future[Result]:
        world, result = job.scenario.world, Future[Result]()
        if id(world) not in stored:
            stored[id(world)] = world, ray.put(world)

        def deliver(done: Future[Result]) -> None:
            lost = done.exception()
            result.set_result(
                without_figures(job, "crashed", f"Ray lost it: {lost}") if lost else done.result()
            )

        rest = _fields_but(job.scenario, "world"), _fields_but(job, "scenario")
        run.remote(release, stored[id(world)][1], *rest).future().add_done_callback(deliver)
        return result

    try:
        yield submit
    finally:
        ray.shutdown()


def _fields_but(value: Job | Scenario, left_out: str) -> dict[str, Any]:
    return {name: each for name, each in vars(value).items() if name != left_out}


def _run(release: str, world: World, scenario: dict[str, Any], rest: dict[str, Any]) -> Result:
    job = Job(Scenario(world=world, **scenario), **rest)
    if release != this_release():
        problem = f"the node {socket.gethostname()} has release {this_release()}, not {release}"
        return without_figures(job, "crashed", problem)
    return _worker().run(job)


@functools.cache
def _worker() -> Worker:
    """One for each of Ray's, so that crashes and timeouts are told as they are without Ray."""
    return Worker()
