from tests.layouts import write_layout
from tests.process import assert_refused, run, started

PARTITION = """  - [[1, -3], [1, 3]]
doors: [{id: gate, between: [[1, -0.5], [1, 0.5]], type: manual}]
"""


def test_ctl_opens_a_door(tmp_path):
    with started("--world", write_layout(tmp_path, PARTITION)) as (_, address):
        ctl = ("ctl", "--target", address)
        assert_refused(run(*ctl, "door", "front", "open"), "the doors are: gate")
        assert run(*ctl, "door", "gate", "open").returncode == 0
        while '"doors": {"gate": 1.0}' not in run(*ctl, "state").stdout:
            pass
