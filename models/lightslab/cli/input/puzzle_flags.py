"""`PuzzleFlags`: what `--target`, `--ignore`, `--costs` and the rules add to a puzzle."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from lightslab.board import Board
from lightslab.cells import Cells
from lightslab.cli.input.files import name_of, names_a_file, naming_in_notes, reading
from lightslab.cli.input.notation import Notation
from lightslab.counts import Pattern
from lightslab.errors import InputError, TooLarge, quoted
from lightslab.formats.cell_lists import NUMBER
from lightslab.formats.options import ReadOptions
from lightslab.puzzle import Puzzle
from lightslab.rules import Rule

Group = Cells | None  # the buttons of a rule; None is all of them

MAX_RULED_BUTTONS = 1500 * 1500  # stored, the rule of a row or column takes a bit for every button
_ONE_LINE_DRAWING = re.compile(r"[\d#xX*.?_-][\d#xX*.?_/-]*")


@dataclass(frozen=True)
class PuzzleFlags:
    """The flags, as typed. They are read once for each board, which many levels may share."""

    target: str | None
    ignore: Sequence[str]
    costs: Sequence[str]
    at_least: Sequence[str]
    at_most: Sequence[str]
    inequalities: Sequence[str]
    rule_files: Sequence[str]
    options: ReadOptions
    _arguments: dict[Board, dict[str, Any]] = field(default_factory=dict)

    def __bool__(self) -> bool:
        rules = self.at_least, self.at_most, self.inequalities, self.rule_files
        return self.target is not None or any((self.ignore, self.costs, *rules))

    def added_to(self, puzzle: Puzzle) -> Puzzle:
        if not self:
            return puzzle
        if self.target is not None and (puzzle.target or puzzle.same):
            raise InputError("there is more than one target: leave out --target, or the other")
        if puzzle.board not in self._arguments:
            self._arguments[puzzle.board] = self._arguments_on(puzzle.board)
        arguments = self._arguments[puzzle.board]
        return replace(puzzle, **arguments | {"ignore": arguments["ignore"] | puzzle.ignore})

    def _arguments_on(self, board: Board) -> dict[str, Any]:
        """Those of `Puzzle`."""
        notation = Notation(board, self.options.numbering)
        arguments: dict[str, Any] = {
            "ignore": Cells(notation.cells(self.ignore, "light")),
            "costs": self._costs(notation),
            "rules": [
                *_parse_rules(notation, self.at_least, self.at_most),
                *self._weighted_rules(notation),
            ],
        }
        if self.target is not None:
            arguments["target"], unmarked = self._drawn_target(self.target, board)
            arguments["ignore"] |= unmarked
        return arguments

    def _drawn_target(self, text: str, board: Board) -> tuple[Pattern, Cells]:
        """The target, and the lights that it marks with `?`."""
        from lightslab.formats.reading import read_pattern

        with reading(text) as source:
            is_drawing = _ONE_LINE_DRAWING.fullmatch(text) and not names_a_file(text)
            return read_pattern(text.encode() if is_drawing else source, board, self.options)

    def _costs(self, notation: Notation) -> dict[int, int]:
        """A list overrides a file, so that one cost can be tried out."""
        from_files: dict[int, int] = {}
        lists = [text for text in self.costs if "=" in text and not names_a_file(text)]
        for path in (text for text in self.costs if text not in lists):
            from lightslab.formats.reading import read_costs

            if not names_a_file(path):
                raise InputError(f"--costs takes a file or a list such as 1=5,7=0, not {path!r}")
            with reading(path) as source:
                from_files |= read_costs(source, notation.board, self.options)
        return from_files | _parse_costs(notation, lists)

    def _weighted_rules(self, notation: Notation) -> Iterator[Rule]:
        if not self._typed_rules:
            return
        from lightslab.cli.input.inequalities import InequalityReader

        reader = InequalityReader(notation)
        for place, text in self._typed_rules:
            try:
                yield reader.rule(text)
            except InputError as error:
                raise type(error)(f"{place}: {error}") from None

    @cached_property
    def _typed_rules(self) -> list[tuple[str, str]]:
        """Each with its place. They are kept, since standard input can be read only once."""
        typed = [(f"--rule {quoted(text)}", text) for text in self.inequalities]
        for path in self.rule_files:
            from lightslab.formats.source import read_lines

            with reading(path) as source, naming_in_notes(path):
                for number, line in read_lines(source, self.options.encoding):
                    if (text := line.partition("#")[0]).strip():
                        typed.append((f"{name_of(path)}: line {number}", text))
        return typed


def _parse_costs(notation: Notation, words: Sequence[str]) -> dict[int, int]:
    """From `1=5,7=0`."""
    assigned, plain = notation.assignments(words, "button", "cost")
    if plain:
        name = notation.name(plain[0], "button")
        raise InputError(f"button {name} has no cost: write --costs {name}=COST")
    costs: dict[int, int] = {}
    for button, cost in assigned:
        if costs.setdefault(button, cost) != cost:
            raise InputError(f"button {notation.name(button, 'button')} has two costs: keep one")
    return costs


def _parse_rules(notation: Notation, at_least: Sequence[str], at_most: Sequence[str]) -> list[Rule]:
    """From words such as `3:1,2,5` or `1:rows`. The bounds on the same buttons make one rule."""
    least: dict[Group, int] = {}
    most: dict[Group, int] = {}
    for flag, texts, bounds, tighter in (
        ("--at-least", at_least, least, max),
        ("--at-most", at_most, most, min),
    ):
        for text in texts:
            bound, groups = _bound_and_groups(notation, flag, text)
            for group in groups:
                bounds[group] = tighter(bound, bounds.get(group, bound))
    for group in least.keys() & most.keys():
        if least[group] > most[group]:
            raise InputError(
                f"--at-least {least[group]} is above --at-most {most[group]} for the same "
                "buttons: change one of them"
            )
    return [Rule(group, least.get(group, 0), most.get(group)) for group in least | most]


def _bound_and_groups(notation: Notation, flag: str, text: str) -> tuple[int, list[Group]]:
    bound, colon, cells = (part.strip() for part in text.partition(":"))
    if not NUMBER.fullmatch(bound) or int(bound) < 0:
        raise InputError(
            f"{flag} takes K:CELLS, such as 2:1,2,5 or 1:rows, where K is a whole number from 0, "
            f"not {text.strip()!r}"
        )
    if not colon or cells == "all":
        return int(bound), [None]
    if cells in ("rows", "columns"):
        if (shape := notation.board.shape) is None:
            raise InputError(f"this board has no {cells}: list the buttons, as in {flag} 1:2,3")
        if notation.board.button_count > MAX_RULED_BUTTONS:
            raise TooLarge(
                f"rules on {cells} take a board of at most {MAX_RULED_BUTTONS:,} buttons: "
                "use a smaller one"
            )
        rows = np.arange(1, notation.board.button_count + 1).reshape(shape)
        return int(bound), [Cells(line) for line in (rows if cells == "rows" else rows.T)]
    if not (buttons := notation.cells([cells], "button")):
        raise InputError(f"{flag} {text.strip()} names no button: add some, or all")
    return int(bound), [Cells(buttons)]
