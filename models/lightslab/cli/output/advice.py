"""What to try when a solve is slow or stops short. Advice is given only where it can work."""

from __future__ import annotations

import shlex
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from lightslab.backends.base import Backend, format_settings
from lightslab.backends.registry import ALGEBRA, DEFAULT
from lightslab.board import plain_grid_of
from lightslab.puzzle import Puzzle
from lightslab.result import Limit, Result, Status
from lightslab.runtime.progress import duration, note
from lightslab.solving.reductions import Reduction

_LONGEST_PROOF_SECONDS = 365 * 86_400  # on one core; a longer proof is not worth suggesting

# How far general solvers get within seconds, from the `encodings` study.
_CHASE_BUTTONS, _CHASE_NULLITY = 25 * 25, 8
_KERNEL_BUTTONS, _KERNEL_NULLITY = 200 * 200, 14
_QUICK_ALGEBRA_BUTTONS = 50 * 50  # on a larger board, working out advice may itself be slow


@dataclass(frozen=True)
class Adviser:
    solver: Backend
    minimal: bool
    checkpoint: Path | None = None

    @property
    def _runs_the_algebra(self) -> bool:
        return self.solver.name in (DEFAULT, ALGEBRA)

    @contextmanager
    def hinting(self, puzzle: Puzzle, after_seconds: float = 3.0) -> Iterator[None]:
        """If the block takes more than a few seconds, name the specs that are likely to finish."""
        if self._runs_the_algebra:
            yield
            return

        def hint() -> None:
            if advice := self._likely_to_finish(puzzle):
                note(f"{duration(after_seconds)} gone: {advice} sooner")

        timer = threading.Timer(after_seconds, hint)
        timer.daemon = True
        timer.start()
        try:
            yield
        finally:
            timer.cancel()

    def on_interrupt(self, result: Result) -> str:
        advice = self._resuming() or self._likely_to_finish(result.puzzle)
        return f"interrupted{_what_was_found(result)}" + (f": {advice}" if advice else "")

    def on_limit(self, result: Result) -> str:
        found, puzzle = _what_was_found(result), result.puzzle
        if result.limit is Limit.MEMORY:
            return f"stopped for lack of memory{found}: use a smaller board or another backend"
        if result.limit is Limit.TIME:
            return f"stopped at the time limit{found}: {self._after_time_limit(result)}"
        if self.solver.name in (DEFAULT, ALGEBRA, "gf2"):
            advice = self._likely_to_finish(puzzle) or self._past_reach(puzzle)
            return f"a proof is out of reach{found}: {advice}"
        others = self._likely_flags(puzzle) or f"--backend {DEFAULT}"
        return f"{result.backend} stopped short{found}: try {others}"

    def _after_time_limit(self, result: Result) -> str:
        puzzle = result.puzzle
        if not self._runs_the_algebra:
            return "; ".join(filter(None, ("raise --time-limit", self._likely_to_finish(puzzle))))
        if result.presses is not None and _proof_seconds(puzzle) > _LONGEST_PROOF_SECONDS:
            return self._without_a_proof(puzzle, "a higher --time-limit")
        return self._resuming() or "raise --time-limit"

    def _past_reach(self, puzzle: Puzzle) -> str:
        if (seconds := _proof_seconds(puzzle)) > _LONGEST_PROOF_SECONDS:
            return self._without_a_proof(puzzle, "--time-limit 60")
        return (
            f"{self._by_algebra('--time-limit inf')} asks for the full proof, about "
            f"{duration(seconds)} of one core's work, and --checkpoint FILE lets it resume"
        )

    def _without_a_proof(self, puzzle: Puzzle, more_time: str) -> str:
        """For a puzzle whose solutions the algebra can never all visit."""
        if puzzle.rules or puzzle.ignore:  # then a general solver may still finish
            return f"try {more_time if self.solver.name == DEFAULT else f'--backend {DEFAULT}'}"
        flags = self._by_algebra(more_time)
        return f"no full search can finish, but {flags} may find a better answer"

    def _by_algebra(self, flags: str) -> str:
        return flags if self._runs_the_algebra else f"--backend {ALGEBRA} {flags}"

    def _resuming(self) -> str:
        can_resume = self.checkpoint is not None and self.checkpoint.exists()
        return f"the same command goes on from {self.checkpoint}" if can_resume else ""

    def _likely_to_finish(self, puzzle: Puzzle) -> str:
        others = "" if self._runs_the_algebra else self._likely_flags(puzzle)
        return others and f"{others} is likely to finish"

    def _likely_flags(self, puzzle: Puzzle) -> str:
        """Such as "--backend z3:presolve=chase or --backend gf2-fast", or "" if none is known."""
        return " or ".join(f"--backend {shlex.quote(spec)}" for spec in self._likely_specs(puzzle))

    def _likely_specs(self, puzzle: Puzzle) -> Iterator[str]:
        """The same solver with more help from the algebra, and then the algebra itself."""
        from lightslab.search.cost_model import COST_MODEL

        board = puzzle.board
        any_will_do = not self.minimal and not puzzle.rules
        is_classic = puzzle.is_plain and plain_grid_of(board) is not None
        if board.button_count > (_KERNEL_BUTTONS if is_classic else _QUICK_ALGEBRA_BUTTONS):
            if any_will_do:
                yield ALGEBRA
            return
        nullity = 0 if any_will_do else Reduction(puzzle).puzzle.board.nullity
        presolve = self.solver.settings.get("presolve")
        chasing_helps = board.button_count <= _CHASE_BUTTONS and nullity <= _CHASE_NULLITY
        if presolve == "none" and chasing_helps and is_classic and board.states == 2:
            yield self._own_spec(presolve="chase")
        elif presolve in ("none", "chase") and board.states**nullity <= 2**_KERNEL_NULLITY:
            yield self._own_spec(presolve="kernel")
        if puzzle.rules or puzzle.ignore:
            yield DEFAULT
        elif any_will_do or _proof_seconds(puzzle) <= COST_MODEL.proof_budget_seconds:
            yield ALGEBRA

    def _own_spec(self, **changes: str) -> str:
        """The user's spec with these changes, and without the settings that are defaults."""
        defaults = {key: option.default for key, option in self.solver.options.items()}
        settings = {**self.solver.settings, **changes}
        chosen = {key: value for key, value in settings.items() if value != defaults.get(key)}
        return f"{self.solver.name}:{format_settings(chosen)}"


def _proof_seconds(puzzle: Puzzle) -> float:
    from lightslab.solving.estimates import proof_seconds

    return proof_seconds(puzzle)


def _what_was_found(result: Result) -> str:
    if result.count is None:
        return ", with no solution found"
    if result.status is Status.OPTIMAL:
        return ""
    least = result.lower_bound
    if result.puzzle.costs:
        bound = f" (none costs less than {least:,})" if least else ""
        return f", so the answer, which costs {result.cost:,}, may not be the cheapest{bound}"
    bound = f" (at least {least:,} are needed)" if least else ""
    return f", so the {result.count:,} presses found may not be the fewest{bound}"
