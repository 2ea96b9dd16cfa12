"""Adds, moves and removes furniture on a stage that is running."""

from pathlib import Path
from typing import Any

from pxr import Sdf, UsdPhysics

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.physics.isaac.paths import LOOKS, PHYSICS, StagePaths
from kachaka_isaac_sim.physics.isaac.stage.builder import draft_bodies, texture_folder
from kachaka_isaac_sim.scene.body import Body, Kind
from kachaka_isaac_sim.scene.world import World


def edit_stage(stage: Any, before: World, after: World, config: Config) -> bool:
    """Makes the stage of one world that of the other, or returns False and changes nothing."""
    gone, come = _only_in(before, after), _only_in(after, before)
    old, new = StagePaths(before), StagePaths(after)
    kept = {body.name for body in before.bodies} - {body.name for body in gone}
    if (
        (before.levels, before.scene) != (after.levels, after.scene)
        or any(body.kind is not Kind.FURNITURE or body.motion for body in (*gone, *come))
        or any(old.group(name) != new.group(name) for name in kept)
        # The casters of robots and shelves are built for what they can meet.
        or (before.is_flat, not before.sills(config)) != (after.is_flat, not after.sills(config))
    ):
        return False
    layer = stage.GetRootLayer()
    draft = draft_bodies(come, after, config, texture_folder(Path(layer.realPath)))
    for body in gone:
        for members in _collision_groups(stage):
            for path in members.GetTargets():
                if path.HasPrefix(old.group(body.name)):
                    members.RemoveTarget(path)
        stage.RemovePrim(old.group(body.name))
    materials = [prim.GetPath() for prim in draft.GetPrimAtPath(LOOKS).GetChildren()]
    paths = [path for path in materials if not stage.GetPrimAtPath(path)]
    for ours, theirs in zip(_collision_groups(stage), _collision_groups(draft), strict=True):
        for path in theirs.GetTargets():  # first, as PhysX looks for a shape's group when it comes
            ours.AddTarget(path)
    with Sdf.ChangeBlock():  # so that PhysX meets each body whole
        for path in (*paths, *(new.group(body.name) for body in come)):
            Sdf.CopySpec(draft.GetRootLayer(), path, layer, path)
    return True


def _only_in(world: World, other: World) -> list[Body]:
    others = {id(body) for body in other.bodies}
    return [body for body in world.bodies if id(body) not in others]


def _collision_groups(stage: Any) -> list[Any]:
    """The relationship that lists the members of each."""
    groups = map(UsdPhysics.CollisionGroup, stage.GetPrimAtPath(PHYSICS).GetChildren())
    return [group.GetCollidersCollectionAPI().GetIncludesRel() for group in groups if group]
