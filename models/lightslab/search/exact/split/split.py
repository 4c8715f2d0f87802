"""The four-class split: a proof of the best score in about 2^(k/2) steps.

A score is the sum of four class scores, g₁ ≥ g₂ ≥ g₃ ≥ g₄ in some order of the classes. One that
beats the best so far therefore has g₁ + 3·g₂ > best. Entries of two classes all but fix the choice,
so it is enough to visit, for each ordered pair of classes, the pairs of entries that meet this
condition. Class scores count from offsets; any offsets are correct, and good ones make the four
tails equally long. docs/minimum-search.md has the argument in full.
"""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from operator import methodcaller
from statistics import NormalDist

from lightslab.bits import Indices
from lightslab.runtime.checkpoint import NO_NOTES, Notes, digest_of, resumed_place
from lightslab.runtime.compiled import prepare
from lightslab.runtime.workers import Workers
from lightslab.search.exact.split import pairs, probes
from lightslab.search.exact.split.classes import CLASSES
from lightslab.search.exact.split.pair_pieces import Ground, Piece
from lightslab.search.exact.split.pair_plan import Plan, Run
from lightslab.search.exact.split.pairs import Found, Side
from lightslab.search.exact.split.symmetry import Group, symmetries_of
from lightslab.search.exact.split.tails import Tail, tail_of
from lightslab.search.exact.transform.signatures import Signatures
from lightslab.search.exact.transform.walsh import MAX_RANK, Entries, Table, table_seconds

MAX_SIGNATURES = 1 << 19
MAX_FREE = 4
MAX_STORED = 1 << 25  # entries aimed at for all tails together, at 12 bytes each
MAX_PROBED = 1 << 23  # entries of a class that probes can find
LONG_FROM_NULLITY = 52  # below this, symmetry and probing take longer to set up than they save
WORDS_PER_CALL = 1 << 29  # a few hundredths of a second
_TAIL_PER_HEAD = 128  # with tails this long, a table seldom has to be computed a second time
_PIECES_PER_PROOF = 300
_PIECE_SECONDS = (0.04, 2.0)  # the least and the most
_PAIRS_PER_HEAD_SQUARED = 10
_SECONDS_PER_PAIR = 1.2e-9  # in a long search, of which probing does most

Place = tuple[int, ...]  # a run of runners-up, a class of leaders, and a position in its tail
Step = tuple[Piece, float, Place | None]  # a piece, its estimate, and the place after it


