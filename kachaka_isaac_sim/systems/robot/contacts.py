"""Counts a robot's collisions. A real Kachaka has no bumper, so this is ground truth."""

from collections.abc import Sequence
from typing import NamedTuple

from kachaka_isaac_sim.clock import Clock
from kachaka_isaac_sim.config.schema import CollisionConfig
from kachaka_isaac_sim.feeds import Event
from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.physics.engine import Chassis


class Collision(NamedTuple):
    time: float
    number: int  # counts from 1 since the last reset
    other: str
    pose: Pose


class CollisionCounter:
    def __init__(self, config: CollisionConfig, chassis: Chassis, clock: Clock) -> None:
        self._chassis, self._clock = chassis, clock
        self._rearm_ticks = clock.ticks_in(config.rearm_time)
        self._last_contact: dict[str, int] = {}
        self.count = 0
        self.latest: Collision | None = None
        self.collided: Event[Collision] = Event()

    def note(self, touched: Sequence[str], harmless: str) -> None:
        """`harmless` is a body that the robot is meant to be touching."""
        now = self._clock.tick
        for other in touched:
            last, self._last_contact[other] = self._last_contact.get(other), now
            if other != harmless and (last is None or now - last > self._rearm_ticks):
                self.count += 1
                pose = self._chassis.state().pose
                self.latest = Collision(self._clock.time, self.count, other, pose)
                self.collided.emit(self.latest)

    def reset(self) -> None:
        self.count, self.latest = 0, None
        self._last_contact.clear()
