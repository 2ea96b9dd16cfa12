"""`kachaka-sim doctor`."""

import click

from kachaka_isaac_sim.cli.parameters import ENGINES


@click.command()
@click.option("--engine", type=click.Choice(ENGINES), help="Run a short self-check on this engine.")
def doctor(engine: str | None) -> None:
    """Say what works on this machine, and how to get the rest."""
    from kachaka_isaac_sim.cli.diagnosis import machine
    from kachaka_isaac_sim.cli.diagnosis.machine import as_table
    from kachaka_isaac_sim.cli.diagnosis.self_check import self_check
    from kachaka_isaac_sim.physics.selection import resolve_engine

    findings = machine.describe_machine()
    if engine:
        name = resolve_engine(engine)
        findings += [machine.examine_engine(name), *self_check(name)]
    else:
        findings += machine.examine_machine()
    click.echo(as_table(findings))
    if any(finding.verdict == "FAILED" for finding in findings):
        raise SystemExit(1)
