"""Lifts: each car goes where it was last called, and opens its door there."""

import dataclasses
import functools
import math
from collections.abc import Callable
from typing import Annotated, Any

from kachaka_isaac_sim.config.schema import LiftConfig
from kachaka_isaac_sim.control import Switch, control
from kachaka_isaac_sim.feeds import Event
from kachaka_isaac_sim.geometry import clamp
from kachaka_isaac_sim.scene.body import Body, Kind, Sliding, box
from kachaka_isaac_sim.scene.lift import DOOR_HEIGHT, Lift
from kachaka_isaac_sim.scene.outlines import overlap
from kachaka_isaac_sim.systems.system import (
    LevelName,
    System,
    one_of,
    require_known,
    standing,
)

_LEVELLED = 0.003  # m from a landing, within which the door may open
_BEAM_BEFORE, _BEAM_BEHIND = 0.05, 0.03  # m of the landing and of the car that the door watches
_BEAM_BOTTOM = 0.005  # m


class Car:
    """A lift's controller. Heights are the world's."""

    def __init__(self, lift: Lift, elevations: dict[str, float], config: LiftConfig) -> None:
        self.lift, self.elevations, self._config = lift, elevations, config
        self.level = self.destination = lift.start  # the first is where it last stood
        self.door = 0.0  # from 0, shut, to 1
        self.height, self.speed = elevations[lift.start], 0.0  # where its drive is told to be
        self.is_travelling = self._wants_open = False
        self._stop, self._open_for = lift.start, 0.0  # where it is bound; s
        self.arrived: Event[str] = Event()
        # A real lift's misbehaviour, which faults switch on:
        self.in_service, self.misses_next_stop = True, False
        self.hold_time = math.inf  # s after which its door shuts

    def call(self, level: str, wants_open: bool) -> None:
        self.destination, self._wants_open, self._open_for = level, wants_open, 0.0

    def advance(
        self, seconds: float, true_height: float, is_obstructed: Callable[[], bool]
    ) -> None:
        if self.is_travelling:
            self._travel(seconds, true_height)
        elif self.in_service:
            is_here = self.destination == self.level
            self._open_for += seconds * (self.door == 1)
            opens = is_here and self._wants_open and self._open_for < self.hold_time
            opens = opens or (self.door > 0 and is_obstructed())
            self.door = min(
                max(self.door + (2 * opens - 1) * seconds / self._config.door_time, 0.0), 1.0
            )
            if not (is_here or self.door):
                self._set_out()

    def _set_out(self) -> None:
        """One that errs takes the level next to the right one. With only two, it does not leave."""
        if self.misses_next_stop:
            wanted, self.misses_next_stop = self.elevations[self.destination], False
            self.destination = min(
                (level for level in self.elevations if level != self.destination),
                key=lambda level: (level == self.level, abs(self.elevations[level] - wanted)),
            )
        self._stop, self.is_travelling = self.destination, True

    def _travel(self, seconds: float, true_height: float) -> None:
        """It ends a trip before it heeds another call."""
        goal, config = self.elevations[self._stop], self._config
        left, change = goal - self.height, config.acceleration * seconds
        braking = math.sqrt(2 * config.acceleration * abs(left) + change**2 / 4) - change / 2
        wanted = math.copysign(min(config.speed, braking, abs(left) / seconds), left)
        self.speed += clamp(wanted - self.speed, change)
        self.height += self.speed * seconds
        if abs(left) < 1e-6 and abs(true_height - goal) < _LEVELLED:
            self.height, self.speed, self.level, self.is_travelling = goal, 0.0, self._stop, False
            self.arrived.emit(self.level)

    def state(self) -> dict[str, Any]:
        way = self.elevations[self._stop] - self.elevations[self.level]
        return {
            "level": self.level,
            "door": self.door,
            "destination": self.destination,
            "motion": "up" if way > 0 else "down" if way < 0 else "stopped",
            "in_service": self.in_service,
        }


class Lifts(System):
    def reset(self) -> None:
        world = self.live.world
        elevations = {level.id: level.elevation for level in world.levels}
        self.cars = {
            name: Car(lift, {each: elevations[each] for each in lift.levels}, self.live.config.lift)
            for name, lift in world.lifts.items()
        }
        self._leaves: dict[tuple[str, str], list[tuple[Body, float]]] = {}  # by lift and level
        for body in world.bodies:
            if isinstance(body.motion, Sliding) and body.motion.lift:
                landing = body.motion.lift, world.level_at(body.z).id
                self._leaves.setdefault(landing, []).append((body, body.motion.width))
        self.bodies_changed()

    def bodies_changed(self) -> None:
        world, config = self.live.world, self.live.config
        things = world.bodies_of(
            Kind.FURNITURE, Kind.BOX, Kind.PERSON, Kind.SHELF, Kind.ROBOT, Kind.PARCEL
        )
        self._things = (
            [body for body in things if not world.is_sill(body, config)] if self.cars else []
        )

    def before_physics(self) -> None:
        live = self.live
        for name, car in self.cars.items():
            door, start = car.door, live.world.body(name).z
            true_height = start + live.engine.joint_position(name) if car.is_travelling else 0.0
            was_travelling = car.is_travelling
            car.advance(live.clock.period, true_height, functools.partial(self._is_obstructed, car))
            if was_travelling:
                live.engine.set_joint_target(name, car.height - start)
            if car.door != door:
                leaves = self._leaves[name, car.level]
                live.move_scripted(
                    {b.name: standing(b.pose.ahead(car.door * travel), b.z) for b, travel in leaves}
                )

    def state(self, robot: str) -> dict[str, Any]:
        return {"lifts": {name: car.state() for name, car in self.cars.items()}}

    def car(self, name: str | None) -> Car:
        """With no name, the first."""
        name = name or next(iter(self.cars), "")
        require_known(name, self.cars, "the lifts")
        return self.cars[name]

    @control(alias="lift")
    def call_lift(
        self,
        id: Annotated[str, one_of("lifts", lambda world: world.lifts)],
        level: LevelName,
        open: Switch = True,
    ) -> None:
        """Shut a lift's door, bring its car to that level, and hold the door open there.

        It returns at once. With `open` off, the door stays shut.
        """
        require_known(id, self.cars, "the lifts")
        require_known(level, self.cars[id].elevations, f"the levels of lift {id}")
        self.cars[id].call(level, open)

    def _is_obstructed(self, car: Car) -> bool:
        lift, placed = car.lift, self.live.placements()
        beam = box(lift.doorway(_BEAM_BEFORE, _BEAM_BEHIND), _BEAM_BOTTOM, DOOR_HEIGHT, "wall")
        sensor = Body("", Kind.DOOR, lift.pose, (beam,), z=car.height)
        for body in self._things:
            if at := placed.get(body.whole):
                body = dataclasses.replace(body, pose=at.planar, z=at.position[2])
            if abs(body.z - car.height) < DOOR_HEIGHT and overlap(sensor, body):
                return True
        return False
