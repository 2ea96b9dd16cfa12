"""Puts parcels onto a belt, one at a time or as a stream, and takes sorted ones away."""

import itertools
import math
from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from kachaka_isaac_sim.config.values import NO_SWITCH, Count
from kachaka_isaac_sim.control import Yaw, as_tuple, control
from kachaka_isaac_sim.error_codes import ErrorCode, RobotError
from kachaka_isaac_sim.errors import UnavailableError
from kachaka_isaac_sim.geometry import Pose, Vector3
from kachaka_isaac_sim.noise import Noise
from kachaka_isaac_sim.scene.body import Body, Kind
from kachaka_isaac_sim.scene.models.parcels import (
    parcel_body,
    parcel_outline,
    parcels_on,
    round_parcel_body,
)
from kachaka_isaac_sim.scene.sorting import plan
from kachaka_isaac_sim.scene.sorting.plan import SortingCell
from kachaka_isaac_sim.scene.world import World
from kachaka_isaac_sim.systems.belts import BeltId, Belts
from kachaka_isaac_sim.systems.sorting.lanes import Lanes
from kachaka_isaac_sim.systems.sorting.line import Line
from kachaka_isaac_sim.systems.sorting.stream import Parcel, Shape, parcel_stream
from kachaka_isaac_sim.systems.sorting.tally import Tally
from kachaka_isaac_sim.systems.system import System, one_of, require_known

MOST_PARCELS = 400  # in a world, above which none is fed
_THINNEST, _SHORTEST = 0.003, 0.04  # m: of any edge, and of the longest on the belt
_SLACK = 0.05  # m that a parcel needs between the rails, however it turns
_DENSITY, _LIGHTEST, _HEAVIEST = 100.0, 0.1, 4.0  # kg/m³, kg, kg
_SAME_LEVEL = 0.3  # m

_Edge = Annotated[float, Field(gt=0, allow_inf_nan=False), NO_SWITCH]
_Size = Annotated[tuple[_Edge, _Edge, _Edge], BeforeValidator(as_tuple)]
_Interval = Annotated[float, Field(ge=0.7, le=86_400), NO_SWITCH]


def _places(world: World) -> list[str]:
    exits = plan.EXITS if world.cell else ()
    return [*exits, *(shelf.name for shelf in world.bodies_of(Kind.SHELF))]


