"""`BlockLayout`: how a transform shares its patterns out among lanes, a block, and the blocks."""

from __future__ import annotations

import math
from dataclasses import dataclass

from lightslab.search.cost_model import CostModel

ROW_LANES = 128  # costs in one row of a block; the kernel has the same number
MAX_SOLUTIONS = 1 << 54  # a signature and a number of presses share one int64


@dataclass(frozen=True)
class BlockLayout:
    """The orders of the inner, middle and outer patterns."""

    inner: tuple[int, ...]
    middle: tuple[int, ...]
    outer: tuple[int, ...]
    states: int
    term_count: int
    cost_bytes: int  # 2, 4 or 8
    model: CostModel
    is_whole: bool = False  # one block in NumPy, with every pattern in the middle

    @property
    def vector_count(self) -> int:
        """How many rows it takes to hold all the lanes."""
        return -(-math.prod(self.inner) // ROW_LANES)

    @property
    def shift_count(self) -> int:
        """How many values of r a block begins with. With nothing to transform, 0 is enough."""
        return self.states if self.middle else 1

    @property
    def rows(self) -> int:
        return math.prod(self.middle) * self.shift_count

    @property
    def block_count(self) -> int:
        return math.prod(self.outer)

    @property
    def additions(self) -> int:
        """Of rows in one block, or of single costs in a whole table."""
        last_round = self.middle[-1 if self.is_whole else 0] if self.middle else 0
        saved_in_last_round = (self.rows - math.prod(self.middle)) * last_round
        transforming = self.rows * sum(self.middle) - saved_in_last_round
        if self.is_whole:
            return transforming + self.rows * self.states
        filling = self.term_count * self.shift_count + 2 * self.rows
        return self.vector_count * (filling + transforming)

    @property
    def block_seconds(self) -> float:
        if self.is_whole:
            overhead = self.model.whole_pattern_seconds * len(self.middle)
            return overhead + self.additions * self.model.whole_addition_seconds
        return self.additions * self.cost_bytes * self.model.row_byte_seconds

    @property
    def seconds(self) -> float:
        return self.block_count * self.block_seconds


def layout_of(
    orders: tuple[int, ...], states: int, term_count: int, total_cost: int, model: CostModel
) -> BlockLayout:
    """A whole table if that is small, and else the quickest layout whose blocks fit the cache.

    `total_cost` is that of pressing each button once.
    """
    cost_bytes = next(size for size in (2, 4, 8) if (states - 1) * total_cost < 256**size)
    rest = states, term_count, cost_bytes, model
    whole = BlockLayout((), orders, (), *rest, is_whole=True)
    if whole.additions <= model.most_whole_additions:
        return whole
    layouts = (
        BlockLayout(orders[:inner], orders[inner:outer], orders[outer:], *rest)
        for inner in range(1, len(orders) + 1)
        if math.prod(orders[:inner]) <= model.most_lanes
        for outer in range(inner, len(orders) + 1)
    )
    return min(
        (each for each in layouts if each.rows <= model.most_rows), key=lambda each: each.seconds
    )
