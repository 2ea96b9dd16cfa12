"""A map as a picture: the PNG that a real robot serves, or a drawing that a user brings."""

import io
import warnings
from typing import cast

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFile, UnidentifiedImageError

from kachaka_isaac_sim.errors import InputError, TooLargeError
from kachaka_isaac_sim.scene.maps.occupancy import Cell, OccupancyMap

PALETTE = {Cell.FREE: (253, 253, 253), Cell.WALL: (191, 170, 155), Cell.UNKNOWN: (244, 232, 219)}
MAX_PIXELS = 16_000_000

_FORMATS = ("PNG", "JPEG", "BMP", "PPM")  # the last reads PGM too
_NEAR_PALETTE = 8  # in each channel
_DARK, _LIGHT = 128, 230  # grey levels; ROS draws unknown space between them, as 205


def encode_png(occupancy: OccupancyMap) -> bytes:
    """8-bit RGB, with the highest y in the top row."""
    colours = np.array([PALETTE[cell] for cell in sorted(Cell)], dtype=np.uint8)
    buffer = io.BytesIO()
    Image.fromarray(colours[occupancy.cells[::-1]]).save(buffer, "PNG")
    return buffer.getvalue()


def decode_cells(data: bytes) -> NDArray[np.uint8]:
    """The real palette means what it does on a robot. Else dark is wall and light is floor."""
    image = open_picture(data)
    grey, channels = np.asarray(image.convert("L")), [np.asarray(band) for band in image.split()]
    cells = np.full(grey.shape, Cell.UNKNOWN, dtype=np.uint8)
    cells[grey < _DARK] = Cell.WALL
    cells[grey >= _LIGHT] = Cell.FREE
    for cell in (Cell.WALL, Cell.UNKNOWN):
        matches = [
            (channel >= level - _NEAR_PALETTE) & (channel <= level + _NEAR_PALETTE)
            for channel, level in zip(channels, PALETTE[cell], strict=False)
        ]
        cells[np.logical_and.reduce(matches)] = cell
    cells[channels[3] < _DARK] = Cell.UNKNOWN  # transparent
    return cells[::-1]


def open_picture(data: bytes) -> Image.Image:
    """As RGBA. The size is checked before any pixel is unpacked."""
    too_large = TooLargeError(f"the picture has more than {MAX_PIXELS} pixels")
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            image: Image.Image = Image.open(io.BytesIO(data), formats=_FORMATS)
        if data.startswith((b"P5\r\n", b"P6\r\n")):  # the header's last line feed is no pixel
            start = cast(ImageFile.ImageFile, image).tile[0].offset
            if data[start - 1 : start + 1] == b"\r\n":
                image = Image.open(io.BytesIO(data[:start] + data[start + 1 :]), formats=_FORMATS)
        if image.width * image.height > MAX_PIXELS:
            raise too_large
        if image.mode.startswith("I"):  # 16-bit grey, which Pillow would clip and not scale
            image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
        return image.convert("RGBA")
    except Image.DecompressionBombError:
        raise too_large from None
    except UnidentifiedImageError:
        raise InputError("it is not a PNG, JPEG, BMP or PGM picture") from None
    except (OSError, ValueError, SyntaxError, EOFError) as error:
        raise InputError(f"the picture is damaged or cut short ({error})") from None
