"""`Design`: what a study is to run. It is checked when it is made, before anything runs."""

from __future__ import annotations

import logging
import math
import numbers
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from itertools import product
from typing import Any

from lightsbench.plan import factors
from lightsbench.plan.entrants import BackendLike, backend_of
from lightsbench.plan.factors import CostRange, Extras, RulesOf
from lightsbench.plan.instances import Instance, Level, generated, given, under_rules
from lightsbench.plan.recipes import with_states
from lightslab import Board, InputError, Puzzle, Rule, TooLarge
from lightslab.analysis.generating import has_unsolvable_puzzles
from lightslab.board import plain_grid_of, wires_of
from lightslab.cells import check_cell_count
from lightslab.counts import checked_states
from lightslab.errors import whole_number
from lightslab.formats.cell_lists import parse_numbers, parse_size
from lightslab.solving.reductions import check_accepts

MAX_RUNS = 2_000_000
Size = int | tuple[int, int] | str | Board

_log = logging.getLogger("lightslab")


@dataclass(frozen=True)
class Design:
    """The fields of `Study`, which describes them."""

    backends: Sequence[BackendLike | Sequence[BackendLike]]
    sizes: Iterable[Size] = ()
    _: KW_ONLY
    puzzles: Iterable[Puzzle | Level] | Mapping[str, Puzzle] = ()
    targets: str | Sequence[str] = "random"
    minimal: bool | Sequence[bool] = True
    instances: int = 5
    repetitions: int = 1
    time_limit: float | None = 60
    memory_limit: float | None = 4096
    threads: int = 1
    seed: int = 0
    skip_after: int | None = None
    name: str = ""
    states: int | Sequence[int] | None = None
    ignore: float | Sequence[float] = 0.0
    costs: CostRange | str | Sequence[CostRange | str] = factors.UNIT_COSTS
    row_limit: int | Sequence[int | None] | None = None
    rules: RulesOf | Sequence[RulesOf | None] | Mapping[str, RulesOf | None] | None = None

    def __post_init__(self) -> None:
        self._check_terms()
        self._check_factors()
        self._set("backends", tuple(one for entry in each(self.backends) for one in each(entry)))
        puzzles = self.puzzles.items() if isinstance(self.puzzles, Mapping) else self.puzzles
        self._set("puzzles", tuple(each(puzzles)))
        self._set("sizes", tuple(dict.fromkeys(self._checked_boards())))
        self._check_amount()
        self._check_combinations()

    def _set(self, name: str, value: object) -> None:
        object.__setattr__(self, name, value)

    def _check_terms(self) -> None:
        for name, least in (("instances", 1), ("repetitions", 1), ("threads", 1), ("seed", 0)):
            self._set(name, whole_number(getattr(self, name), name, least))
        if self.skip_after is not None:
            self._set("skip_after", whole_number(self.skip_after, "skip_after", 1))
        self._set("time_limit", _limit(self.time_limit, "the time limit", "seconds"))
        self._set("memory_limit", _limit(self.memory_limit, "the memory limit", "MB"))
        self._set("name", str(self.name))
        self._set("minimal", tuple(dict.fromkeys(each(self.minimal))))
        if not self.minimal or not all(isinstance(aim, bool) for aim in each(self.minimal)):
            raise InputError("minimal must be True, False, or both: (False, True)")

    def _check_factors(self) -> None:
        """Leave each factor as one checked value, or as a tuple of several."""
        checks: dict[str, Callable[[Any], object]] = {
            "targets": factors.checked_targets,
            "states": lambda states: None if states is None else checked_states(states),
            "ignore": factors.checked_ignore,
            "costs": factors.checked_costs,
            "row_limit": factors.checked_row_limit,
            "rules": factors.checked_rules,
        }
        for name, check in checks.items():
            values = tuple(dict.fromkeys(map(check, _values(self, name))))
            if not values:
                raise InputError(f"{name} is an empty list: give a value, or leave it out")
            self._set(name, values if len(values) > 1 else values[0])

    def _checked_boards(self) -> Iterator[Board]:
        """One at a time, so that an endless range is refused at its first size too large."""
        backends = [backend_of(backend) for backend in each(self.backends)]
        if not backends:
            raise InputError("a study needs a backend: name at least one")
        has_row_limit = self.row_limit is not None

        def checked(board: Board) -> Board:
            for backend in backends:
                backend.check_size(board)
            check_cell_count(board.button_count, board.states)
            if not plain_grid_of(board):
                wires_of(board)  # there may be too many
            if has_row_limit:
                factors.rows_of(board)
            return board

        for _, puzzle in _levels(self):
            checked(puzzle.board)
        for board in (board for size in each(self.sizes) for board in _boards(size)):
            for states in each(self.states):
                checked(with_states(board, states or board.states))
            yield board

    def _check_amount(self) -> None:
        sizes, own = len(list(self.sizes)), len(list(self.puzzles))
        if not sizes + own:
            raise InputError("a study needs puzzles: give sizes, or puzzles of your own")

        def combinations(*names: str) -> int:
            return math.prod(len(_values(self, name)) for name in names)

        puzzles = sizes * self.instances * combinations("states", "targets") + own
        runs = puzzles * combinations("ignore", "costs", "row_limit", "rules")
        runs *= combinations("backends", "minimal") * self.repetitions
        if runs > MAX_RUNS:
            raise TooLarge(f"a study may have {MAX_RUNS:,} runs, not {runs:,}: split it up")

    def _check_combinations(self) -> None:
        if self.states is not None and not self.sizes:
            raise InputError("states goes with sizes: your own puzzles keep those of their boards")
        if self.sizes and self.ignore and "unsolvable" in each(self.targets):
            raise InputError(
                "ignoring lights makes unsolvable targets solvable: study the two apart"
            )
        states = {board.states for board in _boards_with_states(self)}
        samples = [Puzzle(Board.grid(2, states=count)) for count in states or [2]]
        samples += [_with_kinds_of(extras, samples[0].board) for extras in _all_extras(self)]
        own = [puzzle for _, puzzle in _levels(self)]
        boards = {*_boards_with_states(self), *(puzzle.board for puzzle in own)}
        makers = filter(None, each(self.rules))
        samples += own + [Puzzle(board, rules=make(board)) for make in makers for board in boards]
        for backend in map(backend_of, each(self.backends)):
            for puzzle in samples:
                check_accepts(backend, puzzle)


