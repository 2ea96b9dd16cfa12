import re

import pytest

from kachaka_isaac_sim import Simulator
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


@pytest.mark.parametrize(
    "usage", ["door [OPTIONS] NAME {open|close}", "front-stop [OPTIONS] {on|off}"]
)
def test_the_usage_shows_the_words_of_a_switch(usage):
    assert usage in run("ctl", usage.split()[0], "--help").stdout


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("door 12 closed", "'closed' should be open or close"),
        ("front-stop 2", "'2' should be on or off"),
        ("door 12", "kachaka-sim: door takes name, open"),
        ("place-box crate 1 0 size=.2", "size: should be a list, not 0.2; join its values"),
        ("place-box crate 1 0 size=big", "size: should be a list, not 'big'"),
        ("add-parcel P5 5 4", "at: should be a list, not 4; join its values"),
    ],
)
def test_a_wrong_value_is_refused_with_what_would_do(words, complaint):
    assert_refused(run("ctl", "--target", "127.0.0.1:0", *words.split()), complaint)


def test_a_flag_may_be_written_with_its_value(tmp_path):
    with Simulator(realtime=0) as sim:
        for words in (["clear_map=true"], ["clear_map=off"], ["--clear-map"], []):
            assert run("ctl", "--target", sim.address, "reset", *words).returncode == 0
        sim.save_log(log := tmp_path / "run.jsonl")
    assert re.findall(r'"clear_map": ?(\w+)', log.read_text()) == ["true", "false"] * 2
