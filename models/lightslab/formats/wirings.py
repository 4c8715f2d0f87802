"""Free wiring: for each button, the lights that it toggles."""

from __future__ import annotations

import re
from itertools import dropwhile

from lightslab.board import Board
from lightslab.formats.marks import Legend
from lightslab.formats.rows import is_words, unquoted, without_remark
from lightslab.formats.source import Line, Source, opened, problem, quoted, read_text

_FILLER = " \t\xa0,;\"'"
_COMMENT = re.compile(r'[\s"]*+(#(?!N/A|[A-Z/0]++[!?])|//|%|```|sep=.$)')  # not Excel's #REF!
_ASSIGNMENT = re.compile(r"^\s*+\w++\s*+=")
_LIGHT = re.compile(r"(0{0,9}[1-9][0-9]{0,17})(\.0+)?")
_LIKE_A_BUTTON = re.compile(r"^\W*+\d|[,;]\s*+\d++\W*+$")
_BRACKET = re.compile(r"([\[\](){}])")


def read_wiring(source: Source, lights: int | None = None) -> Board:
    """Each button's lights, from 1: in brackets, or else a button a line."""
    page = page_of(source)
    lines = [Line(number, _ASSIGNMENT.sub("", text)) for number, text in content_of(page)]
    lines = list(dropwhile(_is_title, lines))
    if any(_BRACKET.search(text) for _, text in lines):
        lines = _groups(lines)
    elif lines:
        for number, text in page[lines[0].number : lines[-1].number]:
            if not text.strip(_FILLER):
                raise problem(number, "this gap may be a button: remove it, or write () (1,2) …")
    buttons = [_lights(line) for line in lines]
    highest = max((light for each in buttons for light in each), default=1)
    return Board.wired(highest if lights is None else lights, buttons)


def page_of(source: Source) -> list[Line]:
    """Every line of a file that draws no board, without the remark at its end."""
    with opened(source) as stream:
        lines, _ = read_text(stream, stream.read(8))
    legend = Legend()
    return [Line(number, without_remark(text, legend)) for number, text in lines]


def content_of(page: list[Line]) -> list[Line]:
    return [each for each in page if each.text.strip(_FILLER) and not _COMMENT.match(each.text)]


def _is_title(line: Line) -> bool:
    return is_words(line.text, Legend()) and not _LIKE_A_BUTTON.search(line.text)


def _groups(lines: list[Line]) -> list[Line]:
    """The text within each innermost pair of brackets."""
    groups: list[Line] = []
    inside: list[str] | None = None  # None between lists
    depth = 0
    for number, text in lines:
        for piece in _BRACKET.split(text):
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
            if stray.strip(_FILLER) or not 0 <= depth <= 2:
                raise problem(number, "put each button's lights in one pair of brackets: (1,2) (3)")
    if depth:
        raise problem(lines[-1].number, "a list is never closed: add its bracket")
    return groups


def _lights(line: Line) -> list[int]:
    lights = []
    for word in re.findall(r"[^\s,;|]+", unquoted(line.text)):
        if not (light := _LIGHT.fullmatch(word)):
            raise problem(
                line.number,
                f"{quoted(word)} is no light: use numbers from 1, or --file for a machine line",
            )
        lights.append(int(light[1]))
    return lights
