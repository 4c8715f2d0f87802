"""Nested lists, as Python, JSON, NumPy, MATLAB and C print them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from lightslab.errors import TooLarge
from lightslab.formats.marks import UNREADABLE, Legend
from lightslab.formats.rows import is_comment, is_words
from lightslab.formats.source import Line, problem, quoted

MAX_DEPTH = 3  # boards, rows, cells

_OPENING = re.compile(r"""[\s"']*+(?:[\w.]++\s*+=\s*+)?(?:[\w.]++\((?=[\[(]))?(?=[\[({])""")
_BRACKET = re.compile(r"([\[\](){}])")
_CLOSER = {"[": "]", "(": ")", "{": "}"}
_STRING = re.compile(r"""["']([^"']*)["']""")
_FILLER = " \t,;\"'"


@dataclass
class _List:
    line: int
    closer: str
    lists: list[_List] = field(default_factory=list)
    pieces: list[Line] = field(default_factory=list)  # the text that is in no inner list


def opens_list(text: str, legend: Legend) -> bool:
    """Whether a line begins a list of rows. One row in brackets does not."""
    if not (opening := _OPENING.match(text)):
        return False
    _, _, first, *rest = _BRACKET.split(text[opening.end() :], maxsplit=2)
    if is_words(first, legend):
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
    for outer in _parse(lines, legend):
        holds_boards = any(
            inner.lists or len(_rows_of(inner, legend)) > 1 for inner in outer.lists[:1]
        )
        boards += [_board(each, legend) for each in (outer.lists if holds_boards else [outer])]
    return boards


def _parse(lines: Sequence[Line], legend: Legend) -> list[_List]:
    stack = [_List(0, "")]
    for number, text in lines:
        if len(stack) == 1 and opens_list(text, legend) and (opening := _OPENING.match(text)):
            text = text[opening.end() :]
        elif is_comment(text, legend) or (len(stack) == 1 and is_words(text, legend)):
            continue
        position = 0
        for bracket in _BRACKET.finditer(text):
            _add_text(stack, Line(number, text[position : bracket.start()]))
            _add_bracket(stack, Line(number, bracket[0]))
            position = bracket.end()
        _add_text(stack, Line(number, text[position:]))
    if len(stack) > 1:
        raise problem(stack[-1].line, f"a list is never closed: add {stack[-1].closer}")
    return stack[0].lists


def _add_text(stack: list[_List], piece: Line) -> None:
    if words := piece.text.strip(_FILLER):
        if len(stack) > 1:
            stack[-1].pieces.append(piece)
        elif not words.startswith("dtype"):
            raise problem(piece.number, f"{quoted(words)} lies outside the list: remove it")


def _add_bracket(stack: list[_List], bracket: Line) -> None:
    number, text = bracket
    if text in _CLOSER:
        if len(stack) > MAX_DEPTH:
            raise TooLarge(
                f"line {number}: lists may be nested {MAX_DEPTH} deep: give boards of rows of cells"
            )
        stack[-1].lists.append(inner := _List(number, _CLOSER[text]))
        stack.append(inner)
    elif text == stack[-1].closer:
        stack.pop()
    elif len(stack) > 1 or text != ")":  # which ends `array(`
        raise problem(number, f"{text} closes no list: check the brackets")


def _board(outer: _List, legend: Legend) -> list[Line]:
    if not outer.lists:
        # With no inner brackets, a line break ends a row too.
        rows = [
            Line(number, row) for number, text in outer.pieces for row in _rows_within(text, legend)
        ]
        return rows or [Line(outer.line, "")]
    for number, text in outer.pieces:
        shown = quoted(text.strip(_FILLER))
        fix = "print the whole array" if "..." in text else "put every row in its own list"
        raise problem(number, f"{shown} lies between the rows: {fix}")
    for inner in outer.lists:
        if inner.lists:
            raise problem(inner.line, "this row holds a list: nest every row equally deep")
    return [Line(inner.line, _text_of(inner)) for inner in outer.lists]


def _text_of(inner: _List) -> str:
    return " ".join(piece.text for piece in inner.pieces)


def _rows_of(inner: _List, legend: Legend) -> list[str]:
    return _rows_within(_text_of(inner).replace(";", ","), legend)


def _rows_within(text: str, legend: Legend) -> list[str]:
    """The rows in `"01", "10"` or in MATLAB's `0 1; 1 0`."""
    strings: list[str] = _STRING.findall(text)
    if strings and legend.mark(strings[0]) == UNREADABLE:
        return strings if not _STRING.sub("", text).strip(_FILLER) else [text]
    rows = [row for row in text.split(";") if row.strip()]
    return rows if rows and legend.mark(rows[0].strip()) == UNREADABLE else [text]
