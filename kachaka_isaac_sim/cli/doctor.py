"""`kachaka-sim doctor`."""

import contextlib
import tempfile
from pathlib import Path

import click

from kachaka_isaac_sim.cli.parameters import ENGINES, size
from kachaka_isaac_sim.errors import InputError


@click.command()
@click.option("--engine", type=click.Choice(ENGINES), help="Run a short self-check on this engine.")
@click.option(
    "--report",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Save the table, each check's output and the pictures.  [default for isaac: a new folder]",
)
@click.option(
    "--time-limit", type=size, metavar="SECONDS", help="For each check.  [default: 300; isaac 1800]"
)
def doctor(engine: str | None, report: Path | None, time_limit: float | None) -> None:
    """Say what works on this machine, and how to get the rest."""
    from kachaka_isaac_sim.cli.diagnosis import machine
    from kachaka_isaac_sim.cli.diagnosis.isolation import self_check
    from kachaka_isaac_sim.physics.selection import resolve_engine

    name = engine and resolve_engine(engine)
    if name == "isaac" and not report:
        report = Path(tempfile.mkdtemp(prefix="kachaka-doctor-"))
    with contextlib.nullcontext(report) if report else tempfile.TemporaryDirectory() as place:
        folder, findings = Path(place), machine.describe_machine()
        findings += [machine.examine_engine(name)] if name else machine.examine_machine()
        _save(machine.as_table(findings), folder)
        for finding in self_check(name, folder, time_limit) if name else ():
            findings.append(finding)
            _save(machine.as_table(findings), folder)  # the user may not wait for the rest
            if name == "isaac":  # each takes minutes
                click.echo(f"{finding.subject}: {finding.verdict}", err=True)
    click.echo(machine.as_table(findings))
    if report:
        click.echo(f"The report is in {report}", err=True)
    if any(finding.verdict == "FAILED" for finding in findings):
        raise SystemExit(1)


def _save(table: str, folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "report.md").write_text(f"{table}\n", encoding="utf-8")
    except OSError as error:
        raise InputError(f"--report {folder}: cannot write there ({error.strerror})") from None
