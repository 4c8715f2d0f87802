"""Wiring as text, in which each line lists an edge, a node's neighbours or a button's lights."""

from __future__ import annotations

import re
from collections import Counter
from unicodedata import normalize

from lightslab.errors import quoted
from lightslab.formats.cell_lists import open_brackets
from lightslab.formats.graphs.documents import Edges, read_json
from lightslab.formats.ledger import HEADER, Ledger, Line, Suggestion, problem
from lightslab.formats.source import File
from lightslab.formats.tables.delimited import records_of
from lightslab.formats.tables.number_grids import without_titles
from lightslab.formats.tables.packs import Record
from lightslab.formats.text.marks import FILLER, USUAL, Legend, unquoted
from lightslab.formats.text.nested_lists import lists_in, rows_in

INTEGER = re.compile(r"-?[0-9]{1,18}(\.0+)?")
_ARROW = re.compile(r"->|→")
_LONGEST_EDGE = 10_000
_HEADING_LINES = 20
_LINK = re.compile(r"->|→|--|[–—]|\s-\s")
_ATTRIBUTES = re.compile(r""" \{(?:['"].*)?\}\s*$""")  # as NetworkX writes them
_DASHED_NUMBERS = re.compile(r"\s*+(\d++)-(\d++)\s*+")
_BRACKETED = re.compile(r"[\[({]([^\[\](){}]*+)[\])}]")
# Not Excel's #REF!, nor a name in quotes that has another beside it.
_COMMENT = re.compile(
    r'(?!\s*+"#[^"]*+"[\s,;|]++[^\s,;|])[\s"]*+(#(?!N/A|[A-Z/0]++[!?])|//|%|```|sep=.$)'
)
_NEIGHBOURS = re.compile(r"\s*+(?:[^\s:,;]++\s*+:(?:[\s\[({]|$)|\d++:[\d, ]++$)")  # 1: 2 3
_ARROW_TO_LIST = re.compile(r"(?:->|→)\s*+[\[({]")
_COLUMN_NAMES = (
    re.compile(r"source|src|from|(node|vertex|id)[ _]?[1au]", re.IGNORECASE),
    re.compile(r"target|dst|dest|destination|to|(node|vertex|id)[ _]?[2bv]", re.IGNORECASE),
)
_ASSIGNMENT = re.compile(r"^\s*+[^\W\d]\w*+\s*+=")
_LIGHT = re.compile(r"([0-9]{1,18})(\.0+)?")


def read_edges(file: File) -> Edges:
    options = file.options
    if options.format in (None, "text") and re.match(r"\s*\[\s*\[", file.text):
        return read_json(file)
    lines = _content_of(_page_of(file))
    if lines and all(_is_graph6(line.text.strip()) for line in lines):
        fix = "convert it to an edge list, as with showg -e or NetworkX's read_graph6"
        raise problem(lines[0].number, f"this looks like graph6 or sparse6: {fix}")
    for number, _ in (line for line in lines if not options.directed and _ARROW.search(line.text)):
        one_way = Suggestion("if that is meant", directed=True)
        raise problem(number, "an arrow is one-way: write A B", one_way)
    has_colons = 2 * sum(bool(_NEIGHBOURS.match(line.text)) for line in lines) > len(lines)
    is_marked = has_colons or bool(_ARROW_TO_LIST.search(file.text))
    if options.format == "adjlist" or (options.format in (None, "text", "xlsx") and is_marked):
        file.ledger.use_lines(line.number for line in lines)
        return _adjacent(lines[options.header :], is_marked), False
    return _edges(_records(lines, file.ledger), options.header, file.ledger), False


