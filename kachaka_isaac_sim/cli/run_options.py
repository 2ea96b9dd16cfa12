"""The options that `scenario` and `explore` share: where runs take place, and where reports go."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from kachaka_isaac_sim.cli.parameters import Decorated, all_of, size

if TYPE_CHECKING:
    from kachaka_isaac_sim.testing.scenarios.pool import Pool


def run_options(output: str) -> Callable[[Decorated], Decorated]:
    options = (
        click.option("--output", type=Path, default=output, metavar="DIR", help="For the reports."),
        click.option(
            "--workers",
            type=click.IntRange(1, 1000),
            help="Local processes.  [default: one a core]",
        ),
        click.option(
            "--ray", metavar="ADDRESS", help="Run on this Ray cluster: HOST:PORT, or auto."
        ),
        click.option(
            "--timeout",
            type=size,
            default=600.0,
            metavar="SECONDS",
            help="Of wall time, for a run, or for each hour of a workload.",
        ),
    )

    return all_of(options)


def pool_of(workers: int | None, ray: str | None) -> "Pool":
    from kachaka_isaac_sim.testing.scenarios.pool import local_pool
    from kachaka_isaac_sim.testing.scenarios.ray_pool import connect, ray_pool

    if ray is None:
        return local_pool(workers or _usable_cores())
    if workers:
        raise click.UsageError("--workers counts local processes; with --ray, the cluster decides")
    return ray_pool(connect(ray))


def _usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
