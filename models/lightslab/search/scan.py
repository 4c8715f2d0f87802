"""The scan: go through numbered blocks of solutions, in pieces.

Threads or a cluster share the pieces, and a checkpoint keeps the next block. The transforms and the
search under rules differ only in their `Blocks`.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from operator import methodcaller
from typing import Any, NamedTuple

from lightslab.counts import Pattern
from lightslab.runtime.checkpoint import NO_SECTION, Section
from lightslab.runtime.workers import Workers
from lightslab.search.cost_model import CostModel
from lightslab.search.method import Method, Search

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
    if blocks.block_count == 1 and numbers:  # small puzzles do not wait for a thread
        take(blocks.cheapest(numbers, search.cost))
        return
    with Workers(search.task) as workers:
        if is_proof:
            workers.count_earlier(numbers.start * blocks.block_seconds)
            workers.expect(len(numbers) * blocks.block_seconds)
        for piece, best in _results(blocks, numbers, call, workers, search.model):
            take(best)
            if search.is_proven:
                break
            section.write(next_block=piece.stop)
        if is_proof:
            workers.record_statistics()


def _results(
    blocks: Blocks,
    numbers: range,
    call: Callable[[range], methodcaller],
    workers: Workers,
    model: CostModel,
) -> Iterator[tuple[range, Any]]:
    """Each piece with the result of its call, in order."""
    shortest, longest = model.scan_piece_seconds
    seconds = min(longest, max(shortest, blocks.block_count * blocks.block_seconds / _PIECES))
    length = math.ceil(seconds / blocks.block_seconds)

    def pieces() -> Iterator[range]:
        return (numbers[at : at + length] for at in range(0, len(numbers), length))

    results = workers.calls_in_order(blocks, map(call, pieces()))
    for piece, result in zip(pieces(), results, strict=True):
        yield piece, result
        workers.count(len(piece) * blocks.block_seconds)
