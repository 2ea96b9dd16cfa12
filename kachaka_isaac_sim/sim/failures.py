"""Names what truly stood where a command failed, which the firmware cannot know."""

import math
import re
from collections.abc import Iterator
from operator import itemgetter

import numpy as np
import shapely

from kachaka_isaac_sim.firmware.commands.model import Outcome, Running
from kachaka_isaac_sim.firmware.firmware import Firmware
from kachaka_isaac_sim.scene.body import Body, Kind
from kachaka_isaac_sim.scene.models.parcels import is_on_shelf
from kachaka_isaac_sim.scene.outlines import part_outline
from kachaka_isaac_sim.systems.system import LiveWorld

_NEAR = 0.3  # m from a failure's place, within which a body is named


class LastFailure:
    """Of one robot's commands, the latest that failed at a place."""

    def __init__(self, live: LiveWorld, firmware: Firmware) -> None:
        self._live, self._base = live, firmware.base
        self._id, self._text = "", ""
        self.obstacle = ""  # the name of the body that was at its place
        self.place: tuple[float, float] | None = None  # None once the robot has moved on
        firmware.commands.finished.listen(self._on_finished)
        firmware.commands.running.listen(self._on_running)
        firmware.base.memory.map_id.listen(self._forget_place)
        firmware.was_reset.listen(self._forget_place)

    def text_of(self, outcome: Outcome) -> str:
        """Its message, with the name of the body that was at its place when it ended."""
        return self._text if outcome.id == self._id else outcome.message

    def _on_finished(self, outcome: Outcome) -> None:
        if outcome.place is None:
            return
        self._id, self._text, self.place = outcome.id, outcome.message, outcome.place
        body = self._body_near(outcome.place)
        self.obstacle = body.whole if body else ""
        if body:
            is_wall = body.kind is Kind.WALL
            word = "walls?" if is_wall else re.escape(body.whole)
            if not re.search(rf"(?<!\w){word}(?!\w)", outcome.message):
                self._text += f" ({'a wall' if is_wall else body.whole})"

    def _on_running(self, running: Running | None) -> None:
        if running:
            self.place = None

    def _forget_place(self, _: object) -> None:
        self.place = None

    def _body_near(self, place: tuple[float, float]) -> Body | None:
        # What is higher than a shelf is in nobody's way, as the wall above a door is not.
        top = self._live.level_of(self._base.name).elevation + self._live.config.shelf.height
        distances = ((_distance(body, place, top), body) for body in self._obstacles())
        near = [
            body for distance, body in sorted(distances, key=itemgetter(0)) if distance <= _NEAR
        ]
        if near and near[0].kind is Kind.PERSON:  # who may only be held up by the same barrier
            added = {body.name for body in self._live.added_bodies()}
            near.sort(key=lambda body: body.name not in added)
        return next(iter(near), None)

    def _obstacles(self) -> Iterator[Body]:
        """On the robot's level, but not the robot, what it carries or what it drives over."""
        live, world, own = self._live, self._live.world, (self._base.name, self._base.carried)
        bodies, level = live.bodies_now(), live.level_of(self._base.name)
        towed = bodies.get(self._base.carried)
        for body in bodies.values():
            is_own = body.whole in own or (towed is not None and is_on_shelf(body, towed))
            is_passed = body.kind is Kind.CEILING or world.is_driven_over(body, live.config)
            if not (is_own or is_passed) and world.level_at(body.z) is level:
                yield body


def _distance(body: Body, place: tuple[float, float], top: float) -> float:
    """To the body's solids that begin below `top`. It is exact only up to `_NEAR`."""
    local, point = body.pose.points_from_parent(np.array(place)).tolist(), shapely.Point(place)
    near = (
        part
        for part in body.solids
        if body.z + part.bottom < top
        and math.dist(part.centre[:2], local) <= _NEAR + math.hypot(*part.size[:2]) / 2
    )
    return min((part_outline(part, body.pose).distance(point) for part in near), default=math.inf)
