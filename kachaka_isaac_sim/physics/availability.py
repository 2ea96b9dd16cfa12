"""Whether an engine can run on this machine, found out without importing it."""

import importlib.metadata
import importlib.util
import os
from pathlib import Path

PHYSX_LICENCE = (
    "https://www.nvidia.com/en-us/agreements/enterprise-software/"
    "product-specific-terms-for-omniverse"
)
ISAAC_LICENCE = (
    "https://docs.omniverse.nvidia.com/platform/latest/common/"
    "NVIDIA_Omniverse_License_Agreement.html"
)
_ISAAC_ACCEPTED = "OMNI_KIT_ACCEPT_EULA"
_PHYSX_PACKAGES = ("ovphysx", "physx-usd-schemas", "newton-usd-schemas", "usd-core")
_PHYSX_RELEASE, _ISAAC_RELEASE = "0.7.", "6.2."
_ISAAC_PACKAGES = ("isaacsim", "isaacsim-core", "isaacsim-sensor", "isaacsim-extscache-kit")


def version_of(package: str) -> str:
    """Nothing if it is not installed."""
    try:
        return importlib.metadata.version(package)
    except importlib.metadata.PackageNotFoundError:
        return ""


def engine_problem(name: str) -> str:
    """Why the engine cannot run and how to get it, or nothing."""
    return {"mujoco": _mujoco_problem, "physx": _physx_problem, "isaac": _isaac_problem}[name]()


def isaac_is_installed() -> bool:
    return _in_isaacs_own_python() or all(map(version_of, _ISAAC_PACKAGES))


def _in_isaacs_own_python() -> bool:
    """Of the archive that NVIDIA offers beside the wheels."""
    return "ISAAC_PATH" in os.environ and not version_of("isaacsim") and bool(_isaac_folder())


def _isaac_folder() -> Path | None:
    spec = importlib.util.find_spec("isaacsim")
    return Path(spec.origin).parent if spec and spec.origin else None


def _mujoco_problem() -> str:
    if (other := version_of("mujoco")) and other != version_of("mujoco-core"):
        return (
            f"the package mujoco {other}, which Isaac Sim for one brings, shares its files with"
            " ours; run this engine from an environment without it"
        )
    return ""


def _physx_problem() -> str:
    if all(map(version_of, _PHYSX_PACKAGES)) and version_of("ovphysx").startswith(_PHYSX_RELEASE):
        return ""
    return (
        "it is not installed; in a clone, run scripts/run_sim.sh --engine physx or"
        " python3 scripts/install.py physx. To download it is to accept NVIDIA's licence:"
        f" {PHYSX_LICENCE}"
    )


def _isaac_problem() -> str:
    if _in_isaacs_own_python():
        return ""
    licence = f"read NVIDIA's licence, {ISAAC_LICENCE}, and set {_ISAAC_ACCEPTED}=YES to accept it"
    if not isaac_is_installed() or not version_of("isaacsim").startswith(_ISAAC_RELEASE):
        return (
            "Isaac Sim 6.2 is not installed; with an RTX card, run pip install '.[isaac]' in a"
            f" clone and a new Python 3.12 environment (see docs/isaac.md), then"
            f" {licence}."
            " With none, use --engine mujoco"
        )
    folder = _isaac_folder()
    accepted_before = folder is not None and (folder / "kit" / "EULA_ACCEPTED").is_file()
    if accepted_before or os.environ.get(_ISAAC_ACCEPTED, "").lower() in ("y", "yes", "1"):
        return ""
    return f"its licence has not been accepted; {licence}"
