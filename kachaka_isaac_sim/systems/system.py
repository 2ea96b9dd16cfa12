"""What a system is, and the live world that systems act on."""

import dataclasses
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Annotated, Any, TypeVar, cast

from pydantic import AfterValidator, ValidationInfo

from kachaka_isaac_sim.clock import Clock
from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.config.values import name_problem, require
from kachaka_isaac_sim.error_codes import ErrorCode, RobotError
from kachaka_isaac_sim.feeds import Event
from kachaka_isaac_sim.geometry import Placed, Pose, Pose3
from kachaka_isaac_sim.physics.engine import Engine
from kachaka_isaac_sim.scene.body import Body, Kind
from kachaka_isaac_sim.scene.files.fields import LevelId
from kachaka_isaac_sim.scene.models.bodies import RESERVED_NAMES
from kachaka_isaac_sim.scene.models.parcels import is_on_shelf, parcel_size
from kachaka_isaac_sim.scene.outlines import overlap
from kachaka_isaac_sim.scene.world import Level, World, placement_problem

S = TypeVar("S", bound="System")
Limbs = Callable[[str], Mapping[str, Placed]]


def one_of(what: str, names_in: Callable[[World], Iterable[str]]) -> AfterValidator:
    """For an argument. A scenario, whose context is its world, is checked before it runs."""

    def check(name: str, info: ValidationInfo) -> str:
        if isinstance(info.context, World):
            names = list(names_in(info.context))
            require(name in names, f"should name one of the {what}: {', '.join(names) or 'none'}")
        return name

    return AfterValidator(check)


LevelName = Annotated[LevelId, one_of("levels", lambda world: (each.id for each in world.levels))]


class System:
    """One kind of thing that the world does. Override the hooks that it needs.

    The loop calls each hook on every system, in the order of `sim.registry.SYSTEMS`. A system's
    controls are those of its methods that have the `control` decorator.
    """

    def __init__(self, live: "LiveWorld") -> None:
        self.live = live

    def reset(self) -> None:
        """Take up a world that has just been loaded: at the start, and after each reset."""

    def before_control(self) -> None:
        """In each control period, before the robots decide what to do."""

    def before_physics(self) -> None:
        """In each control period, before the engine steps."""

    def after_physics(self) -> None:
        """In each control period, once the engine has stepped and the clock has advanced."""

    def bodies_changed(self) -> None:
        """Bodies have come or gone, or fixed ones were moved."""

    def state(self, robot: str) -> dict[str, Any]:
        """Its keys of that robot's `state()`, with plain JSON values."""
        return {}


