"""Each way to install, into a new environment away from the repository."""

import shutil
import subprocess
import sys
import tomllib

import pytest

from tests.pages import Reader
from tests.process import ROOT, assert_refused, run

pytestmark = [pytest.mark.install, pytest.mark.timeout(900)]

SCHEMA = """
from kachaka_isaac_sim.api import pb2
for message in pb2.DESCRIPTOR.message_types_by_name.values():
    for field in message.fields:
        kind = field.message_type or field.enum_type
        many = hasattr(getattr(getattr(pb2, message.name)(), field.name), "append")
        facts = field.number, field.type, kind and kind.name, many, bool(field.containing_oneof)
        print(field.full_name, facts)
for enum in pb2.DESCRIPTOR.enum_types_by_name.values():
    print([(value.name, value.number) for value in enum.values])
for method in pb2.DESCRIPTOR.services_by_name["KachakaApi"].methods:
    print(method.name, method.input_type.name, method.output_type.name)
"""


def sh(*command, cwd=None):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def clone(tmp_path):
    """The working tree as a repository of its own, so that uncommitted changes are tested."""
    folder = tmp_path / "a clone"
    for name in sh("git", "ls-files", "-co", "--exclude-standard", cwd=ROOT).splitlines():
        if (ROOT / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    sh("git", "init", cwd=folder)
    sh("git", "add", ".", cwd=folder)
    sh(
        "git",
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.com",
        "commit",
        "-m.",
        cwd=folder,
    )
    return folder


def install_and_try(python, clone, *requirements):
    """Returns the new environment's Python."""
    environment, suite = clone.parent / "environment", clone.parent / "test_short_suite.py"
    sh(python, "-m", "venv", environment)
    sh(environment / "bin/pip", "install", *requirements)
    shutil.copy(clone / "tests" / suite.name, suite)
    shutil.rmtree(clone)
    sh(environment / "bin/python", "-m", "pytest", suite, cwd=clone.parent)
    return environment / "bin/python"


def assert_serves_this_api(python):
    def schema(python):
        return sorted(sh(python, "-c", SCHEMA, cwd="/").splitlines())

    assert schema(python) == schema(sys.executable)


def test_a_wheel_on_the_oldest_python_with_the_oldest_dependencies(clone, tmp_path):
    project = tomllib.loads((clone / "pyproject.toml").read_text())["project"]
    wanted = project["dependencies"] + project["optional-dependencies"]["test"]
    oldest = [each.partition(",")[0].replace(">=", "==") for each in wanted]
    sh(sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", tmp_path, clone)
    wheel = next(tmp_path.glob("*.whl"))
    assert_serves_this_api(install_and_try("python3.11", clone, wheel, *oldest))


def test_pip_install_from_git_beside_an_older_client(clone):
    requirements = f"git+{clone.as_uri()}", "kachaka-api==3.16.1.0", "pytest"
    assert_serves_this_api(install_and_try(sys.executable, clone, *requirements))


@pytest.mark.parametrize(
    "system", ["aarch64-apple-darwin", "x86_64-pc-windows-msvc", "aarch64-unknown-linux-gnu"]
)
@pytest.mark.parametrize("python", ["3.11", "3.12"])
def test_every_dependency_has_a_wheel_for_each_system(system, python, monkeypatch):
    monkeypatch.setenv("MACOSX_DEPLOYMENT_TARGET", "14.0")
    options = ["--python-platform", system, "--python-version", python, "--only-binary", ":all:"]
    options += ["--system-certs", "--no-python-downloads", "--python", sys.executable]
    resolved = sh(
        sys.executable, "-m", "uv", "pip", "compile", "pyproject.toml", *options, cwd=ROOT
    )
    assert "mujoco-core==" in resolved


def test_with_no_fitting_python_the_script_says_what_to_install(clone, tmp_path):
    hide = "import runpy, sys; sys.executable = 'false'\n"
    hide += "runpy.run_path('scripts/install.py')['main']()"
    bare = {"PATH": str(tmp_path), "HOME": str(tmp_path)}
    assert_refused(run("-c", hide, command=[sys.executable], cwd=clone, env=bare), "or uv")


def test_the_run_script_shows_nvidias_licence_before_it_installs_physx(clone, monkeypatch):
    monkeypatch.delenv("KACHAKA_SIM_VENV", raising=False)
    monkeypatch.setenv("PIP_NO_INDEX", "1")  # so that the install fails at once
    script = [clone / "scripts/run_sim.sh", "--engine", "mujoco", "--engine=physx"]
    said = subprocess.run(script, stdin=subprocess.DEVNULL, capture_output=True, text=True).stderr
    assert said.index("terms-for-omniverse") < said.index("Installing kachaka-sim[physx]")


def test_the_tutorial_and_the_readme_word_for_word(clone, monkeypatch):
    monkeypatch.delenv("KACHAKA_SIM_VENV", raising=False)
    Reader(clone).follow("docs/tutorial.md")
    again = run("--help", command=[clone / "scripts/run_sim.sh"])
    assert (again.returncode, again.stderr) == (0, "")  # it does not install twice
    reader = Reader(clone)
    reader.type("source .venv/bin/activate")
    reader.follow("README.md")
    reader.run("pytest examples")
