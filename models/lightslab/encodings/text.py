"""A model for people: a line for each light, then the rules and the objective."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from lightslab.encodings.equations import Equation
from lightslab.encodings.model import Model
from lightslab.rules import Rule


def text(model: Model, notes: Iterable[str]) -> Iterator[str]:
    yield from (f"# {note}" for note in notes)
    for number, equation in model.all_equations.numbered():
        yield equation_text(model, number, equation)
    for number, bound in enumerate(model.bounds, 1):
        sides = (bound.at_least, bound.at_most)
        least, most = (None if side is None else side - bound.total.offset for side in sides)
        yield f"rule {number}: {Rule(None, least, most, weights=bound.total.weights).words()}"
    if (objective := model.objective) is not None:
        constant = f" + {objective.offset}" if objective.offset else ""
        yield f"minimise {sum_text(objective.weights.items())}{constant}"


def equation_text(model: Model, number: int, equation: Equation, ascii_only: bool = False) -> str:
    """Such as `light 1: x1 ⊕ x2 ⊕ x5 = 0`, or `light 1: x1 + 2 x5 = 2 (mod 3)`."""
    is_light = model.substitution is None and number <= model.light_count
    left = sum_text(zip(equation.variables, equation.steps, strict=True))
    modulus = f" (mod {model.states})"
    if model.states == 2:
        left, modulus = left.replace("+", "^" if ascii_only else "⊕"), ""
    return f"{'light' if is_light else 'equation'} {number}: {left} = {equation.remainder}{modulus}"


def sum_text(terms: Iterable[tuple[int, int]]) -> str:
    return Rule(weights=dict(terms)).sum_text()
