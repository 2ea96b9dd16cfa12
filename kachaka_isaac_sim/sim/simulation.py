"""Steps the engine and every robot's firmware together. It never reads the wall clock."""

from typing import Any, NamedTuple, Protocol, TypeVar

from kachaka_isaac_sim.clock import Clock
from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.feeds import Event
from kachaka_isaac_sim.firmware.base import Robot
from kachaka_isaac_sim.firmware.firmware import Firmware
from kachaka_isaac_sim.geometry import Placed
from kachaka_isaac_sim.physics.engine import Engine, LeapingEngine
from kachaka_isaac_sim.scene.body import Kind
from kachaka_isaac_sim.scene.world import World
from kachaka_isaac_sim.sim.adaptive_clock import AdaptiveClock
from kachaka_isaac_sim.sim.faults.schedule import FaultSchedule
from kachaka_isaac_sim.sim.gate.gate import Gate
from kachaka_isaac_sim.systems.mover_clock import Movers

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)


class Request(Protocol[T_co]):
    """An immutable input to a run. It raises RobotError, and changes nothing, when refused."""

    def apply(self, simulation: "Simulation", firmware: Firmware, /) -> T_co: ...


class LoggedRequest(NamedTuple):
    tick: int
    robot: int
    request: Request[Any]


class Simulation:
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
        self.config, self.engine = config, engine
        self.first_world = engine.world
        self.movers = Movers(engine, config)
        self.clock = Clock(config.clock)
        self.robots = [
            Firmware(Robot(body.name, config, engine, self.clock, seed, remote), remote)
            for body in engine.world.bodies_of(Kind.ROBOT)
        ]
        for firmware in self.robots:
            firmware.robot.join([each.robot for each in self.robots])
        self.requested: Event[LoggedRequest] = Event()
        self._steps = range(config.clock.physics_rate // config.clock.control_rate)
        self._watchers = [firmware.robot.safety.watch for firmware in self.robots]
        self.faults = FaultSchedule(self, self.robots)
        self.gate = Gate(self, sweep_gate)
        self.advanced: Event[None] = Event()  # after each control period
        self._is_adaptive = adaptive
        self.adaptive_clock: AdaptiveClock | None = None
        self._start_clock()
        for firmware in self.robots:
            firmware.robot.coupling.shelf_id.listen(self.unsettle)
        self._exposure_ticks = config.clock.control_rate // config.cameras.rate
        self.expose()

    @property
    def command_is_moving(self) -> bool:
        return not self.faults.holds_clock and any(
            firmware.commands.moving for firmware in self.robots
        )

    def advance(self) -> None:
        """Run one control period."""
        self.faults.advance()
        for firmware in self.robots:
            firmware.control()
        self.movers.advance()
        adaptive = self.adaptive_clock
        if adaptive and adaptive.wants_a_look():
            adaptive.look(self.placements())
        if not (adaptive and adaptive.leap()):
            step, watchers = self.engine.step, self._watchers
            for _ in self._steps:
                step()
                for watch in watchers:
                    watch()
        self.clock.advance()
        for firmware in self.robots:
            firmware.robot.sense(firmware.commands.moving)
        if self.clock.tick >= self._exposure_due:
            self.expose()
        self.advanced.emit(None)

    def load(self, world: World) -> None:
        """Start afresh in `world`. The robots must have let go of their shelves."""
        self.engine.load(world)
        self.gate.forget()
        self.movers = Movers(self.engine, self.config)
        self._start_clock()

    def rebuild(self, world: World) -> None:
        """Go on in a world whose fixed bodies differ."""
        self.engine.rebuild(world)
        if self.movers.placed:
            self.engine.move(self.movers.placed)
        self._start_clock()
        self.expose()

    def unsettle(self, _: object = None) -> None:
        """Call when a body has been moved by decree."""
        if self.adaptive_clock:
            self.adaptive_clock.unsettle()

    def placements(self) -> dict[str, Placed]:
        """Where each body that can move truly is."""
        names = [shelf.id for shelf in self.engine.world.ground.site.shelves]
        names += [firmware.robot.name for firmware in self.robots]
        return {name: self.engine.pose_of(name) for name in names} | self.movers.placed

    def expose(self) -> None:
        """Note what the cameras see now. Also call it when a request changes that at a stroke."""
        self._exposure_due = self.clock.tick + self._exposure_ticks
        poses = self.placements()
        for firmware in self.robots:
            robot = firmware.robot
            torches, on_charger = robot.torches.levels.value, robot.battery.charging
            robot.cameras.expose(self.clock.time, poses, torches, on_charger)

    def apply(self, request: Request[T], robot: int = 0) -> T:
        """Call between control periods."""
        self.requested.emit(LoggedRequest(self.clock.tick, robot, request))
        return request.apply(self, self.robots[robot])

    def _start_clock(self) -> None:
        if self._is_adaptive:
            if not isinstance(self.engine, LeapingEngine):
                raise InputError(
                    "--adaptive-clock needs an engine that can roll back; use --engine mujoco"
                )
            robots = [firmware.robot for firmware in self.robots]
            self.adaptive_clock = AdaptiveClock(self.engine, robots, self.config)
            self.unsettle()
