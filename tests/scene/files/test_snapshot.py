import dataclasses
import re
import socket

import numpy as np
import pytest
from kachaka_api import pb2

from kachaka_isaac_sim.config.loading import load_config
from kachaka_isaac_sim.firmware.commands import model
from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.scene.files.bundle import decode_bundle, encode_bundle
from kachaka_isaac_sim.scene.map_world import cleaned
from kachaka_isaac_sim.scene.maps.occupancy import Cell
from tests.process import assert_refused, run
from tests.rig import Rig, assert_near, assert_shelf_near
from tests.sites import SHARED, load, messy_flat, needs_shared, refusal, write_replies


def tour(rig, stops, shelf, destination, unreachable):
    memory = rig.base.memory
    for stop in stops:
        goal = memory.location(stop).pose if isinstance(stop, str) else stop
        assert rig.do(model.MoveToPose(*goal)) is None
        assert_near(rig.pose, goal)
    for command in unreachable:
        assert rig.do(command) == 19001
    assert rig.do(model.MoveShelf(shelf, destination)) is None
    assert_shelf_near(rig.engine.pose_of(shelf), memory.location(destination).pose)
    assert rig.do(model.ReturnShelf(shelf)) is None
    assert_shelf_near(rig.engine.pose_of(shelf), memory.location(f"{shelf}_home").pose)
    assert rig.do(model.ReturnHome()) is None
    assert (rig.state()["charging"], rig.collisions) == (True, 0)


@needs_shared
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.slow
def test_a_tour_of_the_real_apartment(seed):
    rig = Rig(world=SHARED / "apartment", profile="measured", seed=seed)
    stops = ["L46", "L67", "L74", (-4.0, 1.3, 0), (-2.2, 1.4, 3.14)]  # the fourth is beyond S03
    tour(rig, stops, "S02", "L67", [model.MoveToLocation("L64")])


def test_a_tour_of_a_messy_flat(tmp_path):
    rig = Rig(world=write_replies(tmp_path, messy_flat()), profile="measured")
    # S02 stands in the only doorway: the robot passes under it, but a shelf does not.
    blocked = [model.MoveToLocation("L03"), model.MoveShelf("S01", "L09")]
    tour(rig, ["L07", "L09", (2.4, 3.0, 0.0)], "S01", "L07", blocked)


def test_legs_and_the_charger_are_erased_but_specks_stay(tmp_path):
    world = load(write_replies(tmp_path, messy_flat()))
    assert world.ground.site.map.cells[15, 47] == Cell.WALL
    assert (
        world.ground.floor_plan.cells[15, 47] == world.ground.floor_plan.cells[50, 13] == Cell.FREE
    )
    assert (
        world.ground.floor_plan.cells[50, 40] == world.ground.floor_plan.cells[22, 100] == Cell.WALL
    )


def test_a_snapshot_of_our_own_server_gives_the_same_site(serve, tmp_path):
    first = serve(world=write_replies(tmp_path / "flat", messy_flat()))
    assert first.client.move_shelf("S01", "L07").success
    assert first.client.undock_shelf().success
    requests, folder = [], tmp_path / "私の 家"
    first.simulation.requested.listen(requests.append)
    assert run("snapshot", first.address, folder).returncode == 0
    assert requests == []
    assert_refused(run("snapshot", first.address, folder), "add --force")
    assert run("snapshot", first.address, folder, "--force").returncode == 0

    second = serve(world=folder)
    for rpc in ("GetPngMap", "GetLocations", "GetShelves"):
        replies = [getattr(served.stub, rpc)(pb2.GetRequest()) for served in (first, second)]
        for reply in replies:
            reply.ClearField("metadata")
        assert replies[0] == replies[1]
    assert second.client.get_default_location_id() == "L07"
    assert second.client.get_locations()[3].undock_shelf_aligning_to_wall
    wagon = second.client.get_shelves()[1]
    assert (wagon.name, wagon.recognizable_names[0].name, wagon.appearance) == (
        "ワゴン",
        "わごん",
        3,
    )
    assert_near(second.state()["pose"], first.state()["pose"])
    assert_shelf_near(second.state()["shelves"]["S01"], (1.5, 3.0, 0))


def test_an_export_keeps_what_a_snapshot_holds(tmp_path):
    site = load(write_replies(tmp_path, messy_flat())).ground.site
    again = decode_bundle(encode_bundle(site), "again")
    assert (again.locations, again.shelves) == (site.locations, site.shelves)


