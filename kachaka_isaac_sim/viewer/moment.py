"""All that the page shows of one instant, as immutable values."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from kachaka_isaac_sim.commands.model import Outcome, Running
from kachaka_isaac_sim.geometry import Floats, Placed, Pose
from kachaka_isaac_sim.robot.battery import BatteryState
from kachaka_isaac_sim.robot.error_codes import ErrorCode
from kachaka_isaac_sim.robot.front_stop import FrontStopState
from kachaka_isaac_sim.robot.lidar import Scan
from kachaka_isaac_sim.robot.torches import TorchLevels
from kachaka_isaac_sim.simulation.firmware import Firmware
from kachaka_isaac_sim.simulation.gate.report import Report
from kachaka_isaac_sim.simulation.simulation import Simulation
from kachaka_isaac_sim.viewer.track import Track
from kachaka_isaac_sim.world.layout import Location, Shelf
from kachaka_isaac_sim.world.world import World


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
