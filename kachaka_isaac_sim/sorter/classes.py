"""The three classes of parcel, and the exit of each."""

from typing import Literal, NamedTuple

from kachaka_isaac_sim.config.schema import SortingConfig
from kachaka_isaac_sim.geometry import Vector3
from kachaka_isaac_sim.scene.sorting.plan import Exit

ParcelClass = Literal["B", "C", "D"]
EXIT_OF: dict[ParcelClass, Exit] = {"B": "lane_b", "C": "lane_c", "D": "bin"}


class Measurement(NamedTuple):
    size: Vector3  # m: the longer and the shorter side on the belt, and the height
    roundness: float  # seen from above, its inner radius over its outer


def classify(measurement: Measurement | None, config: SortingConfig) -> ParcelClass:
    """What could not be measured goes where someone will look at it."""
    if measurement is None:
        return "C"
    edges = sorted(measurement.size)
    fits = all(map(float.__le__, map(float, edges), sorted(config.largest)))
    if not fits or edges[0] < config.thinnest:
        return "C"
    return "D" if measurement.roundness > config.roundness else "B"
