"""The numbers or letters that text games, pandas and spreadsheets print beside a board."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import count, takewhile
from string import ascii_lowercase

from lightslab.formats.ledger import Line
from lightslab.formats.text.marks import EMPTY, RULE, UNREADABLE, Legend, bare

_LABELLED = re.compile(r'(?P<edge>[ |]*+)"?(?P<label>\w{1,6})"?(?: *+(?P<mark>[,;\t|:])| )')
_NAME = re.compile(r"""[^\s,;:|"']++""")


def is_counting(names: Sequence[str]) -> bool:
    """Whether these are 0, 1, 2… or 1, 2, 3… or a, b, c…"""
    return len(names) > 1 and _length_of_count(names, 0) == len(names)


def without_labels(lines: list[Line], legend: Legend) -> list[Line]:
    """Each labelled board as bare rows. Its heading becomes a gap, and the rules within it go."""
    drawn = [line for line in lines if line.text.strip() and not RULE.fullmatch(line.text)]
    matches = [_LABELLED.match(line.text) for line in drawn]
    labels = [match["label"].lower() if match else "" for match in matches]
    changed: dict[int, str | None] = {}
    for at in (at for at, label in enumerate(labels) if label in ("0", "1", "a")):
        height = _length_of_count(labels, at)
        if height < 2 or drawn[at].number in changed or not (first := matches[at]):
            continue
        rows = {line.number: _rest(line.text) for line in drawn[at : at + height]}
        heading = drawn[at - 1] if at and _heads(drawn[at - 1].text, first, legend) else None
        if heading or _is_set_off(first, legend):
            span = range((heading or drawn[at]).number, max(rows))
            changed |= dict.fromkeys(span) | rows | ({heading.number: ""} if heading else {})
    legend.ledger.use_lines(number for number, text in changed.items() if not text)
    texts = ((number, changed.get(number, text)) for number, text in lines)
    return [Line(number, text) for number, text in texts if text is not None]


def _length_of_count(labels: Sequence[str], at: int) -> int:
    first = labels[at]
    expected = map(str, count(int(first))) if first in ("0", "1") else ascii_lowercase
    pairs = zip(range(at, len(labels)), expected, strict=False)
    return len(list(takewhile(lambda pair: labels[pair[0]].lower() == pair[1], pairs)))


def _rest(text: str) -> str:
    """A row without its label. One that ends in a bar keeps the bar that opens it."""
    rest = _LABELLED.sub("", text, count=1)
    return f"|{rest}" if rest.rstrip().endswith("|") else rest


def _heads(text: str, row: re.Match[str], legend: Legend) -> bool:
    """Whether a line names the columns of a row, and cannot be a row that lacks a cell."""
    names = _NAME.findall(text)
    names = list(names[0]) if len(names) == 1 else names
    rest = _rest(row.string)
    marks = legend.marks_in(rest)
    marks = marks[1:-1] if marks[:1] == marks[-1:] == EMPTY and rest.startswith("|") else marks
    if not (is_counting(names) and len(marks.strip()) <= len(names) <= len(marks)):
        return False
    has_corner = re.match(r'[ "]*+[,;\t|]', text) or (row["mark"] == "|" and "|" not in text)
    return bool(has_corner) or len(names) > 2 or names[0].isalpha()


def _is_set_off(row: re.Match[str], legend: Legend) -> bool:
    """Whether a bar parts a label from the cells in a way that does not part the cells."""
    rest = row.string[row.end() :].strip()
    marks = legend.marks_in(_rest(row.string)).strip()
    is_apart = "|" not in rest or rest.endswith("|")
    is_barred = row["mark"] == "|" and "|" not in row["edge"]
    return is_barred and is_apart and len(marks) > 1 and UNREADABLE not in marks and "/" not in rest


def without_header(lines: list[Line], legend: Legend) -> list[Line]:
    """Blank the first line that is no comment, as --header asks."""
    first = next((n for n, text in lines if bare(text) and not legend.is_comment(text)), 0)
    legend.ledger.use_lines([first])
    return [Line(first, "") if line.number == first else line for line in lines]
