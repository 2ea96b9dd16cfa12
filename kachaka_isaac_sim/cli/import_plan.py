"""`kachaka-sim import-plan`."""

import math
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from kachaka_isaac_sim.cli.parameters import number, size
from kachaka_isaac_sim.errors import InputError

if TYPE_CHECKING:
    from kachaka_isaac_sim.scene.plans.tracing import DoorType

_HEADING = """\
# Traced from a floor plan. Lengths are in metres.
# Add locations, shelves and furniture here, or with kachaka-sim edit.
version: 1
"""
_COMMENTS = {
    "plan": "The picture that the editor shows. Its lower left corner lies at the origin.",
    "wall_thickness": "The thickness that most inner walls have on the plan.",
    "walls": "Each line runs down the middle of a wall, and through its doors.",
    "doors": "A door cuts its own opening. A doorway has no leaf.",
    "furniture": "Solid blocks that stand free on the plan.",
}


@click.command()
@click.argument("picture", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--scale", type=size, metavar="M_PER_PIXEL", help="The size of one pixel.")
@click.option(
    "--length",
    type=(float, float, float, float, size),
    metavar="X1 Y1 X2 Y2 METRES",
    help="Or two pixels, counted from the top left, and the distance between them.",
)
@click.option("--width", type=size, metavar="METRES", help="Or the building's outside width.")
@click.option(
    "--origin",
    type=(number, number),
    metavar="X Y",
    help="Where the picture's lower left corner lies.  [default: so that the walls start at 0, 0]",
)
@click.option(
    "--doors",
    type=click.Choice(("automatic", "hinged", "doorway")),
    default="automatic",
    show_default=True,
    help="What the doors that are drawn become.",
)
@click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="The layout to write.  [default: the picture's name with .yaml, in this folder]",
)
@click.option("--force", is_flag=True, help="Replace FILE, and keep a backup of it.")
def import_plan(
    picture: Path,
    scale: float | None,
    length: tuple[float, float, float, float, float] | None,
    width: float | None,
    origin: tuple[float, float] | None,
    doors: "DoorType",
    output: Path | None,
    force: bool,
) -> None:
    """Find the walls and the doors in a picture of a floor plan, and write a layout."""
    if sum(each is not None for each in (scale, length, width)) != 1:
        raise InputError("give one of --scale, --length and --width, as a picture has no scale")
    output = output or Path(f"{picture.stem}.yaml")
    if output.suffix.lower() not in (".yaml", ".yml"):
        raise InputError(f"{output}: end the layout's name with .yaml")
    if output.exists() and not force:
        raise InputError(f"{output} exists already; name another with --output, or add --force")

    from kachaka_isaac_sim.scene.files.saving import save_with_backup
    from kachaka_isaac_sim.scene.plans.building import scale_for_width
    from kachaka_isaac_sim.scene.plans.ink import read_plan
    from kachaka_isaac_sim.scene.plans.tracing import name_from, trace

    image = read_plan(picture)
    try:
        if length:
            scale = _scale_of(length, image.size)
        scale = scale or scale_for_width(image, width or 0.0)
        keys = trace(image, name_from(output, picture), scale, origin, doors)
    except InputError as error:
        raise InputError(f"{picture}: {error}") from None
    if backup := save_with_backup(output, _layout_text(keys).encode()):
        click.echo(f"the old file is now {backup}")
    click.echo(f"wrote {output}: {_summary(keys)}")
    _warn_if_unusable(output)
    click.echo(f"to check it against the plan: kachaka-sim edit {shlex.quote(str(output))}")


def _scale_of(length: tuple[float, float, float, float, float], pixels: tuple[int, int]) -> float:
    *ends, metres = length
    if not all(0 <= each <= most for each, most in zip(ends, pixels * 2, strict=True)):
        raise InputError(f"--length: both points must lie in its {pixels[0]} × {pixels[1]} pixels")
    if not (apart := math.dist(ends[:2], ends[2:])):
        raise InputError("--length: the two points are the same")
    return metres / apart


def _layout_text(keys: dict[str, Any]) -> str:
    from kachaka_isaac_sim.scene.files.rewriting import block

    parts = (f"\n# {_COMMENTS[key]}\n{block(key, value)}" for key, value in keys.items() if value)
    return _HEADING + "".join(parts)


def _summary(keys: dict[str, Any]) -> str:
    xs, ys = zip(*(point for wall in keys["walls"] for point in wall), strict=True)
    walls = sum(len(wall) - 1 for wall in keys["walls"])
    return (
        f"{max(xs) - min(xs):.1f} × {max(ys) - min(ys):.1f} m, {walls} walls of"
        f" {keys['wall_thickness']:g} m, {len(keys['doors'])} doors and doorways"
    )


def _warn_if_unusable(layout: Path) -> None:
    from kachaka_isaac_sim.config.loading import load_config
    from kachaka_isaac_sim.scene.files.document import Document
    from kachaka_isaac_sim.scene.files.layout.reader import load_layout

    try:
        load_layout(Document(layout), load_config())
    except InputError as error:
        click.echo(f"warning: it needs editing before it can be simulated: {error}", err=True)
