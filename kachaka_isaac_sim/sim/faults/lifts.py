"""Faults of a lift."""

import functools
import math
from typing import ClassVar

from kachaka_isaac_sim.config.values import Positive
from kachaka_isaac_sim.scene.world import World
from kachaka_isaac_sim.sim.faults.fault import Lasting, Undo
from kachaka_isaac_sim.sim.simulation import Robot, Simulation
from kachaka_isaac_sim.systems.lifts import Car, Lifts


class _OfLift(Lasting):
    lift: str | None = None  # None: the first

    needs_device: ClassVar[bool] = True
    stacks: ClassVar[bool] = True  # another may be of another lift

    @classmethod
    def devices_in(cls, world: World) -> list[dict[str, str]]:
        return [{"lift": lift} for lift in world.lifts]

    def car(self, robot: Robot) -> Car:
        return robot.live.system(Lifts).car(self.lift)


class LiftOutOfService(_OfLift):
    """It ends its trip, and then neither moves nor works its door. The last call waits for it."""

    def start(self, _: Simulation, robot: Robot) -> Undo:
        car = self.car(robot)
        car.in_service = False
        return functools.partial(setattr, car, "in_service", True)


class LiftDoorShutsEarly(_OfLift):
    """Its door does not wait for the next call. It still shuts on nothing."""

    after: Positive = 1.0  # s of standing open

    def start(self, _: Simulation, robot: Robot) -> Undo:
        car = self.car(robot)
        car.hold_time = self.after
        return functools.partial(setattr, car, "hold_time", math.inf)


class LiftWrongLevel(_OfLift):
    """Its next trip ends at another level, where it opens its door and forgets the call."""

    def start(self, _: Simulation, robot: Robot) -> Undo:
        car = self.car(robot)
        car.misses_next_stop = True
        return functools.partial(setattr, car, "misses_next_stop", False)

    def is_spent(self, robot: Robot) -> bool:
        return not self.car(robot).misses_next_stop
