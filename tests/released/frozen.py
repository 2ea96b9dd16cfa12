"""What release 0.1.0 read, wrote and offered. Never rewrite a sample: users have files like it."""

import json
import re
from pathlib import Path

from tests.process import run

SAMPLES = Path(__file__).with_name("samples")
RELEASED = json.loads((SAMPLES / "surface.json").read_text(encoding="utf-8"))


def command_results(lines):
    """Of a run's story: who ended which command how, without the time and the wording."""
    pattern = r"\] ((?:robot_\d+: )?\S+ (?:succeeded|failed with -?\d+))"
    return [found[1] for line in lines if (found := re.search(pattern, line))]


def replayed(log):
    """The results of the commands in a log that must replay to its end."""
    done = run("replay", "--headless", log)
    has_changed = "release 0.1.0 wrote the log, and the simulator has changed" in done.stdout
    assert done.returncode == has_changed, done.stdout + done.stderr
    return command_results(done.stderr.splitlines())
