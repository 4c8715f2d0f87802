"""The split's plan itself. A gap in it seldom shows in a minimum, which other pieces find too."""

import numpy as np
import pytest

from lightslab import Board, Puzzle, Task
from lightslab.runtime.checkpoint import NO_SECTION, Checkpoint, CheckpointSection
from lightslab.runtime.workers import Workers
from lightslab.search.cost_model import CostModel
from lightslab.search.exact.split import split
from lightslab.search.exact.split.pairs import BestScore
from lightslab.search.exact.split.pieces import SplitTables
from lightslab.search.exact.transform import walsh
from lightslab.search.exact.transform.signatures import signatures_of
from search.simpler import as_if_long, first_solution

BOARD = Board.grid(39)
PUZZLES = [Puzzle.all_on(BOARD), Puzzle.random(BOARD, 1), Puzzle.random(BOARD, 2)]


@pytest.fixture
def pieces(monkeypatch):
    """Those that are handed out, each with its tables. None of them finds anything."""
    handed_out = []

    def search(tables, piece):
        handed_out.append((tables, piece))
        return BestScore(piece.best)

    monkeypatch.setattr(SplitTables, "search", search)
    return handed_out


def weighted(puzzle):
    signatures = signatures_of(puzzle.board)
    return signatures, signatures.weights(first_solution(puzzle))


def carry_out(puzzle, best, model, section=NO_SECTION):
    with Workers(Task()) as workers:
        assert not list(split.Split(*weighted(puzzle), workers, section, model).improvements(best))


@pytest.mark.parametrize("puzzle", PUZZLES)
def test_a_pieces_probes_catch_all_that_could_win(puzzle, pieces):
    signatures, weights = weighted(puzzle)
    parts = [signatures.parity_classes.parity_class(each) for each in range(4)]
    class_scores = [
        walsh.transform(each.signatures, weights[each.members], each.rank) for each in parts
    ]
    for best in (230, 251, 260, 301, 330):
        carry_out(puzzle, best, as_if_long(probed=400))
    assert {len(piece.probes) for _, piece in pieces} >= {1, 2}

    for tables, piece in (each for each in pieces if each[1].probes):
        scored, floors = tables.scored, dict(piece.probes)
        leader, runner_up = (
            int(tables.entries(which, entries).scores[0]) - scored[which].offset
            for which, entries in ((piece.first, piece.leaders), (piece.second, piece.runners_up))
        )
        others = set(range(4)) - {piece.first, piece.second}
        uncaught = [floors.get(each, min(runner_up, scored[each].top)) for each in others]
        assert leader + runner_up + sum(uncaught) <= piece.best
        for which, floor in piece.probes:
            above = np.flatnonzero(class_scores[which] > floor + scored[which].offset)
            wanted = tables.wanted(which).entries.indices
            assert np.isin(above, wanted).all()


def test_a_search_that_resumes_after_every_piece_leaves_none_out(pieces, tmp_path, monkeypatch):
    model = CostModel(words_per_call=5000, split_piece_seconds=(1e-9, 1e-9))
    puzzle = PUZZLES[1]

    def described():
        return {repr(piece) for _, piece in pieces}

    carry_out(puzzle, 270, model)
    uninterrupted = described()
    assert any(piece.leaders.start for _, piece in pieces), "some leaders take several pieces"
    pieces.clear()

    def interrupt(*_):
        raise KeyboardInterrupt

    section = CheckpointSection(Checkpoint(tmp_path / "proof", puzzle), "search")
    with Workers(Task()) as workers:
        split.Split(*weighted(puzzle), workers, section, model)
    # With no pieces drawn ahead, a stage runs only the one that it records.
    monkeypatch.setattr(Workers, "in_order", lambda _, calls: (call() for call in calls))
    monkeypatch.setattr(Workers, "count", interrupt)
    for _ in uninterrupted:
        with pytest.raises(KeyboardInterrupt):
            carry_out(puzzle, 270, model, section)
    carry_out(puzzle, 270, model, section)
    assert described() == uninterrupted
