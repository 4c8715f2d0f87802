"""The cheapest solution that keeps the rules, for any number of states: visit the solutions.

A block is one solution plus every sum of the first few quiet patterns. Its costs are one table of
the transform mod m, and so are a rule's counts: they are the costs if only its buttons cost 1. Each
table strikes out some of the block's solutions, and the few that are left are looked at directly.
"""

from __future__ import annotations

import math
from bisect import bisect_right
from itertools import accumulate
from operator import methodcaller, mul
from typing import NamedTuple

import numpy as np

from lightslab.algebra import algebra_of
from lightslab.bits import Indices
from lightslab.counts import Digits, Pattern, pattern_of
from lightslab.puzzle import Puzzle
from lightslab.runtime.checkpoint import digest_of
from lightslab.runtime.deadline import check_deadline
from lightslab.runtime.workers import Workers
from lightslab.search.exact.modular.transform import CostTable, Found, digits_of, with_choice
from lightslab.search.method import Method, Search

BLOCK_SOLUTIONS = 1 << 16
MAX_NULLITY = 60
MAX_SOLUTIONS = 1 << 60
MAX_ENTRIES = 1 << 28  # patterns × buttons
_PIECE_SECONDS = 0.2
_PRESSES_AT_ONCE = 1 << 20
_TABLES_PER_BLOCK = 6  # typically at most, since each rule strikes out some solutions
_SECONDS_PER_ADDITION = 5e-10
_SECONDS_PER_PRESS = 8e-9
_SECONDS_PER_TALLY = 1e-4


class UnderRules(Method):
    """Visit every solution."""

    name = "rules"
    supports = frozenset({"costs", "rules", "states"})

    def applies(self) -> bool:
        nullity = algebra_of(self.board).nullity
        fits = nullity <= MAX_NULLITY and nullity * self.board.button_count <= MAX_ENTRIES
        return bool(self.puzzle.rules) and fits and self._solution_count <= MAX_SOLUTIONS

    @property
    def _solution_count(self) -> int:
        return algebra_of(self.board).solution_count

    def proof_seconds(self) -> float:
        inner = _inner_orders(tuple(algebra_of(self.board).orders))
        return self._solution_count / math.prod(inner) * _block_seconds(self.puzzle, inner)

    def run(self, search: Search, seconds: float = math.inf) -> None:
        blocks = Blocks(self.puzzle, search.first, algebra_of(self.board).nullity)
        _visit(blocks, range(blocks.count), search, is_proof=True)
        search.finish()


class SomeUnderRules(Method):
    """Visit as many solutions as there is time for, in the hope of a valid or a cheaper one."""

    name = "some-rules"
    supports = UnderRules.supports
    _blocks: Blocks | None = None
    _next_block = 0

    def applies(self) -> bool:
        return bool(self.puzzle.rules) and self.board.button_count <= MAX_ENTRIES // MAX_NULLITY

    def run(self, search: Search, seconds: float) -> None:
        if seconds < _PIECE_SECONDS:
            return
        if self._blocks is None:
            count = min(self.board.nullity, int(math.log(MAX_SOLUTIONS, self.board.states)))
            self._blocks = Blocks(self.puzzle, search.best or search.first, count)
        begin = self._next_block
        self._next_block = min(self._blocks.count, begin + 1 + int(seconds / self._blocks.seconds))
        _visit(self._blocks, range(begin, self._next_block), search, is_proof=False)


def _visit(blocks: Blocks, numbers: range, search: Search, *, is_proof: bool) -> None:
    notes = search.notes.below(f"rules-{blocks.digest()}" if search.notes.checkpoint else "")
    step = max(1, int(_PIECE_SECONDS / blocks.seconds))
    with Workers(search.task) as workers:
        # The search's own notes hold the best answer of the blocks before this one.
        if is_proof and (kept := notes.read()):
            numbers = numbers[int(kept["next_block"]) :]
            workers.count_earlier(numbers.start * blocks.seconds)
        if is_proof:
            workers.expect(len(numbers) * blocks.seconds)
        starts = range(0, len(numbers), step)
        calls = (methodcaller("cheapest", numbers[at : at + step], search.cost) for at in starts)
        for at, found in zip(starts, workers.calls_in_order(blocks, calls), strict=True):
            if found is not None:
                search.offer(_checked(blocks.presses(found.choice), found.cost, search.puzzle))
            if search.is_proven:
                break
            done = numbers[at : at + step]
            if is_proof:
                notes.write(next_block=done.stop)
            workers.count(len(done) * blocks.seconds)
        workers.record_statistics()


