"""The whole robot on the stage. The rest of the suite runs it on the embedded engine."""

import dataclasses

import numpy as np
import pytest

from kachaka_isaac_sim.firmware.commands import model
from kachaka_isaac_sim.geometry import Pose, Rect
from kachaka_isaac_sim.scene.body import Kind
from kachaka_isaac_sim.scene.map_world import build_site_world
from kachaka_isaac_sim.scene.maps.occupancy import Cell
from tests.rig import STAGE_ENGINES, Rig, assert_near, assert_shelf_near


@pytest.fixture(params=STAGE_ENGINES)
def make(request):
    made = []

    def make(*settings, towing=False, **options):
        made.append((Rig.towing if towing else Rig)(*settings, engine=request.param, **options))
        return made[-1]

    yield make
    for rig in made:
        rig.engine.close()


def test_a_shelf_is_delivered_and_returned(make):
    rig = make()
    assert rig.do(model.MoveShelf("S01", "L01", undock_on_destination=True)) is None
    assert_shelf_near(rig.engine.pose_of("S01"), (0.5, 1.2, 1.5708))
    assert rig.do(model.ReturnShelf("S01")) is None
    assert_shelf_near(rig.engine.pose_of("S01"), (1.5, -1.3, 0))
    assert rig.do(model.ReturnHome()) is None
    assert rig.state()["charging"]
    assert rig.collisions == 0


@pytest.mark.parametrize("towing", [False, True])
def test_a_drop_pauses_it_at_top_speed_and_it_can_back_away(make, towing):
    rig = make(at=(-1.5, 0, 0), drops=[Rect.centred(1, 0, 0.4, 0.8)], towing=towing)
    assert rig.do(model.MoveForward(4.0, 0.5 if towing else 0.8)) == 10105
    rig.run(1)
    assert rig.errors == [21051, 21052]
    rig.control("press_power_button")
    rig.drive(-0.2, 0, 2)
    assert rig.pose.x < 0.4
    assert rig.base.safety.cliff.value.over == (False, False)
    assert rig.collisions == 0


def test_a_long_push_is_one_collision_and_the_next_is_another(make):
    rig, others = make("front_stop.enabled=false", at=(2.4, 0, 0)), []
    rig.hardware.collisions.collided.listen(lambda collision: others.append(collision.other))
    rig.drive(0.3, 0, 4)
    assert others == ["wall_east"]
    rig.drive(-0.3, 0, 1.5)
    rig.drive(0.3, 0, 3)
    assert rig.collisions == 2


def test_a_reset_while_towing_lets_the_shelf_go(make):
    rig = make()
    rig.start(model.MoveShelf("S01", "L01"))
    rig.run_until(lambda: rig.base.towing and rig.speed > 0.3)
    rig.control("reset")
    rig.run(1.5)
    assert_near(rig.pose, (0, 0, 0), 1e-3, 1e-3)
    rig.drive(0.3, 0, 2)
    assert rig.pose.x > 0.4
    assert_near(rig.engine.pose_of("S01"), (1.5, -1.3, 0), 1e-3, 1e-3)
    assert rig.do(model.MoveShelf("S01", "L01")) is None
    assert rig.collisions == 0


def test_the_ragged_walls_of_another_map_stop_rays_and_the_robot(make):
    rig = make("front_stop.enabled=false")
    site = rig.engine.world.ground.site
    cells = site.map.cells.copy()
    cells[20:200:2, 170:174] = cells[21:200:2, 170:175] = Cell.WALL  # from x = 1
    cells[2:8:2, ::2] = Cell.WALL
    site = dataclasses.replace(
        site, id="ragged", map=dataclasses.replace(site.map, cells=cells), shelves=()
    )
    world = build_site_world(site, rig.simulation.config, rig.engine.world.bodies_of(Kind.ROBOT))
    assert len(world.body("walls").parts) > 500
    rig.control("switch_map", world, "ragged", Pose(), keep_shelf=False)
    x, y = rig.scan_points()
    assert np.median(x[np.abs(y) < 0.3]) == pytest.approx(1.0, abs=0.005)
    rig.drive(0.3, 0, 5)
    assert rig.pose.x == pytest.approx(1 - 0.237, abs=0.01)
    assert rig.collisions == 1
