"""In which run `explore` finds each known bug, and what it finds in the careful applications.

Run: python -m benchmarks.explore [--seed 0] [--workers 2] [--only NAME ...]
     [--parts four all careful]
"""

import argparse
import contextlib
import tempfile
import time
from pathlib import Path

from benchmarks.explore.cases import BUGS, CAREFUL, KINDS, four_kinds, write_scenario
from kachaka_isaac_sim.testing.explore.search import Search
from kachaka_isaac_sim.testing.explore.trial import Subject
from kachaka_isaac_sim.testing.scenarios.pool import Submit, local_pool

_RUNS = {"four": 40, "all": 300, "careful": 1000}
_REPEATS = 10


def main() -> None:
    parser = argparse.ArgumentParser(description="Explore applications with and without bugs.")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--only", nargs="+", choices=[*BUGS, *CAREFUL], default=[*BUGS, *CAREFUL])
    parser.add_argument("--parts", nargs="+", choices=_RUNS, default=list(_RUNS))
    arguments = parser.parse_args()
    for part in arguments.parts:
        for name in arguments.only:
            if (name in CAREFUL) == (part == "careful"):
                with tempfile.TemporaryDirectory() as folder, local_pool(arguments.workers) as pool:
                    _explore(Path(folder), name, part, arguments.seed, pool)


def _explore(folder: Path, name: str, part: str, seed: int, submit: Submit) -> None:
    """The search of a buggy one ends at its first finding."""
    faults = four_kinds(name, seed) if part == "four" else list(KINDS)
    subject, started = Subject(write_scenario(folder, name, faults), 600), time.perf_counter()
    search = Search(subject, _RUNS[part], seed)
    for step in search.steps(contextlib.nullcontext(submit)):
        if step == "found" and name in BUGS:
            break
    assert search.first
    assert search.first.status == "passed", search.first.problems
    print(f"{part}, {name}: {len(search.findings)} found, {time.perf_counter() - started:.0f} s")
    for number, each in enumerate(search.tried, 1):
        if each.outcome not in ("passed", "failed"):
            print(f"  run {number}, {each.trial}: {each.outcome}: {each.problem}")
    for finding in search.findings:
        job = subject.job(finding.trial, search.scale)
        repeats = [submit(job) for _ in range(_REPEATS * (part != "all"))]
        same = sum(each.result().failure == finding.result.failure for each in repeats)
        again = f", the same again {same} times in {len(repeats)}" * bool(repeats)
        faults_text = [each.keys for each in finding.trial.faults]
        print(
            f"  run {finding.run}: {finding.title}{again}; seed {finding.trial.seed}, {faults_text}"
        )
        print(f"  {finding.result.failure and finding.result.failure.sentence}", flush=True)


if __name__ == "__main__":
    main()
