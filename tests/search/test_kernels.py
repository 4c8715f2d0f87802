"""The compiled pieces, each against a plain version."""

import numpy as np
import pytest

from lightslab import Board, Puzzle, Task
from lightslab.algebra import algebra_of
from lightslab.runtime.workers import Workers
from lightslab.search.cost_model import CostModel
from lightslab.search.exact.split.classes import CLASSES
from lightslab.search.exact.split.tails import Tail
from lightslab.search.exact.transform import signatures, walsh


def by_definition(numbers, weights, rank):
    odd = np.bitwise_count(np.arange(1 << rank)[:, None] & numbers) & 1
    return np.where(odd, -weights, weights).sum(axis=1)


def random_table(rank, largest_weight, count=40):
    random = np.random.default_rng([rank, largest_weight])
    numbers = random.integers(0, 1 << rank, count)
    return numbers, random.integers(-largest_weight, largest_weight + 1, count)


def as_dict(batches):
    pairs = [
        pair for batch, _ in batches for pair in zip(*(x.tolist() for x in batch), strict=True)
    ]
    assert len(pairs) == len(dict(pairs)), "an entry came twice"
    return dict(pairs)


@pytest.fixture
def workers():
    with Workers(Task(threads=2)) as workers:
        yield workers


@pytest.mark.parametrize("rank", [0, 1, 5, 11, 15])
@pytest.mark.parametrize("largest_weight", [9, 800, 2**47])
def test_plain_transform_meets_the_definition(rank, largest_weight):
    table = random_table(rank, largest_weight)
    assert (walsh.transform(*table, rank) == by_definition(*table, rank)).all()


@pytest.mark.parametrize("largest_weight", [1, 800, 10_000_000, 2**47])
@pytest.mark.parametrize("rank", [4, 9, 12, 13, 15, 17, 18])
def test_blocks_list_exactly_the_entries_above_the_floor(rank, largest_weight, workers):
    model = CostModel(spare_entries=10, blocks_per_call=3)
    table = random_table(rank, largest_weight)
    scores = walsh.transform(*table, rank)
    for floor in (-(10**17), int(np.quantile(scores, 0.9)), int(scores.max()) - 1, 10**17):
        found = as_dict(walsh.ScoreTable(*table, rank, model=model).above(floor.__int__, workers))
        wanted = np.flatnonzero(scores > floor)
        assert found == dict(zip(wanted.tolist(), scores[wanted].tolist(), strict=True))


@pytest.mark.parametrize("total", [32_765, 32_766, 32_767, 32_768, 2**31 - 2, 2**31, 2**53])
@pytest.mark.parametrize("sign", [1, -1])
def test_weights_at_the_edge_of_a_lane(total, sign, workers):
    table = np.array([0b11, 0b1_0000_0001]), sign * np.array([total - 1, 1])
    found = as_dict(walsh.ScoreTable(*table, 9).above(lambda: -(10**17), workers))
    assert found == dict(enumerate(by_definition(*table, 9).tolist()))


@pytest.mark.parametrize("count", [0, 1, 3, 200], ids="{} signatures".format)
@pytest.mark.parametrize("size", [1, 50, 10_000])
def test_a_tail_is_bounded_and_loses_nothing(size, count, workers):
    table = random_table(11, 3, count)
    scores = by_definition(*table, 11)
    tail = Tail(walsh.ScoreTable(*table, 11, model=CostModel(blocks_per_call=1)), size, workers)
    assert len(tail.stored.scores) < 2 * size
    assert tail.top == scores.max()
    for floor in range(int(scores.min()) - 1, int(scores.max()) + 1, 17):
        stored = tail.stored.pick(tail.stored.scores > floor)
        runs = [(stored, 0), *tail.rest_above(floor.__int__, 100, workers)]
        assert as_dict(runs) == {i: s for i, s in enumerate(scores.tolist()) if s > floor}
        assert all((np.diff(run.scores) <= 0).all() for run, _ in runs)


@pytest.mark.parametrize("shape", [(9, 9), (11, 11), (23, 23), (11, 17), (16, 16), (7, 11)])
def test_every_pairing_reaches_every_choice(shape):
    found = signatures.signatures_of(Board.grid(*shape))
    classes = found.parity_classes
    for a in CLASSES:
        for b in set(CLASSES) - {a}:
            reached = {0}
            for basis in classes.pairing(a, b):
                for choice in basis.choices.columns:
                    reached |= {each ^ choice for each in reached}
            assert len(reached) == 2**found.nullity


@pytest.mark.parametrize("shape", [(14, 14), (29, 29), (24, 134), (131, 5), (4, 4), (92, 92)])
def test_a_tile_scores_every_choice_as_the_whole_grid_does(shape):
    board = Board.grid(*shape)
    found = signatures.signatures_of(board, CostModel(tiled_from_cells=0))
    presses = algebra_of(board).solution(Puzzle.random(board, seed=1).changes)
    scores = walsh.transform(found.numbers(), found.weights(presses), board.nullity)
    for choice in np.random.default_rng(0).integers(1, len(scores), 20).tolist():
        pattern = found.pattern(choice)
        assert pattern
        assert not board.press(pattern)
        assert 2 * (len(presses) - len(presses ^ pattern)) == scores[choice] - scores[0]
