"""Values of every kind that users pickle. `python values.py`, run on a release, pins them."""

import pickle
from pathlib import Path

from lightslab import Board, Cells, Puzzle, solve


def values():
    boards = [
        Board.grid(4),
        Board.grid(3, 4, wrap=True, missing=[2], broken=[7], neighbourhood="eight"),
        Board.wired(4, [[1, 2], [2, 3], [3, 4], [1, 4]], shape=(2, 2)),
        Board.graph([("ann", "bob"), ("bob", "cy")]),
    ]
    puzzles = [Puzzle.random(board, 1) for board in boards] + [Puzzle(boards[0], [1], start=[3])]
    results = [solve(puzzle) for puzzle in puzzles]
    results += [solve(puzzles[0], minimal=False), solve(puzzles[0], time_limit=0)]
    cells = [Cells(), Cells([1, 64, 65, 1000])]
    return {"cells": cells, "boards": boards, "puzzles": puzzles, "results": results}


if __name__ == "__main__":
    Path(__file__).with_name("values.pickle").write_bytes(pickle.dumps(values()))
