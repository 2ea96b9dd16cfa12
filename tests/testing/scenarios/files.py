"""Scenario files for tests, and runs of them in this process."""

import json
import textwrap

from kachaka_isaac_sim.testing.scenarios.loading import load_scenario
from kachaka_isaac_sim.testing.scenarios.model import Job
from kachaka_isaac_sim.testing.scenarios.running import run_job

SHORT_DRIVE = """
    steps: [{move_forward: 0.4}]
    faults: [{fault: wheel_slip, at: 1, seconds: 0.5}]
"""
ENDLESS = "time_limit: 1000000\nsteps: [{wait: 1000000}]"


def write(folder, text, name="case"):
    path = folder / f"{name}.yaml"
    path.write_text(f"version: 1\n{textwrap.dedent(text).strip()}\n", encoding="utf-8")
    return path


def program(*words):
    return f"program: {json.dumps(words)}\n"


def job_of(folder, text, seed=0, timeout=120.0, record=False, adaptive_clock=False):
    return Job(load_scenario(write(folder, text)), seed, timeout, record, adaptive_clock)


def result_of(folder, text, **options):
    return run_job(job_of(folder, text, **options))
