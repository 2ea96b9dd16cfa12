"""The compressed forms of frames, as ROS's image transports define them."""

import io
import struct

import numpy as np
from numpy.typing import NDArray
from PIL import Image

COLOUR_ENCODING, COLOUR_FORMAT = "rgb8", "jpeg"
DEPTH_ENCODING, DEPTH_FORMAT = "16UC1", "16UC1; compressedDepth png"

_DEPTH_HEADER = struct.pack("<iff", 0, 0.0, 0.0)  # parameters that only float depths use


def compress_colour(pixels: NDArray[np.uint8], quality: int) -> bytes:
    buffer = io.BytesIO()
    Image.fromarray(pixels).save(buffer, "JPEG", quality=quality)
    return buffer.getvalue()


def compress_depth(millimetres: NDArray[np.uint16]) -> bytes:
    buffer = io.BytesIO()
    Image.fromarray(millimetres).save(buffer, "PNG", compress_level=1)
    return _DEPTH_HEADER + buffer.getvalue()
