"""Turn a guess at the presses into a solution that agrees with its surest part. Two states only.

An *information set* is a set of buttons, one for each quiet pattern, on which every choice of
presses belongs to exactly one solution. A guess that is right on one gives the whole answer.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from lightslab import bits
from lightslab.algebra import algebra_of
from lightslab.algebra.base import TwoStateAlgebra
from lightslab.algebra.gf2.echelon import Echelon
from lightslab.board import Board
from lightslab.cells import Cells
from lightslab.counts import Digits
from lightslab.search.cost_model import CostModel


def estimated_seconds(board: Board, model: CostModel) -> float:
    """Roughly how long `nearest_solution` takes; infinite if the patterns are not packed bits."""
    if not isinstance(algebra_of(board), TwoStateAlgebra):
        return np.inf
    nullity, size = algebra_of(board).nullity, board.button_count
    sum_seconds = model.pattern_sum_seconds + model.pattern_word_seconds * bits.words_for(size)
    return nullity * (size * model.reorder_bit_seconds + 1e-5) + nullity**2 / 4 * sum_seconds


def nearest_solution(
    patterns: bits.Words, solution: Digits, guess: Digits, sureness: NDArray[Any]
) -> Cells:
    """The solution that equals the guess on the information set of the surest buttons."""
    order = np.argsort(sureness, kind="stable")  # the surest get the highest bits, and are pivots

    def in_order(flags: NDArray[Any]) -> int:
        return bits.to_int(bits.pack(flags.take(order)))

    echelon = Echelon()
    for pattern in patterns:
        echelon.add(in_order(bits.unpack(pattern, len(order))))
    difference = in_order(solution ^ guess)
    for pivot, (pattern_bits, _) in sorted(echelon.pivots.items(), reverse=True):
        if difference >> pivot & 1:
            difference ^= pattern_bits
    nearest = guess.astype(np.bool_)
    nearest[order] ^= bits.unpack(bits.from_int(difference, len(order)), len(order))
    return Cells.from_flags(nearest)
