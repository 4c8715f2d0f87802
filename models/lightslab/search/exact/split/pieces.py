"""The pieces of the four-class split: what one is, and how any machine carries it out."""

from __future__ import annotations

import threading
from collections.abc import Callable, Hashable
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar

import numpy as np

from lightslab.bits import Indices
from lightslab.search.cost_model import CostModel
from lightslab.search.exact.split.classes import CLASSES, Classes
from lightslab.search.exact.split.pairs import BestScore, PairScorer, ScoredClass
from lightslab.search.exact.split.probes import TooManyMatches, Wanted
from lightslab.search.exact.split.symmetry import SymmetryGroup
from lightslab.search.exact.split.tails import Tail
from lightslab.search.exact.transform.walsh import Entries

Value = TypeVar("Value")


class Probe(NamedTuple):
    """Look only at the pairs whose score in the class `which` is above `floor`."""

    which: int
    floor: int


class Piece(NamedTuple):
    """Find the best solutions above `best` with one of `leaders` and one of `runners_up`.

    Those are entries of the classes `first` and `second`, or positions in their stored tails.
    A leader stands for its whole orbit, and a runner-up only for itself.
    """

    first: int
    leaders: slice | Entries
    second: int
    runners_up: slice | Entries
    probes: tuple[Probe, ...]  # with none, every pair is scored
    best: int
    most_ties: int  # 0 in a proof, which wants one


class SplitTables:
    """What all the pieces of one search share. It is sent once to each worker of a cluster."""

    def __init__(
        self,
        classes: Classes,
        weights: Indices,
        group: SymmetryGroup,
        tails: list[Tail],
        scored: list[ScoredClass],
        probed_counts: list[int],
        call_length: int,
        model: CostModel,
    ) -> None:
        self.classes, self.tails, self.scored, self.model = classes, tails, scored, model
        self._weights, self._group, self._call_length = weights, group, call_length
        self._probed_counts = probed_counts  # how many stored entries of a class probes can find
        self.maps = [group.maps_to(each) for each in CLASSES]
        self._built: dict[Hashable, Any] = {}
        self._building = threading.Lock()

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_built": {}, "_building": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _building=threading.Lock())

    def lead(self, first: int, second: int) -> int:
        """Of two classes with equal scores, the one with the lower original counts as better."""
        return int(self._group.original(first) > self._group.original(second))

    def others(self, first: int, second: int) -> tuple[int, int]:
        """The third and the fourth class. The one that varies most rejects most, so is third."""
        others = (each for each in CLASSES if each not in (first, second))
        fourth, third = sorted(others, key=lambda each: self.tails[each].table.deviation)
        return third, fourth

    def lowest_probe(self, which: int) -> int:
        """The lowest floor that a probe of this class may have."""
        tail, count = self.tails[which], self._probed_counts[which]
        bound_on_others = tail.score_at(count) if count < len(tail.stored.scores) else tail.cut
        return bound_on_others - self.scored[which].offset

    def probed_count(self, which: int) -> int:
        return self._probed_counts[which] * len(self.maps[which])

    def search(self, piece: Piece) -> BestScore:
        scorer = self._once(self._scorer, piece.first, piece.second)
        leaders = self._orbits(piece.first, self.entries(piece.first, piece.leaders))
        runners_up = self.entries(piece.second, piece.runners_up)
        found = BestScore(piece.best, most_ties=piece.most_ties)
        if piece.probes:
            with suppress(TooManyMatches):
                for which, floor in piece.probes:
                    probed, wanted = self.scored[which], self.wanted(which)
                    found = scorer.best_by_probing(
                        leaders.indices, runners_up.indices, found, probed, wanted, floor
                    )
                return found
        return scorer.best_of_all(leaders, runners_up, found, self._call_length)

    def entries(self, which: int, given: slice | Entries) -> Entries:
        return self.tails[which].stored.pick(given) if isinstance(given, slice) else given

    def wanted(self, which: int) -> Wanted:
        """The entries of a class that probes can find."""
        return self._once(self._wanted, which)

    def _orbits(self, which: int, listed: Entries) -> Entries:
        """All the entries of a class that these entries of its original's table stand for."""
        if len(self._group) == 1:
            return listed
        images = np.stack([each(listed.indices) for each in self.maps[which]], axis=1)
        return Entries(images.ravel(), np.repeat(listed.scores, images.shape[1]))

    def _once(self, build: Callable[..., Value], *classes: int) -> Value:
        with self._building:
            if (key := (build.__name__, classes)) not in self._built:
                self._built[key] = build(*classes)
        built: Value = self._built[key]
        return built

    def _scorer(self, first: int, second: int) -> PairScorer:
        third, fourth = self.others(first, second)
        scored = self.scored[first], self.scored[second], self.scored[third], self.scored[fourth]
        pairing = self.classes.pairing(first, second)
        return PairScorer(pairing, scored, self._weights, self.lead(first, second))

    def _wanted(self, which: int) -> Wanted:
        best_entries = self.entries(which, slice(self._probed_counts[which]))
        return Wanted(self._orbits(which, best_entries), self.model)
