"""`kachaka-sim snapshot`."""

import shlex
from pathlib import Path

import click

from kachaka_isaac_sim.cli.parameters import address
from kachaka_isaac_sim.errors import InputError


@click.command()
@click.argument("target", metavar="HOST:PORT", type=address)
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option("--force", is_flag=True, help="Replace a snapshot that is in DIR.")
def snapshot(target: str, folder: Path, force: bool) -> None:
    """Save a robot's map, locations, shelves and pose, to simulate its site. It only reads."""
    from kachaka_isaac_sim.frontends.grpc.snapshot_client import FILES, fetch_site
    from kachaka_isaac_sim.scene.files.snapshot import write_snapshot

    if not force and any((folder / name).exists() for name in FILES):
        raise InputError(f"{folder} holds a snapshot already; name another folder, or add --force")
    write_snapshot(folder, fetch_site(target))
    click.echo(
        f"saved; to simulate it: kachaka-sim serve --world {shlex.quote(str(folder.absolute()))}"
    )
