"""A graph's edge list."""

from __future__ import annotations

import csv
import logging
import re
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from unicodedata import normalize

from lightslab.board import Board
from lightslab.errors import InputError
from lightslab.formats.marks import Legend
from lightslab.formats.rows import is_words
from lightslab.formats.source import Line, Record, Source, problem, quoted
from lightslab.formats.wirings import content_of, page_of
from lightslab.wires import check_wire_count

_LONGEST_EDGE = 10_000
_HEADING_LINES = 20
_INTEGER = re.compile(r"-?[0-9]{1,18}(\.0+)?")
_ARROW = re.compile(r"->|→")
_LINK = re.compile(r"->|→|--|[–—]|\s-\s")
_DASHED_NUMBERS = re.compile(r"\s*+(\d++)-(\d++)\s*+")
_BRACKETED = re.compile(r"[\[({]([^\[\](){}]*+)[\])}]")
_COLUMN_NAMES = (
    re.compile(r"source|src|from|(node|vertex|id)[ _]?[1au]", re.IGNORECASE),
    re.compile(r"target|dst|dest|destination|to|(node|vertex|id)[ _]?[2bv]", re.IGNORECASE),
)
_log = logging.getLogger("lightslab")


def read_graph(
    source: Source, nodes: int | None = None, directed: bool = False, toggles_self: bool = True
) -> Board:
    """An edge a line. A node with no edge stands alone on its line, or is counted in `nodes`."""
    lines = content_of(page_of(source))
    for number, text in lines if not directed else ():
        if _ARROW.search(text):
            raise problem(number, "an arrow is one-way: give --directed, or write A B")
    records = _without_heading(_records(lines))
    if not records:
        raise InputError("the file has no edges: write one a line, such as 1 2")
    for record in records:
        _check_ends(record)
    rows, labels = (
        _numbered(records, nodes) if all(map(_is_numeric, records)) else _named(records, nodes)
    )
    edges = [ends for ends in rows if len(ends) == 2]
    return Board.graph(edges, nodes=labels, directed=directed, toggles_self=toggles_self)


_Graph = tuple[Sequence[Sequence[Hashable]], Iterable[Hashable]]  # the lines, and all the nodes


def _numbered(records: list[Record], count: int | None) -> _Graph:
    rows = [[int(end.partition(".")[0]) for end in ends] for _, ends in records]
    _refuse_counts(records[0].line, rows)
    found = sorted({end for ends in rows for end in ends})
    if count is None:
        return rows, found
    first = min(found[0], 1)
    if found[-1] >= first + count:
        raise InputError(f"node {found[-1]} lies past --lights {count}: raise that number")
    check_wire_count(count)
    return rows, range(first, first + count)


def _named(records: list[Record], count: int | None) -> _Graph:
    if count is not None:
        raise InputError("--lights counts numbered nodes: give each named node a line instead")
    spellings: dict[str, str] = {}
    twins = [
        (line, name, other)
        for line, ends in records
        for name in ends
        if (other := spellings.setdefault(normalize("NFKC", name).casefold().rstrip("."), name))
        != name
    ]
    if twins:
        _log.warning("line %d: %r and %r are read as two nodes.", *twins[0])
    return [ends for _, ends in records], [name for _, ends in records for name in ends]


def _records(lines: list[Line]) -> list[Record]:
    texts = [_plain_edge(text) for _, text in lines]
    # The separator is that of most lines, so that names and titles may hold the others.
    votes = Counter(next((each for each in "\t;,|" if each in text), " ") for text in texts)
    separator = max(votes, key=lambda each: (votes[each], each != " "), default=" ")
    records = []
    for (number, _), text in zip(lines, texts, strict=True):
        if len(text) > _LONGEST_EDGE or text.count('"') % 2:
            raise problem(number, "this is no edge: write each on one line, and close its quotes")
        fields = next(csv.reader([text], delimiter=separator, skipinitialspace=True))
        ends = [each.strip().strip("'‘’“”") for each in fields]
        if len(ends) == 1 and _is_numeric(split := Record(number, re.split(r"[\s,;|]+", ends[0]))):
            ends = split.fields
        while len(ends) > 2 and not ends[-1]:
            ends.pop()
        records.append(Record(number, ends))
    return [record for record in records if record.filled]


