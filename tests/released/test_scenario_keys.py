"""Each key of a released scenario reaches what is run."""

from kachaka_isaac_sim.config.yaml_file import read_yaml
from kachaka_isaac_sim.firmware.commands import model
from kachaka_isaac_sim.scene.body import Kind
from kachaka_isaac_sim.testing.scenarios.loading import load_scenario
from tests.released.frozen import SAMPLES
from tests.rig import request

FROZEN = SAMPLES / "scenarios" / "every_key.yaml"
FROZEN_PROGRAM = FROZEN.with_name("version_1_program.yaml")


def test_a_file_of_version_1_loads_whole():
    scenario = load_scenario(FROZEN)
    assert scenario.sweep_gate
    assert (scenario.name, scenario.first_seed, scenario.time_limit) == (
        "配達 with every key",
        7,
        600,
    )
    first, _ = scenario.world.bodies_of(Kind.ROBOT)
    assert first.pose == (3.6, 3.5, 0.5)
    assert scenario.world.body("bedroom_door").kind is Kind.DOOR
    config = scenario.config
    assert (config.front_stop.margin, config.cameras.enabled) == (0.05, False)
    assert config.lidar.sleeps  # the measured profile's

    steps = scenario.steps
    orders = [getattr(step.action, "arguments", {}).get("order") for step in steps]
    assert [order.command for order in orders if order] == [
        model.MoveShelf("S01", "L01"),
        model.UndockShelf(),
        model.DockShelf(),
        model.ReturnShelf("S01"),
        model.MoveToLocation("L02"),
        model.MoveToLocation("nowhere"),
        model.DockAnyShelfWithRegistration("L04", dock_forward=True),
        model.MoveToPose(3.6, 3.5, 0),
        model.MoveForward(0.2, 0.1),
        model.RotateInPlace(1.57),
        model.MoveByVelocityWithMutedSensors(0.1, 1),
        model.Localize(),
        model.Lock(1),
        model.ReturnHome(),
        model.DepartFromCharger(),
        model.Speak("こんにちは"),
    ]
    assert [step.expected for step in steps[4:8]] == ["success", 10253, "any", "success"]
    assert [step.action for step in steps[13:17]] == [
        request("set_door", "bedroom_door", open=False),
        request("set_door", "bedroom_door", open=True),
        request("teleport", 3.6, 3.5, 0),
        request("fault", "pause"),
    ]
    kinds = [step.action.name for step in steps[17:20]]
    assert kinds == ["press_power_button", "restart", "clear_faults"]
    assert (steps[22].action, [step.robot for step in steps]) == (1.5, [0] * 22 + [1, 1])
    assert scenario.faults == (
        (1, request("fault", "low_battery", at=5, level=50)),
        (0, request("fault", "wheel_slip", on="docked", delay=2, seconds=1)),
    )
    expect = scenario.expect.model_dump(mode="json", exclude_unset=True)
    assert expect == read_yaml(FROZEN)["expect"] | {"robots": {"1": "home", "2": [1, 2]}}


def test_a_file_of_version_1_with_a_program_loads_whole():
    scenario = load_scenario(FROZEN_PROGRAM)
    assert scenario.program == ("python", "-c", "raise SystemExit(3)", "{address}")
    assert (scenario.name, scenario.expect.exit_status) == ("version_1_program", 3)
