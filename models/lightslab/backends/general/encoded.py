"""From a puzzle to its model in a general solver's objects, and from its answer to a claim."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from difflib import get_close_matches
from functools import cached_property
from typing import Any, ClassVar

from lightslab.backends.base import Backend, Option
from lightslab.counts import Digits, Pattern
from lightslab.encodings.forms import Formula
from lightslab.encodings.model import Model
from lightslab.encodings.presolves import PRESOLVES, model_of
from lightslab.errors import BackendFailed, InputError, TooLarge
from lightslab.puzzle import Puzzle
from lightslab.result import Claim, Limit, Status
from lightslab.runtime.task import Task

PRESOLVE = Option("none", tuple(PRESOLVES), "the algebra that is done before the solver starts")
SEEDS = 2**31 - 1  # solvers take a seed below this

# The values of a solution that costs at most so much (None: any), or None if there is none.
Find = Callable[[int | None], Digits | None]


class GaveUp(Exception):
    """A solver stopped with no answer."""


class GeneralSolver(Backend):
    """A backend that works from the puzzle's model, and so takes every kind of puzzle."""

    supports = frozenset({"costs", "rules", "weights", "states"})

    def model(self, puzzle: Puzzle, task: Task) -> Model:
        return model_of(puzzle, self.settings["presolve"], task.minimal)


class LibrarySolver(GeneralSolver):
    """One whose solver is a library, with objects that a modeller can add to."""

    encoded_as: ClassVar[type[Encoded]]

    def encode(self, puzzle: Puzzle, task: Task) -> Encoded:
        """The puzzle's model in the solver's objects, not yet solved."""
        return self.encoded_as(self, puzzle, task)

    def solve(self, puzzle: Puzzle, task: Task) -> Claim:
        return self.encode(puzzle, task).solve()


class Encoded(ABC):
    """A model in one solver's objects. `solving.formulating.Formulation` is its public face."""

    native: Any
    # Whether the solver gives a false value, and no error, for a variable added after its solve.
    misreads_late_variables = False

    def __init__(self, backend: GeneralSolver, puzzle: Puzzle, task: Task) -> None:
        self.backend, self.puzzle, self.task = backend, puzzle, task
        self.model = backend.model(puzzle, task)
        self.build()

    @abstractmethod
    def build(self) -> None:
        """Write the model into `native`."""

    @abstractmethod
    def variable(self, variable: int) -> Any:
        """The solver's expression for a variable of the model, an objective's variable too."""

    @abstractmethod
    def opposite(self, expression: Any) -> Any:
        """With two states: the expression that is true when this one is false."""

    @abstractmethod
    def define(self, formula: Formula) -> Any:
        """A new expression that equals a formula."""

    @abstractmethod
    def limit_cost(self, most: int) -> None:
        """Add the constraint that the objective is at most `most`."""

    @abstractmethod
    def values(self, solver: Any) -> Digits:
        """The values of the variables, from a solver that has found a solution."""

    @abstractmethod
    def solve(self) -> Claim:
        """Solve `native` as it now stands."""

    def expression(self, formula: Formula) -> Any:
        """Nothing is added to `native` where the model has a variable for the formula."""
        if formula.steps == [1] and not formula.constant:
            return self.variable(formula.variables[0])
        if formula.steps == [1] and self.model.states == 2:
            return self.opposite(self.variable(formula.variables[0]))
        return self.define(formula)

    def presses(self, solver: Any) -> Pattern:
        return self.model.presses(self.values(solver))

    def concluded(self, solver: Any, lower_bound: int, limit: Limit) -> Claim:
        """The claim of an optimiser. Its bound decides, since its "optimal" may allow a gap."""
        presses = self.presses(solver)
        if self.model.objective is None:
            return uncounted(presses, self.task)
        if lower_bound >= self.puzzle.cost_of(presses):
            return Claim(Status.OPTIMAL, presses)
        return Claim(Status.FEASIBLE, presses, lower_bound, limit=limit)

    @cached_property
    def native_settings(self) -> dict[str, str]:
        """The settings that go to the solver as they are."""
        backend = self.backend
        return {key: value for key, value in backend.settings.items() if key not in backend.options}


def no_solution_yet() -> InputError:
    return InputError("the solver holds no solution: solve first, and look at its status")


def descend(puzzle: Puzzle, model: Model, task: Task, find: Find) -> Claim:
    """Find a solution, then ask for a cheaper one until there is none."""
    task.built()
    try:
        return _descend(puzzle, model, task, find)
    except GaveUp:
        return task.progress.claim(why_stopped(task))
    except TooLarge:
        if task.progress.presses is None:
            raise
        return task.progress.claim(Limit.REACH)  # only the objective is too large to encode


def _descend(puzzle: Puzzle, model: Model, task: Task, find: Find) -> Claim:
    best, most, calls = None, None, 0
    while True:
        task.check()
        calls += 1
        task.record(solver_calls=calls)
        if task.verbose:
            wanted = "any solution" if most is None else f"a cost of at most {most}"
            print(f"c call {calls}, at {task.elapsed:.2f} s: {wanted}", flush=True)
        if (values := find(most)) is None:
            return no_solution(puzzle) if best is None else Claim(Status.OPTIMAL, best)
        best = model.presses(values)
        if model.objective is None or not puzzle.is_solved_by(best):
            return uncounted(best, task)  # wrong presses are refuted by the caller
        cost = puzzle.cost_of(best)
        if most is not None and cost > most:
            found = f"a cost of {cost}" if puzzle.costs else f"{cost} presses"
            raise BackendFailed(
                f"its answer is false: {found}, where the formula allows at most {most}"
            )
        task.offer(best, lower_bound=model.objective.floor)
        if cost == model.objective.floor:
            return Claim(Status.OPTIMAL, best)
        most = cost - 1


def no_solution(puzzle: Puzzle) -> Claim:
    return Claim(Status.INFEASIBLE if puzzle.rules else Status.UNSOLVABLE)


def uncounted(presses: Pattern, task: Task) -> Claim:
    """The claim for a model with no objective: none was wanted, or it was too large to build."""
    return Claim(Status.FEASIBLE, presses, limit=Limit.REACH if task.minimal else None)


def why_stopped(task: Task) -> Limit:
    """A solver may stop a little ahead of its time limit, or early on at a limit of its own."""
    return Limit.TIME if task.seconds_left < 0.1 + task.elapsed / 4 else Limit.REACH


def unknown_setting(backend: Backend, key: str, native: Iterable[str], solver: str) -> InputError:
    close = get_close_matches(key, [*backend.options, *native], n=1)
    return InputError(
        f"unknown option {key!r} for {backend.name}: use {', '.join(backend.options)}, "
        f"or a parameter of {solver}" + (f" (did you mean {close[0]}?)" if close else "")
    )
