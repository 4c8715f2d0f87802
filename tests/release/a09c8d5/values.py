"""Values with states, costs and rules. `python values.py`, run on a release, pins them."""

import pickle
from pathlib import Path

from lightslab import Board, Counts, Puzzle, Rule, solve


def values():
    boards = [
        Board.grid(4),
        Board.grid(4, states=3),
        Board.wired(4, [[1, 4], [2, 3], [1, 3], [1, 2, 3, 4]], states=4),
        Board.from_matrix([[5, 106]], states=134),
    ]
    rules = [Rule(), Rule(at_least=5), Rule([1, 2, 3], 1, 2), Rule([9], at_most=0)]
    puzzles = [
        Puzzle.all_on(boards[0], ignore=[1], costs={2: 5, 7: 0}, rules=rules),
        Puzzle.all_on(boards[0], rules=[Rule(at_most=1)]),
        Puzzle.random(boards[1], 1),
        Puzzle.planted(boards[1], 0.2, 1),
        Puzzle(boards[1], {1: 2}),
        Puzzle.all_same(boards[2], start={2: 2, 3: 3, 4: 3}),
        Puzzle(boards[3], {1: 26}),
    ]
    results = [solve(puzzle, "gfm") for puzzle in puzzles]
    results.append(solve(puzzles[0], "cpsat", threads=1))
    cells = [Counts(), Counts([1, 1, 64, 1000])]
    return {
        "cells": cells,
        "boards": boards,
        "rules": rules,
        "puzzles": puzzles,
        "results": results,
    }


if __name__ == "__main__":
    Path(__file__).with_name("values.pickle").write_bytes(pickle.dumps(values()))
