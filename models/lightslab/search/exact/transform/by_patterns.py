"""Score every sum of the quiet patterns, with two states: the transform, as a method."""

from __future__ import annotations

import math
from functools import cached_property

import numpy as np

from lightslab.algebra import algebra_of
from lightslab.counts import Pattern, as_cells
from lightslab.runtime.task import Task
from lightslab.search.cost_model import CostModel
from lightslab.search.exact.transform import walsh
from lightslab.search.exact.transform.signatures import Scoring, Signatures, signatures_of
from lightslab.search.method import MAX_COSTS, Method, Ways
from lightslab.search.scan import BestAnswer, Blocks, ScanningMethod, added, ways_of


class TransformBlocks(Blocks):
    """A solution plus each sum of some quiet patterns."""

    def __init__(self, scoring: Scoring, model: CostModel) -> None:
        self._scoring, signatures = scoring, scoring.signatures
        self._terms = signatures.numbers(), self._scoring.weights, signatures.nullity
        self._table: walsh.ScoreTable | None = None
        self.block_count = 1
        if signatures.nullity > max(model.plain_nullity, model.block_ranks[0]):
            self._table = table = walsh.ScoreTable(*self._terms, model=model)
            self.block_count, self.block_seconds = table.block_count, table.block_seconds

    def digest(self) -> str:
        return "" if self._table is None else self._table.digest

    def presses(self, choice: int) -> Pattern:
        return self._scoring.presses(choice)

    def cheapest(self, numbers: range, to_beat: float) -> BestAnswer | None:
        best, floor = None, self._scoring.score_of(int(to_beat))
        if self._table is None:
            scores = walsh.transform(*self._terms)
            if (top := int(scores.max())) > floor:
                best = BestAnswer(self._scoring.cost_of(top), int(scores.argmax()))
            return best
        while numbers:
            (choices, scores), numbers, _ = self._table.scan(numbers, floor)
            if len(scores):
                floor = int(scores.max())
                best = BestAnswer(self._scoring.cost_of(floor), int(choices[scores.argmax()]))
        return best

    def count(self, numbers: range, every_cost: bool, at_most: float) -> Ways:
        scoring, table = self._scoring, self._table
        if table is None:
            negated = ways_of(-walsh.transform(*self._terms), every_cost)
            return {scoring.cost_of(-score): number for score, number in negated.items()}
        if every_cost:
            histogram, dearest = table.histogram(numbers), scoring.cost_of(-table.bound)
            return {dearest - at: int(histogram[at]) for at in np.flatnonzero(histogram).tolist()}
        ways: Ways = {}
        least_score = -table.bound if at_most == math.inf else scoring.score_of(int(at_most))
        while numbers:
            (_, scores), numbers, _ = table.scan(numbers, least_score - 1)
            if len(scores):
                least_score = int(scores.max())
                ties = {scoring.cost_of(least_score): int(np.count_nonzero(scores == least_score))}
                ways = added(ways, ties, every_cost)
        return ways


class OnSignatures(Method):
    supports = frozenset({"costs"})

    @cached_property
    def signatures(self) -> Signatures:
        signatures = signatures_of(self.board, self.model)
        assert signatures is not None
        return signatures

    @cached_property
    def counted(self) -> Scoring:
        """The choices that a count goes through. Free buttons leave fewer than there are."""
        first = as_cells(self.some_solution())
        weights = Scoring(self.signatures, first, self.puzzle).weights
        return Scoring(self.signatures.without_idle_patterns(weights), first, self.puzzle)

    @property
    def repeats(self) -> int:
        """How many solutions each of those stands for."""
        return 1 << self.signatures.nullity - self.counted.signatures.nullity

    def has_signatures(self, least_nullity: int, most_nullity: int) -> bool:
        is_within = least_nullity <= algebra_of(self.board).nullity <= most_nullity
        return is_within and signatures_of(self.board, self.model) is not None


class WholeTransform(OnSignatures, ScanningMethod):
    """Score all 2^k solutions by one Walsh-Hadamard transform."""

    name = "transform"

    def applies(self) -> bool:
        return self.has_signatures(1, walsh.MAX_RANK)

    def proof_seconds(self) -> float:
        return walsh.table_seconds(self.signatures.nullity, len(self.signatures), self.model)

    def blocks(self, first: Pattern) -> Blocks:
        return TransformBlocks(Scoring(self.signatures, as_cells(first), self.puzzle), self.model)

    def count_seconds(self, every_cost: bool) -> float:
        model, nullity = self.model, self.counted.signatures.nullity
        seconds = walsh.table_seconds(nullity, len(self.counted.signatures), model)
        if not every_cost or nullity <= model.plain_nullity:
            return seconds
        has_histogram = np.abs(self.counted.weights).sum() < MAX_COSTS
        return seconds + 2.0**nullity * model.tally_seconds if has_histogram else math.inf

    def count(self, task: Task, every_cost: bool) -> Ways:
        ways = self.count_blocks(TransformBlocks(self.counted, self.model), task, every_cost)
        return {cost: number * self.repeats for cost, number in ways.items()}
