"""Shows a sweep's progress, and keeps its results however it ends."""

import contextlib
import signal
from collections.abc import Iterator

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from kachaka_isaac_sim.testing.scenarios.model import Sweep
from kachaka_isaac_sim.testing.scenarios.page import summary
from kachaka_isaac_sim.testing.scenarios.reports import Reports

_INTERRUPTED = 130


class _Interruption:
    """Lets Ctrl-C through only while we wait, so that it cuts short no writing and no tidying."""

    def __init__(self) -> None:
        self._asked = self._waiting = False
        for stop_signal in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop_signal, self._note)

    def until_asked(self, sweep: Sweep) -> Sweep:
        with contextlib.suppress(KeyboardInterrupt):
            while True:
                with self._wait():
                    outcome = None if self._asked else next(sweep, None)
                if not outcome:
                    return
                yield outcome

    @contextlib.contextmanager
    def _wait(self) -> Iterator[None]:
        self._waiting = True
        try:
            yield
        finally:
            self._waiting = False

    def _note(self, *_: object) -> None:
        is_first, self._asked = not self._asked, True
        if is_first and self._waiting:
            raise KeyboardInterrupt


def follow_sweep(sweep: Sweep, reports: Reports, planned: int) -> int:
    """Returns the exit status."""
    console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
    progress = Progress(*Progress.get_default_columns(), MofNCompleteColumn(), console=console)
    try:
        with contextlib.closing(sweep), progress:
            bar = progress.add_task("Runs", total=planned)
            for index, result in _Interruption().until_asked(sweep):
                reports.add(index, result)
                progress.advance(bar)
                for problem in result.problems:
                    console.print(
                        f"{result.scenario}, seed {result.seed}, {result.status}: {problem}"
                    )
    finally:
        reports.write()
    results = reports.results
    print(f"{summary(results, planned)}; see {reports.folder / 'report.html'}")
    if len(results) < planned:
        return _INTERRUPTED
    return int(any(result.status != "passed" for result in results))
