"""Finds a replay's events before it gets to them, by running its log in another process.

A thread would halve the speed of the replay's own seeks.
"""

import contextlib
import functools
import logging
import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Iterator

from kachaka_isaac_sim.sim.log import RunLog
from kachaka_isaac_sim.sim.playthrough import Playthrough
from kachaka_isaac_sim.sim.replay import Replay

_log = logging.getLogger(__name__)

_COMMAND = (sys.executable, "-P", "-m", __name__)
_REPORT_PERIOD = 0.2  # s


@contextlib.contextmanager
def looking_ahead(replay: Replay, log: RunLog) -> Iterator[None]:
    """Fills the replay's timeline. Without it, that grows only as far as the replay has been."""
    if log.setup.engine == "isaac":  # a second one would need minutes, and the GPU's memory
        yield
        return
    pickled = pickle.dumps(log)  # now, as a running replay fills caches in the log's worlds
    process = subprocess.Popen(
        _COMMAND,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,  # the replay itself will say the same when it gets there
        start_new_session=True,  # Ctrl-C is ours to handle
    )
    reader = threading.Thread(target=_follow, args=(process, replay, pickled), name="look ahead")
    replay.timeline.is_filling = True
    reader.start()
    try:
        yield
    finally:
        replay.stop()
        process.kill()
        reader.join()


def _follow(process: subprocess.Popen[bytes], replay: Replay, log: bytes) -> None:
    """The log goes through the pipe, as its file may still be growing."""
    assert process.stdin
    assert process.stdout
    with contextlib.suppress(EOFError, OSError, pickle.UnpicklingError), process:
        with process.stdin:
            process.stdin.write(log)
        while True:
            replay.call(functools.partial(replay.timeline.learn, pickle.load(process.stdout)))
    if process.wait() and not replay.stopped:
        _log.warning("warning: looking ahead failed, so events are marked as the replay meets them")
    replay.call(lambda: setattr(replay.timeline, "is_filling", False))


def _main() -> None:
    """If the replay is killed, the next report finds the pipe broken, and that ends this too."""
    reports = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # an engine may print
    with reports, contextlib.closing(Playthrough(pickle.load(sys.stdin.buffer))) as playthrough:
        while True:
            due = time.monotonic() + _REPORT_PERIOD
            while not playthrough.has_ended and time.monotonic() < due:
                playthrough.advance()
            pickle.dump(playthrough.progress(), reports)
            reports.flush()
            if playthrough.has_ended:
                return


if __name__ == "__main__":
    _main()
