"""Many puzzles on the boards of colour codes, against the field's decoders. Use an idle machine."""

import time
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from lightsbench.studies.benchmarks.timing import Ratio, is_installed, write_ratios
from lightslab import Board, Cells, Puzzle, solve_many
from lightslab.algebra.cache import forget_boards
from lightslab.runtime.progress import showing_progress

Matrix = NDArray[np.uint8]
Decoder = Callable[[NDArray[np.bool_]], list[int]]  # from the lit lights to buttons, counted from 0

PUZZLES = {13: 1000, 17: 1000, 21: 1000, 25: 400, 31: 100}  # by distance
CHANCES = [0.01, 0.05, 0.1]  # that a button is pressed
Z3_CHANCE, Z3_PUZZLES, Z3_UP_TO_DISTANCE = 0.05, 100, 21


def main(out: Path) -> None:
    list(measure_row(13, Z3_CHANCE, 50, z3_count=1))  # which loads all that is needed
    measured = {}
    with showing_progress("decoding") as meter:
        for distance, count in PUZZLES.items():
            meter.update(topic := f"Distance {distance}, {count:,} puzzles a row")
            rows = (measure_row(distance, chance, count) for chance in CHANCES)
            measured[topic] = list(chain.from_iterable(rows))
    method = "Wall-clock time a puzzle on one thread, with each side's setting up for the board."
    write_ratios(measured, out / "decoding", method)


def measure_row(
    distance: int, chance: float, count: int, z3_count: int = Z3_PUZZLES
) -> Iterator[Ratio]:
    matrix = colour_code(distance)
    pressed = np.random.default_rng(distance).random((count, matrix.shape[1])) < chance
    lit = (pressed.astype(int) @ matrix.T % 2).astype(np.bool_)
    minima, ours = _proven_minima(matrix, lit)
    what = f"{chance:.0%} pressed"

    if is_installed("tesseract_decoder"):
        sizes, theirs = _decoded(lambda: _tesseract(matrix, chance), matrix, lit)
        if (sizes < minima).any():
            raise RuntimeError(f"Tesseract beats a proven minimum at {what}")
        peer = f"Tesseract, with {(sizes == minima).mean():.1%} of its answers minimal"
        yield Ratio(what, ours, peer, theirs, "ms")
    if distance <= Z3_UP_TO_DISTANCE and chance == Z3_CHANCE and is_installed("mqt"):
        sizes, theirs = _decoded(lambda: _z3_decoder(matrix), matrix, lit[:z3_count])
        if any(size not in (least, np.inf) for size, least in zip(sizes, minima, strict=False)):
            raise RuntimeError(f"the Z3 decoder has other minima at {what}")
        yield Ratio(what, ours, f"the Z3 decoder, on the first {z3_count}", theirs, "ms")


def colour_code(distance: int) -> Matrix:
    """The triangular code on hexagons, with a row for each light and a column for each button."""
    side = 3 * (distance - 1) // 2
    points = np.array([(i, j) for i in range(side + 1) for j in range(side + 1 - i)])
    is_light = (points[:, 0] - points[:, 1]) % 3 == 1
    i, j = (points[is_light, None] - points[~is_light]).transpose(2, 0, 1)
    is_neighbour: NDArray[np.bool_] = abs(i) + abs(j) + abs(i + j) == 2
    return is_neighbour.astype(np.uint8)


def _proven_minima(matrix: Matrix, lit: NDArray[np.bool_]) -> tuple[NDArray[np.int64], float]:
    """The minima, and the milliseconds of each, from the same arrays that a decoder is given."""
    forget_boards()
    started = time.perf_counter()
    board = Board.from_matrix(matrix)
    results = solve_many((Puzzle(board, Cells.from_flags(each)) for each in lit), threads=1)
    milliseconds = 1000 * (time.perf_counter() - started) / len(lit)
    if any(result.status != "optimal" for result in results):
        raise RuntimeError("an answer is not proven: its time means nothing")
    return np.array([result.count for result in results]), milliseconds


def _decoded(
    build: Callable[[], Decoder], matrix: Matrix, lit: NDArray[np.bool_]
) -> tuple[NDArray[np.float64], float]:
    """The size of each answer, which is infinite if it is no solution, and its milliseconds."""
    started = time.perf_counter()
    answers = list(map(build(), lit))
    milliseconds = 1000 * (time.perf_counter() - started) / len(lit)
    toggled = np.array([matrix[:, buttons].sum(axis=1) % 2 for buttons in answers])
    return np.where((toggled == lit).all(axis=1), list(map(len, answers)), np.inf), milliseconds


def _tesseract(matrix: Matrix, chance: float) -> Decoder:
    import stim
    from tesseract_decoder import tesseract

    errors = (" ".join(f"D{light}" for light in np.flatnonzero(lights)) for lights in matrix.T)
    model = stim.DetectorErrorModel("\n".join(f"error({chance}) {each}" for each in errors))
    decode: Decoder = tesseract.TesseractConfig(dem=model).compile_decoder().decode_to_errors
    return decode


def _z3_decoder(matrix: Matrix) -> Decoder:
    from mqt.qecc.cc_decoder.decoder import LightsOut

    by_light, by_button = (
        {index: np.flatnonzero(each).tolist() for index, each in enumerate(rows)}
        for rows in (matrix, matrix.T)
    )
    problem = LightsOut(by_light, by_button)
    problem.preconstruct_z3_instance()
    return lambda lit: np.flatnonzero(problem.solve(lit.tolist())[0]).tolist()