def _checked(presses: Pattern, cost: int, puzzle: Puzzle) -> Pattern:
    if puzzle.cost_of(presses) != cost or puzzle.broken_rules(presses):
        raise ArithmeticError(f"the search wrongly took an answer to be valid at a cost of {cost}")
    return presses


class _Tally(NamedTuple):
    """A weighted sum of the presses of some buttons, and the range that it must lie in."""

    buttons: Indices
    weights: Indices
    at_least: int = 0
    at_most: int | None = None


class Blocks:
    """The solutions that are `first` plus a sum of the board's first `count` quiet patterns."""

    def __init__(self, puzzle: Puzzle, first: Pattern, count: int) -> None:
        board = puzzle.board
        self._states, self._first = board.states, first.to_array(board.button_count)
        self._patterns, orders = algebra_of(board).generators(count)
        self._orders, self._inner = tuple(orders), _inner_orders(tuple(orders))
        self._size = math.prod(self._inner)
        self.count = math.prod(orders) // self._size
        self.seconds = _block_seconds(puzzle, self._inner)
        self._cost = _Tally(np.arange(board.button_count), puzzle.cost_array())
        self._rules = []
        for rule in puzzle.rules:
            buttons = rule.buttons_on(board).indices()
            self._rules.append(_Tally(buttons, np.ones_like(buttons), rule.at_least, rule.at_most))

    def digest(self) -> str:
        """Of all that gives a block's number its meaning."""
        return digest_of(self._first, self._orders, self._inner, *self._patterns)

    def presses(self, choice: int) -> Pattern:
        return pattern_of(self._digits(choice), self._states)

    def _digits(self, choice: int) -> Digits:
        return with_choice(self._first, self._patterns, self._orders, choice, self._states)

    def cheapest(self, numbers: range, to_beat: float) -> Found | None:
        """One piece: the cheapest valid solution in some blocks, if it costs below `to_beat`."""
        best = None
        for number in numbers:
            presses, choices = self._digits(number * self._size), np.arange(self._size)
            costs = self._sums(self._cost, presses, choices)
            if to_beat < math.inf:
                choices = choices[costs < to_beat]
            for rule in self._rules:
                if len(choices):
                    counts = self._sums(rule, presses, choices)
                    at_most = math.inf if rule.at_most is None else rule.at_most
                    choices = choices[(rule.at_least <= counts) & (counts <= at_most)]
            if len(choices):
                choice = int(choices[costs[choices].argmin()])
                best = Found(int(costs[choice]), number * self._size + choice)
                to_beat = best.cost
        return best

    def _sums(self, tally: _Tally, presses: Digits, choices: Indices) -> Indices:
        """The tally of `presses` plus each of these choices of the inner patterns."""
        check_deadline()
        inner, states, count = self._inner, self._states, len(tally.buttons)
        patterns, own = self._patterns[: len(inner), tally.buttons], presses[tally.buttons]
        if _table_seconds(inner, states, count) < len(choices) * count * _SECONDS_PER_PRESS:
            table = CostTable(patterns, inner, own, tally.weights, states).whole()
            return table[choices].astype(np.int64)
        sums, step = [], 1 + _PRESSES_AT_ONCE // (1 + count)
        steps = patterns.astype(np.float32)  # multiplies fastest, and these sums are below 2^24
        for first in range(0, len(choices), step):
            check_deadline()
            times = digits_of(choices[first : first + step], inner).T.astype(np.float32)
            sums.append(((times @ steps).astype(np.int32) + own) % states @ tally.weights)
        return np.concatenate(sums)


def _inner_orders(orders: tuple[int, ...]) -> tuple[int, ...]:
    """Those of the first patterns, as many as fit a block."""
    return orders[: max(1, bisect_right(list(accumulate(orders, mul)), BLOCK_SOLUTIONS))]


def _table_seconds(inner: tuple[int, ...], states: int, button_count: int) -> float:
    additions = math.prod(inner) * states * (sum(inner) + states)
    return additions * _SECONDS_PER_ADDITION + button_count * len(inner) * _SECONDS_PER_PRESS


def _block_seconds(puzzle: Puzzle, inner: tuple[int, ...]) -> float:
    board = puzzle.board
    directly = math.prod(inner) * board.button_count * _SECONDS_PER_PRESS
    by_table = _table_seconds(inner, board.states, board.button_count)
    tables = min(_TABLES_PER_BLOCK, 1 + len(puzzle.rules))
    return tables * (_SECONDS_PER_TALLY + min(directly, by_table))
