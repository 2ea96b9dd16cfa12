import pytest

from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.testing.scenarios.loading import load_scenario, load_scenarios
from tests.process import ROOT
from tests.testing.scenarios.files import write

WAIT = "steps: [{wait: 1}]\n"


def test_the_examples_load():
    examples = sorted((ROOT / "examples" / "scenarios").glob("*.yaml"))
    assert [bool(each.program) for each in load_scenarios(examples)] == [0, 1, 1, 0, 0]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("name: idle", "line 1: give either steps or a program"),
        (WAIT + "program: sh", "line 1: give either steps or a program"),
        ("step: []", "line 2: step: unknown key; did you mean 'steps'?"),
        ("steps: [", "line 3: not valid YAML"),
        ("steps: return_home", "line 2: steps: should be a list"),
        ("steps:\n- wait: 1\n- return_hom", "line 4: steps[1]: 'return_hom' is no action; did you"),
        ("steps: [3]", "line 2: steps[0]: should be names with their values"),
        ("steps: [{wait: 1,5}]", "line 2: steps[0]: should be names with their values"),
        ("steps: [{wait: 1, speak: hi}]", "steps[0]: should hold one action, not wait, speak"),
        ("steps: [{wait: -1}]", "steps[0]: wait: should be greater than or equal to 0"),
        ("steps: [{move_forward: true}]", "steps[0]: distance_meter should be a number"),
        ("steps: [{move_forward: .nan}]", "distance_meter is nan"),
        ("steps: [{move_shelf: S01}]", "destination_location_id"),
        ("steps: [{return_home: now}]", "steps[0]: return_home takes no arguments"),
        ("steps: [{move_to_location: L99}]", "L99"),
        ("steps: [{move_to_location: L99, expect: any}]", "L99"),
        ("steps: [{wait: 1, expect: 0}]", "steps[0]: expect: should be an error code"),
        ("steps: [{wait: 1, expect: failure}]", "should be success, any or an error code"),
        ("steps: [{wait: 1, robot: 2}]", "steps[0]: robot should be a number from 1 to 1"),
        ("steps: [{open_door: front}]", "steps[0]: open_door should name one of the doors: none"),
        ("steps: [{close_door: 12}]", "steps[0]: close_door should be text"),
        ("steps: [{door: [front, open]}]", "steps[0]: door: name: should name one of the doors"),
        ("steps: [{power_button: now}]", "steps[0]: power_button takes no arguments"),
        ("steps: [{add_parcel: {name: X}}]", "line 2: steps[0]: add_parcel: give either on or at"),
        ("steps: [{add_parcel: [X, S01, [0, 1]]}]", "add_parcel: give either on or at"),
        ("steps: [{add_parcel: {name: X, on: S09}}]", "on: should name one of the shelves: S01"),
        ("steps: [{teleport: [1]}]", "steps[0]: teleport takes x, y, yaw"),
        (WAIT + "faults: [{fault: low_batery}]", "line 3: faults[0]: there is no fault"),
        (WAIT + "faults: [{fault: latency}]", "faults[0]: latency shows only to a program"),
        (WAIT + "faults: [{fault: shelf_moved, shelf: S09}]", "S09"),
        (WAIT + "faults: [{at: 3}]", "faults[0]: should name its fault"),
        (WAIT + "seed: true", "line 3: seed: should be a number"),
        (WAIT + "world: nowhere.yaml", "line 3: world: "),
        (WAIT + "world: ~nobody_at_all/site.yaml", "line 3: world: "),
        (WAIT + "spawn: [90, 90]", "line 3: spawn: robot_1 at (90, 90)"),
        (WAIT + "settings: {front_stop.margn: 1}", "line 3: settings: unknown key"),
        (WAIT + "settings: {shortcuts: [{id: a, name: a, command: fly}]}", "line 3: settings: "),
        (WAIT + "expect: false", "line 3: expect: should hold keys and values"),
        (WAIT + "expect: {colisions: 1}", "expect.colisions: unknown key; did you mean"),
        (WAIT + "expect: {collisions: false}", "expect.collisions: should be a number"),
        (WAIT + "expect: {errors: [5]}", "expect.errors[0]: should be an error code"),
        (WAIT + "expect: {exit_status: 1}", "expect.exit_status: only a program has one"),
        (WAIT + "expect: {robots: {2: L01}}", "expect.robots.2: the robots are: 1"),
        (WAIT + "expect: {shelves: {S01: L99}}", "expect.shelves.S01: 'L99' is none of"),
        (WAIT + "expect: {shelves: {S01: [1, 2, 3]}}", "S01: should be a location's id or [x, y]"),
        ("program: python missing.py", "line 2: program: there is no "),
        ("program: ./missing", "line 2: program: './missing' cannot be run"),
        ("program: sh 'open", "line 2: program: No closing quotation"),
        ("program: sh a && sh b", "line 2: program: no shell runs it"),
        ("program: [sleep, 3]", "line 2: program: should be a command line"),
    ],
)
def test_a_mistake_is_refused_with_its_place(tmp_path, text, complaint):
    path = write(tmp_path, text)
    with pytest.raises(InputError) as refusal:
        load_scenario(path)
    assert str(refusal.value).startswith(f"{path}, line ")
    assert complaint in str(refusal.value)
    assert " --" not in str(refusal.value)


def test_a_later_version_is_named_before_its_unknown_keys(tmp_path):
    (tmp_path / "new.yaml").write_text("weather: rain\nversion: 2\n")
    with pytest.raises(InputError, match="line 2: version: should be 1"):
        load_scenario(tmp_path / "new.yaml")


def test_the_version_may_be_quoted(tmp_path):
    (tmp_path / "quoted.yaml").write_text(f'version: "1"\n{WAIT}')
    assert load_scenario(tmp_path / "quoted.yaml").name == "quoted"


def test_sections_may_be_empty_and_values_quoted(tmp_path):
    text = """
        steps: [{teleport: [0, 1]}, {move_to_location: gone, expect: "10253"}]
        settings:
        faults:
        expect:
          shelves:
    """
    teleport, move = load_scenario(write(tmp_path, text)).steps
    assert (teleport.action.arguments, move.expected) == (
        {"x": 0, "y": 1, "yaw": 0, "level": None},
        10253,
    )


def test_a_quoted_shell_operator_is_an_argument(tmp_path):
    scenario = load_scenario(write(tmp_path, "program: sh -c 'true && true'"))
    assert scenario.program == ("sh", "-c", "true && true")


def test_a_world_is_found_beside_the_file(tmp_path):
    write(tmp_path, "name: Shed\nwalls: [[[0, 0], [3, 0], [3, 3], [0, 3], [0, 0]]]", "shed")
    scenario = load_scenario(write(tmp_path, WAIT + "world: shed.yaml"))
    assert scenario.world.ground.site.map.name == "Shed"


def test_scenarios_of_one_name_are_told_apart(tmp_path):
    paths = [write(tmp_path, WAIT + "name: twin", name) for name in "ab"]
    assert [each.name for each in load_scenarios(paths)] == [f"twin ({path})" for path in paths]
