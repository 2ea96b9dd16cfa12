"""What happened in a run, as data that expectations and reports are made from."""

import collections
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.firmware.commands import model
from kachaka_isaac_sim.geometry import Placed, Pose
from kachaka_isaac_sim.scene.body import Kind
from kachaka_isaac_sim.scene.site import Location
from kachaka_isaac_sim.scene.world import Level, World
from kachaka_isaac_sim.sim.faults.schedule import FaultSchedule, FaultStart
from kachaka_isaac_sim.sim.simulation import Robot, Simulation
from kachaka_isaac_sim.sim.story import Remark

_EVERY = 3  # control periods between looks
_STILL_SPEED, _STILL_TURN = 0.01, 0.03  # m/s and rad/s
_SLOW = 0.1  # m/s, above which a robot whose command ends is only passing
_STAY = 1.0  # s of standing that make a stop
_STIR = 0.1  # m that end a time of idleness
_AWAY = 1.0  # m of travel after which a stop at the same location is a new arrival
_AT_GOAL = 0.5  # m within which a command that goes well is taken at its word
_SAME_SPOT = 0.03  # m
_TRACK_SPACING, _LEVEL_SPACING = 0.05, 0.1  # m, and % of the battery
_KEPT_VIEWS = 1000


class RunEvent(NamedTuple):
    time: float
    robot: str
    kind: str
    text: str
    pose: Pose  # the robot's true one
    subject: str = ""  # a command's or a fault's name, a shelf, what was hit, or what was said
    location: str = ""
    codes: tuple[int, ...] = ()
    command_id: str = ""
    command: str = ""  # in words
    place: tuple[float, float] | None = None  # of the trouble, if not where the robot stands
    against: str = ""
    is_trouble: bool = False
    is_ordered: bool = False  # it comes of what the application asked for

    def as_json(self) -> dict[str, Any]:
        names = ("time", "robot", "kind", "text", "subject", "location")
        plain = {name: getattr(self, name) for name in names}
        return plain | {"codes": list(self.codes), "pose": list(self.pose)}


class Stop(NamedTuple):
    """Of a robot or of the shelf that it carries."""

    time: float
    robot: str
    body: str
    pose: Pose
    reported: Pose  # where the robot's API gives the application to believe that it is
    travelled: float  # m so far
    locations: Sequence[Location]
    is_ordered: bool


class Sample(NamedTuple):
    time: float
    pose: Pose
    battery: float  # %


class View(NamedTuple):
    time: float
    world: World
    placed: Mapping[str, Placed]


@dataclass
class Idleness:
    robot: str
    since: float
    pose: Pose
    seconds: float = 0.0  # without the time in which a command ran


def default_tolerance(config: Config) -> float:
    """How near to a location counts as at it, in metres."""
    return 0.1 + config.localization.stopping_error[1]


class EventLog:
    def __init__(self, simulation: Simulation, keeps_track: bool = True) -> None:
        self._simulation, self.keeps_track = simulation, keeps_track
        self.noted: list[RunEvent] = []
        self.stops: list[Stop] = []
        self.idleness: list[Idleness] = []  # each one longer than all before it
        self.views = collections.deque[View](maxlen=_KEPT_VIEWS)
        self.travelled = collections.defaultdict[str, float](float)  # m, by robot or shelf
        self.watches = {robot.name: _Watch(self, simulation, robot) for robot in simulation.robots}
        self._starts = {
            body.name: body.pose for body in simulation.world.bodies_of(Kind.ROBOT, Kind.SHELF)
        }
        simulation.system(FaultSchedule).ended.listen(self._on_fault_ended)
        simulation.advanced.listen(self._look)

    def hear(self, remark: Remark) -> None:
        self.watches[remark.robot].hear(remark)

    def events(self, tolerance: float, as_reported: bool = False) -> list[RunEvent]:
        """With the arrivals and the deliveries, which depend on what counts as near."""
        arrivals = self._arrivals(tolerance, as_reported)
        return sorted([*arrivals, *self.noted], key=lambda event: event.time)

    def note(self, event: RunEvent) -> None:
        self.noted.append(event)
        if not self.views or self.views[-1].time != event.time or event.kind == "fault":
            self.views.append(self.view_now())

    def view_now(self) -> View:
        simulation = self._simulation
        return View(simulation.clock.time, simulation.world, simulation.placements())

    def _arrivals(self, tolerance: float, as_reported: bool) -> Iterator[RunEvent]:
        last: dict[tuple[str, str], float] = {}  # by body and location: how far it had travelled
        for stop in self.stops:
            pose, start = stop.reported if as_reported else stop.pose, self._starts.get(stop.body)
            for location in stop.locations:
                if location.pose.distance_to(pose) > tolerance:
                    continue
                began_here = start is not None and location.pose.distance_to(start) <= tolerance
                before = last.get(key := (stop.body, location.id), 0.0 if began_here else -math.inf)
                last[key] = stop.travelled
                if stop.travelled - before >= _AWAY:
                    yield _arrival(stop, location.id)

    def _on_fault_ended(self, fault: FaultStart) -> None:
        self.watches[fault.robot].note("fault_ended", f"fault {fault.fault} ended", fault.fault)

    def _look(self, _: None) -> None:
        if not self._simulation.clock.tick % _EVERY:
            for watch in self.watches.values():
                watch.look()


