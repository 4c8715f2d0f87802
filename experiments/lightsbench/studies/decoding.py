"""Many puzzles on the boards of colour codes, against the field's decoders. Use an idle machine."""

import importlib.util
import logging
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from lightsbench.studies.benchmarks.timing import Ratio
from lightsbench.studies.speed import write_ratios
from lightslab import Board, Cells, Puzzle, solve_many
from lightslab.algebra.cache import forget_boards
from lightslab.runtime.progress import showing_progress

Matrix = NDArray[np.uint8]
Decoder = Callable[[NDArray[np.bool_]], list[int]]  # from the lit lights to buttons, counted from 0

PUZZLES = {13: 1000, 17: 1000, 21: 1000, 25: 400, 31: 100}  # by distance
AT_MOST = {0.01: 3, 0.05: 1, 0.1: 1}  # of Tesseract's time, by the chance of each press
TARGETS_UP_TO = 21  # the distance
Z3_CHANCE, Z3_PUZZLES, Z3_AT_LEAST = 0.05, 100, 100


def main(out: Path) -> None:
    method = (
        "Wall-clock time a puzzle on one thread, with each side's setting up for the board. "
        "Every answer is replayed, and each of ours is proven."
    )
    write_ratios(list(measure()), out, "decoding", method)


def measure() -> Iterator[Ratio]:
    rows = [(distance, chance) for distance in PUZZLES for chance in AT_MOST]
    list(measure_row(13, Z3_CHANCE, 50, z3_count=1))  # which loads all that is needed
    with showing_progress("decoding") as meter:
        for index, (distance, chance) in enumerate(rows):
            meter.update(f"d = {distance}, {chance:.0%}", index / len(rows))
            yield from measure_row(distance, chance, PUZZLES[distance])


def measure_row(
    distance: int, chance: float, count: int, z3_count: int = Z3_PUZZLES
) -> Iterator[Ratio]:
    matrix, has_targets = colour_code(distance), distance <= TARGETS_UP_TO
    pressed = np.random.default_rng(distance).random((count, matrix.shape[1])) < chance
    lit = (pressed.astype(int) @ matrix.T % 2).astype(np.bool_)
    minima, ours = _proven_minima(matrix, lit)
    what = f"d = {distance}, {chance:.0%} pressed"

    if _is_installed("tesseract_decoder"):
        sizes, theirs = _decoded(lambda: _tesseract(matrix, chance), matrix, lit)
        target = AT_MOST[chance] if has_targets else None
        yield Ratio(f"{what}, {count:,} puzzles", ours, "Tesseract", theirs, "ms", at_most=target)
        if (sizes < minima).any():
            raise RuntimeError(f"Tesseract beats a proven minimum at {what}")
        fewest = int((sizes == minima).sum())
        yield Ratio(f"{what}: Tesseract's fewest presses", fewest, "ours", count, "answers")
    if has_targets and chance == Z3_CHANCE and _is_installed("mqt"):
        sizes, theirs = _decoded(lambda: _z3_decoder(matrix), matrix, lit[:z3_count])
        if any(size not in (least, np.inf) for size, least in zip(sizes, minima, strict=False)):
            raise RuntimeError(f"the Z3 decoder has other minima at {what}")
        what = f"{what}: the Z3 decoder, on the first {z3_count}"
        yield Ratio(what, theirs, "solve_many", ours, "ms", at_least=Z3_AT_LEAST)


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


def _is_installed(package: str) -> bool:
    if importlib.util.find_spec(package) is None:
        logging.getLogger("lightslab").warning(
            "%s is not installed, so its row is left out: install the speed extra.", package
        )
        return False
    return True
