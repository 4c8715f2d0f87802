"""Wiring from text: a graph's edge list, or each button's lights."""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence

from lightslab.board import Board
from lightslab.errors import InputError
from lightslab.formats.marks import Legend
from lightslab.formats.rows import is_words, tidied, unquoted
from lightslab.formats.source import Line, Source, opened, problem, quoted, read_text
from lightslab.wires import check_wire_count

_LONGEST_EDGE = 10_000
_COMMENT = re.compile(
    r"""[\s"]*+(#(?!N/A|[A-Z/0]++[!?])|//|%|sep=.$)"""
)  # not a spreadsheet's #REF!
_FILLER = " \t,;\"'"
_INTEGER = re.compile(r"-?[0-9]{1,18}(\.0+)?")
_ARROW = re.compile(r"->|→")
_LINK = re.compile(r"->|→|--|[–—]|\s-\s")
_NUMBERS_WITH_DASH = re.compile(r"\s*+(\d++)-(\d++)\s*+")
_HEADERS = re.compile(
    r"(source|src|from|start|tail|u|(node|vertex|id)[ _]?[1au]),"
    r"(target|dst|dest|destination|to|end|head|v|(node|vertex|id)[ _]?[2bv])(,.*)?"
)
_GROUP = re.compile(r"[\[({]([^\[\](){}]*+)[\])}]")
_BRACKET = re.compile(r"[\[\](){}]")

_ASSIGNMENT = re.compile(r"^\s*+\w++\s*+=")

_Fields = tuple[int, list[str]]  # a line's number and its fields


def read_graph(
    source: Source, nodes: int | None = None, directed: bool = False, toggles_self: bool = True
) -> Board:
    """An edge a line. A node with no edge stands alone on its line, or is counted in `nodes`."""
    lines = _content(_page(source))
    for number, text in lines if not directed else ():
        if _ARROW.search(text):
            raise problem(number, "an arrow is one-way: give --directed, or write A B")
    rows = _without_heading(_fields(lines))
    if not rows:
        raise InputError("the file has no edges: write one a line, such as 1 2")
    for number, ends in rows:
        if "" in ends:
            raise problem(
                number, "an end is empty: fill it in, or write a lone node without a comma"
            )
        if len(ends) > 2:
            raise problem(
                number,
                f"an edge has two ends, not {len(ends)}: write one edge a line, or name the "
                "columns source and target in a header",
            )
    if not all(_are_integers(ends) for _, ends in rows):
        if nodes is not None:
            raise InputError("--lights counts numbered nodes: give each named node a line instead")
        edges = [ends for _, ends in rows]
        named = [end for ends in edges for end in ends]
        return _graph(edges, named, directed, toggles_self)
    numbered = [[int(end.partition(".")[0]) for end in ends] for _, ends in rows]
    _refuse_counts(rows[0][0], numbered)
    found = sorted({end for ends in numbered for end in ends})
    first = min(found[0], 1)
    if nodes is None:
        return _graph(numbered, found, directed, toggles_self)
    if found[-1] >= first + nodes:
        raise InputError(f"node {found[-1]} lies past --lights {nodes}: raise that number")
    check_wire_count(nodes)
    return _graph(numbered, range(first, first + nodes), directed, toggles_self)


def _graph(
    rows: Sequence[Sequence[Hashable]],
    nodes: Iterable[Hashable],
    directed: bool,
    toggles_self: bool,
) -> Board:
    edges = [ends for ends in rows if len(ends) == 2]
    return Board.graph(edges, nodes=nodes, directed=directed, toggles_self=toggles_self)


def _page(source: Source) -> list[Line]:
    with opened(source) as stream:
        lines, _ = read_text(stream, stream.read(8))
    legend = Legend()
    return [Line(number, tidied(text, legend)) for number, text in lines]


def _content(page: list[Line]) -> list[Line]:
    return [each for each in page if each.text.strip(_FILLER) and not _COMMENT.match(each.text)]


def _fields(lines: list[Line]) -> list[_Fields]:
    texts = [_plain_edge(text) for _, text in lines]
    # The separator is that of most lines, so that names and titles may hold the others.
    votes = Counter(next((each for each in "\t;,|" if each in text), " ") for text in texts)
    separator = max(votes, key=lambda each: (votes[each], each != " "), default=" ")
    rows = []
    for (number, _), text in zip(lines, texts, strict=True):
        if len(text) > _LONGEST_EDGE:
            raise problem(number, "this line is too long for an edge: write one edge a line")
        fields = next(csv.reader([text], delimiter=separator, skipinitialspace=True))
        ends = [each.strip().strip("'‘’“”") for each in fields]
        if len(ends) == 1 and _are_integers(split := re.split(r"[\s,;|]+", ends[0])):
            ends = split
        while len(ends) > 2 and not ends[-1]:
            ends.pop()
        rows.append((number, ends))
    return [row for row in rows if any(row[1])]


def _plain_edge(text: str) -> str:
    """`(1, 2),`, `1-2`, `a -- b;` and NetworkX's `1 2 {}` as two fields."""
    text = text.partition(" {")[0].strip(" ")
    inner = text.rstrip(",;")
    if group := _GROUP.fullmatch(inner):
        return group[1]
    if dashed := _NUMBERS_WITH_DASH.fullmatch(inner):
        return f"{dashed[1]}\t{dashed[2]}"
    if (not re.search("[\t;,|]", inner) and len(inner.split()) > 1) or _ARROW.search(inner):
        return _LINK.sub("\t", inner)
    return text


