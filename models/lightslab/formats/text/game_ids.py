"""One-line puzzles that carry their own wiring: Flip's game ids, and machine lines."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from lightslab.board import Board, board_of, wires_of
from lightslab.counts import Digits
from lightslab.errors import InputError, TooLarge, quoted
from lightslab.formats.levels import Drawing
from lightslab.formats.source import Line
from lightslab.formats.text.drawings import drawing_of
from lightslab.formats.text.marks import Legend
from lightslab.formats.text.splitting import rows_of
from lightslab.wires import Wires

MAX_FLIP_CELLS = 10_000

_FLIP = re.compile(
    r"(?:\S*\.html#|game id:\s*)?(?P<cols>\d{1,9})(?:x(?P<rows>\d{1,9}))?[cr]?\s*"
    r"(?::\s*(?P<matrix>[0-9a-z]+)[,;\s]\s*(?P<lights>\w*)|#\d+)",
    re.IGNORECASE,
)
_HEX = re.compile("[0-9a-fA-F]+")
_MACHINE = re.compile(r"\[[^\[\](){}]*+\]\s*+[({]\s*+[-\d)]")
_BUTTON = re.compile(r"\((?:[\s,;]|[0-9]{1,18}+(?![0-9]))*+\)[\s,;]*+")
_BRACES = re.compile(r"(\{[^{}]*+\})?")


def is_game_id(text: str) -> bool:
    if not (flip := _FLIP.fullmatch(text)):
        return _MACHINE.match(text) is not None
    digits = f"{flip['matrix']}{flip['lights']}"
    if flip["rows"]:  # `3x3: easy level` is a title
        return bool(not flip["matrix"] or re.search(r"\d", digits) or _HEX.fullmatch(digits))
    # A square may give one side only. Then nothing but its length tells it from a numbered row.
    is_whole = len(flip["matrix"] or "") == -(-(int(flip["cols"]) ** 4) // 4)
    return is_whole and bool(_HEX.fullmatch(digits)) and "," in text


def parse_game_id(line: Line, states: int) -> Drawing:
    flip = _FLIP.fullmatch(line.text)
    return _flip(flip, states) if flip else _machine(line, states)


def _flip(flip: re.Match[str], states: int) -> Drawing:
    """`WIDTHxHEIGHT:MATRIX,LIGHTS`, from Simon Tatham's Flip. The lights are the start."""
    if flip["matrix"] is None:
        raise InputError("this is a random seed of Flip: give the game id, which has a colon")
    rows, cols = shape = int(flip["rows"] or flip["cols"]), int(flip["cols"])
    size = rows * cols
    if not 0 < size <= MAX_FLIP_CELLS:
        raise TooLarge(f"a Flip id may have 1 to {MAX_FLIP_CELLS:,} cells, not {size:,}")
    toggles = _bits(flip["matrix"], size * size, "matrix").reshape(size, size)
    board = Board.from_matrix(toggles.T, states=states, shape=shape)
    if wires_of(board) == wires_of(grid := Board.grid(rows, cols, states=states)):
        board = grid
    return Drawing(_bits(flip["lights"], size, "list of lights").reshape(shape), board=board)


def _bits(digits: str, count: int, what: str) -> Digits:
    needed = -(-count // 4)
    if len(digits) != needed or not _HEX.fullmatch(digits):
        raise InputError(
            f"the {what} of this Flip id must be {needed} hex digits, not {quoted(digits)} "
            f"({len(digits)}): copy the whole id"
        )
    flags = np.unpackbits(np.frombuffer(bytes.fromhex(digits + "0" * (needed % 2)), np.uint8))
    if flags[count:].any():
        raise InputError(f"the {what} of this Flip id runs past its size: copy the id again")
    return flags[:count]


def _machine(line: Line, states: int) -> Drawing:
    """`[.#] (0,1) (1) {3,4}`: the target, then each button's lights, counted from 0."""
    drawn, _, rest = line.text[1:].partition("]")
    if not re.fullmatch(r"[\s#.?]*|[\s\d,?]*|\d+\.0", drawn):
        raise InputError(f"the target {quoted(drawn)} must be made of # for lit and . for dark")
    legend = Legend(states=states, elsewhere=frozenset("."))
    target = drawing_of(rows_of([Line(line.number, "".join(drawn.split()))], legend), legend)
    count, rest = target.states.size, rest.strip()
    buttons, position = [], 0
    while button := _BUTTON.match(rest, position):
        buttons.append([int(light) + 1 for light in re.findall("[0-9]+", button[0])])
        position = button.end()
    if not buttons or not _BRACES.fullmatch(rest, position):
        raise InputError(f"expected a button's lights, such as (0,2), at {quoted(rest[position:])}")
    if (highest := max((light for lights in buttons for light in lights), default=0)) > count:
        raise InputError(
            f"light {highest - 1} is out of range: a machine line counts from 0 to {count - 1}"
        )
    return target._replace(board=wired_board(count, buttons, states), is_target=True)


def wired_board(light_count: int, buttons: Sequence[Sequence[int]], states: int) -> Board:
    """With more than two states, a light that a button lists twice takes two steps."""
    board = Board.wired(light_count, buttons, states=states)
    if states == 2:
        return board
    owners = np.repeat(np.arange(len(buttons)), [len(each) for each in buttons])
    lights = np.array([light - 1 for each in buttons for light in each], np.int64)
    wires = Wires.summing(len(buttons), light_count, owners, lights, np.ones_like(lights), states)
    return board_of(wires, states)
