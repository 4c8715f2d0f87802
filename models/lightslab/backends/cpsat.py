"""OR-Tools CP-SAT, with the cost of the presses as its objective.

It repeats itself on one thread, but not on several: the cost is the same, the presses may differ.
"""

from __future__ import annotations

import json
import math
import re
from threading import Lock
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from lightslab.backends.base import Option
from lightslab.backends.general.encoded import (
    PRESOLVE,
    SEEDS,
    Encoded,
    LibrarySolver,
    no_solution,
    no_solution_yet,
    unknown_setting,
    why_stopped,
)
from lightslab.counts import Digits, Pattern
from lightslab.encodings.clauses import Clause
from lightslab.encodings.equations import Equation
from lightslab.encodings.forms import Formula
from lightslab.encodings.linear import Linear, Row
from lightslab.encodings.model import Model, Total, check_terms
from lightslab.errors import InputError
from lightslab.result import Claim, Limit

if TYPE_CHECKING:
    from ortools.sat.python.cp_model import CpSolver, IntVar

MAX_TERMS = 1_500_000
_ENDS_THE_SEARCH = re.compile(r"max_(time|deterministic|number|memory)|stop_after|.*gap_limit")


class _CpModelWriter(Linear):
    """A `CpModel` with a model's variables, equations and bounds."""

    def __init__(self, model: Model, encoding: str) -> None:
        from ortools.sat.python import cp_model

        check_terms(len(model.all_equations.variables), MAX_TERMS)
        self._cp_model, self._encoding = cp_model, encoding
        self.native = cp_model.CpModel()
        self.x: dict[int, IntVar] = {}
        super().__init__(model, encoding)

    def new_variable(self, highest: int = 1) -> int:
        self.x[len(self.x) + 1] = self.native.new_int_var(0, highest, "")
        return len(self.x)

    def sum(self, row: Row) -> Any:
        variables = [self.x[each] for each in row]
        return self._cp_model.LinearExpr.weighted_sum(variables, list(row.values()))

    def add_row(self, row: Row, at_least: int | None, at_most: int | None) -> None:
        self.native.add_linear_constraint(
            self.sum(row),
            self._cp_model.INT_MIN if at_least is None else at_least,
            self._cp_model.INT_MAX if at_most is None else at_most,
        )

    def add_clause(self, clause: Clause) -> None:
        self.native.add_bool_or([self.x[each] if each > 0 else ~self.x[-each] for each in clause])

    def require(self, equation: Equation) -> None:
        if self._encoding != "xor":
            super().require(equation)
        elif self._states == 2:
            # The constraint means "an odd number is true", so an even one takes one literal more.
            variables = [self.x[each] for each in equation.variables]
            self.native.add_bool_xor(variables if equation.remainder else [*variables, True])
        else:
            total = self.sum(equation.weights)
            self.native.add_modulo_equality(equation.remainder, total, self._states)


