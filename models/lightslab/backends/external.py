"""Any solver program that follows the SAT competition's or SMT-LIB's conventions.

The program is run without a shell, on a file, once for each bound of the descent. Writing those
files and starting it count as solving. Its presses are replayed, and its "unsatisfiable" on the
first file is checked; on a later file, that is its proof of the minimum, and is taken on trust.
"""

from __future__ import annotations

import re
from abc import abstractmethod
from collections import Counter
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, ClassVar

import numpy as np

from lightslab.backends.base import Option
from lightslab.backends.general import programs
from lightslab.backends.general.encoded import PRESOLVE, SEEDS, GaveUp, GeneralSolver, descend
from lightslab.counts import Digits
from lightslab.encodings.cnf import values_of
from lightslab.encodings.files import clause_files, dimacs
from lightslab.encodings.files.smtlib import smtlib
from lightslab.encodings.files.text import Lines
from lightslab.encodings.model import Model
from lightslab.errors import BackendFailed, InputError
from lightslab.puzzle import Puzzle
from lightslab.result import Claim
from lightslab.runtime.task import Task

# How programs say that they stopped at a limit of their own: CaDiCaL, Z3, cvc5, and by convention.
_OWN_LIMIT = re.compile(
    r"^\s*(c UNKNOWN|timeout|.*interrupted by timeout.*|s (UNKNOWN|INDETERMINATE)|unknown)\s*$",
    re.MULTILINE,
)
# The closing statistics of CaDiCaL, Kissat and the MiniSat family.
_STATISTIC = re.compile(r"^c (conflicts|decisions|propagations) *: +([0-9]{1,18})\s", re.MULTILINE)


class Unreadable(Exception):
    """What is wrong with a program's output."""


class External(GeneralSolver):
    """A program, and the format in which to talk to it."""

    options: ClassVar = {
        "command": Option(help="the program and its arguments, with {file}, {seed} and {threads}"),
        "presolve": PRESOLVE,
    }
    max_buttons = 500**2
    preload = (__name__,)
    suffix: ClassVar[str]  # programs tell formats apart by it

    def __init__(self, /, **settings: Any) -> None:
        super().__init__(**settings)
        self._words()  # a missing program is bad input, not a crash
        self.uses_seed = "{seed}" in self.settings["command"]

    @abstractmethod
    def write(self, model: Model, most: int | None) -> Lines:
        """The problem: a solution, that costs at most `most` if that is given."""

    @abstractmethod
    def size(self, lines: list[str]) -> dict[str, int]:
        """The variables and constraints of a written problem."""

    @abstractmethod
    def read(self, output: str, model: Model) -> Digits | None:
        """The values that the program gives, or None if it says that there are none."""

    def versions(self) -> dict[str, str]:
        return programs.versions(self._words())

    def files(self) -> list[Path]:
        """What every run reads anew, and `versions` vouches for."""
        return programs.files(self._words())

    def solve(self, puzzle: Puzzle, task: Task) -> Claim:
        model = self.model(puzzle, task)
        statistics: Counter[str] = Counter()
        with TemporaryDirectory(prefix="lights-") as folder:
            path = Path(folder, f"puzzle{self.suffix}")
            words = self._filled_in(path, task)

            def find(most: int | None) -> Digits | None:
                lines = list(self.write(model, most))
                task.record(**self.size(lines))
                with path.open("w", encoding="ascii", newline="\n") as file:
                    file.writelines(f"{line}\n" for line in lines)
                finished = programs.run(words, task)
                statistics.update({key: int(n) for key, n in _STATISTIC.findall(finished.output)})
                task.record(**statistics)
                return self._answer(finished, model)

            return descend(puzzle, model, task, find)

    def _answer(self, finished: programs.Finished, model: Model) -> Digits | None:
        try:
            return self.read(finished.output, model)
        except Unreadable as fault:
            said_so = _OWN_LIMIT.search(f"{finished.output}\n{finished.errors}")
            if said_so or finished.was_timed_out:
                raise GaveUp from None
            raise BackendFailed(f"the program {fault}: {finished.summary}") from None

    def _words(self) -> list[str]:
        return programs.split(self.settings["command"])

    def _filled_in(self, path: Path, task: Task) -> list[str]:
        program, *words = self._words()
        if not any("{file}" in word for word in words):
            words.append("{file}")
        values = {"file": path, "seed": task.seed % SEEDS, "threads": task.threads}
        fields = re.compile(r"\{(file|seed|threads)\}")
        return [program, *(fields.sub(lambda field: str(values[field[1]]), w) for w in words)]


class Dimacs(External):
    """Any SAT solver program that reads DIMACS and answers as in the SAT competition."""

    name = "dimacs"
    suffix = ".cnf"

    def write(self, model: Model, most: int | None) -> Lines:
        return clause_files.dimacs(model, most=most)

    def size(self, lines: list[str]) -> dict[str, int]:
        *_, variables, clauses = lines[0].split()
        return {"variables": int(variables), "constraints": int(clauses)}

    def read(self, output: str, model: Model) -> Digits | None:
        if not re.search(r"^s[ \t]", output, re.MULTILINE):
            raise Unreadable("did not print one of 's SATISFIABLE' and 's UNSATISFIABLE'")
        try:
            # With no variables, a program may well print no values.
            true = dimacs.read_answer(output, needs_values=bool(model.variable_count))
        except InputError as fault:
            raise Unreadable(f"printed what cannot be used ({fault})") from None
        return None if true is None else values_of(model, true)


class SmtLib(External):
    """Any SMT solver program that reads an SMT-LIB script in the logic QF_BV."""

    name = "smtlib"
    suffix = ".smt2"

    def write(self, model: Model, most: int | None) -> Lines:
        # With no bound, an objective would be written as `minimize`, which is not standard.
        return smtlib(replace(model, objective=None) if most is None else model, most=most)

    def size(self, lines: list[str]) -> dict[str, int]:
        commands = Counter(line.partition(" ")[0] for line in lines)
        return {"variables": commands["(declare-const"], "constraints": commands["(assert"]}

    def read(self, output: str, model: Model) -> Digits | None:
        # Some solvers go on after an error, and then answer for a part of the problem.
        first = re.search(r"^\s*(?:(sat|unsat)\s*$|\(error)", output, re.MULTILINE)
        if first is None or first[1] is None:
            raise Unreadable("did not answer 'sat' or 'unsat'")
        if first[1] == "unsat":
            return None
        values = dict(_SMT_VALUE.findall(output))
        try:
            found = [_smt_number(values[str(each + 1)]) for each in range(model.variable_count)]
        except KeyError as error:
            raise Unreadable(f"printed no value for x{error.args[0]}") from None
        if max(found, default=0) >= model.states:
            raise Unreadable(f"printed a value above {model.states - 1}")
        return np.array(found, np.uint8)


_SMT_VALUE = re.compile(
    r"\(\s*\|?x([0-9]+)\|?\s+(true|false|#b[01]+|#x[0-9a-fA-F]+|\(_ bv[0-9]{1,9} [0-9]+\))\s*\)"
)


def _smt_number(value: str) -> int:
    """A Boolean, or a bit-vector such as #b10, #x2 or (_ bv2 2)."""
    if value.startswith("#"):
        return int(f"0{value[1:]}", 0)
    if value.startswith("("):
        return int(value.split()[1].removeprefix("bv"))
    return int(value == "true")
