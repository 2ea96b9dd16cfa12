"""Installs the simulator from this clone into .venv, or into $KACHAKA_SIM_VENV.

Run it with any Python from 3.8 on: python3 scripts/install.py [EXTRA...]
Edits to the clone take effect at once. Extras that were installed before stay.
"""

from __future__ import annotations

import argparse
import os
import re
import shutil
import subprocess
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NoReturn

ROOT = Path(__file__).resolve().parents[1]
VENV = Path(os.environ.get("KACHAKA_SIM_VENV") or ROOT / ".venv")
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

_VERSIONS = ("3.12", "3.11")  # the official client pins a grpcio that has no later wheel
_IS_FIT = "import ensurepip, sys; sys.exit(sys.version_info[:2] not in ((3, 11), (3, 12)))"
_NO_PYTHON = (
    "kachaka-sim needs Python 3.11 or 3.12 with venv: install one (Ubuntu 24.04: python3-venv;"
    " Ubuntu 22.04: python3.11-venv; macOS: brew install python@3.12), or uv, which fetches it"
)
# NVIDIA counts the download as agreement, and has no variable for it.
_PHYSX_LICENCE = """\
PhysX (ovphysx, 1.2 GB installed) is NVIDIA's, under NVIDIA's own licence:
  https://www.nvidia.com/en-us/agreements/enterprise-software/nvidia-software-license-agreement/
  https://www.nvidia.com/en-us/agreements/enterprise-software/product-specific-terms-for-omniverse
To download or use it is to accept these terms."""


def _works(*command: str | Path) -> bool:
    try:
        return subprocess.run(command, capture_output=True).returncode == 0
    except OSError:
        return False


def _candidates() -> Iterator[list[str]]:
    if chosen := os.environ.get("KACHAKA_SIM_PYTHON"):
        yield [chosen]
    # pyenv's shims fail for a version that is installed but not selected, so look behind them.
    pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
    for version in _VERSIONS:
        yield from ([f"python{version}"], ["py", f"-{version}"])
        yield from ([str(path)] for path in sorted(pyenv.glob(f"versions/{version}.*/bin/python")))
    yield [sys.executable]


def _make_venv() -> None:
    if python := next((each for each in _candidates() if _works(*each, "-c", _IS_FIT)), None):
        command = [*python, "-m", "venv"]
    elif shutil.which("uv"):
        command = ["uv", "venv", "--seed", "--allow-existing", "--python", _VERSIONS[0]]
    else:
        _fail(_NO_PYTHON)
    subprocess.run([*command, str(VENV)], stdout=sys.stderr, check=True)


def _ask_about_physx() -> None:
    print(_PHYSX_LICENCE, file=sys.stderr)
    if sys.stdin.isatty() and sys.stderr.isatty() and not os.environ.get("CI"):
        print("Download it? [y/N] ", end="", file=sys.stderr, flush=True)
        if not input().lower().startswith("y"):
            sys.exit(2)


def _fail(message: str) -> NoReturn:
    print(message, file=sys.stderr)
    sys.exit(2)


def install(extras: list[str]) -> None:
    project = (ROOT / "pyproject.toml").read_text(encoding="utf-8")
    section = project.partition("[project.optional-dependencies]")[2].partition("\n[")[0]
    known = re.findall(r"^(\w+) = ", section, re.MULTILINE)
    if unknown := [each for each in extras if each not in known]:
        _fail(f"there is no extra {unknown[0]!r}; the extras are {', '.join(known)}")
    wanted = str(zlib.crc32(os.fsencode(ROOT) + project.encode()))
    stamps = [VENV / f".installed-{extra}" for extra in ("test", *extras)]
    if PYTHON.exists() and all(each.exists() and each.read_text() == wanted for each in stamps):
        return
    if "physx" in extras:
        _ask_about_physx()
    if not _works(PYTHON, "-m", "pip", "--version"):
        _make_venv()
    elif _works(PYTHON, "-c", "import sys; sys.exit((3, 11) <= sys.version_info < (3, 13))"):
        _fail(f"{VENV} does not have Python 3.11 or 3.12; remove that folder, and run this again")
    named = f"[{','.join(extras)}]" * bool(extras)
    print(f"Installing kachaka-sim{named} into {VENV} ...", file=sys.stderr, flush=True)
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    package = f"{ROOT}[{','.join(('test', *extras))}]"
    subprocess.run([*pip, "--editable", package], stdout=sys.stderr, check=True)
    # Numba compiles at the first start and keeps the result, so the user's is as quick as the next.
    first_start = "import kachaka_isaac_sim as k; k.Simulator().close()"
    subprocess.run([str(PYTHON), "-c", first_start], stdout=sys.stderr, check=True)
    for stamp in stamps:
        stamp.write_text(wanted)


def main() -> None:
    parser = argparse.ArgumentParser(description="Install the simulator from this clone.")
    parser.add_argument("extras", nargs="*", metavar="EXTRA", help="such as features or ray")
    try:
        install(re.findall(r"[^,\s]+", ",".join(parser.parse_args().extras)))
    except subprocess.CalledProcessError as error:
        sys.exit(error.returncode)


if __name__ == "__main__":
    main()