def _plain_edge(text: str) -> str:
    """`(1, 2),`, `1-2`, `a -- b;` and NetworkX's `1 2 {}` as two fields."""
    text = normalize("NFC", text).replace("\xa0", " ").partition(" {")[0].strip(" ")
    inner = text.rstrip(",;")
    if bracketed := _BRACKETED.fullmatch(inner):
        return bracketed[1]
    if dashed := _DASHED_NUMBERS.fullmatch(inner):
        return f"{dashed[1]}\t{dashed[2]}"
    is_spaced = " " in inner and not re.search("[\t;,|]", inner)
    return _LINK.sub("\t", inner) if is_spaced or _ARROW.search(inner) else text


def _without_heading(records: list[Record]) -> list[Record]:
    """Drop a title and a header. Under a header, further columns are the user's own."""
    for index, (_, header) in enumerate(records[:_HEADING_LINES]):
        columns = [
            [position for position, text in enumerate(header) if name.fullmatch(text)]
            for name in _COLUMN_NAMES
        ]
        if all(columns):
            return [
                Record(each.line, [each.at(found[0]) for found in columns][: len(each.fields)])
                for each in records[index + 1 :]
                if each.fields != header
            ]
    if 2 * sum(map(_is_numeric, records)) >= len(records) > 0:
        return _from_first_numbers(records)
    return _without_title(records)


def _from_first_numbers(records: list[Record]) -> list[Record]:
    first = next(each.line for each in records if _is_numeric(each))
    for line, fields in (each for each in records if not _is_numeric(each)):
        text = " ".join(fields)
        has_number = len(fields) == 2 and any(map(_INTEGER.fullmatch, fields))
        is_title = is_words(text, Legend()) and (not has_number or fields[0].istitle())
        if line > first or not is_title:
            raise problem(
                line, f"{quoted(text)} stands among numbered nodes: correct it, or put # before it"
            )
    return [each for each in records if each.line >= first]


def _without_title(records: list[Record]) -> list[Record]:
    """Among named nodes, a title is a first line whose words occur nowhere else."""
    uses = Counter(name for _, fields in records for name in fields)
    for index, record in enumerate(records[:-1]):
        is_edge = len(record.fields) == record.filled == 2
        if any(uses[name] > 1 for name in record.fields if name) or (
            is_edge and not _hang_together(records[index + 1 :], uses)
        ):
            return records[index:]
        words = " ".join(record.fields).split()
        if is_edge or len(words) == 1:
            raise problem(
                record.line,
                f"{quoted(' '.join(words))} may be a title or a node: put # before a title, or "
                "move the line further down",
            )
    return records[-1:]


def _hang_together(records: list[Record], uses: Counter[str]) -> bool:
    """Whether every edge touches another, so that one which does not is suspect."""
    edges = [ends for _, ends in records if len(ends) == 2]
    return len(edges) > 1 and all(uses[one] + uses[other] > 2 for one, other in edges)


def _is_numeric(record: Record) -> bool:
    return all(map(_INTEGER.fullmatch, record.fields))


def _check_ends(record: Record) -> None:
    line, ends = record
    if "" in ends:
        raise problem(line, "an end is empty: fill it in, or write a lone node without a comma")
    if len(ends) > 2:
        raise problem(
            line,
            f"an edge has two ends, not {len(ends)}: write one edge a line, or name the columns "
            "source and target in a header",
        )


def _refuse_counts(line: int, rows: list[list[int]]) -> None:
    """Contest files begin with the numbers of nodes and edges, which look like an edge."""
    top, *others = rows
    highest = max((end for ends in others for end in ends), default=top[0] + 1)
    if len(top) == 2 and top[1] == len(others) and top[0] >= highest:
        raise problem(
            line,
            "this may be an edge, or the numbers of nodes and edges: move an edge further down, "
            f"or delete the numbers and give --lights {top[0]}",
        )
    if len(top) == 1 and top[0] > highest:
        raise problem(
            line,
            "this may be a node, or the number of nodes: move a node further down, or delete the "
            f"number and give --lights {top[0]}",
        )
