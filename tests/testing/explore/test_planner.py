"""Which trials a search plans, from the timeline of a real run."""

import pytest

from benchmarks.explore.cases import KINDS, write_scenario
from kachaka_isaac_sim.sim.faults.catalogue import FAULTS
from kachaka_isaac_sim.sim.faults.fault import Lasting
from kachaka_isaac_sim.testing.explore.moments import moments_of
from kachaka_isaac_sim.testing.explore.planner import Planner
from kachaka_isaac_sim.testing.explore.recipes import recipes, scale_of
from kachaka_isaac_sim.testing.explore.trial import Subject
from kachaka_isaac_sim.testing.scenarios.running import run_job


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    subject = Subject(write_scenario(tmp_path_factory.mktemp("first"), "courier"), 120)
    result = run_job(subject.first_job(0))
    scale = scale_of(moments_of(result.timeline), result.time)
    return subject, result, scale, recipes(subject.scenario.world, result.timeline, scale)


def planned(first, count, seed=0, kinds=FAULTS):
    _, result, _, every = first
    planner = Planner({name: every[name] for name in kinds}, seed, result.timeline)
    return [planner.next() for _ in range(count)]


def test_every_trial_is_new_and_valid_and_its_faults_end(first):
    subject, _, scale, _ = first
    trials = planned(first, 1500)
    assert len({trial.identity for trial in trials}) == len(trials)
    for trial in trials:
        assert subject.job(trial, scale).scenario.allowance > 0
        for fault in trial.faults:
            ends_when_cancelled = fault.name in ("stuck_command", "stuck_pending")
            lasts = issubclass(FAULTS[fault.name], Lasting) and not ends_when_cancelled
            assert "seconds" in fault.keys or not lasts
    assert {fault.name for trial in trials for fault in trial.faults} == {*KINDS}


def test_every_command_is_aimed_at_before_any_twice(first):
    trials = planned(first, 4, kinds=["lost_completion"])
    assert sorted(trial.faults[0].keys["nth"] for trial in trials) == [1, 2, 3, 4]


def test_a_shelf_is_dropped_only_while_it_is_towed(first):
    times = {entry.kind: entry.time for entry in first[1].timeline}
    for trial in planned(first, 30, kinds=["shelf_dropped"]):
        assert times["docked"] < trial.faults[0].keys["at"] < times["undocked"]


def test_a_kind_that_shows_new_behaviour_is_tried_more_and_built_on(first):
    subject, result, scale, every = first
    kinds = ("pause", "stale_frame")
    planner, trials = Planner({name: every[name] for name in kinds}, 0, result.timeline), []
    for _ in range(6):
        trials.append(trial := planner.next())
        planner.learn(trial, run_job(subject.job(trial, scale)))
    later = [planner.next() for _ in range(60)]
    added = [trial.faults[-1].name for trial in later]
    assert added.count("pause") > added.count("stale_frame")
    assert {trial.faults[0].name for trial in later if len(trial.faults) > 1} == {"pause"}
