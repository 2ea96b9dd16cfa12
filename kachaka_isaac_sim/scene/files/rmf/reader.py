"""Makes a world of a building. What a layout would be refused for is left out, and told."""

import collections
import logging
import math
from collections.abc import Iterable, Mapping, Sequence

import shapely

from kachaka_isaac_sim.config.messages import Place
from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.geometry import Rect
from kachaka_isaac_sim.scene.files.document import Document, Problem
from kachaka_isaac_sim.scene.files.layout.reader import load_layout
from kachaka_isaac_sim.scene.files.rmf.conversion import Conversion, Values
from kachaka_isaac_sim.scene.files.rmf.schema import Building
from kachaka_isaac_sim.scene.maps.image import MAX_PIXELS
from kachaka_isaac_sim.scene.world import World

_log = logging.getLogger(__name__)

_MOST_NAMES = 4  # of each kind that was left out
_SPARE = 6.0  # m around the walls, for the map's border and for lifts
_RESOLUTION_STEP, _COARSEST = 0.005, 0.05  # m a pixel


class _UnfitError(Exception):
    def __init__(self, places: Sequence[Place]) -> None:
        self.places = places


class _Converted(Document):
    """The layout that a building has become, which has no lines to point at."""

    def __init__(self, source: Document, values: Values) -> None:
        self.path, self.values, self._root = source.path, values, None

    def line_of(self, place: Place) -> int:
        return 0

    def complaint(self, place: Place, problem: str) -> InputError:
        kind, index, *rest = (*self.whole_place(place), "", "")
        subject = self.values[kind][index]["id"] if isinstance(index, int) else ""
        return InputError(
            ": ".join(
                filter(None, (str(self.path), subject, str(rest[0]) if rest else "", problem))
            )
        )

    def refuse(self, problems: Iterable[Problem]) -> None:
        if places := [self.whole_place(place) for place, _ in problems]:
            raise _UnfitError(places)


def is_building(document: Document) -> bool:
    keys = document.values if isinstance(document.values, dict) else {}
    is_named_so = document.path.name.lower().endswith((".building.yaml", ".building.yml"))
    return "version" not in keys and (is_named_so or isinstance(keys.get("levels"), dict))


def load_building(document: Document, config: Config) -> World:
    building = document.as_model(Building)
    if building.coordinate_system in ("wgs84", "web_mercator"):
        raise document.complaint(
            ["coordinate_system"],
            f"it is {building.coordinate_system.upper()}, in latitudes and longitudes;"
            " only buildings in reference_image or cartesian_meters can be read",
        )
    conversion = Conversion(document, building)
    values, left_out = conversion.layout(), conversion.left_out
    config = _coarse_enough(config, values)
    while True:
        try:
            world = load_layout(_Converted(document, values), config)
        except _UnfitError as error:
            _leave_out(values, error.places, left_out)
        else:
            break
    counts = [_counted(kind, names) for kind, names in left_out.items() if names]
    lanes = ["the lanes, as the robot plans its own way"]
    _log.warning("%s: left out: %s", document.path.name, "; ".join(counts + lanes))
    return world


def _coarse_enough(config: Config, values: Values) -> Config:
    """With a map's cells as much larger as a large building needs."""
    corners = [point for level in values["levels"] for wall in level["walls"] for point in wall]
    area = math.prod(Rect(*shapely.MultiPoint(corners).bounds).grown(_SPARE).size)
    needed = math.ceil(math.sqrt(area / MAX_PIXELS) / _RESOLUTION_STEP) * _RESOLUTION_STEP
    resolution = max(config.map.resolution, min(needed, _COARSEST))
    return config.model_copy(
        update={"map": config.map.model_copy(update={"resolution": resolution})}
    )


def _leave_out(values: Values, places: Sequence[Place], left_out: Mapping[str, list[str]]) -> None:
    """A charger that has no room stays as a place, and the robot starts elsewhere."""
    entries = {tuple(place[:2] if place[0] == "lifts" else place[:4]) for place in places}
    for *holder, key, index in sorted(entries, key=lambda place: -int(place[-1])):
        level = values["levels"][holder[1]] if holder else values
        entry = level[str(key)].pop(index)
        if key == "chargers":
            level["locations"].append(entry)
        if key != "robots":
            left_out[str(key)].append(entry.get("id") or entry.get("type", ""))


def _counted(kind: str, names: Sequence[str]) -> str:
    common = [name for name, _ in collections.Counter(filter(None, names)).most_common()]
    listed = ", ".join(common[:_MOST_NAMES] + ["…"] * (len(common) > _MOST_NAMES))
    return f"{len(names)} of the {kind}" + f" ({listed})" * bool(listed)
