"""Each button's lights: in brackets, or else a button a line."""

from __future__ import annotations

import re

from lightslab.errors import quoted
from lightslab.formats.graphs.edge_lists import content_of, page_of
from lightslab.formats.source import File, Line
from lightslab.formats.suggestions import HEADER, Suggestion, problem
from lightslab.formats.tables.number_grids import without_titles
from lightslab.formats.text.marks import Legend
from lightslab.formats.text.nested_lists import lists_in, rows_in
from lightslab.formats.text.splitting import FILLER, unquoted

_ASSIGNMENT = re.compile(r"^\s*+[^\W\d]\w*+\s*+=")
_LIGHT = re.compile(r"([0-9]{1,18})(\.0+)?")


def read_buttons(file: File) -> list[list[int]]:
    page, first = page_of(file), file.options.numbering.first
    content = [Line(number, _ASSIGNMENT.sub("", text)) for number, text in content_of(page)]
    lines = without_titles(content[file.options.header :])
    file.ledger.use_lines(line.number for line in content[: file.options.header])
    is_bare = not any(re.search(r"[\[\](){}]", text) for _, text in lines)
    if not is_bare:
        lists = lists_in(lines, Legend(ledger=file.ledger), titles=False)
        lines = []
        for each in lists:  # of buttons, or of one button's lights
            lines += rows_in(each, Legend()) if each.lists else [Line(each.line, each.text)]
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
