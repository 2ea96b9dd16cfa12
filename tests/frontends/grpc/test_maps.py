import contextlib
import functools
import types

import pytest
from kachaka_api import KachakaApiClient, pb2
from PIL import Image, ImageDraw

from tests.driver import ON_CHARGER, after, call_control, failure
from tests.frontends.grpc.images import pixels_of
from tests.frontends.grpc.maps import exported, import_bundle, import_image, saved, two_rooms
from tests.layouts import write_layout
from tests.poses import assert_near, assert_shelf_near
from tests.process import started


@pytest.fixture
def restart():
    """Starts the command line's server, which keeps its maps, in place of the one before."""
    with contextlib.ExitStack() as stack:

        def start():
            stack.close()
            _, address = stack.enter_context(started("--realtime", "auto", "--no-cameras"))
            client = KachakaApiClient(address)
            state = functools.partial(call_control, address, "State")
            return types.SimpleNamespace(client=client, stub=client.stub, state=state)

        yield start


def test_an_export_imports_whole_survives_a_restart_and_can_be_worked_in(
    restart, tmp_path, data_dir
):
    sim = restart()
    client = sim.client
    assert client.move_shelf("S01", "L01").success
    assert client.undock_shelf().success
    png, locations, shelves = client.get_png_map(), client.get_locations(), client.get_shelves()
    listing = sim.stub.GetMapList.future(after(sim.stub.GetMapList(pb2.GetRequest())))
    assert client.export_map(client.get_current_map_id(), tmp_path / "room.kmap").success
    result, map_id = client.import_map(tmp_path / "room.kmap", chunk_size=500)
    assert result.success
    assert [entry.id for entry in listing.result().map_list_entries] == ["room", map_id]
    assert [path.name for path in (data_dir / "maps").iterdir()] == [f"{map_id}.json"]

    sim = restart()
    client = sim.client
    assert [(e.id, e.name) for e in client.get_map_list()] == [("room", "Room"), (map_id, "Room")]
    assert client.load_map_preview(map_id) == client.load_map_preview("room") == png
    assert exported(sim, map_id) == (tmp_path / "room.kmap").read_bytes()
    assert client.switch_map(map_id).success
    assert client.get_current_map_id() == map_id
    assert (client.get_png_map(), client.get_locations(), client.get_shelves()) == (
        png,
        locations,
        shelves,
    )
    assert sim.state()["charging"]
    assert_shelf_near(sim.state()["shelves"]["S01"], (0.5, 1.2, 1.5708))
    assert client.return_shelf("S01").success
    assert client.return_home().success
    assert sim.state()["collisions"] == 0


@pytest.mark.parametrize("kind", ["PNG", "BMP", "PPM", "JPEG"])
def test_an_image_becomes_the_physical_world(simulate, kind):
    sim = simulate(realtime="max")
    client = sim.client
    map_id = import_image(sim, saved(two_rooms(), kind)).map_id
    assert client.switch_map(map_id).success
    assert [location.id for location in client.get_locations()] == ["home"]
    assert (list(client.get_shelves()), sim.state()["shelves"]) == ([], {})
    assert_near(sim.state()["pose"], (0.5, 1, 0))
    assert failure(client.move_forward(5)) == -9
    assert sim.state()["pose"][0] == pytest.approx(4 - 0.237 - 0.03, abs=0.01)
    assert pixels_of(client.get_tof_camera_ros_image()).max() < 400
    assert client.move_to_pose(6, 1, 0).success
    assert client.return_home().success
    assert sim.state()["collisions"] == 0


def test_switching_back_and_resetting_bring_the_room_back(simulate):
    sim = simulate()
    client, room = sim.client, sim.client.get_front_camera_ros_image().data
    map_id = import_image(sim, saved(two_rooms())).map_id
    client.lock(100, wait_for_completion=False)
    assert client.switch_map(map_id, pose={"x": 6, "y": 2, "theta": 1}).success
    assert failure(client.get_last_command_result()[0]) == 10001
    assert_near(sim.state()["pose"], (6, 2, 1))
    assert_near(sim.believed_pose, (6, 2, 1))
    assert client.get_front_camera_ros_image().data != room
    assert client.switch_map("room").success
    assert_near(sim.state()["pose"], ON_CHARGER)
    client.switch_map(map_id)
    sim.reset()
    assert (client.get_current_map_id(), len(client.get_map_list())) == ("room", 2)
    assert client.get_front_camera_ros_image().data == room


