"""Shows a sweep's progress, and keeps its results however it ends."""

import contextlib
import signal
from collections.abc import Generator

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from kachaka_isaac_sim.scenarios.model import Result
from kachaka_isaac_sim.scenarios.page import summary
from kachaka_isaac_sim.scenarios.reports import Reports

_INTERRUPTED = 130


def follow_sweep(
    sweep: Generator[tuple[int, Result], None, None], reports: Reports, planned: int
) -> int:
    """Returns the exit status."""
    console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
    progress = Progress(*Progress.get_default_columns(), MofNCompleteColumn(), console=console)
    for stop_signal in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop_signal, signal.default_int_handler)
    try:
        with contextlib.suppress(KeyboardInterrupt), contextlib.closing(sweep), progress:
            bar = progress.add_task("Runs", total=planned)
            for index, result in sweep:
                reports.add(index, result)
                progress.advance(bar)
                for problem in result.problems:
                    console.print(
                        f"{result.scenario}, seed {result.seed}, {result.status}: {problem}"
                    )
    finally:
        for stop_signal in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop_signal, signal.SIG_IGN)
        reports.write()
    results = reports.results
    print(f"{summary(results, planned)}; see {reports.folder / 'report.html'}")
    if len(results) < planned:
        return _INTERRUPTED
    return int(any(result.status != "passed" for result in results))
