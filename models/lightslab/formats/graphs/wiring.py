"""Each button's lights: in brackets, or else a button a line."""

from __future__ import annotations

import re

from lightslab.errors import quoted
from lightslab.formats.graphs.edge_lists import content_of, page_of
from lightslab.formats.source import File, Line, note, problem
from lightslab.formats.tables.number_grids import without_titles
from lightslab.formats.text import nested_lists
from lightslab.formats.text.marks import Legend
from lightslab.formats.text.splitting import FILLER, unquoted

_ASSIGNMENT = re.compile(r"^\s*+\w++\s*+=")
_LIGHT = re.compile(r"([0-9]{1,18})(\.0+)?")


def read_buttons(file: File) -> list[list[int]]:
    options, page = file.options, page_of(file.text)
    content = [Line(number, _ASSIGNMENT.sub("", text)) for number, text in content_of(page)]
    lines = without_titles(content[options.header :])
    is_bare = not any(re.search(r"[\[\](){}]", text) for _, text in lines)
    if not is_bare:
        lists = nested_lists.lists_in(lines, Legend(), titles=False)
        lines = [row for each in lists for row in nested_lists.rows_or_self(each)]
    elif lines:
        for number, text in page[lines[0].number : lines[-1].number]:
            if not text.strip(FILLER):
                raise problem(number, "this gap may be a button: remove it, or write () (1,2) …")
    buttons = [_lights(line, options.numbering.first) for line in lines]
    if len(buttons) > 2 and buttons[0] == [len(buttons) - options.numbering.first] and is_bare:
        note(f"line {lines[0].number}: this is read as a button. If it counts them, give --header.")
    return buttons


def _lights(line: Line, first: int) -> list[int]:
    lights = []
    for word in re.findall(r"[^\s,;|]+", unquoted(line.text)):
        if not (light := _LIGHT.fullmatch(word)) or int(light[1]) < first:
            raise problem(
                line.number,
                f"{quoted(word)} is no light: use numbers from {first}, --numbering 0 for numbers "
                "from 0, or --file for a machine line",
            )
        lights.append(int(light[1]) + 1 - first)
    return lights
