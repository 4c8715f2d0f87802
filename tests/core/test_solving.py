import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from lightslab import (
    Backend,
    BackendFailed,
    Board,
    Claim,
    InputError,
    Puzzle,
    Task,
    TooLarge,
    WrongAnswer,
    lights,
    solve,
)
from lightslab.solving.attempts import attempt_isolated
from lightslab.solving.verify import verified

EXAMPLE = Puzzle(Board.grid(4), [7, 10, 12, 14, 16])
IMPOSSIBLE = Puzzle(Board.grid(4), [1])


def backend_that(behaves, *, cooperates=False):
    class Mine(Backend):
        cooperative = cooperates

        def solve(self, puzzle, task):
            return behaves(task)

    return Mine()


def claiming(*args, **kwargs):
    return backend_that(lambda _: Claim(*args, **kwargs), cooperates=True)


def test_lights():
    assert lights(4, [7, 10, 12, 14, 16]) == [11, 15]
    assert lights(4, [1]) == lights(4, []) == []
    assert lights(1, [1]) == [1]


@pytest.mark.parametrize(
    ("puzzle", "claim", "reason"),
    [
        (EXAMPLE, Claim("feasible", [11]), "4 of the lights end up wrong, the first 11"),
        (EXAMPLE, Claim("optimal"), "gives no presses"),
        (EXAMPLE, Claim("feasible", [11, 15, 17]), "out of range"),
        (EXAMPLE, Claim("feasible", [11, 15], lower_bound=3), "bound 3 exceeds"),
        (EXAMPLE, Claim("unknown", [11, 15]), "says unknown and gives presses"),
        (EXAMPLE, Claim("solved", [11, 15]), "not a valid Status"),
        (EXAMPLE, Claim("unsolvable"), "has a solution"),
        (EXAMPLE, Claim("unsolvable", witness=[7]), "does not prove"),
        (IMPOSSIBLE, Claim("unsolvable", witness=[]), "does not prove"),
        (Puzzle(Board.grid(2, broken=[1])), Claim("feasible", [1]), "missing or broken"),
        (Puzzle(Board.wired(2, [[1, 2], [2]]), [1]), Claim("unsolvable", witness=[1]), "not prove"),
    ],
)
def test_a_false_claim_is_caught(puzzle, claim, reason):
    with pytest.raises(WrongAnswer, match=reason) as caught:
        solve(puzzle, backend_that(lambda _: claim, cooperates=True))
    assert caught.value.claim == claim


def test_a_missing_witness_is_derived():
    result = solve(IMPOSSIBLE, claiming("unsolvable"))
    assert 1 in result.witness
    assert all(len(result.witness & lights) % 2 == 0 for lights in IMPOSSIBLE.board.toggles())


def test_optimal_is_said_only_when_proven():
    unproven = solve(EXAMPLE, claiming("feasible", [15, 6, 11, 6]))
    assert (unproven.status, unproven.limit, unproven.presses) == ("feasible", "reach", {11, 15})
    assert solve(EXAMPLE, claiming("feasible", [11, 15]), minimal=False).limit is None
    assert solve(EXAMPLE, claiming("feasible", [11, 15], lower_bound=2)).status == "optimal"


def test_a_backend_that_ignores_the_limit_is_killed_and_keeps_its_offer():
    def stubborn(task):
        task.built()
        task.offer([11, 15], lower_bound=1)
        time.sleep(600)

    def run_out_at_the_offer(progress):
        task.time_limit = 0 if progress.presses else None

    task = Task(on_progress=run_out_at_the_offer)
    result = verified(EXAMPLE, attempt_isolated(backend_that(stubborn), EXAMPLE, task), "mine")
    assert (result.status, result.limit) == ("feasible", "time")
    assert (result.count, result.lower_bound) == (2, 1)
    assert solve(EXAMPLE, backend_that(lambda _: Claim("optimal", iter([11, 15])))).count == 2


@pytest.mark.parametrize(
    ("behaves", "message"),
    [
        (lambda _: 1 / 0, "ZeroDivisionError"),
        (lambda _: os.kill(os.getpid(), signal.SIGKILL), "signal 9"),
        (lambda _: os._exit(3), "status 3"),
        (lambda _: [11, 15], "must return a Claim"),
    ],
)
def test_a_crash_is_reported(behaves, message):
    with pytest.raises(BackendFailed, match=message):
        solve(EXAMPLE, backend_that(behaves))


def test_a_backend_that_cannot_be_sent_is_refused():
    lock = threading.Lock()
    with pytest.raises(InputError, match="inside `solve`"):
        solve(EXAMPLE, backend_that(lambda _: lock))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"time_limit": -1}, "0 seconds or more"),
        ({"time_limit": float("nan")}, "number of seconds"),
        ({"threads": 0}, "threads must be at least 1"),
        ({"seed": "x"}, "seed must be a whole number"),
        ({"backend": "z4"}, "gf2-fast.*z3"),
        ({"backend": "gf2:speed=high"}, "unknown option 'speed'"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(InputError, match=message):
        solve(EXAMPLE, **arguments)


def test_a_size_limit_is_stated():
    with pytest.raises(TooLarge, match="150 × 150"):
        solve(Puzzle(Board.grid(151)), "gf2")


def test_solve_from_several_threads():
    backends = ["gf2", "gf2-fast", "z3", "maxsat"]
    calls = [(Puzzle.random(Board.grid(5), seed), backends[seed % 4]) for seed in range(8)]
    calls += [(Puzzle.random(Board.grid(39), seed), "gf2-fast") for seed in range(4)]
    with ThreadPoolExecutor(4) as pool:
        counts = list(pool.map(lambda call: solve(*call).count, calls))
    assert counts == [solve(puzzle).count for puzzle, _ in calls]


@pytest.mark.parametrize(
    ("backend", "n"),
    [
        ("gf2-fast", 123),
        pytest.param("gf2", 39, marks=pytest.mark.slow),
        *(pytest.param(name, 20, marks=pytest.mark.slow) for name in ("z3", "cpsat", "sat")),
    ],
)
def test_ctrl_c_ends_a_solve_and_works_again(backend, n):
    program = f"""
import math, os, signal, threading
from lightslab import *

def interrupt():
    os.killpg(0, signal.SIGINT)

def arm(progress):
    if not timer.ident:
        timer.start()

solve(Puzzle.all_on(Board.grid({61 if backend == "gf2-fast" else 3})), {backend!r})
for _ in range(2):
    timer = threading.Timer(0.5, interrupt)
    try:
        solve(Puzzle.random(Board.grid({n}), 1), {backend!r}, time_limit=math.inf, on_progress=arm)
    except Interrupted as stop:
        print(stop.result.status)
"""
    command = [sys.executable, "-c", program]
    done = subprocess.run(
        command, capture_output=True, text=True, start_new_session=True, timeout=200
    )
    statuses = ["feasible"] if backend == "gf2-fast" else ["feasible", "unknown"]
    lines = done.stdout.splitlines()
    assert len(lines) == 2, done.stderr
    assert set(lines) <= set(statuses)
