"""`Legend`: how a line is told from words and split into marks, and which state each mark means."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from lightslab.errors import InputError, quoted
from lightslab.formats.ledger import COMMENT, QUOTES, SILENT, Ledger, Line, Suggestion, Unclear
from lightslab.formats.options import DEFAULTS, ReadOptions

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

_SEPARATORS = "|;,:\t"
FILLER = " \t\xa0,;\"'"  # what pads a list or an empty row
RULE = re.compile(r"[-=+|:~\s\u2500-\u257f]{3,}")

_INVISIBLE = "\u200b\u200c\u200d\u200e\u200f\u2060\ufe0e\ufe0f\xad"
_TIDIED = str.maketrans({"│": "|", "┃": "|", "║": "|", "−": "-"} | dict.fromkeys(_INVISIBLE))
_UNQUOTED = str.maketrans("", "", QUOTES)
_UNSEPARATED = str.maketrans("", "", f"{_SEPARATORS}{QUOTES} /[]()")
_AFTER_HASHES = re.compile(r"\s*+#++(?!N/A|[A-Z/0]++[!?])(.*)")  # but not a spreadsheet's #REF!
_REMARK = re.compile(r"\s(?:#|//) ?(?![xXoO]\b)(?=[^\W\d_])")
_BRACKETED = re.compile(r"\s*[\[({](.*)[\])}][,;]?\s*")
_BETWEEN_BRACKETS = re.compile(r"\] ?\[")
_TAB_BETWEEN_CELLS = re.compile(r"\d,\d+\t\d")


class Row(NamedTuple):
    """A line as one character for each of its cells."""

    number: int
    text: str
    marks: str
    kinds: frozenset[str]

    def with_marks(self, marks: str) -> Row:
        return Row(self.number, self.text, marks, frozenset(marks))

    @property
    def is_empty(self) -> bool:
        return not self.marks.strip(EMPTY)


@dataclass(frozen=True, eq=False)
class Legend:
    """What is known about a file's drawings, from the user and from the file itself."""

    options: ReadOptions = DEFAULTS
    # These begin as the options say, and are amended for a level or a trial.
    on: str | None = None
    hole: str = "_"
    size: tuple[int, int] | None = None
    states: int = 2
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

    def split_cells(self, text: str) -> str | list[str]:
        """The text of each cell; a string if every character is one."""
        text = unquoted(text)
        if bracketed := _BRACKETED.fullmatch(text):
            text = _BETWEEN_BRACKETS.sub(",", bracketed[1])
        # With decimal commas, the tab is the separator.
        for separator in "\t" if "\t" in text and _TAB_BETWEEN_CELLS.search(text) else _SEPARATORS:
            if separator in text and separator not in self.known:
                cells = list(map(str.strip, text.split(separator)))
                if len(cells) - cells.count("") != 1 or self.mark(max(cells)) != UNREADABLE:
                    return cells
                text = max(cells)  # a whole row in one cell, or in a frame
        cells = text.split()
        if len(cells) != 1:
            return cells
        word = cells[0]
        is_one_cell = self.mark(word) != UNREADABLE and not word.endswith(".")
        is_one_cell &= not word.isdigit() or word == self.hole  # with 12 states, 10 is still two
        return cells if is_one_cell and self.hole != "." else word

    def marks_in(self, text: str) -> str:
        cells = self.split_cells(text)
        if isinstance(cells, str):
            return cells
        mark_of = {cell: self.mark(cell) for cell in set(cells)}
        return "".join(map(mark_of.__getitem__, cells))

    def rows_of(self, lines: Sequence[Line]) -> list[Row]:
        """Each text is split once: a pack of small boards repeats the same few rows."""
        marks = {text: self.marks_in(text) for text in {text for _, text in lines}}
        kinds = {text: _shared(frozenset(each)) for text, each in marks.items()}
        return [Row(number, text, marks[text], kinds[text]) for number, text in lines]

    def is_comment(self, text: str) -> bool:
        """`#` begins a comment only where it cannot be the first cell of a row."""
        if COMMENT.match(text):
            return True
        after = _AFTER_HASHES.match(text)
        words = bare(after[1][:1000]).rstrip("#") if after else ""
        return sum(each.isalnum() and each not in self.known for each in words) * 3 > len(words)

    def is_words(self, text: str) -> bool:
        """Whether a line is a title or a comment. A row with one wrong mark is neither."""
        if len(text) > 10_000:
            return False
        if self.is_comment(text):
            return True
        foreign = {
            character.lower()
            for word in set(re.findall(r"[^\W_]+(?:[.,]0+(?![^\W_eE]))?(?:[eE]?[-+]0+)?", text))
            if len(word) == 1 or self.mark(word) == UNREADABLE
            for character in word
            if character.isalnum() and character not in self.known
        }
        is_initials = foreign in ({"t", "f"}, {"y", "n"})
        return len(foreign) >= 2 and any(map(str.isalpha, foreign)) and not is_initials

    def tidied(self, text: str) -> str:
        return self.without_remark(normalised(text))

    def without_remark(self, text: str) -> str:
        if ("#" in text or "//" in text) and (remark := _REMARK.search(text)):
            before, words = text[: remark.start()], text[remark.end() :]
            if before.strip() and self.is_words(words):
                return before
        return text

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


USUAL = Legend()  # for files of numbers or names, which have no marks of their own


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


@lru_cache(maxsize=64)
def _shared(kinds: frozenset[str]) -> frozenset[str]:
    """One set for all the rows that have these marks: a file may have millions."""
    return kinds


def normalised(text: str) -> str:
    """Text without what word processors and emoji keyboards add to it."""
    return text if text.isascii() else unicodedata.normalize("NFKC", text).translate(_TIDIED)


def unquoted(text: str) -> str:
    return text.replace('="', "").translate(_UNQUOTED)


def bare(text: str) -> str:
    """A line without its separators, quotes and brackets."""
    return text.translate(_UNSEPARATED)


def is_mostly(text: str, marks: frozenset[str]) -> bool:
    """Whether at least half of a line's characters are among `marks`."""
    characters = bare(text)
    return 2 * sum(map(characters.count, marks)) >= len(characters) > 0
