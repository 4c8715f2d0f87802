"""Score the pairs of entries of two classes: the data that the pair kernels work on."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lightslab import bits
from lightslab.bits import Flags, Indices, Words
from lightslab.errors import TooLarge
from lightslab.runtime.compiled import Kernels
from lightslab.runtime.deadline import check_deadline
from lightslab.search.exact.split.classes import Pairing, column_numbers
from lightslab.search.exact.split.probes import Wanted
from lightslab.search.exact.transform.affine import AffineMap
from lightslab.search.exact.transform.walsh import Entries

kernels = Kernels("lightslab.search.exact.split.pair_kernels")


@dataclass(frozen=True)
class ScoredClass:
    """One class in a search. Its scores count from `offset`, and are at most `top` then."""

    members: Indices
    pivots: Indices
    weights: Indices
    offset: int
    top: int

    @property
    def total(self) -> int:
        """The score if every signature had its better sign."""
        return int(np.abs(self.weights).sum()) - self.offset

    def planes(self) -> list[Indices]:
        """For each bit of the weights, highest first, the members whose weight has it."""
        sizes = np.abs(self.weights)
        powers = range(max(1, int(sizes.max(initial=0)).bit_length()))
        return [self.members[sizes >> power & 1 == 1] for power in reversed(powers)]


class BestScore(NamedTuple):
    """The score to beat, and the best choices so far.

    A proof keeps one choice, whose score that is. A count keeps up to `most_ties`, and the score to
    beat is one less than theirs, so that their ties are visited too.
    """

    to_beat: int
    choices: frozenset[int] = frozenset()
    most_ties: int = 0

    @property
    def slack(self) -> int:
        return min(1, self.most_ties)

    def joined(self, to_beat: int, choices: Iterable[int]) -> BestScore:
        if to_beat > self.to_beat:
            return BestScore(to_beat, frozenset(choices), self.most_ties)
        if to_beat < self.to_beat or not self.most_ties:
            return self
        ties = self.choices.union(choices)
        self.check_room(len(ties))
        return self._replace(choices=ties)

    def check_room(self, count: int) -> None:
        if count > max(1, self.most_ties):
            raise TooLarge(f"more than {self.most_ties:,} solutions tie, too many to tell apart")


class PairScorer:
    """Scores solutions whose best class is `first` and whose next best is `second`.

    The first must lead by `lead`: 0 or 1, so that a tie belongs to one of the two orders.
    """

    def __init__(
        self,
        pairing: Pairing,
        scored: tuple[ScoredClass, ScoredClass, ScoredClass, ScoredClass],
        weights: Indices,
        lead: int,
    ) -> None:
        self._pairing = pairing
        self._first, self._second, third, fourth = scored
        self._total = sum(own.total for own in scored)
        self._terms = self._total, third.total, third.top, fourth.top, lead

        # Every plane is padded to whole words with a signature that is never pressed.
        planes = [own.planes() for own in (third, fourth, self._first, self._second)]
        padded = [
            np.concatenate([plane, np.full(-len(plane) % 64, len(weights))])
            for of_class in planes
            for plane in of_class
        ]
        lengths = [len(plane) // 64 for plane in padded]
        scales = [1 << power for of_class in planes for power in reversed(range(len(of_class)))]
        self._layout = np.concatenate(padded)
        self._scales = np.repeat(scales, lengths)
        self._ends = np.cumsum(lengths[: len(planes[0])])
        self._first_sums = _digit_sums(self._packed(pairing.first.flips))
        self._second_sums = _digit_sums(self._packed(pairing.second.flips))
        self._bases = self._packed((weights < 0)[None])
        for free in self._packed(pairing.free.flips):
            self._bases = np.concatenate([self._bases, self._bases ^ free])

    def _packed(self, rows: Flags) -> Words:
        padded = np.concatenate([rows, np.zeros((len(rows), 1), np.bool_)], axis=1)
        return bits.pack(padded.take(self._layout, axis=1))

    def best_of_all(
        self, first: Entries, second: Entries, found: BestScore, length: int
    ) -> BestScore:
        """Improve on `found` with one of each of these sorted entries, `length` of each a call."""
        first_scores = first.scores.astype(np.int64) - self._first.offset
        second_scores = second.scores.astype(np.int64) - self._second.offset
        group = bits.aligned(kernels.LANES * int(self._ends[-1]), np.uint64)
        pairs = np.empty((1 + found.most_ties, 2), np.int64)
        for a in (slice(at, at + length) for at in range(0, len(first_scores), length)):
            for b in (slice(at, at + length) for at in range(0, len(second_scores), length)):
                for free, base in enumerate(self._bases):
                    check_deadline()
                    to_beat, count = kernels.best_pair(
                        first.indices[a], first_scores[a], self._first_sums,
                        second.indices[b], second_scores[b], self._second_sums,
                        base, self._scales, self._ends, group, self._terms,
                        found.to_beat, found.slack, pairs,
                    )  # fmt: skip
                    found = self._joined(found, to_beat, pairs[:count], free)
        return found

    def best_by_probing(
        self,
        first: Indices,
        second: Indices,
        found: BestScore,
        probed: ScoredClass,
        wanted: Wanted,
        floor: int,
    ) -> BestScore:
        """Improve on `found` with those pairs of entries that score above `floor` on `probed`."""
        pairing, pairs = self._pairing, np.empty((1 + found.most_ties, 2), np.int64)
        first_keys = entry_map(pairing.first.flips, probed)(first)
        second_keys = entry_map(pairing.second.flips, probed)(second)
        for free, base in enumerate(self._bases):
            shifted = second_keys ^ entry_map(pairing.free.flips, probed).linear(free)
            for i, j in wanted.matches(first_keys, shifted, floor + probed.offset):
                to_beat, count = kernels.best_listed(
                    first[i], self._first_sums, second[j], self._second_sums,
                    base, self._scales, self._total, found.to_beat, found.slack, pairs,
                )  # fmt: skip
                found = self._joined(found, to_beat, pairs[:count], free)
        return found

    def _joined(self, found: BestScore, to_beat: int, pairs: Indices, free: int) -> BestScore:
        if not len(pairs):
            return found
        found.check_room(len(pairs))  # there is room for one too many, so none is lost unseen
        first, second = self._pairing.first, self._pairing.second
        base = self._pairing.free.choice(free)
        return found.joined(
            to_beat, (first.choice(u) ^ second.choice(v) ^ base for u, v in pairs.tolist())
        )


def entry_map(flips: Flags, probed: ScoredClass) -> AffineMap:
    """From a sum of the patterns that flip these signatures to its entry in a class's table."""
    return AffineMap(tuple(column_numbers(flips[:, probed.pivots].T).tolist()))


def _digit_sums(rows: Words) -> Words:
    """For every four rows, all 16 of their sums."""
    digits, width = -(-len(rows) // 4), rows.shape[1]
    padding = np.zeros((-len(rows) % 4, width), np.uint64)
    fours = np.concatenate([rows, padding]).reshape(digits, 4, width)
    sums = np.zeros((digits, 16, width), np.uint64)
    for bit in range(4):
        sums[:, 1 << bit : 2 << bit] = sums[:, : 1 << bit] ^ fours[:, bit, None]
    return sums
