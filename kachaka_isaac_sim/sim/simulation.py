"""The one loop: steps the systems, the engine and every firmware. It never reads the wall clock."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.control import Control, Request
from kachaka_isaac_sim.feeds import Event, Feed
from kachaka_isaac_sim.firmware.firmware import Firmware
from kachaka_isaac_sim.firmware.fleet import Fleet
from kachaka_isaac_sim.firmware.memory import TaughtMap
from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.hardware import Relocation
from kachaka_isaac_sim.physics.engine import Engine
from kachaka_isaac_sim.scene.body import Kind
from kachaka_isaac_sim.scene.world import World
from kachaka_isaac_sim.sim.adaptive_clock import AdaptiveClock
from kachaka_isaac_sim.sim.failures import LastFailure
from kachaka_isaac_sim.sim.registry import all_controls, system_classes
from kachaka_isaac_sim.sim.rest import REVIEW_TICKS, Rest
from kachaka_isaac_sim.systems.mover_clock import MoverClock
from kachaka_isaac_sim.systems.robot.robots import Robots, SimulatedHardware
from kachaka_isaac_sim.systems.system import LiveWorld, System

T = TypeVar("T")


class Network(NamedTuple):
    """How faults have left the way to the robot's gRPC clients. Times are of the wall clock."""

    round_trip: float = 0.0  # s
    poll_timeout: float = 0.0  # s; 0: none
    stalled: bool = False
    dropped: bool = False
    restarting: bool = False

    @property
    def is_down(self) -> bool:
        return self.dropped or self.restarting


class LoggedRequest(NamedTuple):
    tick: int
    robot: int
    request: Request[Any]


class Robot:
    """A firmware on its simulated hardware."""

    def __init__(
        self, live: LiveWorld, hardware: SimulatedHardware, number: int, remote: bool
    ) -> None:
        self.name, self.hardware, self.live = hardware.name, hardware, live
        self.firmware = Firmware(
            self.name,
            live.config,
            hardware,
            live.clock,
            taught_maps(live.world, self.name),
            number,
            remote,
            live.seed,
        )
        self.base, self.commands = self.firmware.base, self.firmware.commands
        self.rest = Rest(live, hardware, self.firmware)
        self.network = Feed(Network())
        self.failure = LastFailure(live, self.firmware)  # it hears of an outcome before the story
        self.firmware.boot(self._arrive())

    @property
    def pose(self) -> Pose:
        """The true one."""
        return self.hardware.truth.pose

    def after_teleport(self) -> None:
        self.base.relocate(self.hardware.relocated())
        self.hardware.watch()

    def enter_world(self) -> None:
        """Another world has been loaded."""
        self.firmware.enter_world(self._arrive(keep_registered=True))
        for shelf in self.live.world.unregistered_shelves:  # each is back where it started
            self.base.memory.remember_shelf_at(shelf.name, shelf.pose)
        self.hardware.watch()

    def reset(self, clear_map: bool) -> None:
        """The first world has been loaded again."""
        self.hardware.reset()
        self.firmware.reset(self._arrive(), clear_map)
        self.hardware.watch()

    def _arrive(self, keep_registered: bool = False) -> Relocation:
        """It starts with the map of the level that it stands on."""
        maps = taught_maps(self.live.world, self.name)
        self.base.memory.learn(maps, self.live.level_of(self.name).id, keep_registered)
        return self.hardware.relocated()


def taught_maps(world: World, robot: str) -> list[TaughtMap]:
    """The robots that start on a level have its first chargers."""
    maps, robots = [], world.bodies_of(Kind.ROBOT)
    for level in world.levels:
        own = [body.name for body in robots if world.level_at(body.z) is level]
        number = [*own, *(body.name for body in robots if body.name not in own)].index(robot)
        maps.append(TaughtMap(level.site, level.floor_plan, level.outlines, level.zones, number))
    return maps


