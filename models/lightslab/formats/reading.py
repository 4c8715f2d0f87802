"""`read`: the puzzles in a file. One reader takes each format, and all give a `Pack`."""

from __future__ import annotations

import gc
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from inspect import signature
from typing import Any

import numpy as np

from lightslab.board import Board
from lightslab.cells import MAX_CELLS, Cells, gather
from lightslab.counts import Pattern
from lightslab.errors import InputError, whole_number
from lightslab.formats.levels import Pack
from lightslab.formats.numbering import Numbering
from lightslab.formats.options import LevelOptions, ReadOptions
from lightslab.formats.puzzles import puzzle_of
from lightslab.formats.recognising import read_file
from lightslab.formats.source import Source
from lightslab.puzzle import Puzzle


def read(source: Source, *, board: Board | None = None, **keywords: Any) -> list[Puzzle]:
    """The puzzles in a path, an open file or bytes. The format is recognised by content.

    A drawn board is the start, and is to be turned off unless `turn` or the file says otherwise.
    It lies on `board`, if that is given. Every other keyword does what the flag of its name does
    for `lights solve --file`. The first bad board raises `InputError`. Whatever is skipped or
    assumed is a warning of the logger "lightslab".
    """
    _SIGNATURE.bind(source, **keywords)
    numbering = Numbering(str(keywords.get("numbering", 1)))
    for name, what in (("missing", "missing cell"), ("broken", "broken button")):
        keywords[name] = _numbers(keywords.get(name, ()), numbering, what)
    if board and keywords.get("states") is None:
        keywords["states"] = board.states
    options = ReadOptions(**keywords)
    return [puzzle_of(level, options, board) for level in read_pack(source, options).levels]


# So that `help` and editors show each keyword.
_SOURCE, _BOARD, _ = signature(read).parameters.values()
_KEYWORDS = signature(LevelOptions).parameters.values()
_SIGNATURE = signature(read).replace(parameters=[_SOURCE, *_KEYWORDS, _BOARD])
vars(read)["__signature__"] = _SIGNATURE


def _numbers(cells: Iterable[Any], numbering: Numbering, what: str) -> list[int]:
    if numbering.name == "1":
        return list(gather(cells, MAX_CELLS, what))
    return [whole_number(number, f"a {what}", 0) for number in np.ravel(list(cells)).tolist()]


def read_pack(source: Source, options: ReadOptions) -> Pack:
    with _collector_paused():
        pack: Pack = read_file(source, options, "file")
    return pack


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A large file makes millions of tuples, which Python would search for cycles many times."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def read_pattern(source: Source, board: Board, options: ReadOptions) -> tuple[Pattern, Cells]:
    """One drawing on a known board, such as a target: its states, and its ignored lights."""
    size = options.size or (board.shape if options.lit_cells else None)
    options = replace(options, states=board.states, size=size, turn=None)
    levels = read_pack(source, options).levels
    if len(levels) > 1 or (levels[0].start and levels[0].target):
        raise InputError("this takes one drawing, but the file has several: keep one")
    puzzle = puzzle_of(levels[0], options, board)
    return puzzle.target or puzzle.start, puzzle.ignore
