"""Soft shade on the floor: under things, and where the map knows nothing.

It is painted once. viser's cast shadows end 20 m from the camera, and cost three more passes.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFilter

from kachaka_isaac_sim.geometry import Pose, Rect
from kachaka_isaac_sim.scene.body import Part
from kachaka_isaac_sim.scene.maps.occupancy import Cell, OccupancyMap

_FINEST = 0.02  # m for each pixel
_LARGEST = 2048  # px
_BLUR = 0.07  # m
_DARKNESS = 150  # of 255
_UNKNOWN_DARKNESS = 185
_FLAT = 0.03  # m: a rug casts none


class Shadow(NamedTuple):
    area: Rect
    image: Image.Image  # black with alpha; the top row is the greatest y


def shadow_of(groups: Iterable[tuple[Pose, Iterable[Part]]], floor: Rect | None) -> Shadow | None:
    """It ends at the edge of `floor`, if that is given."""
    outlines = [
        pose.compose(Pose(*part.centre[:2], part.rpy[2])).points_to_parent(
            Rect.centred(0, 0, *part.size[:2]).corners()
        )
        for pose, parts in groups
        for part in parts
        if part.top > _FLAT and part.bottom >= 0
    ]
    if not outlines:
        return None
    corners = np.array(outlines)
    area = floor or Rect(*corners.min(axis=(0, 1)), *corners.max(axis=(0, 1))).grown(3 * _BLUR)
    pixel = max(_FINEST, max(area.size) / _LARGEST)
    alpha = Image.new("L", (round(area.size[0] / pixel), round(area.size[1] / pixel)))
    draw = ImageDraw.Draw(alpha)
    for outline in (corners - (area.x_min, area.y_max)) / (pixel, -pixel):
        draw.polygon(outline.ravel().tolist(), _DARKNESS)
    image = Image.new("RGBA", alpha.size)
    image.putalpha(alpha.filter(ImageFilter.GaussianBlur(_BLUR / pixel)))
    return Shadow(area, image)


def dim_unknown(shadow: Shadow, plan: OccupancyMap) -> None:
    unknown = Image.fromarray((plan.cells[::-1] == Cell.UNKNOWN) * np.uint8(_UNKNOWN_DARKNESS))
    area, extent = shadow.area, plan.extent
    left, top = (area.x_min - extent.x_min), (extent.y_max - area.y_max)
    window = [
        each / plan.resolution for each in (left, top, left + area.size[0], top + area.size[1])
    ]
    dimmed = unknown.transform(
        shadow.image.size,
        Image.Transform.EXTENT,
        window,
        Image.Resampling.BILINEAR,
        fillcolor=_UNKNOWN_DARKNESS,
    )
    shadow.image.putalpha(ImageChops.lighter(shadow.image.getchannel("A"), dimmed))
