"""The main line's hardware, which the sorter reads and drives."""

import collections
import math
from typing import TYPE_CHECKING

import numpy as np

from kachaka_isaac_sim.geometry import clamp
from kachaka_isaac_sim.scene.conveyors import LaserGate
from kachaka_isaac_sim.scene.sorting import plan
from kachaka_isaac_sim.scene.sorting.bodies import jam_body
from kachaka_isaac_sim.scene.sorting.plan import SortingCell, StereoView
from kachaka_isaac_sim.sorter.classes import Measurement
from kachaka_isaac_sim.sorter.sorter import Readings, Sorter
from kachaka_isaac_sim.sorter.tracking import GateReading
from kachaka_isaac_sim.systems.belts import Beam, Belts
from kachaka_isaac_sim.systems.sorting.lanes import Lanes
from kachaka_isaac_sim.systems.sorting.loader import extent_of
from kachaka_isaac_sim.systems.sorting.tally import Tally, true_measurement
from kachaka_isaac_sim.systems.system import LiveWorld, System

if TYPE_CHECKING:
    from kachaka_isaac_sim.systems.sorting.portal import Portal

_RAMP = 2.0  # m/s² of a drive; so gentle that no parcel slips, and the encoders stay true
_SAMPLE = 0.007  # m of belt between a gate's readings
_BIN_RUN = 2.5  # s for which the bin's floor moves after each parcel
_BERTH = 0.03  # m
_MAIN_BELTS = ("main", "main_side", "table")


class _FastGate:
    """A gate that is read many times a period. A fan of rays stands in for those moments."""

    def __init__(self, live: LiveWorld, cell: SortingCell, gate: LaserGate, speed: float) -> None:
        reach = speed * live.clock.period / 2
        offsets = np.linspace(reach, -reach, math.ceil(2 * reach / _SAMPLE) + 1)
        self._engine, self._beam = live.engine, Beam(gate, cell.z, offsets)
        self._offsets: list[float] = offsets.tolist()

    def read(self) -> GateReading:
        return list(zip(self._offsets, self._beam.blocked(self._engine), strict=True))


class Line(System):
    def reset(self) -> None:
        live = self.live
        self.cell = cell = live.world.cell
        self.blind = collections.Counter[str]()  # by stereo pair
        self.pictures: tuple[StereoView, ...] = ()  # the latest
        self.infeed_speed, self._main_speed = plan.INFEED_SPEED, plan.MAIN_SPEED
        self._binned, self._bin_runs_until = 0, 0
        self._jams, self._is_wedged = 0, False
        self._portal: Portal | None = None
        self.sorter = Sorter(live.config.sorting, live.clock, self._gauge)
        if cell:
            speeds = plan.INFEED_SPEED, plan.MAIN_SPEED
            self._gates = [
                _FastGate(live, cell, *each) for each in zip(cell.gates(), speeds, strict=True)
            ]

    def before_physics(self) -> None:
        if not (cell := self.cell):
            return
        if self._is_wedged != bool(self._jams):
            self._place_jam(cell)
        live, engine, sorter = self.live, self.live.engine, self.sorter
        entry, check = (gate.read() for gate in self._gates)
        pusher, full = engine.joint_position(cell.name("pusher")), live.system(Lanes).is_full()
        sorter.control(Readings(self.infeed_speed, self._main_speed, entry, check, pusher, full))
        engine.set_joint_target(cell.name("pusher"), sorter.pusher_target)
        engine.set_joint_target(cell.name("plow"), sorter.plow_target)
        self._drive_belts(cell)

    @property
    def status(self) -> str:
        is_held = self.cell and self.live.system(Belts).is_held(self.cell.id)
        return "stopped" if is_held else self.sorter.status

    def jam(self, is_jammed: bool) -> None:
        """For faults, which may overlap."""
        self._jams += 1 if is_jammed else -1

    def _place_jam(self, cell: SortingCell) -> None:
        """It comes in the next gap between parcels."""
        live, wedge = self.live, jam_body(cell)
        if self._is_wedged:
            live.set_bodies(body for body in live.world.bodies if body.name != wedge.name)
        else:
            parcels = (extent_of(live, cell, name) for name in live.system(Tally).on_line)
            if any(each.tail - _BERTH < plan.JAM_X < each.front + _BERTH for each in parcels):
                return
            live.set_bodies((*live.world.bodies, wedge))
        self._is_wedged = not self._is_wedged

    def _drive_belts(self, cell: SortingCell) -> None:
        live, run = self.live, self.live.engine.set_belt_speed
        has_power, change = self.status != "stopped", _RAMP * live.clock.period
        wanted = plan.INFEED_SPEED * (self.status == "running")
        self.infeed_speed += clamp(wanted - self.infeed_speed, change)
        self._main_speed += clamp(plan.MAIN_SPEED * has_power - self._main_speed, change)
        run(cell.name("infeed"), self.infeed_speed)
        for name in _MAIN_BELTS:
            run(cell.name(name), self._main_speed)
        run(cell.name("branch"), plan.BRANCH_SPEED * self._main_speed / plan.MAIN_SPEED)
        if (binned := live.system(Tally).counts["bin"]) != self._binned:
            self._binned, self._bin_runs_until = binned, live.clock.deadline(_BIN_RUN)
        run(cell.name("bin_floor"), plan.BIN_SPEED * (live.clock.tick < self._bin_runs_until))

    def _gauge(self, along: tuple[float, float]) -> Measurement | None:
        """It also tells the tally, which alone knows the parcel's name."""
        live, cell, tally = self.live, self.cell, self.live.system(Tally)
        assert cell
        there = [
            name
            for name in tally.on_line
            if along[0] < tally.place_in(cell, name)[0] - plan.PORTAL_X < along[1]
        ]
        if live.config.sorting.true_sizes:
            measurement = true_measurement(live.world.body(there[0])) if len(there) == 1 else None
        else:
            # Here, as OpenCV takes a tenth of a second to import, and most worlds have no cell.
            from kachaka_isaac_sim.sorter.stereo import measure
            from kachaka_isaac_sim.systems.sorting.portal import Portal

            self._portal = self._portal or Portal(live, cell)
            self.pictures = self._portal.take(self.blind)
            measurement = measure(self.pictures, along)
        for name in there:
            tally.note_measured(name, measurement)
        return measurement
