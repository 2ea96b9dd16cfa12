"""Runs jobs in processes on this machine."""

import queue
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed

from kachaka_isaac_sim.testing.scenarios.model import Job, Result, Sweep
from kachaka_isaac_sim.testing.scenarios.worker import Worker


def sweep_locally(jobs: Sequence[Job], count: int) -> Sweep:
    """Closing the generator ends the workers."""
    workers, idle = [Worker() for _ in range(min(count, len(jobs)))], queue.Queue[Worker]()
    for worker in workers:
        idle.put(worker)

    def run(job: Job) -> Result:
        worker = idle.get()
        try:
            return worker.run(job)
        finally:
            idle.put(worker)

    pool = ThreadPoolExecutor(len(workers))
    try:
        pending = {pool.submit(run, job): index for index, job in enumerate(jobs)}
        for done in as_completed(pending):
            yield pending.pop(done), done.result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        for worker in workers:
            worker.interrupt()
        pool.shutdown()
        with ThreadPoolExecutor(len(workers)) as closers:
            closers.map(Worker.close, workers)
