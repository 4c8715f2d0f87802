"""The scan: go through numbered blocks of solutions in pieces, to minimise or to count.

Threads or a cluster share the pieces, and a checkpoint keeps the next block. The transforms and the
search under rules differ only in their `Blocks`.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from operator import methodcaller
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lightslab.counts import Pattern
from lightslab.runtime.checkpoint import NO_SECTION, Section
from lightslab.runtime.task import Task
from lightslab.runtime.workers import Workers
from lightslab.search.cost_model import CostModel
from lightslab.search.method import Method, Search, Ways, cheapest_of, checked_size

_PIECES = 300  # of a scan, as far as the cost model's shortest and longest piece allow


class BestAnswer(NamedTuple):
    cost: int
    choice: int


class Blocks(ABC):
    """Solutions, each known by its *choice*: how often each quiet pattern is added to a first one.

    It is sent whole to each worker of a cluster.
    """

    block_count: int
    block_seconds: float

    @abstractmethod
    def digest(self) -> str:
        """Of all that gives a block's number its meaning."""

    @abstractmethod
    def presses(self, choice: int) -> Pattern: ...

    @abstractmethod
    def cheapest(self, numbers: range, to_beat: float) -> BestAnswer | None:
        """The cheapest valid solution in these blocks, if it costs less than `to_beat`.

        Ties go to the earlier block, so the answer does not depend on how a scan is cut up.
        """

    @abstractmethod
    def count(self, numbers: range, every_cost: bool, at_most: float) -> Ways:
        """The valid solutions in these blocks. Any that cost over `at_most` may be left out.

        Without `every_cost`, so may any that cost more than another.
        """


class ScanningMethod(Method):
    """An exact method that goes through all the solutions."""

    @abstractmethod
    def blocks(self, first: Pattern) -> Blocks:
        """All the solutions, of which `first` is one."""

    def run(self, search: Search, seconds: float = math.inf) -> None:
        blocks, section, next_block = self.blocks(search.first), NO_SECTION, 0
        if search.section.checkpoint is not None:
            # No answer is kept here: the search's own is as good as any before the next block.
            digest = blocks.digest()
            section = search.section.below(f"scan-{digest}")
            kept = section.read() or search.section.below(f"{self.name}-{digest}").read()
            if kept:  # older files name the section after the method, and may say "place"
                next_block = kept["place" if "place" in kept else "next_block"].item()
        minimise(blocks, search, range(next_block, blocks.block_count), section, is_proof=True)
        search.finish()

    def count(self, task: Task, every_cost: bool) -> Ways:
        return self.count_blocks(self.blocks(self.some_solution()), task, every_cost)

    def count_blocks(self, blocks: Blocks, task: Task, every_cost: bool) -> Ways:
        ways: Ways = {}

        def call(piece: range) -> methodcaller:
            at_most = math.inf if every_cost else min(ways, default=math.inf)
            return methodcaller("count", piece, every_cost, at_most)

        numbers = range(blocks.block_count)
        if blocks.block_count == 1:
            return added(ways, call(numbers)(blocks), every_cost)
        seconds = self.count_seconds(every_cost)
        with Workers(task) as workers:
            workers.expect(seconds)
            for _, more in _results(blocks, numbers, seconds, call, workers, self.model):
                ways = added(ways, more, every_cost)
        return ways


def minimise(
    blocks: Blocks,
    search: Search,
    numbers: range | None = None,
    section: Section = NO_SECTION,
    *,
    is_proof: bool = False,
) -> None:
    """Offer the cheapest valid solution of some blocks, or of all. Only a proof shows progress."""

    def take(best: BestAnswer | None) -> None:
        if best is not None:
            presses = blocks.presses(best.choice)
            if search.puzzle.cost_of(presses) != best.cost or search.puzzle.broken_rules(presses):
                raise ArithmeticError(f"a scan wrongly took an answer to be valid at {best.cost}")
            search.offer(presses)

    def call(piece: range) -> methodcaller:
        return methodcaller("cheapest", piece, search.cost)

    numbers = range(blocks.block_count) if numbers is None else numbers
    if not numbers:
        return
    if blocks.block_count == 1:  # small puzzles do not wait for a thread
        take(blocks.cheapest(numbers, search.cost))
        return
    seconds = len(numbers) * blocks.block_seconds
    with Workers(search.task) as workers:
        if is_proof:
            workers.count_earlier(numbers.start * blocks.block_seconds)
            workers.expect(seconds)
        for piece, best in _results(blocks, numbers, seconds, call, workers, search.model):
            take(best)
            if search.is_proven:
                break
            section.write(next_block=piece.stop)
        if is_proof:
            workers.record_statistics()


def ways_of(costs: NDArray[Any], every_cost: bool) -> Ways:
    """The count of some solutions, from the cost of each."""
    if not every_cost and len(costs):
        costs = costs[costs == costs.min()]
    different, numbers = np.unique(costs, return_counts=True)
    return dict(zip(different.tolist(), numbers.tolist(), strict=True))


def added(ways: Ways, more: Ways, every_cost: bool) -> Ways:
    """The count of both sets of solutions. `ways` is used up."""
    for cost, number in more.items():
        ways[cost] = ways.get(cost, 0) + number
    return checked_size(ways) if every_cost else cheapest_of(ways)


def _results(
    blocks: Blocks,
    numbers: range,
    seconds: float,
    call: Callable[[range], methodcaller],
    workers: Workers,
    model: CostModel,
) -> Iterator[tuple[range, Any]]:
    """Each piece with the result of its call, in order. `seconds` is the estimate of them all."""
    shortest, longest = model.scan_piece_seconds
    length = math.ceil(len(numbers) * min(longest, max(shortest, seconds / _PIECES)) / seconds)

    def pieces() -> Iterator[range]:
        return (numbers[at : at + length] for at in range(0, len(numbers), length))

    results = workers.calls_in_order(blocks, map(call, pieces()))
    for piece, result in zip(pieces(), results, strict=True):
        yield piece, result
        workers.count(seconds * len(piece) / len(numbers))
