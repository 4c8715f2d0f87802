"""One-line puzzles that carry their own wiring: Flip's game ids, and machine lines."""

from __future__ import annotations

import re

import numpy as np

from lightslab.bits import Flags
from lightslab.board import Board, wires_of
from lightslab.cells import Cells
from lightslab.errors import InputError, TooLarge
from lightslab.formats.source import quoted
from lightslab.puzzle import Puzzle

MAX_FLIP_CELLS = 10_000

_FLIP = re.compile(
    r"(?:\S*\.html#|game id:\s*)?(\d{1,9})x(\d{1,9})[cr]?\s*(?::\s*([0-9a-z]+[,;\s]\s*\w*)|#(\d+))",
    re.IGNORECASE,
)
_MACHINE = re.compile(r"\[[^\[\](){}]*+\]\s*+[({]\s*+[-\d)]")
_BUTTON = re.compile(r"\((?:[\s,;]|[0-9]{1,18}+(?![0-9]))*+\)[\s,;]*+")
_BRACES = re.compile(r"(\{[^{}]*+\})?")


def is_flip(text: str) -> bool:
    flip = _FLIP.fullmatch(text)
    return flip is not None and bool(flip[4] or re.search(r"\d", flip[3]))


def is_machine(text: str) -> bool:
    return _MACHINE.match(text) is not None


def flip_puzzle(text: str) -> Puzzle:
    """`WIDTHxHEIGHT:MATRIX,LIGHTS`, from Simon Tatham's Flip. The lights are the start."""
    flip = _FLIP.fullmatch(text)
    if flip is None or flip[3] is None:
        raise InputError("this is a random seed of Flip: give the game id, which has a colon")
    cols, rows = int(flip[1]), int(flip[2])
    size = rows * cols
    if not 0 < size <= MAX_FLIP_CELLS:
        raise TooLarge(f"a Flip id may have 1 to {MAX_FLIP_CELLS:,} cells, not {size:,}")
    matrix, lights = re.split(r"[,;\s]\s*", flip[3])
    toggles = _bits(matrix, size * size, "matrix").reshape(size, size)
    board = Board.wired(size, [np.flatnonzero(row) + 1 for row in toggles], shape=(rows, cols))
    if wires_of(board) == wires_of(grid := Board.grid(rows, cols)):
        board = grid
    return Puzzle(board, start=Cells.from_flags(_bits(lights, size, "list of lights")))


def _bits(digits: str, count: int, what: str) -> Flags:
    needed = -(-count // 4)
    if len(digits) != needed or not re.fullmatch("[0-9a-fA-F]*", digits):
        raise InputError(
            f"the {what} of this Flip id must be {needed} hex digits, not {quoted(digits)} "
            f"({len(digits)}): copy the whole id"
        )
    flags = np.unpackbits(np.frombuffer(bytes.fromhex(digits + "0" * (needed % 2)), np.uint8))
    if flags[count:].any():
        raise InputError(f"the {what} of this Flip id runs past its size: copy the id again")
    return flags[:count].astype(np.bool_)


def machine_puzzle(text: str) -> Puzzle:
    """`[.#] (0,1) (1) {3,4}`: the target, then each button's lights, counted from 0."""
    drawn, _, rest = text[1:].partition("]")
    target = "".join(drawn.split())
    if not target or not set(target) <= set("#."):
        raise InputError(f"the target {quoted(drawn)} must be made of # for lit and . for dark")
    buttons = _buttons(rest.strip())
    highest = max((light for lights in buttons for light in lights), default=0)
    if highest >= len(target):
        raise InputError(
            f"light {highest} is out of range: a machine line counts from 0 to {len(target) - 1}"
        )
    board = Board.wired(len(target), [[light + 1 for light in lights] for lights in buttons])
    return Puzzle(board, [light for light, mark in enumerate(target, 1) if mark == "#"])


def _buttons(text: str) -> list[list[int]]:
    buttons, position = [], 0
    while button := _BUTTON.match(text, position):
        buttons.append([int(light) for light in re.findall("[0-9]+", button[0])])
        position = button.end()
    if not buttons or not _BRACES.fullmatch(text, position):
        raise InputError(f"expected a button's lights, such as (0,2), at {quoted(text[position:])}")
    return buttons
