"""`Legend`: what stands for a cell, and which state each of a board's marks means."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

from lightslab.errors import InputError, quoted
from lightslab.formats.ledger import SILENT, Ledger, Suggestion, Unclear
from lightslab.formats.numbering import Numbering

LIT = frozenset("1#oOxX*@■●█◼✓✔☑tTyY")
DARK = frozenset("0.-□○·◻☐fFnN")
IGNORED = "?"
EMPTY = " "  # a spreadsheet's empty cell
UNREADABLE = "\0"  # a cell that holds more than one mark

_DARK_IN_SOME_SOURCES = frozenset("#oO")
_LETTERS_OF_WORDS = frozenset("tTyYfFnN")
_WORDS = {
    **dict.fromkeys(("true", "on", "yes", "lit", "wahr", "vrai", "verdadero", "vero"), "1"),
    **dict.fromkeys(("false", "off", "no", "dark", "falsch", "faux", "falso"), "0"),
}
_NUMBER = re.compile(r"(0|[1-9][0-9]{0,2})(?:[.,]0*)?(?:e[-+]?0+)?")
_LEADING_NUMBER = re.compile("([0-9]{1,9})")
# A row has one character for each cell, so the states from 10 borrow private-use characters.
_MARK_OF_STATE = "0123456789" + "".join(map(chr, range(0xE00A, 0xE100)))
_USE_DIGITS = "write 1 for lit and 0 for dark"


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
    ledger: Ledger = SILENT  # while a file's layout is sought, nothing is noted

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
                cause = f"the marks {_listed(alike)} may each mean {state}"
                raise Unclear(f"{cause}: {_USE_DIGITS}", *meanings_of(sorted(alike)))
        if lit and not dark and lit <= _DARK_IN_SOME_SOURCES:
            others = self.elsewhere & LIT - _either_case(min(lit))
            if others or not self.elsewhere & DARK:
                cause = f"{_listed(lit)} alone may mean lit or dark"
                raise Unclear(f"{cause}: {_USE_DIGITS}", Suggestion("if it is lit", on=min(lit)))
        return lit

    def _lit_as_told(self, marks: Set[str], on: str) -> Set[str]:
        if on == UNREADABLE:
            raise InputError(f"--on takes one character or one word, not {self.on!r}")
        # With nothing else to be dark, as in "oOo", the case is the difference.
        lit = {on} if marks == _either_case(on) else marks & _either_case(on)
        if len({mark.lower() for mark in marks - lit}) > 1:
            raise Unclear(
                f"beside {on!r} for lit there are {_listed(marks - lit)}: keep one mark for dark",
                Suggestion("if it is a missing cell", hole=sorted(marks - lit)),
            )
        return lit

    def unknown(self, cell: str, cells: Iterable[str]) -> Unclear:
        """Why a cell's text is no mark. `cells` are all the texts of its board."""
        if not re.fullmatch(r"[2-9]\d*([.,]\d*)?|1\d*[2-9]\d*|\d[.,]\d+(e[-+]?\d+)?", cell):
            cause = "unknown mark {}" if len(cell) == 1 else "the cell {} is not one mark"
            others = sorted({each for each in cells if self.mark(each) not in self.known} - {cell})
            fix = f"{_USE_DIGITS}, with one kind of separator"
            return Unclear(f"{cause.format(quoted(cell))}: {fix}", *meanings_of([cell, *others]))
        fix = "correct it"
        if self.states == 2 and cell.isdigit() and 9 < int(cell[:6]) < 10**5:
            fix = f"if it is a row's bit mask, write it in binary, as {int(cell):b}"
        highest = max(int(each[1]) for each in map(_LEADING_NUMBER.match, [cell, *cells]) if each)
        return Unclear(
            f"found {quoted(cell)}, but the states run from 0 to {self.states - 1}: {fix}",
            more_states(highest),
            Suggestion("if the numbers are lit cells", lit_cells=True),
        )


def meanings_of(marks: Sequence[str]) -> tuple[Suggestion, Suggestion]:
    """What the first of some marks, or the second, may stand for."""
    two = [mark for mark in marks if mark.strip()][:2]
    lit = Suggestion("to name the lit mark", on=two)
    return lit, Suggestion("for a missing cell", hole=two[:1])


def more_states(highest: int) -> Suggestion:
    return Suggestion("or more, if lights have more than two states", states=highest + 1)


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
        legend.ledger.note(None, "'?' is read as dark, as no other mark is.")
    table = {ord(mark): int(mark in lit) for mark in marks | {EMPTY}}
    return table | {ord(mark): _MARK_OF_STATE.index(mark) for mark in higher}


def _either_case(mark: str) -> frozenset[str]:
    return frozenset(each for each in (mark, mark.lower(), mark.upper()) if len(each) == 1)


def _listed(marks: Set[str]) -> str:
    return " and ".join("an empty cell" if each == EMPTY else repr(each) for each in sorted(marks))
