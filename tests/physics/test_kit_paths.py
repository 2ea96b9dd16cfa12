"""What only Isaac Sim's runtime asks of the engine and the stage, tried on PhysX and on USD."""

import contextlib
import dataclasses
from pathlib import Path

import numpy as np
import pytest

from kachaka_isaac_sim import InputError
from kachaka_isaac_sim.config.loading import load_config
from kachaka_isaac_sim.geometry import Pose, rotation_matrix
from kachaka_isaac_sim.physics.isaac.rays import nominal_scan
from kachaka_isaac_sim.physics.isaac.runtime import Column
from kachaka_isaac_sim.scene.body import Body, Kind
from kachaka_isaac_sim.scene.files.loading import load_world
from kachaka_isaac_sim.scene.maps.occupancy import Cell
from kachaka_isaac_sim.scene.models.furniture import furniture_parts
from kachaka_isaac_sim.scene.models.parcels import parcel_body
from kachaka_isaac_sim.scene.options import WorldOptions
from kachaka_isaac_sim.sim.simulation import Simulation
from kachaka_isaac_sim.systems.props import Props
from tests.physics.scenes import write_scene

pytestmark = pytest.mark.physx

CONFIG = load_config()
ROOM = load_world("room", CONFIG, WorldOptions())


def crate(name, x, height=0.4):
    return Body(name, Kind.FURNITURE, Pose(x, 0, 0.3), furniture_parts("box", (0.4, 0.4, height)))


def with_bodies(*more, without=""):
    kept = (body for body in ROOM.bodies if body.name != without)
    return dataclasses.replace(ROOM, bodies=(*kept, *more))


def written(path, world):
    from pxr import Usd

    from kachaka_isaac_sim.physics.isaac.stage.builder import write_stage

    path.parent.mkdir()
    write_stage(path, world, CONFIG)
    return Usd.Stage.Open(str(path))


def contents(stage):
    """All but the materials, of which an edit leaves the unused ones behind."""
    found = {}
    for prim in stage.Traverse():
        if not prim.GetPath().HasPrefix("/World/materials"):
            found[prim.GetPath()] = prim.GetTypeName(), prim.GetAppliedSchemas()
            found |= {each.GetPath(): str(each.Get()) for each in prim.GetAuthoredAttributes()}
            for tie in prim.GetAuthoredRelationships():
                found[tie.GetPath()] = set(tie.GetTargets())
                assert all(map(stage.GetObjectAtPath, tie.GetTargets())), tie
    return found


@contextlib.contextmanager
def running(world=ROOM, **methods):
    """On bare PhysX, with some of its runtime's methods replaced."""
    from kachaka_isaac_sim.physics.isaac.bare import BarePhysx
    from kachaka_isaac_sim.physics.isaac.engine import StageEngine

    runtime = type("Runtime", (BarePhysx,), methods)(CONFIG)
    with contextlib.closing(StageEngine(runtime, world, CONFIG)) as engine:
        yield engine, runtime


def test_an_edited_stage_is_the_one_that_would_have_been_written(tmp_path):
    from kachaka_isaac_sim.physics.isaac.stage.edits import edit_stage

    stage, before = written(tmp_path / "live" / "stage.usda", ROOM), ROOM
    placed, moved = with_bodies(crate("箱", 1)), with_bodies(crate("箱", 2))
    for number, after in enumerate((placed, moved, with_bodies(without="sofa"), ROOM)):
        assert edit_stage(stage, before, after, CONFIG)
        assert contents(stage) == contents(written(tmp_path / f"{number}" / "stage.usda", after))
        before = after

    parcel, sill = parcel_body("P1", (0.2, 0.2, 0.2), 1, Pose(1, 1)), crate("sill", 1, 0.003)
    untouched = contents(stage)
    for after in (with_bodies(parcel), with_bodies(sill), with_bodies(without="S01")):
        assert not edit_stage(stage, ROOM, after, CONFIG)
    assert contents(stage) == untouched


