"""Small steps of authoring that every part of the stage shares."""

from typing import Any

from pxr import Gf, Sdf, UsdGeom, Vt

from kachaka_isaac_sim.geometry import Placed, Vector3, quaternion_from_rpy
from kachaka_isaac_sim.scene.body import Part
from kachaka_isaac_sim.scene.models.mesh import Mesh

_TYPES = {
    bool: Sdf.ValueTypeNames.Bool,
    float: Sdf.ValueTypeNames.Float,
    int: Sdf.ValueTypeNames.Int,
    str: Sdf.ValueTypeNames.Token,
}


def rotation(rpy: Vector3) -> Any:
    x, y, z, w = quaternion_from_rpy(*rpy)
    return Gf.Quatd(w, x, y, z)


def place(prim: Any, at: Vector3, turn: Any = None, scale: Vector3 = (1.0, 1.0, 1.0)) -> None:
    """With the three operations, in the order, that Isaac Sim's own tools expect."""
    xform, double = UsdGeom.Xformable(prim), UsdGeom.XformOp.PrecisionDouble
    xform.ClearXformOpOrder()
    xform.AddTranslateOp(double).Set(Gf.Vec3d(*at))
    xform.AddOrientOp(double).Set(Gf.Quatd(1) if turn is None else turn)
    xform.AddScaleOp(double).Set(Gf.Vec3d(*scale))


def stand(prim: Any, placed: Placed) -> None:
    x, y, z, w = placed.orientation
    place(prim, placed.position, Gf.Quatd(w, x, y, z))


def apply_physx(prim: Any, schema: str, space: str, **values: bool | float | str) -> None:
    """By name, as `usd-core` does not know NVIDIA's schemas. `space` prefixes the attributes."""
    prim.AddAppliedSchema(schema)
    for name, value in values.items():
        prim.CreateAttribute(f"{space}:{name}", _TYPES[type(value)], custom=False).Set(value)


def define_part(stage: Any, path: str, part: Part) -> Any:
    x, y, z = (extent / 2 for extent in part.size)
    scale, reach = (1.0, 1.0, 1.0), (x, y, z)
    if part.shape in ("box", "ellipsoid"):
        # Left at their default size of 2, the only one for which PhysX is known to scale rightly.
        kind = UsdGeom.Cube if part.shape == "box" else UsdGeom.Sphere
        shape, scale, reach = kind.Define(stage, path), reach, scale
    elif part.shape == "sphere":
        shape = UsdGeom.Sphere.Define(stage, path)
        shape.CreateRadiusAttr(x)
    else:
        capsule = part.shape == "capsule"
        shape = (UsdGeom.Capsule if capsule else UsdGeom.Cylinder).Define(stage, path)
        shape.CreateRadiusAttr(x)
        shape.CreateHeightAttr(2 * (z - x if capsule else z))
    shape.CreateExtentAttr([-Gf.Vec3f(*reach), Gf.Vec3f(*reach)])
    place(shape.GetPrim(), part.centre, rotation(part.rpy), scale)
    return shape.GetPrim()


def define_mesh(stage: Any, path: str, mesh: Mesh) -> Any:
    shape = UsdGeom.Mesh.Define(stage, path)
    points = Vt.Vec3fArray.FromNumpy(mesh.points)
    shape.CreatePointsAttr(points)
    shape.CreateExtentAttr(UsdGeom.PointBased.ComputeExtent(points))
    shape.CreateFaceVertexCountsAttr(Vt.IntArray([3] * len(mesh.triangles)))
    shape.CreateFaceVertexIndicesAttr(Vt.IntArray.FromNumpy(mesh.triangles.ravel()))
    shape.CreateSubdivisionSchemeAttr(UsdGeom.Tokens.none)
    return shape.GetPrim()
