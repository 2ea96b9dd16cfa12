"""Commands on generated hard sites: how many fail although there is a way.

Run: python -m benchmarks.navigation [--commands 10000] [--first-seed 0] [--seeds 3 17]
     [--profile spec] [--workers 2]
"""

import argparse
import contextlib
import functools
import math
import multiprocessing
import time

from benchmarks.navigation.runner import COMMANDS_PER_SITE, Record, run_site
from kachaka_isaac_sim.config.profiles import PROFILES


def main() -> None:
    parser = argparse.ArgumentParser(description="Run seeded commands on generated hard sites.")
    parser.add_argument("--commands", type=int, default=10_000, help="rounded up to whole sites")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--seeds", type=int, nargs="+", help="only these sites")
    parser.add_argument("--profile", choices=PROFILES, default="spec")
    parser.add_argument("--workers", type=int, default=2)
    arguments = parser.parse_args()
    first, sites = arguments.first_seed, math.ceil(arguments.commands / COMMANDS_PER_SITE)
    seeds = arguments.seeds or range(first, first + sites)
    run = functools.partial(run_site, profile=arguments.profile)

    started, records = time.perf_counter(), list[Record]()
    with contextlib.ExitStack() as stack:
        pool = None
        if arguments.workers > 1:
            pool = stack.enter_context(multiprocessing.get_context("spawn").Pool(arguments.workers))
        for site in pool.imap_unordered(run, seeds) if pool else map(run, seeds):
            records += site
            for problem in filter(None, (record.problem for record in site)):
                print(problem, flush=True)
    failed = [record for record in records if record.failure]
    print(f"commands: {len(records)}")
    print(f"succeeded: {len(records) - len(failed)}")
    print(f"wrong successes: {sum(bool(record.miss) for record in records)}")
    print(f"failed with no way: {sum(not record.had_way for record in failed)}")
    print(f"failed with a way: {sum(record.had_way for record in failed)}")
    print(f"collisions: {sum(len(record.collisions) for record in records)}")
    print(f"simulated time: {sum(record.seconds for record in records):.0f} s")
    print(f"wall time: {time.perf_counter() - started:.0f} s")


if __name__ == "__main__":
    main()
