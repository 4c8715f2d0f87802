"""Marks: what stands for a cell, and which of a board's marks means lit."""

from __future__ import annotations

import re
from collections.abc import Set
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from lightslab.bits import Flags
from lightslab.errors import InputError, whole_number
from lightslab.formats.source import quoted

LIT = frozenset("1#oOxX*@■●█◼✓✔☑tTyY")
DARK = frozenset("0.-□○·◻☐fFnN")
EMPTY = " "  # a spreadsheet's empty cell
UNREADABLE = "\0"  # a cell that holds more than one mark
STATES = "lights with more than two states are not supported"

_DARK_IN_SOME_SOURCES = frozenset("#oO")
_LETTERS_OF_WORDS = frozenset("tTyYfFnN")
_WORDS = {
    **dict.fromkeys(("true", "on", "yes", "lit", "wahr", "vrai", "verdadero"), "1"),
    **dict.fromkeys(("false", "off", "no", "dark", "falsch", "faux", "falso"), "0"),
}
_DECIMAL = re.compile(r"([01])(?:[.,]0*|(?:[.,]0*)?e[-+]?0+)")


class Drawing(NamedTuple):
    """A board as it was drawn: two arrays of rows."""

    lit: Flags
    holes: Flags | None = None


@dataclass(frozen=True)
class Legend:
    """What the user has said about a drawing."""

    on: str | None = None
    hole: str = "_"
    size: tuple[int, int] | None = None
    elsewhere: frozenset[str] = frozenset()  # the marks of all the file's boards

    def __post_init__(self) -> None:
        for side in self.size or ():
            whole_number(side, "the size of a board", 1)
        for flag, mark in (("--on", self.on), ("--hole", self.hole)):
            if mark is not None and not (isinstance(mark, str) and mark.strip()):
                raise InputError(f"{flag} takes a visible mark, such as '#', not {mark!r}")
        if self.on is not None and self.on.lower() == self.hole.lower():
            raise InputError(f"{self.on!r} is the mark of a missing cell: name another by --hole")

    def mark(self, cell: str) -> str:
        """The one character that stands for a cell's text."""
        if len(cell) <= 1:
            return cell or EMPTY
        word = cell.lower()
        if word == self.hole.lower():
            return "_"
        decimal = _DECIMAL.fullmatch(word)
        return decimal[1] if decimal else _WORDS.get(word, UNREADABLE)

    @cached_property
    def holes(self) -> frozenset[str]:
        return _either_case(self.mark(self.hole))

    @cached_property
    def known(self) -> frozenset[str]:
        """Characters that do not make a line look like words."""
        given = _either_case(self.mark(self.on)) - {UNREADABLE} if self.on else frozenset()
        return (LIT | DARK) - _LETTERS_OF_WORDS | given | self.holes | {EMPTY}

    def leaves_dark_empty(self, marks: Set[str]) -> bool:
        """Whether these marks are just one, for lit, so that an empty cell can mean dark."""
        lit = _either_case(self.mark(self.on)) if self.on else LIT
        shown = marks - self.holes - {EMPTY}
        return shown <= lit and len({mark.lower() for mark in shown}) == 1

    def is_mark(self, character: str) -> bool:
        """With `on`, anything may stand for dark but a digit that suggests a third state."""
        if character in self.known or character in _LETTERS_OF_WORDS:
            return True
        return self.on is not None and character != UNREADABLE and not character.isdigit()

    def lit_among(self, marks: Set[str]) -> Set[str]:
        """Which of one board's marks mean lit."""
        marks = marks - self.holes
        if self.on is not None:
            return self._lit_as_told(marks, self.mark(self.on))
        lit, dark = marks & LIT, marks - LIT
        for alike, state in ((lit, "lit"), (dark, "dark")):
            if len({mark.lower() for mark in alike}) > 1:
                fix = _ASK_FOR_ON if alike == marks else "use one mark for each state"
                raise InputError(f"the marks {_listed(alike)} may each mean {state}: {fix}")
        if lit and not dark and lit <= _DARK_IN_SOME_SOURCES:
            others = self.elsewhere & LIT - _either_case(min(lit))
            if others or not self.elsewhere & DARK:
                raise InputError(f"{_listed(lit)} alone may mean lit or dark: {_ASK_FOR_ON}")
        return lit

    def _lit_as_told(self, marks: Set[str], on: str) -> Set[str]:
        if on == UNREADABLE:
            raise InputError(f"--on takes one character, or a word like true, not {self.on!r}")
        # With nothing else to be dark, as in "oOo", the case is the difference.
        lit = {on} if marks == _either_case(on) else marks & _either_case(on)
        if len({mark.lower() for mark in marks - lit}) > 1:
            raise InputError(
                f"beside {on!r} for lit there are {_listed(marks - lit)}: keep one mark for dark, "
                "and name that of a missing cell by --hole"
            )
        return lit


_ASK_FOR_ON = "say which mark is lit with --on CHAR"


def unknown_mark(cell: str) -> str:
    """Why a cell's text is no mark."""
    if re.fullmatch(r"[2-9]\d*([.,]\d*)?|1\d*[2-9]\d*|\d[.,]\d+(e[-+]?\d+)?", cell):
        return f"found {quoted(cell)}, but {STATES}: use 0 and 1"
    if len(cell) > 1:
        return f"the cell {quoted(cell)} is not one mark: use 0 and 1, with one kind of separator"
    return f"unknown mark {quoted(cell)}: {_ASK_FOR_ON}, or which is missing with --hole CHAR"


def _either_case(mark: str) -> frozenset[str]:
    return frozenset(each for each in (mark, mark.lower(), mark.upper()) if len(each) == 1)


def _listed(marks: Set[str]) -> str:
    return " and ".join("an empty cell" if each == EMPTY else repr(each) for each in sorted(marks))