def _is_graph6(text: str) -> bool:
    """In graph6, the first character gives the number of nodes, and so the length."""
    nodes = ord(text[0]) - 63
    has_length = len(text) == 1 + -(-nodes * (nodes - 1) // 12) > 1 or text.startswith("~")
    return bool(re.fullmatch(r"(>>\w+6<<:?|:)[?-~]++" if not has_length else "[?-~]++", text))


def _adjacent(lines: list[Line], is_marked: bool) -> list[list[str]]:
    """From `a: b c`, or without such a mark from `a b c`."""
    rows = []
    for number, text in lines:
        # Spaces separate neighbours only where commas don't, or "New York" would be two.
        node, *neighbours = re.split(r":|->|→|,", text)
        names = [node, *neighbours] if len(neighbours) > 1 else [node]
        if is_marked and any(len(name.strip(" \t;()[]{}").split()) > 1 for name in names):
            fix = "write one node before its neighbours, and no space in a name: a: b c"
            raise problem(number, f"in an adjacency list, {fix}")
        ends = re.sub(r"->|[→:,;()\[\]{}\"']", " ", text).split()
        rows += [ends[:1], *([ends[0], other] for other in ends[1:])]
    return list(filter(None, rows))


def _page_of(file: File) -> list[Line]:
    return [Line(number, USUAL.without_remark(each)) for number, each in file.lines()]


def _content_of(page: list[Line]) -> list[Line]:
    return [each for each in page if each.text.strip(FILLER) and not _COMMENT.match(each.text)]


def _edges(records: list[Record], has_header: bool, ledger: Ledger) -> list[list[str]]:
    """The two ends of each edge, or one for a node that stands alone."""
    named = _under_named_columns(records, has_header, ledger)
    if named is not None:
        edges = named
    elif has_header:
        edges = records[1:]
        ledger.use_lines(line for line, _ in records[:1])
    else:
        edges = _without_title(records, ledger)
        _refuse_counts(edges)
    ledger.use_lines(line for line, _ in edges)
    for line, ends in edges:
        if "" in ends:
            raise problem(line, "an end is empty: fill it in, or write a lone node without a comma")
        if len(ends) > 2:
            raise problem(
                line,
                f"an edge has two ends, not {len(ends)}: write one edge a line, or name the "
                "columns source and target in a header",
                Suggestion("if each line is a node and its neighbours", format="adjlist"),
            )
        for name in ends if named is None else ():
            if open_brackets(name):
                fix = "write one edge a line, or JSON such as [[1, 2], [2, 3]]"
                raise problem(line, f"{quoted(name)} looks like part of a list, not a node: {fix}")
    uses = _uses(edges)
    for line, [name, *others] in edges:
        if not others and uses[name] == 1 and re.search(r"[\s,;|]", name):
            ledger.note(line, f"{quoted(name)} is read as one node, with no edge.")
            break
    return [ends for _, ends in edges]


def _records(lines: list[Line], ledger: Ledger) -> list[Record]:
    for attributes in filter(None, (_ATTRIBUTES.search(text) for _, text in lines)):
        ledger.enter("attributes", re.findall(r"""[{,] ?['"]([^'"]*+)""", attributes[0]))
    lines = [Line(number, _plain_edge(text)) for number, text in lines]
    for number, text in lines:
        if len(text) > _LONGEST_EDGE or text.count('"') % 2:
            raise problem(number, "this is no edge: write each on one line, and close its quotes")
    # The separator is that of most lines, so that names and titles may hold the others.
    votes = Counter(next((each for each in "\t;,|" if each in text), " ") for _, text in lines)
    separator = max(votes, key=lambda each: (votes[each], each != " "), default=" ")
    records = []
    for number, fields in (record for line in lines for record in records_of([line], separator)):
        ends = [each.strip().strip("'‘’“”") for each in fields]
        if len(ends) == 1 and _are_numbers(split := re.split(r"[\s,;|]+", ends[0])):
            ends = split
        while len(ends) > 2 and not ends[-1]:
            ends.pop()
        records.append(Record(number, ends))
    return [record for record in records if record.filled]


def _plain_edge(text: str) -> str:
    """`(1, 2),`, `1-2`, `a -- b;` and NetworkX's `1 2 {}` as two fields."""
    text = _ATTRIBUTES.sub("", normalize("NFC", text).replace("\xa0", " ")).strip(" ")
    inner = text.rstrip(",;")
    if bracketed := _BRACKETED.fullmatch(inner):
        return bracketed[1]
    if dashed := _DASHED_NUMBERS.fullmatch(inner):
        return f"{dashed[1]}\t{dashed[2]}"
    is_spaced = " " in inner and not re.search("[\t;,|]", inner)
    return _LINK.sub("\t", inner) if is_spaced or _ARROW.search(inner) else text


def _under_named_columns(
    records: list[Record], has_header: bool, ledger: Ledger
) -> list[Record] | None:
    """The edges under a header such as source,target."""
    for index, (_, header) in enumerate(records[:_HEADING_LINES]):
        columns = [
            next((at for at, text in enumerate(header) if name.fullmatch(text)), -1)
            for name in _COLUMN_NAMES
        ]
        if min(columns) < 0:
            continue
        body = [each for each in records[index + 1 :] if each.fields != header]
        edges = [Record(e.line, [e.at(at) for at in columns][: len(e.fields)]) for e in body]
        # `node1 node2` is an edge if other edges use those names.
        if has_header or not {header[at] for at in columns} & _uses(records[:index] + edges).keys():
            filled = sorted({at for _, fields in body for at, text in enumerate(fields) if text})
            names = {at: records[index].at(at) or f"column {at + 1}" for at in filled}
            ledger.enter("columns", [name for at, name in names.items() if at not in columns])
            ledger.use_lines(line for line, fields in records if fields == header)
            return edges
    return None


def _without_title(records: list[Record], ledger: Ledger) -> list[Record]:
    if 2 * sum(_are_numbers(ends) for _, ends in records) >= len(records) > 0:
        return _from_first_numbers(records)
    # Among named nodes, a title is a first line whose words occur nowhere else.
    uses = _uses(records)
    for index, (line, ends) in enumerate(records[:-1]):
        if any(uses[name] > 1 for name in ends if name):
            return records[index:]
        is_edge, shown = len(ends) == 2 and all(ends), quoted(" ".join(ends).strip())
        others = [each for _, each in records[index + 1 :] if len(each) == 2]
        if is_edge and (len(others) < 2 or any(uses[a] + uses[b] == 2 for a, b in others)):
            ledger.note(line, f"{quoted(','.join(ends))} is read as an edge.", HEADER)
            return records[index:]
        if is_edge or len(" ".join(ends).split()) == 1:
            raise problem(line, f"{shown} may be a title or a node: move it further down", HEADER)
    return records[-1:]


def _from_first_numbers(records: list[Record]) -> list[Record]:
    first = next(line for line, ends in records if _are_numbers(ends))
    for line, fields in (each for each in records if not _are_numbers(each.fields)):
        text = " ".join(fields)
        has_number = len(fields) == 2 and any(map(INTEGER.fullmatch, fields))
        is_title = USUAL.is_words(text) and (not has_number or fields[0].istitle())
        if line > first or not is_title:
            raise problem(
                line, f"{quoted(text)} stands among numbered nodes: correct it, or put # before it"
            )
    return [each for each in records if each.line >= first]


def _refuse_counts(records: list[Record]) -> None:
    """Contest files begin with the numbers of nodes and edges, which look like an edge."""
    if len(records) < 2 or not all(_are_numbers(ends) for _, ends in records):
        return
    top, *others = ([int(end.partition(".")[0]) for end in ends] for _, ends in records)
    highest = max(map(max, others))
    if (top[1:] == [len(others)] and top[0] >= highest) or (len(top) == 1 and top[0] > highest):
        raise problem(
            records[0].line,
            "this may count the nodes and edges: move it further down",
            Suggestion("if it does", header=True, lights=top[0]),
        )


def _uses(records: list[Record]) -> Counter[str]:
    return Counter(name for _, ends in records for name in ends)


def _are_numbers(ends: list[str]) -> bool:
    return all(map(INTEGER.fullmatch, ends))


def read_buttons(file: File) -> list[list[int]]:
    """Each button's lights: in brackets, or else a button a line."""
    page, first = _page_of(file), file.options.numbering.first
    content = [Line(number, _ASSIGNMENT.sub("", text)) for number, text in _content_of(page)]
    lines = without_titles(content[file.options.header :])
    file.ledger.use_lines(line.number for line in content[: file.options.header])
    is_bare = not any(re.search(r"[\[\](){}]", text) for _, text in lines)
    if not is_bare:
        lists = lists_in(lines, Legend(ledger=file.ledger), titles=False)
        lines = []
        for each in lists:  # of buttons, or of one button's lights
            lines += rows_in(each, USUAL) if each.lists else [Line(each.line, each.text)]
    elif lines:
        file.ledger.use_lines(line.number for line in lines)
        for number, text in page[lines[0].number : lines[-1].number]:
            if not text.strip(FILLER):
                raise problem(number, "this gap may be a button: remove it, or write () (1,2) …")
    buttons = [_lights(line, first) for line in lines]
    if len(buttons) > 2 and buttons[0] == [len(buttons) - first] and is_bare:
        counts = Suggestion("if it counts them", header=True)
        file.ledger.note(lines[0].number, "this is read as a button.", counts)
    if file.options.states in (None, 2):
        for line, lights in zip(lines, buttons, strict=True):
            if len(set(lights)) < len(lights):
                remark = "every number is read as a light, and a repeated one is toggled once."
                file.ledger.note(line.number, remark)
    return buttons


def _lights(line: Line, first: int) -> list[int]:
    lights = []
    for word in re.findall(r"[^\s,;|]+", unquoted(line.text)):
        if not (light := _LIGHT.fullmatch(word)) or int(light[1]) < first:
            raise problem(
                line.number,
                f"{quoted(word)} is no light: list each button's lights as numbers from {first}",
                Suggestion("if they count from 0", numbering="0"),
                HEADER,
            )
        lights.append(int(light[1]) + 1 - first)
    return lights