class LiveWorld:
    """The world as it is now. All that moves a body by decree goes through here."""

    def __init__(self, config: Config, engine: Engine, seed: int) -> None:
        self.config, self.engine, self.seed = config, engine, seed
        self.clock = Clock(config.clock)
        self.systems: dict[type[System], System] = {}
        self.edited: Event[None] = Event()  # something has moved, come or gone at a stroke
        self.rest_changed: Event[None] = Event()  # a robot has come to rest, or has woken
        self.is_all_resting = False
        self.periods_stepped = 0  # by the engine; while this stays, no dynamic body moves by itself
        self.scripted: dict[str, Placed] = {}  # where each scripted body is; for limbs, `settle`
        self._unsettled: dict[str, Limbs | None] = {}  # those that the engine has not been told of
        self.loaded_world = engine.world  # as it was before anything was added
        self._take_stock()

    @property
    def world(self) -> World:
        return self.engine.world

    def system(self, kind: type[S]) -> S:
        return cast(S, self.systems[kind])

    def placements(self) -> dict[str, Placed]:
        """Where each body that can move truly is."""
        self.settle()
        placement = self.engine.placement
        return {name: placement(name) for name in self._dynamic} | self.scripted

    def bodies_now(self) -> dict[str, Body]:
        """By name, with their present poses. Limbs are at rest, and all is taken as upright."""
        placed, bodies = self.placements(), {}
        for body in self.world.bodies:
            if at := placed.get(body.whole):
                body = dataclasses.replace(body, pose=at.planar, z=at.position[2])
            bodies[body.name] = body
        return bodies

    def added_bodies(self) -> list[Body]:
        """Those that have come since the world was loaded, at the poses at which they came."""
        own = {body.name for body in self.loaded_world.bodies}
        return [body for body in self.world.bodies if body.name not in own]

    def level_of(self, body: str) -> Level:
        if len(levels := self.world.levels) == 1:
            return levels[0]
        return self.world.level_at(self.engine.placement(body).position[2])

    def level_named(self, level_id: str | None) -> Level:
        """With no id, the one on which the first robot started."""
        levels = {level.id: level for level in self.world.levels}
        if level_id:
            require_known(level_id, levels, "the levels")
        return levels[level_id] if level_id else self.world.ground

    def move_scripted(self, placed: Mapping[str, Placed], limbs: Limbs | None = None) -> None:
        """`limbs` says where those of one of them are. It is asked only when that matters."""
        self.scripted |= placed
        self._unsettled |= dict.fromkeys(placed, limbs)
        if not (self.is_all_resting and self.engine.is_asleep):
            self.settle()

    def wake(self) -> None:
        """Call before the world is changed at a stroke."""
        self.settle()

    def settle(self) -> None:
        """Tells the engine of the scripted bodies that have moved while nothing could see them."""
        if self._unsettled:
            placed = {name: self.scripted[name] for name in self._unsettled}
            for name, limbs in self._unsettled.items():
                placed |= limbs(name) if limbs else {}
            self._unsettled.clear()
            self.scripted |= placed
            self.engine.move(placed)

    def move_free(self, poses: Mapping[str, Pose], level: Level | None = None) -> None:
        """Stands robots, shelves or parcels on that floor, or their own. Parcels go with a shelf.

        If one has no room, it raises RobotError and moves none.
        """
        bodies, wanted = self.bodies_now(), dict[str, Placed]()
        for name, pose in poses.items():
            body, z = bodies[name], (level or self.level_of(name)).elevation
            if body.kind is Kind.PARCEL:
                z += parcel_size(body)[2] / 2
            moved = bodies[name] = self.world.stood(dataclasses.replace(body, pose=pose, z=z))
            wanted[name] = moved.start
            if body.kind is Kind.SHELF:
                for parcel, carried in self.parcels_along(body, moved, bodies.values()).items():
                    wanted[parcel] = carried
                    del bodies[parcel]
        for name in poses:
            require_room(bodies[name], self.world, bodies.values())
        for name, placed in wanted.items():
            self.engine.teleport(name, placed)

    def parcels_along(self, shelf: Body, moved: Body, others: Iterable[Body]) -> dict[str, Pose3]:
        """Where those of `others` that are on `shelf` would lie on `moved`."""
        shift, lift, placed = moved.pose.compose(shelf.pose.inverse()), moved.z - shelf.z, {}
        for parcel in (each.name for each in others if is_on_shelf(each, shelf)):
            (x, y, z), turn = shift.compose_3d(self.engine.placement(parcel))
            placed[parcel] = Pose3((x, y, z + lift), turn)
        return placed

    def is_name_taken(self, name: str) -> bool:
        return name in (*RESERVED_NAMES, *(body.name for body in self.world.bodies))

    def require_new_name(self, name: str) -> None:
        if problem := "is taken" if self.is_name_taken(name) else name_problem(name, slashes=False):
            raise RobotError(ErrorCode.INVALID_REQUEST, f"the name {name[:40]!r} {problem}")

    def set_bodies(self, bodies: Iterable[Body]) -> None:
        """Go on with these. Those that can move, and were there before, keep their motion."""
        self.wake()
        self.engine.rebuild(dataclasses.replace(self.world, bodies=tuple(bodies)))
        self._take_stock()
        for system in self.systems.values():
            system.bodies_changed()
        self.edited.emit(None)

    def load(self, world: World) -> None:
        """Start afresh in `world`. The robots must have let go of their shelves."""
        self.wake()
        self.engine.load(world)
        self.scripted, self.loaded_world = {}, world
        self._take_stock()
        for system in self.systems.values():
            system.reset()

    def _take_stock(self) -> None:
        self._dynamic = [body.name for body in self.world.bodies if body.is_dynamic]
        self.scripted = {b.name: self.scripted.get(b.name, b.start) for b in self.world.movers}


def require_room(body: Body, world: World, others: Iterable[Body]) -> None:
    if problem := placement_problem(body, world, others):
        place = f"({body.pose.x:g}, {body.pose.y:g})"
        raise RobotError(ErrorCode.PLACE_TAKEN, f"{body.name} at {place} {problem}")


def require_clear(fixed: Body, others: Iterable[Body]) -> None:
    """A fixed body may cut into other fixed ones, but into none that forces move."""
    for other in others:
        if other.is_dynamic and other.kind is not Kind.LIFT and overlap(fixed, other):
            raise RobotError(ErrorCode.PLACE_TAKEN, f"{fixed.name} would stand in {other.name}")


def require_known(name: str, known: Collection[str], what: str) -> None:
    """`what` says what `known` are, as in "the doors"."""
    if name not in known:
        listed = ", ".join(known) or "none"
        raise RobotError(ErrorCode.UNKNOWN_ID, f"{name[:40]!r}; {what} are: {listed}")


def standing(pose: Pose, z: float) -> Placed:
    return pose.raised(z) if z else pose
