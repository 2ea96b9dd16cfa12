"""All that the page shows of one instant, as immutable values."""

import collections
import itertools
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from kachaka_isaac_sim.error_codes import ErrorCode
from kachaka_isaac_sim.firmware.commands.model import Outcome, Running
from kachaka_isaac_sim.firmware.front_stop import FrontStopState
from kachaka_isaac_sim.geometry import NO_POINTS, Floats, Placed, Pose
from kachaka_isaac_sim.hardware import Scan
from kachaka_isaac_sim.scene.level_view import level_view
from kachaka_isaac_sim.scene.site import Location, Shelf
from kachaka_isaac_sim.scene.sorting.plan import StereoView
from kachaka_isaac_sim.scene.world import Level, World
from kachaka_isaac_sim.sim.faults.schedule import FaultSchedule
from kachaka_isaac_sim.sim.gate.gate import Gate
from kachaka_isaac_sim.sim.gate.report import Report
from kachaka_isaac_sim.sim.replay import Replay
from kachaka_isaac_sim.sim.simulation import Robot, Simulation
from kachaka_isaac_sim.systems.doors import Doors
from kachaka_isaac_sim.systems.lifts import Lifts
from kachaka_isaac_sim.systems.robot.battery import BatteryState
from kachaka_isaac_sim.systems.robot.cameras import TorchLevels
from kachaka_isaac_sim.systems.robot.contacts import Collision
from kachaka_isaac_sim.systems.sorting.feeder import Feeder
from kachaka_isaac_sim.systems.sorting.line import Line
from kachaka_isaac_sim.systems.sorting.tally import Record, Tally

_STRIDE = 0.08  # m
_LENGTH = 500  # strides
_PARCELS = 120  # that are listed: as many as the exits hold


class Track:
    """Lives on the simulation thread, so that it misses nothing at any speed."""

    def __init__(self, robot: Robot) -> None:
        self._robot = robot
        self._stage = self._stage_now()
        self.trail: collections.deque[Pose] = collections.deque(maxlen=_LENGTH)
        self.scanned_from = robot.pose

    def start(self) -> None:
        self.trail.clear()
        self._robot.rest.watchers.add(self)
        self._robot.rest.refresh()
        self._note(self._robot.base.lidar.scan.value)
        self._robot.base.lidar.scan.listen(self._note)

    def stop(self) -> None:
        self._robot.base.lidar.scan.unlisten(self._note)
        self._robot.rest.watchers.discard(self)

    def _stage_now(self) -> tuple[int, str]:
        """A trail starts afresh when this changes."""
        return self._robot.base.relocations, self._robot.live.level_of(self._robot.name).id

    def _note(self, _: Scan) -> None:
        self.scanned_from = pose = self._robot.pose
        if self._stage != (stage := self._stage_now()):
            self._stage = stage
            self.trail.clear()
        if not self.trail or self.trail[-1].distance_to(pose) >= _STRIDE:
            self.trail.append(pose)


def replay_tracks(replay: Replay) -> list[Track]:
    """They run with or without a tab. The list is filled anew when the replay goes back."""
    tracks: list[Track] = []

    def start(simulation: Simulation) -> None:
        tracks[:] = map(Track, simulation.robots)
        for track in tracks:
            track.start()

    start(replay.simulation)
    replay.restarted.listen(start)
    return tracks


class RobotState(NamedTuple):
    name: str
    pose: Pose  # true
    level: str  # that it is truly on
    map_id: str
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
    failure_place: tuple[float, float] | None  # until the next command starts
    blocker: str  # the body that was at that place
    collision: Collision | None  # the latest
    is_at_an_edge: bool
    is_in_a_drop: bool
    errors: tuple[ErrorCode, ...]
    manual: bool
    battery: BatteryState
    front_stop: FrontStopState
    torches: TorchLevels
    faults: tuple[str, ...]
    done_once: tuple[str, ...]  # faults that left their mark and ended
    to_come: tuple[str, ...]
    refusal: Report | None  # of the sweep gate


class CellState(NamedTuple):
    summary: Mapping[str, Any]  # as in the ground truth
    on_line: Mapping[str, Record]
    latest: Sequence[tuple[str, Record]]  # that have left it, the newest first
    pictures: tuple[StereoView, ...]


class SceneState(NamedTuple):
    time: float
    world: World
    placements: Mapping[str, Placed]
    doors: Mapping[str, bool]  # whether each is held open
    robots: tuple[RobotState, ...]
    lifts: Mapping[str, Mapping[str, Any]]  # as in the ground truth
    cell: CellState | None


def capture(simulation: Simulation, tracks: Sequence[Track]) -> SceneState:
    """Call it on the simulation thread."""
    doors = simulation.system(Doors)
    return SceneState(
        simulation.clock.time,
        simulation.engine.world,
        simulation.placements(),
        {name: doors.doors[name].held_open for name in doors.names},
        tuple(
            _capture_robot(simulation, *pair)
            for pair in zip(simulation.robots, tracks, strict=True)
        ),
        {name: car.state() for name, car in simulation.system(Lifts).cars.items()},
        _capture_cell(simulation) if simulation.world.cell else None,
    )


def _capture_cell(simulation: Simulation) -> CellState:
    tally, summary = simulation.system(Tally), simulation.system(Feeder).state("")["cell"]
    latest = list(itertools.islice(reversed(tally.sorted.items()), _PARCELS))
    return CellState(summary, dict(tally.on_line), latest, simulation.system(Line).pictures)


def on_level(state: SceneState, level: Level) -> SceneState:
    """As if there were no other. Robots that are elsewhere keep their places in the list."""
    world, placements = level_view(state.world, state.placements, level)
    unseen: dict[str, Any] = {
        "trail": (),
        "route": NO_POINTS,
        "failure_place": None,
        "refusal": None,
    }
    robots = (each if each.level == level.id else each._replace(**unseen) for each in state.robots)
    return state._replace(world=world, placements=placements, robots=tuple(robots))


def _capture_robot(simulation: Simulation, robot: Robot, track: Track) -> RobotState:
    base, hardware, commands = robot.base, robot.hardware, robot.commands
    faults = simulation.system(FaultSchedule)
    last = commands.history.value[-1] if commands.history.value else None
    return RobotState(
        name=robot.name,
        pose=robot.pose,
        level=simulation.level_of(robot.name).id,
        map_id=base.memory.map_id.value,
        speed=hardware.truth.forward_speed,
        trail=tuple(track.trail),
        scan=base.lidar.scan.value,
        scanned_from=track.scanned_from,
        route=robot.firmware.navigator.route.value,
        locations=base.memory.locations.value,
        shelves=base.memory.shelves.value,
        carried=base.carried,
        running=commands.running.value,
        queued=tuple(commands.queued),
        outcome=last and last._replace(message=robot.failure.text_of(last)),
        failure_place=robot.failure.place,
        blocker=robot.failure.obstacle,
        collision=hardware.collisions.latest,
        is_at_an_edge=base.safety.over_edge,
        is_in_a_drop=base.is_in_a_drop,
        errors=base.safety.errors.value,
        manual=base.manual.enabled.value,
        battery=hardware.battery.state.value,
        front_stop=base.front_stop.state.value,
        torches=hardware.torches.levels.value,
        faults=tuple(faults.active(robot.name)),
        done_once=tuple(sorted(faults.done_once[robot.name])),
        to_come=tuple(faults.waiting(robot)),
        refusal=simulation.system(Gate).standing.get(robot.name),
    )
