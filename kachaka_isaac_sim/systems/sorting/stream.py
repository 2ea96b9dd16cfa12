"""A seeded stream of parcels of all three classes."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from kachaka_isaac_sim.geometry import Vector3

Shape = Literal["box", "cylinder"]

_TURN = 0.3  # rad each way
_SHARES = {"fits": 0.5, "round": 0.2, "long": 0.13, "bulky": 0.06, "drum": 0.03, "flat": 0.08}
_ROUND_AGAIN = 0.45  # the chance that a round parcel follows another
_SLENDER = 2.0  # the most that a parcel is higher than it is wide


class Parcel(NamedTuple):
    shape: Shape
    size: Vector3
    yaw: float


def parcel_stream(generator: np.random.Generator) -> Iterator[Parcel]:
    """Each edge is 10 mm or more from the largest that fits, and 2 mm or more from the thinnest."""
    kind, uniform = "", generator.uniform
    while True:
        if kind != "round" or uniform() > _ROUND_AGAIN:
            kind = str(generator.choice(list(_SHARES), p=list(_SHARES.values())))
        length = uniform(0.46, 0.58) if kind == "long" else uniform(0.1, 0.44)
        width = uniform(0.08, min(length, 0.31))
        if kind in ("bulky", "drum"):
            length, width = uniform(0.33, 0.44), uniform(0.33, 0.42)
        if is_round := kind in ("round", "drum"):
            length = width
        height = (
            uniform(0.004, 0.008) if kind == "flat" else uniform(0.02, min(_SLENDER * width, 0.31))
        )
        if kind == "bulky":
            height = uniform(0.2, 0.42)
        yield Parcel(
            "cylinder" if is_round else "box", (length, width, height), uniform(-_TURN, _TURN)
        )
