"""Joins the robot's own map with one that a mapper outside has made, for Nav2 to plan on."""

import dataclasses
from collections.abc import Iterable

import numpy as np

from kachaka_isaac_sim.scene.maps.occupancy import Cell, OccupancyMap, Outline

_BLUR = 0.15  # m by which a mapper may misplace a thing


def merged_map(
    taught: OccupancyMap, mapped: OccupancyMap, passing: Iterable[Outline]
) -> OccupancyMap:
    """`taught` has the table tops and the rooms not yet seen, and `mapped` adds its walls.

    It adds none within the outlines `passing`, of things that a scan sees only for a time.
    """
    walls = (np.argwhere(mapped.cells == Cell.WALL)[:, ::-1] + 0.5) * mapped.resolution
    walls += mapped.origin
    walls = walls[taught.is_free(walls)]
    for pose, outline in passing:
        walls = walls[outline.signed_distance(pose.points_from_parent(walls)) > _BLUR]
    columns, rows = np.floor((walls - taught.origin) / taught.resolution).astype(int).T
    cells = np.where(taught.cells == Cell.FREE, Cell.FREE, Cell.WALL).astype(np.uint8)
    cells[rows, columns] = Cell.WALL
    return dataclasses.replace(taught, cells=cells)


def padded_map(occupancy: OccupancyMap, border: float) -> OccupancyMap:
    """With `border` metres of unknown space on each side."""
    count = round(border / occupancy.resolution)
    x, y = (each - count * occupancy.resolution for each in occupancy.origin)
    cells = np.pad(occupancy.cells, count, constant_values=Cell.UNKNOWN)
    return dataclasses.replace(occupancy, cells=cells, origin=(x, y))
