"""The pin, and the shelf that it has caught."""

import math

from kachaka_isaac_sim.feeds import Event, Feed
from kachaka_isaac_sim.geometry import wrap_angle
from kachaka_isaac_sim.scene.body import Kind
from kachaka_isaac_sim.systems.system import LiveWorld


class Pin:
    """A mechanism, not a belief: whether it catches depends on where things truly are."""

    def __init__(self, live: LiveWorld, robot: str) -> None:
        self._live, self._robot, self._config = live, robot, live.config.pin
        self._chassis = live.engine.chassis(robot)
        self.shelf = Feed("")
        self.shelf_lost: Event[str] = Event()

    @property
    def extension(self) -> float:
        """In metres."""
        return self._config.travel if self.shelf.value else 0.0

    def lift(self) -> str:
        """The id of the shelf that it caught, if any."""
        live, robot = self._live, self._chassis.state().pose
        for shelf in live.world.bodies_of(Kind.SHELF):
            offset = live.engine.pose_of(shelf.name).relative_to(robot)
            if (
                math.hypot(offset.x, offset.y) <= self._config.capture_distance
                and abs(math.remainder(offset.yaw, math.pi)) <= self._config.capture_angle
                and live.level_of(shelf.name) is live.level_of(self._robot)
            ):
                self._chassis.couple(shelf.name, flipped=abs(wrap_angle(offset.yaw)) > math.pi / 2)
                self.shelf.update(shelf.name)
                break
        return self.shelf.value

    def lower(self) -> None:
        self._chassis.release()
        self.shelf.update("")

    def lose_shelf(self) -> None:
        shelf = self.shelf.value
        self.lower()
        self.shelf_lost.emit(shelf)
