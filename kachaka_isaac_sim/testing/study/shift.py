"""What a shift came to. It travels between processes."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

Activity = Literal["delivering", "dwelling", "returning", "going home", "recharging", "idle"]
WORKING: tuple[Activity, ...] = ("delivering", "dwelling", "returning")
BATTERY_SAMPLES = 200  # of a shift
_LATE_SHARE = 0.05  # of the orders, in a shift that meets its target


class Day(NamedTuple):
    """Of one robot."""

    changes: list[tuple[float, Activity]]  # each with its time
    battery: list[float]  # %, at even steps from the start

    def spans(self, end: float) -> list[tuple[float, float, Activity]]:
        ends = [*(time for time, _ in self.changes[1:]), end]
        return [(time, until, what) for (time, what), until in zip(self.changes, ends, strict=True)]

    def utilisation(self, end: float) -> float:
        worked = sum(until - time for time, until, what in self.spans(end) if what in WORKING)
        return worked / end if end else 0.0


@dataclass(frozen=True)
class Shift:
    seconds: float
    target_wait: float | None
    waits: list[float]  # s from order to arrival, of those that were delivered
    open_ages: list[float]  # s for which the others had waited by the end
    failed: int  # orders that the dispatcher gave up, which are in neither list
    days: list[Day]
    stood: dict[tuple[float, float], float]  # s for which robots stood on their way, by place

    @property
    def backlog(self) -> int:
        return len(self.open_ages) + self.failed

    def wait(self, percentile: float) -> float | None:
        return float(np.percentile(self.waits, percentile)) if self.waits else None

    def meets(self, target: float) -> bool:
        """An order that is still open counts once it is late, so a backlog cannot hide."""
        overdue = self.failed + sum(age > target for age in self.open_ages)
        late = overdue + sum(wait > target for wait in self.waits)
        return late <= _LATE_SHARE * (len(self.waits) + overdue)

    def as_json(self) -> dict[str, Any]:
        return {
            "ordered": len(self.waits) + self.backlog,
            "delivered": len(self.waits),
            "wait_median": self.wait(50),
            "wait_p95": self.wait(95),
            "backlog": self.backlog,
            "failed": self.failed,
        }