class Feeder(System):
    def reset(self) -> None:
        generator = Noise(self.live.seed, "feeder").stream("parcels").generator
        self._stream, self._numbers = parcel_stream(generator), itertools.count(1)
        self._next: Parcel | None = None
        self._left, self._interval, self._due = 0.0, 0.0, 0

    def before_control(self) -> None:
        """It waits for as long as the infeed stands, or its start is taken."""
        clock, line = self.live.clock, self.live.system(Line)
        if not self._left or not line.cell:
            return
        if line.infeed_speed < plan.INFEED_SPEED:
            self._due += 1
        elif clock.tick >= self._due and not self._is_crowded():
            self._next = self._next or next(self._stream)
            if not self._lies_on(self._on_infeed(line.cell, "", self._next)):
                self._feed(self._on_infeed(line.cell, next(self._free_names()), self._next))
                self._next, self._left = None, self._left - 1
                self._due = clock.deadline(self._interval)

    def state(self, robot: str) -> dict[str, Any]:
        live, tally = self.live, self.live.system(Tally)
        if not live.world.cell:
            return {"cell": None}
        lanes: dict[str, Any] = {
            lane.name: {
                "waiting": len(tally.held[lane.name]),
                "shelf": lane.loader.shelf,
                "loading": lane.loader.is_busy,
                "shelf_full": lane.loader.is_full and not lane.loader.is_busy,
            }
            for lane in live.system(Lanes).lanes
        }
        cell = {
            "status": live.system(Line).status,
            "feeding": bool(self._left),
            "fed": tally.fed,
            "right": tally.right,
            "counts": dict(tally.counts),
            **lanes,
            "bin": {"waiting": len(tally.held["bin"])},
        }
        return {"cell": cell}

    @control()
    def feed_parcel(
        self, name: str, shape: Shape, size: _Size, yaw: Yaw = 0.0, belt: BeltId | None = None
    ) -> None:
        """Put a box or a cylinder on the sorting cell's infeed, or on the start of another belt.

        Its size is x, y and z in metres. At a yaw of 0, x lies along the belt. A cylinder stands
        on its end.
        """
        live, parcel = self.live, Parcel(shape, size, yaw)
        live.require_new_name(name)
        if name in live.system(Tally).sorted:
            raise _refusal(f"the name {name[:40]!r} is taken by a parcel that has been sorted")
        if belt is None:
            body = self._on_infeed(self._working_cell(), name, parcel)
        else:
            body = self._on_belt(belt, name, parcel)
        if self._is_crowded():
            raise _refusal(f"the world holds {MOST_PARCELS} parcels; collect or remove some")
        if other := self._lies_on(body):
            problem = f"{name} would lie on {other}; wait until the belt has carried that off"
            raise RobotError(ErrorCode.PLACE_TAKEN, problem)
        self._feed(body, belt)

    @control()
    def start_feeder(self, count: Count | None = None, interval: _Interval = 0.7) -> None:
        """Feed the sorting cell that many parcels, or with no end, `interval` seconds apart.

        They are of all three classes, and the run's seed decides them.
        """
        self._working_cell()
        self._left, self._interval = count or math.inf, interval
        self._due = max(min(self._due, self.live.clock.deadline(interval)), self.live.clock.tick)

    @control()
    def stop_feeder(self) -> None:
        """Feed the sorting cell no more parcels."""
        self._left = 0

    @control()
    def collect_parcels(self, place: Annotated[str, one_of("places", _places)]) -> list[str]:
        """Take all parcels off a shelf, or out of lane_b, lane_c or bin, and say their names."""
        live = self.live
        require_known(place, _places(live.world), "the places")
        held = live.system(Tally).held if live.world.cell else {}
        exits = [list(names) for name, names in held.items() if name == place]
        taken = exits[0] if exits else parcels_on(live.world.bodies, place, live.engine.placement)
        if taken:
            live.set_bodies(body for body in live.world.bodies if body.name not in taken)
        return taken

    def _working_cell(self) -> SortingCell:
        live = self.live
        if not live.world.cell:
            raise _refusal("this world has no sorting cell; use the world sorting_cell")
        if not live.config.sorting.true_sizes:
            try:
                live.engine.check_cameras()
            except UnavailableError as error:
                raise _refusal(f"set sorting.true_sizes=true, because {error}") from None
        return live.world.cell

    def _on_infeed(self, cell: SortingCell, name: str, parcel: Parcel) -> Body:
        start = cell.pose.ahead(plan.FEED_X)
        return _body(name, parcel, start, cell.z + cell.infeed_top, 2 * plan.HALF_WIDTH)

    def _on_belt(self, belt: str, name: str, parcel: Parcel) -> Body:
        legs = self.live.system(Belts).legs
        require_known(belt, legs, "the belts")
        first = legs[belt][0]
        length, width, _ = first.parts[0].size
        start = first.pose.ahead(min(width - length, 0.0) / 2)
        return _body(name, parcel, start, first.z + first.parts[0].top, width)

    def _is_crowded(self) -> bool:
        return len(self.live.world.bodies_of(Kind.PARCEL)) >= MOST_PARCELS

    def _lies_on(self, new: Body) -> str:
        outline, top = parcel_outline(new, new.start), new.z + new.parts[0].top
        for other in self.live.world.bodies_of(Kind.PARCEL):
            at = self.live.engine.placement(other.name)
            is_near = at.planar.distance_to(new.pose) < new.radius + other.radius + _SAME_LEVEL
            is_level = new.z + new.parts[0].bottom < at.position[2] < top + _SAME_LEVEL
            if is_near and is_level and parcel_outline(other, at).intersects(outline):
                return other.name
        return ""

    def _free_names(self) -> Iterator[str]:
        names, done = (
            (f"parcel_{number}" for number in self._numbers),
            self.live.system(Tally).sorted,
        )
        return (name for name in names if not (self.live.is_name_taken(name) or name in done))

    def _feed(self, body: Body, belt: str | None = None) -> None:
        """It comes at the belt's speed, as from a belt before it."""
        live = self.live
        if belt:
            yaw, speed = live.system(Belts).legs[belt][0].pose.yaw, live.system(Belts).speed(belt)
        else:
            assert live.world.cell
            yaw, speed = live.world.cell.pose.yaw, live.system(Line).infeed_speed
            live.system(Tally).note_fed(body)
        live.set_bodies((*live.world.bodies, body))
        live.engine.set_velocity(body.name, (speed * math.cos(yaw), speed * math.sin(yaw), 0.0))


def _body(name: str, parcel: Parcel, start: Pose, z: float, belt_width: float) -> Body:
    shape, size, yaw = parcel
    if problem := _size_problem(shape, size, belt_width):
        raise _refusal(f"the belt cannot take {' × '.join(f'{x:g}' for x in size)} m: {problem}")
    mass = min(max(_DENSITY * math.prod(size), _LIGHTEST), _HEAVIEST)
    build = round_parcel_body if shape == "cylinder" else parcel_body
    return build(name, size, mass, start.compose(Pose(yaw=yaw)), z)


def _size_problem(shape: Shape, size: Vector3, belt_width: float) -> str:
    (x, y, z), widest = size, belt_width - _SLACK
    if shape == "cylinder" and not math.isclose(x, y):
        return "a cylinder stands on its end, so x and y are both its diameter"
    if (x if shape == "cylinder" else math.hypot(x, y)) > widest:
        return f"it must be {widest:g} m or less from corner to corner, or it could wedge"
    if z > plan.HIGHEST_PARCEL:
        return f"it must be {plan.HIGHEST_PARCEL:g} m high or less"
    if min(size) < _THINNEST or max(x, y) < _SHORTEST:
        return f"each edge needs {_THINNEST:g} m or more, and x or y {_SHORTEST:g} m or more"
    return ""


def _refusal(problem: str) -> RobotError:
    return RobotError(ErrorCode.INVALID_REQUEST, problem)