def split_seconds(signatures: Signatures, symmetries: int = 1) -> float:
    """Roughly one core's time for a typical target; infinite where the classes do not split."""
    if len(signatures) > MAX_SIGNATURES or not signatures.classes.any():
        return math.inf
    classes = signatures.parity_classes
    if max(classes.ranks) > MAX_RANK or classes.most_free > MAX_FREE:
        return math.inf
    tables = sum(table_seconds(rank, len(signatures) // 4) for rank in classes.ranks)
    return 0.005 + (tables + _pair_seconds(signatures)) / symmetries


def useful_symmetries(signatures: Signatures, weights: Indices) -> Group:
    if signatures.nullity < LONG_FROM_NULLITY:
        return Group(signatures.parity_classes.ranks, [])
    return symmetries_of(signatures, weights)


def _head_size(nullity: int, rank: float) -> float:
    """How many entries of a class are expected above a quarter of the best score."""
    normal = NormalDist()
    return float(2**rank * normal.cdf(normal.inv_cdf(2.0**-nullity) / 2))


def _pair_seconds(signatures: Signatures) -> float:
    classes = signatures.parity_classes
    head = _head_size(signatures.nullity, max(signatures.nullity / 2, sum(classes.ranks) / 4))
    count = _PAIRS_PER_HEAD_SQUARED * head**2 * 2.0**classes.most_free
    if signatures.nullity >= LONG_FROM_NULLITY:
        return count * _SECONDS_PER_PAIR
    return count * len(signatures) / 4 / 64 * pairs.SECONDS_PER_WORD


class Split:
    """One search. Making it computes the tables; `improvements` then visits the pairs."""

    def __init__(
        self, signatures: Signatures, weights: Indices, workers: Workers, notes: Notes = NO_NOTES
    ) -> None:
        is_long = signatures.nullity >= LONG_FROM_NULLITY
        prepare(pairs.KERNELS)
        if is_long:
            prepare(probes.KERNELS)
        self._workers = workers
        self.group = useful_symmetries(signatures, weights)
        seconds = split_seconds(signatures, len(self.group))
        workers.expect(seconds)

        classes = signatures.parity_classes
        parts = [classes.parity_class(each) for each in CLASSES]
        tables = {
            c: Table(
                parts[c].signatures, weights[parts[c].members], parts[c].rank, self.group.maps_to(c)
            )
            for c in self.group.originals
        }
        head = _head_size(signatures.nullity, signatures.nullity / 2)
        computed = _tails_of(tables, head, workers, notes)
        tails = [computed[self.group.original(each)] for each in CLASSES]
        offsets = [tail.score_at(int(head) // tail.table.orbit_size) for tail in tails]
        sides = [
            Side(part.members, part.pivots, weights[part.members], offset, tail.top - offset)
            for part, tail, offset in zip(parts, tails, offsets, strict=True)
        ]
        self._offset = sum(offsets)
        self.upper_bound = sum(tail.top for tail in tails)

        words = 1 + max(sum(len(plane) for plane in side.planes()) for side in sides) // 64
        self._run_length = max(1, math.isqrt(WORDS_PER_CALL // (words << classes.most_free)))
        probed = [
            min(len(tail.stored.scores), MAX_PROBED // tail.table.orbit_size) if is_long else 0
            for tail in tails
        ]
        self._ground = Ground(classes, weights, self.group, tails, sides, probed, self._run_length)
        least, most = _PIECE_SECONDS
        piece_seconds = min(most, max(least, seconds / _PIECES_PER_PROOF))
        self._plan = Plan(self._ground, words, self._run_length, piece_seconds)
        self._runs = self._plan.stored_runs(self.group.originals)
        self._notes = notes.below(f"pairs-{self._digest()}" if notes.checkpoint else "")

        self._best = 0  # like every score here, less the offsets
        self._place: Place = (0, 0, 0)
        self._estimates: tuple[int, list[float]] | None = None  # of each run, for one best score
        self._done_of_run = 0.0

    def _digest(self) -> str:
        """Of all that gives a place its meaning."""
        tails = self._ground.tails
        named = [list(tail.table.digest.encode()) for tail in tails]
        sizes = [(tail.cut, len(tail.stored.scores)) for tail in tails]
        offsets = [side.offset for side in self._ground.sides]
        runs = [(run.second, run.positions.start, run.positions.stop) for run in self._runs]
        maps = [[*each.columns, each.shift] for own in self._ground.maps for each in own]
        return digest_of(named, sizes, offsets, runs, *maps)

    def improvements(self, best: int) -> Iterator[tuple[int, int]]:
        """Ever better (choice, score) above `best`. The last is the maximum."""
        self._best = best - self._offset
        self._place = resumed_place(self._notes, best, self._place)
        self._workers.work_left = self._seconds_left
        if self._place[0]:
            self._workers.count_earlier(sum(self._run_estimates()[: self._place[0]]))
        yield from self._carry_out(self._stored_steps(self._place))
        # After the stored runs, a place is one class's turn, and a block of its table.
        for turn, second in enumerate(self.group.originals, len(self._runs)):
            if self._place[0] <= turn:
                self._move_to(max(self._place, (turn, 0, 0)))
                yield from self._with_unstored_runners_up(turn, second)

    def _with_unstored_runners_up(self, turn: int, second: int) -> Iterator[tuple[int, int]]:
        def floor() -> int:
            return self._plan.second_floor(second, self._best)

        tail, first_block = self._ground.tails[second], self._place[2]
        for batch, block in tail.rest_above(floor, self._run_length, self._workers, first_block):
            steps = (
                step
                for run in self._plan.runs(second, batch.scores)
                for first in CLASSES
                for step in self._steps(first, run, batch.pick(run.positions))
            )
            yield from self._carry_out((piece, seconds, None) for piece, seconds, _ in steps)
            self._move_to((turn, 0, block))

    def _stored_steps(self, start: Place) -> Iterator[Step]:
        for number, run in enumerate(self._runs):
            for first in CLASSES:
                if (number, first) >= start[:2]:
                    begin = start[2] if (number, first) == start[:2] else 0
                    for piece, seconds, reached in self._steps(first, run, run.positions, begin):
                        yield piece, seconds, None if reached is None else (number, first, reached)

    def _steps(
        self, first: int, run: Run, runners_up: slice | Entries, begin: int = 0
    ) -> Iterator[tuple[Piece, float, int | None]]:
        """The pieces of a run with one class's leaders, and how far each takes its stored tail."""
        plan, tail = self._plan, self._ground.tails[first]
        if first == run.second or self._is_hopeless(run, self._best):
            return
        piece = partial(Piece, first=first, second=run.second, runners_up=runners_up)
        for share in plan.shares(first, tail.stored.scores, run, self._best, begin):
            made = piece(leaders=share.positions, probes=share.probes, best=self._best)
            yield made, share.seconds, share.positions.stop

        def floor() -> int:
            return plan.first_floor(first, run, self._best)

        for batch, _ in tail.rest_above(floor, self._run_length, self._workers):
            for share in plan.shares(first, batch.scores, run, self._best):
                leaders = batch.pick(share.positions)
                yield (
                    piece(leaders=leaders, probes=share.probes, best=self._best),
                    share.seconds,
                    None,
                )

    def _is_hopeless(self, run: Run, best: int) -> bool:
        offset = self._ground.sides[run.second].offset
        return run.highest + offset <= self._plan.second_floor(run.second, best)

    def _carry_out(self, steps: Iterable[Step]) -> Iterator[tuple[int, int]]:
        begun: deque[Step] = deque()

        def pieces() -> Iterator[Callable[[Ground], Found]]:
            for step in steps:
                begun.append(step)
                yield methodcaller("search", step[0])

        for found in self._workers.calls_in_order(self._ground, pieces()):
            _, seconds, place = begun.popleft()
            if found.choice is not None and found.score > self._best:
                self._best = found.score
                yield found.choice, found.score + self._offset
            if place is not None:
                self._move_to(place)
            self._done_of_run += seconds
            self._workers.count(seconds)

    def _move_to(self, place: Place) -> None:
        if place[0] != self._place[0]:
            self._done_of_run = 0.0
        self._place = place
        self._notes.write(place=place, best=self._best + self._offset)

    def _expected_best(self) -> int:
        """The offsets put the final score near 0, until the runs have sunk too low to give that."""
        if self._place[0] >= len(self._runs):
            return self._best
        return max(self._best, min(0, 4 * self._runs[self._place[0]].highest))

    def _run_estimates(self) -> list[float]:
        best = self._expected_best()
        if self._estimates is None or self._estimates[0] != best:
            hopeful = (
                0 if self._is_hopeless(r, best) else self._plan.run_seconds(r, best)
                for r in self._runs
            )
            self._estimates = best, list(hopeful)
        return self._estimates[1]

    def _seconds_left(self) -> float:
        number, _, block = self._place
        of_runs = self._run_estimates()[number:]
        seconds = sum(of_runs) - min([self._done_of_run, *of_runs[:1]]) if of_runs else 0.0
        for turn, second in enumerate(self.group.originals, len(self._runs)):
            tail = self._ground.tails[second]
            floor = self._plan.second_floor(second, self._expected_best())
            if number <= turn and tail.needs_rest(floor):
                seconds += tail.table.seconds_from(block if number == turn else 0)
        return seconds


def _tails_of(
    tables: dict[int, Table], head: float, workers: Workers, notes: Notes
) -> dict[int, Tail]:
    """Tails of equal depth: each stands for the same number of its table's entries."""
    listed_share = sum(1 / table.orbit_size for table in tables.values())
    depth = min(MAX_STORED / listed_share, 16 + _TAIL_PER_HEAD * head)
    return {
        which: tail_of(table, math.ceil(depth / table.orbit_size), workers, notes)
        for which, table in tables.items()
    }
