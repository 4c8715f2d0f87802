"""The puzzle as a propositional formula, for CaDiCaL, Kissat or CryptoMiniSat.

CaDiCaL and Kissat get clauses only, and run on one thread. CryptoMiniSat gets the XORs as they are,
and does Gaussian elimination on them. None stops reliably at a time limit or on Ctrl-C: what keeps
those promises is that the process is killed. Only CaDiCaL's binding gives search statistics.
"""

from __future__ import annotations

from abc import abstractmethod
from typing import Any, ClassVar

from lightslab.backends.base import Backend, Option
from lightslab.backends.general.clausal import Clausal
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
from lightslab.counts import Digits
from lightslab.encodings.cnf import values_of
from lightslab.encodings.counters import COUNTERS
from lightslab.encodings.model import MAX_BUTTONS
from lightslab.errors import InputError
from lightslab.puzzle import Puzzle
from lightslab.result import Claim
from lightslab.runtime.task import Task

# PySAT cannot list CaDiCaL's options, and passes over a wrong name or value in silence.
_CADICAL_SWITCHES = (
    "block bump bumpreason compact condition cover decompose deduplicate eagersubsume elim "
    "elimands elimequivs elimites elimxors forcephase inprocessing instantiate lucky minimize "
    "phase probe reduce rephase restart restartreusetrail reverse score shuffle shufflequeue "
    "shufflerandom shufflescores stabilize stabilizeonly subsume ternary transred vivify walk"
)
_CADICAL_INTERVALS = "elimint probeint rephaseint restartint stabilizeint subsumeint"
CADICAL_OPTIONS = {
    **dict.fromkeys(_CADICAL_SWITCHES.split(), range(2)),
    **dict.fromkeys(_CADICAL_INTERVALS.split(), range(1, 2 * 10**9 + 1)),
    **dict.fromkeys(["reluctant", "seed"], range(2 * 10**9 + 1)),
    **dict.fromkeys(["chrono", "target"], range(3)),
    "reduceint": range(10, 10**6 + 1),
    "reducetarget": range(10, 101),
    "restartmargin": range(101),
    "scorefactor": range(500, 1001),
    "shrink": range(4),
}


class _Engine(Clausal):
    def build(self) -> None:
        from pysat.formula import CNF

        self.native = CNF()
        self.write(self.native.clauses.append)

    @staticmethod
    @abstractmethod
    def check_setting(backend: Backend, key: str, value: str) -> None:
        """Refuse a native option that the engine does not have."""

    @abstractmethod
    def solution(self) -> Digits | None:
        """Solve the clauses so far. None if they are unsatisfiable."""

    def clause_count(self) -> int:
        return len(self.native.clauses)

    def solve(self) -> Claim:
        return descend(self.puzzle, self.model, self.task, self._find)

    def _find(self, most: int | None) -> Digits | None:
        if most is not None:
            self.limit_cost(most)
        self.task.record(variables=self.highest_variable(), constraints=self.clause_count())
        return self.solution()


class _Cadical(_Engine):
    @staticmethod
    def check_setting(backend: Backend, key: str, value: str) -> None:
        if key not in CADICAL_OPTIONS:
            raise unknown_setting(backend, key, CADICAL_OPTIONS, "CaDiCaL")
        allowed = CADICAL_OPTIONS[key]
        if _cadical_value(value) not in allowed:
            raise InputError(
                f"CaDiCaL rejects {key}={value}: "
                f"give a whole number from {allowed[0]} to {allowed[-1]:,}"
            )

    def solve(self) -> Claim:
        from pysat.solvers import Cadical195

        given = {key: _cadical_value(value) for key, value in self.native_settings.items()}
        with Cadical195() as self._solver:
            # Phase 0 tries "not pressed" first.
            self._solver.configure({"seed": self.task.seed % SEEDS, "phase": 0} | given)
            self._clauses_loaded = 0
            self._load()
            return super().solve()

    def _load(self) -> None:
        self._solver.append_formula(self.native.clauses[self._clauses_loaded :])
        self._clauses_loaded = len(self.native.clauses)

    def solution(self) -> Digits | None:
        self._load()
        return self.values(self._solver) if self.is_satisfiable(self._solver) else None


