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

import numpy as np

from lightslab.algebra import algebra_of
from lightslab.bits import Indices
from lightslab.counts import as_cells
from lightslab.runtime.checkpoint import NO_SECTION, CheckpointSection, digest_of, resumed_place
from lightslab.runtime.task import Task
from lightslab.runtime.workers import Workers
from lightslab.search.cost_model import COST_MODEL, CostModel
from lightslab.search.exact.split import pairs, probes
from lightslab.search.exact.split.classes import CLASSES
from lightslab.search.exact.split.pairs import BestScore, ScoredClass
from lightslab.search.exact.split.pieces import Piece, SplitTables
from lightslab.search.exact.split.plan import PairPlan, RunnersUp
from lightslab.search.exact.split.symmetry import SymmetryGroup, symmetries_of
from lightslab.search.exact.split.tails import Tail, tail_of
from lightslab.search.exact.transform.blocks import OnSignatures
from lightslab.search.exact.transform.signatures import Scoring, Signatures
from lightslab.search.exact.transform.walsh import MAX_RANK, Entries, ScoreTable, table_seconds
from lightslab.search.method import Search, Ways

MAX_SIGNATURES = 1 << 19
MAX_FREE = 4
_TAIL_PER_HEAD = 128  # with tails this long, a table seldom has to be computed a second time
_PIECES_PER_PROOF = 300
_PAIRS_PER_HEAD_SQUARED = 10

Place = tuple[int, ...]  # a run of runners-up, a class of leaders, and a position in its tail
Step = tuple[Piece, float, Place | None]  # a piece, its estimate, and the place after it


class ClassSplit(OnSignatures):
    """Score only the solutions that do well on two of a rectangle's four classes of cells."""

    name = "split"

    def applies(self) -> bool:
        return self.has_signatures(self.model.plain_nullity + 1, 2 * MAX_RANK)

    def proof_seconds(self) -> float:
        signatures, model, changes = self.signatures, self.model, self.puzzle.changes
        seconds = split_seconds(signatures, model)
        # An empty target is symmetric, but stands for any target when only a board is asked about.
        if not model.worth_symmetry_seconds < seconds < math.inf or not changes:
            return seconds
        if (presses := algebra_of(self.board).solution(changes)) is None:
            return seconds
        weights = Scoring(signatures, as_cells(presses), self.puzzle).weights
        return split_seconds(signatures, model, len(useful_symmetries(signatures, weights, model)))

    def run(self, search: Search, seconds: float = math.inf) -> None:
        scoring = Scoring(self.signatures, as_cells(search.first), self.puzzle)
        with Workers(search.task) as workers:
            try:
                split = Split(self.signatures, scoring.weights, workers, search.section, self.model)
                search.task.record(symmetries=len(split.group))
                search.offer(lower_bound=scoring.cost_of(split.upper_bound))
                for choice, score in split.improvements(scoring.score_of(int(search.cost))):
                    presses = scoring.presses(choice)
                    if scoring.score_of(self.puzzle.cost_of(presses)) != score:
                        raise ArithmeticError(f"the split scored an answer wrongly, as {score}")
                    search.offer(presses)
            finally:
                workers.record_statistics()
        search.finish()

    def count_seconds(self, every_cost: bool) -> float:
        if every_cost:
            return math.inf
        if self.repeats > 1:
            return split_seconds(self.counted.signatures, self.model)
        return self.proof_seconds()

    def count(self, task: Task, every_cost: bool) -> Ways:
        scoring = self.counted
        with Workers(task) as workers:
            split = Split(scoring.signatures, scoring.weights, workers, model=self.model)
            score, ties = split.count_best(int(scoring.weights.sum()))  # that of choice 0
        return {scoring.cost_of(score): ties * self.repeats}


