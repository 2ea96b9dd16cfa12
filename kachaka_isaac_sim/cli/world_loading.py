"""Builds the config and the world that the options describe."""

import dataclasses
from pathlib import Path

from kachaka_isaac_sim.cli.world_choice import WorldChoice
from kachaka_isaac_sim.config.loading import load_config
from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.config.sensors import BRIGHTEST_DOME
from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.geometry import Pose, Rect, wrap_angle
from kachaka_isaac_sim.physics.isaac.indoor_scenes import PREFIX, asset_of
from kachaka_isaac_sim.physics.selection import survey_scene
from kachaka_isaac_sim.scene.body import Kind
from kachaka_isaac_sim.scene.files.loading import load_world
from kachaka_isaac_sim.scene.map_world import build_map_world
from kachaka_isaac_sim.scene.maps.occupancy import DrawnMap
from kachaka_isaac_sim.scene.options import WorldOptions, apply_options
from kachaka_isaac_sim.scene.world import World

USD_SUFFIXES = (".usd", ".usda", ".usdc", ".usdz")


def chosen_config(choice: WorldChoice, *more_settings: str) -> Config:
    settings = [*choice.settings, *more_settings]
    if choice.dome_light is not None:
        if not 0 <= choice.dome_light <= BRIGHTEST_DOME:
            raise InputError(f"--dome-light must be from 0 (dark) to {BRIGHTEST_DOME}; 1 is normal")
        settings.append(f"cameras.dome_light={choice.dome_light}")
    return load_config(choice.config, settings, choice.profile)


def is_usd_scene(choice: WorldChoice) -> bool:
    return choice.world.startswith(PREFIX) or Path(choice.world).suffix.lower() in USD_SUFFIXES


def chosen_world(choice: WorldChoice, config: Config, engine: str, window: bool = False) -> World:
    """`engine` surveys a USD scene."""
    options, path = _world_options(choice, config), Path(choice.world)
    if not is_usd_scene(choice):
        return load_world(choice.world, config, options)
    if choice.world.startswith(PREFIX):
        asset_of(choice.world)  # a wrong name need not wait for Isaac Sim to start
        if engine != "isaac":
            raise InputError(f"{path}: Isaac Sim's own scenes need --engine isaac")
    elif not path.is_file():
        raise InputError(f"{path}: there is no such file; check the path after --world")
    start = options.spawns[0] if options.spawns else Pose()
    scene, occupancy = survey_scene(engine, path, config, start[:2], window)
    try:
        world = build_map_world("scene", DrawnMap(occupancy, None), config, options)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return apply_options(dataclasses.replace(world, scene=scene), config, options)


def _world_options(choice: WorldChoice, config: Config) -> WorldOptions:
    def poses(triples: tuple[tuple[float, float, float], ...]) -> list[Pose]:
        return [Pose(x, y, wrap_angle(yaw)) for x, y, yaw in triples]

    given, own = (choice.x, choice.y, choice.yaw), Pose()
    if (choice.x is None or choice.y is None) and given != (None,) * 3 and not is_usd_scene(choice):
        own = load_world(choice.world, config, WorldOptions()).bodies_of(Kind.ROBOT)[0].pose
    x, y, yaw = (usual if value is None else value for value, usual in zip(given, own, strict=True))
    return WorldOptions(
        spawns=None if given == (None,) * 3 else poses(((x, y, yaw),)),
        drops=[Rect.centred(*drop) for drop in choice.drop],
        shelves=poses(choice.shelf) or None,
        people=poses(choice.person) if choice.person or choice.no_people else None,
        robots=choice.robots,
    )
