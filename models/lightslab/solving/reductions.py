"""`Reduction`: a plainer puzzle with the same answers, and the way back.

A button whose presses the rules fix is pressed in advance and removed, and so is an ignored light.
"All lights end the same" becomes "each light ends like the next", which has a fixed target.
"""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property

import numpy as np

from lightslab.backends.base import Backend
from lightslab.bits import Flags, Indices
from lightslab.board import board_of, wires_of
from lightslab.cells import Cells
from lightslab.counts import Given, Pattern, gather_presses, pattern_of, subtract
from lightslab.errors import InputError, whole_number
from lightslab.puzzle import Puzzle
from lightslab.result import Claim, Status
from lightslab.rules import Rule
from lightslab.runtime.deadline import check_deadline
from lightslab.runtime.task import Progress
from lightslab.wires import Wires

_LACKING = {"states": "lights with more than two states", "costs": "costs", "rules": "rules"}


class Reduction:
    """`puzzle` is the plainer puzzle. Buttons and lights keep their order, not their numbers."""

    def __init__(self, original: Puzzle) -> None:
        self.original = original
        self._board = original.board
        fixed = _fixed_presses(original) if original.rules else {}
        self.rules_conflict = fixed is None  # on their own, whatever the lights
        self.fixed = fixed or {}  # for a button that is removed, how often it is pressed

    @property
    def renumbers(self) -> bool:
        return bool(self.fixed or self.original.ignore or self.original.same)

    @cached_property
    def needs(self) -> list[str]:
        """What a backend must support to take the plainer puzzle."""
        needed = {
            "states": self._board.states > 2,
            "costs": any(button not in self.fixed for button in self.original.costs),
            "rules": bool(self._open_rules) and not self.rules_conflict,
        }
        return [ability for ability, is_needed in needed.items() if is_needed]

    @cached_property
    def puzzle(self) -> Puzzle:
        original, states = self.original, self._board.states
        if not self.renumbers:
            return replace(original, rules=tuple(self._open_rules)) if original.rules else original
        changes = subtract(original.changes, self._board.press(self.fixed), states)
        steps = changes.to_array(self._board.light_count)[self._lights].astype(np.int64)
        if original.same:
            steps = (steps[:-1] - steps[1:]) % states
        costs = original.cost_array()[self.buttons] if "costs" in self.needs else None
        rules = [replace(rule, buttons=self._renumbered(rule.buttons)) for rule in self._open_rules]
        board = board_of(self._wires(), states)
        return Puzzle(board, pattern_of(steps, states), costs=costs, rules=rules)

    @cached_property
    def buttons(self) -> Indices:
        """For each button of a renumbered puzzle, the original one. Both count from 0."""
        return (self._board.buttons - Cells(self.fixed.keys())).indices()

    @cached_property
    def fixed_cost(self) -> int:
        return self.original.cost_of(self.fixed) if self.fixed else 0

    def lift_presses(self, presses: Given) -> Pattern:
        board = self.puzzle.board
        pressed = gather_presses(presses, board.button_count, board.states)
        if not self.renumbers:
            return pressed
        lifted = np.zeros(self._board.button_count, np.uint8)
        lifted[self.buttons] = pressed.to_array(len(self.buttons))
        lifted[np.fromiter(self.fixed, np.int64) - 1] = list(self.fixed.values())
        return pattern_of(lifted, board.states)

    def lift_witness(self, witness: Pattern) -> Pattern:
        """It is a witness of the original only if no button was removed."""
        if not self.renumbers:
            return witness
        weights = witness.to_array(len(self._lights)).astype(np.int64)
        if self.original.same:  # a light is in its own difference, and negated in the one before
            weights = np.diff(weights, prepend=0) % self._board.states
        lifted = np.zeros(self._board.light_count, np.uint8)
        lifted[self._lights] = weights
        return pattern_of(lifted, self._board.states)

    def lift_claim(self, claim: Claim) -> Claim:
        if not self.renumbers:
            return claim
        presses = None if claim.presses is None else self.lift_presses(claim.presses)
        bound = whole_number(claim.lower_bound, "its lower bound", 0) + self.fixed_cost
        # With buttons removed, no solution may only mean that the rules exclude them all.
        by_rules = claim.status == Status.UNSOLVABLE and self.fixed
        status = Status.INFEASIBLE if by_rules else claim.status
        return replace(claim, status=status, presses=presses, lower_bound=bound, witness=None)

    def lift_progress(self, progress: Progress) -> Progress:
        lifted = replace(progress, lower_bound=progress.lower_bound + self.fixed_cost)
        if progress.presses is None:
            return lifted
        presses = self.lift_presses(progress.presses)
        return replace(lifted, presses=presses, cost=self.original.cost_of(presses))

    @cached_property
    def _lights(self) -> Indices:
        """The original lights that matter, from 0."""
        return (self._board.lights - self.original.ignore).indices()

    @cached_property
    def _open_rules(self) -> list[Rule]:
        """What the rules still demand of the buttons that are not fixed."""
        if not self.original.rules:
            return []
        removed = Cells(self.fixed.keys())
        pressed = gather_presses(self.fixed, self._board.button_count, self._board.states)
        rules = []
        for rule in self.original.rules:
            buttons, spent = rule.buttons_on(self._board) - removed, rule.count(pressed)
            room = len(buttons) * (self._board.states - 1)
            at_least = max(0, rule.at_least - spent)
            at_most = None if rule.at_most is None else rule.at_most - spent
            if at_most is not None and at_most >= room:
                at_most = None
            if at_least or at_most is not None:
                rules.append(Rule(None if rule.buttons is None else buttons, at_least, at_most))
        return rules

    def _renumbered(self, buttons: Cells | None) -> Cells:
        if buttons is None:
            return Cells(np.arange(len(self.buttons)) + 1)
        return Cells(np.searchsorted(self.buttons, buttons.indices()) + 1)

    def _wires(self) -> Wires:
        wires, states = wires_of(self._board), self._board.states
        buttons = _positions(self.buttons, wires.button_count)[wires.buttons]
        lights = _positions(self._lights, wires.light_count)[wires.lights]
        steps, light_count = wires.step_array(), len(self._lights)
        kept: Flags = (buttons >= 0) & (lights >= 0)
        if self.original.same:  # light i becomes "light i minus light i + 1"
            light_count -= 1
            buttons, steps = np.tile(buttons[kept], 2), np.concatenate([steps[kept], -steps[kept]])
            lights = np.concatenate([lights[kept], lights[kept] - 1])
            kept = (lights >= 0) & (lights < light_count)
        # A board needs a button and a light, if only ones with no wire.
        sizes = max(1, len(self.buttons)), max(1, light_count)
        return Wires.summing(*sizes, buttons[kept], lights[kept], steps[kept], states)


