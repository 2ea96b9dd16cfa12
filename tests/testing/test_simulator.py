"""The public Python API."""

import asyncio
import inspect
import threading

import pytest
from kachaka_api import aio
from PIL import Image

import kachaka_isaac_sim
from kachaka_isaac_sim import InputError, KachakaSimError, Simulator
from tests.poses import assert_near
from tests.process import assert_delivers

held = pytest.mark.kachaka_sim(realtime=0)


def test_each_public_name_exists():
    for name in kachaka_isaac_sim.__all__:
        assert inspect.isclass(getattr(kachaka_isaac_sim, name))


def test_an_application_in_another_process_connects_to_the_address(kachaka_sim):
    assert_delivers(kachaka_sim.address)
    assert kachaka_sim.state()["charging"]


@held
def test_time_passes_only_when_asked(kachaka_sim):
    kachaka_sim.client.move_to_location("L01", wait_for_completion=False)
    kachaka_sim.step(2.5)
    assert kachaka_sim.time == pytest.approx(2.5)
    assert kachaka_sim.wait_until(lambda: kachaka_sim.state()["pose"][1] > 1 and "there") == "there"
    assert kachaka_sim.state()["pose"][1] < 1.1
    before = kachaka_sim.time
    with pytest.raises(TimeoutError, match="within 3 simulated seconds"):
        kachaka_sim.wait_until(lambda: False, timeout=3)
    assert kachaka_sim.time - before == pytest.approx(3, abs=0.11)


def test_a_seed_repeats_and_another_differs():
    def ending(seed):
        with Simulator(seed=seed, realtime=0) as sim:
            sim.client.move_shelf("S01", "L01", wait_for_completion=False)
            sim.step(12)
            return sim.state()

    assert ending(1) == ending(1) != ending(2)


@held
def test_after_a_step_the_client_sees_the_latest_result(kachaka_sim):
    client = kachaka_sim.client
    client.move_forward(0.1, wait_for_completion=False)
    kachaka_sim.step(2)
    client.undock_shelf(wait_for_completion=False)
    kachaka_sim.step(0.1)
    assert (client.is_command_running(), client.get_last_command_result()[0].error_code) == (
        False,
        14606,
    )


def test_the_aio_client_works_beside_it_in_silence(kachaka_sim, caplog):
    async def drive():
        client = aio.KachakaApiClient(kachaka_sim.address)
        await asyncio.gather(*(client.get_robot_pose() for _ in range(200)))
        return await client.move_to_location("L01")

    assert asyncio.run(drive()).success
    assert caplog.records == []


def test_things_are_placed_moved_and_removed(kachaka_sim):
    sim = kachaka_sim
    sim.place_box("crate", 1, 0)
    assert sim.client.move_forward(1).error_code == -9
    sim.move("crate", 2, 0)
    assert sim.client.move_forward(0.5).success
    sim.remove("crate")
    assert sim.client.move_forward(1.2).success
    sim.move("S01", -1, 0, 0.5)
    assert_near(sim.state()["shelves"]["S01"], (-1, 0, 0.5))
    sim.reset()
    assert_near(sim.state()["shelves"]["S01"], (1.5, -1.3, 0))


@held
@pytest.mark.parametrize(
    ("method", "arguments", "words"),
    [
        ("place_box", ("crate", 0, 0), "would stand in robot_1"),
        ("place_box", ("S01", 1, 0), "is taken"),
        ("move", ("ghost", 1, 0), "'ghost'; the things that can be moved are: counter"),
        ("move", ("S01", 3, 0), "S01 at"),
        ("remove", ("S01",), "^S01 cannot be removed; the things that can be removed are: counter"),
        ("teleport", (float("nan"), 0), "x: .* not nan"),
        ("set_door", ("front", True), "the doors are: none"),
        ("fault", ("gremlins",), "there is no fault"),
        ("step", (-1,), "seconds"),
        ("set_realtime", ("fast",), "realtime"),
    ],
)
def test_what_cannot_be_done_is_named_and_changes_nothing(kachaka_sim, method, arguments, words):
    before = kachaka_sim.state()
    with pytest.raises(InputError, match=words):
        getattr(kachaka_sim, method)(*arguments)
    assert kachaka_sim.state() == before


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"world": "nowhere.yaml"}, "nowhere.yaml"),
        ({"settings": {"battery.initial": 5}}, "battery.initial"),
        ({"seed": -1}, "seed"),
        ({"spawn": (3, 0)}, "robot"),
        ({"robots": 0}, "robots"),
        ({"realtime": "soon"}, "realtime"),
    ],
)
def test_a_bad_argument_is_named(arguments, words):
    with pytest.raises(InputError, match=words):
        Simulator(**arguments)


def test_closing_frees_the_port_and_the_threads():
    before = set(threading.enumerate())
    with Simulator() as first:
        port = int(first.address.split(":")[1])
        with pytest.raises(InputError, match="is in use"):
            Simulator(port=port)
    first.close()
    with pytest.raises(KachakaSimError, match="has stopped"):
        first.state()
    assert {each.name for each in set(threading.enumerate()) - before} & {
        "grpc",
        "simulation",
    } == set()
    with Simulator(port=port) as second:
        assert second.address == first.address


@pytest.mark.kachaka_sim(robots=3)
def test_each_robot_of_a_fleet_is_whole(kachaka_sim):
    robots = kachaka_sim.robots
    clients = [robot.client for robot in robots]
    assert len({robot.address for robot in robots}) == 3
    assert len({client.get_robot_serial_number() for client in clients}) == 3
    assert len({client.get_front_camera_ros_compressed_image().data for client in clients}) == 3
    robots[1].fault("pause")
    assert [client.get_error() for client in clients] == [[], [21051], []]
    assert clients[2].move_to_location("L01").success
    assert_near(robots[2].state()["pose"], (0.5, 1.2, 1.5708))
    assert [len(client.get_history_list()) for client in clients] == [0, 0, 1]
    assert clients[0].return_home().success
    assert clients[2].return_home().success
    assert [robot.state()["charging"] for robot in robots] == [True] * 3


def test_the_picture_and_the_story_tell_of_the_run(kachaka_sim, tmp_path):
    def colours(name):
        kachaka_sim.save_picture(tmp_path / name)
        return Image.open(tmp_path / name).convert("RGB").tobytes()

    before = colours("before.png")
    kachaka_sim.client.move_to_location("L01")
    assert colours("after.png") != before
    assert ["L01" in line for line in kachaka_sim.story()] == [True, False]
