"""Where the sorter believes each parcel to be, by its two gates and the belts' encoders."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from kachaka_isaac_sim.geometry import clamp
from kachaka_isaac_sim.scene.conveyors import BELT_FRICTION
from kachaka_isaac_sim.scene.sorting import plan
from kachaka_isaac_sim.scene.sorting.plan import Exit

GateReading = Sequence[tuple[float, bool]]  # m past the gate, the farthest first; is it blocked?

_GRIP = BELT_FRICTION * 9.81  # m/s² with which a parcel takes up a belt's speed
_TOLERANCE = 0.3  # m between where a parcel is expected at the second gate, and where it is
_LEAST_GAP = 0.025  # m between two parcels; less is the flicker at a corner
_LONGEST = 1.3  # m of belt for which a parcel may block a gate
_GONE = plan.PLOW_X + 0.15  # m


@dataclass(eq=False)
class Track:
    tail: float  # m along the cell
    front: float
    speed: float  # m/s
    exit: Exit | None = None  # None until it has been measured
    is_confirmed: bool = False  # the second gate has seen it

    @property
    def middle(self) -> float:
        return (self.tail + self.front) / 2


class _Gate:
    def __init__(self, x: float) -> None:
        self._x, self._travel, self._read_to = x, 0.0, -math.inf
        # The belt's travel when it was first and last blocked by what is in it now:
        self._blocked_from: float | None = None
        self._blocked_to = 0.0

    @property
    def blocked_for(self) -> float:
        """Metres of belt."""
        return 0.0 if self._blocked_from is None else self._travel - self._blocked_from

    def passed(self, moved: float, reading: GateReading) -> Iterator[tuple[float, float]]:
        """The tail and the front of each parcel that has now come through."""
        self._travel += moved
        for offset, is_blocked in reading:
            if (travel := self._travel - offset) > self._read_to:
                self._read_to = travel
                if is_blocked:
                    self._blocked_to = travel
                    if self._blocked_from is None:
                        self._blocked_from = travel
                elif self._blocked_from is not None and travel > self._blocked_to + _LEAST_GAP:
                    yield self._x + self._travel - self._blocked_to, self._x + self.blocked_for
                    self._blocked_from = None


class Tracker:
    def __init__(self) -> None:
        self.tracks: list[Track] = []  # the foremost first
        self.has_just_passed = False  # a parcel, at the second gate
        self._entry, self._check = _Gate(plan.ENTRY_GATE_X), _Gate(plan.CHECK_GATE_X)

    def advance(
        self, seconds: float, infeed: float, main: float, entry: GateReading, check: GateReading
    ) -> None:
        """A parcel goes with the infeed until its tail has left it, as that belt is higher."""
        for track in self.tracks:
            belt = infeed if track.tail < plan.INFEED.x_max else main
            track.speed += clamp(belt - track.speed, _GRIP * seconds)
            track.tail += track.speed * seconds
            track.front += track.speed * seconds
        self.tracks = [track for track in self.tracks if track.tail < _GONE]
        self.tracks += (
            Track(*ends, infeed) for ends in self._entry.passed(infeed * seconds, entry)
        )
        self.has_just_passed = False
        for tail, front in self._check.passed(main * seconds, check):
            self._confirm(Track(tail, front, main, "lane_c", is_confirmed=True))

    def is_jammed(self) -> bool:
        """Whether a parcel is overdue at the second gate, or stays in one."""
        late = plan.CHECK_GATE_X + 2 * _TOLERANCE
        is_overdue = any(not track.is_confirmed and track.tail > late for track in self.tracks)
        return is_overdue or max(self._entry.blocked_for, self._check.blocked_for) > _LONGEST

    def forget_unconfirmed(self) -> None:
        """After a jam, nothing says which of the measured parcels is which."""
        self.tracks = [track for track in self.tracks if track.is_confirmed or not track.exit]

    def occupied(self, but: Track | None = None) -> Iterator[tuple[float, float]]:
        """The tail and the front of each parcel, and of what is now passing the second gate."""
        yield from ((track.tail, track.front) for track in self.tracks if track is not but)
        if length := self._check.blocked_for:
            yield plan.CHECK_GATE_X, plan.CHECK_GATE_X + length

    def _confirm(self, seen: Track) -> None:
        """It takes the exit of the one track that it can be."""
        self.has_just_passed = True
        within = seen.tail - _TOLERANCE / 2, seen.front + _TOLERANCE
        near = [t for t in self.tracks if not t.is_confirmed and within[0] < t.middle < within[1]]
        if len(near) == 1 and near[0].exit:
            seen.exit = near[0].exit
        kept = (track for track in (*self.tracks, seen) if track not in near)
        self.tracks = sorted(kept, key=lambda track: -track.tail)
