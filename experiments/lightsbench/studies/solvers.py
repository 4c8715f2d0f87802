"""Each solver on its own, with no presolve: any solution, the minimum, and proof of unsolvability.

All backends share the smaller sizes, and the scores cover only those. The ones that do algebra go
on to larger boards.
"""

from functools import partial

from lightsbench import Study

ALGEBRAIC = ["gf2", "gf2-fast"]
GAUSSIAN = "sat:engine=cryptominisat"  # it eliminates as it searches
EVERY = [*ALGEBRAIC, "z3", "cpsat", "sat", GAUSSIAN]

study = partial(Study, instances=5, time_limit=4)
any_solution = partial(study, minimal=False)

STUDY = [
    any_solution(EVERY, [4, 6, 8, 10, 12, 14, 16, 18, 20]),
    any_solution([*ALGEBRAIC, GAUSSIAN], [30, 40, 60]),
    study(EVERY, [4, 5, 6, 8, 9, 10, 11, 12, 14, 16]),
    study(ALGEBRAIC, [19, 23, 30, 39, 61]),
    study([GAUSSIAN], [19, 23]),
    # Only a board with quiet patterns has unsolvable puzzles.
    any_solution(EVERY, [4, 5, 9, 11, 14, 16, 17, 19], targets="unsolvable"),
    any_solution([*ALGEBRAIC, GAUSSIAN], [30, 39, 61], targets="unsolvable"),
]
