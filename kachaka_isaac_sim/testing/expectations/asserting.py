"""Expectations that a test gives as Python's arguments."""

from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from kachaka_isaac_sim.config.messages import dotted
from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.scene.files.document import first_complaint
from kachaka_isaac_sim.sim.simulation import Simulation
from kachaka_isaac_sim.testing.events import EventLog
from kachaka_isaac_sim.testing.expectations.explanation import explain
from kachaka_isaac_sim.testing.expectations.judging import Judge
from kachaka_isaac_sim.testing.expectations.schema import OF_WORKLOADS, Expectations, unknown_names

_OF_SCENARIOS = ("exit_status", "min_clearance", *OF_WORKLOADS)


def unmet_in_words(given: Mapping[str, Any], simulation: Simulation, log: EventLog) -> list[str]:
    """A sentence for each. Raises InputError."""
    for key in given.keys() & _OF_SCENARIOS:
        raise InputError(f"expect: only a scenario measures {key}")
    try:
        expect = Expectations.model_validate(given)
        complaint = next(unknown_names(expect, simulation.world), None)
    except ValidationError as error:
        complaint = first_complaint(error, Expectations)
    if complaint:
        raise InputError(f"expect: {dotted(complaint[0])}: {complaint[1]}")
    judge = Judge(expect, simulation, log)
    return [explain(problem, simulation, judge.events).sentence for problem in judge.problems()]