def test_a_runtime_that_can_edit_is_not_opened_again():
    with running(edit=lambda *_: True) as (engine, runtime):
        simulation, runtime.open = Simulation(CONFIG, engine, 0), None
        simulation.apply(Props.place_box("crate", 1, 0))
        simulation.advance()
        assert engine.pose_of("crate") == (1, 0, 0)
        engine.load(ROOM)
        assert engine.world is ROOM


def test_a_window_is_told_where_walkers_and_doors_are():
    seen = []

    def show(_, world, placement):
        seen.append({name: placement(name).planar for name in ("person_1", "store")})

    with running(load_world("office", CONFIG, WorldOptions()), show=show) as (engine, _):
        engine.step()
        engine.move({"person_1": Pose(2, 6.4, 0), "store": Pose(14, 7.5, 0)})
        engine.step()
    assert [each["person_1"].x for each in seen] == pytest.approx([1.6, 2])
    assert [each["store"].x for each in seen] == pytest.approx([13.5, 14])


def test_a_batched_scan_is_used_only_while_single_rays_bear_it_out():
    (starts, directions), origin = nominal_scan(CONFIG), np.array(CONFIG.lidar.position)
    with running() as (engine, runtime):
        for _ in range(60):
            engine.step()
        pose, cast, single = runtime.read(Column.ROBOT_POSE)[0].tolist(), runtime.cast_ray, []
        turn = rotation_matrix(pose[3:])
        rays = zip(
            (starts @ turn.T + pose[:3]).tolist(), (directions @ turn.T).tolist(), strict=True
        )
        batch = np.array([cast(start, direction, 10) for start, direction in rays])

        def scan():
            single.clear()
            return engine.chassis("robot_1").cast_rays(origin, directions, 10)

        runtime.cast_ray = lambda *ray: single.append(ray) or cast(*ray)
        one_by_one, runtime.last_scan = scan(), lambda _: batch
        assert len(single) == len(directions) > 300
        assert scan() == pytest.approx(one_by_one, abs=1e-3)
        assert len(single) == 8

        engine.teleport("robot_1", Pose(0.5, 0, 0))
        assert one_by_one.max() - scan().max() > 0.3
        assert len(single) > len(directions)


def test_a_scene_of_isaac_sims_is_found_under_its_asset_root_and_is_lit(tmp_path):
    from pxr import UsdGeom

    from kachaka_isaac_sim.physics.isaac.bare import BarePhysx
    from kachaka_isaac_sim.physics.isaac.survey import survey

    runtime, name = BarePhysx(CONFIG), Path("isaac:office")
    with pytest.raises(InputError, match="asset server does not answer"):
        survey(runtime, name, CONFIG, (0, 0))
    (folder := tmp_path / "Isaac/Environments/Office").mkdir(parents=True)
    write_scene(folder / "office.usd")
    runtime.asset_root = lambda: str(tmp_path)
    scene, occupancy = survey(runtime, name, CONFIG, (0, 0))
    assert (occupancy.cells == Cell.WALL).sum() > 500

    stage = written(tmp_path / "with" / "stage.usda", dataclasses.replace(ROOM, scene=scene))
    in_the_way = ("/World/scene", "/World/bodies/ceiling/look")
    shapes = [prim for prim in stage.Traverse() if prim.IsA(UsdGeom.Gprim)]
    shapes = [prim for prim in shapes if str(prim.GetPath()).startswith(in_the_way)]
    assert len(shapes) > 5
    assert all(prim.GetAttribute("primvars:doNotCastShadows").Get() for prim in shapes)


@pytest.mark.parametrize("rate", [210, 420, 840])
def test_the_stage_holds_the_physics_rate_itself(tmp_path, rate):
    from pxr import Usd

    from kachaka_isaac_sim.physics.isaac.stage.builder import write_stage

    write_stage(tmp_path / "a.usda", ROOM, load_config(settings=[f"clock.physics_rate={rate}"]))
    stage = Usd.Stage.Open(str(tmp_path / "a.usda"))
    attribute = stage.GetAttributeAtPath("/World/physics/scene.physxScene:timeStepsPerSecond")
    assert attribute.Get() == rate
