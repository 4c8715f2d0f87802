"""What the backends that hand clauses to a library have in common."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from lightslab.backends.general.encoded import Encoded, no_solution_yet
from lightslab.counts import Digits
from lightslab.encodings.clauses import Clause
from lightslab.encodings.cnf import Cnf, values_of
from lightslab.encodings.forms import Formula

_CONFLICTS = 20_000  # between two looks at the clock


class Clausal(Encoded):
    """A model as clauses in `native`, which is a PySAT formula unless a subclass says otherwise."""

    def write(
        self,
        add_clause: Callable[[Clause], object],
        add_xor: Callable[[list[int], bool], object] | None = None,
    ) -> None:
        """These solvers use a seed rarely or never, so ours also shuffles the equations."""
        model, seed = self.model, self.task.seed
        if seed:
            model = replace(model, equations=model.equations.shuffled(seed))
        self._cnf = Cnf(model, add_clause, add_xor, self.backend.settings.get("counter", "adder"))
        self.reserve(self._cnf.variable_count)

    def highest_variable(self) -> int:
        return int(self.native.nv)

    def reserve(self, variable_count: int) -> None:
        """Make `native` aware of variables that no clause names."""
        self.native.nv = max(self.native.nv, variable_count)

    @contextmanager
    def writing(self) -> Iterator[Cnf]:
        """A modeller may have added variables since our last ones, and may add more after them."""
        self._cnf.variable_count = max(self._cnf.variable_count, self.highest_variable())
        yield self._cnf
        self.reserve(self._cnf.variable_count)

    def variable(self, variable: int) -> int | list[int]:
        """A literal, or with more than two states the literals of its digits, the lowest first."""
        with self.writing() as cnf:
            if self.model.substitution and variable > self.model.substitution.count:
                cnf.add_definitions()
            digits = cnf.digits(variable)
        return digits[0] if self.model.states == 2 else digits

    def opposite(self, expression: int) -> int:
        return -expression

    def define(self, formula: Formula) -> int | list[int]:
        with self.writing() as cnf:
            variable = cnf.define(formula)
        return self.variable(variable)

    def limit_cost(self, most: int) -> None:
        with self.writing() as cnf:
            cnf.limit_cost(most)

    def values(self, solver: Any) -> Digits:
        """From a PySAT solver, from RC2, or from the list of literals that either gives."""
        if hasattr(solver, "get_model"):
            solver = solver.get_model()
        elif hasattr(solver, "compute"):
            solver = getattr(solver, "model", None)
        if solver is None:
            raise no_solution_yet()
        return values_of(self.model, solver)

    def is_satisfiable(self, solver: Any) -> bool:
        """Run a PySAT solver in slices, so that its statistics outlive a kill."""
        while True:
            self.task.check()
            solver.conf_budget(_CONFLICTS)
            satisfiable: bool | None = solver.solve_limited()
            self.record_search(solver)
            if satisfiable is not None:
                return satisfiable

    def record_search(self, solver: Any) -> None:
        """PySAT counts on from one call to the next. It compiles its solvers without their logs."""
        counts = solver.accum_stats()
        self.task.record(**{key: counts[key] for key in ("conflicts", "decisions", "propagations")})
        if self.task.verbose:
            print("c", *(f"{key} {count}" for key, count in counts.items()), flush=True)