def split_seconds(signatures: Signatures, model: CostModel, symmetries: int = 1) -> float:
    """Roughly one core's time for a typical target; infinite where the classes do not split."""
    if len(signatures) > MAX_SIGNATURES or not signatures.classes.any():
        return math.inf
    classes = signatures.parity_classes
    if max(classes.ranks) > MAX_RANK or classes.most_free > MAX_FREE:
        return math.inf
    tables = sum(table_seconds(rank, len(signatures) // 4, model) for rank in classes.ranks)
    return model.split_setup_seconds + (tables + _pair_seconds(signatures, model)) / symmetries


def useful_symmetries(signatures: Signatures, weights: Indices, model: CostModel) -> SymmetryGroup:
    if signatures.nullity < model.long_from_nullity:
        return SymmetryGroup(signatures.parity_classes.ranks, [])
    return symmetries_of(signatures, weights)


def _head_size(nullity: int, rank: float) -> float:
    """How many entries of a class are expected above a quarter of the best score."""
    normal = NormalDist()
    return float(2**rank * normal.cdf(normal.inv_cdf(2.0**-nullity) / 2))


def _pair_seconds(signatures: Signatures, model: CostModel) -> float:
    classes = signatures.parity_classes
    head = _head_size(signatures.nullity, max(signatures.nullity / 2, sum(classes.ranks) / 4))
    count = _PAIRS_PER_HEAD_SQUARED * head**2 * 2.0**classes.most_free
    if signatures.nullity >= model.long_from_nullity:
        return count * model.long_pair_seconds
    return count * len(signatures) / 4 / 64 * model.pair_word_seconds


class Split:
    """One search. Making it computes the tables; `improvements` then visits the pairs."""

    def __init__(
        self,
        signatures: Signatures,
        weights: Indices,
        workers: Workers,
        section: CheckpointSection = NO_SECTION,
        model: CostModel = COST_MODEL,
    ) -> None:
        is_long = signatures.nullity >= model.long_from_nullity
        pairs.kernels.load()
        if is_long:
            probes.kernels.load()
        self._workers = workers
        self.group = useful_symmetries(signatures, weights, model)
        seconds = split_seconds(signatures, model, len(self.group))
        workers.expect(seconds)

        classes = signatures.parity_classes
        parts = [classes.parity_class(each) for each in CLASSES]
        tables = {
            c: ScoreTable(
                parts[c].signatures,
                weights[parts[c].members],
                parts[c].rank,
                self.group.maps_to(c),
                model,
            )
            for c in self.group.originals
        }
        head = _head_size(signatures.nullity, signatures.nullity / 2)
        computed = _tails_of(tables, head, workers, section, model)
        tails = [computed[self.group.original(each)] for each in CLASSES]
        offsets = [tail.score_at(int(head) // tail.table.orbit_size) for tail in tails]
        scored = [
            ScoredClass(part.members, part.pivots, weights[part.members], offset, tail.top - offset)
            for part, tail, offset in zip(parts, tails, offsets, strict=True)
        ]
        self._offset = sum(offsets)
        self.upper_bound = sum(tail.top for tail in tails)

        words = 1 + max(sum(len(plane) for plane in own.planes()) for own in scored) // 64
        self._run_length = max(1, math.isqrt(model.words_per_call // (words << classes.most_free)))
        probed = [
            min(len(tail.stored.scores), model.most_probed // tail.table.orbit_size)
            if is_long
            else 0
            for tail in tails
        ]
        self._tables = SplitTables(
            classes, weights, self.group, tails, scored, probed, self._run_length, model
        )
        least, most = model.split_piece_seconds
        piece_seconds = min(most, max(least, seconds / _PIECES_PER_PROOF))
        self._plan = PairPlan(self._tables, words, self._run_length, piece_seconds)
        self._runs = self._plan.stored_runs(self.group.originals)
        self._section = section.below(f"pairs-{self._digest()}" if section.checkpoint else "")

        self._signatures = signatures
        self._found = BestScore(0)  # like every score here, less the offsets
        self._place: Place = (0, 0, 0)
        self._estimates: tuple[int, list[float]] | None = None  # of each run, for one best score
        self._done_of_run = 0.0

    def _digest(self) -> str:
        """Of all that gives a place its meaning."""
        tails = self._tables.tails
        named = [list(tail.table.digest.encode()) for tail in tails]
        sizes = [(tail.cut, len(tail.stored.scores)) for tail in tails]
        offsets = [own.offset for own in self._tables.scored]
        runs = [(run.second, run.positions.start, run.positions.stop) for run in self._runs]
        maps = [[*each.columns, each.shift] for maps in self._tables.maps for each in maps]
        return digest_of(named, sizes, offsets, runs, *maps)

    def count_best(self, known_score: int) -> tuple[int, int]:
        """The highest score, and how many choices have it.

        The search meets at least one of each orbit, and some more than once. So it keeps the
        choices themselves, and their images are counted at the end.
        """
        deque(self.improvements(known_score - 1, self._tables.model.most_ties), maxlen=0)
        entries = []
        for scored in self._tables.scored:
            to_entry = pairs.entry_map(self._signatures.matrix, scored)
            entries.append(np.array([to_entry.linear(each) for each in self._found.choices]))
        return self._best + 1 + self._offset, self.group.count_images(entries)

    @property
    def _best(self) -> int:
        return self._found.to_beat

    def improvements(self, best: int, most_ties: int = 0) -> Iterator[tuple[int, int]]:
        """Ever better (choice, score) above `best`. The last is the maximum."""
        self._found = BestScore(best - self._offset, most_ties=most_ties)
        self._place = resumed_place(self._section, best, self._place)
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

        tail, first_block = self._tables.tails[second], self._place[2]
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
        self, first: int, run: RunnersUp, runners_up: slice | Entries, begin: int = 0
    ) -> Iterator[tuple[Piece, float, int | None]]:
        """The pieces of a run with one class's leaders, and how far each takes its stored tail."""
        plan, tail = self._plan, self._tables.tails[first]
        if first == run.second or self._is_hopeless(run, self._best):
            return
        piece = partial(
            Piece,
            first=first,
            second=run.second,
            runners_up=runners_up,
            most_ties=self._found.most_ties,
        )
        for some in plan.leader_ranges(first, tail.stored.scores, run, self._best, begin):
            made = piece(leaders=some.positions, probes=some.probes, best=self._best)
            yield made, some.seconds, some.positions.stop

        def floor() -> int:
            return plan.first_floor(first, run, self._best)

        for batch, _ in tail.rest_above(floor, self._run_length, self._workers):
            for some in plan.leader_ranges(first, batch.scores, run, self._best):
                leaders = batch.pick(some.positions)
                yield (
                    piece(leaders=leaders, probes=some.probes, best=self._best),
                    some.seconds,
                    None,
                )

    def _is_hopeless(self, run: RunnersUp, best: int) -> bool:
        offset = self._tables.scored[run.second].offset
        return run.highest + offset <= self._plan.second_floor(run.second, best)

    def _carry_out(self, steps: Iterable[Step]) -> Iterator[tuple[int, int]]:
        begun: deque[Step] = deque()

        def pieces() -> Iterator[Callable[[SplitTables], BestScore]]:
            for step in steps:
                begun.append(step)
                yield methodcaller("search", step[0])

        for found in self._workers.calls_in_order(self._tables, pieces()):
            _, seconds, place = begun.popleft()
            is_better = found.to_beat > self._best
            self._found = self._found.joined(found.to_beat, found.choices)
            if is_better:
                yield min(found.choices), found.to_beat + found.slack + self._offset
            if place is not None:
                self._move_to(place)
            self._done_of_run += seconds
            self._workers.count(seconds)

    def _move_to(self, place: Place) -> None:
        if place[0] != self._place[0]:
            self._done_of_run = 0.0
        self._place = place
        self._section.write(place=place, best=self._best + self._offset)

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
            tail = self._tables.tails[second]
            floor = self._plan.second_floor(second, self._expected_best())
            if number <= turn and tail.needs_rest(floor):
                seconds += tail.table.seconds_from(block if number == turn else 0)
        return seconds


def _tails_of(
    tables: dict[int, ScoreTable],
    head: float,
    workers: Workers,
    section: CheckpointSection,
    model: CostModel,
) -> dict[int, Tail]:
    """Tails of equal depth: each stands for the same number of its table's entries."""
    listed_share = sum(1 / table.orbit_size for table in tables.values())
    depth = min(model.most_stored / listed_share, 16 + _TAIL_PER_HEAD * head)
    return {
        which: tail_of(table, math.ceil(depth / table.orbit_size), workers, section)
        for which, table in tables.items()
    }
