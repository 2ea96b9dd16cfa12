"""USD scenes as users' tools write them."""

ROOM = [  # centre and size, in metres with z up
    ((0, 0, -0.05), (8, 6, 0.1)),
    *(((x, 0, 1), (0.2, 6, 2)) for x in (-3.9, 3.9)),
    *(((0, y, 1), (8, 0.2, 2)) for y in (-2.9, 2.9)),
    ((1.5, 0, 1), (0.2, 2.4, 2)),
]


def write_scene(path, unit=1.0, up="Z", floor=0.0, solid=True, meshes=False, boxes=ROOM):
    from pxr import Gf, Usd, UsdGeom, UsdPhysics

    stage = Usd.Stage.CreateInMemory()
    UsdGeom.SetStageMetersPerUnit(stage, unit)
    UsdGeom.SetStageUpAxis(stage, up)
    UsdPhysics.Scene.Define(stage, "/Physics").CreateGravityMagnitudeAttr(0.0)
    UsdGeom.Xform.Define(stage, "/Hall")
    for number, ((x, y, z), (dx, dy, dz)) in enumerate(boxes):
        z += floor
        centre, size = ((x, y, z), (dx, dy, dz)) if up == "Z" else ((x, z, -y), (dx, dz, dy))
        shape = (UsdGeom.Mesh if meshes else UsdGeom.Cube).Define(stage, f"/Hall/box_{number}")
        if meshes:
            shape.CreatePointsAttr([(i, j, k) for i in (-1, 1) for j in (-1, 1) for k in (-1, 1)])
            shape.CreateFaceVertexCountsAttr([4] * 6)
            faces = "0132 4675 0451 2376 0264 1573".replace(" ", "")
            shape.CreateFaceVertexIndicesAttr([int(corner) for corner in faces])
        shape.AddTranslateOp().Set(Gf.Vec3d(*centre) / unit)
        shape.AddScaleOp().Set(Gf.Vec3f(*size) / 2 / unit)
        if solid:
            UsdPhysics.CollisionAPI.Apply(shape.GetPrim())
    stage.GetRootLayer().Export(str(path))
    return path


def write_character(path):
    """Two metres tall, with its arms spread, facing -y as Isaac Sim's do."""
    from pxr import Gf, Usd, UsdGeom, UsdSkel

    stage = Usd.Stage.CreateInMemory()
    stage.SetDefaultPrim(UsdSkel.Root.Define(stage, "/Root").GetPrim())
    UsdSkel.Root.Get(stage, "/Root").CreateExtentAttr([(-1, -1, 0), (1, 1, 2)])
    UsdGeom.Cube.Define(stage, "/Root/skin").AddTranslateOp().Set((0, 0, 1))
    offsets = {
        "Hip": (0, 0, 1),
        "Hip/L_Upperarm": (0.2, 0, 0.6),
        "Hip/L_Upperarm/L_Forearm": (0.3, 0, 0),
        "Hip/R_Upperarm": (-0.2, 0, 0.6),
        "Hip/R_Upperarm/R_Forearm": (-0.3, 0, 0),
    }
    skeleton = UsdSkel.Skeleton.Define(stage, "/Root/bones")
    skeleton.CreateJointsAttr(list(offsets))
    skeleton.CreateRestTransformsAttr([Gf.Matrix4d().SetTranslate(at) for at in offsets.values()])
    stage.GetRootLayer().Export(str(path))
    return path
