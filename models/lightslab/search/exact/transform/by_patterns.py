"""Score every sum of the quiet patterns, with two states: the transform, as a method."""

from __future__ import annotations

import math
from collections.abc import Iterable
from functools import cached_property

from lightslab.algebra import algebra_of
from lightslab.cells import Cells
from lightslab.counts import as_cells
from lightslab.runtime.checkpoint import NO_NOTES
from lightslab.runtime.workers import Workers
from lightslab.search.exact.transform import walsh
from lightslab.search.exact.transform.signatures import Signatures, signatures_of
from lightslab.search.method import Method, Search

PLAIN_NULLITY = 20  # up to here plain NumPy is quick, and nothing is compiled


class Scores:
    """Translates between a search's presses and costs, and the choices and scores of a table."""

    def __init__(self, signatures: Signatures, presses: Cells, search: Search) -> None:
        self.signatures, self._presses, self._search = signatures, presses, search
        puzzle = search.puzzle
        self.weights = signatures.weights(presses, puzzle.cost_array() if puzzle.costs else None)
        # Twice a solution's cost plus its score is the same for all. Choice 0 is `presses`.
        self._constant = 2 * puzzle.cost_of(presses) + int(self.weights.sum())

    @property
    def to_beat(self) -> int:
        return self._constant - 2 * int(self._search.cost)

    def offer_bound(self, highest_score: int) -> None:
        self._search.offer(lower_bound=max(0, -((highest_score - self._constant) // 2)))

    def offer(self, found: Iterable[tuple[int, int]]) -> None:
        """Offer each (choice, score), after counting its cost afresh."""
        for choice, score in found:
            presses = self._presses ^ self.signatures.pattern(choice)
            cost = self._search.puzzle.cost_of(presses)
            if 2 * cost + score != self._constant:
                raise ArithmeticError(f"the search scored a cost of {cost} wrongly, as {score}")
            self._search.offer(presses)


def try_all_sums(
    signatures: Signatures, presses: Cells, search: Search, *, is_proof: bool = False
) -> None:
    """Offer the best of `presses` plus any sum of the patterns; a proof if they are all."""
    scores = Scores(signatures, presses, search)
    if signatures.nullity <= PLAIN_NULLITY:
        table = walsh.transform(signatures.numbers(), scores.weights, signatures.nullity)
        scores.offer([(int(table.argmax()), int(table.max()))])
        return
    with Workers(search.task) as workers:
        blocked = walsh.Table(signatures.numbers(), scores.weights, signatures.nullity)
        if is_proof:
            workers.expect(blocked.seconds)
        notes = search.notes if is_proof else NO_NOTES
        scores.offer(walsh.improvements(blocked, scores.to_beat, workers, notes))
        if is_proof:
            workers.record_statistics()


class OnSignatures(Method):
    supports = frozenset({"costs"})
    nullities: range

    @cached_property
    def signatures(self) -> Signatures:
        signatures = signatures_of(self.board)
        assert signatures is not None
        return signatures

    def applies(self) -> bool:
        if algebra_of(self.board).nullity not in self.nullities:
            return False
        return signatures_of(self.board) is not None


class WholeTransform(OnSignatures):
    """Score all 2^k solutions by one Walsh-Hadamard transform."""

    name = "transform"
    nullities = range(1, walsh.MAX_RANK + 1)

    def proof_seconds(self) -> float:
        return walsh.table_seconds(self.signatures.nullity, len(self.signatures))

    def run(self, search: Search, seconds: float = math.inf) -> None:
        try_all_sums(self.signatures, as_cells(search.first), search, is_proof=True)
        search.finish()
