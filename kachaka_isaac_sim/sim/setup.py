"""All that a run starts from."""

from dataclasses import dataclass

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.physics.selection import create_engine
from kachaka_isaac_sim.scene.world import World
from kachaka_isaac_sim.sim.simulation import Simulation


@dataclass(frozen=True)
class Setup:
    world: World
    config: Config
    seed: int
    engine: str = "mujoco"
    adaptive_clock: bool = False
    sweep_gate: bool = False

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
