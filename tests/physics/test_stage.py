"""What the stage holds, read back with USD itself."""

import math

import numpy as np
import pytest

from kachaka_isaac_sim.config.loading import load_config
from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.physics.engine import Shot
from kachaka_isaac_sim.physics.isaac.paths import StagePaths
from kachaka_isaac_sim.scene.options import WorldOptions
from kachaka_isaac_sim.scene.room import build_room
from tests.cells import write_cell
from tests.physics.scenes import ROOM, write_character, write_scene
from tests.process import run

pytestmark = pytest.mark.physx

ROBOT = "/World/bodies/robot_1/base"


def opened(path):
    from pxr import Usd

    return Usd.Stage.Open(str(path))


def built(tmp_path, config, characters=(), **options):
    from kachaka_isaac_sim.physics.isaac.stage.builder import write_stage

    world = build_room(config, WorldOptions(**options))
    write_stage(tmp_path / "stage.usda", world, config, characters)
    return opened(tmp_path / "stage.usda"), world


def test_a_sorting_cell_has_its_belts_its_drives_and_its_cameras(tmp_path):
    from pxr import UsdGeom, UsdPhysics

    world = write_cell(tmp_path, at=(1, 2, math.pi / 2))
    assert run("export-usd", tmp_path / "cell.usda", "--world", world).returncode == 0
    stage = opened(tmp_path / "cell.usda")
    infeed = stage.GetPrimAtPath("/World/bodies/cell_infeed")
    assert tuple(infeed.GetAttribute("physxSurfaceVelocity:surfaceVelocity").Get()) == (1, 0, 0)
    plow = UsdPhysics.RevoluteJoint.Get(stage, "/World/joints/cell_plow")
    assert plow.GetUpperLimitAttr().Get() == pytest.approx(35)
    eyes = [
        p
        for p in stage.GetPrimAtPath("/World/bodies/cell/look").GetChildren()
        if p.IsA(UsdGeom.Camera)
    ]
    middle = np.mean([world_place(stage, eye.GetPath()) for eye in eyes], axis=0)
    assert (len(eyes), *middle[:2]) == pytest.approx((6, 1, 3.85))


def world_place(stage, path):
    from pxr import UsdGeom

    return tuple(UsdGeom.XformCache().GetLocalToWorldTransform(stage.GetPrimAtPath(path))[3])[:3]


@pytest.mark.parametrize("name", ["room.usd", "部屋 1.usda", "room.usdz"])
def test_an_export_passes_usds_validators_after_it_is_moved(tmp_path, name):
    from pxr import UsdValidation

    (tmp_path / "here").mkdir()
    done = run("export-usd", tmp_path / "here" / name, "--drop", "1", "0", "0.4", "0.8")
    assert (done.returncode, done.stderr) == (0, "")
    stage = opened((tmp_path / "here").rename(tmp_path / "there") / name)
    validators = UsdValidation.ValidationRegistry().GetOrLoadAllValidators()
    assert len(validators) > 20
    errors = UsdValidation.ValidationContext(validators).Validate(stage)
    assert [error.GetErrorAsString() for error in errors] == []
    assert stage.GetPrimAtPath("/World/floor/look/pit")


def test_an_export_can_hold_a_scene_but_not_replace_it(tmp_path):
    scene = write_scene(tmp_path / "hall.usda")
    assert run("export-usd", tmp_path / "out.usda", "--world", scene).returncode == 0
    stage = opened(tmp_path / "out.usda")
    assert stage.GetPrimAtPath("/World/scene/Hall/box_5")
    before = scene.read_bytes()
    assert "the scene is made of that file" in run("export-usd", scene, "--world", scene).stderr
    assert scene.read_bytes() == before


def test_a_scene_keeps_its_materials_and_its_helpers_stay_hollow(tmp_path):
    from pxr import UsdGeom, UsdPhysics, UsdShade

    source = opened(write_scene(tmp_path / "hall.usda", solid=False))
    paint = UsdShade.Material.Define(source, "/Looks/paint")
    UsdShade.MaterialBindingAPI.Apply(source.GetPrimAtPath("/Hall/box_0")).Bind(paint)
    UsdGeom.Cube.Define(source, "/Hall/helper").MakeInvisible()
    source.Save()
    assert run("export-usd", tmp_path / "out.usda", "--world", tmp_path / "hall.usda").stderr == ""
    stage = opened(tmp_path / "out.usda")
    floor = UsdShade.MaterialBindingAPI(stage.GetPrimAtPath("/World/scene/Hall/box_0"))
    assert floor.ComputeBoundMaterial()[0].GetPath() == "/World/scene/Looks/paint"
    assert not stage.GetPrimAtPath("/World/scene/Hall/helper").HasAPI(UsdPhysics.CollisionAPI)


@pytest.mark.parametrize("ground", [[], [((0, 0, -0.05), (30, 30, 0.1))]])
def test_the_robot_starts_indoors_and_on_the_floor(tmp_path, ground):
    boxes = [*ROOM, ((14, 14, 1), (0.2, 0.2, 2)), *ground]
    run(
        "export-usd",
        tmp_path / "out.usda",
        "--world",
        write_scene(tmp_path / "a.usda", boxes=boxes),
    )
    stage = opened(tmp_path / "out.usda")
    for path in (ROBOT, "/World/bodies/charger"):
        assert (np.abs(world_place(stage, path)[:2]) < (3.8, 2.8)).all()


