"""Sliding doors."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any

from pydantic import AfterValidator, ValidationInfo

from kachaka_isaac_sim.config.schema import DoorConfig
from kachaka_isaac_sim.config.values import require
from kachaka_isaac_sim.control import Switch, control
from kachaka_isaac_sim.geometry import Pose, clamp
from kachaka_isaac_sim.scene.body import Kind, Sliding
from kachaka_isaac_sim.scene.world import World
from kachaka_isaac_sim.systems.mover_clock import MoverClock
from kachaka_isaac_sim.systems.system import System, require_known, standing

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


def _a_door(name: str, info: ValidationInfo) -> str:
    """A scenario, whose context is its world, is checked before it runs."""
    if isinstance(info.context, World):
        doors = [body.name for body in info.context.bodies_of(Kind.DOOR)]
        require(name in doors, f"should name one of the doors: {', '.join(doors) or 'none'}")
    return name


class Doors(System):
    def reset(self) -> None:
        live = self.live
        self._clock = live.system(MoverClock)
        self.doors = {
            body.name: Door(body.pose, body.motion, live.config.door)
            for body in live.world.bodies
            if isinstance(body.motion, Sliding)
        }

    def before_physics(self) -> None:
        if self.doors and (seconds := self._clock.seconds):
            moved, world = self.advance(seconds, self._clock.poses()), self.live.world
            self.live.move_scripted({n: standing(world.body(n), at) for n, at in moved.items()})

    def state(self, robot: str) -> dict[str, Any]:
        return {"doors": {name: door.opening for name, door in self.doors.items()}}

    def advance(self, seconds: float, poses: Mapping[str, Pose]) -> dict[str, Pose]:
        """Those that moved. `poses` are those of `MoverClock`."""
        shelves = self._clock.shelves
        passers = [at for name, at in poses.items() if not (name in self.doors or name in shelves)]
        parked = [poses[name] for name in shelves]
        doors = self.doors.items()
        return {name: door.pose for name, door in doors if door.advance(seconds, passers, parked)}

    @control(alias="door")
    def set_door(self, name: Annotated[str, AfterValidator(_a_door)], open: Switch) -> None:
        """Hold a door open, or let it close. An automatic door then goes back to its sensor."""
        require_known(name, self.doors, "the doors")
        self.doors[name].held_open = open
