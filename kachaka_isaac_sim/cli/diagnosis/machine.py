"""A row of the doctor's table."""

import importlib.util
import platform
import shutil
import subprocess
import sys
from collections.abc import Sequence
from typing import Literal, NamedTuple

from kachaka_isaac_sim.physics.availability import engine_problem, version_of
from kachaka_isaac_sim.physics.mujoco import gl

_ENGINE_PACKAGES = {"mujoco": "mujoco-core", "physx": "ovphysx", "isaac": "isaacsim"}
_ENGINE_MODULES = {"mujoco": "mujoco", "physx": "ovphysx.api, ovstage, pxr.UsdPhysics"}
_START_ROS = "start through scripts/ros_env.sh, which sets up ROS 2 Jazzy and our interfaces"
_ROS_MODULES = {
    "rclpy.node": _START_ROS,
    "kachaka_interfaces.action": _START_ROS,
    "nav2_msgs.action": "for --navigator nav2: apt install ros-jazzy-navigation2",
    "launch_ros": "for the launch files: apt install ros-jazzy-ros-base",
}
_ROS_PACKAGES = {
    "nav2_controller": "ros-jazzy-navigation2",
    "slam_toolbox": "ros-jazzy-slam-toolbox",
    "rviz2": "ros-jazzy-rviz2",
}
_HAS_PROGRAMS = """
import os, sys, ament_index_python as index
os.listdir(os.path.join(index.get_package_prefix(sys.argv[1]), "lib", sys.argv[1]))[0]
"""
_TIMEOUT = 60.0  # s


class Finding(NamedTuple):
    subject: str
    verdict: Literal["ok", "missing", "FAILED", "n/a"]
    detail: str


def as_table(findings: Sequence[Finding]) -> str:
    """Markdown, which reads well both in a terminal and in a bug report."""
    width = max(len(finding.subject) for finding in findings)
    rows = [("Check", "Result", "Detail"), ("-" * width, "-" * 7, "-" * 6), *findings]
    return "\n".join(
        f"| {subject:{width}} | {verdict:7} | {' '.join(detail.replace('|', '/').split())} |"
        for subject, verdict, detail in rows
    )


def describe_machine() -> list[Finding]:
    python = f"Python {platform.python_version()} on {platform.platform()}"
    return [
        Finding("kachaka-sim", "ok", f"{version_of('kachaka-isaac-sim')}, {python}"),
        _graphics_card(),
    ]


def examine_machine() -> list[Finding]:
    findings = [*map(examine_engine, _ENGINE_PACKAGES)]
    for name in gl.CANDIDATES:
        remedy = (
            "" if gl.works(name) else f"for MuJoCo's cameras, one is enough: {gl.REMEDIES[name]}"
        )
        findings.append(_finding(f"OpenGL {name}", remedy))
    for module, remedy in _ROS_MODULES.items():
        failed = _failure(f"import {module}; assert {module}.__file__")
        findings.append(_finding(f"ROS {module.partition('.')[0]}", failed and remedy))
    for package, source in _ROS_PACKAGES.items():
        failed = _failure(_HAS_PROGRAMS, package)
        findings.append(_finding(f"ROS {package}", failed and f"apt install {source}"))
    for subject, module, extra in (
        ("export-usd", "pxr", "usd"),
        ("detection features", "torchvision", "features"),
    ):
        remedy = "" if importlib.util.find_spec(module) else f"python3 scripts/install.py {extra}"
        findings.append(_finding(subject, remedy))
    return findings


def _finding(subject: str, remedy: str) -> Finding:
    return Finding(subject, "missing" if remedy else "ok", remedy)


def examine_engine(name: str) -> Finding:
    subject, package = f"engine {name}", _ENGINE_PACKAGES[name]
    if problem := engine_problem(name):
        return Finding(subject, "missing", problem)
    if name in _ENGINE_MODULES and (failure := _failure(f"import {_ENGINE_MODULES[name]}")):
        return Finding(subject, "FAILED", f"it is installed but does not load: {failure}")
    return Finding(subject, "ok", f"{package} {version_of(package)}")


def _graphics_card() -> Finding:
    if program := shutil.which("nvidia-smi"):
        fields = ("--query-gpu=name,driver_version,memory.total", "--format=csv,noheader")
        query = subprocess.run([program, *fields], capture_output=True, text=True, timeout=_TIMEOUT)
        if query.returncode == 0:
            return Finding("NVIDIA GPU", "ok", query.stdout)
    return Finding("NVIDIA GPU", "missing", "only --engine isaac needs one, an RTX card")


def _failure(code: str, *arguments: str) -> str:
    """The last line of the error, or nothing. In another process, as a broken library can crash."""
    command = [sys.executable, "-P", "-c", code, *arguments]
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=_TIMEOUT)
    except subprocess.TimeoutExpired:
        return "it hangs"
    last_line = done.stderr.strip().rpartition("\n")[2]
    return (last_line or f"status {done.returncode}") if done.returncode else ""
