"""What the page is told about a layout that is being edited, one finding after another."""

from collections.abc import Iterator
from typing import Any

from kachaka_isaac_sim.config.messages import dotted
from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.frontends.editor.layout_file import Draft, EntryError
from kachaka_isaac_sim.frontends.editor.reach import reaches, start_on
from kachaka_isaac_sim.scene.files.layout import schema
from kachaka_isaac_sim.scene.files.layout.reader import load_layout
from kachaka_isaac_sim.scene.options import WorldOptions, apply_options


def review(draft: Draft, level_index: int, shelf_id: str, config: Config) -> Iterator[Any]:
    """The reader's complaint. Or else what the ways start from, and then each place's verdicts."""
    try:
        layout = draft.as_model(schema.Layout)
        world = apply_options(load_layout(draft, config), config, WorldOptions())
    except InputError as error:
        place = error.place if isinstance(error, EntryError) else ()
        yield {"complaint": {"place": place, "key": dotted(place), "problem": str(error)}}
        return
    wanted = [level.id for level in layout.levels][level_index : level_index + 1]
    level = next((each for each in world.levels if each.id in wanted), world.ground)
    shelves = {shelf.id: shelf for shelf in level.site.shelves if not shelf.is_elsewhere}
    towed = shelves.get(shelf_id) or next(iter(shelves.values()), None)
    yield {
        "start": start_on(world, level, config),
        "chargers": [each.pose for each in level.site.chargers],
        "shelves": [*shelves],
        "towed": towed and towed.id,
    }
    for reach in reaches(world, level, config, towed):
        ways = {"alone": reach.alone, "towing": reach.towing}
        verdicts = {way: verdict and verdict._asdict() for way, verdict in ways.items()}
        yield {"place": reach._asdict() | verdicts}
