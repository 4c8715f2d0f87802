"""The split's plan itself. A gap in it seldom shows in a minimum, which other pieces find too."""

import numpy as np
import pytest

from lightslab import Board, Puzzle, Task
from lightslab.runtime.checkpoint import NO_SECTION, Checkpoint, CheckpointSection
from lightslab.runtime.workers import Workers
from lightslab.search.cost_model import CostModel
from lightslab.search.exact.split import split
from lightslab.search.exact.split.pairs import BestScore
from lightslab.search.exact.transform import walsh
from lightslab.search.exact.transform.signatures import signatures_of
from search.simpler import WatchedWorkers, as_if_long, first_solution

BOARD = Board.grid(39)
PUZZLES = [Puzzle.all_on(BOARD), Puzzle.random(BOARD, 1), Puzzle.random(BOARD, 2)]


class FindingNothing(WatchedWorkers):
    def search(self, tables, piece, best, most_ties):
        return BestScore(best)


class StoppingAfterOne(FindingNothing):
    def count(self, work):
        raise KeyboardInterrupt


def weighted(puzzle):
    signatures = signatures_of(puzzle.board)
    return signatures, signatures.weights(first_solution(puzzle))


def carry_out(puzzle, best, model, workers, section=NO_SECTION):
    """Gives the pieces that were handed out."""
    with workers:
        assert not list(split.Split(*weighted(puzzle), workers, section, model).improvements(best))
    return workers.handed_out


@pytest.mark.parametrize("puzzle", PUZZLES)
def test_a_pieces_probes_catch_all_that_could_win(puzzle):
    signatures, weights = weighted(puzzle)
    parts = [signatures.parity_classes.parity_class(each) for each in range(4)]
    class_scores = [
        walsh.transform(each.signatures, weights[each.members], each.rank) for each in parts
    ]
    pieces = []
    for best in (230, 251, 260, 301, 330):
        pieces += carry_out(puzzle, best, as_if_long(probed=400), FindingNothing())
    assert {len(piece.probes) for _, piece, _ in pieces} >= {1, 2}

    for tables, piece, best in (each for each in pieces if each[1].probes):
        scored, floors = tables.scored, dict(piece.probes)
        leader, runner_up = (
            int(scored[which].entries(entries).scores[0]) - scored[which].offset
            for which, entries in ((piece.first, piece.leaders), (piece.second, piece.runners_up))
        )
        others = set(range(4)) - {piece.first, piece.second}
        uncaught = [floors.get(each, min(runner_up, scored[each].top)) for each in others]
        assert leader + runner_up + sum(uncaught) <= best
        for which, floor in piece.probes:
            above = np.flatnonzero(class_scores[which] > floor + scored[which].offset)
            assert np.isin(above, scored[which].wanted().entries.indices).all()


def test_a_search_that_resumes_after_every_piece_leaves_none_out(tmp_path):
    model = CostModel(words_per_call=5000, split_piece_seconds=(1e-9, 1e-9))
    puzzle = PUZZLES[1]
    uninterrupted = [piece for _, piece, _ in carry_out(puzzle, 270, model, FindingNothing())]
    assert any(piece.leaders.start for piece in uninterrupted), "some leaders take several pieces"

    section = CheckpointSection(Checkpoint(tmp_path / "proof", puzzle), "search")
    with Workers(Task()) as workers:
        split.Split(*weighted(puzzle), workers, section, model)  # which keeps the tails
    resumed = []
    for _ in uninterrupted:
        with pytest.raises(KeyboardInterrupt):
            carry_out(puzzle, 270, model, workers := StoppingAfterOne(), section)
        resumed += workers.handed_out
    resumed += carry_out(puzzle, 270, model, FindingNothing(), section)
    assert {repr(piece) for _, piece, _ in resumed} == set(map(repr, uninterrupted))