def _cadical_value(text: str) -> int:
    """-1 for what is no number, since no option takes that."""
    digits = {"false": "0", "true": "1"}.get(text.lower(), text)
    return int(digits) if digits.isdecimal() and len(digits) <= 10 else -1


class _Kissat(_Engine):
    """Kissat solves only once, so each bound of the descent starts afresh."""

    @staticmethod
    def check_setting(backend: Backend, key: str, value: str) -> None:
        raise InputError(
            f"unknown option {key!r} for {backend.name}: use {', '.join(backend.options)}; "
            "for Kissat's own options, run its program with dimacs:command=…"
        )

    def solution(self) -> Digits | None:
        from pysat.solvers import Kissat404

        with Kissat404(bootstrap_with=self.native.clauses) as solver:
            return self.values(solver) if solver.solve() else None


class _CryptoMiniSat(_Engine):
    """A PySAT formula cannot hold XORs, so `native` is the solver itself."""

    @staticmethod
    def check_setting(backend: Backend, key: str, value: str) -> None:
        import pycryptosat

        if key not in (known := pycryptosat.get_option_names()):
            raise unknown_setting(backend, key, known, "CryptoMiniSat")
        try:
            pycryptosat.Solver(options={key: value})
        except ValueError as error:
            raise InputError(f"CryptoMiniSat rejects {key}={value} ({error}): change it") from None

    def build(self) -> None:
        from pycryptosat import Solver

        task = self.task
        options = {"seed": str(task.seed % SEEDS)} | self.native_settings
        self.native = Solver(verbose=int(task.verbose), threads=task.threads, options=options)
        self.write(self.native.add_clause, self.native.add_xor_clause)

    def highest_variable(self) -> int:
        return int(self.native.nb_vars())

    def reserve(self, variable_count: int) -> None:
        if variable_count > self.highest_variable():
            self.native.add_clause([variable_count, -variable_count])

    def clause_count(self) -> int:
        return self._cnf.clause_count

    def values(self, solver: Any) -> Digits:
        """From the solver, or from the values that its `solve` returns."""
        solution = solver.solve()[1] if hasattr(solver, "solve") else solver
        if solution is None:
            raise no_solution_yet()
        return values_of(self.model, (each for each, true in enumerate(solution) if true))

    def solution(self) -> Digits | None:
        self.task.check()
        # Its limit counts CPU time, of all threads.
        seconds = min(self.task.seconds_left * self.task.threads, 1e9)
        satisfiable, solution = self.native.solve(time_limit=seconds)
        if satisfiable is None:
            raise GaveUp
        return self.values(solution) if satisfiable else None


_ENGINES: dict[str, type[_Engine]] = {
    "cadical": _Cadical,
    "cryptominisat": _CryptoMiniSat,
    "kissat": _Kissat,
}


class Sat(LibrarySolver):
    """A SAT solver, minimal by a descent on the cost. Other settings are its engine's options."""

    name = "sat"
    revision = 2  # runs of revision 1 may or may not have been shuffled by their seed
    options: ClassVar = {
        "engine": Option("cadical", tuple(_ENGINES), "only cryptominisat has native XOR clauses"),
        "presolve": PRESOLVE,
        "counter": Option(
            "adder", tuple(COUNTERS), "how costs and rules are counted", in_spec_at_default=False
        ),
    }
    max_buttons = MAX_BUTTONS
    packages = ("python-sat", "pycryptosat")
    preload = (__name__, "pysat.card", "pysat.formula", "pysat.solvers", "pycryptosat")

    def check_extra_setting(self, key: str, value: str) -> None:
        _ENGINES[self.settings["engine"]].check_setting(self, key, value)

    def encode(self, puzzle: Puzzle, task: Task) -> Encoded:
        return _ENGINES[self.settings["engine"]](self, puzzle, task)
