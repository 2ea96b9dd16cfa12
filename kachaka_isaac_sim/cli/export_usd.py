"""`kachaka-sim export-usd`."""

import importlib.util
from pathlib import Path
from typing import Any

import click

from kachaka_isaac_sim.cli.world_choice import WorldChoice, world_options
from kachaka_isaac_sim.errors import InputError


@click.command(context_settings={"show_default": True})
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@world_options
def export_usd(file: Path, **options: Any) -> None:
    """Write the robot and its world as a USD stage, to open in Isaac Sim."""
    from kachaka_isaac_sim.cli import world_loading
    from kachaka_isaac_sim.physics.selection import resolve_engine

    if file.suffix not in world_loading.USD_SUFFIXES:
        raise InputError(
            f"{file}: end the name with one of {', '.join(world_loading.USD_SUFFIXES)}"
        )
    if not importlib.util.find_spec("pxr"):
        raise InputError("export-usd needs USD; in a clone, run python3 scripts/install.py usd")
    choice = WorldChoice(**options)
    config = world_loading.chosen_config(choice)
    surveyor = resolve_engine("physx") if world_loading.is_usd_scene(choice) else ""
    world = world_loading.chosen_world(choice, config, surveyor)
    from kachaka_isaac_sim.physics.isaac.stage.export import export_stage

    export_stage(file, world, config)
    click.echo(f"wrote {file}")
