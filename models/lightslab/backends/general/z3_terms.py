"""A model as Z3 terms: one class for each encoding."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import z3

from lightslab import bits
from lightslab.bits import Indices
from lightslab.counts import Digits
from lightslab.encodings.cnf import digit_count, digits_of
from lightslab.encodings.equations import Equations
from lightslab.encodings.forms import Formula
from lightslab.encodings.model import Model, Total, check_terms
from lightslab.errors import TooLarge
from lightslab.runtime.deadline import check_deadline

MAX_TERMS = 1_500_000
MAX_MASK_BITS = 20_000_000
_NUMERAL_BITS = 4096  # Z3 takes numerals in decimal, of which Python writes 4,300 digits at most
_MAX_PB_TOTAL = 2**31 - 1  # `PbLe` takes C ints, and would cut larger numbers short unnoticed


class Z3Terms(ABC):
    """It adds the ranges of the variables to the solver, and returns every other constraint."""

    def __init__(self, model: Model, solver: Any) -> None:
        self._model, self._solver, self._context = model, solver, solver.ctx
        self._variables = range(1, model.variable_count + 1)
        self._x: Any = None  # a subclass declares the variables

    def variable(self, variable: int) -> Any:
        """The term for a variable of the model."""
        return self._x[variable - 1]

    @abstractmethod
    def sum(self, formula: Formula) -> Any:
        """The term for a formula, of the same sort as a variable's."""

    @abstractmethod
    def bounder(self, total: Total) -> Callable[[int], Any]:
        """A function from a number to the constraint that the total is at most that number."""

    def formulas(self, equations: Equations) -> Iterator[Any]:
        check_terms(len(equations.variables), MAX_TERMS)
        for variables, steps, remainder in equations:
            check_deadline()
            yield _equals(self.sum(Formula(variables, steps, 0)), remainder)

    def values(self, solution: Any) -> Digits:
        # Without completion, a variable that no constraint names has no value.
        found = (solution.eval(x, model_completion=True) for x in self._x)
        return np.array([z3.is_true(x) if z3.is_bool(x) else x.as_long() for x in found], np.uint8)


def _equals(term: Any, number: int) -> Any:
    if z3.is_bool(term):
        return term if number else z3.Not(term)
    return term == number


class _Bits(Z3Terms):
    """Variables that have binary digits, so that a total is a pseudo-Boolean sum."""

    def _digit(self, number: int) -> Any:
        """The Boolean for a digit, numbered as by `digits_of`."""
        return self.variable(number)

    def sum(self, formula: Formula) -> Any:
        terms = [self.variable(each) for each in formula.variables]
        parity = _xor(terms or [z3.BoolVal(False, self._context)])
        return z3.Not(parity) if formula.constant else parity

    def bounder(self, total: Total) -> Callable[[int], Any]:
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


class _Booleans(_Bits):
    """A Boolean for each variable, and a tree of XORs for each equation."""

    def __init__(self, model: Model, solver: Any) -> None:
        super().__init__(model, solver)
        self._x = [z3.Bool(f"x{each}", solver.ctx) for each in self._variables]


def _xor(terms: list[Any]) -> Any:
    """A shallow tree of "not equal": `z3.Xor` is slow to nest, and takes only two operands."""
    if len(terms) == 1:
        return terms[0]
    half = len(terms) // 2
    return z3.Not(_xor(terms[:half]) == _xor(terms[half:]))


class _BitVector(_Bits):
    """One vector x. Any matrix times x is an XOR of masked shifts of x, one for each diagonal.

    A plain grid has five: x itself, x shifted by one either way, and by a row either way.
    """

    def __init__(self, model: Model, solver: Any) -> None:
        super().__init__(model, solver)
        self._width = max(1, model.variable_count, len(model.equations))
        self._x = z3.BitVec("x", self._width, solver.ctx)

    def formulas(self, equations: Equations) -> Iterator[Any]:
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
        yield toggled == self._constant(np.flatnonzero(equations.remainders))

    def _constant(self, ones: Indices) -> Any:
        flags = np.zeros(self._width, np.bool_)
        flags[ones] = True
        pieces = np.split(flags, range(_NUMERAL_BITS, self._width, _NUMERAL_BITS))
        numerals = [
            z3.BitVecVal(bits.to_int(bits.pack(piece)), len(piece), self._context)
            for piece in reversed(pieces)
        ]
        return z3.Concat(numerals) if len(numerals) > 1 else numerals[0]

    def variable(self, variable: int) -> Any:
        return z3.Extract(variable - 1, variable - 1, self._x) == 1

    def values(self, solution: Any) -> Digits:
        digits = solution.eval(self._x, model_completion=True).as_binary_string().zfill(self._width)
        return np.frombuffer(digits.encode(), np.uint8)[::-1] - np.uint8(ord("0"))


class _Words(_Bits):
    """With more than two states: a short bit-vector for each variable."""

    def __init__(self, model: Model, solver: Any) -> None:
        super().__init__(model, solver)
        self._width = digit_count(model)
        self._x = [z3.BitVec(f"x{each}", self._width, solver.ctx) for each in self._variables]
        solver.add([z3.ULE(x, model.states - 1) for x in self._x])

    def _digit(self, number: int) -> Any:
        index, power = divmod(number - 1, self._width)
        return z3.Extract(power, power, self._x[index]) == 1

    def sum(self, formula: Formula) -> Any:
        """Vectors wrap round at a power of two. Any other modulus needs room, and a remainder."""
        states = self._model.states
        largest = max(states, (sum(formula.steps) + 1) * (states - 1))
        room = 0 if states.bit_count() == 1 else largest.bit_length() - self._width
        total = z3.BitVecVal(formula.constant, self._width + room, self._context)
        for variable, step in zip(formula.variables, formula.steps, strict=True):
            total += step * z3.ZeroExt(room, self.variable(variable))
        return z3.Extract(self._width - 1, 0, z3.URem(total, states)) if room else total


class _Integers(Z3Terms):
    """A bounded integer for each variable."""

    def __init__(self, model: Model, solver: Any) -> None:
        super().__init__(model, solver)
        unbounded = (z3.Int(f"x{each}", solver.ctx) for each in self._variables)
        self._x = [self._within(x, model.states - 1) for x in unbounded]

    def _within(self, term: Any, highest: int) -> Any:
        self._solver.add(term >= 0, term <= highest)
        return term

    def sum(self, formula: Formula) -> Any:
        """The finite-domain solver gives `%` no meaning, so a new variable is the quotient."""
        states = self._model.states
        weights = dict(zip(formula.variables, formula.steps, strict=True))
        total = Total(weights, formula.constant, states - 1)
        quotient = self._within(z3.FreshInt("q", self._context), total.ceiling // states)
        return self._within(self._total(total) - states * quotient, states - 1)

    def bounder(self, total: Total) -> Callable[[int], Any]:
        term = self._total(total)
        return lambda most: term <= most

    def _total(self, total: Total) -> Any:
        terms = [weight * self.variable(each) for each, weight in total.weights.items()]
        return z3.Sum([z3.IntVal(total.offset, self._context), *terms])


def terms_for(model: Model, encoding: str, solver: Any) -> Z3Terms:
    if encoding == "integer":
        return _Integers(model, solver)
    if model.states > 2:
        return _Words(model, solver)
    return (_Booleans if encoding == "xor" else _BitVector)(model, solver)
