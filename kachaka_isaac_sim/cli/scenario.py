"""`kachaka-sim scenario`: its options."""

import sys
from pathlib import Path

import click

from kachaka_isaac_sim.cli.run_options import pool_of, run_options


@click.command(context_settings={"show_default": True})
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=Path)
@click.option("--seeds", type=click.IntRange(1, 100_000), default=1, help="Runs of each scenario.")
@run_options(output="kachaka-results")
@click.option("--record", is_flag=True, help="Also write each run as MCAP.")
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
    from kachaka_isaac_sim.cli.sweep import follow_sweep
    from kachaka_isaac_sim.testing.scenarios.loading import load_scenarios
    from kachaka_isaac_sim.testing.scenarios.model import Job
    from kachaka_isaac_sim.testing.scenarios.pool import sweep
    from kachaka_isaac_sim.testing.scenarios.reports import Reports

    jobs = [
        Job(each, each.first_seed + number, timeout, record, adaptive_clock, sweep_gate)
        for each in load_scenarios(files)
        for number in range(seeds)
    ]
    runs = sweep(jobs, pool_of(workers, ray))
    sys.exit(follow_sweep(runs, Reports(output, len(jobs)), len(jobs)))
