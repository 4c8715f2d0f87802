"""Statistics, the trace and the log of a solve, which all outlive a kill."""

import ctypes
import os
import signal
import sys
import time

import cloudpickle
import pytest

from lightslab import Backend, Board, Claim, Interrupted, Puzzle, Rule, Status, all_solutions, solve
from lightslab.solving.logs import MAX_LOG_BYTES

cloudpickle.register_pickle_by_value(sys.modules[__name__])  # a backend's process cannot import it

TORUS = Board.grid(3, wrap=True)
CENTRE = TORUS.press([5])


class OffersAndHangs(Backend):
    """It offers every solution, the longest first, and then has its caller kill it."""

    supports = frozenset({"costs", "rules"})

    def solve(self, puzzle, task):
        ctypes.CDLL(None).puts(b"from C")
        print("from Python")
        for presses in sorted(all_solutions(Puzzle(puzzle.board, puzzle.target)), key=len)[::-1]:
            task.offer(presses)
        task.record(conflicts=1, nodes=None)
        task.record(conflicts=7)
        task.offer(lower_bound=1)
        time.sleep(600)


def interrupt_at_the_bound(progress):
    if progress.statistics.get("conflicts") == 7 and progress.lower_bound == 5:
        signal.raise_signal(signal.SIGINT)


def test_offers_are_lifted_ranked_by_cost_and_kept_through_a_kill(tmp_path):
    rules = [Rule([1], at_least=1), Rule(at_least=4)]
    puzzle = Puzzle(TORUS, CENTRE, costs={1: 4, 2: 3}, rules=rules)
    with pytest.raises(Interrupted) as stopped:
        solve(puzzle, OffersAndHangs(), on_progress=interrupt_at_the_bound, log=tmp_path / "log")
    result = stopped.value.result
    assert result.cost == solve(puzzle, "gf2").cost
    assert result.statistics == {"conflicts": 7}
    seconds, costs, bounds = zip(*result.trace, strict=True)
    assert list(seconds) == sorted(seconds)
    assert (costs[-1], bounds[-1]) == (result.cost, 5)
    assert (tmp_path / "log").read_text() == "from C\nfrom Python\n"


def test_the_trace_ends_with_the_answer():
    result = solve(Puzzle.all_on(Board.grid(4)), "gf2")
    assert result.trace[-1][1:] == (4, 4)
    assert result.trace[-1].seconds <= result.build_seconds + result.solve_seconds


class NamesItsMethod(Backend):
    def solve(self, puzzle, task):
        return Claim(Status.OPTIMAL, [], method="doing nothing")


@pytest.mark.parametrize("ignore", [[], [1]])
def test_the_method_of_a_claim_reaches_the_result(ignore):
    assert solve(Puzzle(TORUS, ignore=ignore), NamesItsMethod()).method == "doing nothing"
    assert solve(Puzzle(TORUS, ignore=ignore), "gf2").method is None


class Chatters(Backend):
    cooperative = True

    def solve(self, puzzle, task):
        if task.verbose:
            os.write(2, b"x" * 3 * MAX_LOG_BYTES)
        return Claim(Status.OPTIMAL, [])


def test_a_log_is_capped_and_a_failure_to_write_it_is_raised(tmp_path):
    solve(Puzzle(TORUS), Chatters(), log=tmp_path / "log")
    kept, _, note = (tmp_path / "log").read_text().partition("\n")
    assert len(kept) == MAX_LOG_BYTES
    assert "The log is cut here" in note
    with pytest.raises(OSError, match="No space"):
        solve(Puzzle(TORUS), Chatters(), log="/dev/full")
