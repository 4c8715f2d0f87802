"""`Answer`: a whole solution and a true bound, while the groups are improved one by one."""

from __future__ import annotations

import numpy as np

from lightslab.counts import Counts, Digits
from lightslab.search.exact.modular.groups import Group, all_patterns_fit, groups_of
from lightslab.search.method import Search


class Answer:
    """Starts from a search's best solution. Gains reach the search with each `offer`."""

    def __init__(self, search: Search) -> None:
        board = search.puzzle.board
        self.search, self.states, self.groups = search, board.states, groups_of(board)
        self.costs = search.puzzle.cost_array()
        known = search.first if search.best is None else search.best
        self.presses = known.to_array(board.button_count)
        self.has_bounds = all_patterns_fit(board)
        self._bounds = dict.fromkeys(self.groups, 0)
        # A press outside every group is in every solution.
        in_groups = sum(self.cost_in(group) for group in self.groups)
        self._fixed_cost = search.puzzle.cost_of(known) - in_groups

    def catch_up(self) -> None:
        """Take over what other methods have found meanwhile."""
        if self.search.best is not None:
            best = self.search.best.to_array(len(self.presses))
            if self.has_bounds:
                for group in self.groups:
                    self.take(group, best[group.buttons])
            else:  # it may differ by patterns that are in no group, so it cannot be taken in parts
                self.presses = best

    def cost_in(self, group: Group) -> int:
        return int(self.costs[group.buttons] @ self.presses[group.buttons])

    def is_proven(self, group: Group) -> bool:
        return self._bounds[group] == self.cost_in(group)

    def take(self, group: Group, presses: Digits) -> int:
        """Use these presses on a group's buttons if they are no dearer. Returns their cost."""
        cost = int(self.costs[group.buttons] @ presses.astype(np.int64))
        if cost <= self.cost_in(group):
            self.presses[group.buttons] = presses
        return cost

    def raise_bound(self, group: Group, bound: int) -> None:
        self._bounds[group] = max(bound, self._bounds[group])

    def offer(self) -> None:
        bound = self._fixed_cost + sum(self._bounds.values()) if self.has_bounds else 0
        self.search.offer(Counts.from_array(self.presses), lower_bound=bound)
