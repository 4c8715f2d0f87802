"""`ModularLocalSearch`: a cheaper answer and a bound, when a proof would take too long.

Groups that are quick to prove are proven. In each of the others a walker keeps one button of each
quiet pattern unpressed, and keeps changing which (information-set decoding). That finds a cheap
solution quickly where there is one. In between, it tries every sum of a few patterns.
"""

from __future__ import annotations

import math

import numpy as np

from lightslab.algebra.modular.system import reduced
from lightslab.algebra.sweep import spans
from lightslab.bits import Indices
from lightslab.counts import Digits
from lightslab.runtime.deadline import check_deadline
from lightslab.search.exact.modular.answer import Answer
from lightslab.search.exact.modular.exact import cheapest_sum, table_seconds
from lightslab.search.exact.modular.groups import Group
from lightslab.search.method import Method, Search

_LEAST_SECONDS = 0.05
_PIVOTS_PER_ROUND = 48
_ENTRIES_AT_ONCE = 1 << 16  # so that the temporaries stay in the cache
_MOST_ENTRIES_FOR_BOUND = 1 << 24
# How many sums a round tries. The first turn keeps to NumPy, and later ones use the compiled path.
_FEW_SUMS, _MANY_SUMS = 1 << 15, 1 << 24
_SECONDS_PER_PIVOT = 5e-5
_SECONDS_PER_ENTRY = 1e-9


class ModularLocalSearch(Method):
    """Deterministic for a seed: its time is counted by estimates, and not by the clock."""

    name = "modular-local"
    supports = frozenset({"costs", "states"})
    _answer: Answer | None = None

    def applies(self) -> bool:
        return self.board.states > 2

    def run(self, search: Search, seconds: float) -> None:
        if seconds < _LEAST_SECONDS:
            return
        sum_count = _FEW_SUMS if self._answer is None else _MANY_SUMS
        if self._answer is None:
            self._answer = Answer(search)
            self._walks: dict[Group, _Walk] = {}
            self._random = np.random.default_rng(search.task.seed)
        answer = self._answer
        answer.catch_up()
        try:
            open_groups = self._prove_quick_groups(answer, seconds)
            entries = sum(group.patterns.size for group in open_groups)
            for group in open_groups:
                if group not in self._walks:
                    answer.raise_bound(group, signature_bound(group, answer))
                    self._walks[group] = _Walk(group, answer, self._random)
                self._walks[group].go_on(seconds * group.patterns.size / entries, sum_count)
        finally:
            answer.offer()

    @staticmethod
    def _prove_quick_groups(answer: Answer, seconds: float) -> list[Group]:
        """Run the cheapest proofs, until their estimates total `seconds`. Return the rest."""
        unproven = (group for group in answer.groups if not answer.is_proven(group))
        estimates = {group: table_seconds(group, answer.search.puzzle) for group in unproven}
        left = []
        for group in sorted(estimates, key=estimates.__getitem__):
            seconds -= estimates[group]
            if seconds >= 0:
                answer.raise_bound(
                    group, cheapest_sum(group, answer.presses[group.buttons], answer)
                )
            else:
                left.append(group)
        return left


def signature_bound(group: Group, answer: Answer) -> int:
    """Buttons with one signature gain the same presses, so together they cost at least so much."""
    states = answer.states
    if len(group.buttons) * max(states, len(group.orders)) > _MOST_ENTRIES_FOR_BOUND:
        return 0
    signatures = np.ascontiguousarray(group.patterns.T).view(f"V{len(group.orders)}").ravel()
    different, kinds = np.unique(signatures, return_inverse=True)
    by_presses = np.zeros((len(different), states))  # floats add costs exactly, and quickly
    np.add.at(by_presses, (kinds, answer.presses[group.buttons]), answer.costs[group.buttons])
    after_adding = np.add.outer(np.arange(states), np.arange(states)) % states
    return int((by_presses @ after_adding).min(axis=1).sum())


class _Walk:
    def __init__(self, group: Group, answer: Answer, random: np.random.Generator) -> None:
        self._group, self._answer, self._random = group, answer, random
        self._states = answer.states
        self._patterns = group.patterns.copy()
        self._walker = answer.presses[group.buttons]
        self._pivot_count = 0

    def go_on(self, seconds: float, sum_count: int) -> None:
        group, answer = self._group, self._answer
        while seconds > 0 and not answer.is_proven(group):
            cost_before = answer.cost_in(group)
            for _ in range(_PIVOTS_PER_ROUND):
                seconds -= self._pivot(self._pivot_count % len(self._patterns))
                self._pivot_count += 1
                answer.take(group, self._walker)
                if seconds <= 0:
                    break
            for start in self._walker, answer.presses[group.buttons]:
                few = self._few_patterns(sum_count)
                cheapest_sum(few, start, answer)
                seconds -= table_seconds(few, answer.search.puzzle)
            if answer.cost_in(group) < cost_before:
                answer.offer()

    def _pivot(self, which: int) -> float:
        """Give a random button of one pattern to that pattern alone, and unpress it.

        With composite states, some presses may not cancel. Returns an estimate of the time taken.
        """
        check_deadline()
        states, pattern = self._states, self._patterns[which].copy()
        button = self._random.choice(np.flatnonzero(pattern))
        # For each number of presses of that button, the multiple of the pattern that cancels them.
        cancelling = np.zeros(states, np.uint16)
        multiples = np.arange(states)[::-1]  # where several do, the least is written last
        cancelling[-multiples * int(pattern[button]) % states] = multiples
        times = cancelling[self._patterns[:, button]]
        times[which] = 0
        others = np.flatnonzero(times)
        for first, end in spans(len(others), _ENTRIES_AT_ONCE // len(pattern)):
            rows = others[first:end]
            sums = self._patterns[rows] + times[rows, None] * pattern
            self._patterns[rows] = reduced(sums, states)
        self._walker = reduced(self._walker + cancelling[self._walker[button]] * pattern, states)
        entries = (len(others) + 16) * len(pattern)
        return _SECONDS_PER_PIVOT + entries * _SECONDS_PER_ENTRY

    def _few_patterns(self, sum_count: int) -> Group:
        """Random patterns with about `sum_count` sums, or fewer if there are many states."""
        most = sum_count * 3**2 // self._states**2  # a sum's work grows with the states squared
        rows: list[int] = []
        orders: list[int] = []
        for row in self._random.permutation(len(self._patterns)).tolist():
            order = _order_of(self._patterns[row], self._states)
            if rows and math.prod(orders) * order > most:
                break
            rows.append(row)
            orders.append(order)
        return Group(self._group.buttons, self._patterns[rows], tuple(orders))


def _order_of(pattern: Digits, states: int) -> int:
    """How many different multiples a pattern has."""
    occurring: Indices = np.flatnonzero(np.bincount(pattern))
    return states // math.gcd(states, *occurring.tolist())