class _InCpSat(Encoded):
    misreads_late_variables = True

    def build(self) -> None:
        self._programme = _CpModelWriter(self.model, self.backend.settings["encoding"])
        self.native = self._programme.native
        if self.model.objective:
            self.native.minimize(self._cost())

    def _cost(self) -> Any:
        objective = self.model.objective or Total({})
        return self._programme.sum(dict(objective.weights)) + objective.offset

    def variable(self, variable: int) -> Any:
        return self._programme.x[variable]

    def opposite(self, expression: Any) -> Any:
        return ~expression

    def define(self, formula: Formula) -> Any:
        return self.variable(self._programme.define(formula))

    def limit_cost(self, most: int) -> None:
        self.native.add(self._cost() <= most)

    def values(self, solver: Any) -> Digits:
        """Its own `value` gives 0 for every variable when there is no solution."""
        from ortools.sat.python import cp_model

        response = solver.response_proto
        if response.status not in (cp_model.FEASIBLE, cp_model.OPTIMAL):
            raise no_solution_yet()
        return np.fromiter(response.solution, np.uint8, self.model.variable_count)

    def solve(self) -> Claim:
        from ortools.sat.python import cp_model

        task, proto = self.task, self.native.proto
        task.record(variables=len(proto.variables), constraints=len(proto.constraints))
        task.built()
        solver = self._solver()
        task.record(solver_calls=1)
        status = solver.solve(self.native, self._reporter(solver))
        if status == cp_model.MODEL_INVALID:
            raise InputError(f"CP-SAT rejects its parameters: {solver.solution_info()}")
        self._record(solver.response_proto)
        if status == cp_model.INFEASIBLE:
            return no_solution(self.puzzle)
        if status == cp_model.UNKNOWN:  # its values and its objective now mean nothing
            return task.progress.claim(self._limit())
        return self.concluded(solver, _whole(solver.best_objective_bound), self._limit())

    def _limit(self) -> Limit:
        """CP-SAT stops well ahead of its time limit if it expects its next step to overrun."""
        has_own_limit = any(map(_ENDS_THE_SEARCH.match, self.native_settings))
        if has_own_limit or math.isinf(self.task.seconds_left):
            return why_stopped(self.task)
        return Limit.TIME

    def _record(self, response: Any) -> None:
        self.task.record(
            conflicts=response.num_conflicts,
            decisions=response.num_branches,
            propagations=response.num_binary_propagations + response.num_integer_propagations,
        )

    def _solver(self) -> CpSolver:
        from ortools.sat.python.cp_model import CpSolver

        solver, task = CpSolver(), self.task
        parameters = solver.parameters
        if "num_search_workers" not in self.native_settings:  # its older name; both are an error
            parameters.num_workers = task.threads
        parameters.random_seed = task.seed % SEEDS
        parameters.permute_variable_randomly = task.seed != 0  # one worker hardly uses its seed
        parameters.catch_sigint_signal = False  # or the next Ctrl-C would kill Python outright
        parameters.log_search_progress = task.verbose
        if self.backend.settings["encoding"] == "polytope":
            parameters.linearization_level = 2  # below this, its LP leaves clauses out
            # Several workers each set their own level, and with few of them none would have this.
            parameters.extra_subsolvers.append("max_lp")
        for key, value in self.native_settings.items():
            parameters.merge_text_format(_as_text(key, value))
        parameters.max_time_in_seconds = min(parameters.max_time_in_seconds, task.seconds_left)
        return solver

    def _reporter(self, solver: CpSolver) -> Any:
        """Offer each solution and bound as it is found, so that they outlive a kill."""
        from ortools.sat.python.cp_model import CpSolverSolutionCallback

        if self.model.objective is None:
            return None
        encoded, one_at_a_time = self, Lock()

        def offer(presses: Pattern | None, bound: float) -> None:
            with one_at_a_time:
                self.task.offer(presses, lower_bound=_whole(bound))

        class Reporter(CpSolverSolutionCallback):
            def on_solution_callback(self) -> None:
                offer(encoded.presses(self), self.best_objective_bound)

        solver.best_bound_callback = lambda bound: offer(None, bound)
        return Reporter()


class CpSat(LibrarySolver):
    """OR-Tools CP-SAT, minimising the cost. Other settings are its own parameters."""

    name = "cpsat"
    revision = 2  # runs of revision 1 may or may not have been shuffled by their seed
    options: ClassVar = {
        "encoding": Option(
            "xor",
            ("xor", "integer", "polytope"),
            "its XOR or modulo constraint, sum = states·q + remainder, or an XOR's facets",
        ),
        "presolve": PRESOLVE,
    }
    packages = ("ortools",)
    preload = (__name__, "ortools.sat.python.cp_model", "ortools.sat.sat_parameters_pb2")
    encoded_as = _InCpSat

    def check_extra_setting(self, key: str, value: str) -> None:
        from google.protobuf import text_format
        from ortools.sat.sat_parameters_pb2 import SatParameters

        known = SatParameters.DESCRIPTOR.fields_by_name
        if key not in known:
            raise unknown_setting(self, key, known, "CP-SAT")
        try:
            text_format.Parse(_as_text(key, value), SatParameters())
        except text_format.ParseError as error:
            reason = str(error).rpartition("': ")[2].rstrip(".")
            raise InputError(f"CP-SAT rejects {key}={value} ({reason}): change it") from None


def _as_text(key: str, value: str) -> str:
    """A parameter in protobuf's text format, where a string needs quotes."""
    from ortools.sat.sat_parameters_pb2 import SatParameters

    field = SatParameters.DESCRIPTOR.fields_by_name[key]
    bare_string = field.type == field.TYPE_STRING and not value.startswith(("[", "'", '"'))
    return f"{key}: {json.dumps(value) if bare_string else value}"


def _whole(bound: float) -> int:
    return max(0, math.ceil(bound - 1e-6)) if math.isfinite(bound) else 0
