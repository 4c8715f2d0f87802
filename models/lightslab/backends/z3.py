"""Z3's finite-domain solver, on bit-vectors, Booleans or bounded integers.

The minimum comes from a descent on a pseudo-Boolean bound, which reaches further than `Optimize`.
Every solve has a context of its own, since Z3's default one fails when threads share it.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any, ClassVar

from lightslab.backends.base import Option
from lightslab.backends.general.encoded import (
    PRESOLVE,
    SEEDS,
    Encoded,
    GaveUp,
    LibrarySolver,
    descend,
    no_solution_yet,
    unknown_setting,
)
from lightslab.board import Board
from lightslab.counts import Digits
from lightslab.encodings.forms import Formula
from lightslab.encodings.model import Total
from lightslab.errors import InputError
from lightslab.result import Claim

_NO_TIMEOUT = 2**32 - 1
# Our names, and Z3's. It counts propagations by the length of the clause.
_STATISTICS = {
    "conflicts": re.compile("sat conflicts"),
    "decisions": re.compile("sat decisions"),
    "propagations": re.compile("sat propagations .ary"),
}


class _InZ3(Encoded):
    def build(self) -> None:
        from lightslab.backends.general.z3_terms import terms_for  # here, since it imports Z3

        backend, model, task = self.backend, self.model, self.task
        given = {_without_module(key): value for key, value in self.native_settings.items()}
        self._own_timeout = int(given.get("timeout", 0)) or _NO_TIMEOUT
        ours = {"random_seed": str(task.seed % SEEDS), "threads": str(task.threads)}
        self._has_definitions = False
        self.native = _solver(ours | given)
        self._terms = terms_for(model, backend.settings["encoding"], self.native)
        self.native.add(*self._terms.formulas(model.equations))
        for bound in model.bounds:
            for total, most in bound.upper_bounds():
                task.check()
                self.native.add(self._terms.bounder(total)(most))

    def _add_definitions(self) -> None:
        if self.model.objective and not self._has_definitions:
            self.native.add(*self._terms.formulas(self.model.objective.definitions))
            self._has_definitions = True

    def variable(self, variable: int) -> Any:
        if self.model.substitution and variable > self.model.substitution.count:
            self._add_definitions()
        return self._terms.variable(variable)

    def opposite(self, expression: Any) -> Any:
        import z3

        return z3.Not(expression) if z3.is_bool(expression) else 1 - expression

    def define(self, formula: Formula) -> Any:
        return self._terms.sum(formula)

    @cached_property
    def _cost_at_most(self) -> Callable[[int], Any]:
        self._add_definitions()
        return self._terms.bounder(self.model.objective or Total({}))

    def limit_cost(self, most: int) -> None:
        objective = self.model.objective or Total({})
        if most < objective.floor:
            self.native.add(False)
        elif most < objective.ceiling:
            self.native.add(self._cost_at_most(most))

    def values(self, solver: Any) -> Digits:
        import z3

        try:
            solution = solver if isinstance(solver, z3.ModelRef) else solver.model()
        except z3.Z3Exception:
            raise no_solution_yet() from None
        return self._terms.values(solution)

    def solve(self) -> Claim:
        import z3

        if self.task.verbose:
            z3.set_param(verbose=2)
        return descend(self.puzzle, self.model, self.task, self._find)

    def _find(self, most: int | None) -> Digits | None:
        import z3

        solver = self.native
        if most is not None:
            self.limit_cost(most)
        self.task.record(variables=self.model.variable_count, constraints=len(solver.assertions()))
        # Whole milliseconds, where 0 would mean no limit.
        solver.set(timeout=int(min(1000 * self.task.seconds_left + 1, self._own_timeout)))
        answer = solver.check()
        self._record(solver.statistics())
        if answer == z3.unknown:
            raise GaveUp
        return self.values(solver) if answer == z3.sat else None

    def _record(self, statistics: Any) -> None:
        """Z3 counts on from one call to the next, and leaves out a count that is 0."""
        counts = {
            name: sum(count for key, count in statistics if pattern.fullmatch(key))
            for name, pattern in _STATISTICS.items()
        }
        if any(counts.values()):  # or its search has not begun
            self.task.record(**counts)


class Z3(LibrarySolver):
    """Z3, minimal by a descent on the cost. Other settings are its own parameters."""

    name = "z3"
    options: ClassVar = {
        "encoding": Option(
            "bitvector", ("bitvector", "xor", "integer"), "bit-vectors, Boolean XORs, or integers"
        ),
        "presolve": PRESOLVE,
    }
    max_buttons = 300**2  # a vector this wide already takes Z3 over half a gigabyte
    packages = ("z3-solver",)
    preload = (__name__, "lightslab.backends.general.z3_terms", "z3")
    encoded_as = _InZ3

    def check_size(self, board: Board) -> None:
        super().check_size(board)
        if board.states > 2 and self.settings["encoding"] == "xor":
            raise InputError(
                f"an XOR has two states, not {board.states}: use z3:encoding=bitvector or integer"
            )

    def check_extra_setting(self, key: str, value: str) -> None:
        import z3

        solver = _solver({})
        described = solver.param_descrs()
        known = [described.get_name(index) for index in range(described.size())]
        if _without_module(key) not in known:
            raise unknown_setting(self, key, known, "Z3's finite-domain solver")
        try:
            solver = _solver({_without_module(key): value})
            solver.add(z3.Bool("a", solver.ctx))
            solver.check()  # some values are only read here
        except z3.Z3Exception as error:
            message = error.value.decode() if isinstance(error.value, bytes) else str(error.value)
            reason = message.partition("\n")[0]
            raise InputError(f"Z3 rejects {key}={value} ({reason}): change it") from None


def _solver(parameters: Mapping[str, str]) -> Any:
    import z3

    solver = z3.SolverFor("QF_FD", ctx=z3.Context())
    solver.set(ctrl_c=False)  # or it would swallow Ctrl-C, and return as on a time-out
    described = solver.param_descrs()
    for key, text in parameters.items():
        solver.set(key, _typed(key, text, described.get_kind(key)))
    return solver


def _without_module(key: str) -> str:
    """`z3 -p` lists a parameter under its module, as in `sat.restart`; a solver knows `restart`."""
    return re.sub(r"^(sat|smt|solver)\.", "", key)


def _typed(key: str, text: str, kind: int) -> bool | int | float | str:
    import z3

    if kind == z3.Z3_PK_BOOL:
        if text.lower() in ("true", "false"):
            return text.lower() == "true"
        wanted = "true or false"
    elif kind == z3.Z3_PK_UINT:
        if re.fullmatch("[0-9]{1,10}", text) and int(text) < 2**32:
            return int(text)
        wanted = "a whole number from 0 to 2^32 - 1"
    elif kind == z3.Z3_PK_DOUBLE:
        with suppress(ValueError):
            return float(text)
        wanted = "a number"
    else:
        return text
    raise InputError(f"Z3 rejects {key}={text}: give {wanted}")
