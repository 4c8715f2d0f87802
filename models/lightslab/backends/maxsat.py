"""RC2, the MaxSAT solver of PySAT, on one thread.

It works upward from a lower bound, and the first solution that it meets is the best one. So that a
time-out still has an answer, its SAT solver first makes a short try for any solution.
"""

from __future__ import annotations

from typing import Any, ClassVar

from lightslab.backends.general.clausal import Clausal
from lightslab.backends.general.runs import PRESOLVE, LibrarySolver, SolverRun
from lightslab.encodings.cnf import values_of
from lightslab.result import Claim, Limit

_FIRST_TRY_CONFLICTS = 2_000


class _InRc2(Clausal):
    def __init__(self, run: SolverRun) -> None:
        from pysat.formula import WCNF

        self.native = WCNF()
        super().__init__(run, self.native.hard.append)
        for literal, weight in self.soft_clauses().items():
            self.native.append([literal], weight)

    def solve(self) -> Claim:
        run, formula = self._run, self.native
        with self._solver() as rc2:
            run.begin(formula.nv, len(formula.hard) + len(formula.soft))
            if formula.soft:
                self._try_for_any(rc2.oracle)
                values = self.values(rc2.compute())
                self.record_search(rc2.oracle)
            else:
                values = self.solution_by(rc2.oracle)
        return run.no_solution() if values is None else run.concluded(values, rc2.cost, Limit.REACH)

    def _try_for_any(self, solver: Any) -> None:
        solver.conf_budget(_FIRST_TRY_CONFLICTS)
        if solver.solve_limited():
            self._task.offer(self._model.presses(values_of(self._model, solver.get_model())))
        solver.conf_budget(-1)  # no limit

    def _solver(self) -> Any:
        """Stratification takes the heaviest clauses first, which helps only if weights differ."""
        from pysat.examples.rc2 import RC2, RC2Stratified

        kind: Any = RC2Stratified if len(set(self.native.wght)) > 1 else RC2
        encoded, task = self, self._task

        class Reporting(kind):  # type: ignore[misc]
            cores = 0

            def process_core(self) -> None:
                """A core is soft clauses that cannot all hold. Each one raises the bound."""
                super().process_core()
                self.cores += 1
                task.offer(lower_bound=self.cost)
                task.record(cores=self.cores)
                encoded.record_search(self.oracle)
                task.check()

        verbosity = 2 if task.verbose else 0
        return Reporting(self.native, "glucose4", exhaust=True, verbose=verbosity)


class MaxSat(LibrarySolver):
    """RC2, a MaxSAT solver: the equations are hard clauses, and "not pressed" is a soft one."""

    name = "maxsat"
    options: ClassVar = {"presolve": PRESOLVE}
    max_buttons = 500**2
    packages = ("python-sat",)
    preload = (__name__, "pysat.examples.rc2")

    def encode(self, run: SolverRun) -> _InRc2:
        return _InRc2(run)
