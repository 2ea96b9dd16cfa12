"""`kachaka-sim scenario`: its options."""

import os
import sys
from pathlib import Path

import click

from kachaka_isaac_sim.cli.parameters import size


@click.command(context_settings={"show_default": True})
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=Path)
@click.option("--seeds", type=click.IntRange(1, 100_000), default=1, help="Runs of each scenario.")
@click.option(
    "--output", type=Path, default="kachaka-results", metavar="DIR", help="For the reports."
)
@click.option("--record", is_flag=True, help="Also write each run as MCAP.")
@click.option(
    "--workers", type=click.IntRange(1, 1000), help="Local processes.  [default: one a core]"
)
@click.option("--ray", metavar="ADDRESS", help="Run on this Ray cluster: HOST:PORT, or auto.")
@click.option(
    "--timeout", type=size, default=600.0, metavar="SECONDS", help="Of wall time, for a run."
)
@click.option("--adaptive-clock", is_flag=True, help="Take longer steps while nothing is near.")
@click.option("--sweep-gate", is_flag=True, help="Refuse moves that would hit something.")
def scenario(
    files: tuple[Path, ...],
    seeds: int,
    output: Path,
    record: bool,
    workers: int | None,
    ray: str | None,
    timeout: float,
    adaptive_clock: bool,
    sweep_gate: bool,
) -> None:
    """Run scenario files and report on them. The status is 1 unless every run passes."""
    if workers and ray is not None:
        raise click.UsageError("--workers counts local processes; with --ray, the cluster decides")
    from kachaka_isaac_sim.cli.sweep import follow_sweep
    from kachaka_isaac_sim.testing.scenarios.loading import load_scenarios
    from kachaka_isaac_sim.testing.scenarios.local_sweep import sweep_locally
    from kachaka_isaac_sim.testing.scenarios.model import Job
    from kachaka_isaac_sim.testing.scenarios.ray_sweep import connect, sweep_on_ray
    from kachaka_isaac_sim.testing.scenarios.reports import Reports

    jobs = [
        Job(each, each.first_seed + number, timeout, record, adaptive_clock, sweep_gate)
        for each in load_scenarios(files)
        for number in range(seeds)
    ]
    sweep = (
        sweep_on_ray(jobs, connect(ray))
        if ray is not None
        else sweep_locally(jobs, workers or _usable_cores())
    )
    sys.exit(follow_sweep(sweep, Reports(output, len(jobs)), len(jobs)))


def _usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
