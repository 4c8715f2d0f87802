"""A model as Z3 terms: one class for each encoding, and their common descent on the cost."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import z3

from lightslab import bits
from lightslab.backends.general.runs import GaveUp, SolverRun
from lightslab.bits import Indices
from lightslab.counts import Digits
from lightslab.encodings.cnf import digit_count, digits_of
from lightslab.encodings.equations import Equations
from lightslab.encodings.forms import Formula
from lightslab.encodings.model import Total, check_terms
from lightslab.errors import TooLarge
from lightslab.result import Claim
from lightslab.runtime.deadline import check_deadline

MAX_TERMS = 1_500_000
MAX_MASK_BITS = 20_000_000
_NUMERAL_BITS = 4096  # Z3 takes numerals in decimal, of which Python writes 4,300 digits at most
_MAX_PB_TOTAL = 2**31 - 1  # `PbLe` takes C ints, and would cut larger numbers short unnoticed
_NO_TIMEOUT = 2**32 - 1
# Our names, and Z3's. It counts propagations by the length of the clause.
_STATISTICS = {
    "conflicts": re.compile("sat conflicts"),
    "decisions": re.compile("sat decisions"),
    "propagations": re.compile("sat propagations .ary"),
}


class Z3Terms(ABC):
    """A model in the solver `native`. `own_timeout` is the user's, in milliseconds, or 0."""

    def __init__(self, run: SolverRun, native: Any, own_timeout: int) -> None:
        self._run, self._model, self._cost = run, run.model, run.model.objective or Total({})
        self.native, self._context = native, native.ctx
        self._own_timeout = own_timeout or _NO_TIMEOUT
        self._has_definitions = False
        self._x = self._declare([f"x{each + 1}" for each in range(run.model.variable_count)])
        self._require(run.model.equations)
        for bound in run.model.bounds:
            for total, most in bound.upper_bounds():
                run.task.check()
                native.add(self._bounder(total)(most))

    @abstractmethod
    def _declare(self, names: list[str]) -> Any:
        """The variables of the model, each kept within its range."""

    @abstractmethod
    def define(self, formula: Formula) -> Any:
        """The term for a formula, of the same sort as a variable's."""

    @abstractmethod
    def _bounder(self, total: Total) -> Callable[[int], Any]:
        """A function from a number to the constraint that the total is at most that number."""

    def _term(self, variable: int) -> Any:
        return self._x[variable - 1]

    def _require(self, equations: Equations) -> None:
        check_terms(len(equations.variables), MAX_TERMS)
        constraints = []
        for variables, steps, remainder in equations:
            check_deadline()
            constraints.append(_equals(self.define(Formula(variables, steps, 0)), remainder))
        self.native.add(constraints)

    def _add_definitions(self) -> None:
        if self._model.objective and not self._has_definitions:
            self._require(self._model.objective.definitions)
            self._has_definitions = True

    def variable(self, variable: int) -> Any:
        if self._model.substitution and variable > self._model.substitution.count:
            self._add_definitions()
        return self._term(variable)

    def opposite(self, expression: Any) -> Any:
        return z3.Not(expression) if z3.is_bool(expression) else 1 - expression

    @cached_property
    def _cost_at_most(self) -> Callable[[int], Any]:
        self._add_definitions()
        return self._bounder(self._cost)

    def limit_cost(self, most: int) -> None:
        if most < self._cost.floor:
            self.native.add(False)
        elif most < self._cost.ceiling:
            self.native.add(self._cost_at_most(most))

    def values(self, solver: Any) -> Digits | None:
        """From the solver, or from its model."""
        try:
            solution = solver if isinstance(solver, z3.ModelRef) else solver.model()
        except z3.Z3Exception:
            return None
        return self._values_in(solution)

    def _values_in(self, solution: Any) -> Digits:
        # Without completion, a variable that no constraint names has no value.
        found = (solution.eval(x, model_completion=True) for x in self._x)
        return np.array([z3.is_true(x) if z3.is_bool(x) else x.as_long() for x in found], np.uint8)

    def solve(self) -> Claim:
        if self._run.task.verbose:
            z3.set_param(verbose=2)
        return self._run.descend(self._find)

    def _find(self, most: int | None) -> Digits | None:
        solver, task = self.native, self._run.task
        if most is not None:
            self.limit_cost(most)
        task.record(variables=self._model.variable_count, constraints=len(solver.assertions()))
        # Whole milliseconds, where 0 would mean no limit.
        solver.set(timeout=int(min(1000 * task.seconds_left + 1, self._own_timeout)))
        answer = solver.check()
        counts = {  # Z3 counts on from one call to the next, and leaves out a count that is 0
            name: sum(count for key, count in solver.statistics() if pattern.fullmatch(key))
            for name, pattern in _STATISTICS.items()
        }
        if any(counts.values()):  # or its search has not begun
            task.record(**counts)
        if answer == z3.unknown:
            raise GaveUp
        return self._values_in(solver.model()) if answer == z3.sat else None


def _equals(term: Any, number: int) -> Any:
    if z3.is_bool(term):
        return term if number else z3.Not(term)
    return term == number


