"""A process that runs jobs, so that a crash or an endless run takes nothing else with it."""

import contextlib
import os
import pickle
import queue
import select
import signal
import subprocess
import sys
import threading
import traceback
from typing import IO

from kachaka_isaac_sim.scenarios.model import Job, Result, Status

_GRACE = 2.0  # s for a worker to end the user's program
_REPORTING = 20.0  # s past a program's timeout, for the worker to start and to say so itself


class Worker:
    """Its process starts with the first job, and again after a crash."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None

    def run(self, job: Job) -> Result:
        process = self._process = self._process or _start()
        assert process.stdin
        assert process.stdout
        try:
            pickle.dump(job, process.stdin)
            process.stdin.flush()
            patience = job.timeout + _REPORTING * bool(job.scenario.program)
            if select.select([process.stdout], [], [], patience)[0]:
                result: Result = pickle.load(process.stdout)
                return result
            self.close()
            return without_figures(job, "timed out", f"it ran for over {job.timeout:g} s")
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            self.close()
            return without_figures(
                job, "crashed", f"the simulator ended with status {process.returncode}"
            )

    def close(self) -> None:
        """From any thread."""
        process, self._process = self._process, None
        if process:
            process.terminate()
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(_GRACE)
            process.kill()
            with contextlib.suppress(OSError), process:  # which closes the pipes, and waits
                pass


def without_figures(job: Job, status: Status, problem: str) -> Result:
    return Result(job.scenario.name, job.seed, status, [problem])


def _start() -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-P", "-c", f"import {__name__} as worker; worker.serve()"],
        env={"GRPC_VERBOSITY": "NONE", **os.environ, "OPENBLAS_NUM_THREADS": "1"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        start_new_session=True,  # Ctrl-C is the sweep's to handle
    )


def serve() -> None:
    from kachaka_isaac_sim.scenarios.running import run_job

    results = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # so that no stray print spoils a result
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    jobs: queue.Queue[Job] = queue.Queue()
    source = os.fdopen(os.dup(sys.stdin.fileno()), "rb")
    threading.Thread(target=_receive, args=(source, jobs), daemon=True).start()
    while True:
        job = jobs.get()
        try:
            result = run_job(job)
        except Exception:
            result = without_figures(job, "crashed", traceback.format_exc())
        pickle.dump(result, results)
        results.flush()


def _receive(source: IO[bytes], jobs: queue.Queue[Job]) -> None:
    """It reads on during a job, to notice at once that the sweep has died."""
    try:
        with contextlib.suppress(EOFError):
            while True:
                jobs.put(pickle.load(source))
    finally:
        os.kill(os.getpid(), signal.SIGTERM)
