"""Holds our use of Isaac Sim against its 6.2 sources, which `scripts/test.sh --physx` fetches."""

import ast
import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from tests.process import ROOT

pytestmark = pytest.mark.physx

ISAAC = Path(sys.prefix) / "isaac-sources" / "isaacsim"
KERNEL = ISAAC / "kit" / "kernel" / "py"
OURS = [ROOT / f"kachaka_isaac_sim/physics/isaac/{name}.py" for name in ("kit_app", "kit", "rtx")]
MYPY_SETTINGS = """
[mypy]
explicit_package_bases = True
follow_imports = silent
[mypy-pxr.*]
follow_imports = skip
follow_imports_for_stubs = True
ignore_missing_imports = True
"""


def current_extensions():
    """Without `extsDeprecated`, so that an import from there fails."""
    return [*ISAAC.glob("exts/isaacsim.*"), *ISAAC.glob("extscache/omni.phys*")]


def source(extension, file):
    return next(ISAAC.glob(f"exts*/{extension}*/**/{file}")).read_text()


def type_errors(tmp_path, files):
    (tmp_path / "mypy.ini").write_text(MYPY_SETTINGS)
    command = [sys.executable, "-m", "mypy", "--config-file", tmp_path / "mypy.ini", *files]
    search = {"MYPYPATH": os.pathsep.join(map(str, [*current_extensions(), KERNEL]))}
    done = subprocess.run(
        command, cwd=ROOT, env=os.environ | search, capture_output=True, text=True
    )
    return [line for line in (done.stdout + done.stderr).splitlines() if "error:" in line]


def test_each_name_and_argument_exists_and_a_wrong_one_would_be_caught(tmp_path):
    mistakes = {
        "SimulationManager.step(steps=": "SimulationManager.step(count=",
        "get_root_transforms": "get_root_poses",
        "bothSides": "both_sides",
        "app_utils.is_stopped": "app_utils.has_stopped",
        "max_contact_data_count": "max_contacts",
        "flush_changes": "flush",
        "tick_rate": "rate",
        "reset_render_settings": "reset_settings",
        "wait_for_replicator": "wait",
        "get_sensor_reading": "get_reading",
        "detach_annotators": "detach",
        '=["rgb",': '=["colour",',
    }
    spoilt = [tmp_path / f"spoilt_{file.name}" for file in OURS]
    for file, copy in zip(OURS, spoilt, strict=True):
        text = file.read_text()
        for right, wrong in mistakes.items():
            text = text.replace(right, wrong, 1)
        copy.write_text(text)
    errors = type_errors(tmp_path, [*OURS, *spoilt])
    assert [error for error in errors if "spoilt_" not in error] == []
    assert len(errors) == len(mistakes), errors


def test_no_method_that_we_call_is_deprecated():
    used = {
        node.attr
        for file in OURS
        for node in ast.walk(ast.parse(file.read_text()))
        if isinstance(node, ast.Attribute)
    }
    modules = (
        source("isaacsim.core.simulation_manager", "simulation_manager.py"),
        source("isaacsim.core.rendering_manager", "rendering_manager.py"),
        source("isaacsim.core.rendering_manager", "viewport_manager.py"),
        source("isaacsim.sensors.experimental.rtx", "camera_sensor.py"),
        source("isaacsim.sensors.experimental.physics", "raycast_sensor.py"),
        source("isaacsim.simulation_app", "simulation_app.py"),
        source("omni.physics.tensors", "api.py"),
    )
    deprecated = {
        node.name
        for module in modules
        for node in ast.walk(ast.parse(module))
        if isinstance(node, ast.FunctionDef) and ".. deprecated" in (ast.get_docstring(node) or "")
    }
    assert "get_physics_sim_view" in deprecated
    assert not used & deprecated


def experience(name):
    return tomllib.loads((ISAAC / "apps" / f"isaacsim.exp.{name}.kit").read_text())


def paths_in(tree, parent=""):
    """Of all the leaves."""
    if not isinstance(tree, dict):
        return {parent}
    return {path for key, value in tree.items() for path in paths_in(value, f"{parent}/{key}")}


def test_the_launch_options_and_settings_exist():
    ours, app = OURS[0].read_text(), source("isaacsim.simulation_app", "simulation_app.py")
    defaults = app.split("DEFAULT_LAUNCHER_CONFIG = {")[1].split("}")[0]
    keys, settings = re.findall(r'"[a-z_]+":', ours), set(re.findall(r"--(/[\w./]+)=", ours))
    assert keys
    assert [key for key in keys if key not in defaults] == []
    known = paths_in(experience("base")["settings"])
    known |= paths_in(experience("base.zero_delay")["settings"])
    assert len(settings) > 5
    # Replicator's own sources are in a wheel that only NVIDIA's index has.
    assert settings - known == {"/exts/omni.replicator.core/Orchestrator/enabled"}
    assert "omni.replicator.core" in experience("base")["dependencies"]
    assert '"hangDetector"' in (ISAAC / "kit/kernel/config/kit-core.json").read_text()


def test_the_application_loads_each_extension_that_we_import():
    needs = {}
    for folder in current_extensions():
        manifest = tomllib.loads((folder / "config" / "extension.toml").read_text())
        needs[folder.name.partition("-")[0]] = set(manifest.get("dependencies", ()))
    loaded = set(experience("base")["dependencies"])
    while more := set().union(*(needs.get(name, ()) for name in loaded)) - loaded:
        loaded |= more
    text = "".join(file.read_text() for file in OURS)
    modules = set(re.findall(r"from ((?:isaacsim|omni)[\w.]+) import", text))
    owners = {max((n for n in needs if f"{m}.".startswith(f"{n}.")), key=len) for m in modules}
    assert len(owners) > 7
    assert owners - loaded == set()


def test_isaac_sim_is_not_given_a_period_that_it_would_round_down():
    assert "int(1.0 / dt)" in source("isaacsim.core.simulation_manager", "physx_scene.py")
    assert [rate for rate in range(30, 900, 30) if int(1 / (1 / rate)) != rate] == [210, 420, 840]
    assert not re.search(r"\bdt=|set_physics_dt", OURS[1].read_text())


def test_the_attributes_of_the_lens_and_the_render_product_exist():
    ours = OURS[2].read_text()
    names = [f'{name}"' for name in re.findall(r"\{_LENS\}:(\w+)", ours)]
    assert len(names) == 5
    names += ["OmniLensDistortionOpenCvPinholeAPI", "omni:lensdistortion:model", '"opencvPinhole"']
    names += re.findall(r'"(OmniRtx\w+|omni:rtx[\w:]+)"', ours)
    theirs = "".join(file.read_text() for file in ISAAC.glob("exts*/isaacsim.sensors.*/**/*.py"))
    assert [name for name in names if name not in theirs] == []


def test_the_stages_physx_attributes_are_in_the_schema(tmp_path):
    import physx_usd_schemas

    from tests.process import run

    assert run("export-usd", tmp_path / "room.usda").returncode == 0
    schema = Path(physx_usd_schemas.__file__).parent / "PhysxSchema/resources/generatedSchema.usda"
    known = schema.read_text().replace("__INSTANCE_NAME__", "angular")
    authored = set(re.findall(r"\w+ physx[\w:]+", (tmp_path / "room.usda").read_text()))
    assert len(authored) > 10
    assert [attribute for attribute in authored if attribute not in known] == []
