"""The four-class split, as a method."""

from __future__ import annotations

import math

from lightslab.algebra import algebra_of
from lightslab.counts import as_cells
from lightslab.runtime.workers import Workers
from lightslab.search.exact.split.split import Split, split_seconds, useful_symmetries
from lightslab.search.exact.transform import walsh
from lightslab.search.exact.transform.by_patterns import PLAIN_NULLITY, OnSignatures, Scores
from lightslab.search.method import Search

_WORTH_REFINING_SECONDS = 1.0


class ClassSplit(OnSignatures):
    """Score only the solutions that do well on two of a rectangle's four classes of cells."""

    name = "split"
    nullities = range(PLAIN_NULLITY + 1, 2 * walsh.MAX_RANK + 1)

    def proof_seconds(self) -> float:
        seconds, changes = split_seconds(self.signatures), self.puzzle.changes
        # An empty target is symmetric, but stands for any target when only a board is asked about.
        if not _WORTH_REFINING_SECONDS < seconds < math.inf or not changes:
            return seconds
        if (presses := algebra_of(self.board).solution(changes)) is None:
            return seconds
        costs = self.puzzle.cost_array() if self.puzzle.costs else None
        weights = self.signatures.weights(as_cells(presses), costs)
        return split_seconds(self.signatures, len(useful_symmetries(self.signatures, weights)))

    def run(self, search: Search, seconds: float = math.inf) -> None:
        scores = Scores(self.signatures, as_cells(search.first), search)
        with Workers(search.task) as workers:
            try:
                split = Split(self.signatures, scores.weights, workers, search.notes)
                search.task.record(symmetries=len(split.group))
                scores.offer_bound(split.upper_bound)
                scores.offer(split.improvements(scores.to_beat))
            finally:
                workers.record_statistics()
        search.finish()
