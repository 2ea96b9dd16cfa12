"""Each robot's body as the `Hardware` that its firmware runs on, and the system of them all."""

import itertools
import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from kachaka_isaac_sim.feeds import Event, Feed
from kachaka_isaac_sim.geometry import Placed, Pose, wrap_angle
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
        self.is_resting = self._may_sleep = False
        self._side_noise = noise.stream("lidar at rest")
        self._charger = ""  # the one that it is docked at
        self._noise.restart()

    @property
    def charging(self) -> bool:
        return self.battery.charging

    def take_scan(self, at_once: bool = False) -> Scan | None:
        return self.lidar.take_scan(bool(self.shelf.value), at_once)

    def missed_scan(self, after: float) -> Scan | None:
        side_noise = self._side_noise if self.is_resting else None
        return self.lidar.missed_scan(bool(self.shelf.value), after, side_noise)

    def see_shelf(self, shelf_id: str) -> Pose | None:
        return self._docking_sensor.shelf(shelf_id)

    def see_shelves(self) -> dict[str, Pose]:
        return self._docking_sensor.shelves()

    def see_charger(self) -> Pose | None:
        return self._docking_sensor.charger()

    def set_wheel_speeds(self, left: float, right: float) -> None:
        self._is_driven = bool(left or right)
        if self._may_sleep and self._is_driven:
            self.wake()
        self._chassis.set_wheel_speeds(left, right)

    def raise_pin(self) -> str:
        return self.pin.lift()

    def lower_pin(self) -> None:
        self.pin.lower()

    def watch(self) -> None:
        """Runs after each physics step that may have news of it."""
        if (over := self._chassis.steps_seen()) != self.cliff.value and self._watches_cliff:
            self.cliff.publish(over)
        if touched := self._chassis.touching():
            self.collisions.note(touched, harmless=self._charger)

    def has_news(self) -> bool:
        """Whether `watch` could find anything."""
        is_over = self._chassis.steps_seen() != self.cliff.value
        return self.is_resting or is_over or bool(self._chassis.touching())

    def sense(self) -> None:
        """Runs after each control period."""
        self.truth = truth = self._chassis.state()
        self.motion = self._motion_sensors.read(truth, self._is_driven)
        self.battery.advance(truth, bool(self.shelf.value), self._feel_charger())

    def fall_asleep(self) -> bool:
        """Whether its body now sleeps. Then `sense` is left out until `wake`."""
        self._may_sleep = not self._is_driven
        self.is_resting = self._may_sleep and self._chassis.fall_asleep()
        if self.is_resting:
            self.battery.rest()
        return self.is_resting

    def wake(self) -> None:
        if self._may_sleep:
            self.is_resting = self._may_sleep = False
            self._chassis.wake()
            self.battery.end_rest()

    def sense_at_rest(self) -> None:
        """For those who watch."""
        self.motion = self._motion_sensors.read_at_rest(self.motion)
        if (time := self.cameras.missed) is not None:
            self.expose(time, self._live.placements(), is_edited=False)

    def expose(self, time: float, poses: Mapping[str, Placed], is_edited: bool) -> None:
        self.cameras.expose(time, poses, self.torches.levels.value, self.charging, is_edited)

    def relocated(self) -> Relocation:
        """Brings every sensor up to date with a body that was moved by decree."""
        self.truth = truth = self._chassis.state()
        self._chargers = self._live.world.bodies_of(Kind.CHARGER)
        self._charger_places = np.array([complex(*each.pose[:2]) for each in self._chargers])
        self._clear_of_chargers = 0.0, 0.0, 0.0  # a circle in which it touches none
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
        pose, contact, live = self.truth.pose, self._config.charger, self._live
        self._charger, (x, y, clear) = "", self._clear_of_chargers
        if self.shelf.value or math.hypot(pose[0] - x, pose[1] - y) < clear:
            return False
        apart = np.abs(self._charger_places - complex(*pose[:2])) - contact.contact_distance
        self._clear_of_chargers = *pose[:2], float(apart.min(initial=math.inf))
        for charger in itertools.compress(self._chargers, (apart <= 0).tolist()):
            is_square = abs(wrap_angle(pose.yaw - charger.pose.yaw)) <= contact.contact_angle
            if is_square and live.world.level_at(charger.z) is live.level_of(self.name):
                self._charger = charger.name
        return bool(self._charger)


class Robots(System):
    def __init__(self, live: LiveWorld) -> None:
        super().__init__(live)
        names = [body.name for body in live.world.bodies_of(Kind.ROBOT)]
        self.hardware = {name: SimulatedHardware(live, name) for name in names}
        self._exposure_ticks = live.config.clock.control_rate // live.config.cameras.rate
        self._exposure_due = 0
        self._awake = list(self.hardware.values())
        live.edited.listen(self.expose)
        live.rest_changed.listen(self._find_awake)

    def towed(self) -> set[str]:
        return {each.shelf.value for each in self.hardware.values()} - {""}

    def after_physics(self) -> None:
        for each in self._awake:
            each.sense()
        if self.live.clock.tick >= self._exposure_due:
            self.expose(is_edited=False)

    def expose(self, _: None = None, is_edited: bool = True) -> None:
        """Note what the cameras see now."""
        clock, poses = self.live.clock, self.live.placements() if self._awake or is_edited else {}
        self._exposure_due = clock.tick + self._exposure_ticks
        for each in self.hardware.values():
            if each.is_resting and not is_edited:
                each.cameras.miss(clock.time)
            else:
                each.expose(clock.time, poses, is_edited)

    def _find_awake(self, _: None) -> None:
        self._awake = [each for each in self.hardware.values() if not each.is_resting]
        self.live.is_all_resting = not self._awake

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
