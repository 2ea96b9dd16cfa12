"""The pause, and the two things besides the stop button that cause one: steps and collisions."""

from collections.abc import Sequence
from typing import NamedTuple

from kachaka_isaac_sim.clock import Clock
from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.error_codes import ErrorCode
from kachaka_isaac_sim.feeds import Event, Feed
from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.physics.engine import Chassis

_ON_FLOOR = (False, False)


class CliffState(NamedTuple):
    enabled: bool
    paused: bool  # by a step
    over: tuple[bool, bool]  # left, right


class Collision(NamedTuple):
    time: float
    number: int  # counts from 1 since the last reset
    other: str
    pose: Pose


class Safety:
    def __init__(self, config: Config, chassis: Chassis, clock: Clock) -> None:
        self._chassis, self._clock = chassis, clock
        self._steps_enabled, self._collisions_stop = config.cliff.enabled, config.collision.stop
        self._rearm_ticks = clock.ticks_in(config.collision.rearm_time)
        self._over = _ON_FLOOR
        self._last_contact: dict[str, int] = {}
        self.harmless_contact = ""  # the body that the robot is meant to be touching
        self.collision_count = 0
        self.paused = False
        self.lasting: tuple[ErrorCode, ...] = ()  # faults that the power button does not clear

        self.errors: Feed[tuple[ErrorCode, ...]] = Feed(())
        self.cliff = Feed(CliffState(self._steps_enabled, paused=False, over=_ON_FLOOR))
        self.collided: Event[Collision] = Event()
        self.pause_began: Event[None] = Event()

    @property
    def over_edge(self) -> bool:
        return self._over != _ON_FLOOR

    def watch(self) -> None:
        """Runs after every physics step."""
        if self._steps_enabled and (over := self._chassis.steps_seen()) != self._over:
            new_drop, self._over = self._over == _ON_FLOOR, over
            if new_drop:
                self.pause(ErrorCode.STEP_DETECTED)
            self._publish_cliff()
        if touched := self._chassis.touching():
            self._count(touched)

    def has_news(self) -> bool:
        """Whether `watch` would find anything."""
        return self._chassis.steps_seen() != self._over or bool(self._chassis.touching())

    def pause(self, *causes: ErrorCode) -> None:
        self.paused = True
        self.errors.update(tuple(dict.fromkeys((ErrorCode.PAUSED, *self.errors.value, *causes))))
        self.pause_began.emit(None)

    def resume(self) -> None:
        self.paused = False
        self.errors.update(self.lasting)
        self._publish_cliff()

    def set_lasting(self, *codes: ErrorCode) -> None:
        others = (code for code in self.errors.value if code not in self.lasting)
        self.errors.update((*others, *codes))
        self.lasting = codes

    def reset(self) -> None:
        self._over, self.collision_count = _ON_FLOOR, 0
        self._last_contact.clear()
        self.resume()

    def _count(self, touched: Sequence[str]) -> None:
        now = self._clock.tick
        for other in touched:
            last, self._last_contact[other] = self._last_contact.get(other), now
            if other != self.harmless_contact and (last is None or now - last > self._rearm_ticks):
                self.collision_count += 1
                pose = self._chassis.state().pose
                self.collided.emit(Collision(self._clock.time, self.collision_count, other, pose))
                if self._collisions_stop:
                    self.pause(ErrorCode.COLLISION)

    def _publish_cliff(self) -> None:
        paused = ErrorCode.STEP_DETECTED in self.errors.value
        self.cliff.update(CliffState(self._steps_enabled, paused, self._over))
