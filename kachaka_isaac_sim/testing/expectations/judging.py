"""Holds a run against what is expected of it."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.scene.sorting.plan import PLOW_X
from kachaka_isaac_sim.scene.world import Level
from kachaka_isaac_sim.sim.simulation import Robot, Simulation
from kachaka_isaac_sim.systems.sorting.tally import Tally
from kachaka_isaac_sim.testing.clearance import Closest
from kachaka_isaac_sim.testing.events import EventLog, RunEvent, default_tolerance
from kachaka_isaac_sim.testing.expectations.patterns import in_words, matches
from kachaka_isaac_sim.testing.expectations.schema import Expectations, Goal, Pattern


class Problem(NamedTuple):
    text: str
    key: str  # the expectation, or else the kind of problem
    event: RunEvent | None = None  # the moment at which it arose; None: it shows only at the end
    robot: str = ""
    place: tuple[float, float] | None = None  # what it is about, if not where the robot stands


class Judge:
    """By the ground truth. Call it on the simulation thread."""

    grace = 0.0  # s that every deadline is put off by

    def __init__(
        self,
        expect: Expectations,
        simulation: Simulation,
        log: EventLog,
        closest: Sequence[Closest] = (),
    ) -> None:
        self.expect, self.simulation, self.log, self._closest = expect, simulation, log, closest
        self.tolerance = expect.tolerance or default_tolerance(simulation.config)
        self.events = log.events(self.tolerance)
        self._robots = [robot.name for robot in simulation.robots]

    def problems(self) -> list[Problem]:
        return [*self._collisions(), *self._on_the_way(), *self._at_the_end()]

    def counts(self, event: RunEvent) -> bool:
        """Whether an event that must not happen is held against the run."""
        return True

    def pose_of(self, body: str) -> Pose:
        return self.simulation.engine.pose_of(body)

    def is_charging(self, robot: Robot) -> bool:
        return robot.hardware.battery.charging

    def _collisions(self) -> Iterator[Problem]:
        hits = [each for each in self.events if each.kind == "collided" and self.counts(each)]
        if len(hits) > (most := self.expect.collisions):
            text = f"collisions: {len(hits)}; at most {most} expected"
            yield Problem(text, "collisions", hits[most])

    def _on_the_way(self) -> Iterator[Problem]:
        expect = self.expect
        for index, pattern in enumerate(expect.never):
            yield from self._forbidden(pattern, f"never[{index}]")
        for index, pattern in enumerate(expect.happens):
            yield from self._in_order([pattern], f"happens[{index}]")
        yield from self._in_order(expect.in_order, "in_order")
        most = (expect.max_idle or math.inf) + self.grace
        if idle := next((each for each in self.log.idleness if each.seconds > most), None):
            text = f"stood idle away from its charger for {idle.seconds:.1f} s"
            event = RunEvent(idle.since, idle.robot, "idle", text, idle.pose)
            yield Problem(f"{idle.robot} {text}; at most {most:g} expected", "max_idle", event)

    def _forbidden(self, pattern: Pattern, key: str) -> Iterator[Problem]:
        first, last = pattern.after and pattern.after + self.grace, pattern.by or math.inf
        hits = [
            event
            for event in matches(pattern, self.events, self.log)
            if first <= event.time <= last and self.counts(event)
        ]
        if len(hits) >= pattern.times:
            limit = f"before {last:g} s" if pattern.by else "at all"
            text = f"{in_words(pattern, self._robots)}, which must not happen {limit}"
            yield Problem(text.removesuffix(" at all"), key, hits[pattern.times - 1])

    def _in_order(self, patterns: Sequence[Pattern], key: str) -> Iterator[Problem]:
        """Events of one instant count in either order."""
        used: list[RunEvent] = []
        for number, pattern in enumerate(patterns):
            words, since = in_words(pattern, self._robots), used[-1].time if used else 0.0
            all_hits = matches(pattern, self.events, self.log)
            hits = [each for each in all_hits if each.time >= pattern.after and each not in used]
            in_turn = [each for each in hits if each.time >= since][: pattern.times]
            if len(hits) < pattern.times:
                again = " again" * bool(set(all_hits) & set(used))
                text = in_words(pattern, self._robots, never=True) + again
                yield Problem(text, key, None, *self._subject_of(pattern))
                return
            if len(in_turn) < pattern.times:
                before = in_words(patterns[number - 1], self._robots)
                yield Problem(f"{words} too early, before {before}", key, hits[0])
                return
            if in_turn[-1].time > (deadline := (pattern.by or math.inf) + self.grace):
                text = f"{words} only at {in_turn[-1].time:.1f} s; by {deadline:g} expected"
                yield Problem(text, f"{key}.by", in_turn[-1])
                return
            used += in_turn

    def _subject_of(self, pattern: Pattern) -> tuple[str, tuple[float, float] | None]:
        goal = self._location(pattern.to or pattern.arrived or "")
        return self._robots[pattern.robot - 1] if pattern.robot else "", goal and goal[:2]

    def _at_the_end(self) -> Iterator[Problem]:
        expect, now = self.expect, self.simulation.clock.time
        if now > (most := (expect.max_time or math.inf) + self.grace):
            yield Problem(f"it took {now:.1f} s; at most {most:g} expected", "max_time")
        for clearance, event in self._closest:
            if clearance < (expect.min_clearance or 0) and self.counts(event):
                text = f"came within {clearance:.3f} m, under {expect.min_clearance:g} m"
                yield Problem(f"{event.robot} {text}", "min_clearance", event)
        if expect.min_sorted is not None:
            yield from self._too_few_sorted(expect.min_sorted)
        for robot in self.simulation.robots:
            for key, text in self._wrong_states(robot):
                yield Problem(f"{robot.name} {text}", key, None, robot.name)
        robots = {self._robots[number - 1]: goal for number, goal in (expect.robots or {}).items()}
        for name, goal in (robots | (expect.shelves or {})).items():
            if text := self._miss(name, goal):
                robot_name, place = name if name in robots else "", self.pose_of(name)[:2]
                yield Problem(f"{name} {text}", f"position of {name}", None, robot_name, place)

    def _too_few_sorted(self, least: float) -> Iterator[Problem]:
        tally, cell = self.simulation.system(Tally), self.simulation.world.cell
        if not tally.fed:
            yield Problem("no parcel was fed into the sorting cell", "min_sorted")
        elif 100 * tally.right < least * tally.fed:
            text = f"{tally.right} of {tally.fed} parcels left by the right exit"
            text += f", and {len(tally.on_line)} are still on the belt" * bool(tally.on_line)
            place = cell.to_world(PLOW_X, 0.0, 0.0)[:2] if cell else None
            yield Problem(f"{text}; {least:g} % expected", "min_sorted", None, "", place)

    def _miss(self, body: str, goal: Goal) -> str:
        """Levels may each have a location of one id. Coordinates hold on any level."""
        level = self.simulation.level_of(body)
        if not isinstance(goal, str):
            pose: Pose | None = Pose(*goal)
        else:
            pose = self._location(goal, [level] if len(self.simulation.world.levels) > 1 else ())
        if pose is None:
            return f"ended on the level {level.id}, where there is no {goal}"
        miss, named = (
            self.pose_of(body).distance_to(pose),
            goal if isinstance(goal, str) else [*goal],
        )
        return f"ended {miss:.2f} m from {named}" if miss > self.tolerance else ""

    def _wrong_states(self, robot: Robot) -> Iterator[tuple[str, str]]:
        expect, level = self.expect, robot.hardware.battery.level
        errors = [*map(int, robot.base.safety.errors.value)]
        if level < (expect.min_battery or 0):
            yield "min_battery", f"ended at {level:.1f} %, under {expect.min_battery:g} %"
        if expect.errors is not None and sorted(errors) != sorted(expect.errors):
            yield "errors", f"ended with the errors {errors}; {[*map(int, expect.errors)]} expected"
        if expect.charging not in (None, charging := self.is_charging(robot)):
            yield "charging", f"is {'' if charging else 'not '}charging"

    def _location(self, location_id: str, levels: Sequence[Level] = ()) -> Pose | None:
        levels = levels or (*self.simulation.first_world.levels, *self.simulation.world.levels)
        locations = (each for level in levels for each in level.site.locations)
        return next((each.pose for each in locations if each.id == location_id), None)
