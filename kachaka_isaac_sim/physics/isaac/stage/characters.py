"""Dresses a mannequin in one of Isaac Sim's rigged characters."""

import math
from typing import Any

from pxr import Gf, Sdf, Tf, Usd, UsdGeom, UsdSkel

from kachaka_isaac_sim.physics.isaac.stage.prims import place, rotation

_ARM_SPREAD = 0.15  # m outward for each metre down


def dress(stage: Any, look: str, asset: str, height: float) -> bool:
    """False, and the mannequin stays, unless the asset holds a skinned figure with two arms."""
    try:
        if not Sdf.Layer.FindOrOpen(asset):
            return False
    except Tf.ErrorException:
        return False
    mannequin = stage.GetPrimAtPath(look).GetChildren()
    holder = UsdGeom.Xform.Define(stage, f"{look}/character").GetPrim()
    figure = stage.DefinePrim(f"{look}/character/figure")
    figure.GetReferences().AddReference(asset)
    skeleton = next((prim for prim in Usd.PrimRange(figure) if prim.IsA(UsdSkel.Skeleton)), None)
    cache = UsdGeom.BBoxCache(Usd.TimeCode.Default(), ["default", "render"])
    tall = cache.ComputeRelativeBound(figure, holder).ComputeAlignedRange().GetSize()[2]
    left = _lower_arms(UsdSkel.Skeleton(skeleton), holder) if skeleton and tall > 0 else None
    if left is None:
        stage.RemovePrim(holder.GetPath())
        return False
    turn, scale = math.atan2(left[0], left[1]), height / tall  # so that its left is +y
    place(holder, (0.0, 0.0, 0.0), rotation((0.0, 0.0, turn)), (scale, scale, scale))
    for part in mannequin:
        stage.RemovePrim(part.GetPath())
    return True


def _lower_arms(skeleton: Any, holder: Any) -> Any:
    """Returns the direction from the right shoulder to the left, or None if there are no arms."""
    joints, rest = (
        list(skeleton.GetJointsAttr().Get() or ()),
        skeleton.GetRestTransformsAttr().Get(),
    )
    ends = [joint.rpartition("/")[2].lower() for joint in joints]
    bones = [f"{side}_{bone}" for side in "lr" for bone in ("upperarm", "forearm")]
    if not rest or len(rest) != len(joints) or not set(bones) <= set(ends):
        return None
    topology = UsdSkel.Topology(joints)
    root = UsdGeom.XformCache().ComputeRelativeTransform(skeleton.GetPrim(), holder)[0]
    frames = UsdSkel.ConcatJointTransforms(topology, rest, root)
    left_arm, left_elbow, right_arm, right_elbow = (ends.index(bone) for bone in bones)
    places = [frame.ExtractTranslation() for frame in frames]
    left = (places[left_arm] - places[right_arm]).GetNormalized()
    for arm, elbow, outward in ((left_arm, left_elbow, left), (right_arm, right_elbow, -left)):
        swing = Gf.Rotation(places[elbow] - places[arm], Gf.Vec3d(0, 0, -1) + _ARM_SPREAD * outward)
        lowered = (frames[arm] * Gf.Matrix4d().SetRotate(swing)).SetTranslateOnly(places[arm])
        rest[arm] = lowered * frames[topology.GetParent(arm)].GetInverse()
    skeleton.GetRestTransformsAttr().Set(rest)
    UsdSkel.BindingAPI.Apply(skeleton.GetPrim()).CreateAnimationSourceRel().SetTargets([])
    return left
