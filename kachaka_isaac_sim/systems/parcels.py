"""Parcels: loose boxes that only friction holds."""

import dataclasses
from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from kachaka_isaac_sim.control import Metres, as_tuple, control
from kachaka_isaac_sim.error_codes import ErrorCode, RobotError
from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.scene.body import Kind
from kachaka_isaac_sim.scene.files.fields import (
    DEFAULT_PARCEL_MASS,
    DEFAULT_PARCEL_SIZE,
    ParcelMass,
    ParcelSize,
)
from kachaka_isaac_sim.scene.models.parcels import is_on_shelf, parcel_body, parcel_on_shelf
from kachaka_isaac_sim.systems.system import LevelName, System, one_of, require_known, require_room

_At = Annotated[Sequence[Metres], Field(min_length=2, max_length=3), BeforeValidator(as_tuple)]


_A_SHELF = one_of("shelves", lambda world: (body.name for body in world.bodies_of(Kind.SHELF)))


class Parcels(System):
    def state(self, robot: str) -> dict[str, Any]:
        parcels, placement = self.live.world.bodies_of(Kind.PARCEL), self.live.engine.placement
        return {"parcels": {body.name: list(placement(body.name).position) for body in parcels}}

    @control()
    def add_parcel(
        self,
        name: str,
        on: Annotated[str, _A_SHELF] | None = None,
        at: _At | None = None,
        size: ParcelSize = DEFAULT_PARCEL_SIZE,
        mass: ParcelMass = DEFAULT_PARCEL_MASS,
        level: LevelName | None = None,
    ) -> None:
        """Put a parcel `on` a shelf, or on the floor `at` x, y and perhaps yaw.

        Its size is its depth, width and height. Its mass is in kg.
        """
        live, bodies = self.live, self.live.bodies_now()
        live.require_new_name(name)
        if at is not None and on is None:
            parcel, floor = parcel_body(name, size, mass, Pose(*at)), live.level_named(level)
            parcel = live.world.stood(dataclasses.replace(parcel, z=parcel.z + floor.elevation))
        elif on is not None and at is None:
            shelves = [body.name for body in live.world.bodies_of(Kind.SHELF)]
            require_known(on, shelves, "the shelves")
            try:
                parcel = parcel_on_shelf(name, size, mass, bodies[on], bodies.values())
            except InputError as error:
                raise RobotError(ErrorCode.PLACE_TAKEN, str(error)) from None
            # It was fitted among these, whose outlines are only rough once they have shifted.
            bodies = {n: b for n, b in bodies.items() if n != on and not is_on_shelf(b, bodies[on])}
        else:
            raise RobotError(ErrorCode.INVALID_REQUEST, "give a parcel either on or at")
        require_room(parcel, live.world, bodies.values())
        live.set_bodies((*live.world.bodies, parcel))