def test_a_robot_that_does_not_answer_leaves_no_folder(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        done = run("snapshot", f"127.0.0.1:{closed.getsockname()[1]}", tmp_path / "new")
    assert_refused(done, "no robot at 127.0.0.1")
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_snake_case_with_a_bom_and_crlf_reads_the_same(tmp_path, encoding):
    clean = load(write_replies(tmp_path, messy_flat()))
    for file in tmp_path.glob("*.json"):
        text = re.sub(
            r'"\w+":',
            lambda key: re.sub("([A-Z])", r"_\1", key[0]).lower(),
            file.read_text("utf-8"),
        )
        file.write_text(text, encoding, newline="\r\n")
    saved = load(tmp_path)
    assert (saved.ground.site.locations, saved.ground.site.shelves) == (
        clean.ground.site.locations,
        clean.ground.site.shelves,
    )
    assert saved.bodies == clean.bodies


def test_the_map_alone_is_enough(tmp_path):
    rig = Rig(world=write_replies(tmp_path, {"pngMap.json": messy_flat()["pngMap.json"]}))
    assert rig.do(model.ReturnHome()) is None
    assert (rig.state()["charging"], rig.collisions) == (True, 0)


def test_stale_poses_are_mended_with_a_warning(tmp_path, caplog):
    replies = messy_flat()
    replies["shelves.json"]["shelves"][1]["pose"] = {"x": 2.0, "y": 0.8}
    replies["pose.json"]["pose"] = {"x": 3.0, "y": 1.0}
    world = load(write_replies(tmp_path, replies))
    assert (world.body("S02").pose, world.body("robot_1").pose) == ((5, 3.2, 0), (0.25, 2, 0))
    assert "S02 is in S01" in caplog.text
    assert "is inside walls" in caplog.text


@pytest.mark.parametrize(
    ("file", "change", "words"),
    [
        (
            "shelves",
            {"pose": {"x": 3.0, "y": 1.0}},
            "shelves.json: shelves[1]: S02 at (3, 1) is in a wall",
        ),
        (
            "shelves",
            {"pose": {"x": 30.0}},
            "shelves.json: shelves[1]: S02 at (30, 0) is off the map",
        ),
        ("shelves", {"id": "L07"}, "shelves.json: shelves[1]: the id 'L07' is used twice"),
        ("locations", {"id": ""}, "locations.json: locations[1].id must have"),
        (
            "locations",
            {"colour": 1},
            'no field named "colour" at "GetLocationsResponse.locations[1]"',
        ),
        ("locations", {"pose": {"x": "NaN"}}, "locations.json: locations[1].pose: each number"),
    ],
)
def test_a_bad_entry_is_named_with_its_file_and_place(tmp_path, file, change, words):
    replies = messy_flat()
    replies[f"{file}.json"][file][1].update(change)
    assert words in refusal(write_replies(tmp_path, replies))


def test_bad_files_are_named(tmp_path):
    assert "it has no pngMap.json" in refusal(tmp_path)
    write_replies(tmp_path, messy_flat())
    assert "name the snapshot's folder" in refusal(tmp_path / "pose.json")
    (tmp_path / "pose.json").write_text('{\n"pose": ')
    assert "pose.json, line 2: not valid JSON" in refusal(tmp_path)
    (tmp_path / "pose.json").write_bytes(np.zeros(3_000_000, np.uint8).tobytes())
    assert "pose.json: larger than" in refusal(tmp_path)


@needs_shared
@pytest.mark.parametrize("shelf", ["S01", "S03"])
def test_each_shelf_of_the_real_apartment_can_be_taken_home(shelf):
    rig = Rig(world=SHARED / "apartment", profile="measured")
    assert (rig.do(model.ReturnShelf(shelf)), rig.do(model.ReturnHome())) == (None, None)
    assert rig.collisions == 0


def test_the_shadows_of_a_shelf_s_legs_are_erased_with_them(tmp_path):
    site = load(write_replies(tmp_path, messy_flat())).ground.site
    shadowed = dataclasses.replace(site.map, cells=site.map.cells.copy())
    shadowed.cells[15, 44] = Cell.UNKNOWN
    assert cleaned(shadowed, Pose(), site, load_config()).cells[15, 44] == Cell.FREE


def test_of_two_shelves_in_one_place_the_stray_one_goes_home(tmp_path):
    replies = messy_flat()
    for shelf in replies["shelves.json"]["shelves"]:
        shelf["pose"] = {"x": 5.0, "y": 3.2}  # the home of S02
    world = load(write_replies(tmp_path, replies))
    assert [world.body(name).pose[:2] for name in ("S01", "S02")] == [(2, 0.5), (5, 3.2)]
    del replies["locations.json"]
    assert "shelves.json: S01 and S02" in refusal(write_replies(tmp_path / "bare", replies))
