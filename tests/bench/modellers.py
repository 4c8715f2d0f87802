"""Backends as users write them: with abilities, instruments and constraints of their own."""

from itertools import islice

import numpy as np

from lightslab import Backend, Board, Claim, Option, Puzzle, Status, all_solutions

TWO_PRESSES = Puzzle(Board.grid(4), [7, 10, 12, 14, 16])  # buttons 11 and 15
LONGER = [2, 3, 5, 8, 9, 11, 12, 14]


class Talks(Backend):
    options = {"then": Option("finish")}  # noqa: RUF012

    def solve(self, puzzle, task):
        if task.verbose:
            print(f"seed {task.seed} \x1b[2J", flush=True)
        task.offer(LONGER, lower_bound=np.int64(1))
        task.record(conflicts=12, restarts=0, gap=float("inf"))
        held = []
        while self.settings["then"] == "swell":
            held.append(b"x" * 2**24)
        return Claim(Status.OPTIMAL, [11, 15])


class Tries(Backend):
    """Visits every solution, and then tells the truth or not."""

    options = {"says": Option("truth")}  # noqa: RUF012
    supports = frozenset({"costs", "rules", "states"})

    def solve(self, puzzle, task):
        valid = [each for each in all_solutions(puzzle) if self.allows(puzzle, each)]
        if self.settings["says"] == "infeasible" or not valid:
            return Claim(Status.INFEASIBLE)
        choose = max if self.settings["says"] == "dearest" else min
        return Claim(Status.OPTIMAL, choose(valid, key=puzzle.cost_of))


class Guesses(Tries):
    """For a board with too many solutions to visit. Its truth is that button 1 is all it takes."""

    def solve(self, puzzle, task):
        if self.settings["says"] == "infeasible":
            return Claim(Status.INFEASIBLE)
        if self.settings["says"] == "dearest":
            return Claim(Status.OPTIMAL, max(islice(all_solutions(puzzle), 2), key=len))
        return Claim(Status.OPTIMAL, [1])


class Spares11(Tries):
    def allows(self, puzzle, presses):
        return 11 not in presses


class GuessesWithout11(Guesses, Spares11):
    pass


class Denies(Spares11):
    def solve(self, puzzle, task):
        return Claim(Status.INFEASIBLE)


class Rival(Spares11):
    pass


class SparesOne(Tries):
    options = Tries.options | {"button": Option("11")}

    def allows(self, puzzle, presses):
        return int(self.settings["button"]) not in presses


class Cheats(Spares11):
    def solve(self, puzzle, task):
        return Tries().solve(puzzle, task)


class Refuses(Tries):
    def allows(self, puzzle, presses):
        return False


class Broken(Cheats):
    def allows(self, puzzle, presses):
        raise KeyError("no such button")
