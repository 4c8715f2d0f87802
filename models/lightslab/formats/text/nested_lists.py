"""Nested lists, as Python, JSON, NumPy, MATLAB and C print them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from lightslab.errors import TooLarge, quoted
from lightslab.formats.ledger import Line, problem
from lightslab.formats.text.marks import FILLER, UNREADABLE, Legend

MAX_DEPTH = 3  # boards, rows, cells

_OPENING = re.compile(r"""[\s"']*+(?:[\w.]++\s*+=\s*+)?(?:[\w.]++\((?=[\[(]))?(?=[\[({])""")
_BRACKET = re.compile(r"([\[\](){}])")
_CLOSER = {"[": "]", "(": ")", "{": "}"}
_END_OF_ARRAY = re.compile(r"""dtype ?= ?["']?[\w.<>|]++|\)""")
_STRING = re.compile(r"""["']([^"']*)["']""")


class Brackets(NamedTuple):
    """What stands within one pair of brackets."""

    line: int
    closer: str
    lists: list[Brackets]
    pieces: list[Line]  # the text that is in no inner list

    @property
    def text(self) -> str:
        return " ".join(piece.text for piece in self.pieces)


def opens_list(text: str, legend: Legend) -> bool:
    """Whether a line begins a list of rows. One row in brackets does not."""
    if not (opening := _OPENING.match(text)):
        return False
    _, _, first, *rest = _BRACKET.split(text[opening.end() :], maxsplit=2)
    if legend.is_words(first):
        return False
    return not rest or rest[0] in _CLOSER or len(_rows_within(first, legend)) > 1


def is_whole_list(text: str, legend: Legend) -> bool:
    """Whether a line is one board, from its first bracket to its last."""
    if not opens_list(text, legend) or re.search(r"[\[{]\s*+[\[{]\s*+[\[{]", text[:200]):
        return False
    return all(text.count(opener) == text.count(closer) for opener, closer in _CLOSER.items())


def boards_in(lines: Sequence[Line], legend: Legend) -> list[list[Line]]:
    """The rows of each board in some lines that begin with a list."""
    boards = []
    for outer in lists_in(lines, legend):
        holds_boards = any(
            inner.lists or len(_rows_within(inner.text.replace(";", ","), legend)) > 1
            for inner in outer.lists[:1]
        )
        for board in _lists_within(outer) if holds_boards else [outer]:
            boards.append(rows_in(board, legend))
            if any(row.closer == ")" and row.text.count(",") == 1 for row in board.lists[:1]):
                remark = "Each pair is read as a row of two cells, not as the place of a lit cell."
                legend.ledger.note(None, remark)
    return boards


def lists_in(lines: Sequence[Line], legend: Legend, titles: bool = True) -> list[Brackets]:
    """The outermost lists. Titles may stand between them, and `name =` or `array(` before one."""
    stack, used = [Brackets(0, "", [], [])], []
    for number, text in lines:
        is_outside = len(stack) == 1
        if is_outside and opens_list(text, legend) and (opening := _OPENING.match(text)):
            text = text[opening.end() :]
        elif legend.is_comment(text) or (titles and is_outside and legend.is_words(text)):
            continue
        used.append(number)
        for piece in _BRACKET.split(text):
            if piece in _CLOSER:
                if len(stack) > MAX_DEPTH:
                    raise TooLarge(f"line {number}: lists may be nested 3 deep: remove a level")
                stack.append(Brackets(number, _CLOSER[piece], [], []))
                stack[-2].lists.append(stack[-1])
            elif not (words := piece.strip(FILLER)):
                continue
            elif piece == stack[-1].closer:
                stack.pop()
            elif len(stack) > 1 and piece not in _CLOSER.values():
                stack[-1].pieces.append(Line(number, piece))
            elif len(stack) > 1 or not _END_OF_ARRAY.fullmatch(words):
                raise problem(number, f"{quoted(words)} belongs to no list: check the brackets")
    if len(stack) > 1:
        raise problem(stack[-1].line, f"a list is never closed: add {stack[-1].closer}")
    legend.ledger.use_lines(used)
    return stack[0].lists


def _lists_within(outer: Brackets) -> list[Brackets]:
    """The inner lists, between which nothing else may stand."""
    for number, text in outer.pieces:
        fix = "print the whole array" if "..." in text else "put every row in its own list"
        raise problem(number, f"{quoted(text.strip(FILLER))} lies between the lists: {fix}")
    return outer.lists


def rows_in(board: Brackets, legend: Legend) -> list[Line]:
    if not board.lists:  # with no inner brackets, a line break ends a row too
        pieces = board.pieces
        rows = [Line(number, row) for number, text in pieces for row in _rows_within(text, legend)]
        return rows or [Line(board.line, "")]
    for inner in (inner for inner in _lists_within(board) if inner.lists):
        raise problem(inner.line, "this row holds a list: nest every row equally deep")
    return [Line(inner.line, inner.text) for inner in board.lists]


def _rows_within(text: str, legend: Legend) -> list[str]:
    """The rows in `"01", "10"` or in MATLAB's `0 1; 1 0`."""
    strings: list[str] = _STRING.findall(text)
    if strings and legend.mark(strings[0]) == UNREADABLE:
        return strings if not _STRING.sub("", text).strip(FILLER) else [text]
    rows = [row for row in text.split(";") if row.strip()]
    return rows if rows and legend.mark(rows[0].strip()) == UNREADABLE else [text]
