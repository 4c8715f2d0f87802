"""The upper tail of a class's table: the best entries are stored, and the rest streamed."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from lightslab.runtime.checkpoint import NO_SECTION, CheckpointSection
from lightslab.runtime.workers import Workers
from lightslab.search.exact.transform.walsh import Entries, Scores, ScoreTable


@dataclass(frozen=True)
class Tail:
    """`stored` is exactly the entries that the table lists above `cut`, best first."""

    table: ScoreTable
    stored: Entries
    cut: int

    @property
    def top(self) -> int:
        return self.score_at(0)

    @property
    def has_rest(self) -> bool:
        return self.cut >= -self.table.bound

    def score_at(self, position: int) -> int:
        """A bound on all entries from this position on, in descending order."""
        scores = self.stored.scores
        if position < len(scores):
            return int(scores[position])
        return self.cut if self.has_rest else int(scores[-1])

    def needs_rest(self, floor: int) -> bool:
        """Whether some entry above `floor` may not be stored."""
        return self.has_rest and floor < self.cut

    def rest_above(
        self, floor: Callable[[], int], length: int, workers: Workers, first_block: int = 0
    ) -> Iterator[tuple[Entries, int]]:
        """The entries above `floor()` that are not stored, by computing the table again.

        They come sorted, about `length` or more at a time, with the block to go on from.
        """
        if not self.needs_rest(floor()):
            return
        waiting: list[Entries] = []
        count, since = 0, workers.done
        for batch, next_block in self.table.above(floor, workers, first_block):
            if not self.needs_rest(floor()):
                return
            waiting.append(batch.pick(batch.scores <= self.cut))
            count += len(waiting[-1].scores)
            is_last = next_block == self.table.block_count
            is_due = workers.done - since > self.table.model.batch_seconds
            if count >= length or is_last or is_due:
                yield Entries.joined(waiting).best_first(), next_block
                waiting, count, since = [], 0, workers.done


def count_above(scores: Scores, floor: int) -> int:
    """How many of some descending scores are above `floor`."""
    return bisect_left(scores, True, key=lambda score: int(score) <= floor)


def tail_of(
    table: ScoreTable, size: int, workers: Workers, section: CheckpointSection = NO_SECTION
) -> Tail:
    """Compute a table, and keep about `size` of its best entries: fewer than twice as many."""
    collector = _Collector(table, size, section.below(f"tail-{table.digest}"))
    workers.count_earlier(table.seconds - table.seconds_from(collector.next_block))
    collector.collect(workers)
    while collector.has_too_few:
        collector.begin(collector.cut - math.ceil(table.deviation / 2) - 1)
        collector.collect(workers)
    collector.sort(workers)
    return Tail(table, collector.entries, collector.cut)


class _Collector:
    """`entries` is exactly those above `cut` in the blocks before `next_block`. Any cut will do."""

    def __init__(self, table: ScoreTable, size: int, section: CheckpointSection) -> None:
        self._table, self._size, self._section = table, size, section
        self._is_crowded = False  # whether a lower cut is known to hold too many
        if kept := section.read():
            self.cut, self.next_block = int(kept["cut"]), int(kept["next_block"])
            self._is_crowded = bool(kept["is_crowded"])
            self._hold(Entries(kept["indices"], kept["scores"]))
        else:
            # Scores are near normal, which gives a first cut.
            share = size * table.orbit_size / 2**table.rank
            if share < 0.5:
                self.begin(math.floor(-NormalDist().inv_cdf(share) * table.deviation))
            else:
                self.begin(-table.bound - 1)

    def begin(self, cut: int) -> None:
        self.cut, self.next_block = cut, 0
        self._hold(Entries(np.empty(0, np.int64), np.empty(0, self._table.score_type)))

    @property
    def has_too_few(self) -> bool:
        has_rest = self.cut >= -self._table.bound
        return has_rest and not self._is_crowded and len(self.entries.scores) <= self._size // 16

    def collect(self, workers: Workers) -> None:
        for batch, next_block in self._table.above(lambda: self.cut, workers, self.next_block):
            self._append(batch.pick(batch.scores > self.cut))  # the cut may have risen since
            if (surplus := len(self.entries.scores) - self._size) >= self._size:
                self.cut = int(np.partition(self.entries.scores, surplus - 1)[surplus - 1])
                self._is_crowded = True
                self._hold(self.entries.pick(self.entries.scores > self.cut))
            self.next_block = next_block
            self._write_section()

    def sort(self, workers: Workers) -> None:
        self._hold(workers.result(workers.start(self.entries.best_first)))
        self._write_section()

    def _hold(self, entries: Entries) -> None:
        self.entries = self._room = entries

    def _append(self, batch: Entries) -> None:
        """Entries already held never move or change, so the checkpoint needs no copy of them."""
        begin = len(self.entries.scores)
        end = begin + len(batch.scores)
        if end > len(self._room.scores):
            length = max(end, 2 * self._size)  # memory is taken only as it is filled
            self._room = Entries(*(np.empty(length, own.dtype) for own in self.entries))
            self._room.indices[:begin], self._room.scores[:begin] = self.entries
        self._room.indices[begin:end], self._room.scores[begin:end] = batch
        self.entries = self._room.pick(slice(end))

    def _write_section(self) -> None:
        self._section.write(
            cut=self.cut,
            next_block=self.next_block,
            is_crowded=self._is_crowded,
            indices=self.entries.indices,
            scores=self.entries.scores,
        )
