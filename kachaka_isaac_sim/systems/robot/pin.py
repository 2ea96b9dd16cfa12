"""The pin, and the shelf that it has caught."""

import math

from kachaka_isaac_sim.config.schema import PinConfig
from kachaka_isaac_sim.feeds import Feed
from kachaka_isaac_sim.geometry import wrap_angle
from kachaka_isaac_sim.physics.engine import Chassis, Engine


class Coupling:
    """A mechanism, not a belief: whether the pin catches depends on where things truly are."""

    def __init__(self, config: PinConfig, engine: Engine, chassis: Chassis) -> None:
        self._config, self._engine, self._chassis = config, engine, chassis
        self.shelf_id = Feed("")
        self.towing = False
        self.pin_extension = 0.0  # m

    def raise_pin(self) -> str:
        """The id of the shelf that it caught. If it caught none, it drops back."""
        robot = self._chassis.state().pose
        for shelf in self._engine.world.ground.site.shelves:
            offset = self._engine.pose_of(shelf.id).relative_to(robot)
            if (
                math.hypot(offset.x, offset.y) <= self._config.capture_distance
                and abs(math.remainder(offset.yaw, math.pi)) <= self._config.capture_angle
            ):
                self._chassis.couple(shelf.id, flipped=abs(wrap_angle(offset.yaw)) > math.pi / 2)
                self._hold(shelf.id)
                break
        return self.shelf_id.value

    def lower_pin(self) -> None:
        self._chassis.release()
        self._hold("")

    def _hold(self, shelf_id: str) -> None:
        self.towing = bool(shelf_id)
        self.pin_extension = self._config.travel if shelf_id else 0.0
        self.shelf_id.update(shelf_id)
