"""Score every sum of the quiet patterns, with two states: the transform, as a method."""

from __future__ import annotations

from functools import cached_property

from lightslab.algebra import algebra_of
from lightslab.counts import Pattern, as_cells
from lightslab.puzzle import Puzzle
from lightslab.search.cost_model import CostModel
from lightslab.search.exact.transform import walsh
from lightslab.search.exact.transform.signatures import Scoring, Signatures, signatures_of
from lightslab.search.method import Method
from lightslab.search.scan import BestAnswer, Blocks, ScanningMethod


class TransformBlocks(Blocks):
    """The solution `first` plus each sum of some quiet patterns."""

    def __init__(
        self, signatures: Signatures, first: Pattern, puzzle: Puzzle, model: CostModel
    ) -> None:
        self._scoring = Scoring(signatures, as_cells(first), puzzle)
        self._terms = signatures.numbers(), self._scoring.weights, signatures.nullity
        self._table: walsh.ScoreTable | None = None
        self.block_count = 1
        if signatures.nullity > model.plain_nullity:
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


class OnSignatures(Method):
    supports = frozenset({"costs"})

    @cached_property
    def signatures(self) -> Signatures:
        signatures = signatures_of(self.board, self.model)
        assert signatures is not None
        return signatures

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
        return TransformBlocks(self.signatures, first, self.puzzle, self.model)
