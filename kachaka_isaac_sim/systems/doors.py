"""A sliding door."""

from collections.abc import Iterable

from kachaka_isaac_sim.config.schema import DoorConfig
from kachaka_isaac_sim.geometry import Pose, clamp
from kachaka_isaac_sim.scene.body import Sliding

_DOORWAY = 0.45  # m either side of the leaf, within which it will not close on anything


class Door:
    def __init__(self, start: Pose, sliding: Sliding, config: DoorConfig) -> None:
        self._sliding, self._config = sliding, config
        self.shut = start.ahead(-sliding.width * sliding.starts_open)
        self.held_open = sliding.starts_open
        self.opening = float(sliding.starts_open)  # from 0, shut, to 1
        self._since_sensed = config.hold_time  # s

    @property
    def pose(self) -> Pose:
        return self.shut.ahead(self.opening * self._sliding.width)

    def advance(self, seconds: float, passers: Iterable[Pose], parked: Iterable[Pose]) -> bool:
        """Whether it moved. Only `passers` set off the sensor of an automatic one."""
        passers, config = list(passers), self._config
        sensed = any(self.shut.distance_to(each) < config.sensor_range for each in passers)
        self._since_sensed = 0.0 if sensed and self._sliding.automatic else self._since_sensed
        wanted = self.held_open or self._since_sensed < config.hold_time
        self._since_sensed += seconds
        if self.opening and not wanted:
            wanted = any(map(self._is_in_doorway, (*passers, *parked)))
        change = clamp(float(wanted) - self.opening, seconds / config.travel_time)
        self.opening += change
        return bool(change)

    def _is_in_doorway(self, pose: Pose) -> bool:
        along, across, _ = pose.relative_to(self.shut)
        return abs(along) < self._sliding.width / 2 and abs(across) < _DOORWAY
