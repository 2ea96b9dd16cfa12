import json

import pytest
from kachaka_api import KachakaApiClient

from kachaka_isaac_sim import InputError
from tests.process import assert_refused, run, started
from tests.testing.scenarios.files import write
from tests.testing.scenarios.sweeps import swept


@pytest.mark.slow
def test_the_client_gets_the_code_and_the_log_and_ctl_the_report(tmp_path):
    log = tmp_path / "run.jsonl"
    with started("--sweep-gate", "--no-cameras", "--x", "2.7", "--log", log) as (process, address):
        client = KachakaApiClient(address)
        assert client.move_forward(1).error_code == -16
        assert client.set_robot_velocity(0.3, 0).error_code == -16
        assert "sweep gate" in client.get_robot_error_code()[-16].title_en

        def check(*words):
            return run("ctl", "--target", address, "check", *words)

        clear, hit = check("move_forward", "-1", "speed=0.2"), check("move_forward", "1")
        assert (clear.returncode, json.loads(clear.stdout)) == (0, {"clear": True})
        assert (hit.returncode, json.loads(hit.stdout)["obstacle"]) == (1, "wall_east")
        assert_refused(check("move_forward"), "distance_meter")
        process.terminate()
        printed = process.communicate()[1]
    assert "refused MoveForward(distance_meter=1.0" in printed
    assert "the hull would hit wall_east after 0." in printed
    assert "exactly" in run("replay", "--headless", log).stdout


@pytest.mark.kachaka_sim(realtime=0)
def test_the_query_needs_no_gate_and_moves_nothing(kachaka_sim):
    sim = kachaka_sim
    sim.place_box("crate", 0.25, 0.6, size=(0.3, 0.3, 0.05))
    before = sim.state()
    assert sim.check("move_to_location", "L01")["obstacle"] == "crate"
    assert sim.check("rotate_in_place", angle_radian=7) is None
    assert sim.check("speak", "hello") is None
    for question, words in [
        (("dance",), "is none of"),
        (("move_forward", 1, 2, 3, 4), "takes distance_meter"),
        (("move_forward", float("nan")), "distance_meter is nan"),
        (("move_to_location", "nowhere"), "No location has that id"),
        (("move_to_pose", 9, 9, 0), "no route"),
        (("undock_shelf",), "No shelf is docked"),
    ]:
        with pytest.raises(InputError, match=words):
            sim.check(*question)
    assert sim.state() == before
    sim.fault("pause")
    with pytest.raises(InputError, match="paused"):
        sim.check("move_forward", 1)


@pytest.mark.kachaka_sim(sweep_gate=True)
def test_the_fixture_takes_the_gate(kachaka_sim):
    assert kachaka_sim.client.move_forward(-5).error_code == -16
    assert kachaka_sim.state()["refusal"]["obstacle"] == "charger"


@pytest.mark.parametrize(("key", "flags"), [("sweep_gate: true\n", []), ("", ["--sweep-gate"])])
@pytest.mark.slow
def test_a_scenario_reports_each_refusal(tmp_path, key, flags):
    scenario = write(tmp_path, key + "steps: [{move_forward: 5, expect: -16}]")
    assert swept(tmp_path, scenario, *flags)[0] == 0
    (result,) = json.loads((tmp_path / "out" / "results.json").read_text())["runs"]
    (refusal,) = result["refusals"]
    assert (refusal["obstacle"], refusal["part"]) == ("wall_east", "the hull")
    for name in ("report.html", "junit.xml"):
        assert refusal["text"] in (tmp_path / "out" / name).read_text()
