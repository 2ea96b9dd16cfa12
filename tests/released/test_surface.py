"""Whatever a user could type or call in the release still works. More may be added."""

import json

import grpc
import pytest

from kachaka_isaac_sim import Simulator
from tests.driver import call_control
from tests.process import run
from tests.released.frozen import RELEASED, SAMPLES
from tests.released.surface import command_line, python_api

_ANY_WORDS = [{"values": -1}]  # of a `ctl` verb, which reads them itself; those are tried below
_POSITIONAL = ("POSITIONAL_ONLY", "POSITIONAL_OR_KEYWORD", "VAR_POSITIONAL")


def assert_takes_the_same(now, then):
    assert now["values"] == then["values"]
    assert then.get("required") or not now.get("required")
    if "choices" in now:
        assert set(now["choices"]) >= set(then["choices"])
    for key in {"default", "repeats", "variable"} & set(then):
        assert now.get(key) == then[key]


@pytest.mark.parametrize("words", RELEASED["commands"])
def test_a_command_keeps_its_flags_and_arguments(words):
    now, then = command_line()[words], RELEASED["commands"][words]
    for flag, described in then["flags"].items():
        assert_takes_the_same(now["flags"][flag], described)
    count = len(then["arguments"])
    if now["arguments"] != _ANY_WORDS:
        for pair in zip(now["arguments"][:count], then["arguments"], strict=True):
            assert_takes_the_same(*pair)
    new_flags = [each for flag, each in now["flags"].items() if flag not in then["flags"]]
    assert not any(each.get("required") for each in (*new_flags, *now["arguments"][count:]))


@pytest.mark.parametrize("name", RELEASED["python"])
def test_a_class_keeps_its_members_and_their_parameters(name):
    now, then = python_api()[name], RELEASED["python"][name]
    assert set(now["bases"]) >= set(then["bases"])
    for member, released in then["members"].items():
        parameters = now["members"][member]
        if released is None:
            assert parameters is None, member
            continue
        in_order = [each for each in released if each[1] in _POSITIONAL]
        assert parameters[: len(in_order)] == in_order, member
        assert [each for each in released if each not in parameters] == [], member
        added = [each for each in parameters if each not in released]
        assert all(default or kind.startswith("VAR_") for _, kind, default in added), member


def test_a_simulator_keeps_its_attributes_and_the_keys_of_its_state(simulate):
    sim = simulate(seed=4, robots=2)
    assert (sim.seed, len(sim.robots)) == (4, 2)
    for robot in sim.robots:
        assert robot.address.startswith("127.0.0.1:")
        assert robot.client.get_robot_version()
        assert set(robot.state()) >= set(RELEASED["state"])


def test_every_fault_takes_its_released_keys(simulate):
    sim = simulate()
    for name, settings in RELEASED["faults"].items():
        sim.fault(name, **settings, at=100, delay=1)
        sim.fault(name, on="docked")
        sim.clear_faults(name)
    sim.step(0.1)
    assert sim.state()["faults"] == []


@pytest.mark.slow
def test_the_control_service_keeps_its_methods_and_their_keys(simulate):
    sim = simulate(world=SAMPLES / "layout.yaml")

    def call(method, **request):
        return call_control(sim.address, method, **request)

    assert call("State") == sim.state()
    with grpc.insecure_channel(sim.address) as channel:
        assert json.loads(channel.unary_unary("/kachaka_sim.Control/State")(b"")) == sim.state()
    assert call("Teleport", pose=[2, 3, 0.5])["pose"] == pytest.approx([2, 3, 0.5])
    assert not call("FrontStop", enabled=False)["front_stop"]["enabled"]
    assert call("Door", door="hatch", open=False)["doors"]["hatch"] == 1
    sim.step(3)
    assert call("State")["doors"]["hatch"] == 0

    assert call("Fault", name="pause", settings={})["errors"] == [21051]
    assert call("PowerButton")["errors"] == []
    call("Fault", name="lidar_fault", settings={})
    assert len(call("Fault", name="wheel_slip", settings={"grip": 0.5})["faults"]) == 2
    assert call("ClearFaults", name="lidar_fault")["faults"] == ["wheel_slip"]
    assert call("ClearFaults")["faults"] == []

    for request in ({}, {"clear_map": False}, {"clear_map": True}):
        call("Teleport", pose=[2, 3, 0])
        assert call("Reset", **request)["pose"] == pytest.approx([1.5, 3, 0])
    assert call("Check", name="localize") is None
    hit = call("Check", name="move_forward", values=[-3], arguments={"speed": 0.2})
    assert hit["obstacle"] == "charger"
    with pytest.raises(grpc.RpcError) as refused:
        call("Door", door="nowhere", open=True)
    assert refused.value.code() == grpc.StatusCode.INVALID_ARGUMENT