def _without_heading(rows: list[_Fields]) -> list[_Fields]:
    """Drop a title and a header. Under a header, further columns are the user's own."""
    for index, (_, fields) in enumerate(rows[:20]):
        if _HEADERS.fullmatch(",".join(fields).lower()) and (index == 0 or fields[0] != "u"):
            return [(number, ends[:2]) for number, ends in rows[index + 1 :] if ends != fields]
    numeric = [_are_integers(fields) for _, fields in rows]
    if 2 * sum(numeric) >= len(rows) > 0:
        first = numeric.index(True)
        for number, fields in (row for row, flag in zip(rows, numeric, strict=True) if not flag):
            in_heading = number < rows[first][0]
            if not in_heading or not is_words(" ".join(fields), Legend()) or _is_half_edge(fields):
                raise problem(
                    number,
                    f"{quoted(' '.join(fields))} stands among numbered nodes: correct it, or put "
                    "# before it",
                )
        return rows[first:]
    named = Counter(name for _, fields in rows for name in fields)
    while len(rows) > 1 and all(named[name] == 1 for name in rows[0][1] if name):
        number, fields = rows[0]
        words = " ".join(fields).split()
        if len(fields) == 2 and all(fields) and not _hang_together(rows[1:], named):
            break
        if len(words) == 1 or (len(fields) == 2 and all(fields)):
            raise problem(
                number,
                f"{quoted(' '.join(words))} may be a title or a node: put # before a title, or "
                "move the line further down",
            )
        del rows[0]
    return rows


def _hang_together(rows: list[_Fields], named: Counter[str]) -> bool:
    """Whether every edge touches another. A first line that does not may then be a title."""
    edges = [ends for _, ends in rows if len(ends) == 2]
    return len(edges) > 1 and all(named[one] + named[other] > 2 for one, other in edges)


def _is_half_edge(fields: list[str]) -> bool:
    return len(fields) == 2 and any(map(_INTEGER.fullmatch, fields)) and not fields[0].istitle()


def _are_integers(fields: list[str]) -> bool:
    return all(map(_INTEGER.fullmatch, fields))


def _refuse_counts(line: int, rows: list[list[int]]) -> None:
    """Contest files begin with the numbers of nodes and edges, which look like an edge."""
    top, *others = rows
    highest = max((end for ends in others for end in ends), default=top[0] + 1)
    if len(top) == 2 and top[1] == len(others) and top[0] >= highest:
        raise problem(
            line,
            f"this may be an edge, or the numbers of nodes and edges: move an edge further down, "
            f"or delete the numbers and give --lights {top[0]}",
        )
    if len(top) == 1 and others and top[0] == highest + 1 and any(0 in ends for ends in others):
        raise problem(line, "this may be a node or their number: delete it, and give --lights N")


def read_wiring(source: Source, lights: int | None = None) -> Board:
    """Each button's lights, from 1: in brackets, or else a button a line."""
    page = _page(source)
    lines = [Line(number, _ASSIGNMENT.sub("", text)) for number, text in _content(page)]
    while (
        lines
        and is_words(lines[0].text, Legend())
        and not re.search(r"^\W*\d|[,;]\s*\d+\W*$", lines[0].text)
    ):
        del lines[0]
    if any(_BRACKET.search(text) for _, text in lines):
        lines = _groups(lines)
    elif lines:
        for number, text in page[lines[0].number : lines[-1].number]:
            if not text.strip(_FILLER):
                raise problem(number, "this gap may be a button: remove it, or write () (1,2) …")
    buttons = [_lights(line) for line in lines]
    highest = max((light for each in buttons for light in each), default=1)
    return Board.wired(highest if lights is None else lights, buttons)


def _groups(lines: list[Line]) -> list[Line]:
    groups: list[Line] = []
    inside: list[str] | None = None  # the text of the innermost open list
    depth = 0
    for number, text in lines:
        for piece in re.split(f"({_BRACKET.pattern})", unquoted(text)):
            if piece in ("[", "(", "{"):
                stray, inside, depth = "".join(inside or ()), [], depth + 1
            elif piece in ("]", ")", "}"):
                groups += [] if inside is None else [Line(number, " ".join(inside))]
                stray, inside, depth = "", None, depth - 1
            elif inside is None:
                stray = piece
            else:
                inside.append(piece)
                continue
            if stray.strip(" \t,;") or not 0 <= depth <= 2:
                raise problem(number, "put each button's lights in one pair of brackets: (1,2) (3)")
    if depth:
        raise problem(lines[-1].number, "a list is never closed: add its bracket")
    return groups


def _lights(line: Line) -> list[int]:
    words = re.findall(r"[^\s,;|]+", unquoted(line.text))
    for word in words:
        if not _INTEGER.fullmatch(word) or word.partition(".")[0].strip("0")[:1] in ("", "-"):
            raise problem(
                line.number,
                f"{quoted(word)} is no light: use numbers from 1, or --file for a machine line",
            )
    return [int(word.partition(".")[0]) for word in words]
