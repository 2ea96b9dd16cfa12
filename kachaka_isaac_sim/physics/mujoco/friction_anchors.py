"""Gives the friction under carried parcels a memory, as PhysX's anchors do.

MuJoCo's friction resists only sliding speed, and overlooks that a surface turns. So a parcel off
a shelf's middle would creep outward by a centimetre in each delivery. Here its surface is made to
run back towards where it stuck. That acts through friction, so a real slip still happens.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from kachaka_isaac_sim.config.schema import ShelfConfig
from kachaka_isaac_sim.geometry import Floats
from kachaka_isaac_sim.scene.body import Kind
from kachaka_isaac_sim.scene.world import World

_PERIOD = 0.03  # s between updates
_RATE = 15.0  # 1/s at which a parcel returns to its anchor
_REACH = 0.001  # m along each axis; a parcel that goes further has slipped, and drags its anchor


class FrictionAnchors:
    def __init__(self, model: Any, data: Any, world: World, shelf: ShelfConfig) -> None:
        self._model, self._data = model, data
        names = [parcel.name for parcel in world.bodies_of(Kind.PARCEL)]
        self._bodies = np.array([model.body(name).id for name in names], dtype=int)
        self._geoms = model.body_geomadr[self._bodies]
        # The corners of the space, in a shelf's frame, in which a parcel's centre rides on it.
        self._low = np.array([-shelf.depth / 2, -shelf.width / 2, shelf.underside])
        self._high = np.array([shelf.depth / 2, shelf.width / 2, shelf.height + 1.0])
        self.reset()

    def reset(self) -> None:
        self._anchors: dict[str, Floats] = {}  # by shelf: each parcel's place in its frame
        self._due = 0.0
        self._model.geom_surfacevel[self._geoms] = 0.0

    def update(self, towed: Sequence[str]) -> None:
        """Call before each step, with the shelves that are on a pin."""
        data = self._data
        if data.time < self._due or not (towed or self._anchors):
            return
        self._due, before, self._anchors = data.time + _PERIOD, self._anchors, {}
        in_world = np.zeros((len(self._bodies), 3))
        for name in towed:
            shelf = data.body(name)
            turn = shelf.xmat.reshape(3, 3)
            places = (data.xpos[self._bodies] - shelf.xpos) @ turn
            strayed = (places - before.get(name, places)).clip(-_REACH, _REACH)
            strayed[:, 2] = 0.0
            strayed[((places < self._low) | (places > self._high)).any(axis=1)] = 0.0
            self._anchors[name] = places - strayed
            in_world += _RATE * strayed @ turn.T
        frames = data.geom_xmat[self._geoms].reshape(-1, 3, 3)
        self._model.geom_surfacevel[self._geoms, :3] = np.einsum("nij,ni->nj", frames, in_world)
