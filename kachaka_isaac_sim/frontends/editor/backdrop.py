"""What the page draws under a layout, and the sizes with which it draws the entries."""

import base64
from typing import Any

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.scene.files.document import Document
from kachaka_isaac_sim.scene.files.layout import schema
from kachaka_isaac_sim.scene.files.layout.ground import ground_of
from kachaka_isaac_sim.scene.maps.image import encode_png
from kachaka_isaac_sim.scene.models.bodies import robot_outline, shelf_outline
from kachaka_isaac_sim.scene.models.furniture import CATALOGUE
from kachaka_isaac_sim.scene.sorting import plan
from kachaka_isaac_sim.scene.zones import ZONE_COLOURS


def catalogue(config: Config) -> dict[str, Any]:
    return {
        "furniture": {kind: size for kind, (_, size) in CATALOGUE.items()},
        "cell": (
            plan.TABLE._replace(x_min=0.0, x_max=plan.LANES_X + plan.ZONE_LENGTH),
            plan.ZONE_LENGTH,
        ),
        "doors": schema.Door.model_json_schema()["properties"]["type"]["enum"],
        "zones": ZONE_COLOURS,
        "robot": robot_outline(config.body),
        "shelf": shelf_outline(config.shelf),
        "wallThickness": schema.Floor().wall_thickness,
    }


def level_maps(document: Document, config: Config) -> list[dict[str, Any] | None]:
    """For each level, the ROS map or the site that it is built on, if that can be read."""
    levels = document.values.get("levels")
    floors = levels if levels and isinstance(levels, list) else [document.values]
    return [_map_of(document, each, config) if isinstance(each, dict) else None for each in floors]


def _map_of(document: Document, keys: dict[str, Any], config: Config) -> dict[str, Any] | None:
    named = {key: keys[key] for key in ("map", "site") if keys.get(key)}
    if not named or not all(isinstance(name, str) for name in named.values()):
        return None
    try:
        ground = ground_of(document, schema.Floor(**named), config, ())
    except InputError:  # the review says why
        return None
    picture = base64.b64encode(encode_png(ground.map.upright)).decode()
    return {
        "url": f"data:image/png;base64,{picture}",
        "extent": ground.map.upright.extent,
        "places": [
            {"key": key, "id": each.id, "name": each.name, "at": each.pose}
            for key, places in (("locations", ground.locations), ("shelves", ground.shelves))
            for each in places
        ],
    }