def test_bodies_are_labelled_and_lit(tmp_path):
    stage, _ = built(tmp_path, load_config(settings=["cameras.dome_light=0.5"]))
    for body, label in (("S01", "shelf"), ("person_2", "person"), ("charger", "charger")):
        look = stage.GetPrimAtPath(f"/World/bodies/{body}/look")
        assert list(look.GetAttribute("semantics:labels:class").Get()) == [label]
    assert stage.GetAttributeAtPath("/World/dome_light.inputs:intensity").Get() == 500
    assert world_place(stage, f"{ROBOT}/look/front_torch")[0] > 0.237
    assert world_place(stage, f"{ROBOT}/look/back_torch")[0] < -0.15


@pytest.mark.parametrize("profile", ["spec", "measured"])
@pytest.mark.parametrize("name", ["front", "back", "tof"])
def test_a_usd_camera_projects_as_its_camera_info_says(tmp_path, profile, name):
    from pxr import Gf, UsdGeom

    config = load_config(profile=profile)
    camera, (stage, _) = getattr(config.cameras, name), built(tmp_path, config)
    frustum = UsdGeom.Camera.Get(stage, f"{ROBOT}/look/{name}_camera").GetCamera().frustum
    to_image = frustum.ComputeViewMatrix() * frustum.ComputeProjectionMatrix()
    level, way = math.cos(camera.tilt), math.cos(camera.heading)
    ahead, right = np.array([way * level, 0, math.sin(camera.tilt)]), np.array([0, -way, 0])
    point = camera.position + 2 * ahead + 0.6 * right + 0.4 * np.cross(ahead, right)
    x, y, _ = to_image.Transform(Gf.Vec3d(*point))
    pixel = np.array([1 + x, 1 - y]) / 2 * camera.size - 0.5
    assert pixel == pytest.approx(np.multiply(camera.focal, (0.3, 0.2)) + camera.centre, abs=0.01)
    hull = Gf.BBox3d(Gf.Range3d((-0.151, -0.12, 0.012), (0.24, 0.12, 0.113)))
    assert not frustum.Intersects(hull)
    assert frustum.nearFar.min < 0.08


def test_a_shot_is_set_up_without_moving_a_body(tmp_path):
    from kachaka_isaac_sim.physics.isaac.stage.cameras import CameraStage

    config = load_config()
    stage, world = built(tmp_path, config)
    studio, shelf = CameraStage(stage, world, config), "/World/bodies/S01"
    shot = Shot("robot_1", config.cameras.back, {"robot_1": Pose(1, 0, 0), "S01": Pose(0, 2, 0)})
    assert studio.arrange(shot, torch=1.0)
    assert not studio.arrange(shot, torch=None)
    assert world_place(stage, studio.camera_path(shot)) == pytest.approx((0.86, 0, 0.07))
    assert world_place(stage, f"{shelf}/look") == pytest.approx((0, 2, 0))
    assert world_place(stage, shelf) == pytest.approx((1.5, -1.3, 0))
    assert stage.GetAttributeAtPath(f"{ROBOT}/look/back_torch.inputs:intensity").Get() > 0
    assert studio.show({"S01": Pose(1, 1, 0), "sofa": Pose()})
    assert world_place(stage, f"{shelf}/look") == pytest.approx((1, 1, 0))

    prims = {0: "INVALID", "7": f"{shelf}/look/carton", 4_000_000_000: "/World/floor/look/floor"}
    bodies = studio.body_indices(np.array([[7, 0], [4_000_000_000, 9]], np.uint32), prims)
    assert bodies.tolist() == [[world.bodies.index(world.body("S01")), -1], [-1, -1]]


def test_a_person_wears_a_character_that_loads_and_stays_a_mannequin_otherwise(tmp_path):
    from pxr import UsdGeom, UsdSkel

    hollow = write_scene(tmp_path / "no_skeleton.usda")
    characters = [write_character(tmp_path / "doctor.usda"), tmp_path / "gone.usd", hollow]
    people = [Pose(1, 0, 0), Pose(-1, 0, 0), Pose(-1, 1, 0)]
    stage, _ = built(tmp_path, load_config(), [*map(str, characters)], people=people)
    looks = [stage.GetPrimAtPath(f"/World/bodies/person_{n}/look") for n in (1, 2, 3)]
    assert [child.GetName() for child in looks[0].GetChildren()] == ["character"]
    assert all(
        len(look.GetChildren()) > 10 and not look.GetChild("character") for look in looks[1:]
    )
    bones = UsdSkel.Skeleton(looks[0].GetPrimAtPath("character/figure/bones"))
    frames = UsdSkel.Cache().GetSkelQuery(bones).ComputeJointWorldTransforms(UsdGeom.XformCache())
    shoulder, elbow = (frame.ExtractTranslation() for frame in frames[1:3])
    assert tuple(shoulder) == pytest.approx((1, 0.17, 1.36), abs=1e-3)
    assert tuple(elbow) == pytest.approx((1, 0.208, 1.108), abs=1e-3)


def test_any_id_gets_a_prim_of_its_own():
    import dataclasses

    from pxr import Sdf

    world, names = build_room(load_config(), WorldOptions()), ("棚A", "机A", "_A", "1 a")
    bodies = tuple(dataclasses.replace(world.body("S01"), name=name) for name in names)
    paths = StagePaths(dataclasses.replace(world, bodies=bodies))
    assert all(Sdf.Path.IsValidPathString(paths.look(name)) for name in names)
    assert [paths.body_index(paths.look(name)) for name in names] == [0, 1, 2, 3]
