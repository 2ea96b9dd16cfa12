"""A `Hardware` with no engine behind it: wheels that do as they are told, among straight walls."""

import math

import numpy as np

from kachaka_isaac_sim.clock import Clock
from kachaka_isaac_sim.config.loading import load_config
from kachaka_isaac_sim.feeds import Event, Feed
from kachaka_isaac_sim.firmware.commands.model import Order
from kachaka_isaac_sim.firmware.firmware import Firmware
from kachaka_isaac_sim.firmware.memory import TaughtMap
from kachaka_isaac_sim.geometry import NO_POINTS, Pose, Rect
from kachaka_isaac_sim.hardware import GRAVITY, MotionReading, Relocation, Scan
from kachaka_isaac_sim.scene.maps.occupancy import draw_map
from kachaka_isaac_sim.scene.site import Location, Site, charger_location, home_of, numbered_shelf

FLOOR = Rect(-3, -2, 3, 2)
CHARGER, SHELF, DESK = Pose(-2.5, 0, 0), Pose(1, -1, 0), Pose(0, 1, 1.5)


class FakeHardware:
    def __init__(self, config, clock, pose):
        self._config, self._clock, self.pose = config, clock, pose
        self.cliff, self.lidar_failed, self.shelf = Feed((False, False)), Feed(False), Feed("")
        self.bumped, self.shelf_lost = Event(), Event()
        self.shelves = {"S01": SHELF}
        self.obstacles = NO_POINTS  # that the LiDAR sees, in the world's frame
        self.turn_drag = 0.0  # rad/s that a turn loses, as under a load
        self.wheel_speeds, self.scans_taken = (0.0, 0.0), 0
        self.advance()

    @property
    def charging(self):
        return self.pose.distance_to(CHARGER) < 0.03

    def advance(self):
        body, period = self._config.body, self._clock.period
        left, right = (speed * body.wheel_radius * period for speed in self.wheel_speeds)
        turn = (right - left) / body.wheel_track
        if left == -right:
            turn = math.copysign(max(abs(turn) - self.turn_drag * period, 0.0), turn)
        half = Pose(yaw=turn / 2)
        self.pose = self.pose.compose(half).ahead((left + right) / 2).compose(half)
        if self.shelf.value:
            self.shelves[self.shelf.value] = self.pose
        spin, still = (0.0, 0.0, turn / period), not (left or right)
        self.motion = MotionReading(left, right, turn, still, spin, (0, 0, GRAVITY), self.pose)

    def take_scan(self, at_once=False):
        if self.lidar_failed.value or (self._clock.tick % 3 and not at_once):
            return None
        self.scans_taken += 1
        rays, points = self._config.lidar.rays, self.pose.points_from_parent(self.obstacles)
        return Scan(self._clock.time, np.zeros(rays), points, np.ones(rays, bool))

    def see_shelf(self, shelf_id):
        return self.see_shelves().get(shelf_id)

    def see_shelves(self):
        seen = {name: pose.relative_to(self.pose) for name, pose in self.shelves.items()}
        return {name: pose for name, pose in seen.items() if math.hypot(pose.x, pose.y) < 1.6}

    def see_charger(self):
        return CHARGER.relative_to(self.pose)

    def set_wheel_speeds(self, left, right):
        self.wheel_speeds = left, right

    def raise_pin(self):
        above = (name for name, at in self.shelves.items() if at.distance_to(self.pose) < 0.03)
        self.shelf.update(next(above, ""))
        return self.shelf.value

    def lower_pin(self):
        self.shelf.update("")


def taught_map(config, map_id="hall"):
    shelf = numbered_shelf(config.shelf, 1, SHELF)
    plan = draw_map(map_id, FLOOR, (), 0.1, config.map.resolution)
    locations = (Location("L01", "Desk", DESK), home_of(shelf), charger_location(CHARGER))
    return TaughtMap(Site(map_id, plan, locations, (shelf,)), plan)


class Bench:
    """A firmware on fake hardware."""

    def __init__(self, *settings, at=(0, 0, 0)):
        config = load_config(settings=settings)
        self.clock = Clock(config.clock)
        self.hardware = FakeHardware(config, self.clock, Pose(*at))
        maps = [taught_map(config), taught_map(config, "attic")]
        self.firmware = Firmware("robot_1", config, self.hardware, self.clock, maps)
        self.firmware.boot(Relocation(Pose(*at), Pose(), NO_POINTS))
        self.base, self.commands = self.firmware.base, self.firmware.commands

    @property
    def results(self):
        return [outcome.error for outcome in self.commands.history.value]

    def run(self, seconds):
        for _ in range(self.clock.ticks_in(seconds)):
            self.firmware.control()
            self.clock.advance()
            self.hardware.advance()
            self.firmware.sense()

    def start(self, command, **options):
        return self.commands.start(Order(command, **options))

    def finish(self):
        """Runs until idle, and returns the last error code, or None."""
        while self.commands.is_busy:  # the commands' time limit ends it at the latest
            self.run(self.clock.period)
        return self.results[-1]

    def do(self, command, **options):
        self.start(command, **options)
        return self.finish()
