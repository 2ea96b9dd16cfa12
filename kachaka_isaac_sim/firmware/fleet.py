"""What a robot tells the others of its fleet, beside its believed pose and its shelf."""

from dataclasses import dataclass, field

import numpy as np

from kachaka_isaac_sim.geometry import NO_POINTS, Floats, Pose


@dataclass
class Intent:
    shelf: str = ""  # the one that it is fetching
    underway: bool = False  # its navigator is at work
    held: bool = False  # and stands, for want of a way
    giving_way_to: str = ""
    route: Floats = field(default_factory=lambda: NO_POINTS)  # the way that it would like to go
    claim: Floats = field(default_factory=lambda: np.empty((0, 3)))  # discs (x, y, radius) ahead
    claim_until: int = 0  # tick
    body: Floats = field(default_factory=lambda: np.empty((0, 3)))  # discs that cover it
    body_stance: tuple[Pose, bool] | None = None  # the pose that those are for, and whether it tows

    @property
    def is_driving(self) -> bool:
        return self.underway and not self.held
