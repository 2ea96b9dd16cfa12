"""`kachaka-sim explore`: its options, and what it says while it searches."""

import contextlib
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from kachaka_isaac_sim.cli.run_options import pool_of, run_options
from kachaka_isaac_sim.errors import InputError

if TYPE_CHECKING:
    from kachaka_isaac_sim.testing.explore.report import SearchReport
    from kachaka_isaac_sim.testing.explore.search import Search, Steps

_MOST_MOMENTS = 3  # on a line


@click.command(context_settings={"show_default": True})
@click.argument("file", type=Path)
@click.option("--runs", type=click.IntRange(1, 100_000), default=100, help="Runs with faults.")
@click.option(
    "--seed", type=click.IntRange(0, 2**64 - 1), help="Of the search.  [default: the scenario's]"
)
@run_options(output="kachaka-explored")
def explore(
    file: Path,
    runs: int,
    seed: int | None,
    output: Path,
    workers: int | None,
    ray: str | None,
    timeout: float,
) -> None:
    """Search for faults that break a scenario's program. The status is 1 with a finding."""
    from kachaka_isaac_sim.cli.sweep import INTERRUPTED
    from kachaka_isaac_sim.testing.explore.report import SearchReport
    from kachaka_isaac_sim.testing.explore.search import Search
    from kachaka_isaac_sim.testing.explore.trial import Subject

    subject = Subject(file, timeout)
    search = Search(subject, runs, subject.scenario.first_seed if seed is None else seed)
    steps, report = search.steps(pool_of(workers, ray)), SearchReport(output, search)
    if subject.has_own_faults:
        click.echo(f"The faults in {file} are left out, as explore aims its own.", err=True)
    _follow(steps, search, report)
    _require_a_start(file, search, output)
    _tell(search, report, output)
    sys.exit(INTERRUPTED if len(search.tried) < runs else int(bool(search.findings)))


def _follow(steps: "Steps", search: "Search", report: "SearchReport") -> None:
    from kachaka_isaac_sim.cli.sweep import Interruption, progress_bar

    try:
        with contextlib.closing(steps), progress_bar() as progress:
            bar = progress.add_task("Runs", total=search.runs)
            for step in Interruption().until_asked(steps):
                doing = "Shrinking" if step == "shrinking" else "Runs"
                progress.update(bar, completed=len(search.tried), description=doing)
                if step == "found" or list(report.kept) != search.findings:
                    report.write()
                if step == "found":
                    found = search.findings[-1]
                    progress.console.print(f"Run {found.run}: a {found.title}, {found.trial.words}")
    finally:
        report.write()


def _require_a_start(file: Path, search: "Search", output: Path) -> None:
    from kachaka_isaac_sim.testing.explore.moments import moments_of

    if (first := search.first) is None:
        return
    if first.status != "passed":
        why = first.failure.sentence if first.failure else f"{first.problems[0]}."
        raise InputError(f"{file}: it must pass with no fault. {why} See {output / 'report.html'}")
    if not moments_of(first.timeline):
        raise InputError(
            f"{file}: the program made no call to the robot in lockstep, so no fault could show;"
            " it must be Python, and connect to {address}"
        )


def _tell(search: "Search", report: "SearchReport", output: Path) -> None:
    from kachaka_isaac_sim.cli.sweep import explained
    from kachaka_isaac_sim.testing.explore.report import moments_in_words

    print("Tried:")
    for name, runs, moments in report.coverage():
        print(f"  {name:<18} {runs:>4}  {moments_in_words(moments, _MOST_MOMENTS)}")
    for doubt in report.doubts():
        print(f"warning: {doubt}")
    for finding, kept in report.kept.items():
        print(f"A {finding.title}, with {finding.trial.words}:", *explained(kept, output), sep="\n")
        print(f"  kachaka-sim scenario {shlex.quote(str(output / report.file_of(finding)))}")
        if kept.result.failure and kept.result.failure.kind == "status":
            print("  If that status is how the program gives up, list it under explore.give_up.")
    print(f"{report.summary()}; see {output / 'report.html'}")
