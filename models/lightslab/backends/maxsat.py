"""RC2, the MaxSAT solver of PySAT, on one thread.

It works upward from a lower bound, and the first solution that it meets is the best one. So that a
time-out still has an answer, its SAT solver first makes a short try for any solution.
"""

from __future__ import annotations

from typing import Any, ClassVar

from lightslab.backends.general.clausal import Clausal
from lightslab.backends.general.encoded import PRESOLVE, LibrarySolver, no_solution
from lightslab.result import Claim, Limit

_FIRST_TRY_CONFLICTS = 2_000


class _InRc2(Clausal):
    def build(self) -> None:
        from pysat.formula import WCNF

        self.native = WCNF()
        self.write(self.native.hard.append)
        with self.writing() as cnf:
            for literal, weight in cnf.soft_clauses().items():
                self.native.append([literal], weight)

    def solve(self) -> Claim:
        task, formula = self.task, self.native
        task.record(variables=formula.nv, constraints=len(formula.hard) + len(formula.soft))
        with self._solver() as rc2:
            task.built()
            task.record(solver_calls=1)
            if formula.soft:
                self._try_for_any(rc2.oracle)
                solution = rc2.compute()
                self.record_search(rc2.oracle)
            else:
                solution = rc2.oracle if self.is_satisfiable(rc2.oracle) else None
            if solution is None:
                return no_solution(self.puzzle)
            return self.concluded(solution, rc2.cost, Limit.REACH)

    def _try_for_any(self, solver: Any) -> None:
        solver.conf_budget(_FIRST_TRY_CONFLICTS)
        if solver.solve_limited():
            self.task.offer(self.presses(solver))
        solver.conf_budget(-1)  # no limit

    def _solver(self) -> Any:
        """Stratification takes the heaviest clauses first, which helps only if weights differ."""
        from pysat.examples.rc2 import RC2, RC2Stratified

        kind: Any = RC2Stratified if len(set(self.native.wght)) > 1 else RC2
        encoded, task = self, self.task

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
    encoded_as = _InRc2
