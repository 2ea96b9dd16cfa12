"""What is drawn on a plan, apart from its paper. Points are x + yj, in m from the lower left."""

import dataclasses
import functools
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import scipy
from numpy.typing import NDArray
from PIL import Image, ImageOps

from kachaka_isaac_sim.config.yaml_file import read_bytes
from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.geometry import Floats
from kachaka_isaac_sim.scene.maps.image import open_picture

Points = NDArray[np.complex128]
Mask = NDArray[np.bool_]

THICKEST_WALL = 0.65  # m
_MAX_BYTES = 50_000_000
_FAINTEST, _SURELY_INK = 32, 90  # grey levels from the paper's
_WIDEST_CAVITY, _WIDEST_OPEN_CAVITY = 0.45, 0.35  # m between the two lines of one wall
_LARGEST_LETTER = 1.0  # m


def read_plan(path: Path) -> Image.Image:
    """Upright, as a camera's note in the file asks, and on white where it is transparent."""
    data = read_bytes(path, _MAX_BYTES)
    if data.startswith(b"%PDF"):
        raise InputError(f"{path}: it is a PDF; export its page as a PNG picture")
    try:
        picture = ImageOps.exif_transpose(open_picture(data))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture).convert("RGB")


@dataclass(frozen=True, eq=False)
class Ink:
    mask: Mask  # indexed [y, x]; row 0 is the lowest
    contrast: NDArray[np.uint8]  # grey levels from the paper's
    pixel: float  # m

    @classmethod
    def of(cls, picture: Image.Image, pixel: float) -> "Ink":
        """Tinted rooms and uneven light count as paper, being wider than any wall."""
        grey = np.asarray(picture.convert("L"))[::-1]
        darkest, usual, lightest = np.percentile(grey[::2, ::2], (0.2, 50, 99.8))
        if lightest - usual > usual - darkest:  # light lines on dark paper
            grey = 255 - grey
        window = _odd(min(1.5 * THICKEST_WALL / pixel, min(grey.shape) / 2))
        # The margin keeps a wall at the picture's edge from being taken for paper.
        padded = np.pad(grey, window, constant_values=int(np.median(grey[::2, ::2])))
        contrast = scipy.ndimage.black_tophat(padded, window)[window:-window, window:-window]
        grain = float(np.median(contrast[::2, ::2]))
        # A blurred line ends where it has half of its contrast.
        half = scipy.ndimage.maximum_filter(contrast, 5) // 2
        faintest = min(_FAINTEST + 1.5 * grain, _SURELY_INK)
        mask = contrast > half.clip(int(faintest), _SURELY_INK + int(grain) // 2)
        return cls(mask, contrast, pixel)

    def at(self, points: Points) -> Mask:
        return sample(self.mask.view(np.uint8), points / self.pixel, order=0) > 0

    def strength_at(self, points: Points) -> float:
        """Their usual contrast, as a share of the darkest ink's."""
        return float(np.median(sample(self.contrast, points / self.pixel))) / self._darkest

    @functools.cached_property
    def _darkest(self) -> int:
        return int(self.contrast.max())

    def with_cavities_filled(self) -> "Ink":
        """Walls that are outlined or hatched become solid."""
        paper, count = scipy.ndimage.label(~self.mask)
        roomy = scipy.ndimage.grey_opening(~self.mask, _odd(_WIDEST_CAVITY / self.pixel))
        # Part of a cavity may be wide, where it runs into a pillar.
        is_cavity = 2 * np.bincount(paper[roomy], minlength=count + 1) < np.bincount(paper.ravel())
        is_cavity[np.concatenate((paper[0], paper[-1], *paper.T[[0, -1]]))] = False
        is_cavity[0] = True  # the ink itself
        return dataclasses.replace(self, mask=is_cavity[paper])

    def with_lines_joined(self) -> "Ink":
        """So do walls of two lines with open ends. Letters are left out, as they would join too."""
        marks, _ = scipy.ndimage.label(self.mask, np.ones((3, 3)))
        sizes = [max(self.mask[box].shape) for box in scipy.ndimage.find_objects(marks)]
        lines = (np.array([0, *sizes]) * self.pixel > _LARGEST_LETTER)[marks]
        window = _odd(_WIDEST_OPEN_CAVITY / self.pixel)
        joined = scipy.ndimage.grey_closing(np.pad(lines, window), window)
        return dataclasses.replace(self, mask=joined[window:-window, window:-window])


def sample(image: NDArray[np.generic], pixels: Points, order: int = 1) -> Floats:
    """`pixels` count from the image's corner, so the first pixel's middle is at 0.5 + 0.5j."""
    where = np.array([pixels.imag - 0.5, pixels.real - 0.5])
    values = scipy.ndimage.map_coordinates(image, where, np.float32, order, "grid-constant")
    return np.asarray(values)


def _odd(pixels: float) -> int:
    return max(3, int(pixels) | 1)
