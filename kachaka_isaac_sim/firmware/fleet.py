"""What the robots of a fleet tell each other."""

import math
from dataclasses import dataclass, field

import numpy as np

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.firmware.memory import Memory
from kachaka_isaac_sim.geometry import NO_POINTS, Floats, Pose, place_points
from kachaka_isaac_sim.scene.models.bodies import robot_outline, shelf_outline


@dataclass
class Intent:
    shelf: str = ""  # the one that it is fetching
    underway: bool = False  # its navigator is at work
    held: bool = False  # and stands, for want of a way
    giving_way_to: str = ""
    route: Floats = field(default_factory=lambda: NO_POINTS)  # the way that it would like to go
    claim: Floats = field(default_factory=lambda: np.empty((0, 3)))  # discs (x, y, radius) ahead
    claim_until: int = 0  # tick

    @property
    def is_driving(self) -> bool:
        return self.underway and not self.held


class Broadcast:
    """All that the others know of one robot. Only that robot writes it."""

    def __init__(self, name: str, config: Config, memory: Memory) -> None:
        self.name, self.intent = name, Intent()
        self.pose = Pose()  # as it believes
        self.carried = ""  # a shelf's id
        self.map_id, self.shelves_seen = memory.map_id, memory.remembered
        body, shelf = robot_outline(config.body), shelf_outline(config.shelf)
        third, (depth, width) = body.size[0] / 3, shelf.size
        radius = math.hypot(third, body.size[1]) / 2
        alone = [(body.x_min + (index + 0.5) * third, 0.0, radius) for index in range(3)]
        sides = [(0.0, side * width / 4, math.hypot(depth, width / 2) / 2) for side in (1, -1)]
        self._alone, self._towing = np.array(alone), np.array([alone[-1], *sides])
        self._discs: Floats = np.empty((0, 3))
        self._discs_for: tuple[Pose, str] | None = None

    @property
    def discs(self) -> Floats:
        """Rows of x, y and radius that cover it now. They are worked out once for all readers."""
        if self._discs_for != (now := (self.pose, self.carried)):
            self._discs, self._discs_for = self.discs_at(np.array([self.pose]))[0], now
        return self._discs

    def discs_at(self, poses: Floats) -> Floats:
        """The same at each of the poses (n, 3)."""
        shape = self._towing if self.carried else self._alone
        discs = np.empty((len(poses), len(shape), 3))
        discs[..., :2], discs[..., 2] = place_points(poses, shape[:, :2]), shape[:, 2]
        return discs
