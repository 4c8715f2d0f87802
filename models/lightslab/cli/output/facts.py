"""What `lights analyze` finds, as lines of text and as the fields of JSON."""

from __future__ import annotations

import json
import math
from collections import Counter
from collections.abc import Iterator

import numpy as np

from lightslab.analysis import Analysis, Hardest
from lightslab.board import Board, options_of
from lightslab.cli.input.notation import Notation
from lightslab.counts import Pattern
from lightslab.formats.writing import one_line
from lightslab.puzzle import Puzzle

SHOWN_PUZZLE_BUTTONS = 1000 * 1000
_WRITTEN_OUT_BITS = 40  # a larger number is left as powers
_LINE_WIDTH = 100

Powers = Counter[int]  # a number too large to write out, as the exponent of each of its primes


def fact_lines(facts: Analysis, shown: list[Pattern], notation: Notation) -> list[str]:
    solutions, puzzles_per_solvable = _counts(facts)
    rows = {
        "buttons": f"{facts.buttons:,}",
        "lights": f"{facts.lights:,}",
        **({"states": f"{facts.states}"} if "states" in options_of(notation.board) else {}),
        "rank": f"{facts.rank:,}",
        "nullity": f"{facts.nullity:,}",
        "solutions per puzzle": _written(solutions),
        "solvable puzzles": f"1 in {_written(puzzles_per_solvable)}"
        if puzzles_per_solvable
        else "all",
    }
    return [*table_lines(rows), *_pattern_lines(shown, facts.nullity, notation)]


def fact_fields(facts: Analysis, shown: list[Pattern], notation: Notation) -> dict[str, object]:
    solutions, puzzles_per_solvable = _counts(facts)
    fields: dict[str, object] = {
        "buttons": facts.buttons,
        "lights": facts.lights,
        "rank": facts.rank,
        "nullity": facts.nullity,
        "log2_solutions_per_puzzle": _log2(solutions),
        "log2_solvable_share": -_log2(puzzles_per_solvable),
        "quiet_patterns": [_json_value(pattern, "button", notation) for pattern in shown],
    }
    if "states" in options_of(notation.board):
        is_small = _log2(solutions) <= _WRITTEN_OUT_BITS
        fields["states"] = facts.states
        fields["solutions_per_puzzle"] = facts.solutions_per_puzzle if is_small else None
    return fields


def hardest_lines(best: Hardest, puzzle: Puzzle, notation: Notation) -> list[str]:
    bounds = f"at least {best.minimum:,}, at most {best.upper_bound:,}"
    rows = {"largest minimum": f"{best.minimum:,}" if best.exact else bounds}
    if best.board.button_count <= SHOWN_PUZZLE_BUTTONS:
        # A machine line counts cells by position, which would not match presses that go by name.
        by_name = notation.names is not None
        text = "".join(notation.state_pieces(puzzle.changes)) if by_name else one_line(puzzle)
        rows["hardest puzzle" if best.exact else "hardest puzzle found"] = text
        rows["its fewest presses"] = notation.text(best.presses, "button")
    return table_lines(rows)


def hardest_fields(best: Hardest, puzzle: Puzzle, notation: Notation) -> dict[str, object]:
    is_small = best.board.button_count <= SHOWN_PUZZLE_BUTTONS
    return {
        "minimum": best.minimum,
        "upper_bound": best.upper_bound,
        "exact": best.exact,
        "limit": best.limit,
        "puzzle": one_line(puzzle) if is_small else None,
        "presses": _json_value(best.presses, "button", notation) if is_small else None,
    }


def _json_value(cells: Pattern, what: str, notation: Notation) -> object:
    return json.loads("".join(notation.json_pieces(cells, what)))


def table_lines(rows: dict[str, str]) -> list[str]:
    return [f"{name:<22}{value}" for name, value in rows.items()]


def _counts(facts: Analysis) -> tuple[Powers, Powers]:
    """The solutions of a solvable puzzle, and the puzzles for each one that is solvable."""
    solutions = _powers(facts.states, facts.nullity - len(facts.short_orders))
    for order in facts.short_orders:
        solutions += _powers(order, 1)
    all_puzzles = _powers(facts.states, facts.lights)
    solvable = _powers(facts.states, facts.buttons) - solutions
    return solutions, all_puzzles - solvable


def _powers(base: int, exponent: int) -> Powers:
    powers: Powers = Counter()
    for factor in range(2, base + 1):
        while base % factor == 0:
            base //= factor
            powers[factor] += exponent
    return +powers  # without the exponents that are 0


def _log2(powers: Powers) -> float:
    """An int for a power of two."""
    return sum(count * (1 if prime == 2 else math.log2(prime)) for prime, count in powers.items())


def _written(powers: Powers) -> str:
    if _log2(powers) <= _WRITTEN_OUT_BITS:
        return f"{math.prod(prime**count for prime, count in powers.items()):,}"
    return " × ".join(f"{prime}^{count}" for prime, count in sorted(powers.items()))


def _pattern_lines(shown: list[Pattern], nullity: int, notation: Notation) -> list[str]:
    if not nullity:
        return table_lines({"quiet patterns": "none"})
    basis = f"sums of {nullity:,} basic pattern{'s' if nullity > 1 else ''}"
    if len(shown) < nullity:
        basis += f" ({len(shown):,} shown; --patterns N shows more)"
    heading, board = table_lines({"quiet patterns": basis}), notation.board
    if board.shape is None:
        return [*heading, *(notation.text(pattern, "button") for pattern in shown)]
    return [*heading, *_side_by_side([_drawing(board, board.shape, each) for each in shown])]


def _side_by_side(drawings: list[list[str]]) -> Iterator[str]:
    width = len(drawings[0][0]) if drawings else 0
    abreast = max(1, _LINE_WIDTH // (width + 2))
    for first in range(0, len(drawings), abreast):
        yield ""
        yield from map("  ".join, zip(*drawings[first : first + abreast], strict=True))


def _drawing(board: Board, shape: tuple[int, int], presses: Pattern) -> list[str]:
    """A row of text for each row of the board: `#` or how often a button is pressed."""
    symbols = [".", "#"] if board.states == 2 else [".", *map(str, range(1, board.states))]
    width = 1 if board.states <= 10 else 1 + len(symbols[-1])
    marks = np.array([symbol.rjust(width) for symbol in symbols], "S")
    cells = marks[presses.to_array(board.button_count)]
    cells[board.missing.to_flags(board.button_count)] = b"_".rjust(width)
    return [row.tobytes().decode() for row in cells.reshape(shape)]
