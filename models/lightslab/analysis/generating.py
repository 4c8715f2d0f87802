"""Make distinct puzzles: solvable ones, ones with a given minimum, or unsolvable ones."""

from __future__ import annotations

import hashlib
import itertools
import sys
import time
from collections.abc import Iterable, Iterator
from itertools import chain, islice

import numpy as np

from lightslab import bits
from lightslab.algebra import algebra_of
from lightslab.analysis.given_minimum import TooFew, Unfilled, refuse_past, with_minimum
from lightslab.analysis.minimal import Random
from lightslab.analysis.solutions import ways_by_cost
from lightslab.analysis.structure import Analysis, analyze, check_board, start_for
from lightslab.board import Board
from lightslab.cells import Cells, check_cell_count, from_words, to_words
from lightslab.counts import Counts, Pattern
from lightslab.errors import InputError, seconds_or_none, whole_number
from lightslab.puzzle import Puzzle, random_pattern
from lightslab.runtime.deadline import check_deadline, running
from lightslab.runtime.task import OutOfTime, Task, available_cores
from lightslab.solving.reductions import Reduction

PATIENCE_SECONDS = 20.0  # with no time limit, the longest wait for one more puzzle


def generate(
    board: Board,
    count: int = 1,
    *,
    minimum: int | range | None = None,
    solvable: bool = True,
    unique: bool = False,
    seed: int | None = None,
    time_limit: float | None = None,
) -> Iterator[Puzzle]:
    """`count` distinct puzzles, each a start to turn off, made as they are read.

    With `minimum`, each needs exactly that many presses; a range is spread evenly over the puzzles,
    the easiest first. With `unique`, each has just one solution of the fewest presses.

    A request that is known to be impossible raises `InputError`. `Unfilled` is raised at the time
    limit or, with none, once `PATIENCE_SECONDS` bring no new puzzle.
    """
    check_board(board)
    check_cell_count(max(board.button_count, board.light_count), board.states)
    count = whole_number(count, "the count", 1)
    random = np.random.default_rng(None if seed is None else whole_number(seed, "the seed", 0))
    seconds = seconds_or_none(time_limit)
    limit = PATIENCE_SECONDS if seconds is None else seconds
    task = Task(time_limit=limit, threads=available_cores())
    if minimum is not None and solvable:
        starts = _with_minima(board, count, _as_range(minimum), unique, random, task)
    elif solvable:
        starts = _solvable(board, count, random, sifted=unique)
        starts = _unique(board, starts, count, "puzzles", task) if unique else starts
    elif minimum is None and not unique:
        starts = _unsolvable(board, count, random)
    else:
        lacking = "cheapest solution" if minimum is None else "minimum"
        raise InputError(f"an unsolvable puzzle has no {lacking}: ask for one or the other")
    puzzles = _puzzles(board, islice(starts, count), count, task, patient=seconds is None)
    return chain([next(puzzles)], puzzles)  # so that a refusal comes with the call


def _as_range(minimum: int | range) -> range:
    if not isinstance(minimum, range):
        minimum = whole_number(minimum, "the minimum", 0)
        return range(minimum, minimum + 1)
    if not minimum or minimum.step < 0 or minimum.start < 0:
        raise InputError(f"the minima must ascend from 0 or more, unlike {minimum}")
    return minimum


def _puzzles(
    board: Board, starts: Iterator[Pattern], count: int, task: Task, *, patient: bool
) -> Iterator[Puzzle]:
    for made in range(count):
        if patient:
            task.started = time.monotonic()
        try:
            with running(task):
                start = next(starts)
        except OutOfTime:
            raise Unfilled(
                f"found only {made:,} of {count:,} puzzles in time: "
                "allow more time, or ask for fewer or easier ones"
            ) from None
        yield Puzzle(board, start=start)


def _distinct(starts: Iterable[Pattern]) -> Iterator[Pattern]:
    seen: set[bytes] = set()  # digests, since the patterns may be large
    check_deadline()
    for start in starts:
        size = start.highest
        content = to_words(start, size) if isinstance(start, Cells) else start.to_array(size)
        key = hashlib.blake2b(content.data, digest_size=16).digest()
        if key not in seen:
            seen.add(key)
            yield start
        check_deadline()