def _arrival(stop: Stop, location: str) -> RunEvent:
    if stop.body == stop.robot:
        kind, text, shelf = "arrived", f"arrived at {location}", ""
    else:
        kind, text, shelf = "delivered", f"delivered {stop.body} to {location}", stop.body
    event = RunEvent(stop.time, stop.robot, kind, text, stop.pose, shelf, location)
    return event._replace(is_ordered=stop.is_ordered)


class _Watch:
    """Over one robot."""

    def __init__(self, log: EventLog, simulation: Simulation, robot: Robot) -> None:
        self._log, self._simulation, self._robot = log, simulation, robot
        self._clock, self._pose = simulation.clock, robot.pose
        self.samples = [Sample(self._clock.time, robot.pose, robot.hardware.battery.level)]
        self._shelf, self._charging = "", False
        self._moved_at: float | None = self._clock.time  # None: its stop has been noted
        self._idle: Idleness | None = None
        self._last_stop: Stop | None = None
        self._foreign: set[str] = set()  # the ids of the commands that a fault has started
        self._level = simulation.level_of(robot.name)
        robot.base.memory.map_id.listen(self._on_map)
        robot.hardware.shelf.listen(self._on_shelf)
        robot.commands.finished.listen(self._on_finished)

    def note(self, kind: str, text: str, subject: str = "", is_ordered: bool = False) -> None:
        event = RunEvent(self._clock.time, self._robot.name, kind, text, self._robot.pose, subject)
        self._log.note(event._replace(is_ordered=is_ordered))

    def hear(self, remark: Remark) -> None:
        if remark.kind == "fault" and remark.subject == "app_command":
            self._disown(self._robot.commands.active_id)
        is_ordered = remark.kind == "said"
        if remark.command_id:
            is_ordered = remark.command_id not in self._foreign
        elif remark.kind == "collided":
            is_ordered = is_driven_by_hand(self._robot)
        shared = {key: value for key, value in remark._asdict().items() if key != "words"}
        shared |= {"text": remark.words or remark.text, "is_trouble": remark.is_trouble}
        self._log.note(RunEvent(**shared, pose=self._robot.pose, is_ordered=is_ordered))

    def look(self) -> None:
        robot, now, sample = self._robot, self._clock.time, self.samples[-1]
        if robot.rest.is_resting and self._charging and not self._log.keeps_track:
            return
        truth, battery = robot.hardware.truth, robot.hardware.battery
        step, self._pose = truth.pose.distance_to(self._pose), truth.pose
        self._log.travelled[robot.name] += step
        self._log.travelled[self._shelf] += step
        if self._log.keeps_track and (
            truth.pose.distance_to(sample.pose) >= _TRACK_SPACING
            or abs(battery.level - sample.battery) >= _LEVEL_SPACING
        ):
            self.samples.append(Sample(now, truth.pose, battery.level))
        if len(self._simulation.world.levels) > 1:
            self._look_at_level()
        if battery.charging != self._charging:
            self._charging = battery.charging
            kind = "charging" if battery.charging else "left_charger"
            self.note(kind, "began to charge" if battery.charging else "left the charger")
        if abs(truth.forward_speed) > _STILL_SPEED or abs(truth.angular_velocity[2]) > _STILL_TURN:
            self._moved_at = now
        elif self._moved_at is not None and now >= self._moved_at + _STAY:
            self._moved_at, running = None, robot.commands.running.value
            self._stop(running and running.command, is_ordered=is_driven_by_hand(robot))
        self._count_idleness(is_still=self._moved_at != now)

    def _look_at_level(self) -> None:
        if (level := self._simulation.level_of(self._robot.name)).id != self._level.id:
            self._level, self._idle = level, None
            self.note("level", f"came to the level {level.id}", level.id)

    def _on_map(self, map_id: str) -> None:
        self.note("map", f"switched to the map {map_id}", map_id)

    def _count_idleness(self, is_still: bool) -> None:
        idle, longest = self._idle, self._log.idleness
        if idle and (self._charging or idle.pose.distance_to(self._pose) > _STIR):
            idle = self._idle = None
        if self._charging or self._robot.commands.is_busy or not is_still:
            return
        seconds = _EVERY * self._clock.period
        if not idle:
            idle = self._idle = Idleness(self._robot.name, self._clock.time - seconds, self._pose)
        idle.seconds += seconds
        if not longest or idle.seconds > longest[-1].seconds:
            longest.append(idle)

    def _on_shelf(self, shelf: str) -> None:
        commands, running = self._robot.commands, self._robot.commands.running.value
        is_ordered = commands.active_id not in self._foreign and self._is_slow()
        if self._shelf:
            self._stop(running.command if running and is_ordered else None, is_ordered)
            self.note("undocked", f"undocked {self._shelf}", self._shelf, is_ordered)
        if shelf:
            self.note("docked", f"docked {shelf}", shelf, is_ordered)
        self._shelf = shelf

    def _on_finished(self, outcome: model.Outcome) -> None:
        if self._is_slow() and isinstance(outcome.command, model.MovingCommand):
            is_ordered = not outcome.error and outcome.id not in self._foreign
            self._stop(None if outcome.error else outcome.command, is_ordered)

    def _stop(self, command: model.Command | None, is_ordered: bool) -> None:
        """`command` is the one that has brought it here, if that is going well."""
        robot, log, last = self._robot, self._log, self._last_stop
        pose, locations = robot.pose, robot.base.memory.locations.value
        if (level := self._simulation.level_of(robot.name)).id != robot.base.memory.map_id.value:
            locations = level.site.locations  # it has the wrong map
        reported = robot.base.localization.belief.value.pose
        if goal := _goal_near(reported, command, locations):
            reported = goal
        elif last and last.pose.distance_to(pose) < _SAME_SPOT:
            reported = last.reported
        self._last_stop = stop = Stop(
            self._clock.time,
            robot.name,
            robot.name,
            pose,
            reported,
            log.travelled[robot.name],
            locations,
            is_ordered,
        )
        log.stops.append(stop)
        if shelf := self._shelf:
            at = self._simulation.engine.pose_of(shelf)
            log.stops.append(stop._replace(body=shelf, pose=at, travelled=log.travelled[shelf]))

    def _disown(self, command_id: str) -> None:
        """The fault is told of after its command's start."""
        self._foreign.add(command_id)
        noted = self._log.noted
        if noted and (noted[-1].robot, noted[-1].command_id) == (self._robot.name, command_id):
            noted[-1] = noted[-1]._replace(is_ordered=False)

    def _is_slow(self) -> bool:
        return abs(self._robot.hardware.truth.forward_speed) < _SLOW


def level_then(moment: RunEvent, events: Sequence[RunEvent], world: World) -> Level:
    """The one that the robot was on."""
    earlier = (e for e in events[::-1] if e.robot == moment.robot and e.time <= moment.time)
    reached = next((event.subject for event in earlier if event.kind == "level"), None)
    start = world.level_at(world.body(moment.robot).z)
    return next((level for level in world.levels if level.id == reached), start)


def is_driven_by_hand(robot: Robot) -> bool:
    """By velocities, or by a command with its sensors muted."""
    if robot.commands.is_busy:
        return robot.base.front_stop.state.value.muted
    return robot.base.manual.enabled.value


def _goal_near(
    pose: Pose, command: model.Command | None, locations: Sequence[Location]
) -> Pose | None:
    goals = [each.pose for each in locations] if isinstance(command, model.Journey) else []
    if isinstance(command, model.MoveToPose):
        goals = [Pose(command.x, command.y, command.yaw)]
    nearest = min(goals, key=pose.distance_to, default=None)
    return nearest if nearest and nearest.distance_to(pose) <= _AT_GOAL else None
