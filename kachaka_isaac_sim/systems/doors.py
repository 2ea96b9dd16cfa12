"""Doors that slide or swing, by a sensor or by a control."""

import math
from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from kachaka_isaac_sim.config.schema import DoorConfig
from kachaka_isaac_sim.control import Switch, control
from kachaka_isaac_sim.geometry import Pose, clamp
from kachaka_isaac_sim.scene.body import SECOND_LEAF, Sliding, Swinging
from kachaka_isaac_sim.scene.world import World
from kachaka_isaac_sim.systems.mover_clock import MoverClock
from kachaka_isaac_sim.systems.system import System, one_of, require_known, standing

_DOORWAY = 0.45  # m either side of the leaf, within which it will not close on anything
_SWINGING_ROOM = 0.36  # m between a leaf that swings and the middle of whatever it nears


class Door:
    """One that slides."""

    def __init__(self, shut: Pose, leaf: Sliding | Swinging, config: DoorConfig) -> None:
        self._is_automatic, self._config = leaf.automatic, config
        self.shut = self.middle = shut  # the pose of its frame then; and the middle of the doorway
        self.width, self.held_open = leaf.width, leaf.starts_open
        self.opening = float(leaf.starts_open)  # from 0, shut, to 1
        self._since_sensed = config.hold_time  # s

    @property
    def pose(self) -> Pose:
        return self.shut.ahead(self.opening * self.width)

    def advance(self, seconds: float, passers: Sequence[Pose], parked: Sequence[Pose]) -> bool:
        """Whether it moved. Only `passers` set off the sensor of an automatic one."""
        config = self._config
        (x, y, _), reach = self.middle, config.sensor_range
        for at in passers if self._is_automatic else ():
            if -reach < at[0] - x < reach and math.hypot(at[0] - x, at[1] - y) < reach:
                self._since_sensed = 0.0
        wanted = self.held_open or self._since_sensed < config.hold_time
        self._since_sensed += seconds
        if self.opening == wanted:
            return False
        if self.opening and not wanted:
            wanted = any(map(self._is_in_doorway, (*passers, *parked)))
        change = clamp(float(wanted) - self.opening, seconds / config.travel_time)
        return bool(change) and self._move(change, [*passers, *parked])

    def _move(self, change: float, others: Sequence[Pose]) -> bool:
        self.opening += change
        return True

    def _is_in_doorway(self, pose: Pose) -> bool:
        along, across, _ = pose.relative_to(self.middle)
        return abs(along) < self.width / 2 and abs(across) < _DOORWAY


class HingedDoor(Door):
    """It stops short of whatever it would swing into."""

    def __init__(self, shut: Pose, leaf: Swinging, config: DoorConfig) -> None:
        super().__init__(shut, leaf, config)
        self.middle, self._own_side, self._side = (
            shut.ahead(leaf.width / 2),
            leaf.side,
            leaf.side or 1,
        )

    @property
    def pose(self) -> Pose:
        return self._pose_at(self.opening)

    def _pose_at(self, opening: float) -> Pose:
        return self.shut.compose(Pose(yaw=opening * self._side * math.pi / 2))

    def _move(self, change: float, others: Sequence[Pose]) -> bool:
        if not (self.opening or self._own_side) and others:
            nearest = min(others, key=self.middle.distance_to)
            self._side = -1 if nearest.relative_to(self.shut).y > 0 else 1
        now, then = self._pose_at(self.opening), self._pose_at(self.opening + change)
        if any(self._gap(then, at) < min(self._gap(now, at), _SWINGING_ROOM) for at in others):
            return False
        return super()._move(change, others)

    def _gap(self, leaf: Pose, other: Pose) -> float:
        along, across, _ = other.relative_to(leaf)
        return math.hypot(along - min(max(along, 0.0), self.width), across)


def door_names(world: World) -> list[str]:
    return [name for name in _leaves(world) if not name.endswith(SECOND_LEAF)]


def _leaves(world: World) -> dict[str, Sliding | Swinging]:
    """Not those of lifts."""
    motions = {body.name: body.motion for body in world.bodies}
    return {
        name: leaf
        for name, leaf in motions.items()
        if isinstance(leaf, Swinging) or (isinstance(leaf, Sliding) and not leaf.lift)
    }


class Doors(System):
    def reset(self) -> None:
        live, config = self.live, self.live.config.door
        self._clock = live.system(MoverClock)
        self.names = door_names(live.world)
        self.doors: dict[str, Door] = {}  # each leaf
        for name, leaf in _leaves(live.world).items():
            start = live.world.body(name).pose
            if isinstance(leaf, Swinging):
                shut = start.compose(Pose(yaw=-leaf.angle_at_start))
                self.doors[name] = HingedDoor(shut, leaf, config)
            else:
                self.doors[name] = Door(start.ahead(-leaf.width * leaf.starts_open), leaf, config)

    def before_physics(self) -> None:
        if self.doors and (seconds := self._clock.seconds):
            moved, world = self.advance(seconds, self._clock.poses()), self.live.world
            if moved:
                self.live.move_scripted(
                    {n: standing(at, world.body(n).z) for n, at in moved.items()}
                )

    def state(self, robot: str) -> dict[str, Any]:
        return {"doors": {name: self.opening(name) for name in self.names}}

    def opening(self, name: str) -> float:
        """From 0, shut, to 1."""
        leaves = self._leaves_of(name)
        return sum(leaf.opening for leaf in leaves) / len(leaves)

    def advance(self, seconds: float, poses: Mapping[str, Pose]) -> dict[str, Pose]:
        """Those that moved. `poses` are those of `MoverClock`."""
        moved, clock = {}, self._clock
        for here in clock.by_level(poses):
            passers = [at for name, at in here.items() if name in clock.passers]
            parked = [here[name] for name in clock.shelves if name in here]
            for name, door in self.doors.items():
                if name in here and door.advance(seconds, passers, parked):
                    moved[name] = door.pose
        return moved

    @control(alias="door")
    def set_door(self, name: Annotated[str, one_of("doors", door_names)], open: Switch) -> None:
        """Hold a door open, or let it close. An automatic door then goes back to its sensor."""
        require_known(name, self.names, "the doors")
        for leaf in self._leaves_of(name):
            leaf.held_open = open

    def _leaves_of(self, name: str) -> list[Door]:
        return [self.doors[leaf] for leaf in (name, name + SECOND_LEAF) if leaf in self.doors]
