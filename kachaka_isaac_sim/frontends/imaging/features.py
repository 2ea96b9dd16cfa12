"""Runs the feature network in a process of its own.

In this one, torch would compete with the simulation for the interpreter. Worse, the LLVM that
comes with its CUDA builds crashes when Mesa has loaded another.
"""

import pickle
import subprocess
import sys
import threading
import weakref
from pathlib import Path
from typing import cast

import numpy as np
from numpy.typing import NDArray

from kachaka_isaac_sim.errors import UnavailableError

Features = dict[str, NDArray[np.float32]]


class FeatureExtractor:
    """Starts the network at the first call, and again after a failure. Slow; for any thread."""

    def __init__(self, weights: Path | None) -> None:
        self._weights, self._busy = weights, threading.Lock()
        self._worker: subprocess.Popen[bytes] | None = None

    def load(self) -> None:
        with self._busy:
            if self._worker is None:
                command = [
                    sys.executable,
                    "-P",
                    "-m",
                    "kachaka_isaac_sim.frontends.imaging.feature_worker",
                ]
                self._worker = subprocess.Popen(
                    command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
                )
                self._end_worker = weakref.finalize(self, _end, self._worker)
                self._ask(self._weights)

    def extract(self, pixels: NDArray[np.uint8]) -> Features:
        self.load()
        with self._busy:
            return self._ask(pixels)

    def _ask(self, question: object) -> Features:
        worker = self._worker
        if not (worker and worker.stdin and worker.stdout):
            raise UnavailableError("the process that runs torch has just failed; call again")
        answer: Features | UnavailableError
        try:
            pickle.dump(question, worker.stdin)
            worker.stdin.flush()
            answer = cast(Features | UnavailableError, pickle.load(worker.stdout))
        except (OSError, EOFError, pickle.UnpicklingError):
            answer = UnavailableError("the process that runs torch has died; see the log")
        if isinstance(answer, UnavailableError):
            self._end_worker()
            self._worker = None
            raise answer
        return answer


def _end(worker: subprocess.Popen[bytes]) -> None:
    worker.kill()
    worker.communicate()
