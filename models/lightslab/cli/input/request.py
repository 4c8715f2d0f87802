"""`Request`: the board and the puzzles that a command line names."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import TYPE_CHECKING

from lightslab.board import Board, grid_of
from lightslab.cli.input.combinations import check_combination
from lightslab.cli.input.extras import Extras
from lightslab.cli.input.files import reading
from lightslab.cli.input.notation import Notation, parse_flat
from lightslab.cli.input.words import parse_neighbourhood, parse_turn
from lightslab.counts import Pattern, add, checked_states
from lightslab.errors import InputError
from lightslab.formats.cell_lists import parse_size
from lightslab.formats.numbering import Numbering
from lightslab.formats.options import GRAPH_FORMATS, ReadOptions, all_in_state
from lightslab.puzzle import Puzzle
from lightslab.runtime.progress import note

if TYPE_CHECKING:
    from lightslab.formats.levels import Level, Pack


@dataclass(frozen=True)
class Request:
    """The shared options, as typed. `words` are the size, if one is needed, and then cells."""

    words: tuple[str, ...] = ()
    states: int | None = None
    numbering: str | None = None
    # A grid.
    wrap: bool = False
    missing: tuple[str, ...] = ()
    broken: tuple[str, ...] = ()
    neighbourhood: str | None = None
    # Any other board.
    graph: str | None = None
    directed: bool = False
    neighbours_only: bool = False
    wiring: str | None = None
    lights: int | None = None
    matrix: str | None = None
    transpose: bool = False
    # Drawn boards, and how to read files.
    file: str | None = None
    file_format: str | None = None
    encoding: str | None = None
    header: bool = False
    on: str | None = None
    hole: str | None = None
    many: bool = False
    column: str | None = None
    size: str | None = None
    lit_cells: bool = False
    # The puzzle.
    start: tuple[str, ...] = ()
    all_on: bool = False
    random: int | None = None
    turn: str | None = None
    target: str | None = None
    ignore: tuple[str, ...] = ()
    costs: tuple[str, ...] = ()
    at_most: tuple[str, ...] = ()
    at_least: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        check_combination([each.name for each in fields(self) if self._given(each.name)])

    def _given(self, name: str) -> bool:
        value = getattr(self, name)
        return value is not None and value is not False and value != ()

    @property
    def cell_words(self) -> tuple[str, ...]:
        """The words that are not the size."""
        has_size = not any(map(self._given, ("file", "graph", "wiring", "matrix")))
        return self.words[1:] if has_size else self.words

    def refuse_cells(self, reason: str) -> None:
        if self.cell_words:
            raise InputError(f"{reason}: leave out {self.cell_words[0].strip()!r}")

    @property
    def inputs(self) -> list[str]:
        """The words that may name files to read."""
        named = self.file, self.graph, self.wiring, self.matrix, self.target, *self.costs
        return [text for text in named if text is not None]

    def notation(self, board: Board) -> Notation:
        return Notation(board, self.options.numbering)

    @cached_property
    def board(self) -> Board:
        if self.file is not None:
            return self.drawn_puzzle.board
        if self.wired_board is not None:
            return self.wired_board
        return self.grid(parse_size(self.words[0]))

    def grid(self, shape: tuple[int, int]) -> Board:
        """The board of this many rows and columns that the flags describe."""
        options = self.options
        Board.grid(*shape)  # so that a bad size is not blamed on a cell
        return Board.grid(
            *shape,
            wrap=self.wrap,
            missing=options.numbering.cells(options.missing, shape, "missing cell"),
            broken=options.numbering.cells(options.broken, shape, "broken button"),
            neighbourhood=options.neighbourhood,
            states=options.states or 2,
        )

    @cached_property
    def wired_board(self) -> Board | None:
        """The board of --graph, --wiring or --matrix."""
        if self.graph is None and self.wiring is None and self.matrix is None:
            return None
        from lightslab.formats.graphs.networks import read_graph, read_matrix, read_wiring

        options = self.options
        if self.file is not None:  # the header and the format are then shared out by kind
            graph_format = self.file_format if self._format_is_the_graphs else None
            options = replace(options, format=graph_format, header=self.header and bool(self.graph))
        if self.graph is not None:
            with reading(self.graph) as source:
                toggles_self = not self.neighbours_only
                return read_graph(source, options, self.lights, self.directed, toggles_self)
        if self.matrix is not None:
            with reading(self.matrix) as source:
                return read_matrix(source, options, self.transpose)
        wiring = self.wiring or ""
        if wiring.lstrip().startswith(("(", "[", "{")):
            return read_wiring(wiring.encode(errors="replace"), options, self.lights)
        with reading(wiring) as source:
            return read_wiring(source, options, self.lights)

    def bare_board(self) -> Board:
        """For a command that makes its own puzzles."""
        self.refuse_cells("this command takes a board and no lights")
        return self.board

    def toward_goal(self) -> Callable[[Puzzle], Puzzle]:
        """From a start to turn off, to the one that the same presses take to the goal of --turn."""
        board, turn = self.board, self.options.turn
        if turn is None:
            return lambda puzzle: puzzle
        if turn == "same" or grid_of(board) is None:
            raise InputError(
                "a puzzle is made on a grid, for one goal: use --turn off, on or STATE"
            )
        goal = all_in_state(board, turn)
        return lambda puzzle: Puzzle(board, start=add(puzzle.start, goal, board.states))

    def start_lights(self) -> Pattern:
        if self.file is not None:
            return self.drawn_puzzle.start
        notation = self.notation(self.board)
        try:
            start = notation.lights(self.start)
        except InputError as error:
            if self.board.states == 2 or "=" in "".join(self.start):
                raise
            raise InputError(
                f"{error}. --start lists lights, as in 1=2,3=1, not each state"
            ) from None
        if (repeated := notation.repeated_light(self.start)) is not None:
            note(
                f"--start names light {repeated} more than once, which counts as once. If these "
                "are the lights' states, give --states M and write LIGHT=STATE, as in 1=2,2=1"
            )
        return start

    def puzzle(self) -> Puzzle:
        """The one puzzle: the cells among the words are its target."""
        if self.file is not None:
            self.refuse_cells("the file holds the board and its lights")
            return self.drawn_puzzle
        targets = bool(self.cell_words), *map(self._given, ("all_on", "random", "turn", "target"))
        if sum(targets) > 1:
            raise InputError(
                "there is more than one target: give lights, --all-on, --random, --turn or --target"
            )
        board, start, turn = self.board, self.start_lights(), self.options.turn
        if turn == "same":
            return self.extras.added_to(Puzzle.all_same(board, start))
        if self.random is not None:
            target = add(start, Puzzle.random(board, self.random).target, board.states)
        elif self.all_on or turn is not None:
            target = all_in_state(board, "on" if turn is None else turn)
        else:
            target = self.notation(board).lights(self.cell_words)
        return self.extras.added_to(Puzzle(board, target, start))

    @cached_property
    def pack(self) -> Pack:
        """The levels of --file."""
        from lightslab.formats.reading import read_pack

        options = self.level_options
        with reading(self.file or "") as source:
            return read_pack(source, options)

    def puzzle_of(self, level: Level) -> Puzzle:
        from lightslab.formats.puzzles import puzzle_of

        return self.extras.added_to(puzzle_of(level, self.level_options, self.wired_board))

    def puzzles(self) -> list[Puzzle]:
        """All the puzzles of --file. The first bad one raises."""
        from lightslab.formats.puzzles import puzzle_of

        levels, options, board = self.pack.levels, self.level_options, self.wired_board
        with reading(self.file or ""):
            drawn = [puzzle_of(level, options, board) for level in levels]
        return list(map(self.extras.added_to, drawn))

    def named_puzzles(self) -> list[tuple[str | None, Puzzle]]:
        return list(zip((level.name for level in self.pack.levels), self.puzzles(), strict=True))

    @cached_property
    def drawn_puzzle(self) -> Puzzle:
        if (count := len(self.pack.levels)) > 1:
            raise InputError(f"this command takes one board, but the file has {count:,}: keep one")
        return self.puzzles()[0]

    @cached_property
    def options(self) -> ReadOptions:
        numbering = Numbering(self.numbering or "1")
        return ReadOptions(
            format=self.file_format,
            encoding=self.encoding,
            header=self.header,
            on=self.on,
            hole="_" if self.hole is None else self.hole,
            many=self.many,
            column=self.column,
            size=None if self.size is None else parse_size(self.size),
            states=None if self.states is None else checked_states(self.states),
            lit_cells=self.lit_cells,
            numbering=numbering,
            turn=None if self.turn is None else parse_turn(self.turn),
            wrap=self.wrap,
            missing=parse_flat(self.missing, numbering, "missing cell"),
            broken=parse_flat(self.broken, numbering, "broken button"),
            neighbourhood=parse_neighbourhood(self.neighbourhood or "plus"),
        )

    @cached_property
    def level_options(self) -> ReadOptions:
        """Beside --graph, --header and a graph's format are not for --file."""
        if self.graph is None:
            return self.options
        own_format = None if self._format_is_the_graphs else self.file_format
        return replace(self.options, format=own_format, header=False)

    @property
    def _format_is_the_graphs(self) -> bool:
        return self.graph is not None and self.file_format in GRAPH_FORMATS

    @cached_property
    def extras(self) -> Extras:
        # What is said of the form of --file does not hold for a target or costs beside it.
        shared = self.options
        options = ReadOptions(
            encoding=shared.encoding,
            on=shared.on,
            hole=shared.hole,
            states=shared.states,
            numbering=shared.numbering,
        )
        return Extras(self.target, self.ignore, self.costs, self.at_least, self.at_most, options)
