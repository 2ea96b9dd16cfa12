"""Decides each parcel's exit, and times the pusher and the plow."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from kachaka_isaac_sim.clock import Clock
from kachaka_isaac_sim.config.schema import SortingConfig
from kachaka_isaac_sim.geometry import clamp
from kachaka_isaac_sim.scene.sorting import plan
from kachaka_isaac_sim.sorter.classes import EXIT_OF, Measurement, classify
from kachaka_isaac_sim.sorter.tracking import GateReading, Track, Tracker

Status = Literal["running", "full", "jammed"]
Gauge = Callable[[tuple[float, float]], Measurement | None]  # of a stretch of the portal's belt

_AROUND = 0.025  # m of belt before and behind a parcel that are measured with it
_BRAKE_AT = plan.INFEED.x_max - 0.4  # m; the infeed needs 0.25 m to stop
_JAM_PAUSE = 10.0  # s after which the infeed tries again

_PUSH_SPEED, _RETURN_SPEED = 1.8, 2.3  # m/s
_PUSH_LEAD = 0.32  # s from the start of a stroke to the middle of the push
_IN_THE_WAY = 0.13, 0.56  # s of a stroke during which the blade is among the parcels
_TOO_LATE = 0.15  # m
_STROKE_DONE = 0.05  # m short of its end

_PLOW_RATE = 4.5  # rad/s
_PLOW_LEAD = 1.02  # m before the hinge at which a parcel gets the plow, whatever is still on it


class Readings(NamedTuple):
    infeed_speed: float  # m/s
    main_speed: float
    entry_gate: GateReading
    check_gate: GateReading
    pusher: float  # m from home
    is_full: bool  # an exit has no room for all that are bound for it


class Sorter:
    """Its outputs are `status`, which stops the infeed, and the two targets."""

    def __init__(self, config: SortingConfig, clock: Clock, gauge: Gauge) -> None:
        self._config, self._clock, self._gauge = config, clock, gauge
        self._tracker, self._retry = Tracker(), 0
        self._is_pushing = False
        self._waiting: Track | None = None
        self.status: Status = "running"
        self.pusher_target = self.plow_target = 0.0  # m, rad

    def control(self, readings: Readings) -> None:
        """Call once in each control period."""
        self._tracker.advance(self._clock.period, *readings[:4])
        self._measure()
        is_jammed, is_full = self._watch_for_jams(), self._waits_for_room(readings.is_full)
        self.status = "jammed" if is_jammed else "full" if is_full else "running"
        self._drive_pusher(readings.main_speed, readings.pusher)
        self._drive_plow()

    def _measure(self) -> None:
        for track in self._tracker.tracks:
            if not track.exit and track.middle >= plan.PORTAL_X:
                along = track.tail - plan.PORTAL_X - _AROUND, track.front - plan.PORTAL_X + _AROUND
                track.exit = EXIT_OF[classify(self._gauge(along), self._config)]

    def _waits_for_room(self, is_full: bool) -> bool:
        """The parcel that is one too many waits at the infeed's end, so all before it get off."""
        tracks = self._tracker.tracks
        if not is_full or self._waiting not in tracks:
            measured = [t for t in tracks if is_full and t.exit and t.middle < _BRAKE_AT]
            self._waiting = measured[-1] if measured else None
        return self._waiting is not None and self._waiting.middle >= _BRAKE_AT

    def _watch_for_jams(self) -> bool:
        """The main belt runs on, so a jam that comes loose shows at the second gate."""
        tracker, clock = self._tracker, self._clock
        if tracker.has_just_passed:
            self._retry = 0
        if self.status != "jammed" and tracker.is_jammed():
            self._retry = clock.deadline(_JAM_PAUSE)
        if is_jammed := clock.tick < self._retry:
            tracker.forget_unconfirmed()
        return is_jammed

    def _drive_pusher(self, belt_speed: float, position: float) -> None:
        tracker, middle = self._tracker, sum(plan.PUSHER_FACE) / 2
        for track in [t for t in tracker.tracks if t.is_confirmed and t.exit == "bin"]:
            if (late := track.middle + belt_speed * _PUSH_LEAD - middle) > _TOO_LATE:
                track.exit = "lane_c"  # it could not be pushed without its neighbour
            elif late > 0 and not self.pusher_target and self._is_clear(belt_speed, track):
                self._is_pushing = True
                tracker.tracks.remove(track)
        if self._is_pushing and position > plan.PUSHER_STROKE - _STROKE_DONE:
            self._is_pushing = not self._is_clear(0.0)
        speed = _PUSH_SPEED if self._is_pushing else -_RETURN_SPEED
        target = self.pusher_target + speed * self._clock.period
        self.pusher_target = min(max(target, 0.0), plan.PUSHER_STROKE)

    def _is_clear(self, belt_speed: float, but: Track | None = None) -> bool:
        """Whether no parcel comes before or behind the blade during a stroke."""
        (start, end), (first, last) = plan.PUSHER_FACE, _IN_THE_WAY
        return all(
            tail + belt_speed * first > end or front + belt_speed * last < start
            for tail, front in self._tracker.occupied(but)
        )

    def _drive_plow(self) -> None:
        """It rests on the side of lane C, which so gets anything that no gate has seen."""
        coming = [track for track in self._tracker.tracks if track.is_confirmed]
        near = [track for track in coming if track.front > plan.PLOW_X - _PLOW_LEAD]
        served = near[-1:] or coming[:1]
        side = plan.SIDES["lane_b" if served and served[0].exit == "lane_b" else "lane_c"]
        change = side * plan.PLOW_ANGLE - self.plow_target
        self.plow_target += clamp(change, _PLOW_RATE * self._clock.period)
