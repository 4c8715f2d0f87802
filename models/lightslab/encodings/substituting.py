"""A model after a presolve. Costs and rules count buttons, and the buttons are now forms."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

import numpy as np

from lightslab.encodings.equations import Equations
from lightslab.encodings.forms import arithmetic_for, form_key
from lightslab.encodings.model import Model, Objective, Substitution, Total
from lightslab.errors import TooLarge
from lightslab.runtime.deadline import check_deadline

MAX_COUNTED_TERMS = 1_000_000


def substituted(model: Model, substitution: Substitution, equations: Equations) -> Model:
    """The model in the variables of a substitution, which must meet `equations`.

    An objective that is too large to write is left out. Rules never are.
    """
    names = _Names(substitution, model.states)
    bounds = [replace(bound, total=names.total(bound.total)) for bound in model.bounds]
    equations += names.new_definitions()
    objective = None
    if model.objective is not None:
        try:
            cost = names.total(model.objective)
        except TooLarge:
            pass
        else:
            objective = Objective(cost.weights, cost.offset, cost.highest, names.new_definitions())
    smaller = replace(
        model,
        variable_count=substitution.count + len(names.variables),
        equations=equations,
        objective=objective,
        bounds=(),
        substitution=replace(substitution, names=names.variables),
    )
    return smaller.bounded(bounds)


class _Names:
    """Gives a new variable to each form that is counted, unless the form is a variable already."""

    def __init__(self, substitution: Substitution, states: int) -> None:
        self._substitution, self._states = substitution, states
        self._arithmetic = arithmetic_for(states)
        self.variables: dict[int, int] = {}  # by `form_key`
        self._defined = 0  # how many of those have their definition
        self._seen: set[int] = set()
        self._term_count = 0

    def total(self, of_buttons: Total) -> Total:
        """Buttons with the same form merge into one weight.

        With two states, a button that is the opposite of a form counts as 1 minus that form, which
        is where negative weights come from.
        """
        check_deadline()
        offset = of_buttons.offset
        merged: Counter[int] = Counter()
        for button, weight in of_buttons.weights.items():
            form = self._substitution.forms[button - 1]
            key, negated = form_key(form, self._states)
            if key not in self._seen:
                self._make_room(key, self._arithmetic.term_count(form) - negated)
            offset += weight * negated
            if key < self._states:  # a constant
                offset += weight * key
            else:
                merged[key] += -weight if negated else weight
        weights = {self._variable(key): weight for key, weight in merged.items() if weight}
        return Total(dict(sorted(weights.items())), offset, of_buttons.highest)

    def _make_room(self, key: int, term_count: int) -> None:
        check_deadline()
        self._seen.add(key)
        self._term_count += term_count
        if self._term_count > MAX_COUNTED_TERMS:
            raise TooLarge(
                f"after a presolve, the rules may take at most {MAX_COUNTED_TERMS:,} terms: "
                "use presolve none"
            )

    def _variable(self, key: int) -> int:
        place, higher_bits = divmod(key.bit_length() - 1, self._arithmetic.digit_bits)
        if key.bit_count() == 1 and not higher_bits:  # the digit 1, and nothing else
            return place
        return self.variables.setdefault(key, self._substitution.count + len(self.variables) + 1)

    def new_definitions(self) -> Equations:
        """For each variable that was named since the last call: its form, minus it, is 0."""
        named = list(self.variables.items())[self._defined :]
        self._defined = len(self.variables)
        layout = self._substitution.forms[0]
        packed = b"".join(key.to_bytes(layout.nbytes, "little") for key, _ in named)
        forms = np.frombuffer(packed, layout.dtype).reshape(len(named), len(layout))
        sums = self._arithmetic.equations(forms)
        return Equations.from_terms(
            np.concatenate([sums.owners, np.arange(len(named))]),
            np.concatenate([sums.variables, np.array([name for _, name in named], np.int64)]),
            np.concatenate([sums.steps, np.full(len(named), self._states - 1, np.uint8)]),
            sums.remainders,
        )
