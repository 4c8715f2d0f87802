"""The constructors of `Board`, against the definitions."""

import pickle
import random
from itertools import product

import networkx as nx
import pytest

from boards.kinds import NEIGHBOURHOODS, boards, some, toggled_by
from lightslab import Board, InputError, Puzzle, Rule, plot

REACHES = {
    "plus": lambda down, right: abs(down) + abs(right) <= 1,
    "neighbours": lambda down, right: abs(down) + abs(right) == 1,
    "diagonals": lambda down, right: abs(down) == abs(right) <= 1,
    "eight": lambda down, right: max(abs(down), abs(right)) <= 1,
    "row-column": lambda down, right: down == 0 or right == 0,
}
ODD_OFFSETS = [(0, 0), (1, 2), (-3, 0), (0, 7), (1, 2)]


@pytest.mark.parametrize("wrap", [False, True])
@pytest.mark.parametrize("name", [*NEIGHBOURHOODS, "offsets"])
def test_a_grid_toggles_what_its_neighbourhood_says(name, wrap):
    rng = random.Random(name)
    given = ODD_OFFSETS if name == "offsets" else name
    square = product(range(-7, 8), repeat=2)
    offsets = ODD_OFFSETS if name == "offsets" else [at for at in square if REACHES[name](*at)]
    for rows, cols, share in product(range(1, 6), range(1, 6), [0, 0.2]):
        missing, broken = some(rng, rows * cols, share), some(rng, rows * cols, share)
        number = {at: cell for cell, at in enumerate(product(range(rows), range(cols)), 1)}
        expected = []
        for (row, col), cell in number.items():
            reached = [(row + down, col + right) for down, right in offsets]
            if wrap:
                reached = [(r % rows, c % cols) for r, c in reached]
            lights = {number[at] for at in reached if at in number} - set(missing)
            expected.append([] if cell in missing + broken else sorted(lights))
        board = Board.grid(
            rows, cols, wrap=wrap, missing=missing, broken=broken, neighbourhood=given
        )
        assert board.toggles() == expected
        assert board.lights == set(number.values()) - set(missing)
        assert board.buttons == set(number.values()) - set(missing + broken)


@pytest.mark.parametrize("toggles_self", [False, True])
@pytest.mark.parametrize("directed", [False, True])
def test_a_graph_toggles_its_neighbours(directed, toggles_self):
    graph = nx.gnp_random_graph(12, 0.2, seed=3, directed=directed)
    graph = nx.relabel_nodes(graph, {node: f"n{node}" for node in graph})
    options = {"toggles_self": toggles_self}
    board = Board.graph(graph, **options)
    for node, toggled in zip(board.labels, board.toggles(), strict=True):
        expected = set(graph[node]) | ({node} if toggles_self else set())
        assert {board.labels[light - 1] for light in toggled} == expected
    assert board == Board.graph(list(graph.edges), nodes=graph.nodes, directed=directed, **options)


def test_repeated_edges_and_loops_toggle_once():
    assert Board.graph([(1, 3), (3, 1), (1, 1)]).toggles() == [[1, 3], [2], [1, 3]]
    assert Board.graph(nx.MultiGraph([(1, 2), (1, 2)])).toggles() == [[1, 2], [1, 2]]


def test_a_grid_graph_is_the_grid():
    assert Board.graph(nx.grid_2d_graph(3, 4)).toggles() == Board.grid(3, 4).toggles()


def test_free_wiring_keeps_its_buttons():
    board = Board.wired(5, [[4, 2, 4], [], [3]])
    assert board.toggles() == [[2, 4], [], [3]]
    assert (board.button_count, board.light_count, board.rank, board.nullity) == (3, 5, 2, 1)


def test_pressing_adds_up_the_buttons_on_any_board():
    for board, rng in boards(80, 90):
        presses = [button for button in board.buttons if rng.random() < 0.5]
        assert board.press(presses) == toggled_by(board, presses)
        copy = pickle.loads(pickle.dumps(board))
        assert (copy, hash(copy)) == (board, hash(board))


def test_missing_cells_and_broken_buttons_add_no_nullity():
    assert Board.grid(1, 3, missing=[2]).nullity == 0
    assert Board.grid(3, broken=[1, 5]).nullity == 0
    assert Board.grid(2, missing=range(1, 5)).nullity == 0


@pytest.mark.parametrize(
    "make",
    [
        lambda: Board.grid(3, missing=[10]),
        lambda: Board.grid(3, broken=[0]),
        lambda: Board.grid(3, neighbourhood="bishop"),
        lambda: Board.grid(3, neighbourhood=[(1, 2, 3)]),
        lambda: Board.wired(2, [[3]]),
        lambda: Board.wired(2, []),
        lambda: Board.graph([(1, 2, 3)]),
        lambda: Board.graph([(1, 5)], nodes=3),
        lambda: Board.graph([]),
    ],
)
def test_bad_wiring_is_refused(make):
    with pytest.raises(InputError):
        make()


def test_a_node_in_a_rule_is_drawn_as_text(tmp_path):
    board = Board.graph([("$a^$", "b")])  # as mathematics, this would raise
    plot(Puzzle(board, rules=[Rule(weights={1: 2}, at_most=2)]), tmp_path / "rule.svg")
    assert "2 x($a^$)" in (tmp_path / "rule.svg").read_text(encoding="utf-8")
