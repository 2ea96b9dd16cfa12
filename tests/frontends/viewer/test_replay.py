"""`kachaka-sim replay` in real Chromium."""

import signal
import subprocess

import pytest
from playwright.sync_api import expect

from tests.process import KACHAKA_SIM
from tests.testing.scenarios.files import result_of

pytestmark = pytest.mark.browser

DRIVE = """
    spawn: [0, 0]
    settings: {cameras.enabled: false}
    steps: [{wait: 1}, {move_forward: 0.5}]
    faults: [{fault: low_battery, at: 2, level: 42.4}]
"""


def test_a_replay_waits_for_its_page_takes_no_orders_and_ends_exactly(tmp_path, open_tab):
    result = result_of(tmp_path, DRIVE)
    (tmp_path / "run.jsonl").write_bytes(result.files[".jsonl"])
    command = [*KACHAKA_SIM, "replay", tmp_path / "run.jsonl", "--viewer-port", "0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as process:
        try:
            address, _, rest = process.stderr.readline().removeprefix("viewer at ").partition(";")
            assert rest == " the replay starts when you open it\n"
            tab = open_tab(address)
            tab.press("Home")
            expect(tab.page.get_by_text("a replay cannot be changed")).to_be_visible()
            assert process.stdout.readline() == "the replay ended exactly as the run did\n"
            expect(tab.row("Pose")).to_contain_text(f"{result.robots[0].pose[0]:.2f} m")
            expect(tab.row("Battery")).to_contain_text("42")
            process.send_signal(signal.SIGINT)
            assert process.wait() == 0
            assert "Traceback" not in process.stderr.read()
        finally:
            process.kill()