class Simulation(LiveWorld):
    def __init__(
        self,
        config: Config,
        engine: Engine,
        seed: int,
        remote: bool = False,
        adaptive: bool = False,
        sweep_gate: bool = False,
    ) -> None:
        """`remote`: other processes navigate and localise for the robots."""
        super().__init__(config, engine, seed)
        self.first_world, self.sweep_gate = engine.world, sweep_gate
        self.requested: Event[LoggedRequest] = Event()
        self.advanced: Event[None] = Event()  # after each control period
        bodies = Robots(self)
        self.robots = [
            Robot(self, hardware, number, remote)
            for number, hardware in enumerate(bodies.hardware.values())
        ]
        fleet = Fleet([robot.base.broadcast for robot in self.robots])
        for robot in self.robots:
            if config.fleet.managed:
                robot.base.join(fleet)
            robot.hardware.watch()
        self.systems[Robots] = bodies
        self.systems |= {kind: kind(self) for kind in system_classes()}
        for system in self.systems.values():
            system.reset()
        self.adaptive_clock = AdaptiveClock(self) if adaptive else None
        self._steps = config.clock.physics_rate // config.clock.control_rate
        self._before_control, self._before_physics, self._after_physics = map(
            self._hooks, ("before_control", "before_physics", "after_physics")
        )
        self._by_name = {robot.name: robot for robot in self.robots}
        self._find_awake(None)
        self.rest_changed.listen(self._find_awake)
        self.system(MoverClock).disturbed.listen(lambda name: self._by_name[name].rest.wake())
        bodies.expose()

    def advance(self) -> None:
        """Run one control period."""
        for hook in self._before_control:
            hook()
        for firmware in self._awake:
            firmware.control()
        for hook in self._before_physics:
            hook()
        if not self.engine.is_asleep:
            self._run_physics()
        self.clock.advance()
        for hook in self._after_physics:
            hook()
        for firmware in self._awake:
            firmware.sense()
        if not self.clock.tick % REVIEW_TICKS:
            for robot in self.robots:
                robot.rest.review()
        for rest in self._resting:
            if rest.watchers:
                rest.refresh()
        self.advanced.emit(None)

    def _run_physics(self) -> None:
        self.settle()
        self.periods_stepped += 1
        if not (self.adaptive_clock and self.adaptive_clock.leap()):
            self.engine.step(self._steps, self._look_at)

    def _look_at(self, name: str) -> None:
        robot = self._by_name[name]
        if robot.rest.is_resting:
            robot.rest.wake()
        robot.hardware.watch()

    def apply(self, request: Request[T], robot: int = 0) -> T:
        """An input from outside the run, which a log keeps. Call it between control periods."""
        if not all_controls()[request.name].query:
            self.requested.emit(LoggedRequest(self.clock.tick, robot, request))
        return self.run(request, self.robots[robot])

    def run(self, request: Request[T], robot: Robot) -> T:
        """For one control or fault that uses another. A replay repeats it, so it is not logged."""
        control: Control[..., T] = all_controls()[request.name]
        if control.query:
            robot.rest.refresh()
        elif control.per_robot:
            robot.rest.wake()
        else:
            self.wake()
        receivers = (self.systems[control.system], robot.name) if control.system else (self, robot)
        return control.run(request, *receivers[: 1 + control.per_robot])

    def wake(self) -> None:
        for robot in self.robots:
            robot.rest.wake()

    def ground_truth(self, robot: Robot) -> dict[str, Any]:
        """What is truly so, as plain JSON values. The firmware never reads this."""
        base, running = robot.base, robot.commands.running.value
        cliff = base.safety.cliff.value
        state: dict[str, Any] = {"time": self.clock.time}
        for system in self.systems.values():
            state |= system.state(robot.name)
        return state | {
            "errors": [int(code) for code in base.safety.errors.value],
            "front_stop": base.front_stop.state.value._asdict(),
            "cliff": cliff._asdict() | {"over": list(cliff.over)},
            "command": type(running.command).__name__ if running else "",
            "queued": len(robot.commands.queued),
            "last_speech": base.speaker.last_speech,
            "sound": base.speaker.playing,
        }

    def _find_awake(self, _: None) -> None:
        self._awake = [robot.firmware for robot in self.robots if not robot.rest.is_resting]
        self._resting = [robot.rest for robot in self.robots if robot.rest.is_resting]

    def _hooks(self, name: str) -> list[Callable[[], None]]:
        """Only those that a system has overridden, as the loop pays for each call."""
        systems = self.systems.items()
        return [
            getattr(system, name)
            for kind, system in systems
            if getattr(kind, name) is not getattr(System, name)
        ]
