"""How each named material looks. Textures are generated on first use, the same in every run."""

import base64
import hashlib
import io
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np
import scipy
import segno
from numpy.typing import ArrayLike, NDArray
from PIL import Image, ImageDraw

from kachaka_isaac_sim.geometry import Floats

Texture = NDArray[np.uint8]  # RGB, from the top left
Colour = tuple[int, int, int]

QR_TEXT = "HELLO KACHAKA"
_SIZE = 256  # px
_PAINTS = [
    (196, 62, 48),
    (232, 176, 58),
    (38, 84, 140),
    (52, 132, 120),
    (36, 36, 44),
    (240, 234, 220),
    (226, 124, 72),
]


def _noise(generator: np.random.Generator, blur: Sequence[float], size: int = _SIZE) -> Floats:
    """Tiles without a seam, and has a standard deviation of 1."""
    smooth = scipy.ndimage.gaussian_filter(
        generator.standard_normal((size, size)), blur, mode="wrap"
    )
    return np.asarray(smooth / smooth.std())


def _tinted(colour: ArrayLike, shade: ArrayLike) -> Texture:
    return np.asarray(np.clip(np.multiply.outer(shade, colour), 0, 255), dtype=np.uint8)


def mottled(colour: Colour, depth: float, blur: Sequence[float] = (1, 1)) -> Texture:
    return _tinted(colour, 1 + depth * _noise(np.random.default_rng(1), blur))


