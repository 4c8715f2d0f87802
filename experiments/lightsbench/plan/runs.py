"""`Run`: one backend on one puzzle, under some terms; and the id by which a record knows it."""

from __future__ import annotations

import logging
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

from lightsbench.plan.design import Design, each, instances_of
from lightsbench.plan.entrants import Entrant, backend_of, enter
from lightsbench.plan.instances import GIVEN, Instance
from lightsbench.plan.recipes import Json, short_hash
from lightslab import InputError

_log = logging.getLogger("lightslab")


@dataclass(frozen=True)
class Terms:
    """What a backend is asked for, and under which limits."""

    minimal: bool
    time_limit: float | None
    memory_limit: float | None
    threads: int
    seed: int
    repetition: int

    @property
    def solver_seed(self) -> int:
        return self.seed + self.repetition


@dataclass(frozen=True)
class Run:
    study: str
    entrant: Entrant
    instance: Instance
    terms: Terms
    skip_after: int | None = None

    @cached_property
    def id(self) -> str:
        entrant, puzzle_id = self.entrant, self.instance.puzzle["id"]
        return run_id(puzzle_id, entrant.spec, entrant.code, entrant.versions, self.terms)

    @property
    def setting(self) -> Hashable:
        """What it shares with the runs that a report pools it with, whatever their size."""
        board, puzzle = self.instance.board, self.instance.puzzle
        kind = GIVEN if puzzle["targets"] == GIVEN else board["kind"]
        extras = tuple(item for item in puzzle.get("extras", {}).items() if item[0] != "seed")
        rules = tuple((self.instance.rules or {}).get(key) for key in ("name", "code"))
        puzzles = kind, board.get("states"), puzzle["targets"], extras, rules
        return puzzles, self.entrant.constraint, replace(self.terms, seed=0, repetition=0)


def run_id(puzzle_id: str, spec: str, code: str, versions: Json, terms: Terms) -> str:
    return short_hash(puzzle_id, (spec, code, versions), vars(terms))


def plan(designs: Iterable[Design]) -> list[Run]:
    """Every run of these studies once, with the backends as they are now."""
    entered: dict[object, Entrant] = {}
    runs: dict[str, Run] = {}
    same_rules: set[tuple[str, str]] = set()
    for design in list(designs):  # the list keeps each backend alive, and so its `id` its own
        limits = design.time_limit, design.memory_limit, design.threads, design.seed
        aims = product(each(design.minimal), range(design.repetitions))
        terms = [Terms(minimal, *limits, repetition) for minimal, repetition in aims]
        backends = {one if isinstance(one, str) else id(one): one for one in each(design.backends)}
        entered |= {key: enter(backend_of(backends[key])) for key in backends if key not in entered}
        for parts in product((entered[key] for key in backends), instances_of(design), terms):
            run = Run(design.name, *parts, design.skip_after)
            earlier, rules = runs.get(run.id, run).instance.rules, run.instance.rules
            if earlier and rules and earlier["name"] != rules["name"]:
                same_rules.add((earlier["name"], rules["name"]))
            runs[run.id] = run
    for dropped, kept in sorted(same_rules):
        _log.warning(
            "The rules %r and %r are the same on some boards, which are run and reported once.",
            dropped,
            kept,
        )
    if not runs:
        raise InputError("there is nothing to run: give at least one study")
    _check_names_differ(entered.values())
    return list(runs.values())


def _check_names_differ(entrants: Iterable[Entrant]) -> None:
    codes: dict[str, str] = {}
    for entrant in entrants:
        if codes.setdefault(entrant.spec, entrant.code) != entrant.code:
            raise InputError(
                f"two different backends are both called {entrant.spec}: "
                "give each its own `name`, or declare what differs in `options`"
            )
