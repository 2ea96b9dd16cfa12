import subprocess

import pytest

from tests.frontends.origins import status_of
from tests.process import KACHAKA_SIM


@pytest.mark.slow
def test_it_serves_until_it_is_ended_and_writes_nothing_by_itself(tmp_path):
    command = [*KACHAKA_SIM, "edit", tmp_path / "new.yaml", "--viewer-port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            address = process.stdout.readline().removeprefix("editor at ").strip()
            assert status_of(address, "/main.js", {}) == 200
        finally:
            process.terminate()
    assert process.returncode == 0
    assert list(tmp_path.iterdir()) == []
