"""What the robots of a managed fleet tell each other."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.firmware.memory import Memory
from kachaka_isaac_sim.geometry import Floats, Pose, Rect
from kachaka_isaac_sim.scene.models.bodies import robot_outline, shelf_outline

NO_POSES: Floats = np.empty((0, 3))
_NOWHERE = math.inf, math.inf, -math.inf, -math.inf


@dataclass
class Intent:
    """Ways are poses (n, 3) in the map frame, and times are ticks."""

    shelf: str = ""  # the one that it is fetching
    underway: bool = False  # its navigator is at work
    heard_at: float = -math.inf  # when it last took part in traffic; what follows then holds
    set_out_at: int = 0
    rank: float = 0.0  # one with a higher rank clears the way for one with a lower
    wish: Floats = field(default_factory=lambda: NO_POSES)  # a way that it cannot book yet
    errand: Floats = field(default_factory=lambda: NO_POSES)  # its last way to its goal
    is_held_up: bool = False  # it has not booked that way, or has given it up again
    ticket: int = 0  # of its booking, or 0; a lower one passes first
    route: Floats = field(default_factory=lambda: NO_POSES)  # what is left of its booking
    claim: Floats = field(default_factory=lambda: NO_POSES)  # the part that it alone may use
    claim_until: int = 0
    waits_turn: bool = False  # it stands for other robots, which are getting on
    progress_at: float = -math.inf  # when it last moved, or all that it waits for did
    last_wait: "tuple[int, Broadcast] | None" = None  # when it last stood for another, and for whom


class Broadcast:
    """All that the others know of one robot. Only that robot writes it."""

    def __init__(self, name: str, config: Config, memory: Memory) -> None:
        self.name, self.intent = name, Intent()
        self.pose = Pose()  # as it believes
        self.carried = ""  # a shelf's id
        self.is_paused = False
        # Its x and y, and the corners of a box around its ways. In a fleet, a row of one table.
        self.extent: Floats = np.array([0.0, 0.0, *_NOWHERE])
        self.map_id, self.shelves_seen = memory.map_id, memory.remembered
        body, shelf = robot_outline(config.body), shelf_outline(config.shelf)
        self._outlines = ((body,), (body, shelf))
        self._arrays = tuple(np.array(rects) for rects in self._outlines)

    def stand_at(self, pose: Pose) -> None:
        self.pose = pose
        self.extent[0], self.extent[1], _ = pose

    def cover(self, way: Floats, afresh: bool = False) -> None:
        """Call with each way before it is told, so that others need look only at those nearby."""
        box = self.extent[2:]
        if afresh:
            box[:] = _NOWHERE
        if len(way):
            np.minimum(box[:2], way[:, :2].min(axis=0), out=box[:2])
            np.maximum(box[2:], way[:, :2].max(axis=0), out=box[2:])

    @property
    def rects(self) -> tuple[Rect, ...]:
        """What it covers, in its own frame."""
        return self._outlines[bool(self.carried)]

    @property
    def shape(self) -> Floats:
        """The same as rows."""
        return self._arrays[bool(self.carried)]


class Fleet:
    """All robots' broadcasts, with their extents in one table."""

    def __init__(self, members: Sequence[Broadcast]) -> None:
        self.members, self.extents = members, np.array([each.extent for each in members])
        for each, row in zip(members, self.extents, strict=True):
            each.extent = row
