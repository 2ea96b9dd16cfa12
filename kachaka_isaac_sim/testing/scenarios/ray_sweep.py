"""Runs jobs on a Ray cluster, whose every node must have this package."""

import dataclasses
import functools
import logging
import os
import socket
from collections.abc import Sequence
from typing import Any

from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.sim.log import this_release
from kachaka_isaac_sim.testing.scenarios.model import Job, Result, Scenario, Sweep, without_figures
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
        raise InputError("--ray needs Ray; in a clone, run pip install '.[ray]'") from None
    try:
        if address != "auto":  # Ray itself would go on trying for many minutes
            socket.create_connection((host.strip("[]"), int(port)), _CONNECT_TIMEOUT).close()
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (ImportError, OSError, ValueError, RuntimeError, ray.exceptions.RayError) as error:
        raise InputError(f"--ray {address}: no cluster can be used there ({error})") from None
    return ray


def sweep_on_ray(jobs: Sequence[Job], ray: Any) -> Sweep:
    """Closing the generator leaves the cluster, which ends what still runs there."""
    run, release = ray.remote(num_cpus=1, max_retries=_RETRIES)(_run), this_release()
    try:
        scenarios = {id(job.scenario): job.scenario for job in jobs}
        stored = {key: ray.put(each) for key, each in scenarios.items()}  # a world can be large
        pending = {
            run.remote(release, stored[id(job.scenario)], _but_scenario(job)): index
            for index, job in enumerate(jobs)
        }
        while pending:
            (done,), _ = ray.wait(list(pending))
            index = pending.pop(done)
            try:
                result = ray.get(done)
            except ray.exceptions.RayError as error:
                result = without_figures(jobs[index], "crashed", f"Ray lost it: {error}")
            yield index, result
    finally:
        ray.shutdown()


def _but_scenario(job: Job) -> dict[str, Any]:
    names = (field.name for field in dataclasses.fields(job) if field.name != "scenario")
    return {name: getattr(job, name) for name in names}


def _run(release: str, scenario: Scenario, rest: dict[str, Any]) -> Result:
    job = Job(scenario, **rest)
    if release != this_release():
        problem = f"the node {socket.gethostname()} has release {this_release()}, not {release}"
        return without_figures(job, "crashed", problem)
    return _worker().run(job)


@functools.cache
def _worker() -> Worker:
    """One for each of Ray's, so that crashes and timeouts are told as they are without Ray."""
    return Worker()