@pytest.mark.slow
def test_each_ctl_verb_still_does_its_job(simulate):
    sim = simulate(world=SAMPLES / "layout.yaml")

    def ctl(words):
        done = run("ctl", "--target", sim.address, *words.split())
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout) if done.stdout else None

    silent = ["teleport 2 3 -0.5", "front-stop off", "door hatch close", "fault pause delay=1"]
    assert [ctl(words) for words in (*silent, "fault wheel_slip grip=0.5")] == [None] * 5
    sim.step(3)
    state = ctl("state")
    assert state["pose"] == pytest.approx([2, 3, -0.5], abs=0.01)
    assert (state["front_stop"]["enabled"], state["doors"]["hatch"]) == (False, 0)
    assert (state["errors"], state["faults"]) == ([21051], ["wheel_slip"])
    ctl("power-button"), ctl("clear-faults wheel_slip")
    assert (sim.errors, sim.state()["faults"]) == ([], [])
    assert ctl("check move_forward -0.1 speed=0.2") == {"clear": True}
    ctl("front-stop on"), ctl("door hatch open"), ctl("fault lidar_fault"), ctl("clear-faults")
    sim.step(3)
    state = sim.state()
    assert (state["front_stop"]["enabled"], state["doors"]["hatch"], sim.errors) == (True, 1, [])
    ctl("reset --clear-map")
    assert sim.pose == pytest.approx((1.5, 3, 0))


def test_the_pytest_plugin_keeps_its_fixture_marker_and_options(pytester):
    pytester.makepyfile("""
        import pytest

        @pytest.mark.kachaka_sim("home", realtime=0)
        def test_site(kachaka_sim):
            assert (kachaka_sim.seed, kachaka_sim.client.get_png_map().name) == (9, "Home")

        @pytest.mark.parametrize("kachaka_sim", ["room", {"robots": 2}], indirect=True)
        def test_fleet(kachaka_sim):
            assert len(kachaka_sim.robots) == 2
    """)
    options = ("--strict-markers", "--kachaka-seed", "9", "--kachaka-failures", "kept")
    pytester.runpytest_subprocess(*options).assert_outcomes(passed=2, failed=1)
    assert sorted(path.suffix for path in (pytester.path / "kept").iterdir()) == [".jsonl", ".png"]


def test_the_released_rpcs_ignore_unknown_keys_and_later_ones_refuse_them(simulate):
    sim = simulate(world=SAMPLES / "layout.yaml")
    for method, request in {
        "State": {},
        "Reset": {},
        "PowerButton": {},
        "FrontStop": {"enabled": False},
        "Door": {"door": "hatch", "name": "other", "open": True},
        "Fault": {"name": "wheel_slip", "settings": {}},
        "ClearFaults": {},
        "Teleport": {"pose": [2, 3, 0]},
    }.items():
        state = call_control(sim.address, method, **request, x=1)
    assert state["pose"] == pytest.approx([2, 3, 0])
    assert call_control(sim.address, "Check", name="localize", x=1) is None
    with pytest.raises(grpc.RpcError, match="no argument 'yaww'"):
        call_control(sim.address, "PlaceBox", name="crate", x=3, y=3, yaww=1)


def test_the_released_methods_still_go_by_the_truth_of_a_value():
    with Simulator(SAMPLES / "layout.yaml", realtime=0) as sim:
        for value in (None, 2, "", [0]):
            sim.set_front_stop(value)
            sim.set_door("hatch", open=value)
            sim.step(3)
            assert sim.state()["front_stop"]["enabled"] is bool(value)
            assert sim.state()["doors"]["hatch"] == bool(value)
        sim.fault("wheel_slip")
        sim.clear_faults(None)
        assert sim.state()["faults"] == []
