"""`python checkpoints.py`, run on the release, stopped each of these proofs part of the way."""

from contextlib import suppress
from pathlib import Path

import numpy as np

from lightslab import Board, Interrupted, Puzzle, Rule, solve

WIDE = np.random.RandomState(1).randint(2, size=(70, 100))
PROOFS = {
    "split": Puzzle.random(Board.grid(47), 1),
    "transform": Puzzle.random(Board.from_matrix(WIDE), 1),
    "modular-transform": Puzzle.random(Board.grid(39, states=3), 1),
    "rules": Puzzle.all_on(Board.grid(62), rules=[Rule(at_least=2000)]),
}
TWO_ROOMS = Puzzle.random(Board.grid(39, 79, missing=range(40, 39 * 79, 79), states=3), 1)


def stop_part_way(progress):
    if 0.5 < (progress.done or 0) < 1:
        raise KeyboardInterrupt


if __name__ == "__main__":
    from lightslab.search.pieces import workers

    workers.REPORT_SECONDS = 0
    for name, puzzle in (PROOFS | {"two-rooms": TWO_ROOMS}).items():
        path = Path(__file__).with_name(f"{name}.checkpoint")
        with suppress(Interrupted):
            solve(puzzle, threads=1, checkpoint=path, on_progress=stop_part_way)
