"""Faults of a belt, and of the sorting cell."""

import functools
from typing import ClassVar, Literal

from kachaka_isaac_sim.error_codes import ErrorCode, RobotError
from kachaka_isaac_sim.scene.world import World
from kachaka_isaac_sim.sim.faults.fault import Lasting, Undo
from kachaka_isaac_sim.sim.simulation import Robot, Simulation
from kachaka_isaac_sim.systems.belts import Belts, belts_of
from kachaka_isaac_sim.systems.sorting.line import Line
from kachaka_isaac_sim.systems.system import require_known


class _OfCell(Lasting):
    needs_device: ClassVar[bool] = True
    stacks: ClassVar[bool] = True

    @classmethod
    def devices_in(cls, world: World) -> list[dict[str, str]]:
        return [{}] if world.cell else []

    def line(self, simulation: Simulation) -> Line:
        if not simulation.world.cell:
            raise RobotError(ErrorCode.INVALID_REQUEST, "this world has no sorting cell")
        return simulation.system(Line)


class Jam(_OfCell):
    """Something wedges across the main belt in the next gap, and parcels pile up behind it."""

    def start(self, simulation: Simulation, _: Robot) -> Undo:
        line = self.line(simulation)
        line.jam(True)
        return functools.partial(line.jam, False)


class StoppedBelt(_OfCell):
    """A belt's motor stops. In the sorting cell, all belts stop together."""

    belt: str | None = None  # None: the cell's, or else the first

    @classmethod
    def devices_in(cls, world: World) -> list[dict[str, str]]:
        cells = [world.cell.id] if world.cell else []
        return [{"belt": name} for name in (*cells, *belts_of(world))]

    def start(self, simulation: Simulation, _: Robot) -> Undo:
        names = [each["belt"] for each in self.devices_in(simulation.world)]
        name = self.belt or next(iter(names), "")
        require_known(name, names, "the belts")
        belts = simulation.system(Belts)
        belts.hold(name, True)
        return functools.partial(belts.hold, name, False)


class BlindCamera(_OfCell):
    """A camera of the portal gives black pictures. The sorter needs two pairs that see."""

    pair: Literal["left", "top", "right", "all"] = "top"

    def start(self, simulation: Simulation, _: Robot) -> Undo:
        blind = self.line(simulation).blind
        pairs = ("left", "top", "right") if self.pair == "all" else (self.pair,)
        blind.update(pairs)
        return functools.partial(blind.subtract, pairs)