def _unique(
    board: Board, starts: Iterator[Pattern], count: int, what: str, task: Task
) -> Iterator[Pattern]:
    """The starts with one cheapest solution. If they end, the board has no others."""
    found = 0
    for start in starts:
        if sum(ways_by_cost(Reduction(Puzzle(board, start=start)), task).values()) == 1:
            found += 1
            yield start
    refuse_past(count, found, f"{what} with one cheapest solution")


def _with_minima(
    board: Board, count: int, minima: range, unique: bool, random: Random, task: Task
) -> Iterator[Pattern]:
    """Where a minimum has fewer puzzles than its share, the harder ones make up for it."""

    def starts(minimum: int, share: int) -> Iterator[Pattern]:
        presses = with_minimum(board, share, minimum, random, task, sifted=unique)
        found = _distinct(start_for(board, each) for each in presses)
        what = f"puzzles of minimum {minimum:,}"
        return islice(_unique(board, found, share, what, task) if unique else found, share)

    if minima[0] != minima[-1]:  # refuse an impossible end before any puzzle is given
        next(starts(minima[-1], 1))
    kinds = min(count, len(minima))
    for kind in range(kinds):
        minimum = minima[kind * (len(minima) - 1) // max(1, kinds - 1)]
        share, made = -(-count // (kinds - kind)), 0
        while made < share:
            try:
                for start in starts(minimum, share):
                    made += 1
                    yield start
            except TooFew as refusal:  # before any puzzle, or once all the unique ones are given
                if kind == kinds - 1:
                    raise
                share = refusal.available
        count -= share


def _solvable(board: Board, count: int, random: Random, *, sifted: bool) -> Iterator[Pattern]:
    """If they are to be `sifted`, the stream ends when the board has no more."""
    available = None
    if (count > 1 or sifted) and board.rank < 64:  # one puzzle spares a large board its algebra
        available = min(_solvable_count(analyze(board)), sys.maxsize)
        refuse_past(count, available, "solvable puzzles")
    starts = map(board.press, _draws(board.buttons, board.states, random))
    yield from islice(_distinct(starts), available)


def _unsolvable(board: Board, count: int, random: Random) -> Iterator[Pattern]:
    starts = _unsolvable_among(board, _draws(board.lights, board.states, random))
    facts = analyze(board)
    if facts.lights <= count.bit_length() + 1:  # at least half of all puzzles are unsolvable
        available = facts.states**facts.lights - _solvable_count(facts)
        refuse_past(count, available, "unsolvable puzzles")
    yield from _distinct(starts)


def _solvable_count(facts: Analysis) -> int:
    return int(facts.states**facts.buttons // facts.solutions_per_puzzle)


def _draws(cells: Cells, states: int, random: Random) -> Iterator[Pattern]:
    """Endless uniform patterns on these cells."""
    size = cells.highest
    while True:
        if states == 2:
            coins = np.frombuffer(random.bytes(8 * bits.words_for(size)), np.uint64)
            yield from_words(coins) & cells
        else:
            digits = random.integers(states, size=size, dtype=np.uint8)
            yield Counts.from_array(digits * cells.to_array(size))


def has_unsolvable_puzzles(board: Board) -> bool:
    return not analyze(board).all_solvable


def _unsolvable_among(board: Board, draws: Iterable[Pattern]) -> Iterator[Pattern]:
    """The lights that no presses make. Of uniform draws, that is at least half."""
    if not has_unsolvable_puzzles(board):
        raise InputError("every puzzle on this board is solvable: use another board")
    return (lights for lights in draws if algebra_of(board).solution(lights) is None)


def unsolvable_puzzle(board: Board, seed: int) -> Puzzle:
    """Uniform over the unsolvable puzzles. A seed gives the same puzzle in every release."""
    draws = (
        random_pattern(board, board.light_count, f"lights {seed} {each}")
        for each in itertools.count()
    )
    return Puzzle(board, next(_unsolvable_among(board, draws)))
