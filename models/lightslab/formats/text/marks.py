"""`Legend`: what stands for a cell, and which state each of a board's marks means."""

from __future__ import annotations

import re
from collections.abc import Set
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any

from lightslab.errors import InputError, quoted
from lightslab.formats.numbering import Numbering
from lightslab.formats.source import note

LIT = frozenset("1#oOxX*@■●█◼✓✔☑tTyY")
DARK = frozenset("0.-□○·◻☐fFnN")
IGNORED = "?"
EMPTY = " "  # a spreadsheet's empty cell
UNREADABLE = "\0"  # a cell that holds more than one mark
GIVE_STATES = "for more than two states, give --states"

_DARK_IN_SOME_SOURCES = frozenset("#oO")
_LETTERS_OF_WORDS = frozenset("tTyYfFnN")
_WORDS = {
    **dict.fromkeys(("true", "on", "yes", "lit", "wahr", "vrai", "verdadero", "vero"), "1"),
    **dict.fromkeys(("false", "off", "no", "dark", "falsch", "faux", "falso"), "0"),
}
_NUMBER = re.compile(r"(0|[1-9][0-9]{0,2})(?:[.,]0*)?(?:e[-+]?0+)?")
# A row has one character for each cell, so the states from 10 borrow private-use characters.
_MARK_OF_STATE = "0123456789" + "".join(map(chr, range(0xE00A, 0xE100)))
_ASK_FOR_ON = "say which mark is lit with --on CHAR"


@dataclass(frozen=True, eq=False)
class Legend:
    """What is known about a file's drawings, from the user and from the file itself."""

    on: str | None = None
    hole: str = "_"
    size: tuple[int, int] | None = None
    states: int = 2
    lit_cells: bool = False
    numbering: Numbering = Numbering()  # noqa: RUF009 (immutable)
    off: str | None = None  # the word for dark, where `on` is a word that we don't know
    elsewhere: frozenset[str] = frozenset()  # the marks of all the file's boards
    is_trial: bool = False  # while a file's layout is sought, nothing is noted
    noted: set[str] = field(default_factory=set)

    def note(self, line: int | None, remark: str) -> None:
        """Make each remark once a file, however many of its levels it fits."""
        if remark not in self.noted and not self.is_trial:
            self.noted.add(remark)
            note(remark if line is None else f"line {line}: {remark}")

    def mark(self, cell: str) -> str:
        """The one character that stands for a cell's text."""
        if len(cell) <= 1:
            return cell or EMPTY
        word = cell.lower()
        if word == self.hole.lower():
            return "_"
        if self.off is not None and word in (self.off, str(self.on).lower()):
            return "0" if word == self.off else "1"
        if (number := _NUMBER.fullmatch(word)) and int(number[1]) < self.states:
            return _MARK_OF_STATE[int(number[1])]
        return _WORDS.get(word, UNREADABLE)

    @cached_property
    def holes(self) -> frozenset[str]:
        return _either_case(self.mark(self.hole))

    @cached_property
    def known(self) -> frozenset[str]:
        """Characters that do not make a line look like words."""
        given = _either_case(self.mark(self.on)) - {UNREADABLE} if self.on else frozenset()
        usual = (LIT | DARK) - _LETTERS_OF_WORDS | {EMPTY, IGNORED}
        return usual | given | self.holes | set(_MARK_OF_STATE[: self.states])

    def leaves_dark_empty(self, marks: Set[str]) -> bool:
        """Whether none of these marks is for dark, so that an empty cell can mean it."""
        lit = _either_case(self.mark(self.on)) if self.on else LIT
        shown = marks - self.holes - {EMPTY, IGNORED} - set(_MARK_OF_STATE[2 : self.states])
        kinds = {mark.lower() for mark in shown}
        return shown <= lit and (len(kinds) == 1 or (self.states > 2 and not kinds))

    def is_mark(self, character: str) -> bool:
        """With `on`, anything may stand for dark but a digit that suggests a further state."""
        if character in self.known or character in _LETTERS_OF_WORDS:
            return True
        return self.on is not None and character != UNREADABLE and not character.isdigit()

    def ignores(self, marks: Set[str]) -> bool:
        """Whether a board has ignored lights. Beside `--on x` and nothing else, `?` is dark."""
        if IGNORED not in marks or IGNORED in (self.on, self.hole):
            return False
        if self.on is None or self.elsewhere & DARK - _either_case(self.mark(self.on)):
            return True
        return len({mark.lower() for mark in marks - self.holes} | {self.mark(self.on).lower()}) > 2

    def lit_among(self, marks: Set[str]) -> Set[str]:
        """Which of a board's marks for states 0 and 1 mean lit."""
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
            raise InputError(f"--on takes one character or one word, not {self.on!r}")
        # With nothing else to be dark, as in "oOo", the case is the difference.
        lit = {on} if marks == _either_case(on) else marks & _either_case(on)
        if len({mark.lower() for mark in marks - lit}) > 1:
            raise InputError(
                f"beside {on!r} for lit there are {_listed(marks - lit)}: keep one mark for dark, "
                "and name that of a missing cell by --hole"
            )
        return lit

    def why_unknown(self, cell: str) -> str:
        """Why a cell's text is no mark."""
        if not re.fullmatch(r"[2-9]\d*([.,]\d*)?|1\d*[2-9]\d*|\d[.,]\d+(e[-+]?\d+)?", cell):
            if len(cell) > 1:
                return (
                    f"the cell {quoted(cell)} is not one mark: use 0 and 1 with one kind of "
                    "separator, or name the word for lit with --on"
                )
            return f"unknown mark {quoted(cell)}: {_ASK_FOR_ON}, or which is missing with --hole"
        found = f"found {quoted(cell)}, but the states run from 0 to {self.states - 1}"
        if self.states > 2:
            return f"{found}: correct it, or raise --states"
        if cell.isdigit() and 9 < int(cell[:6]) < 10**5:
            as_row = f"If it is a row's bit mask, write it in binary, as {int(cell):b}"
            return f"{found}: {GIVE_STATES}. {as_row}; if it numbers a lit cell, give --lit-cells"
        return f"{found}: {GIVE_STATES}"


@lru_cache(maxsize=64)
def amended(legend: Legend, **changes: Any) -> Legend:
    """Levels that state the same facts share a legend, and so what is cached for it."""
    return replace(legend, **changes)


@lru_cache(maxsize=64)
def states_of(marks: frozenset[str], legend: Legend) -> dict[int, int]:
    """The state of each of a board's marks, as a table for `str.translate`."""
    higher = marks & set(_MARK_OF_STATE[2 : legend.states]) - legend.holes
    no_state = legend.holes | ({IGNORED} if legend.ignores(marks) else set())
    lit = legend.lit_among(marks - higher - no_state)
    if IGNORED in marks - no_state - lit:
        legend.note(None, "'?' is read as dark, as no other mark is. Without --on it is ignored.")
    table = {ord(mark): int(mark in lit) for mark in marks | {EMPTY}}
    return table | {ord(mark): _MARK_OF_STATE.index(mark) for mark in higher}


def _either_case(mark: str) -> frozenset[str]:
    return frozenset(each for each in (mark, mark.lower(), mark.upper()) if len(each) == 1)


def _listed(marks: Set[str]) -> str:
    return " and ".join("an empty cell" if each == EMPTY else repr(each) for each in sorted(marks))
