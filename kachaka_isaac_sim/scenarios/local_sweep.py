"""Runs jobs in processes on this machine."""

import queue
import threading
from collections.abc import Generator, Sequence

from kachaka_isaac_sim.scenarios.model import Job, Result
from kachaka_isaac_sim.scenarios.worker import Worker


def sweep_locally(jobs: Sequence[Job], count: int) -> Generator[tuple[int, Result], None, None]:
    """Each result with its job's index, as it comes. Closing the generator ends the workers."""
    waiting, results = enumerate(jobs), queue.Queue[tuple[int, Result]]()
    workers = [Worker() for _ in range(min(count, len(jobs)))]
    closed, taking = threading.Event(), threading.Lock()

    def work(worker: Worker) -> None:
        while not closed.is_set():
            with taking:
                index, job = next(waiting, (0, None))
            if job is None:
                return
            results.put((index, worker.run(job)))

    for worker in workers:
        threading.Thread(target=work, args=[worker], daemon=True).start()
    try:
        for _ in jobs:
            yield results.get()
    finally:
        closed.set()
        for worker in workers:
            worker.close()
