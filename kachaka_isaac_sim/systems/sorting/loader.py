"""The end of a lane, which lays parcels in a row on the top board of a parked shelf.

Two jaws centre a parcel. Then a telescopic belt reaches over the shelf, carries the parcel out, and
draws back from under it. A push would roll the shelf away.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kachaka_isaac_sim.geometry import Pose, clamp
from kachaka_isaac_sim.scene.body import Kind, Part
from kachaka_isaac_sim.scene.conveyors import BELT_FRICTION
from kachaka_isaac_sim.scene.models.bodies import shelf_outline
from kachaka_isaac_sim.scene.models.parcels import parcels_on
from kachaka_isaac_sim.scene.sorting.plan import HALF_WIDTH, Lane, SortingCell
from kachaka_isaac_sim.systems.system import LiveWorld, standing

_BELT_SPEED, _BOOM_SPEED = 0.5, 0.6  # m/s
_JAW_SPEED, _SQUEEZE, _CENTRING = 0.5, 0.012, 1.4  # m/s; m of each jaw's spring; s
_SLIDE = _BELT_SPEED**2 / (2 * BELT_FRICTION * 9.81)  # m that a parcel needs to stop
_ALONG, _ACROSS = 0.18, 0.08  # m by which a shelf may be off the bay's middle
_LOOK, _PARKED = 0.5, 2.0  # s between looks for a shelf; s for which it must have stood still
_STILL = 0.003  # m
_EDGE, _GAP = 0.015, 0.02  # m to the board's edge, and between parcels
_LEAST_ROOM = 0.08  # m of free board, under which a shelf is full
_TOGETHER = 0.06  # m behind a parcel, within which the middle of the next one leaves with it
_PATIENCE = 5.0  # s for a parcel to come out


class Extent(NamedTuple):
    """Where a parcel is, in the cell's frame."""

    name: str
    tail: float
    length: float
    width: float
    y: float
    z: float

    @property
    def front(self) -> float:
        return self.tail + self.length


def extent_of(live: LiveWorld, cell: SortingCell, name: str) -> Extent:
    part, placed = live.world.body(name).parts[0], cell.from_world(live.engine.placement(name))
    (x, y, z), (i, j, k, w) = placed
    length = _reach(part, 1 - 2 * (j * j + k * k), 2 * (i * j - k * w), 2 * (i * k + j * w))
    width = _reach(part, 2 * (i * j + k * w), 1 - 2 * (i * i + k * k), 2 * (j * k - i * w))
    return Extent(name, x - length / 2, length, width, y, z)


def _reach(part: Part, x: float, y: float, z: float) -> float:
    """Its extent along a direction of its own frame."""
    depth, width, height = part.size
    flat = depth * math.hypot(x, y) if part.shape == "cylinder" else depth * abs(x) + width * abs(y)
    return flat + height * abs(z)