def planks(colour: Colour) -> Texture:
    generator, size, count = np.random.default_rng(2), 2 * _SIZE, 8
    shade = 1 + 0.05 * _noise(generator, (0.8, 14), size)
    for board in np.split(shade, count):
        joint = generator.integers(size)
        board *= np.roll(np.repeat(generator.uniform(0.85, 1.1, 2), size // 2), joint)
        board[:2] *= 0.55
        board[:, [joint, joint - size // 2]] *= 0.5
    return _tinted(colour, shade)


def tiles() -> Texture:
    generator = np.random.default_rng(3)
    shade = np.kron(generator.uniform(0.8, 1.05, (8, 8)), np.pad(np.ones((30, 30)), 1))
    return np.where(shade[..., np.newaxis] > 0, _tinted((120, 170, 180), shade), np.uint8(235))


def books() -> Texture:
    generator, image = np.random.default_rng(4), Image.new("RGB", (2 * _SIZE, _SIZE), (40, 28, 20))
    draw, left = ImageDraw.Draw(image), 0
    while left < image.width:
        width, top, band = generator.integers((16, 10, 100), (40, 70, 200)).tolist()
        cover, label = generator.choice(len(_PAINTS), 2, replace=False)
        draw.rectangle((left, top, left + width - 3, _SIZE), _PAINTS[cover])
        draw.rectangle((left + 3, band, left + width - 6, band + 30), _PAINTS[label])
        left += width
    return np.array(image)


def painting(number: int) -> Texture:
    """Overlapping shapes, whose corners give feature matchers something to hold."""
    generator, image = np.random.default_rng(number), Image.new("RGB", (_SIZE, _SIZE), _PAINTS[5])
    draw = ImageDraw.Draw(image)
    for size in np.linspace(130, 20, 28).astype(int).tolist():
        x, y, shape, paint = generator.integers((-20, -20, 0, 0), (_SIZE, _SIZE, 3, 7)).tolist()
        if shape == 0:
            draw.ellipse((x, y, x + size, y + size), _PAINTS[paint])
        elif shape == 1:
            draw.rectangle((x, y, x + size, y + size // 2), _PAINTS[paint])
        else:
            draw.regular_polygon((x, y, size // 2), 3, rotation=x + y, fill=_PAINTS[paint])
    return np.array(image)


def window() -> Texture:
    generator = np.random.default_rng(5)
    image = Image.fromarray(_tinted((170, 208, 240), 1 + 0.05 * _noise(generator, (6, 18))))
    draw = ImageDraw.Draw(image)
    for left in range(0, _SIZE, 26):
        roof, grey = generator.integers((110, 100), (210, 170)).tolist()
        draw.rectangle((left, roof, left + 23, _SIZE), (grey, grey + 6, grey + 16))
    for bar in (_SIZE // 3, 2 * _SIZE // 3):
        draw.rectangle((bar - 2, 0, bar + 2, _SIZE), (245, 245, 245))
    return np.array(image)


def _squares(dark: NDArray[np.bool_], border: int) -> Texture:
    return _tinted((255, 255, 255), np.kron(~np.pad(dark, border), np.ones((16, 16))))


def qr_code(text: str = QR_TEXT) -> Texture:
    return _squares(
        np.array(segno.make_qr(text, error="m", encoding="utf-8").matrix, dtype=bool), border=4
    )


def marker() -> Texture:
    pattern = np.random.default_rng(6).random((4, 4)) < 0.5
    return _squares(np.pad(pattern, 1, constant_values=True), border=1)


class Material(NamedTuple):
    colour: Colour  # stands in for the texture on round parts
    texture: Callable[[], Texture] | None = None
    tile: float | None = None  # m after which the texture repeats; None fits it to each face


def _wood(colour: Colour) -> Material:
    return Material(colour, partial(mottled, colour, 0.06, (12, 0.8)), tile=0.8)


def _cloth(colour: Colour) -> Material:
    return Material(colour, partial(mottled, colour, 0.07), tile=0.6)


_OAK, _PLASTER, _SIGN = (196, 152, 106), (232, 224, 210), (160, 160, 160)
_QR, _PICTURE = "qr:", "picture:"
_LARGEST_PICTURE = 512  # px

MATERIALS = {
    "floor": Material(_OAK, partial(planks, _OAK), tile=1.6),
    "pit": Material((50, 46, 44)),
    "wall": Material(_PLASTER, partial(mottled, _PLASTER, 0.012, (2, 2)), tile=1.5),
    "ceiling": Material((250, 249, 246)),
    "lamp": Material((255, 244, 200)),
    "dark_wood": _wood((98, 66, 44)),
    "painted_wood": Material((172, 194, 180)),
    "slate": Material((58, 64, 68)),
    "fabric": _cloth((96, 122, 152)),
    "dark_fabric": _cloth((66, 84, 110)),
    "tiles": Material((120, 170, 180), tiles, tile=0.8),
    "books": Material((150, 100, 70), books),
    "window": Material((170, 208, 240), window),
    "qr_code": Material((160, 160, 160), qr_code),
    "marker": Material((128, 128, 128), marker),
    **{
        f"picture_{number}": Material((170, 130, 100), partial(painting, number))
        for number in range(1, 5)
    },
    "terracotta": Material((186, 102, 68)),
    "leaves": Material((62, 122, 66)),
    "red_enamel": Material((196, 52, 44)),
    "carton": _cloth((190, 150, 100)),
    "door": Material((150, 186, 200)),
    "linen": _cloth((226, 222, 212)),
    "rack_post": Material((44, 92, 160)),
    "rack_beam": Material((232, 126, 40)),
    "teal": Material((52, 142, 136)),
    "robot_shell": Material((240, 240, 238)),
    "robot_cover": Material((196, 198, 202)),
    "gloss_black": Material((24, 24, 28)),
    "status_light": Material((110, 200, 255)),
    "rubber": Material((40, 40, 42)),
    "belt": Material((46, 50, 54)),
    "machine": Material((74, 96, 122)),
    "safety_yellow": Material((240, 196, 40)),
    "metal": Material((170, 174, 180)),
    "brass": Material((206, 166, 70)),
    "charger": Material((70, 72, 78)),
    "shelf_frame": Material((44, 44, 48)),
    "shelf_board": _wood((214, 180, 134)),
    "skin": Material((226, 178, 146)),
    "hair": Material((48, 34, 28)),
    "shirt_0": Material((226, 170, 56)),
    "shirt_1": Material((188, 66, 62)),
    "trousers_0": Material((72, 76, 82)),
    "trousers_1": Material((52, 76, 124)),
}


def qr_material(text: str) -> str:
    """The name of a material that shows this. As it holds the text, a run's log needs no more."""
    return _QR + text


def picture_material(picture: Image.Image) -> str:
    """Likewise, it holds the picture."""
    picture, data = picture.copy(), io.BytesIO()
    picture.thumbnail((_LARGEST_PICTURE,) * 2)
    paper = Image.new("RGB", picture.size, "white")
    paper.paste(picture, mask=picture.convert("RGBA"))
    paper.save(data, "PNG")
    return _PICTURE + base64.b64encode(data.getvalue()).decode()


def material_named(name: str) -> Material:
    if name.startswith(_QR):
        return Material(_SIGN, partial(qr_code, name.removeprefix(_QR)))
    if name.startswith(_PICTURE):
        data = io.BytesIO(base64.b64decode(name.removeprefix(_PICTURE)))
        return Material(_SIGN, lambda: np.array(Image.open(data)))
    return MATERIALS[name]


def identifier(material: str) -> str:
    """A name for it that any file system or engine takes."""
    is_own = material in MATERIALS
    return material if is_own else f"sign_{hashlib.sha256(material.encode()).hexdigest()[:12]}"


@cache
def texture_of(material: str) -> Texture | None:
    generate = material_named(material).texture
    return generate() if generate else None
