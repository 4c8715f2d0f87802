"""`Request`: the board and the puzzles that a command line names."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from lightslab.board import Board, grid_of
from lightslab.cli.input.files import reading
from lightslab.cli.input.notation import Notation, parse_keys, parse_neighbourhood, parse_turn
from lightslab.cli.input.puzzle_flags import PuzzleFlags
from lightslab.counts import Pattern, add
from lightslab.errors import InputError
from lightslab.formats.cell_lists import Numbering, parse_size
from lightslab.formats.options import SIZE, WIRINGS, ReadOptions, all_in_state, flag, flags_of
from lightslab.formats.registry import FILE_FORMATS
from lightslab.puzzle import Puzzle
from lightslab.runtime.progress import note

if TYPE_CHECKING:
    from lightslab.formats.levels import Level, Pack


_of_puzzle = partial(flag, of_puzzle=True)
_NO_FILE = SIZE + WIRINGS
_NO_GRID = ("--wrap", "--missing", "--broken", "--neighbourhood")
# For a way to name a board, the flags that cannot go with it, whatever else is given.
_EXCLUDED = {
    "--file": ("--start", "--all-on", "--random"),
    **dict.fromkeys(WIRINGS, _NO_GRID),
    "--graph": (*_NO_GRID, "--numbering"),
}


@dataclass(frozen=True, eq=False)
class Request(ReadOptions):
    """The shared flags, as typed: `options` has those for files in their parsed form."""

    words: tuple[str, ...] = ()  # the size, if one is needed, and then cells
    file: str | None = flag(
        None,
        "FILE",
        "In place of SIZE: drawn boards, in any usual form; - is standard input. Beside --graph, "
        "--wiring or --matrix, it draws the start.",
    )
    graph: str | None = flag(None, "FILE", "In place of SIZE: a graph, one edge a line.")
    wiring: str | None = flag(
        None,
        "LISTS|FILE",
        "In place of SIZE: each button's lights, such as '(4) (2,4) (3)', or a file of them.",
    )
    matrix: str | None = flag(
        None, "FILE", "In place of SIZE: lights × buttons, as Matrix Market, alist, .npy or text."
    )
    start: tuple[str, ...] = _of_puzzle(
        (), "CELLS", "The lights that are on at first, or CELL=STATE.  [default: none]", _NO_FILE
    )
    all_on: bool = _of_puzzle(False, "", "The target is every light.", _NO_FILE)
    random: int | None = _of_puzzle(None, "SEED", "The target is random and solvable.", _NO_FILE)
    target: str | None = _of_puzzle(
        None, "FILE|ROWS", "The target is drawn: in a file, or as in 010/111/010."
    )
    ignore: tuple[str, ...] = _of_puzzle(
        (), "CELLS", "Lights that may end in any state; ? in a drawing."
    )
    costs: tuple[str, ...] = _of_puzzle(
        (),
        "LIST|FILE",
        "Of one press of a button: 1=5,7=0, or a file shaped like the board.  [default: 1]",
    )
    at_most: tuple[str, ...] = _of_puzzle(
        (),
        "K:CELLS",
        "At most K presses fall on these buttons, on all, or on each of the rows or columns.",
    )
    at_least: tuple[str, ...] = _of_puzzle((), "K:CELLS", "At least K presses do.")
    rule: tuple[str, ...] = _of_puzzle(
        (), "INEQUALITY", "A weighted sum of presses is bounded, as in 'x1 + x2 - 2 x16 <= 0'."
    )
    rules: tuple[str, ...] = _of_puzzle((), "FILE", "Such rules, one a line.")

    def __post_init__(self) -> None:
        """Refuse a flag that would have no effect."""
        flags = {each.names[0]: each.needs for name, each in FLAGS.items() if self._given(name)}
        if len(wirings := [each for each in WIRINGS if each in flags]) > 1:
            raise InputError(f"{' and '.join(wirings)} each name a board: give one")
        ways = [way for way in _EXCLUDED if way in flags]
        if not ways and not self.words:
            raise InputError(
                "no board is named: give a size such as 5 or 5x6, or --file, --graph, --wiring or "
                "--matrix"
            )
        if "--target" in flags and "--turn" in flags:
            raise InputError("there is more than one target: give --target or --turn")
        given = {*flags, *(ways or SIZE)}
        for name, needs in flags.items():
            clashing = [way for way in ways if name in _EXCLUDED[way]]
            if clashing or (needs and given.isdisjoint(needs)):
                way = (clashing or ways or SIZE)[0]
                raise InputError(f"{name} goes with {' or '.join(needs)}, not with {way}")

    def _given(self, name: str) -> bool:
        return getattr(self, name) not in (None, (), getattr(Request, name))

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
        named = self.file, self.graph, self.wiring, self.matrix, self.target
        return [text for text in (*named, *self.costs, *self.rules) if text is not None]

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
        Board.grid(*shape)  # so that a bad size is not blamed on a cell
        return self.options.grid_with(shape, self.states or 2)

    @cached_property
    def wired_board(self) -> Board | None:
        """The board of --graph, --wiring or --matrix."""
        if self.graph is None and self.wiring is None and self.matrix is None:
            return None
        from lightslab.formats.graphs.boards import read_board

        options = self.options
        if self.file is not None:  # the header and the format are then shared out by kind
            own_format = self.format if self._format_is_the_wirings else None
            options = replace(options, format=own_format, header=self.header and bool(self.graph))
        if self.graph is not None:
            with reading(self.graph) as source:
                return read_board("graph", source, options)
        if self.matrix is not None:
            with reading(self.matrix) as source:
                return read_board("matrix", source, options)
        wiring = self.wiring or ""
        if wiring.lstrip().startswith(("(", "[", "{")):
            return read_board("wiring", wiring.encode(errors="replace"), options)
        with reading(wiring) as source:
            return read_board("wiring", source, options)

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
            return self.puzzle_flags.added_to(Puzzle.all_same(board, start))
        if self.random is not None:
            target = add(start, Puzzle.random(board, self.random).target, board.states)
        elif self.all_on or turn is not None:
            target = all_in_state(board, "on" if turn is None else turn)
        else:
            target = self.notation(board).lights(self.cell_words)
        return self.puzzle_flags.added_to(Puzzle(board, target, start))

    @cached_property
    def pack(self) -> Pack:
        """The levels of --file."""
        from lightslab.formats.reading import read_pack

        options, board = self.level_options, self.wired_board
        with reading(self.file or "") as source:
            return read_pack(source, options, board)

    def puzzle_of(self, level: Level) -> Puzzle:
        return self.puzzle_flags.added_to(level.puzzle(self.wired_board))

    def puzzles(self) -> list[Puzzle]:
        """All the puzzles of --file. The first bad one raises."""
        levels, board = self.pack.levels, self.wired_board
        with reading(self.file or ""):
            drawn = [level.puzzle(board) for level in levels]
        return list(map(self.puzzle_flags.added_to, drawn))

    def named_puzzles(self) -> list[tuple[str | None, Puzzle]]:
        return list(zip((level.name for level in self.pack.levels), self.puzzles(), strict=True))

    @cached_property
    def drawn_puzzle(self) -> Puzzle:
        if (count := len(self.pack.levels)) > 1:
            raise InputError(f"this command takes one board, but the file has {count:,}: keep one")
        return self.puzzles()[0]

    @cached_property
    def options(self) -> ReadOptions:
        typed = {name: getattr(self, name) for name in flags_of(ReadOptions) if self._given(name)}
        numbering = Numbering(typed.pop("numbering", "1").lower())
        parsers: dict[str, Callable[[Any], object]] = {
            "size": parse_size,
            "turn": parse_turn,
            "keys": parse_keys,
            "neighbourhood": parse_neighbourhood,
            "missing": lambda words: numbering.parse(" ".join(words), "missing cell"),
            "broken": lambda words: numbering.parse(" ".join(words), "broken button"),
        }
        typed |= {name: parse(typed[name]) for name, parse in parsers.items() if name in typed}
        return ReadOptions(**typed, numbering=numbering)

    @cached_property
    def level_options(self) -> ReadOptions:
        """Beside other wiring, a format of wiring is not for --file, nor is a graph's --header."""
        own_format = None if self._format_is_the_wirings else self.format
        return replace(self.options, format=own_format, header=self.header and not self.graph)

    @property
    def _format_is_the_wirings(self) -> bool:
        is_for_levels = FILE_FORMATS[self.options.format or "text"].file is not None
        return not is_for_levels and any(map(self._given, ("graph", "wiring", "matrix")))

    @cached_property
    def puzzle_flags(self) -> PuzzleFlags:
        # What is said of the form of --file does not hold for a target or costs beside it.
        shared = self.options
        options = ReadOptions(
            encoding=shared.encoding,
            on=shared.on,
            hole=shared.hole,
            states=shared.states,
            numbering=shared.numbering,
        )
        rules = self.at_least, self.at_most, self.rule, self.rules
        return PuzzleFlags(self.target, self.ignore, self.costs, *rules, options)


FLAGS = flags_of(Request)
