"""Runs jobs in processes on this machine, and sweeps a list of jobs through any pool."""

import contextlib
import queue
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, as_completed

from kachaka_isaac_sim.testing.scenarios.model import Job, Result, Sweep
from kachaka_isaac_sim.testing.scenarios.worker import Worker

Submit = Callable[[Job], Future[Result]]
Pool = contextlib.AbstractContextManager[Submit]  # leaving it ends what still runs


def sweep(jobs: Sequence[Job], pool: Pool) -> Sweep:
    with pool as submit:
        pending = {submit(job): index for index, job in enumerate(jobs)}
        for done in as_completed(pending):
            yield pending.pop(done), done.result()


@contextlib.contextmanager
def local_pool(count: int) -> Iterator[Submit]:
    """A process starts only when all the others are busy."""
    workers, idle = [Worker() for _ in range(count)], queue.LifoQueue[Worker]()
    for worker in workers:
        idle.put(worker)

    def run(job: Job) -> Result:
        worker = idle.get()
        try:
            return worker.run(job)
        finally:
            idle.put(worker)

    threads = ThreadPoolExecutor(count)
    try:
        yield lambda job: threads.submit(run, job)
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        for worker in workers:
            worker.interrupt()
        threads.shutdown()
        with ThreadPoolExecutor(count) as closers:
            closers.map(Worker.close, workers)
