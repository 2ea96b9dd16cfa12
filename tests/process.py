"""The simulator as a process, as a user starts it."""

import contextlib
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
KACHAKA_SIM = [sys.executable, "-m", "kachaka_isaac_sim"]


def run(*arguments, command=KACHAKA_SIM, **options):
    return subprocess.run([*command, *arguments], capture_output=True, text=True, **options)


@contextlib.contextmanager
def started(*arguments, command=(*KACHAKA_SIM, "serve"), viewer=False, **options):
    """Yields the process and its address."""
    arguments = (*(["--viewer-port", "0"] if viewer else ["--headless"]), *arguments)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*command, "--port", "0", *arguments], **pipes, **options) as process:
        try:
            line = process.stdout.readline()
            assert line.startswith("kachaka-sim ready on "), line or process.stderr.read()
            yield process, line.split()[-1]
        finally:
            process.kill()


def assert_delivers(address, python=sys.executable):
    example = run(address, command=[python, ROOT / "examples" / "deliver_shelf.py"])
    assert example.returncode == 0, example.stdout + example.stderr
    assert example.stdout.count("done") == 4
    assert example.stdout.endswith("%, charging\n")


def assert_refused(done, words):
    assert (done.returncode, done.stdout) == (2, "")
    assert words in done.stderr
    assert done.stderr.count("\n") == 1, done.stderr
