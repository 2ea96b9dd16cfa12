"""The process behind `FeatureExtractor`. It answers pickles: the weights' path, then frames."""

import os
import pickle
import queue
import sys
import threading
from typing import Any

from kachaka_isaac_sim.errors import UnavailableError
from kachaka_isaac_sim.frontends.imaging.feature_network import compute_features, load_blocks


def _listen(questions: queue.Queue[Any]) -> None:
    """Ends the process with the simulator, even in the middle of a download."""
    try:
        while True:
            questions.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


def main() -> None:
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # torch prints while it downloads
    questions: queue.Queue[Any] = queue.Queue()
    threading.Thread(target=_listen, args=[questions]).start()
    blocks = None
    answer: object
    while True:
        try:
            if blocks is None:
                blocks, answer = load_blocks(questions.get()), {}
            else:
                answer = compute_features(blocks, questions.get())
        except UnavailableError as error:
            answer = error
        except Exception as error:
            answer = UnavailableError(f"torch failed: {error!r}")
        pickle.dump(answer, answers)
        answers.flush()


if __name__ == "__main__":
    main()
