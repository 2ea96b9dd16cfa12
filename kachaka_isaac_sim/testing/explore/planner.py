"""Chooses the next trial. It spreads faults over the moments, and follows what is new."""

import collections
import functools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from kachaka_isaac_sim.testing.explore.moments import Moment, behaviours_of, moments_of
from kachaka_isaac_sim.testing.explore.recipes import Recipe
from kachaka_isaac_sim.testing.explore.trial import AimedFault, Trial
from kachaka_isaac_sim.testing.scenarios.model import Entry, Result

_MOST_FAULTS = 3
_SINGLES_FIRST = 3  # trials of each kind before it is combined
_COMBINED_EARLY, _COMBINED_LATE = 0.3, 0.6  # shares; late, every moment has had the kind alone
_OTHER_SEED = 0.15  # share
_DULL = 0.3  # the weight that a kind keeps when it shows nothing new; one that always does has 1.3
_MOST_MOMENTS = 400  # of one run
_JUST_BEFORE_HARM = ("failing", "preempted")  # these may lie before the fault that brings them


@dataclass
class _Base:
    """A run that passed, to which a fault can be added."""

    trial: Trial
    moments: list[Moment]
    news: int  # behaviours that it was the first to show
    uses: int = 0

    @functools.cached_property
    def phases(self) -> set[str]:
        return {moment.phase for moment in self.moments}


class Planner:
    def __init__(self, recipes: Mapping[str, Recipe], seed: int, timeline: Sequence[Entry]) -> None:
        """`timeline` is of the run with no fault, and `seed` that run's."""
        self._recipes, self._generator = recipes, np.random.default_rng(seed)
        self._plain = _Base(Trial(seed), self._some(moments_of(timeline)), 0)
        self._usual = {moment.words for moment in self._plain.moments}
        self._bases: list[_Base] = []
        self._behaviours, self._planned = behaviours_of(timeline), set[str]()
        self._uses = collections.Counter[object]()
        self._done, self._fruitful = collections.Counter[str](), collections.Counter[str]()

    @property
    def behaviour_count(self) -> int:
        return len(self._behaviours)

    def next(self) -> Trial:
        kinds = [
            kind for kind in self._recipes if self._bases_for(kind, [self._plain, *self._bases])
        ]
        if not kinds:
            return Trial(self._other_seed())
        kind = min(kinds, key=self._turn_of)
        base = self._base_for(kind)
        trial = Trial(base.trial.seed, (*base.trial.faults, self._aimed(kind, base)))
        is_alone = base is self._plain and self._uses[kind] >= _SINGLES_FIRST
        if trial.identity in self._planned or (is_alone and self._chance(_OTHER_SEED)):
            trial = trial._replace(seed=self._other_seed())
        self._planned.add(trial.identity)
        self._uses[kind] += 1
        base.uses += 1
        return trial

    def learn(self, trial: Trial, result: Result) -> None:
        news = behaviours_of(result.timeline) - self._behaviours
        self._behaviours |= news
        for fault in trial.faults[-1:]:
            self._done[fault.name] += 1
            self._fruitful[fault.name] += bool(news)
        began = [entry.time for entry in result.timeline if entry.kind == "fault"]
        if news and began and result.status == "passed" and len(trial.faults) < _MOST_FAULTS:
            later = [
                each
                for each in moments_of(result.timeline)
                if each.span[1] >= began[-1] or each.phase in _JUST_BEFORE_HARM
            ]
            self._bases.append(_Base(trial, self._some(later), len(news)))

    def _turn_of(self, kind: str) -> float:
        promise = _DULL + (self._fruitful[kind] + 1) / (self._done[kind] + 1)
        return self._uses[kind] / promise

    def _bases_for(self, kind: str, bases: Sequence[_Base]) -> list[_Base]:
        phases, settings = self._recipes[kind]
        return [b for b in bases if settings and b.phases.intersection(phases)]

    def _base_for(self, kind: str) -> _Base:
        bases, phases = self._bases_for(kind, self._bases), self._recipes[kind].phases
        if novel := [b for b in bases if any(self._is_novel(kind, each) for each in b.moments)]:
            bases = novel
        elif moments := [each for each in self._plain.moments if each.phase in phases]:
            is_covered = all(self._uses[kind, each.words] for each in moments)
            share = _COMBINED_LATE if is_covered else _COMBINED_EARLY
            if not bases or self._uses[kind] < _SINGLES_FIRST or not self._chance(share):
                return self._plain
        weights = np.array([math.sqrt(base.news) / (1 + base.uses) for base in bases])
        return bases[self._generator.choice(len(bases), p=weights / weights.sum())]

    def _is_novel(self, kind: str, moment: Moment) -> bool:
        """Only another fault brings such a moment, and this kind has not had it."""
        is_brought = moment.phase not in self._plain.phases
        is_apt = moment.phase in self._recipes[kind].phases
        return is_brought and is_apt and not self._uses[kind, moment.words]

    def _aimed(self, kind: str, base: _Base) -> AimedFault:
        """At the moment, and with the settings, that this kind has had least."""
        (phases, choices), uses, generator = self._recipes[kind], self._uses, self._generator
        is_combined = base is not self._plain

        def staleness(moment: Moment) -> float:
            is_recovery = is_combined and moment.words not in self._usual
            of_phase = (uses[kind, moment.phase] + phases.index(moment.phase)) / 4
            interest = 2 * is_recovery + 4 * self._is_novel(kind, moment)
            return uses[kind, moment.words] + of_phase - interest + generator.random()

        moment = min((each for each in base.moments if each.phase in phases), key=staleness)
        earlier = uses[kind, moment.words]
        choice = min(
            range(len(choices)),
            key=lambda index: (uses[kind, moment.words, index], uses[kind, index] + index / 2),
        )
        uses.update((kind, *key) for key in ([moment.words], [moment.phase], [choice]))
        uses[kind, moment.words, choice] += 1
        keys: dict[str, Any] = {"fault": kind, **choices[choice], **dict(moment.call)}
        if "seconds" in keys and earlier >= len(choices):
            keys["seconds"] = math.ceil(keys["seconds"] * 3 ** generator.uniform(-1, 0.5))
        if not moment.call and moment.span[1]:
            time = generator.uniform(*moment.span) if earlier else sum(moment.span) / 2
            keys["at"] = round(float(time), 1)
        return AimedFault(
            keys | ({"robot": moment.robot + 1} if moment.robot else {}), moment.words
        )

    def _some(self, moments: list[Moment]) -> list[Moment]:
        chosen = self._generator.permutation(len(moments))[:_MOST_MOMENTS]
        return [moments[index] for index in sorted(chosen)]

    def _chance(self, share: float) -> bool:
        return self._generator.random() < share

    def _other_seed(self) -> int:
        return int(self._generator.integers(1, 1_000_000))
