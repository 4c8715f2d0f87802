"""`ModularTransform`: prove the minimum by costing every solution of each group."""

from __future__ import annotations

import math
from operator import methodcaller

from lightslab.counts import Digits
from lightslab.puzzle import Puzzle
from lightslab.runtime.checkpoint import digest_of
from lightslab.runtime.compiled import prepare
from lightslab.runtime.workers import Workers
from lightslab.search.exact.modular.answer import Answer
from lightslab.search.exact.modular.groups import Group, all_patterns_fit, groups_of
from lightslab.search.exact.modular.layout import MAX_SOLUTIONS, layout_of
from lightslab.search.exact.modular.transform import KERNELS, CostTable, Found, with_choice
from lightslab.search.method import Method, Search

_SECONDS_PER_PRESS = 1e-8  # of sorting a group's buttons by signature, for each pattern
_SECONDS_PER_GROUP = 2e-4
_PIECES = 1000  # of a table, as far as they then last between these two times:
_SHORTEST_PIECE_SECONDS, _LONGEST_PIECE_SECONDS = 0.02, 2.0


class ModularTransform(Method):
    name = "modular-transform"
    supports = frozenset({"costs", "states"})

    def applies(self) -> bool:
        return self.board.states > 2 and all_patterns_fit(self.board)

    def proof_seconds(self) -> float:
        return sum(table_seconds(group, self.puzzle) for group in groups_of(self.board))

    def run(self, search: Search, seconds: float = math.inf) -> None:
        answer = Answer(search)
        first = search.first.to_array(self.board.button_count)
        with Workers(search.task) as workers:
            workers.expect(self.proof_seconds())
            try:
                for group in sorted(answer.groups, key=lambda each: math.prod(each.orders)):
                    _prove(group, first[group.buttons], answer, workers)
            finally:
                answer.offer()
            workers.record_statistics()
        search.finish()


def table_seconds(group: Group, puzzle: Puzzle) -> float:
    """Roughly how long one core needs to cost all of a group's solutions."""
    solutions = math.prod(group.orders[: MAX_SOLUTIONS.bit_length()])
    if solutions > MAX_SOLUTIONS:
        return math.inf
    states, buttons = puzzle.board.states, group.buttons
    total_cost = int(puzzle.cost_array()[buttons].sum()) if puzzle.costs else len(buttons)
    layout = layout_of(group.orders, states, min(len(buttons), solutions * states), total_cost)
    return _SECONDS_PER_GROUP + group.patterns.size * _SECONDS_PER_PRESS + layout.seconds


def cheapest_sum(group: Group, presses: Digits, answer: Answer) -> int:
    """On this thread: take the best of `presses` plus any sum of the patterns. Returns its cost."""
    table = _table_of(group, presses, answer)
    found = table.cheapest_in(range(table.layout.block_count))
    _take(found, group, presses, answer)
    return found.cost


def _prove(group: Group, presses: Digits, answer: Answer, workers: Workers) -> None:
    """Cost all the solutions in pieces, which a checkpoint can save and a cluster can share."""
    seconds = table_seconds(group, answer.search.puzzle)
    if seconds <= _SHORTEST_PIECE_SECONDS:
        answer.raise_bound(group, cheapest_sum(group, presses, answer))
        workers.count(seconds)
        return

    table = _table_of(group, presses, answer)
    layout = table.layout
    if not layout.is_whole:
        prepare(KERNELS)
    described = layout.inner, layout.middle, layout.outer, table.signatures, table.presses
    name = digest_of(group.buttons, *described, table.weights)
    notes = answer.search.notes.below(f"modular-transform-{name}")
    best, first_block = Found(int(answer.costs[group.buttons] @ presses), 0), 0
    if kept := notes.read():
        best, first_block = Found(*kept["best"].tolist()), int(kept["next_block"])
        _take(best, group, presses, answer)
        workers.count_earlier(seconds * first_block / layout.block_count)

    piece_seconds = min(_LONGEST_PIECE_SECONDS, max(_SHORTEST_PIECE_SECONDS, seconds / _PIECES))
    length = math.ceil(piece_seconds / layout.block_seconds)
    blocks = range(first_block, layout.block_count)
    pieces = (blocks[first : first + length] for first in range(0, len(blocks), length))
    calls = (methodcaller("cheapest_in", piece) for piece in pieces)
    for found, start in zip(workers.calls_in_order(table, calls), blocks[::length], strict=True):
        if found.cost < best.cost:
            best = found
            _take(best, group, presses, answer)
            answer.offer()
        next_block = min(start + length, layout.block_count)
        notes.write(best=best, next_block=next_block)
        workers.count(seconds * (next_block - start) / layout.block_count)
    answer.raise_bound(group, best.cost)


def _table_of(group: Group, presses: Digits, answer: Answer) -> CostTable:
    costs = answer.costs[group.buttons]
    return CostTable(group.patterns, group.orders, presses, costs, answer.states)


def _take(found: Found, group: Group, presses: Digits, answer: Answer) -> None:
    """Hand a choice to the answer, which counts its cost afresh."""
    chosen = with_choice(presses, group.patterns, group.orders, found.choice, answer.states)
    if (cost := answer.take(group, chosen)) != found.cost:
        raise ArithmeticError(f"the search scored a cost of {cost} wrongly, as {found.cost}")
