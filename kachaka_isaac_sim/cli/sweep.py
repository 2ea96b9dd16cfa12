"""Shows a sweep's progress, and keeps its results however it ends."""

import contextlib
import signal
from collections.abc import Iterator
from pathlib import Path
from typing import TypeVar

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from kachaka_isaac_sim.testing.scenarios.model import Sweep
from kachaka_isaac_sim.testing.scenarios.page import Kept, replay_command, summary
from kachaka_isaac_sim.testing.scenarios.reports import Reports
from kachaka_isaac_sim.testing.scenarios.study_page import answer, studies, table_rows

T = TypeVar("T")

INTERRUPTED = 130
_COLUMN = 16  # characters


class Interruption:
    """Lets Ctrl-C through only while we wait, so that it cuts short no writing and no tidying."""

    def __init__(self) -> None:
        self._asked = self._waiting = False
        for stop_signal in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop_signal, self._note)

    def until_asked(self, sweep: Iterator[T]) -> Iterator[T]:
        with contextlib.suppress(KeyboardInterrupt):
            while True:
                with self._wait():
                    outcome = None if self._asked else next(sweep, None)
                if outcome is None:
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


def progress_bar() -> Progress:
    console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
    return Progress(*Progress.get_default_columns(), MofNCompleteColumn(), console=console)


def explained(run: Kept, folder: Path) -> list[str]:
    """The lines that follow a run's problems."""
    if not (failure := run.result.failure):
        return []
    lines = [failure.sentence, *(f"{x.file}:{x.number}: {x.code}" for x in failure.code[:1])]
    return [f"  {line}" for line in (*lines, replay_command(run, folder)) if line]


def follow_sweep(sweep: Sweep, reports: Reports, planned: int) -> int:
    """Returns the exit status."""
    progress = progress_bar()
    try:
        with contextlib.closing(sweep), progress:
            bar = progress.add_task("Runs", total=planned)
            for index, result in Interruption().until_asked(sweep):
                kept = reports.add(index, result)
                progress.advance(bar)
                run = f"{result.scenario}, {result.variant}, {result.status}"
                problems = (f"{run}: {problem}" for problem in result.problems)
                for line in (*problems, *explained(kept, reports.folder)):
                    progress.console.print(line)
    finally:
        reports.write()
    results = reports.results
    for name, study in studies(results).items():
        rows = ("".join(cell.rjust(_COLUMN) for cell in row) for row in table_rows(study))
        print("\n".join(filter(None, (name, *rows, answer(study)))))
    print(f"{summary(results, planned)}; see {reports.folder / 'report.html'}")
    if len(results) < planned:
        return INTERRUPTED
    return int(any(result.status != "passed" for result in results))
