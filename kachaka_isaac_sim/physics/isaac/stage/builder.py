"""Puts the stage together."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pxr import Usd, UsdGeom, UsdPhysics

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.geometry import Rect
from kachaka_isaac_sim.physics.isaac.paths import FLOOR, ROOT, SCENE, StagePaths
from kachaka_isaac_sim.physics.isaac.stage import cameras
from kachaka_isaac_sim.physics.isaac.stage.characters import dress
from kachaka_isaac_sim.physics.isaac.stage.colliders import Colliders
from kachaka_isaac_sim.physics.isaac.stage.looks import Looks, let_light_through
from kachaka_isaac_sim.physics.isaac.stage.mechanics import Mechanics, add_physics_scene
from kachaka_isaac_sim.physics.isaac.stage.prims import stand
from kachaka_isaac_sim.physics.isaac.stage.scene import add_scene, has_lights, scene_bounds
from kachaka_isaac_sim.scene.body import Belt, Body, Joint, Kind
from kachaka_isaac_sim.scene.models.bodies import (
    MAP_WALLS_NAME,
    pin_preload,
    robot_pin,
    robot_wheels,
)
from kachaka_isaac_sim.scene.world import Scene, World

_LAST_TIME_CODE = 1e8  # with none, Isaac Sim's timeline loops over a single frame


def write_stage(file: Path, world: World, config: Config, characters: Sequence[str] = ()) -> None:
    """The textures go into a folder beside `file`. Those who stand wear `characters` in turn."""
    stage = _new_stage(config)
    builder = _Builder(stage, world, config, texture_folder(file))
    if world.scene:
        add_scene(stage, world.scene)
    else:
        builder.add_floor()
    if not world.scene or not has_lights(stage):
        cameras.add_dome_light(stage, config.cameras.dome_light)
        if world.scene:  # nothing tells its ceiling from the rest
            let_light_through(stage.GetPrimAtPath(SCENE))
    for body in world.bodies:
        if not world.scene or body.name != MAP_WALLS_NAME:
            builder.add_body(body)
    standing = [person for person in world.bodies_of(Kind.PERSON) if not person.is_scripted]
    for number, person in enumerate(standing if characters else ()):
        look, character = builder.paths.look(person.name), characters[number % len(characters)]
        dress(stage, look, character, config.people.height)
    if world.cell:
        cameras.add_portal_cameras(stage, builder.paths, world.cell)
    cameras.add_overview_camera(stage, world.bodies_of(Kind.ROBOT)[0].pose)
    stage.GetRootLayer().Export(str(file))


def draft_bodies(bodies: Sequence[Body], world: World, config: Config, textures: Path) -> Any:
    """A stage in memory with only these of the world's bodies."""
    stage = _new_stage(config)
    builder = _Builder(stage, world, config, textures)
    for body in bodies:
        builder.add_body(body)
    return stage


def write_bare_scene(file: Path, scene: Scene, config: Config) -> Rect:
    """With nothing of ours in it, to be surveyed. Returns what it covers of the plane."""
    stage = _new_stage(config)
    add_scene(stage, scene)
    stage.GetRootLayer().Export(str(file))
    return scene_bounds(stage)


def texture_folder(file: Path) -> Path:
    return file.with_name(f"{file.stem}_textures")


def _new_stage(config: Config) -> Any:
    stage = Usd.Stage.CreateInMemory()
    UsdGeom.SetStageUpAxis(stage, UsdGeom.Tokens.z)
    UsdGeom.SetStageMetersPerUnit(stage, 1.0)
    UsdPhysics.SetStageKilogramsPerUnit(stage, 1.0)
    stage.SetStartTimeCode(0)
    stage.SetEndTimeCode(_LAST_TIME_CODE)
    stage.SetDefaultPrim(UsdGeom.Xform.Define(stage, ROOT).GetPrim())
    add_physics_scene(stage, config)
    return stage


class _Builder:
    def __init__(self, stage: Any, world: World, config: Config, textures: Path) -> None:
        self._stage, self._world, self._config = stage, world, config
        self.paths, self._has_sills = StagePaths(world), bool(world.sills(config))
        self._looks, self._colliders = Looks(stage, textures), Colliders(stage, config)
        self._mechanics = Mechanics(stage, self.paths, self._colliders, config, world.is_flat)

    def add_floor(self) -> None:
        slabs = self._world.floor_slabs(self._config.drop.depth)
        UsdGeom.Xform.Define(self._stage, FLOOR)
        self._colliders.add(FLOOR, slabs, "floor", "ground")
        self._looks.draw(f"{FLOOR}/look", slabs, "floor")

    def add_body(self, body: Body) -> None:
        frame = self.paths.frame(body.name)
        UsdGeom.Xform.Define(self._stage, self.paths.group(body.name))
        stand(UsdGeom.Xform.Define(self._stage, frame).GetPrim(), body.start)
        self._colliders.add_solids(frame, body, self._world)
        look = self._looks.draw(self.paths.look(body.name), body.parts, body.kind.value)
        if body.kind in (Kind.WALL, Kind.CEILING):
            let_light_through(look)
        if isinstance(body.motion, Joint):
            self._mechanics.add_jointed(body, body.motion)
        elif isinstance(body.motion, Belt):
            self._mechanics.add_belt(body, body.motion)
        elif body.kind is Kind.PARCEL:
            self._mechanics.add_parcel(body)
        elif body.is_scripted:
            self._mechanics.add_scripted(body)
        elif body.kind is Kind.SHELF:
            self._mechanics.add_shelf(body)
            if self._has_sills:
                self._colliders.add_skids(body, self.paths)
        elif body.kind is Kind.ROBOT:
            self._add_robot(body)

    def _add_robot(self, body: Body) -> None:
        look = self.paths.look(body.name)
        names = ("left_wheel", "right_wheel", "pin")
        parts = (*robot_wheels(self._config.body), robot_pin(self._config))
        for name, part in zip(names, parts, strict=True):
            self._looks.draw_round(f"{look}/{name}", part)
        cameras.add_robot_cameras(self._stage, self.paths, body.name, self._config)
        self._mechanics.add_robot(body)
        for shelf in self._world.bodies_of(Kind.SHELF):
            preload = pin_preload(shelf) if self._has_sills else 0.0
            self._mechanics.add_pin_joints(body.name, shelf.name, preload)