def test_switching_to_the_present_map_moves_only_the_belief(simulate):
    sim = simulate()
    assert sim.client.switch_map("room").success
    assert_near(sim.believed_pose, ON_CHARGER)
    assert_near(sim.state()["pose"], (0, 0, 0))


def test_a_docked_shelf_comes_along_if_asked_and_known_there(simulate):
    sim = simulate(realtime="max")
    client, pose = sim.client, {"x": -1, "y": 0, "theta": 1}
    twin = import_bundle(sim, exported(sim)).map_id
    bare = import_image(sim, saved(two_rooms())).map_id
    client.move_shelf("S01", "L01")
    assert failure(client.switch_map(bare, inherit_docking_state_and_docked_shelf=True)) == 10250
    assert client.switch_map(twin, pose=pose, inherit_docking_state_and_docked_shelf=True).success
    assert client.move_forward(0.3).success
    assert_shelf_near(sim.state()["shelves"]["S01"], sim.state()["pose"])
    assert client.switch_map("room", pose=pose).success
    assert client.get_moving_shelf_id() == ""


def test_a_shelf_that_comes_along_keeps_its_parcels(simulate, tmp_path):
    text = """
robots: [{at: [-2, 0, 0]}]
locations: [{id: L01, at: [1, -1, 0]}]
shelves: [{id: S01, at: [0, -1, 0]}]
parcels: [{id: carried, on: S01}, {id: delivered, on: S01}]
"""
    sim = simulate(world=write_layout(tmp_path, text), realtime="max")
    client, pose = sim.client, {"x": -1, "y": 0, "theta": 1}
    first = client.get_current_map_id()
    twin = import_bundle(sim, exported(sim, first)).map_id
    client.move_shelf("S01", "L01")
    call_control(sim.address, "Remove", name="delivered")
    call_control(sim.address, "AddParcel", name="left", at=[2, 2])
    for map_id in (twin, first):
        switch = client.switch_map(map_id, pose=pose, inherit_docking_state_and_docked_shelf=True)
        assert switch.success
        assert client.move_forward(0.3).success
        state = sim.state()
        assert state["parcels"] == {"carried": pytest.approx([*state["pose"][:2], 0.79], abs=0.02)}


def test_a_switch_into_a_wall_changes_nothing(simulate):
    sim = simulate()
    map_id, before = import_image(sim, saved(two_rooms())).map_id, sim.state()
    for x, code in ((4, -5), (99, -5), (float("nan"), -1)):
        assert failure(sim.client.switch_map(map_id, pose={"x": x, "y": 1, "theta": 0})) == code
    assert (sim.state(), sim.client.get_current_map_id()) == (before, "room")


def test_an_export_fails_while_the_robot_moves(simulate, tmp_path):
    client = simulate().client
    client.move_forward(1, wait_for_completion=False)
    assert failure(client.export_map("room", tmp_path / "map")) == 12117


def test_set_robot_pose_moves_the_belief_and_localize_mends_it(simulate):
    sim = simulate(realtime="max")
    client = sim.client
    assert failure(client.set_robot_pose({"x": float("inf"), "y": 0, "theta": 0})) == -1
    assert client.set_robot_pose({"x": 0.3, "y": 0, "theta": 0}).success
    assert_near(sim.believed_pose, (0.3, 0, 0))
    assert_near(sim.state()["pose"], (0, 0, 0))
    assert client.move_to_pose(1, 0, 0).success
    assert_near(sim.state()["pose"], (0.7, 0, 0))
    assert client.localize().success
    assert_near(sim.believed_pose, (0.7, 0, 0))


def test_the_navigator_widens_its_search_for_a_long_detour(simulate):
    sim, image = simulate(realtime="max"), Image.new("L", (400, 100), 255)
    ImageDraw.Draw(image).rectangle((0, 49, 300, 50), fill=0)  # 15 m of wall
    assert sim.client.switch_map(import_image(sim, saved(image)).map_id).success
    assert sim.client.move_to_pose(1, 4, 0).success
    assert_near(sim.state()["pose"], (1, 4, 0))
