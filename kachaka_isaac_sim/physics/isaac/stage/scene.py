"""Brings a user's USD scene onto the stage, in metres, z up, and solid."""

import math
from pathlib import Path
from typing import Any

from pxr import Tf, Usd, UsdGeom, UsdLux, UsdPhysics, UsdUtils

from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.geometry import Rect
from kachaka_isaac_sim.physics.isaac.paths import SCENE
from kachaka_isaac_sim.physics.isaac.stage.prims import place, rotation
from kachaka_isaac_sim.scene.world import Scene


def add_scene(stage: Any, scene: Scene) -> None:
    """Raises InputError if the file is broken, misses a part or holds no shapes."""
    _muffler = UsdUtils.CoalescingDiagnosticDelegate()  # while it lives, USD prints no warnings
    source = _open(scene)
    scale = UsdGeom.GetStageMetersPerUnit(source)
    roll = math.pi / 2 if UsdGeom.GetStageUpAxis(source) == UsdGeom.Tokens.y else 0.0
    holder = UsdGeom.Xform.Define(stage, SCENE).GetPrim()
    place(holder, (0.0, 0.0, scene.lift), rotation((roll, 0.0, 0.0)), (scale, scale, scale))
    for root in source.GetPseudoRoot().GetChildren():
        references = stage.DefinePrim(f"{SCENE}/{root.GetName()}").GetReferences()
        references.AddReference(scene.source, root.GetPath())
    _mend_ties(source, stage)

    if not any(prim.IsA(UsdGeom.Gprim) for prim in _prims(stage)):
        raise InputError(
            f"{scene.path}: it holds no shapes; save the scene with its floor and walls"
        )
    if not any(prim.HasAPI(UsdPhysics.CollisionAPI) for prim in _prims(stage)):
        _make_solid(stage)
    for prim in [prim for prim in Usd.PrimRange(holder) if prim.IsA(UsdPhysics.Scene)]:
        prim.SetActive(False)  # ours rules


def files_of(scene: Scene) -> set[Path]:
    source = _open(scene)
    return {Path(layer.realPath).resolve() for layer in source.GetUsedLayers() if layer.realPath}


def has_lights(stage: Any) -> bool:
    return any(prim.HasAPI(UsdLux.LightAPI) for prim in _prims(stage))


def scene_bounds(stage: Any) -> Rect:
    if any(prim.GetTypeName() == "Plane" for prim in _prims(stage)):  # as a collider it has no end
        return Rect(-math.inf, -math.inf, math.inf, math.inf)
    cache = UsdGeom.BBoxCache(
        Usd.TimeCode.Default(), UsdGeom.Imageable.GetOrderedPurposeTokens(), False, True
    )
    bounds = cache.ComputeWorldBound(stage.GetPrimAtPath(SCENE)).ComputeAlignedRange()
    return Rect(*tuple(bounds.GetMin())[:2], *tuple(bounds.GetMax())[:2])


def _prims(stage: Any) -> Any:
    return Usd.PrimRange(stage.GetPrimAtPath(SCENE), Usd.TraverseInstanceProxies())


def _open(scene: Scene) -> Any:
    path = scene.path
    try:
        source = Usd.Stage.Open(scene.source)
    except Tf.ErrorException as error:
        reason = error.args[0].commentary.strip().splitlines()[0][:200]
        raise InputError(f"{path}: not a readable USD file ({reason}); export it again") from None
    if errors := source.GetCompositionErrors():
        reason = str(errors[0]).strip().splitlines()[0]
        raise InputError(f"{path}: a part is missing ({reason}); put it back, or mend the path")
    return source


def _mend_ties(source: Any, stage: Any) -> None:
    """A reference loses what points out of it, such as a material in another root."""
    for prim in source.Traverse():
        root = prim.GetPath().GetPrefixes()[0]
        for tie in prim.GetAuthoredRelationships():
            if not all(target.HasPrefix(root) for target in tie.GetTargets()):
                moved = [f"{SCENE}{target}" for target in tie.GetTargets()]
                stage.GetRelationshipAtPath(f"{SCENE}{tie.GetPath()}").SetTargets(moved)


def _make_solid(stage: Any) -> None:
    """Nothing can be changed inside an instance, so each becomes a plain copy."""
    holder = stage.GetPrimAtPath(SCENE)
    while instances := [prim for prim in Usd.PrimRange(holder) if prim.IsInstance()]:
        for prim in instances:
            prim.SetInstanceable(False)
    for prim in [prim for prim in _prims(stage) if prim.IsA(UsdGeom.Gprim)]:
        shape = UsdGeom.Imageable(prim)
        if shape.ComputeVisibility() != "invisible" and shape.ComputePurpose() != "guide":
            UsdPhysics.CollisionAPI.Apply(prim)
