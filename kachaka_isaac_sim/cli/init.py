"""`kachaka-sim init`."""

import shlex
from importlib import resources
from pathlib import Path

import click

from kachaka_isaac_sim.errors import InputError

_FILES = {  # by their names in `starter`
    "app.py": "app.py",
    "test_app.py.txt": "test_app.py",
    "pytest.ini.txt": "pytest.ini",
    "site.yaml": "site.yaml",
    "scenario.yaml": "scenario.yaml",
    "workflow.yaml": ".github/workflows/test.yaml",
}


@click.command()
@click.argument("folder", type=Path, default=Path())
def init(folder: Path) -> None:
    """Write a small project to start from: an application, its test, a site and a scenario."""
    if taken := [name for name in _FILES.values() if (folder / name).exists()]:
        raise InputError(f"{folder / taken[0]} is there already; name a new folder")
    starter = resources.files(__package__) / "starter"
    for source, name in _FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes((starter / source).read_bytes())
        click.echo(f"wrote {folder / name}")
    steps = [f"cd {shlex.quote(str(folder))}"] * (folder != Path())
    steps += ["pytest", "kachaka-sim explore scenario.yaml --runs 10"]
    click.echo("\n  ".join(("Next:", *steps)))
