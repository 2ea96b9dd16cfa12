"""The physics engines. Each is imported only when it is chosen."""

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.engine import Engine
from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.world.world import World


def resolve_engine(choice: str) -> str:
    """The engine that an `--engine` value stands for on this machine."""
    if choice in ("auto", "mujoco"):
        return "mujoco"
    raise InputError(f"--engine {choice} is not part of this release; use --engine mujoco")


def create_engine(choice: str, world: World, config: Config) -> Engine:
    resolve_engine(choice)
    from kachaka_isaac_sim.engines.mujoco.engine import MujocoEngine

    return MujocoEngine(world, config)
