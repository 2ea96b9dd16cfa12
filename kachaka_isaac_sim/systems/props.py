"""Placing, moving and removing things by hand while the simulation runs. No robot is told."""

import dataclasses
from collections.abc import Sequence
from typing import Annotated

from pydantic import BeforeValidator, Field

from kachaka_isaac_sim.config.values import NO_SWITCH
from kachaka_isaac_sim.control import Metres, Yaw, as_tuple, control
from kachaka_isaac_sim.error_codes import FARTHEST_GOAL, ErrorCode, RobotError
from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.scene.body import Body, Joint, Kind
from kachaka_isaac_sim.scene.files.fields import LOWEST
from kachaka_isaac_sim.scene.models.furniture import furniture_parts
from kachaka_isaac_sim.systems.robot.robots import Robots
from kachaka_isaac_sim.systems.system import LevelName, System, require_clear, require_known
from kachaka_isaac_sim.systems.walkers import Walkers

_Side = Annotated[float, Field(ge=LOWEST, le=FARTHEST_GOAL), NO_SWITCH]
_Size = Annotated[Sequence[_Side], Field(min_length=3, max_length=3), BeforeValidator(as_tuple)]
_REMOVABLE = (Kind.FURNITURE, Kind.PERSON, Kind.BOX, Kind.PARCEL)


class Props(System):
    @control()
    def place_box(
        self,
        name: str,
        x: Metres,
        y: Metres,
        yaw: Yaw = 0.0,
        size: _Size = (0.4, 0.4, 0.4),
        level: LevelName | None = None,
    ) -> None:
        """Stand a box on the floor. Its size is its depth, width and height.

        It is on no map, and may cut into walls and furniture.
        """
        self.live.require_new_name(name)
        parts = furniture_parts("box", (size[0], size[1], size[2]))
        z = self.live.world.floor_height(self.live.level_named(level), x, y)
        new = Body(name, Kind.FURNITURE, Pose(x, y, yaw), parts, z=z)
        require_clear(new, self.live.bodies_now().values())
        self.live.set_bodies((*self.live.world.bodies, new))

    @control()
    def move(self, name: str, x: Metres, y: Metres, yaw: Yaw = 0.0) -> None:
        """Move a parked shelf, a parcel, a box, a piece of furniture or a person.

        No robot is told. A walker goes on along its path from there.
        """
        live, pose = self.live, Pose(x, y, yaw)
        body = self._find(name, "moved", Kind.SHELF, *_REMOVABLE)
        if name in live.system(Robots).towed():
            raise RobotError(ErrorCode.ALREADY_CARRYING, f"{name} is being towed")
        if not body.can_move:
            z = live.world.floor_height(live.world.level_at(body.z), x, y)
            moved = dataclasses.replace(body, pose=pose, z=z)
            require_clear(moved, live.bodies_now().values())
            live.set_bodies(moved if each is body else each for each in live.world.bodies)
            return
        if body.is_free:
            live.move_free({name: pose})
        else:
            live.system(Walkers).put(name, pose)
        live.edited.emit(None)

    @control()
    def remove(self, name: str) -> None:
        """Take away a parcel, a box, a piece of furniture or a person. The maps do not change."""
        self._find(name, "removed", *_REMOVABLE)
        self.live.set_bodies(body for body in self.live.world.bodies if body.whole != name)

    def _find(self, name: str, verb: str, *kinds: Kind) -> Body:
        bodies = {
            body.name: body
            for body in self.live.world.bodies_of(*kinds)
            if not body.owner and not isinstance(body.motion, Joint)
            if body.name == name or any(part.collides for part in body.parts)
        }
        what = f"the things that can be {verb}"
        if name not in bodies and any(body.name == name for body in self.live.world.bodies):
            raise InputError(f"{name} cannot be {verb}; {what} are: {', '.join(bodies) or 'none'}")
        require_known(name, bodies, what)
        return bodies[name]