def instances_of(design: Design) -> list[Instance]:
    """The puzzles for every combination of the factors, and then the user's own."""
    instances: list[Instance] = []
    all_extras = _all_extras(design)
    for targets in each(design.targets):
        boards = _boards_with_states(design)
        if targets == "unsolvable":
            boards = _those_with_unsolvable_puzzles(boards)
        for board, extras in product(boards, all_extras):
            instances += generated(board, targets, extras, design.instances, design.seed)
    for extras in all_extras:
        instances += given(_levels(design), extras, design.seed)
    return [ruled for maker in each(design.rules) for ruled in under_rules(instances, maker)]


def parse_sizes(text: str) -> Iterator[tuple[int, int]]:
    """The (rows, cols) of `2-12,14,5x6`."""
    for word in filter(None, re.split(r"[\s,]+", text)):
        if re.search("[x×X*]", word):
            yield parse_size(word)
        else:
            yield from ((side, side) for side in parse_numbers(word, "size"))


def each(given: Any) -> Iterable[Any]:
    """One value stands for a list of it."""
    return given if isinstance(given, Iterable) and not isinstance(given, str) else (given,)


def _values(design: Design, factor: str) -> list[Any]:
    value = getattr(design, factor)
    if factor == "rules" and isinstance(value, Mapping):
        return list(value.items())
    return [value] if factor == "costs" and factors.is_cost_range(value) else list(each(value))


def _all_extras(design: Design) -> list[Extras]:
    values = (_values(design, factor) for factor in ("ignore", "costs", "row_limit"))
    return [Extras(*combination) for combination in product(*values)]


def _with_kinds_of(extras: Extras, board: Board) -> Puzzle:
    """A tiny puzzle that needs of a backend what these extras need."""
    costs = {} if extras.costs == factors.UNIT_COSTS else {1: 2}
    rules = [] if extras.row_limit is None else [Rule(at_most=1)]
    return Puzzle(board, costs=costs, rules=rules)


def _levels(design: Design) -> Iterator[Level]:
    for entry in each(design.puzzles):
        match entry:
            case Puzzle():
                yield None, entry
            case (name, Puzzle() as puzzle):
                yield None if name is None else str(name), puzzle
            case _:
                raise InputError(f"puzzles must be a list of Puzzle, but it holds {entry!r}")


def _boards(size: Any) -> Iterator[Board]:
    match size:
        case Board():
            yield size
        case str():
            yield from (Board.grid(*shape) for shape in parse_sizes(size))
        case (rows, cols):
            yield Board.grid(rows, cols)
        case _:
            yield Board.grid(size)


def _boards_with_states(design: Design) -> list[Board]:
    pairs = product(each(design.sizes), each(design.states))
    return list(dict.fromkeys(with_states(board, n or board.states) for board, n in pairs))


def _those_with_unsolvable_puzzles(boards: list[Board]) -> list[Board]:
    kept = [board for board in boards if has_unsolvable_puzzles(board)]
    if boards and not kept:
        raise InputError("every puzzle of these sizes is solvable: add a size such as 4 or 5")
    if left_out := [repr(board) for board in boards if board not in kept]:
        _log.warning("Left out, as all their puzzles are solvable: %s", "; ".join(left_out))
    return kept


def _limit(value: object, what: str, unit: str) -> float | None:
    if value is None or value == math.inf:
        return None
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or not float(value) > 0:
        raise InputError(f"{what} must be a number of {unit} above 0, not {value!r}")
    return float(value)
