"""The upper tail of a class's table: the best entries are stored, and the rest streamed."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import cached_property
from statistics import NormalDist

import numpy as np

from lightslab.search.walsh import Entries, Table
from lightslab.search.workers import Workers


class Tail:
    """`stored` is exactly the entries above `cut`, best first: fewer than twice `size`."""

    def __init__(self, table: Table, size: int, workers: Workers) -> None:
        self.table, self._workers = table, workers
        self._crowded = False  # whether a lower cut is known to hold too many
        # Scores are near normal, which gives a first cut. Any cut is correct.
        share = size / 2**table.rank
        self.cut = -table.bound - 1
        if share < 0.5:
            self.cut = math.floor(-NormalDist().inv_cdf(share) * table.deviation)
        entries = self._collect(size)
        while len(entries.scores) <= size // 16 and not self._crowded and self.has_rest:
            self.cut -= math.ceil(table.deviation / 2) + 1
            entries = self._collect(size)
        self._sorted = workers.start(entries.best_first)  # while the next table is computed

    @cached_property
    def stored(self) -> Entries:
        return self._sorted.result()

    @property
    def top(self) -> int:
        return self.score_at(0)

    @property
    def has_rest(self) -> bool:
        return self.cut >= -self.table.bound

    def _collect(self, size: int) -> Entries:
        batches: list[Entries] = []
        count = 0
        for batch in self.table.above(lambda: self.cut, self._workers):
            batches.append(batch.pick(batch.scores > self.cut))  # the cut may have risen since
            count += len(batches[-1].scores)
            if count >= 2 * size:
                merged = _joined(batches)
                self.cut = int(np.partition(merged.scores, count - size - 1)[count - size - 1])
                self._crowded = True
                batches = [merged.pick(merged.scores > self.cut)]
                count = len(batches[0].scores)
        return _joined(batches)

    def score_at(self, position: int) -> int:
        """A bound on all entries from this position on, in descending order."""
        scores = self.stored.scores
        if position < len(scores):
            return int(scores[position])
        return self.cut if self.has_rest else int(scores[-1])

    def count_above(self, floor: int) -> int:
        """How many stored entries are above `floor`."""
        return bisect_left(self.stored.scores, True, key=lambda score: int(score) <= floor)

    def above(self, floor: Callable[[], int], length: int) -> Iterator[Entries]:
        """Every entry above `floor()`, which may rise meanwhile, in sorted runs."""
        yield from _runs(self.stored, floor, length)
        yield from self.rest_above(floor, length)

    def rest_above(self, floor: Callable[[], int], length: int) -> Iterator[Entries]:
        """As `above`, for the entries that are not stored. This computes the table again."""
        if floor() >= self.cut or not self.has_rest:
            return
        waiting: list[Entries] = []
        for batch in self.table.above(floor, self._workers):
            if floor() >= self.cut:
                return
            waiting.append(batch.pick(batch.scores <= self.cut))
            if sum(len(each.scores) for each in waiting) >= length:
                yield from _runs(_joined(waiting).best_first(), floor, length)
                waiting = []
            elif len(waiting) > 1:
                waiting = [_joined(waiting)]
        if waiting:
            yield from _runs(waiting[0].best_first(), floor, length)


def _runs(entries: Entries, floor: Callable[[], int], length: int) -> Iterator[Entries]:
    for begin in range(0, len(entries.scores), length):
        run = entries.pick(slice(begin, begin + length))
        if int(run.scores[0]) <= floor():
            return
        yield run.pick(slice(np.count_nonzero(run.scores > floor())))


def _joined(batches: list[Entries]) -> Entries:
    indices, scores = zip(*batches, strict=True)
    return Entries(np.concatenate(indices), np.concatenate(scores))
