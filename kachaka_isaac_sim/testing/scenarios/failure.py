"""Explains the first problem of a scenario's run, with the line of the program that it concerns."""

import linecache
from collections.abc import Sequence
from pathlib import Path

from kachaka_isaac_sim.sim.simulation import Simulation
from kachaka_isaac_sim.testing.calls import Call, CodeLine
from kachaka_isaac_sim.testing.events import RunEvent
from kachaka_isaac_sim.testing.expectations.explanation import OUTCOMES, explain
from kachaka_isaac_sim.testing.expectations.judging import Problem
from kachaka_isaac_sim.testing.scenarios.model import Failure, SourceLine
from kachaka_isaac_sim.testing.scenarios.program import Ending

_ENDINGS = ("succeeded", "failed")


def failure_of(
    problem: Problem,
    simulation: Simulation,
    events: Sequence[RunEvent],
    calls: Sequence[Call],
    ending: Ending,
    folder: Path,
) -> Failure:
    """`folder` is the program's."""
    code, error = source_lines(ending.lines, folder), ending.error
    at_line = f" at line {code[0].number} of {code[0].file}" if code else ""
    if problem.key == "crash":
        told = f"{error}: {ending.message}" if ending.message else error
        problem = problem._replace(text=f"the program crashed{at_line} with {told.rstrip('.')}")
    elif problem.key == "hang":
        call = _last_call(calls, ending.lines)
        error = call.method if call and not call.ended else ""
        waiting = f", waiting for {error}" * bool(error)
        if call and call.count > 1:
            waiting = f", polling {call.method}"
        text = f"the program hung{at_line}{waiting}, and was ended at {simulation.clock.time:.0f} s"
        problem = problem._replace(text=text, event=_hang_began(call, events, simulation))
    elif ending.status == 0 and problem.key.startswith(OUTCOMES):
        problem = problem._replace(text=f"{problem.text}, yet the program ended with status 0")
    sentence, event, place, where = explain(problem, simulation, events)
    if problem.key not in ("crash", "hang"):
        started = (call for call in calls if call.answer == f"accepted as {event.command_id}")
        code, error = source_lines(next((call.lines for call in started), ()), folder), ""
    return Failure(
        sentence, problem.key, event.time, event.robot, place, where, event.against, error, code
    )


def source_lines(lines: Sequence[CodeLine], folder: Path) -> tuple[SourceLine, ...]:
    linecache.checkcache()  # a worker on a cluster outlives the user's edits
    return tuple(
        SourceLine(
            short_path(file, folder),
            number,
            function,
            linecache.getline(str(folder / file), number).strip(),
        )
        for file, number, function in lines
    )


def short_path(file: str, folder: Path) -> str:
    path, folder = Path(file), folder.resolve()
    is_inside = path.is_absolute() and path.resolve().is_relative_to(folder)
    return str(path.resolve().relative_to(folder)) if is_inside else file


def _last_call(calls: Sequence[Call], lines: tuple[CodeLine, ...]) -> Call | None:
    """The open one that it stands in; or else the last that was no repeat."""
    waits = (call for call in calls if not call.ended and call.lines[:1] == lines[:1])
    return next(waits, max(calls, key=lambda call: call.began, default=None))


def _hang_began(
    call: Call | None, events: Sequence[RunEvent], simulation: Simulation
) -> RunEvent | None:
    """When the program's last command ended, or it made the call that it never got past."""
    if call is None:
        return None
    robot = simulation.robots[call.robot]
    own = [event for event in events if event.robot == robot.name]
    ended = (e for e in own if e.kind in _ENDINGS and e.is_ordered and e.time >= call.began.time)
    later = (event for event in own if event.time >= call.began.time)
    polled_for = own[-1] if own and call.count > 1 else None
    if event := next(ended, None) or next(later, polled_for):
        return event._replace(is_trouble=False)
    return RunEvent(call.began.time, robot.name, "hang", "", robot.pose)