def check_accepts(backend: Backend, puzzle: Puzzle) -> None:
    """Refuse a puzzle that is too large for the backend, or that it would get wrong."""
    check_supports(backend, Reduction(puzzle))
    backend.check_size(puzzle.board)


def check_supports(backend: Backend, reduction: Reduction) -> None:
    lacking = [_LACKING[ability] for ability in reduction.needs if ability not in backend.supports]
    if lacking:
        raise InputError(
            f"{backend.name} does not take {' or '.join(lacking)}: use a backend that does, "
            "such as gf2-fast or cpsat"
        )


def _positions(chosen: Indices, size: int) -> Indices:
    """For each of `size` cells, where it stands among the chosen ones, or -1."""
    positions = np.full(size, -1)
    positions[chosen] = np.arange(len(chosen))
    return positions


def _fixed_presses(puzzle: Puzzle) -> dict[int, int] | None:
    """The buttons whose presses the rules leave no choice about, or None if the rules conflict.

    Each rule narrows the range of each of its buttons to what the others leave, until none can.
    """
    board = puzzle.board
    fewest = np.zeros(board.button_count, np.int64)
    most = np.full(board.button_count, board.states - 1)
    members = [rule.buttons_on(board).indices() for rule in puzzle.rules]
    narrowed = True
    while narrowed:
        check_deadline()
        narrowed = False
        for rule, buttons in zip(puzzle.rules, members, strict=True):
            low, high = fewest[buttons], most[buttons]
            to_spare = int(high.sum()) - rule.at_least
            to_spend = board.states if rule.at_most is None else rule.at_most - int(low.sum())
            if to_spare < 0 or to_spend < 0:
                return None
            if min(to_spare, to_spend) < (high - low).max(initial=0):
                fewest[buttons] = np.maximum(low, high - to_spare)
                most[buttons] = np.minimum(high, low + min(to_spend, board.states))
                narrowed = True
    fixed = np.flatnonzero(fewest == most)
    return dict(zip((fixed + 1).tolist(), fewest[fixed].tolist(), strict=True))
