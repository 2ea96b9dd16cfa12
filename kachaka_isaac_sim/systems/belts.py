"""The belts and the laser gates that a layout places by themselves."""

import collections
from collections.abc import Iterator
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from kachaka_isaac_sim.config.values import NO_SWITCH
from kachaka_isaac_sim.control import control
from kachaka_isaac_sim.geometry import Floats
from kachaka_isaac_sim.physics.engine import Engine
from kachaka_isaac_sim.scene.body import Belt, Body, Kind
from kachaka_isaac_sim.scene.conveyors import LaserGate
from kachaka_isaac_sim.scene.optics import level_directions
from kachaka_isaac_sim.scene.world import World
from kachaka_isaac_sim.systems.system import System, one_of, require_known

_Speed = Annotated[float, Field(ge=-2, le=2), NO_SWITCH]


def belts_of(world: World) -> dict[str, list[Body]]:
    """By id, each with its legs and decks in order. A sorting cell runs its own."""
    belts = collections.defaultdict[str, list[Body]](list)
    for body in world.bodies_of(Kind.CONVEYOR):
        if isinstance(body.motion, Belt):
            belts[body.name.partition("/")[0]].append(body)
    return {name: legs for name, legs in belts.items() if not world.cell or name != world.cell.id}


BeltId = Annotated[str, one_of("belts", belts_of)]


class Beam:
    """A gate's ray, or a fan of rays that pass `offsets` metres to the right of its middle."""

    def __init__(self, gate: LaserGate, floor: float, offsets: Floats | None = None) -> None:
        turns = np.zeros(1) if offsets is None else np.arctan2(offsets, gate.length / 2)
        self._origin, self._length = np.array([*gate.start, floor + gate.height]), gate.length
        self._directions = level_directions(gate.pose.yaw - turns)

    def blocked(self, engine: Engine) -> list[bool]:
        distances = engine.cast_rays(None, self._origin, self._directions, self._length)
        return [distance < self._length for distance in distances.tolist()]


class Belts(System):
    def reset(self) -> None:
        world = self.live.world
        self.legs = belts_of(world)
        self._speeds = dict(_speeds_at_start(self.legs))
        self._stops = collections.Counter[str]()
        self._beams = {
            gate.id: Beam(gate, level.elevation) for level in world.levels for gate in level.gates
        }
        self._blocked = dict.fromkeys(self._beams, False)
        self._counts = dict.fromkeys(self._beams, 0)

    def after_physics(self) -> None:
        for name, beam in self._beams.items():
            self.live.settle()
            (is_blocked,) = beam.blocked(self.live.engine)
            self._counts[name] += is_blocked and not self._blocked[name]
            self._blocked[name] = is_blocked

    def state(self, robot: str) -> dict[str, Any]:
        gates = {n: {"blocked": self._blocked[n], "count": self._counts[n]} for n in self._beams}
        return {"belts": {name: self.speed(name) for name in self.legs}, "laser_gates": gates}

    def speed(self, name: str) -> float:
        return 0.0 if self.is_held(name) else self._speeds[name]

    def is_held(self, name: str) -> bool:
        return self._stops[name] > 0

    def hold(self, name: str, is_held: bool) -> None:
        """For faults, which may overlap. The name may be a sorting cell's."""
        self._stops[name] += 1 if is_held else -1
        self._drive(name)

    @control(alias="belt")
    def set_belt(self, id: BeltId, speed: _Speed) -> None:
        """Run a belt at that speed, in m/s. At 0 it stands, and below 0 it runs backwards."""
        require_known(id, self.legs, "the belts")
        self._speeds[id] = speed
        self._drive(id)

    def _drive(self, name: str) -> None:
        for leg in self.legs.get(name, ()):
            self.live.engine.set_belt_speed(leg.name, self.speed(name))


def _speeds_at_start(belts: dict[str, list[Body]]) -> Iterator[tuple[str, float]]:
    for name, (first, *_) in belts.items():
        assert isinstance(first.motion, Belt)
        yield name, first.motion.speed
