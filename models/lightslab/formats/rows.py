"""One line of text: is it a row of cells, or words?"""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass

from lightslab.formats.marks import EMPTY, UNREADABLE, Legend
from lightslab.formats.source import Line, problem, quoted

SEPARATORS = "|;,:\t"

_QUOTES = "\"'`“”„‘’«»"
_INVISIBLE = "\u200b\u200c\u200d\u200e\u200f\u2060\ufe0e\ufe0f\xad"
_TIDIED = str.maketrans({"│": "|", "┃": "|", "║": "|", "−": "-"} | dict.fromkeys(_INVISIBLE))
_UNQUOTED = str.maketrans("", "", _QUOTES)
_UNSEPARATED = str.maketrans("", "", f"{SEPARATORS}{_QUOTES} /[]()")
_COMMENT = re.compile(r"\s*+(//(?!/*+$)|%\s|```|<!--|#\s++[^\s/|]{2,}+[/|])")
_AFTER_HASHES = re.compile(r"\s*+#++(?!N/A|[A-Z/0]++[!?])(.*)")  # but not a spreadsheet's #REF!
_REMARK = re.compile(r"\s(?:#|//) ?(?![xXoO]\b)(?=[^\W\d_])")
_BRACKETED = re.compile(r"\s*[\[({](.*)[\])}][,;]?\s*")
_BETWEEN_BRACKETS = re.compile(r"\] ?\[")
_AFTER_SEPARATOR = re.compile(r"(?<=[\s,;])[^\s,;]+")
_TAB_BETWEEN_CELLS = re.compile(r"\d,\d+\t\d")


@dataclass(frozen=True, slots=True)
class Row:
    """A line as one character for each of its cells."""

    number: int
    text: str
    marks: str
    kinds: frozenset[str]

    @classmethod
    def of(cls, line: Line, legend: Legend) -> Row:
        cells = split_cells(line.text, legend)
        if isinstance(cells, str):
            marks = cells
        else:
            mark_of = {cell: legend.mark(cell) for cell in set(cells)}
            marks = "".join(map(mark_of.__getitem__, cells))
        return cls(line.number, line.text, marks, frozenset(marks))

    def with_marks(self, marks: str) -> Row:
        return Row(self.number, self.text, marks, frozenset(marks))

    @property
    def is_empty(self) -> bool:
        return self.kinds <= {EMPTY}


def tidied(text: str, legend: Legend) -> str:
    """A line without what word processors and programmers add to it."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_TIDIED)
    return without_remark(text, legend)


def without_remark(text: str, legend: Legend) -> str:
    if ("#" in text or "//" in text) and (remark := _REMARK.search(text)):
        before, words = text[: remark.start()], text[remark.end() :]
        if before.strip() and is_words(words, legend):
            return before
    return text


def refuse_remark_beside(line: Line, legend: Legend) -> None:
    """Words after three or more cells are a remark that was not marked as one."""
    start = line.text[:10_000]
    for word in _AFTER_SEPARATOR.finditer(start):
        cells, remark = bare(start[: word.start()]), start[word.start() :].strip(" \t,;")
        if not set(cells) <= legend.known:
            return
        if len(cells) > 2 and not set(bare(word[0])) <= legend.known and is_words(remark, legend):
            raise problem(
                line.number,
                f"{quoted(remark)} stands beside the cells: remove it, or put a space and // "
                "before it. If the whole line is a title, begin it with //",
            )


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
    return cells if is_one_cell and legend.hole != "." else word


def is_comment(text: str, legend: Legend) -> bool:
    """`#` begins a comment only where it cannot be the first cell of a row."""
    if _COMMENT.match(text):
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
