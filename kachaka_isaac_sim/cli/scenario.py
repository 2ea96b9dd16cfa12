"""`kachaka-sim scenario`: its options."""

import dataclasses
import re
import sys
from pathlib import Path

import click

from kachaka_isaac_sim.cli.parameters import size
from kachaka_isaac_sim.cli.run_options import pool_of, run_options

_MOST_ROBOTS = 200


def _fleet_sizes(_: click.Context, __: click.Parameter, text: str | None) -> list[int]:
    words = [] if text is None else re.split(r"\s*,\s*", text.strip())
    if not all(
        word.isdecimal() and len(word) < 9 and 0 < int(word) <= _MOST_ROBOTS for word in words
    ):
        raise click.BadParameter(f"give numbers from 1 to {_MOST_ROBOTS} with commas, as in 1,2,4")
    return sorted({*map(int, words)})


@click.command(context_settings={"show_default": True})
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=Path)
@click.option("--seeds", type=click.IntRange(1, 100_000), default=1, help="Runs of each scenario.")
@click.option(
    "--robots",
    callback=_fleet_sizes,
    metavar="N,N,...",
    help="Run each scenario with a fleet of each of these sizes.",
)
@click.option(
    "--target-wait",
    type=size,
    metavar="SECONDS",
    help="For a workload: name the smallest fleet that brings 95 % of the orders in that time.",
)
@run_options(output="kachaka-results")
@click.option("--record", is_flag=True, help="Also write each run as MCAP.")
@click.option("--adaptive-clock", is_flag=True, help="Take longer steps while nothing is near.")
@click.option("--sweep-gate", is_flag=True, help="Refuse moves that would hit something.")
def scenario(
    files: tuple[Path, ...],
    seeds: int,
    robots: list[int],
    target_wait: float | None,
    output: Path,
    record: bool,
    workers: int | None,
    ray: str | None,
    timeout: float,
    adaptive_clock: bool,
    sweep_gate: bool,
) -> None:
    """Run scenario files and report on them. The status is 1 unless every run passes."""
    from kachaka_isaac_sim.cli.sweep import follow_sweep
    from kachaka_isaac_sim.testing.scenarios.loading import load_scenarios
    from kachaka_isaac_sim.testing.scenarios.model import Job
    from kachaka_isaac_sim.testing.scenarios.pool import sweep
    from kachaka_isaac_sim.testing.scenarios.reports import Reports

    scenarios = load_scenarios(files, robots)
    if target_wait and not any(each.workload for each in scenarios):
        raise click.UsageError("--target-wait needs a scenario with a workload")
    for index, each in enumerate(scenarios):
        if target_wait and each.workload:
            workload = dataclasses.replace(each.workload, target_wait=target_wait)
            scenarios[index] = dataclasses.replace(each, workload=workload)
    jobs = [
        Job(each, each.first_seed + number, timeout, record, adaptive_clock, sweep_gate)
        for each in scenarios
        for number in range(seeds)
    ]
    runs = sweep(jobs, pool_of(workers, ray))
    sys.exit(follow_sweep(runs, Reports(output, len(jobs)), len(jobs)))
