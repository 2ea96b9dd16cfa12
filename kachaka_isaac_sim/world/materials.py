"""How each named material looks. A renderer generates the textures when it first needs them."""

from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

from kachaka_isaac_sim.world import textures
from kachaka_isaac_sim.world.textures import Colour, Texture


class Material(NamedTuple):
    colour: Colour  # stands in for the texture on round parts
    texture: Callable[[], Texture] | None = None
    tile: float | None = None  # m after which the texture repeats; None fits it to each face


def _wood(colour: Colour) -> Material:
    return Material(colour, partial(textures.mottled, colour, 0.06, (12, 0.8)), tile=0.8)


def _cloth(colour: Colour) -> Material:
    return Material(colour, partial(textures.mottled, colour, 0.07), tile=0.6)


_OAK, _PLASTER = (196, 152, 106), (232, 224, 210)

MATERIALS = {
    "floor": Material(_OAK, partial(textures.planks, _OAK), tile=1.6),
    "pit": Material((50, 46, 44)),
    "wall": Material(_PLASTER, partial(textures.mottled, _PLASTER, 0.012, (2, 2)), tile=1.5),
    "ceiling": Material((250, 249, 246)),
    "lamp": Material((255, 244, 200)),
    "dark_wood": _wood((98, 66, 44)),
    "painted_wood": Material((172, 194, 180)),
    "slate": Material((58, 64, 68)),
    "fabric": _cloth((96, 122, 152)),
    "dark_fabric": _cloth((66, 84, 110)),
    "tiles": Material((120, 170, 180), textures.tiles, tile=0.8),
    "books": Material((150, 100, 70), textures.books),
    "window": Material((170, 208, 240), textures.window),
    "qr_code": Material((160, 160, 160), textures.qr_code),
    "marker": Material((128, 128, 128), textures.marker),
    **{
        f"picture_{number}": Material((170, 130, 100), partial(textures.painting, number))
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


@cache
def texture_of(material: str) -> Texture | None:
    generate = MATERIALS[material].texture
    return generate() if generate else None
