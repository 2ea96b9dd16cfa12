"""What has truly become of each parcel that was fed into the cell."""

import dataclasses
import math
from dataclasses import dataclass
from typing import Any

from kachaka_isaac_sim.geometry import Vector3
from kachaka_isaac_sim.scene.body import Body
from kachaka_isaac_sim.scene.sorting import plan
from kachaka_isaac_sim.scene.sorting.plan import Exit, SortingCell
from kachaka_isaac_sim.sorter.classes import EXIT_OF, Measurement, ParcelClass, classify
from kachaka_isaac_sim.systems.system import System

KEPT_RECORDS = 1000
LOST = "lost"  # in place of an exit: it fell off
_PAST_THE_PLOW = plan.PLOW_X + 0.3  # m
_FALLEN = 0.15  # m below a belt


@dataclass(frozen=True)
class Record:
    true_class: ParcelClass
    measurement: Measurement | None = None
    sorted_as: ParcelClass | None = None  # None until it has passed the portal
    exit: str = ""

    def in_words(self) -> str:
        if not self.measurement:
            return "C, not measured"
        size = " × ".join(f"{1000 * edge:.0f}" for edge in self.measurement.size)
        return f"{self.sorted_as}, {size} mm"

    def as_json(self) -> dict[str, Any]:
        size, roundness = self.measurement or (None, None)
        return {
            "size": size and list(size),
            "roundness": roundness,
            "measured": size is not None,
            "class": self.sorted_as or "C",
            "exit": self.exit,
            "true_class": self.true_class,
        }


def true_measurement(parcel: Body) -> Measurement:
    part = parcel.parts[0]
    width, length = sorted(part.size[:2])
    roundness = 1.0 if part.shape == "cylinder" else width / math.hypot(length, width)
    return Measurement((length, width, part.size[2]), roundness)


class Tally(System):
    def reset(self) -> None:
        self.on_line: dict[str, Record] = {}
        self.sorted: dict[str, Record] = {}  # the latest that have left it
        self.held: dict[Exit, list[str]] = {name: [] for name in plan.EXITS}
        self.fed, self.right = 0, 0
        self.counts = dict.fromkeys((*plan.EXITS, LOST), 0)

    def bodies_changed(self) -> None:
        present = {body.name for body in self.live.world.bodies}
        self.on_line = {name: each for name, each in self.on_line.items() if name in present}
        for names in self.held.values():
            names[:] = filter(present.__contains__, names)

    def after_physics(self) -> None:
        if not (self.on_line and (cell := self.live.world.cell)):
            return
        for name in list(self.on_line):
            if taken := self._exit_taken(cell, name):
                record = self.sorted[name] = dataclasses.replace(self.on_line.pop(name), exit=taken)
                self.counts[taken] += 1
                self.right += taken == EXIT_OF[record.true_class]
                if taken in self.held:
                    self.held[taken].append(name)
                if len(self.sorted) > KEPT_RECORDS:
                    del self.sorted[next(iter(self.sorted))]

    def state(self, robot: str) -> dict[str, Any]:
        return {"sorted": {name: record.as_json() for name, record in self.sorted.items()}}

    def note_fed(self, parcel: Body) -> None:
        self.on_line[parcel.name] = Record(self._class_of(true_measurement(parcel)))
        self.fed += 1

    def note_measured(self, name: str, measurement: Measurement | None) -> None:
        true_class = self.on_line[name].true_class
        self.on_line[name] = Record(true_class, measurement, self._class_of(measurement))

    def place_in(self, cell: SortingCell, name: str) -> Vector3:
        """Of a parcel's middle, in the cell's frame."""
        return cell.from_world(self.live.engine.placement(name)).position

    def _class_of(self, measurement: Measurement | None) -> ParcelClass:
        return classify(measurement, self.live.config.sorting)

    def _exit_taken(self, cell: SortingCell, name: str) -> str:
        x, y, z = self.place_in(cell, name)
        if plan.BIN.contains(x, y) and y > plan.BRANCH.y_max:
            return "bin"
        if z < cell.table_top - _FALLEN:
            return LOST
        return "" if x < _PAST_THE_PLOW else "lane_c" if y > 0 else "lane_b"
