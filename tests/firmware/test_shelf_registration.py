"""Shelves that a layout holds and the robots do not know, and how they come to know them."""

import pytest

from kachaka_isaac_sim.error_codes import ErrorCode, RobotError
from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.scene.files.bundle import decode_bundle
from kachaka_isaac_sim.scene.site import Location, LocationType
from kachaka_isaac_sim.testing.scenarios.steps import StepReader
from tests.frontends.grpc.maps import exported, import_bundle, import_image, saved, two_rooms
from tests.layouts import write_layout
from tests.rig import Rig, assert_near
from tests.served import HELD
from tests.sites import load, refusal

START = Pose(0.8, 0, 0)
CONTENTS = """\
robots: [{at: [0, 0, 0]}]
locations: [{id: L01, at: [0.8, 0, 0]}]
shelves:
  - {id: S09, at: [0.8, 0, 0], registered: false}
  - {id: S01, at: [2, 2, 0]}
parcels: [{id: P1, on: S09}]
"""


@pytest.fixture
def layout(tmp_path):
    return write_layout(tmp_path, CONTENTS)


def ids(items):
    return [each.id for each in items]


def test_an_unregistered_shelf_is_only_a_body(layout):
    rig = Rig(world=layout)
    memory = rig.base.memory
    assert (memory.knows_shelf("S01"), memory.knows_shelf("S09")) == (True, False)
    assert ids(memory.locations.value) == ["L01", "S01_home", "home"]
    assert_near(Pose(*rig.state()["shelves"]["S09"]), START)
    assert "S09" in rig.hardware.see_shelves()
    with pytest.raises(RobotError) as refused:
        rig.control("reset_shelf_pose", "S09")
    assert refused.value.code is ErrorCode.UNKNOWN_SHELF
    rig.control("reset_shelf_pose", "")
    rig.control("teleport", *START)
    assert rig.hardware.raise_pin() == "S09"


def test_remembering_an_unknown_shelf_changes_nothing(layout):
    memory, news = Rig(world=layout).base.memory, []
    memory.remembered.listen(news.append)
    before = memory.shelves.latest
    memory.remember_shelf_at("S09", START)
    assert (memory.shelves.latest, news) == (before, [])


def test_a_home_for_it_is_refused(tmp_path):
    more = "shelves: [{id: S09, at: [1, 0], home: [2, 0], registered: false}]"
    assert "has no home until a robot registers it" in refusal(write_layout(tmp_path, more))


def test_a_low_speed_for_it_is_refused(tmp_path):
    more = "shelves: [{id: S09, at: [1, 0], speed_mode: low, registered: false}]"
    assert "remove speed_mode" in refusal(write_layout(tmp_path, more))


def test_a_reset_puts_it_back_and_makes_it_unknown(layout):
    rig = Rig(world=layout)
    memory, taught = rig.base.memory, rig.base.memory.site()
    rig.control("fault", "shelf_moved", shelf="S09", to=(-2.0, 1.0, 0.0))
    rig.run(0.1)
    assert_near(rig.engine.pose_of("S09"), (-2, 1, 0))
    memory.register_shelf("S09", Pose(-2, -1, 0))
    rig.control("reset_shelf_pose", "S09")
    assert_near(rig.engine.pose_of("S09"), (-2, -1, 0))
    rig.control("reset")
    assert_near(rig.engine.pose_of("S09"), START)
    assert memory.site() == taught


def test_it_is_registered_once_and_its_home_takes_a_free_id(tmp_path):
    memory = Rig(world=write_layout(tmp_path, CONTENTS.replace("L01", "S09_home"))).base.memory
    memory.register_shelf("S09", START)
    memory.register_shelf("S09", Pose())
    memory.remember_shelf_at("S09", Pose(1, 1, 0))
    assert ids(memory.shelves.value) == ["S01", "S09"]
    assert memory.shelf("S09").size == memory.shelf("S01").size
    home = Location("S09_home2", "S09 home", START, LocationType.SHELF_HOME)
    assert memory.location(memory.shelf("S09").home_id) == home


@pytest.mark.parametrize("managed", [True, False])
def test_only_a_managed_fleet_shares_a_registration(layout, managed):
    rig = Rig(f"fleet.managed={str(managed).lower()}", world=layout, robots=2)
    other = rig.simulation.robots[1].base.memory
    rig.base.memory.register_shelf("S09", START)
    other.remember_shelf_at("S01", Pose(1, 1, 0))
    assert (other.knows_shelf("S09"), "S09_home" in ids(other.locations.value)) == (managed,) * 2
    assert rig.base.memory.location("S09_home").pose == START


def test_clients_see_it_and_it_outlasts_a_visit_to_another_map(serve, layout):
    served = serve("cameras.enabled=false", world=layout, pace=HELD)
    client, memory = served.client, served.robot.base.memory
    assert ids(client.get_shelves()) == ["S01"]
    served.runner.call(lambda: memory.register_shelf("S09", Pose(-2, -1, 0))).result()
    assert ids(client.get_shelves()) == ["S01", "S09"]
    assert import_bundle(served, exported(served, "site")).result.success

    assert client.switch_map(import_image(served, saved(two_rooms())).map_id).success
    assert ids(client.get_shelves()) == []
    assert ids(decode_bundle(exported(served, "site"), "").shelves) == ["S01", "S09"]
    assert client.switch_map("site").success
    assert ids(client.get_locations()).count("S09_home") == 1
    assert memory.shelf("S09").pose == START


def test_a_scenario_may_name_it_once_a_step_could_have_registered_it(layout):
    reader, deliver = StepReader(load(layout), False), {"move_shelf": ["S09", "L01"]}
    reader.fault({"fault": "shelf_moved", "shelf": "S09"})
    with pytest.raises(ValueError, match="S09"):
        reader.step(deliver)
    reader.step({"dock_any_shelf_with_registration": "L01"})
    reader.step(deliver)
