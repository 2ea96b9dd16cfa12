"""Starts the engine that a user chose. Each is imported only then."""

from pathlib import Path
from typing import TYPE_CHECKING

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.physics.availability import engine_problem, isaac_is_installed
from kachaka_isaac_sim.physics.engine import Engine
from kachaka_isaac_sim.scene.maps.occupancy import OccupancyMap
from kachaka_isaac_sim.scene.world import Scene, World

if TYPE_CHECKING:
    from kachaka_isaac_sim.physics.isaac.runtime import Runtime


def resolve_engine(choice: str) -> str:
    """The engine that an `--engine` value stands for. Raises InputError if it cannot run."""
    name = choice if choice != "auto" else "isaac" if isaac_is_installed() else "mujoco"
    if problem := engine_problem(name):
        raise InputError(f"--engine {name}: {problem}")
    return name


def create_engine(name: str, world: World, config: Config, window: bool = False) -> Engine:
    """Only Isaac Sim can have a window."""
    if name == "mujoco":
        from kachaka_isaac_sim.physics.mujoco.engine import MujocoEngine

        return MujocoEngine(world, config)
    runtime = _runtime(name, config, window)
    from kachaka_isaac_sim.physics.isaac.engine import StageEngine

    return StageEngine(runtime, world, config)


def survey_scene(
    name: str, path: Path, config: Config, start: tuple[float, float], window: bool = False
) -> tuple[Scene, OccupancyMap]:
    """A user's USD file, and its map around `start`."""
    if name == "mujoco":
        raise InputError(f"{path}: a USD scene needs --engine physx or --engine isaac")
    runtime = _runtime(name, config, window)
    from kachaka_isaac_sim.physics.isaac.survey import survey

    return survey(runtime, path, config, start)


def _runtime(name: str, config: Config, window: bool) -> "Runtime":
    """Comes before any import of USD, which Kit must be the one to load."""
    if name == "physx":
        from kachaka_isaac_sim.physics.isaac.bare import BarePhysx

        return BarePhysx(config)
    from kachaka_isaac_sim.physics.isaac.kit_app import kit_app

    app = kit_app(window)
    from kachaka_isaac_sim.physics.isaac.kit import Kit

    return Kit(app, config, window)
