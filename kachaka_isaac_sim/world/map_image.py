"""A map as the PNG that a real robot serves."""

import io

import numpy as np
from PIL import Image

from kachaka_isaac_sim.world.occupancy import Cell, OccupancyMap

PALETTE = {Cell.FREE: (253, 253, 253), Cell.WALL: (191, 170, 155), Cell.UNKNOWN: (244, 232, 219)}


def encode_png(occupancy: OccupancyMap) -> bytes:
    """8-bit RGB, with the highest y in the top row."""
    colours = np.array([PALETTE[cell] for cell in sorted(Cell)], dtype=np.uint8)
    buffer = io.BytesIO()
    Image.fromarray(colours[occupancy.cells[::-1]]).save(buffer, "PNG")
    return buffer.getvalue()
