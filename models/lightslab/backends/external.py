"""Any solver program that follows the SAT competition's or SMT-LIB's conventions.

The program is run without a shell, on a file, once for each bound of the descent. Writing those
files and starting it count as solving. Its presses are replayed, and its "unsatisfiable" on the
first file is checked; on a later file, that is its proof of the minimum, and is taken on trust.
"""

from __future__ import annotations

import os
import re
from abc import abstractmethod
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, ClassVar

from lightslab.backends.base import Backend, Option
from lightslab.backends.general.programs import run_program, why_unanswered, words_of
from lightslab.backends.general.runs import PRESOLVE, SolverRun
from lightslab.backends.plugins import fingerprint
from lightslab.counts import Digits
from lightslab.encodings.cnf import values_of
from lightslab.encodings.files import clause_files, dimacs, smtlib
from lightslab.encodings.model import Model
from lightslab.errors import BackendFailed, InputError
from lightslab.puzzle import Puzzle
from lightslab.result import Claim
from lightslab.runtime.task import OutOfTime, Task

_VERSION_SECONDS = 3.0
# The closing statistics of CaDiCaL, Kissat and the MiniSat family.
_STATISTIC = re.compile(r"^c (conflicts|decisions|propagations) *: +([0-9]{1,18})\s", re.MULTILINE)


class External(Backend):
    """A program, and the format in which to talk to it."""

    options: ClassVar = {
        "command": Option(help="the program and its arguments, with {file}, {seed} and {threads}"),
        "presolve": PRESOLVE,
    }
    max_buttons = 500**2
    supports = frozenset({"costs", "rules", "weights", "states"})
    preload = (__name__,)
    suffix: ClassVar[str]  # programs tell formats apart by it

    def __init__(self, /, **settings: Any) -> None:
        super().__init__(**settings)
        words_of(self.settings["command"])  # a missing program is bad input, not a crash
        self.uses_seed = "{seed}" in self.settings["command"]

    @abstractmethod
    def write(self, model: Model, most: int | None, task: Task) -> list[str]:
        """The problem, whose size is recorded: a solution, that costs at most `most` if given."""

    @abstractmethod
    def read(self, output: str, model: Model) -> Digits | None:
        """The values that the program gives; None if it says that there are none.

        `BackendFailed` says what is wrong with any other output.
        """

    def files(self) -> list[Path]:
        """What every run reads anew: the program, and the files that its command names."""
        words = words_of(self.settings["command"])
        names = (name for word in words for name in (word, word.partition("=")[2]))  # --config=FILE
        return [Path(name) for name in names if os.path.isfile(name)]  # noqa: PTH113 (a Path may raise)

    def versions(self) -> dict[str, str]:
        """What the program says to `--version`, and a fingerprint of each file."""
        found: dict[str, str] = {}
        program, *_ = files = self.files()
        for path in files:
            found[str(path) if path.name in found else path.name] = fingerprint(path.read_bytes())
        with suppress(OutOfTime, BackendFailed):
            finished = run_program([str(program), "--version"], Task(time_limit=_VERSION_SECONDS))
            first_line = finished.stdout.strip().partition("\n")[0].strip()
            if finished.returncode == 0 and any(map(str.isdigit, first_line)):
                found[program.name] = f"{first_line[:80]} ({found[program.name]})"
        return found

    def solve(self, puzzle: Puzzle, task: Task) -> Claim:
        run = SolverRun(self, puzzle, task)
        statistics: Counter[str] = Counter()
        with TemporaryDirectory(prefix="lights-") as folder:
            path = Path(folder, f"puzzle{self.suffix}")
            words = self._filled_in(file=path, seed=run.seed, threads=task.threads)

            def find(most: int | None) -> Digits | None:
                with path.open("w", encoding="ascii", newline="\n") as file:
                    file.writelines(f"{line}\n" for line in self.write(run.model, most, task))
                finished = run_program(words, task)
                statistics.update({key: int(n) for key, n in _STATISTIC.findall(finished.stdout)})
                task.record(**statistics)
                try:
                    return self.read(finished.stdout, run.model)
                except BackendFailed as fault:
                    raise why_unanswered(finished, fault) from None

            return run.descend(find)

    def _filled_in(self, **values: object) -> list[str]:
        program, *words = words_of(self.settings["command"])
        if not any("{file}" in word for word in words):
            words.append("{file}")
        fields = re.compile(r"\{(file|seed|threads)\}")
        return [program, *(fields.sub(lambda field: str(values[field[1]]), w) for w in words)]


class Dimacs(External):
    """Any SAT solver program that reads DIMACS and answers as in the SAT competition."""

    name = "dimacs"
    suffix = ".cnf"

    def write(self, model: Model, most: int | None, task: Task) -> list[str]:
        lines = list(clause_files.dimacs(model, most=most))
        *_, variables, clauses = lines[0].split()
        task.record(variables=int(variables), constraints=int(clauses))
        return lines

    def read(self, output: str, model: Model) -> Digits | None:
        if not re.search(r"^s[ \t]", output, re.MULTILINE):
            raise BackendFailed("did not print one of 's SATISFIABLE' and 's UNSATISFIABLE'")
        try:
            # With no variables, a program may well print no values.
            true = dimacs.read_answer(output, needs_values=bool(model.variable_count))
        except InputError as fault:
            raise BackendFailed(f"printed what cannot be used ({fault})") from None
        return None if true is None else values_of(model, true)


class SmtLib(External):
    """Any SMT solver program that reads an SMT-LIB script in the logic QF_BV."""

    name = "smtlib"
    suffix = ".smt2"

    def write(self, model: Model, most: int | None, task: Task) -> list[str]:
        # With no bound, an objective would be written as `minimize`, which is not standard.
        standard = replace(model, objective=None) if most is None else model
        lines = list(smtlib.script(standard, most=most))
        assertions = sum(line.startswith("(assert ") for line in lines)
        task.record(variables=model.variable_count, constraints=assertions)
        return lines

    def read(self, output: str, model: Model) -> Digits | None:
        return smtlib.read_answer(output, model)