class _Booleans(Z3Terms):
    """A Boolean for each variable, a tree of XORs for each equation, and pseudo-Boolean totals."""

    def _declare(self, names: list[str]) -> Any:
        return [z3.Bool(name, self._context) for name in names]

    def _digit(self, number: int) -> Any:
        """The Boolean for a digit, numbered as by `digits_of`."""
        return self._term(number)

    def define(self, formula: Formula) -> Any:
        terms = [self._term(each) for each in formula.variables]
        parity = _xor(terms or [z3.BoolVal(False, self._context)])
        return z3.Not(parity) if formula.constant else parity

    def _bounder(self, total: Total) -> Callable[[int], Any]:
        binary = total.in_binary(lambda variable: digits_of(self._model, variable))
        floor, spread = binary.floor, binary.ceiling - binary.floor
        costs = [
            (self._digit(each) if each > 0 else z3.Not(self._digit(-each)), cost)
            for each, cost in binary.costs.items()
        ]
        if spread <= _MAX_PB_TOTAL:
            return lambda most: z3.PbLe(costs, most - floor)
        zero = z3.BitVecVal(0, spread.bit_length(), self._context)
        wide_sum = z3.Sum([z3.If(literal, zero + cost, zero) for literal, cost in costs])
        return lambda most: z3.ULE(wide_sum, most - floor)


def _xor(terms: list[Any]) -> Any:
    """A shallow tree of "not equal": `z3.Xor` is slow to nest, and takes only two operands."""
    if len(terms) == 1:
        return terms[0]
    half = len(terms) // 2
    return z3.Not(_xor(terms[:half]) == _xor(terms[half:]))


class _BitVector(_Booleans):
    """One vector x. Any matrix times x is an XOR of masked shifts of x, one for each diagonal.

    A plain grid has five: x itself, x shifted by one either way, and by a row either way.
    """

    def _declare(self, names: list[str]) -> Any:
        self._width = max(1, len(names), len(self._model.equations))
        return z3.BitVec("x", self._width, self._context)

    def _require(self, equations: Equations) -> None:
        """Bit i of the product is the left side of equation i."""
        rows, columns = equations.owners, equations.variables - 1
        order = np.argsort(columns - rows, kind="stable")
        shifts, begins = np.unique((columns - rows)[order], return_index=True)
        if len(shifts) * self._width > MAX_MASK_BITS:
            raise TooLarge(
                f"the bit-vector model may have at most {MAX_MASK_BITS:,} bits of masks, not "
                f"{len(shifts):,} masks of {self._width:,}: use encoding=xor"
            )
        toggled = self._constant(rows[:0])
        for shift, diagonal in zip(shifts.tolist(), np.split(rows[order], begins)[1:], strict=True):
            check_deadline()
            # `>>` would copy the sign bit.
            shifted = z3.LShR(self._x, shift) if shift >= 0 else self._x << -shift
            toggled ^= shifted & self._constant(diagonal)
        self.native.add(toggled == self._constant(np.flatnonzero(equations.remainders)))

    def _constant(self, ones: Indices) -> Any:
        flags = np.zeros(self._width, np.bool_)
        flags[ones] = True
        pieces = np.split(flags, range(_NUMERAL_BITS, self._width, _NUMERAL_BITS))
        numerals = [
            z3.BitVecVal(bits.to_int(bits.pack(piece)), len(piece), self._context)
            for piece in reversed(pieces)
        ]
        return z3.Concat(numerals) if len(numerals) > 1 else numerals[0]

    def _term(self, variable: int) -> Any:
        return z3.Extract(variable - 1, variable - 1, self._x) == 1

    def _values_in(self, solution: Any) -> Digits:
        digits = solution.eval(self._x, model_completion=True).as_binary_string().zfill(self._width)
        return np.frombuffer(digits.encode(), np.uint8)[::-1] - np.uint8(ord("0"))


class _Words(_Booleans):
    """With more than two states: a short bit-vector for each variable."""

    def _declare(self, names: list[str]) -> Any:
        self._width = digit_count(self._model)
        words = [z3.BitVec(name, self._width, self._context) for name in names]
        self.native.add([z3.ULE(word, self._model.states - 1) for word in words])
        return words

    def _digit(self, number: int) -> Any:
        index, power = divmod(number - 1, self._width)
        return z3.Extract(power, power, self._x[index]) == 1

    def define(self, formula: Formula) -> Any:
        """Vectors wrap round at a power of two. Any other modulus needs room, and a remainder."""
        states = self._model.states
        largest = max(states, (sum(formula.steps) + 1) * (states - 1))
        room = 0 if states.bit_count() == 1 else largest.bit_length() - self._width
        total = z3.BitVecVal(formula.constant, self._width + room, self._context)
        for variable, step in zip(formula.variables, formula.steps, strict=True):
            total += step * z3.ZeroExt(room, self._term(variable))
        return z3.Extract(self._width - 1, 0, z3.URem(total, states)) if room else total


class _Integers(Z3Terms):
    """A bounded integer for each variable."""

    def _declare(self, names: list[str]) -> Any:
        return [self._within(z3.Int(name, self._context), self._model.states - 1) for name in names]

    def _within(self, term: Any, highest: int) -> Any:
        self.native.add(term >= 0, term <= highest)
        return term

    def define(self, formula: Formula) -> Any:
        """The finite-domain solver gives `%` no meaning, so a new variable is the quotient."""
        states = self._model.states
        weights = dict(zip(formula.variables, formula.steps, strict=True))
        total = Total(weights, formula.constant, states - 1)
        quotient = self._within(z3.FreshInt("q", self._context), total.ceiling // states)
        return self._within(self._total(total) - states * quotient, states - 1)

    def _bounder(self, total: Total) -> Callable[[int], Any]:
        term = self._total(total)
        return lambda most: term <= most

    def _total(self, total: Total) -> Any:
        terms = [weight * self._term(each) for each, weight in total.weights.items()]
        return z3.Sum([z3.IntVal(total.offset, self._context), *terms])


def terms_for(run: SolverRun) -> type[Z3Terms]:
    if run.settings["encoding"] == "bitvector":
        return _BitVector if run.model.states == 2 else _Words
    return _Booleans if run.settings["encoding"] == "xor" else _Integers
