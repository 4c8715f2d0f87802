"""What every reader of boards gives: a `Pack` of `Level`s, each of which shows a `Drawing`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from lightslab.bits import Flags
from lightslab.board import Board
from lightslab.counts import Digits
from lightslab.formats.text.marks import Legend


class Drawing(NamedTuple):
    """Lights as they were drawn, in arrays of rows."""

    states: Digits
    holes: Flags | None = None
    ignored: Flags | None = None
    board: Board | None = None  # if the text carries its own wiring
    is_target: bool = False  # if the text's form says so; other drawings are the start


class Level(NamedTuple):
    """One puzzle of a file. It is parsed on demand, so that a bad one spoils no other."""

    line: int  # or, where `unit` is "level", its number
    fields: Sequence[str]  # what a table of answers repeats of it
    legend: Legend
    start: str | Callable[[], Drawing]  # a one-line board, or the way to parse any other
    target: str = ""
    size: str = ""
    states: str = ""
    name: str | None = None
    unit: str = "line"

    @property
    def place(self) -> str:
        return f"{self.unit} {self.line}"


class Pack(NamedTuple):
    """A file's levels, and how to write a table of their answers for the same spreadsheet."""

    levels: list[Level]
    header: Sequence[str] = ("line",)
    is_table: bool = False
    delimiter: str = ","
    needs_byte_order_mark: bool = False
