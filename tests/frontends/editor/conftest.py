import contextlib

import pytest

from kachaka_isaac_sim.config.loading import load_config
from kachaka_isaac_sim.frontends.editor.server import editing
from tests.frontends.viewer.conftest import browser  # noqa: F401 - a fixture

WARD = """\
# The ward.
version: 1
walls:
  - [[0, 0], [8, 0], [8, 5], [0, 5], [0, 0]]  # outer
  - [[4, 0], [4, 5]]
doors:
  - {id: ward, between: [[4, 2], [4, 3]]}
drops: [{at: [7.5, 0.5], size: [0.4, 0.4]}]  # the stairs
locations:
  - {id: L01, name: Bed, at: [6, 2.5, 0]}
shelves:
  - {id: S01, at: [2, 1, 0]}
chargers:
  - {at: [0.3, 4, 0]}
"""


@pytest.fixture
def ward(tmp_path):
    (tmp_path / "ward.yaml").write_text(WARD)
    return tmp_path / "ward.yaml"


@pytest.fixture
def edit():
    """Starts an editor, and gives its address."""
    with contextlib.ExitStack() as stack:
        yield lambda path, plan=None: stack.enter_context(editing(path, plan, load_config(), 0))
