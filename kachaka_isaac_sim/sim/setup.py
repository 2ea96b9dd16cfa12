"""All that a run starts from."""

import logging
from dataclasses import dataclass

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.physics.selection import create_engine
from kachaka_isaac_sim.scene.body import Kind
from kachaka_isaac_sim.scene.maps.stopping_places import find_cuts
from kachaka_isaac_sim.scene.world import World
from kachaka_isaac_sim.sim.simulation import Simulation

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Setup:
    world: World
    config: Config
    seed: int
    engine: str = "mujoco"
    adaptive_clock: bool = False
    sweep_gate: bool = False

    def warn_of_cut_off_places(self) -> None:
        """A managed fleet is sure to get through only if no parked robot can close a way."""
        world = self.world
        if not self.config.fleet.managed or len(world.bodies_of(Kind.ROBOT)) < 2:
            return
        has_shelves = bool(world.bodies_of(Kind.SHELF))
        for level in world.levels:
            cuts = find_cuts(level.floor_plan, level.site.stopping_places, self.config, has_shelves)
            if cuts.explained:
                where = f" on {level.site.map.name}" if len(world.levels) > 1 else ""
                _log.warning("warning: robots may block each other%s: %s", where, cuts)

    def start(self, nav2: bool = False, window: bool = False) -> Simulation:
        """The caller closes its engine."""
        engine = create_engine(self.engine, self.world, self.config, window)
        try:
            return Simulation(
                self.config, engine, self.seed, nav2, self.adaptive_clock, self.sweep_gate
            )
        except BaseException:
            engine.close()
            raise
