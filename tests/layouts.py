"""Layout files, written by the tests."""

import json

HALL = "version: 1\nwalls:\n  - [[-4, -3], [4, -3], [4, 3], [-4, 3], [-4, -3]]\n"


def write_layout(folder, more="", name="site.yaml"):
    """A hall of 8 × 6 m. `more` may go on with its walls."""
    (folder / name).write_text(HALL + more, encoding="utf-8")
    return folder / name


def block(x_min, y_min, x_max, y_max, height=1.0, **keys):
    """A layout's entry for a plain piece of furniture."""
    centre = [(x_min + x_max) / 2, (y_min + y_max) / 2]
    return {"at": centre, "size": [x_max - x_min, y_max - y_min, height], **keys}


_PEOPLE = ((2.3, 1.7, -2.5), (-1.8, -1.7, 0.76))
_ROOM_FURNITURE = [
    block(-0.3, 2.15, 1.3, 2.5, 0.85),
    block(-2.65, 1.75, -0.95, 2.5, 0.3),
    block(-1.0, -2.5, 0.2, -2.15, 0.5),
    block(2.7, -2.35, 3.0, -1.45, 1.6),
    block(-2.86, -2.36, -2.54, -2.04, 0.34),
]


def write_room(
    path, spawn, shelves=((1.5, -1.3, 0),), people=_PEOPLE, mapped=(), unmapped=(), drops=()
):
    """The floor plan of the built-in room, for tests that put other things into it."""
    x, y = 3.05, 2.55  # m to the middle of the walls
    layout = {
        "version": 1,
        "walls": [[[-x, -y], [x, -y], [x, y], [-x, y], [-x, -y]]],
        "furniture": [*_ROOM_FURNITURE, *mapped, *(each | {"on_map": False} for each in unmapped)],
        "drops": drops,
        "locations": [{"id": "L01", "at": [0.5, 1.2, 1.5708]}],
        "shelves": [{"id": f"S{n:02}", "at": at} for n, at in enumerate(shelves, 1)],
        "chargers": [{"at": [-2.78, 0, 0]}],
        "robots": [{"at": spawn}],
        "people": [{"at": at} for at in people],
    }
    path.write_text(json.dumps(layout), encoding="utf-8")
    return path
