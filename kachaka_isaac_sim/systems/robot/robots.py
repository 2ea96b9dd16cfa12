"""Each robot's body as the `Hardware` that its firmware runs on, and the system of them all."""

import math
from typing import Any

from kachaka_isaac_sim.feeds import Event, Feed
from kachaka_isaac_sim.geometry import Pose, wrap_angle
from kachaka_isaac_sim.hardware import Relocation, Scan
from kachaka_isaac_sim.noise import Noise
from kachaka_isaac_sim.scene.body import Body, Kind
from kachaka_isaac_sim.systems.robot.battery import Battery
from kachaka_isaac_sim.systems.robot.cameras import Cameras, Torches
from kachaka_isaac_sim.systems.robot.contacts import Collision, CollisionCounter
from kachaka_isaac_sim.systems.robot.docking_sensor import DockingSensor
from kachaka_isaac_sim.systems.robot.lidar import LidarSensor
from kachaka_isaac_sim.systems.robot.pin import Pin
from kachaka_isaac_sim.systems.robot.sensors import MotionSensors
from kachaka_isaac_sim.systems.system import LiveWorld, System

_ON_FLOOR = (False, False)


class SimulatedHardware:
    """The firmware gets the `Hardware` protocol of it. The rest is for faults and front ends."""

    def __init__(self, live: LiveWorld, name: str) -> None:
        config, clock = live.config, live.clock
        self.name, self._live, self._config = name, live, config
        self._chassis = chassis = live.engine.chassis(name)
        self._noise = noise = Noise(live.seed, name)
        self.truth = chassis.state()
        self.lidar = LidarSensor(config, chassis, clock, noise.stream("lidar"))
        self._motion_sensors = MotionSensors(config, clock, noise, self.truth)
        self._docking_sensor = DockingSensor(live, name, noise.stream("sighting"))
        self.battery, self.pin = Battery(config, clock), Pin(live, name)
        self.collisions = CollisionCounter(config.collision, chassis, clock)
        self.torches, self.cameras = Torches(), Cameras(config, live.engine, name, noise)
        self.motion = self._motion_sensors.read(self.truth, driven=False)
        self.cliff, self.lidar_failed = Feed(_ON_FLOOR), self.lidar.failed
        self.shelf, self.shelf_lost = self.pin.shelf, self.pin.shelf_lost
        self.bumped: Event[None] = Event()
        self.collisions.collided.listen(self._on_collision)
        self._watches_cliff, self._is_driven = config.cliff.enabled, False
        self._chargers: list[Body] = []
        self._charger = ""  # the one that it is docked at
        self._noise.restart()

    @property
    def charging(self) -> bool:
        return self.battery.charging

    def take_scan(self, at_once: bool = False) -> Scan | None:
        return self.lidar.take_scan(bool(self.shelf.value), at_once)

    def see_shelf(self, shelf_id: str) -> Pose | None:
        return self._docking_sensor.shelf(shelf_id)

    def see_shelves(self) -> dict[str, Pose]:
        return self._docking_sensor.shelves()

    def see_charger(self) -> Pose | None:
        return self._docking_sensor.charger()

    def set_wheel_speeds(self, left: float, right: float) -> None:
        self._is_driven = bool(left or right)
        self._chassis.set_wheel_speeds(left, right)

    def raise_pin(self) -> str:
        return self.pin.lift()

    def lower_pin(self) -> None:
        self.pin.lower()

    def watch(self) -> None:
        """Runs after every physics step."""
        if self._watches_cliff and (over := self._chassis.steps_seen()) != self.cliff.value:
            self.cliff.publish(over)
        if touched := self._chassis.touching():
            self.collisions.note(touched, harmless=self._charger)

    def has_news(self) -> bool:
        """Whether `watch` could find anything."""
        return self._chassis.steps_seen() != self.cliff.value or bool(self._chassis.touching())

    def sense(self) -> None:
        """Runs after each control period."""
        self.truth = truth = self._chassis.state()
        self.motion = self._motion_sensors.read(truth, self._is_driven)
        self.battery.advance(truth, bool(self.shelf.value), self._feel_charger())

    def relocated(self) -> Relocation:
        """Brings every sensor up to date with a body that was moved by decree."""
        self.truth = truth = self._chassis.state()
        self._chargers = self._live.world.bodies_of(Kind.CHARGER)
        self.battery.report(self._feel_charger())
        return Relocation(truth.pose, self._motion_sensors.jump(truth), self.lidar.all_around())

    def reset(self) -> None:
        self._noise.restart()
        self.cliff.update(_ON_FLOOR)
        for part in (self.battery, self.collisions, self.torches, self.cameras):
            part.reset()

    def _on_collision(self, _: Collision) -> None:
        self.bumped.emit(None)

    def _feel_charger(self) -> bool:
        (x, y, yaw), contact, live = self.truth.pose, self._config.charger, self._live
        self._charger = ""
        for charger in () if self.shelf.value else self._chargers:
            if (
                math.hypot(x - charger.pose.x, y - charger.pose.y) <= contact.contact_distance
                and abs(wrap_angle(yaw - charger.pose.yaw)) <= contact.contact_angle
                and live.world.level_at(charger.z) is live.level_of(self.name)
            ):
                self._charger = charger.name
        return bool(self._charger)


class Robots(System):
    def __init__(self, live: LiveWorld) -> None:
        super().__init__(live)
        names = [body.name for body in live.world.bodies_of(Kind.ROBOT)]
        self.hardware = {name: SimulatedHardware(live, name) for name in names}
        self._exposure_ticks = live.config.clock.control_rate // live.config.cameras.rate
        self._exposure_due = 0
        live.edited.listen(self.expose)

    def towed(self) -> set[str]:
        return {each.shelf.value for each in self.hardware.values()} - {""}

    def after_physics(self) -> None:
        for each in self.hardware.values():
            each.sense()
        if self.live.clock.tick >= self._exposure_due:
            self.expose(is_edited=False)

    def expose(self, _: None = None, is_edited: bool = True) -> None:
        """Note what the cameras see now."""
        clock, poses = self.live.clock, self.live.placements()
        self._exposure_due = clock.tick + self._exposure_ticks
        for each in self.hardware.values():
            each.cameras.expose(
                clock.time, poses, each.torches.levels.value, each.charging, is_edited
            )

    def state(self, robot: str) -> dict[str, Any]:
        hardware, pose_of = self.hardware[robot], self.live.engine.pose_of
        truth, shelves = hardware.truth, self.live.world.bodies_of(Kind.SHELF)
        return {
            "pose": list(truth.pose),
            "level": self.live.level_of(robot).id,
            "velocity": [truth.forward_speed, truth.angular_velocity[2]],
            "collisions": hardware.collisions.count,
            "docked_shelf": hardware.shelf.value,
            "shelves": {shelf.name: list(pose_of(shelf.name)) for shelf in shelves},
            "battery": hardware.battery.level,
            "charging": hardware.charging,
            "torch": hardware.torches.levels.value._asdict(),
        }
