"""Turns simulated time into the epoch nanoseconds that a real robot stamps its data with."""

import bisect
import time
from collections.abc import Callable

_KEPT_OFFSETS = 1000


class EpochStamps:
    """Stamps advance with simulated time, and leap forward when they would fall behind the wall.

    A leap applies only to times that have not been stamped yet. So stamps never run backwards,
    and one instant has one stamp in every reply.
    """

    def __init__(
        self,
        simulated_now: Callable[[], float],
        wall_ns: Callable[[], int] = time.time_ns,
        epoch: int | None = None,
    ) -> None:
        """With an `epoch`, the stamp of time 0, they never leap."""
        self._simulated_now, self._wall_ns, self._epoch = simulated_now, wall_ns, epoch
        self._newest = simulated_now()
        self._starts, self._offsets = [self._newest], [self._offset_now()]

    def nanoseconds(self, simulated: float) -> int:
        if simulated > self._newest:
            if (offset := self._offset_now()) > self._offsets[-1]:
                self._starts = [*self._starts[-_KEPT_OFFSETS:], self._newest]
                self._offsets = [*self._offsets[-_KEPT_OFFSETS:], offset]
            self._newest = simulated
        era = max(bisect.bisect_left(self._starts, simulated) - 1, 0)
        return self._offsets[era] + round(simulated * 1e9)

    def _offset_now(self) -> int:
        if self._epoch is not None:
            return self._epoch
        return self._wall_ns() - round(self._simulated_now() * 1e9)
