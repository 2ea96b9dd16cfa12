"""A process that runs jobs, so that a crash or an endless run takes nothing else with it."""

import contextlib
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
from typing import IO, Any

from kachaka_isaac_sim.testing.application import how_it_ended
from kachaka_isaac_sim.testing.scenarios.model import Job, Result, without_figures

_STARTING = 120.0  # s for its imports, which no run's timeout should pay for
_REPORTING = 20.0  # s past a run's timeout, for the worker to say so itself
_GRACE = 2.0  # s for it to tidy up
_LOOK_PERIOD = 0.1  # s, so that `interrupt` is noticed


class Worker:
    """Its process starts with the first job, and again after a crash."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._interrupted = False

    def run(self, job: Job) -> Result:
        try:
            process = self._ready_process()
            assert process.stdin
            pickle.dump(job, process.stdin)
            process.stdin.flush()
            result: Result = self._answer(process, job.timeout + _REPORTING)
            return result
        except TimeoutError:
            self.close()
            problem = f"the simulator did not answer after {job.timeout:g} s of wall time"
            return without_figures(job, "timed out", problem)
        except (EOFError, OSError, pickle.UnpicklingError) as error:
            status = self.close()
            fate = f"could not be started: {error}" if status is None else how_it_ended(status)
            return without_figures(job, "crashed", f"the simulator {fate}")

    def interrupt(self) -> None:
        """From any thread: `run` stops waiting, and gives its job up as timed out."""
        self._interrupted = True

    def close(self) -> int | None:
        """Returns the status of its process, if it had one."""
        process, self._process = self._process, None
        if not process:
            return None
        assert process.stdin
        with contextlib.suppress(OSError):
            process.stdin.close()  # which asks it to end
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(_GRACE)
        with process:
            process.kill()
        return process.returncode

    def _ready_process(self) -> subprocess.Popen[bytes]:
        if not self._process or self._process.poll() is not None:
            self.close()
            self._process = _start()
            self._answer(self._process, _STARTING)
        return self._process

    def _answer(self, process: subprocess.Popen[bytes], patience: float) -> Any:
        assert process.stdout
        deadline, answers = time.monotonic() + patience, queue.Queue[Any]()
        # A thread, as Windows cannot wait for a pipe with a timeout.
        threading.Thread(target=_load_into, args=(answers, process.stdout), daemon=True).start()
        while not self._interrupted and time.monotonic() < deadline:
            try:
                answer = answers.get(timeout=_LOOK_PERIOD)
            except queue.Empty:
                continue
            if isinstance(answer, Exception):
                raise answer
            return answer
        raise TimeoutError


def _load_into(answers: queue.Queue[Any], source: IO[bytes]) -> None:
    try:
        answers.put(pickle.load(source))
    except Exception as error:
        answers.put(error)


def _start() -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-P", "-c", f"import {__name__} as worker; worker.serve()"],
        env={"GRPC_VERBOSITY": "NONE", **os.environ, "OPENBLAS_NUM_THREADS": "1"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        start_new_session=True,  # Ctrl-C is the sweep's to handle
    )


def serve() -> None:
    from kachaka_isaac_sim.testing.scenarios.running import run_job

    results = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # so that no stray print spoils a result
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    if sys.platform == "win32":  # which has no sessions
        signal.signal(signal.SIGINT, lambda *_: None)
    jobs: queue.Queue[Job] = queue.Queue()
    source = os.fdopen(os.dup(sys.stdin.fileno()), "rb")
    threading.Thread(target=_receive, args=(source, jobs), daemon=True).start()
    answer: Result | None = None  # the first says that it is ready
    with contextlib.suppress(BrokenPipeError), results:
        while True:
            pickle.dump(answer, results)
            results.flush()
            answer = run_job(jobs.get())


def _receive(source: IO[bytes], jobs: queue.Queue[Job]) -> None:
    """It reads on during a job, to notice at once that the sweep has ended or died."""
    try:
        with contextlib.suppress(EOFError, pickle.UnpicklingError):
            while True:
                jobs.put(pickle.load(source))
    finally:
        if sys.platform == "win32":
            os._exit(1)  # which closes the job object that holds a program
        else:
            signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)
