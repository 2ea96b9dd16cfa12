"""A simulation that the test steps itself, with no server and no thread.

It is for what `Simulator` cannot reach. A test of behaviour uses the `simulate` fixture instead.
"""

import dataclasses

from kachaka_isaac_sim.config.loading import load_config
from kachaka_isaac_sim.firmware.commands.model import Order
from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.physics.selection import create_engine
from kachaka_isaac_sim.scene.body import Body, Kind, box
from kachaka_isaac_sim.scene.files.loading import load_world
from kachaka_isaac_sim.scene.maps.occupancy import draw_map
from kachaka_isaac_sim.scene.options import WorldOptions
from kachaka_isaac_sim.sim.registry import all_controls
from kachaka_isaac_sim.sim.simulation import Simulation
from tests.engines import ENGINES, STAGE_ENGINES
from tests.poses import assert_near, assert_shelf_near

__all__ = [
    "ENGINES",
    "STAGE_ENGINES",
    "Rig",
    "assert_near",
    "assert_shelf_near",
    "block",
    "make_simulation",
    "request",
]


def block(outline, height=1.0, name="block"):
    return Body(name, Kind.FURNITURE, Pose(), (box(outline, 0.0, height, "wall"),))


def make_simulation(
    *settings,
    engine="mujoco",
    world="room",
    seed=0,
    adaptive=False,
    gate=False,
    remote=False,
    profile="spec",
    at=None,
    mapped=(),
    unmapped=(),
    **options,
):
    """`mapped` and `unmapped` are more bodies, which the robot's map shows or does not."""
    config = load_config(settings=settings, profile=profile)
    world = load_world(str(world), config, WorldOptions(spawns=at and [Pose(*at)], **options))
    if mapped:
        fixed = [*world.bodies_of(Kind.WALL, Kind.FURNITURE, Kind.CHARGER), *mapped]
        occupancy = draw_map("Test", world.ground.floor, fixed, 0.1, config.map.resolution)
        world = world.with_ground(floor_plan=occupancy)
    world = dataclasses.replace(world, bodies=(*world.bodies, *mapped, *unmapped))
    return Simulation(config, create_engine(engine, world, config), seed, remote, adaptive, gate)


def request(name, /, *values, **named):
    """Of any registered control, public or not."""
    return all_controls()[name](*values, **named)


class Rig:
    def __init__(self, *settings, **options):
        self.simulation = make_simulation(*settings, **options)
        self.robot = robot = self.simulation.robots[0]
        self.hardware, self.base, self.commands = robot.hardware, robot.base, robot.commands
        self.apply, self.engine = self.simulation.apply, self.simulation.engine

    @classmethod
    def towing(cls, *settings, at=(0, 0, 0), **options):
        rig = cls(*settings, at=at, shelves=[Pose(*at)], **options)
        assert rig.hardware.raise_pin() == "S01"
        return rig

    @property
    def pose(self):
        return self.robot.pose

    @property
    def speed(self):
        return self.hardware.truth.forward_speed

    @property
    def time(self):
        return self.simulation.clock.time

    @property
    def collisions(self):
        return self.state()["collisions"]

    @property
    def errors(self):
        return list(self.base.safety.errors.value)

    @property
    def results(self):
        return [outcome.error for outcome in self.commands.history.value]

    def state(self):
        return self.simulation.ground_truth(self.robot)

    def control(self, name, /, *values, **named):
        return self.apply(request(name, *values, **named))

    def scan_points(self):
        self.robot.rest.refresh()
        return self.base.lidar.scan.value.points.T

    def run(self, seconds):
        for _ in range(self.simulation.clock.ticks_in(seconds)):
            self.simulation.advance()

    def run_until(self, condition, limit=400):
        """Returns the simulated seconds that it took."""
        start = self.time
        while not condition():
            assert self.time - start < limit, "it never happened"
            self.simulation.advance()
        return self.time - start

    def start(self, command, **options):
        return self.control("start_command", Order(command, **options))

    def finish(self):
        """Runs until idle, and returns the last error code, or None."""
        self.run_until(lambda: not self.commands.is_busy)
        return self.results[-1]

    def do(self, command, **options):
        self.start(command, **options)
        return self.finish()

    def trace(self, command, probe):
        """What `probe` gives in each control period of a command that must succeed."""
        self.start(command)
        values = []
        while self.commands.running.value:
            self.simulation.advance()
            values.append(probe())
        assert self.results[-1] is None
        return values

    def drive(self, linear, angular, seconds):
        """Send a manual velocity, as a teleop program does."""
        if not self.base.safety.paused:
            self.control("set_manual_mode", True)
        for _ in range(self.simulation.clock.ticks_in(seconds)):
            if self.base.manual.enabled.value:
                self.control("set_velocity", linear, angular)
            self.simulation.advance()
