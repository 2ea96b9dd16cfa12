"""Each way to install, into a new environment away from the repository."""

import shutil
import subprocess
import sys

import pytest

from tests.process import ROOT, assert_delivers, started

pytestmark = [pytest.mark.install, pytest.mark.timeout(900)]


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


def install_and_deliver(python, requirement, clone):
    environment = clone.parent / "environment"
    sh(python, "-m", "venv", environment)
    sh(environment / "bin/pip", "install", requirement)
    shutil.rmtree(clone)
    command = (environment / "bin/kachaka-sim", "serve")
    with started("--realtime", "auto", command=command, cwd=environment) as (_, address):
        assert_delivers(address, environment / "bin/python")


def test_a_wheel_on_the_oldest_python(clone, tmp_path):
    sh(sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", tmp_path, clone)
    install_and_deliver("python3.11", next(tmp_path.glob("*.whl")), clone)


def test_pip_install_from_git(clone):
    install_and_deliver(sys.executable, f"git+{clone.as_uri()}", clone)


def test_the_run_script_shows_nvidias_licence_before_it_installs_physx(clone, monkeypatch):
    monkeypatch.delenv("KACHAKA_SIM_VENV", raising=False)
    monkeypatch.setenv("PIP_NO_INDEX", "1")  # so that the install fails at once
    script = [clone / "scripts/run_sim.sh", "--engine", "mujoco", "--engine=physx"]
    said = subprocess.run(script, stdin=subprocess.DEVNULL, capture_output=True, text=True).stderr
    assert said.index("terms-for-omniverse") < said.index("Installing kachaka-sim[physx]")


def test_the_run_script_in_a_fresh_clone(clone, tmp_path, monkeypatch):
    monkeypatch.delenv("KACHAKA_SIM_VENV", raising=False)
    script = [clone / "scripts/run_sim.sh"]
    sh(*script, "--help")
    with started("--realtime", "auto", command=script, cwd=tmp_path) as (process, address):
        assert_delivers(address, clone / ".venv/bin/python")
        process.terminate()
        assert process.wait() == 0
        assert "Installing" not in process.stderr.read()
