"""Makes the cameras' frames fit for the panel."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from kachaka_isaac_sim.robot.detection import Detection, Label
from kachaka_isaac_sim.viewer import theme

Picture = NDArray[np.uint8]

_WIDTH = 480  # px
_TEXT = 20  # px
BOX_COLOURS = {Label.PERSON: theme.WARNING, Label.SHELF: (116, 192, 252), Label.CHARGER: theme.GOOD}
_NEAR_TO_FAR = np.array([(253, 231, 37), (53, 183, 121), (49, 104, 142), (68, 1, 84)])


def with_boxes(frame: Picture, detections: Iterable[Detection]) -> Picture:
    scale = _WIDTH / frame.shape[1]
    image = Image.fromarray(frame).resize((_WIDTH, round(scale * frame.shape[0])))
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(_TEXT)
    for each in detections:
        colour, x, y = BOX_COLOURS[each.label], scale * each.x, scale * each.y
        draw.rectangle((x, y, x + scale * each.width, y + scale * each.height), None, colour, 3)
        caption = f" {each.label.name.lower()} {each.distance:.1f} m "
        length, height = draw.textlength(caption, font), _TEXT + 4
        x, y = min(x, _WIDTH - length), max(y - height, 0)
        draw.rectangle((x, y, x + length, y + height), colour)
        draw.text((x, y), caption, theme.GROUND, font)
    return np.asarray(image)


def depth_in_colour(millimetres: NDArray[np.uint16], max_range: float) -> Picture:
    """Yellow is near, purple is far and black is no return."""
    stops = np.linspace(0, 1000 * max_range, len(_NEAR_TO_FAR))
    channels = [
        np.interp(millimetres, stops, channel) * (millimetres > 0) for channel in _NEAR_TO_FAR.T
    ]
    return with_boxes(np.stack(channels, axis=-1).astype(np.uint8), [])
