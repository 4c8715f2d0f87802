"""One line of text: is it a row of cells, or words?"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from lightslab.formats.ledger import COMMENT, QUOTES
from lightslab.formats.source import File, Line
from lightslab.formats.text.marks import EMPTY, UNREADABLE, Legend

SEPARATORS = "|;,:\t"
FILLER = " \t\xa0,;\"'"  # what pads a list or an empty row
RULE = re.compile(r"[-=+|:~\s\u2500-\u257f]{3,}")

_INVISIBLE = "\u200b\u200c\u200d\u200e\u200f\u2060\ufe0e\ufe0f\xad"
_TIDIED = str.maketrans({"│": "|", "┃": "|", "║": "|", "−": "-"} | dict.fromkeys(_INVISIBLE))
_UNQUOTED = str.maketrans("", "", QUOTES)
_UNSEPARATED = str.maketrans("", "", f"{SEPARATORS}{QUOTES} /[]()")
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


def rows_of(lines: Sequence[Line], legend: Legend) -> list[Row]:
    """Each text is split once: a pack of small boards repeats the same few rows."""
    marks = {text: marks_in(text, legend) for text in {text for _, text in lines}}
    kinds = {text: _shared(frozenset(each)) for text, each in marks.items()}
    return [Row(number, text, marks[text], kinds[text]) for number, text in lines]


def marks_in(text: str, legend: Legend) -> str:
    cells = split_cells(text, legend)
    if isinstance(cells, str):
        return cells
    mark_of = {cell: legend.mark(cell) for cell in set(cells)}
    return "".join(map(mark_of.__getitem__, cells))


@lru_cache(maxsize=64)
def _shared(kinds: frozenset[str]) -> frozenset[str]:
    """One set for all the rows that have these marks: a file may have millions."""
    return kinds


def normalised(text: str) -> str:
    """Text without what word processors and emoji keyboards add to it."""
    return text if text.isascii() else unicodedata.normalize("NFKC", text).translate(_TIDIED)


def legend_of(file: File) -> Legend:
    """What the user has said about a file's drawings."""
    told = file.options
    on, hole = told.on and normalised(told.on), normalised(told.hole)
    states = told.states or 2
    return Legend(on, hole, told.size, states, told.lit_cells, told.numbering, ledger=file.ledger)


def tidied(text: str, legend: Legend) -> str:
    return without_remark(normalised(text), legend)


def without_remark(text: str, legend: Legend) -> str:
    if ("#" in text or "//" in text) and (remark := _REMARK.search(text)):
        before, words = text[: remark.start()], text[remark.end() :]
        if before.strip() and is_words(words, legend):
            return before
    return text


def unquoted(text: str) -> str:
    return text.replace('="', "").translate(_UNQUOTED)


def split_cells(text: str, legend: Legend) -> str | list[str]:
    """The text of each cell; a string if every character is one."""
    text = unquoted(text)
    if bracketed := _BRACKETED.fullmatch(text):
        text = _BETWEEN_BRACKETS.sub(",", bracketed[1])
    # With decimal commas, the tab is the separator.
    for separator in "\t" if "\t" in text and _TAB_BETWEEN_CELLS.search(text) else SEPARATORS:
        if separator in text and separator not in legend.known:
            cells = list(map(str.strip, text.split(separator)))
            if len(cells) - cells.count("") != 1 or legend.mark(max(cells)) != UNREADABLE:
                return cells
            text = max(cells)  # a whole row in one cell, or in a frame
    cells = text.split()
    if len(cells) != 1:
        return cells
    word = cells[0]
    is_one_cell = legend.mark(word) != UNREADABLE and not word.endswith(".")
    is_one_cell &= not word.isdigit() or word == legend.hole  # with 12 states, 10 is still two
    return cells if is_one_cell and legend.hole != "." else word


def is_comment(text: str, legend: Legend) -> bool:
    """`#` begins a comment only where it cannot be the first cell of a row."""
    if COMMENT.match(text):
        return True
    after = _AFTER_HASHES.match(text)
    words = bare(after[1][:1000]).rstrip("#") if after else ""
    return sum(each.isalnum() and each not in legend.known for each in words) * 3 > len(words)


def is_words(text: str, legend: Legend) -> bool:
    """Whether a line is a title or a comment. A row with one wrong mark is neither."""
    if len(text) > 10_000:
        return False
    if is_comment(text, legend):
        return True
    foreign = {
        character.lower()
        for word in set(re.findall(r"[^\W_]+(?:[.,]0+(?![^\W_eE]))?(?:[eE]?[-+]0+)?", text))
        if len(word) == 1 or legend.mark(word) == UNREADABLE
        for character in word
        if character.isalnum() and character not in legend.known
    }
    is_initials = foreign in ({"t", "f"}, {"y", "n"})
    return len(foreign) >= 2 and any(map(str.isalpha, foreign)) and not is_initials


def bare(text: str) -> str:
    """A line without its separators, quotes and brackets."""
    return text.translate(_UNSEPARATED)


def is_mostly(text: str, marks: frozenset[str]) -> bool:
    """Whether at least half of a line's characters are among `marks`."""
    characters = bare(text)
    return 2 * sum(map(characters.count, marks)) >= len(characters) > 0
