"""Guess a few planted presses by belief propagation in plain NumPy.

The LP dual does this better, and proves it too. But it must first load Numba, or even wait for the
compiler, and a short time limit may be over by then.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from lightslab.algebra import algebra_of
from lightslab.board import wires_of
from lightslab.cells import Cells
from lightslab.runtime.deadline import check_deadline
from lightslab.search.heuristics.lp_dual.information_sets import estimated_seconds, nearest_solution
from lightslab.search.method import Method, Search
from lightslab.wires import Wires

_MOST_BUTTONS, _MOST_WIRES = 50_000, 250_000  # beyond these it is no quicker than loading Numba
_ROUNDS, _PATIENCE = 40, 8
_LOG_ODDS = 2.5  # against a press of average cost: as if about 8% of the buttons were pressed
_STRIDE = 0.8  # at a full stride, neighbours that share two lights talk each other into mistakes
_NEAR = 0.1  # a guess that leaves under this share of the changes wrong is worth mending
_SUREST = 1 - 1e-6


class BeliefPropagation(Method):
    name = "belief-propagation"
    supports = frozenset({"costs"})
    _is_done = False

    def applies(self) -> bool:
        is_small = self.board.button_count <= _MOST_BUTTONS
        return is_small and len(wires_of(self.board).lights) <= _MOST_WIRES

    def run(self, search: Search, seconds: float) -> None:
        if seconds < self.model.least_turn_seconds or self._is_done:
            return
        self._is_done = True
        wires, costs = wires_of(self.board), self.puzzle.cost_array()
        changes = self.puzzle.changes.to_array(self.board.light_count).astype(np.bool_)
        beliefs = priors = _LOG_ODDS * costs / max(1.0, float(costs.mean()))
        from_lights, wrong_counts = np.zeros(len(wires.lights)), [np.inf] * _PATIENCE
        for _ in range(_ROUNDS):
            check_deadline()
            advice = _advice(wires, changes, beliefs[wires.buttons] - from_lights)
            from_lights += _STRIDE * (advice - from_lights)
            beliefs = priors + np.bincount(wires.buttons, from_lights, len(priors))
            wrong_counts.append(int(np.sum(wires.toggled(beliefs < 0) != changes)))
            if not 0 < wrong_counts[-1] < 0.95 * wrong_counts[-1 - _PATIENCE]:
                break
        guess, is_near = beliefs < 0, wrong_counts[-1] < _NEAR * changes.sum()
        if not wrong_counts[-1]:
            search.offer(Cells.from_flags(guess))
        elif is_near and estimated_seconds(self.board, self.model) <= self.model.least_turn_seconds:
            patterns = algebra_of(self.board).quiet_patterns()
            solution = search.first.to_array(len(guess))
            search.offer(nearest_solution(patterns, solution, guess.view(np.uint8), abs(beliefs)))


def _advice(
    wires: Wires, changes: NDArray[np.bool_], from_buttons: NDArray[np.float64]
) -> NDArray[np.float64]:
    """For each wire, the log odds against a press, going by its light's other wires."""
    leanings = np.tanh(from_buttons / 2)
    leanings[np.abs(leanings) < 1e-9] = 1e-9  # so that a wire can be divided out again
    products = np.where(changes, -1.0, 1.0)
    np.multiply.at(products, wires.lights, leanings)
    odds: NDArray[np.float64] = 2 * np.arctanh(_SUREST * products[wires.lights] / leanings)
    return odds
