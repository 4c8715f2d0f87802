"""Whether gf2-fast can prove a puzzle's minimum, and roughly how fast."""

from __future__ import annotations

from lightslab.puzzle import Puzzle
from lightslab.search import cheapest
from lightslab.solving.reductions import Reduction


def proof_seconds(puzzle: Puzzle) -> float:
    """The seconds of one core, by a fixed cost model. Infinite if no method is sure to finish.

    Up to the cost model's budget the proof is done unasked, and any longer one is done
    under an infinite time limit. A puzzle with a very cheap answer may be proven far sooner.
    """
    reduction = Reduction(puzzle)
    return 0.0 if reduction.rules_conflict else cheapest.proof_seconds(reduction.puzzle)
