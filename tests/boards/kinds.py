"""Seeded boards of every kind, and plain answers to check them against."""

import random
from dataclasses import replace
from functools import reduce
from operator import xor

import numpy as np

from lightslab import Board, Cells
from lightslab.algebra.sweep import sweep_of
from lightslab.board import board_of, wires_of
from lightslab.wires import Wires

NEIGHBOURHOODS = ["plus", "neighbours", "diagonals", "eight", "row-column"]


def some(rng, size, share):
    return [cell for cell in range(1, size + 1) if rng.random() < share]


def grid(rng, most):
    rows = rng.randint(1, int(most**0.5) + 1)
    cols = rng.randint(max(1, most // rows // 2), most // rows)
    offsets = [(rng.randint(-2, 2), rng.randint(-2, 2)) for _ in range(rng.randint(0, 5))]
    return Board.grid(
        rows,
        cols,
        wrap=rng.random() < 0.4,
        missing=some(rng, rows * cols, rng.choice([0, 0.05, 0.4])),
        broken=some(rng, rows * cols, rng.choice([0, 0, 0.2])),
        neighbourhood=rng.choice([*NEIGHBOURHOODS, "plus", "plus", offsets]),
    )


def graph(rng, most):
    nodes = rng.randint(1, most)
    edges = [
        (rng.randint(1, nodes), rng.randint(1, nodes)) for _ in range(rng.randint(0, 3 * nodes))
    ]
    directed, toggles_self = rng.random() < 0.3, rng.random() < 0.6
    return Board.graph(edges, nodes=nodes, directed=directed, toggles_self=toggles_self)


def wiring(rng, most):
    lights = rng.randint(1, most)
    share = rng.choice([0.5, 1.5 / lights, 3 / lights])
    return Board.wired(lights, [some(rng, lights, share) for _ in range(rng.randint(1, most))])


def pieces(rng, most):
    kinds = [rng.choice([grid, graph, wiring])(rng, max(2, most // 3)) for _ in range(2)]
    return apart([*kinds, kinds[0]], rng)


def apart(boards, rng=None):
    """The boards side by side, with their buttons shuffled if `rng` is given."""
    buttons, lights = [], 0
    for board in boards:
        buttons += [[lights + light for light in toggled] for toggled in board.toggles()]
        lights += board.light_count
    if rng and rng.random() < 0.5:
        rng.shuffle(buttons)
    return Board.wired(lights, buttons)


def boards(count, most, seed=0):
    """Boards of about `most` buttons at most, each with a random source of its own."""
    for index in range(count):
        rng = random.Random(f"{seed} {most} {index}")
        yield [grid, graph, wiring, pieces][index % 4](rng, most), rng


def wide(lights, buttons, seed, share=0.5):
    rng = random.Random(seed)
    return Board.wired(lights, [some(rng, lights, share) for _ in range(buttons)])


def in_short_calls(front, board, depth_first=False):
    """The algebra of large boards, with a front that must grow and kernels that must resume."""
    sweep = sweep_of(wires_of(board), depth_first=depth_first, wires_per_call=37)
    return front(board, replace(sweep, likely_width=0), bytes_per_call=20_000)


def expander(size, states=2):
    """A random wiring, which has no short front."""
    lights = np.random.default_rng(0).integers(size, size=4 * size)
    return board_of(Wires.joining(size, size, np.arange(4 * size) // 4, lights), states)


def masks(board):
    return [sum(1 << light - 1 for light in toggled) for toggled in board.toggles()]


def all_minima(board):
    """The minimum of every solvable puzzle, by breadth-first search."""
    moves, minima, layer, depth = set(masks(board)), {}, {0}, 0
    while layer:
        minima.update(dict.fromkeys(layer, depth))
        layer, depth = {old ^ move for old in layer for move in moves} - minima.keys(), depth + 1
    return {Cells.from_int(lights): count for lights, count in minima.items()}


def rank_of(vectors):
    pivots = {}
    for vector in vectors:
        while vector.bit_length() in pivots:
            vector ^= pivots[vector.bit_length()]
        if vector:
            pivots[vector.bit_length()] = vector
    return len(pivots)


def toggled_by(board, presses):
    each = masks(board)
    return Cells.from_int(reduce(xor, (each[button - 1] for button in presses), 0))
