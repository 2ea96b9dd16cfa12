"""The lights beside the front and back cameras."""

from typing import Literal, NamedTuple

from kachaka_isaac_sim.feeds import Feed
from kachaka_isaac_sim.robot.error_codes import require_within

FULL_INTENSITY = 255


class TorchLevels(NamedTuple):
    front: int = 0
    back: int = 0


class Torches:
    def __init__(self) -> None:
        self.levels = Feed(TorchLevels())

    def set(self, side: Literal["front", "back"], intensity: int) -> None:
        require_within("intensity", intensity, 0, FULL_INTENSITY)
        self.levels.update(self.levels.value._replace(**{side: intensity}))

    def reset(self) -> None:
        self.levels.update(TorchLevels())
