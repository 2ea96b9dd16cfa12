"""Runs each self-check in a process of its own, so that no crash or hang hides another's result."""

import json
import signal
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from kachaka_isaac_sim.cli.diagnosis.machine import Finding

_CHECKS = ("start", "drive", "scan", "box", "dock", "tow", "drop", "camera", "detection")
_CHECKER = (sys.executable, "-P", "-m", "kachaka_isaac_sim.cli.diagnosis.self_check")
_TIME_LIMIT = 300.0  # s
_ISAAC_TIME_LIMIT = 1800.0  # s: its first start and its first picture compile RTX's shaders


def self_check(engine: str, folder: Path, time_limit: float | None = None) -> Iterator[Finding]:
    """Each check leaves its output, and any pictures, in the folder."""
    is_isaac = engine == "isaac"
    limit = time_limit or (_ISAAC_TIME_LIMIT if is_isaac else _TIME_LIMIT)
    for check in (*_CHECKS, "idle") if is_isaac else _CHECKS:
        yield (finding := _run_alone(check, engine, folder, limit))
        if check == "start" and finding.verdict == "FAILED":
            return


def _run_alone(check: str, engine: str, folder: Path, limit: float) -> Finding:
    log, result = folder / f"{check}.log", folder / f"{check}.json"
    result.unlink(missing_ok=True)
    command = [*_CHECKER, engine, check, str(result)]
    with log.open("wb") as output:
        try:
            status = subprocess.run(
                command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, timeout=limit
            ).returncode
            trouble = _ending(status)
        except subprocess.TimeoutExpired:
            trouble = f"hung for {limit:g} s"
    if not result.exists():
        last_line = log.read_text(errors="replace").strip().rpartition("\n")[2]
        detail = f"it {trouble or 'ended'} with no result; its last output: {last_line[:200]}"
        return Finding(check, "FAILED", detail)
    finding = Finding(*json.loads(result.read_text()))
    result.unlink()
    if trouble:
        return Finding(check, "FAILED", f"{finding.detail}; then it {trouble} while it closed")
    return finding


def _ending(status: int) -> str:
    if status < 0:
        return f"crashed ({signal.strsignal(-status)})"
    return f"exited with status {status}" if status else ""