class Loader:
    def __init__(self, live: LiveWorld, cell: SortingCell, lane: Lane) -> None:
        self._live, self._cell, self._lane = live, cell, lane
        self._boom = live.world.body(cell.name(f"{lane}/boom"))
        self._reach = 0.0  # m by which the boom is out
        self._seen: tuple[str, Pose, float] | None = None  # a shelf, where, and since when
        self._look_due = 0
        self._job: Iterator[float] | None = None
        self._centred = ""  # the parcel that the jaws held last
        self.shelf = ""  # the one that is parked there
        self.is_full = False

    @property
    def is_busy(self) -> bool:
        return self._job is not None

    def advance(self, waiting: Sequence[Extent], has_power: bool) -> float:
        """`waiting` are at rest in the last zone. Returns the speed that this zone is to have."""
        if self._live.clock.tick >= self._look_due:
            self._look_due = self._live.clock.deadline(_LOOK)
            self._look_for_shelf()
            if not self._job:
                self._plan(waiting)
        speed = next(self._job, None) if self._job and has_power else 0.0
        if speed is None:
            self._job, self._look_due = None, 0
        self._live.engine.set_belt_speed(self._boom.name, speed or 0.0)
        return speed or 0.0

    def _look_for_shelf(self) -> None:
        live, bay, now = self._live, self._cell.bay(self._lane), self._live.clock.time
        seen, self._seen, self.shelf = self._seen, None, ""
        for name in (shelf.name for shelf in live.world.bodies_of(Kind.SHELF)):
            pose = live.engine.pose_of(name)
            across, along, _ = pose.relative_to(bay)
            is_near = abs(along) < _ALONG and abs(across) < _ACROSS
            if is_near and live.level_of(name) is live.level_of(self._cell.id):
                is_still = seen and seen[0] == name and seen[1].distance_to(pose) < _STILL
                self._seen = seen if seen and is_still else (name, pose, now)
                self.shelf = name if now - self._seen[2] >= _PARKED else ""

    def _plan(self, waiting: Sequence[Extent]) -> None:
        self.is_full = False
        if waiting and waiting[0].name != self._centred:
            self._job, self._centred = self._centre(waiting[0].name), waiting[0].name
        if self._job or not self.shelf:
            return
        live, cell = self._live, self._cell
        pose = live.engine.pose_of(self.shelf).relative_to(cell.pose)
        edges = pose.points_to_parent(shelf_outline(live.config.shelf).corners())[:, 0]
        _, near, far, _ = sorted(edges.tolist())
        load = parcels_on(live.world.bodies, self.shelf, live.engine.placement)
        free_to = min([far - _EDGE, *(extent_of(live, cell, name).tail - _GAP for name in load)])
        room = free_to - near - _EDGE
        self.is_full = room < _LEAST_ROOM
        if waiting and not self.is_full:
            head = waiting[0]
            group = [p for p in waiting if p.tail + p.length / 2 > head.tail - _TOGETHER]
            length = max(p.front for p in group) - min(p.tail for p in group)
            self.is_full = bool(load) and length > room
            if not self.is_full:  # what is longer than the board lies on its middle
                front = free_to + max(length - room, 0.0) / 2
                self._job = self._lay([parcel.name for parcel in group], front)

    def _centre(self, name: str) -> Iterator[float]:
        """Two equal springs hold it in the middle, and turn a box until it is square to them."""
        live, closed, step = self._live, 0.0, _JAW_SPEED * self._live.clock.period
        jaws = [self._cell.name(f"{self._lane}/{side}_jaw") for side in ("left", "right")]
        until = live.clock.deadline(_CENTRING)
        while closed or live.clock.tick < until:
            widths = [parcel.width for parcel in self._extents([name])]
            is_closing = widths and live.clock.tick < until
            wanted = min(HALF_WIDTH - widths[0] / 2 + _SQUEEZE, HALF_WIDTH) if is_closing else 0.0
            closed += clamp(wanted - closed, step if is_closing else 2 * step)
            for jaw in jaws:
                live.engine.set_joint_target(jaw, closed)
            yield 0.0

    def _extents(self, names: Sequence[str]) -> list[Extent]:
        """Someone may have taken one away."""
        present = (body.name for body in self._live.world.bodies if body.name in names)
        return [extent_of(self._live, self._cell, name) for name in present]

    def _lay(self, names: Sequence[str], front: float) -> Iterator[float]:
        """Yields the speed of the belts. If the shelf leaves, the parcels go back onto the lane."""
        shelf, end = self.shelf, self._cell.lanes_end
        yield from self._move_boom(front - end)
        yield from self._carry(names, front - _SLIDE, 1)
        for _ in range(self._live.clock.ticks_in(_LOOK)):
            yield 0.0
        if self.shelf != shelf:
            yield from self._carry(names, end - _GAP, -1)
        yield from self._move_boom(0.0)

    def _carry(self, names: Sequence[str], front: float, way: int) -> Iterator[float]:
        live, step = self._live, _BELT_SPEED * self._live.clock.period
        for _ in range(live.clock.ticks_in(_PATIENCE)):
            fronts = [parcel.front for parcel in self._extents(names)]
            if not fronts or way * (front - max(fronts)) < step / 2:
                return
            yield way * _BELT_SPEED

    def _move_boom(self, reach: float) -> Iterator[float]:
        live, boom = self._live, self._boom
        while abs(reach - self._reach) > 1e-9:
            self._reach += clamp(reach - self._reach, _BOOM_SPEED * live.clock.period)
            live.move_scripted({boom.name: standing(boom.pose.ahead(self._reach), boom.z)})
            yield 0.0
