"""All that the page shows of one instant, as immutable values."""

import collections
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from kachaka_isaac_sim.error_codes import ErrorCode
from kachaka_isaac_sim.firmware.base import Robot
from kachaka_isaac_sim.firmware.commands.model import Outcome, Running
from kachaka_isaac_sim.firmware.firmware import Firmware
from kachaka_isaac_sim.firmware.front_stop import FrontStopState
from kachaka_isaac_sim.geometry import Floats, Placed, Pose
from kachaka_isaac_sim.scene.site import Location, Shelf
from kachaka_isaac_sim.scene.world import World
from kachaka_isaac_sim.sim.gate.report import Report
from kachaka_isaac_sim.sim.simulation import Simulation
from kachaka_isaac_sim.systems.robot.battery import BatteryState
from kachaka_isaac_sim.systems.robot.cameras import TorchLevels
from kachaka_isaac_sim.systems.robot.lidar import Scan

_STRIDE = 0.08  # m
_LENGTH = 500  # strides


class Track:
    """Lives on the simulation thread, so that it misses nothing at any speed."""

    def __init__(self, robot: Robot) -> None:
        self._robot = robot
        self._teleports = robot.teleports
        self.trail: collections.deque[Pose] = collections.deque(maxlen=_LENGTH)
        self.scanned_from = robot.truth.pose

    def start(self) -> None:
        self.trail.clear()
        self._note(self._robot.lidar.scan.value)
        self._robot.lidar.scan.listen(self._note)

    def stop(self) -> None:
        self._robot.lidar.scan.unlisten(self._note)

    def _note(self, _: Scan) -> None:
        self.scanned_from = pose = self._robot.truth.pose
        if self._teleports != self._robot.teleports:
            self._teleports = self._robot.teleports
            self.trail.clear()
        if not self.trail or self.trail[-1].distance_to(pose) >= _STRIDE:
            self.trail.append(pose)


class RobotMoment(NamedTuple):
    name: str
    pose: Pose  # true
    speed: float  # m/s
    trail: tuple[Pose, ...]
    scan: Scan
    scanned_from: Pose
    route: Floats
    locations: tuple[Location, ...]
    shelves: tuple[Shelf, ...]
    carried: str  # a shelf's id, or empty
    running: Running | None
    queued: tuple[Running, ...]
    outcome: Outcome | None  # the latest
    errors: tuple[ErrorCode, ...]
    manual: bool
    battery: BatteryState
    front_stop: FrontStopState
    torches: TorchLevels
    faults: tuple[str, ...]
    refusal: Report | None  # of the sweep gate


class Moment(NamedTuple):
    time: float
    world: World
    placements: Mapping[str, Placed]
    doors: Mapping[str, bool]  # whether each is held open
    robots: tuple[RobotMoment, ...]


def capture(simulation: Simulation, tracks: Sequence[Track]) -> Moment:
    """Call it on the simulation thread."""
    return Moment(
        simulation.clock.time,
        simulation.engine.world,
        simulation.placements(),
        {name: door.held_open for name, door in simulation.movers.doors.items()},
        tuple(
            _capture_robot(simulation, *pair)
            for pair in zip(simulation.robots, tracks, strict=True)
        ),
    )


def _capture_robot(simulation: Simulation, firmware: Firmware, track: Track) -> RobotMoment:
    robot, commands = firmware.robot, firmware.commands
    history = commands.history.value
    return RobotMoment(
        name=robot.name,
        pose=robot.truth.pose,
        speed=robot.truth.forward_speed,
        trail=tuple(track.trail),
        scan=robot.lidar.scan.value,
        scanned_from=track.scanned_from,
        route=firmware.navigator.route.value,
        locations=robot.memory.locations.value,
        shelves=robot.memory.shelves.value,
        carried=robot.coupling.shelf_id.value,
        running=commands.running.value,
        queued=tuple(commands.queued),
        outcome=history[-1] if history else None,
        errors=robot.safety.errors.value,
        manual=robot.manual.enabled.value,
        battery=robot.battery.state.value,
        front_stop=robot.front_stop.state.value,
        torches=robot.torches.levels.value,
        faults=tuple(simulation.faults.active(firmware)),
        refusal=simulation.gate.standing.get(robot.name),
    )
