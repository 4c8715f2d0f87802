"""A model in each file format, as lines of text. `notes` become its comments."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import numpy as np

from lightslab.encodings.cnf import Clause, Cnf, Counter
from lightslab.encodings.equations import Equations
from lightslab.encodings.model import Model

Lines = Iterable[str]


def dimacs(model: Model, notes: Lines = (), most: int | None = None) -> Lines:
    """Clauses only. With `most`, they also say that at most so many buttons are pressed."""
    lines: list[str] = []
    cnf = Cnf(model, lambda clause: lines.append(_clause(clause)))
    if most is not None and (objective := model.objective):
        Counter(cnf, objective).at_most(most)
    return [*_comments("c", notes), f"p cnf {cnf.variable_count} {len(lines)}", *lines]


def xcnf(model: Model, notes: Lines) -> Lines:
    """CryptoMiniSat's DIMACS, in which `x1 -2 3 0` says that the XOR of those literals is true."""
    lines: list[str] = []

    def add_xor(variables: list[int], odd: bool) -> None:
        first, *others = variables
        lines.append("x" + _clause([first if odd else -first, *others]))

    cnf = Cnf(model, lambda clause: lines.append(_clause(clause)), add_xor)
    return [*_comments("c", notes), f"p cnf {cnf.variable_count} {len(lines)}", *lines]


def wcnf(model: Model, notes: Lines) -> Lines:
    """The MaxSAT Evaluation's format since 2022: `h` marks a hard clause, a weight a soft one."""
    lines = list(_comments("c", notes))
    cnf = Cnf(model, lambda clause: lines.append(f"h {_clause(clause)}"))
    if objective := model.objective:
        cnf.require(objective.definitions)
        costs = objective.costs
        if objective.floor:  # the format has no constant, so one soft clause is always broken
            always = cnf.new_variable()
            cnf.add_clause([always])
            costs[always] = objective.floor
        lines += (f"{cost} {-literal} 0" for literal, cost in costs.items())
    return lines


def opb(model: Model, notes: Lines) -> Lines:
    """Pseudo-Boolean: each equation is sum - 2q = parity, with q in binary."""
    count, equations, weights = _without_offset(model)
    rows = []
    for variables, odd in equations:
        powers = range(max(len(variables) // 2, not variables).bit_length())
        terms = [f"+1 x{each}" for each in variables]
        terms += (f"-{2 << power} x{count + 1 + power}" for power in powers)
        count += len(powers)
        rows.append(f"{' '.join(terms)} = {odd:d} ;")
    yield f"* #variable= {count} #constraint= {len(rows)}"
    yield from _comments("*", notes)
    if weights:
        yield f"min: {' '.join(f'{weight:+d} x{each}' for each, weight in weights.items())} ;"
    yield from rows


def mps(model: Model, notes: Lines) -> Lines:
    """An integer programme: each equation is sum - 2q = parity. Fields are in the fixed columns."""
    count, equations, weights = _without_offset(model)
    rows = dict(enumerate(equations, 1))
    rows_of: dict[int, list[int]] = {each: [] for each in range(1, count + 1)}
    for row, (variables, _) in rows.items():
        for each in variables:
            rows_of[each].append(row)
    yield from _comments("*", notes)
    yield from ("NAME          lightsout", "ROWS", _card("N", "presses"))
    yield from (_card("E", f"e{row}") for row in rows)
    yield from ("COLUMNS", _marker("INTORG"))
    for each, its_rows in rows_of.items():
        yield _card("", f"x{each}", "presses", weights.get(each, 0))
        yield from (_card("", f"x{each}", f"e{row}", 1) for row in its_rows)
    yield from (_card("", f"q{row}", f"e{row}", -2) for row in rows)
    yield from (_marker("INTEND"), "RHS")
    yield from (_card("", "parity", f"e{row}", 1) for row, (_, odd) in rows.items() if odd)
    yield "BOUNDS"
    yield from (_card("UP", "bound", f"x{each}", 1) for each in rows_of)
    yield from (
        _card("UP", "bound", f"q{row}", len(terms) // 2) for row, (terms, _) in rows.items()
    )
    yield "ENDATA"


def smtlib(model: Model, notes: Lines = (), most: int | None = None) -> Lines:
    """A whole SMT-LIB script. It is standard, but for `minimize`, which Z3 and OptiMathSAT know."""
    yield from _comments(";", notes)
    yield from ("(set-option :produce-models true)", "(set-logic QF_BV)")
    names = [f"x{each}" for each in range(1, model.variable_count + 1)]
    yield from (f"(declare-const {name} Bool)" for name in names)
    for variables, odd in model.all_equations:
        parity = _applied("xor", [f"x{each}" for each in variables] or ["false"])
        yield f"(assert {parity})" if odd else f"(assert (not {parity}))"
    if objective := model.objective:
        # Wide enough for the largest sum, or it would wrap.
        width = max(1, objective.floor + sum(objective.costs.values())).bit_length()

        def number(value: int) -> str:
            return f"(_ bv{value} {width})"

        terms = [number(objective.floor)] + [
            f"(ite x{each} {number(max(weight, 0))} {number(max(-weight, 0))})"
            for each, weight in objective.weights.items()
        ]
        yield f"(define-fun presses () (_ BitVec {width}) {_applied('bvadd', terms)})"
        yield "(minimize presses)" if most is None else f"(assert (bvule presses {number(most)}))"
    yield "(check-sat)"
    if wanted := names + ["presses"] * bool(objective):
        yield f"(get-value ({' '.join(wanted)}))"
    yield "(exit)"


def _applied(function: str, terms: list[str]) -> str:
    """A balanced tree: solvers nest a flat list to its full depth, and slow down on that."""
    if len(terms) == 1:
        return terms[0]
    half = len(terms) // 2
    return f"({function} {_applied(function, terms[:half])} {_applied(function, terms[half:])})"


def _without_offset(model: Model) -> tuple[int, Equations, dict[int, int]]:
    """The offset becomes the weight of a variable that is true: readers disagree on constants."""
    count, equations, objective = model.variable_count, model.all_equations, model.objective
    if objective is None or not objective.offset:
        return count, equations, dict(objective.weights) if objective else {}
    equations += Equations.fixing(np.array([count + 1]), True)
    return count + 1, equations, {**objective.weights, count + 1: objective.offset}


def _clause(literals: Clause) -> str:
    return f"{' '.join(map(str, literals))} 0"


def _comments(mark: str, notes: Lines) -> Iterator[str]:
    return (f"{mark} {note}" for note in notes)


def _card(kind: str, first: str, second: str = "", value: int | str = "") -> str:
    return f" {kind:<2} {first:<8}  {second:<8}  {value:>12}".rstrip()


def _marker(kind: str) -> str:
    return f"    MARKER    'MARKER'                 '{kind}'"
