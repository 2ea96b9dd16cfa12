"""The lanes: each zone holds one parcel, and none presses on another.

Their photo-eyes are ideal, so this reads where the parcels truly are.
"""

import itertools
import math
from collections.abc import Sequence

from kachaka_isaac_sim.scene.body import Belt, Body
from kachaka_isaac_sim.scene.sorting import plan
from kachaka_isaac_sim.scene.sorting.plan import Lane, SortingCell
from kachaka_isaac_sim.sorter.classes import EXIT_OF
from kachaka_isaac_sim.systems.belts import Belts
from kachaka_isaac_sim.systems.sorting.loader import Extent, Loader, extent_of
from kachaka_isaac_sim.systems.sorting.tally import Tally
from kachaka_isaac_sim.systems.system import LiveWorld, System

_AT_REST = 0.002  # m in a control period
_LONG = plan.ZONE_LENGTH - 0.06  # m above which a parcel needs two zones
_FALLEN = 0.3  # m below the lane


class _Lane:
    def __init__(self, live: LiveWorld, cell: SortingCell, name: Lane) -> None:
        self._live, self._cell, self.name = live, cell, name
        self.loader = Loader(live, cell, name)
        self._zones = [cell.name(f"{name}/{zone + 1}") for zone in range(cell.zones)]
        self._speeds = [plan.LANE_SPEED] * cell.zones
        self._tails: dict[str, float] = {}  # a period ago

    def advance(self, held: list[str], has_power: bool) -> None:
        """Takes what has left the lane out of `held`."""
        live, cell = self._live, self._cell
        extents = (extent_of(live, cell, name) for name in held)
        queue = sorted(filter(self._is_on_it, extents), key=lambda parcel: -parcel.tail)
        resting = {p.name for p in queue if abs(p.tail - self._tails.get(p.name, 0)) < _AT_REST}
        self._tails = {parcel.name: parcel.tail for parcel in queue}
        held[:] = self._tails
        at_end = [p for p in queue if p.name in resting and self._zone_of(p) >= cell.zones - 1]
        last = self.loader.advance(at_end, has_power)
        speeds = self._zone_speeds(queue, resting, last) if has_power else [0.0] * cell.zones
        for zone, before, speed in zip(self._zones, self._speeds, speeds, strict=True):
            if speed != before:
                live.engine.set_belt_speed(zone, speed)
        self._speeds = speeds
        for deck in (cell.name(f"{self.name}/{side}") for side in ("inner", "outer")):
            belt = live.world.body(deck).motion
            assert isinstance(belt, Belt)
            live.engine.set_belt_speed(deck, belt.speed * has_power)

    def _is_on_it(self, parcel: Extent) -> bool:
        across = parcel.y * plan.SIDES[self.name]
        return (
            0 < across < plan.TABLE.y_max
            and parcel.z > self._cell.boom_top - _FALLEN
            and (parcel.tail < self._cell.lanes_end or self.loader.is_busy)
        )

    def _zone_of(self, parcel: Extent) -> int:
        """A parcel goes with a zone until its tail has left it, as the next one is lower."""
        return min(
            math.floor((parcel.tail - plan.LANES_X) / plan.ZONE_LENGTH), len(self._zones) - 1
        )

    def _zone_speeds(self, queue: Sequence[Extent], resting: set[str], last: float) -> list[float]:
        """A zone stops before its parcel comes. One at rest sets off once the next has gone."""
        speeds = [plan.LANE_SPEED] * (len(self._zones) - 1) + [last]
        for before, parcel in itertools.pairwise(queue):
            taken, own = self._zone_of(before), self._zone_of(parcel)
            stop = max(taken - 1 - (parcel.length > _LONG), own)
            is_held = taken >= 0 and speeds[taken] < plan.LANE_SPEED
            if 0 <= stop < len(speeds) - 1 and (
                is_held or (parcel.name in resting and own == stop < taken)
            ):
                speeds[stop] = 0.0
        return speeds


class Lanes(System):
    def reset(self) -> None:
        cell = self.live.world.cell
        self.lanes = [_Lane(self.live, cell, name) for name in plan.SIDES] if cell else []

    def before_physics(self) -> None:
        if cell := self.live.world.cell:
            has_power = not self.live.system(Belts).is_held(cell.id)
            for lane in self.lanes:
                lane.advance(self.live.system(Tally).held[lane.name], has_power)

    def is_full(self) -> bool:
        """Whether an exit lacks room for what it holds and what the sorter has sent its way."""
        world, tally = self.live.world, self.live.system(Tally)
        assert world.cell
        for way, held in tally.held.items():
            coming = (
                n for n, r in tally.on_line.items() if r.sorted_as and EXIT_OF[r.sorted_as] == way
            )
            names = [*held, *coming]
            long_ones = 0 if way == "bin" else sum(_is_long(world.body(name)) for name in names)
            capacity = plan.BIN_CAPACITY if way == "bin" else world.cell.lane_capacity
            if len(names) + long_ones > capacity:
                return True
        return False


def _is_long(parcel: Body) -> bool:
    """Whether it may need two zones, as it turns."""
    return 2 * parcel.radius > _LONG and parcel.parts[0].shape == "box"
