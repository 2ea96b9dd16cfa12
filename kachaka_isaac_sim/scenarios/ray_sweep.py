"""Runs jobs on a Ray cluster, whose every node must have this package."""

import dataclasses
import functools
import logging
import os
import socket
from collections.abc import Generator, Sequence
from typing import Any

from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.scenarios.model import Job, Result, Scenario
from kachaka_isaac_sim.scenarios.worker import Worker, without_figures

_RETRIES = 3  # of a run whose Ray worker or node is lost
_CONNECT_TIMEOUT = 10.0  # s


def connect(address: str) -> Any:
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    try:
        import ray
    except ImportError:
        raise InputError("--ray needs Ray; in a clone, run pip install '.[ray]'") from None
    host, _, port = address.removeprefix("ray://").rpartition(":")
    try:
        if address != "auto":  # Ray itself would go on trying for many minutes
            socket.create_connection((host, int(port)), _CONNECT_TIMEOUT).close()
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (OSError, ValueError, RuntimeError, OverflowError) as error:
        raise InputError(f"--ray {address}: no cluster can be used there ({error})") from None
    return ray


def sweep_on_ray(jobs: Sequence[Job], ray: Any) -> Generator[tuple[int, Result], None, None]:
    """Each result with its job's index, as it comes. Closing the generator leaves the cluster."""
    run = ray.remote(num_cpus=1, max_retries=_RETRIES)(_run)
    scenarios = {id(job.scenario): job.scenario for job in jobs}
    stored = {key: ray.put(scenario) for key, scenario in scenarios.items()}  # a world can be large
    try:
        pending = {
            run.remote(stored[id(job.scenario)], _but_scenario(job)): index
            for index, job in enumerate(jobs)
        }
        while pending:
            (done,), _ = ray.wait(list(pending))
            index = pending.pop(done)
            try:
                yield index, ray.get(done)
            except ray.exceptions.RayError as error:
                yield index, without_figures(jobs[index], "crashed", f"Ray lost it: {error}")
    finally:
        ray.shutdown()


def _but_scenario(job: Job) -> dict[str, Any]:
    names = (field.name for field in dataclasses.fields(job) if field.name != "scenario")
    return {name: getattr(job, name) for name in names}


def _run(scenario: Scenario, rest: dict[str, Any]) -> Result:
    return _worker().run(Job(scenario, **rest))


@functools.cache
def _worker() -> Worker:
    """One for each of Ray's, so that crashes and timeouts are told as they are without Ray."""
    return Worker()
