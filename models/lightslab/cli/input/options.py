"""The options that name a board or a puzzle, for every command that takes one."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from dataclasses import fields
from typing import Any

import click

from lightslab.cli.input.request import Request
from lightslab.formats.numbering import NUMBERINGS
from lightslab.formats.options import FORMATS, GRAPH_FORMATS
from lightslab.grid import NEIGHBOURHOODS

Callback = Callable[..., Any]
Decorator = Callable[[Callback], Callback]

# Only for completion: the readers say what is wrong with a path.
_PATH = click.Path(readable=False, allow_dash=True)


def completing(choices: Callable[[], Sequence[str]]) -> Callable[[Any, Any, str], list[str]]:
    """Shell completion for an option that also takes other values."""
    return lambda _ctx, _param, typed: [each for each in choices() if each.startswith(typed)]


def _flag(*names: str, help: str) -> Decorator:
    return click.option(*names, is_flag=True, help=help)


def _cells(name: str, help: str) -> Decorator:
    return _repeatable(name, "CELLS", help)


def _file(name: str, help: str, metavar: str = "FILE") -> Decorator:
    return click.option(name, type=_PATH, metavar=metavar, help=help)


def _repeatable(name: str, metavar: str, help: str) -> Decorator:
    return click.option(name, metavar=metavar, multiple=True, help=help)


def _format(name: str) -> Decorator:
    formats = list(dict.fromkeys([*FORMATS, *GRAPH_FORMATS]))
    return click.option(
        name,
        "file_format",
        metavar="NAME",
        shell_complete=completing(lambda: formats),
        help=f"What the file is, if that is not recognised: {', '.join(formats)}.",
    )


_BOARD: list[Decorator] = [
    click.option("--states", type=int, metavar="M", help="How many a light has.  [default: 2]"),
    click.option(
        "--numbering",
        type=click.Choice(NUMBERINGS, case_sensitive=False),
        help="How cells are written, in and out: by rows from 1 or 0, by columns, or as "
        "(row,column) from 1 or 0.  [default: 1]",
    ),
    _flag("--wrap", help="Join opposite edges: a torus."),
    _cells("--missing", "Cells with no light and no button, such as 13,14."),
    _cells("--broken", "Lights whose button does nothing."),
    click.option(
        "--neighbourhood",
        "--neighborhood",
        metavar="NAME|OFFSETS",
        shell_complete=completing(lambda: NEIGHBOURHOODS),
        help=f"What a press toggles: {', '.join(NEIGHBOURHOODS)}, or (down,right) offsets "
        "such as '(0,0) (1,2)'.  [default: plus]",
    ),
    _file("--graph", "In place of SIZE: a graph, one edge a line."),
    _flag("--directed", help="With --graph: the edge A B lets A toggle B, and not B toggle A."),
    _flag("--neighbours-only", help="With --graph: a press leaves its own light alone."),
    _file(
        "--wiring",
        "In place of SIZE: each button's lights, such as '(4) (2,4) (3)', or a file of them.",
        "LISTS|FILE",
    ),
    click.option(
        "--lights",
        type=int,
        metavar="N",
        help="With --wiring or --graph: the number of lights.  [default: the highest named]",
    ),
    _file("--matrix", "In place of SIZE: lights × buttons, as Matrix Market, .npy or text."),
    _flag("--transpose", help="With --matrix: it is buttons × lights."),
    _file(
        "--file",
        "In place of SIZE: drawn boards, in any usual form; - is standard input. Beside --graph, "
        "--wiring or --matrix, it draws the start.",
    ),
    click.option("--on", metavar="CHAR", help="With --file: the mark of a lit cell."),
    click.option("--hole", metavar="CHAR", help="With --file: the mark of a missing cell."),
    click.option("--column", metavar="NAME", help="With --file: a table's column of boards."),
    click.option("--size", metavar="ROWSxCOLS", help="With --file: the size, if it is unclear."),
    _flag("--lit-cells", help="With --file: a level is a list of its lit cells."),
    _flag("--header", help="The file's first line is a header."),
    click.option("--encoding", metavar="NAME", help="Of the files, such as cp1251."),
]
_FORMAT = _format("--format")
_START = _cells("--start", "The lights that are on at first, or CELL=STATE.  [default: none]")
_TURN = click.option(
    "--turn",
    metavar="off|on|same|STATE",
    shell_complete=completing(lambda: ("off", "on", "same")),
    help="The target is every light off, on, in any one state, or in this one.  [default: off]",
)
_PUZZLE: list[Decorator] = [
    _START,
    _flag("--all-on", help="The target is every light."),
    click.option("--random", type=int, metavar="SEED", help="The target is random and solvable."),
    _TURN,
    _file("--target", "The target is drawn: in a file, or as in 010/111/010.", "FILE|ROWS"),
    _cells("--ignore", "Lights that may end in any state; ? in a drawing."),
    _repeatable(
        "--costs",
        "LIST|FILE",
        "Of one press of a button: 1=5,7=0, or a file shaped like the board.  [default: 1]",
    ),
    _repeatable(
        "--at-most",
        "K:CELLS",
        "At most K presses fall on these buttons, on all, or on each of the rows or columns.",
    ),
    _repeatable("--at-least", "K:CELLS", "At least K presses do."),
]
_MANY = _flag("--many", help="With --file: empty lines separate boards.")


def board_flags(callback: Callback) -> Callback:
    """The flags for boards and files alone, passed as they are: each is a field of `Request`."""
    for option in reversed([*_BOARD, _FORMAT, _TURN, _MANY]):
        callback = option(callback)
    return callback


def _as_request(words: str, *options: Decorator) -> Decorator:
    """A decorator that adds the words and these options, and passes them on as one `request`."""

    def decorate(callback: Callback) -> Callback:
        @functools.wraps(callback)
        def with_request(**given: Any) -> Any:
            names = (each.name for each in fields(Request))
            shared = {name: given.pop(name) for name in names if name in given}
            return callback(request=Request(**shared), **given)

        for option in reversed([click.argument("words", nargs=-1, metavar=words), *options]):
            option(with_request)
        return with_request

    return decorate


board_options = _as_request("SIZE", *_BOARD, _FORMAT, _TURN)
press_options = _as_request("SIZE [BUTTONS]...", *_BOARD, _FORMAT, _START)
puzzle_options = _as_request("SIZE [LIGHTS]...", *_BOARD, _FORMAT, *_PUZZLE, _MANY)
# In `export`, --format names what is written.
export_options = _as_request("SIZE [LIGHTS]...", *_BOARD, _format("--file-format"), *_PUZZLE, _MANY)
