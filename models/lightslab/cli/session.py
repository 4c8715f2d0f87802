"""`Session`: solve a puzzle as `lights solve` was told to, and report on it."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from lightslab.cli.exits import Exit, explain
from lightslab.cli.input.notation import Notation
from lightslab.cli.input.request import Request
from lightslab.cli.output.advice import Adviser
from lightslab.cli.output.answers import Answer, OutputForm, Plain, is_classic, print_line
from lightslab.cli.output.pictures import Pictures, path_for
from lightslab.counts import Counts, Pattern
from lightslab.errors import BackendFailed, InputError, Interrupted, NoCertificate, WrongAnswer
from lightslab.puzzle import Puzzle
from lightslab.result import Result, Status
from lightslab.runtime.progress import note

if TYPE_CHECKING:
    from lightslab.formats.levels import Level

_WITNESS_SHOWN = 20


@dataclass(frozen=True)
class Session:
    request: Request
    solve_one: Callable[..., Result]
    files: Mapping[str, Path]  # the log and the checkpoint, by their keywords in `solve`
    adviser: Adviser
    layout: OutputForm
    pictures: Pictures
    several: bool  # then notes and files say which level they are about
    backend_is_named: bool
    certificate: Path | None
    time_limit: float | None

    def attempt(self, level: Level | None, puzzle: Puzzle, **keywords: object) -> Result:
        """Solve, and print no answer yet. The keywords of `solve` replace the command's own."""
        self.request.notation(puzzle.board)  # what cannot be printed is refused before any work
        among_many = level if self.several else None
        files = {name: path_for(path, among_many) for name, path in self.files.items()}
        with self.adviser.hinting(puzzle):
            return self.solve_one(puzzle, **files, **keywords)

    def report_among_many(self, outcome: Callable[[], Result], level: Level) -> Exit:
        """A failure is reported in the level's place."""
        try:
            return self.report(outcome, level)
        except (InputError, BackendFailed, WrongAnswer) as error:
            status, cause = explain(error)
            if not cause.startswith(("line ", level.place)):
                cause = f"{level.place}: {cause}"
            note(f"error: {cause}")
            print_line(self.layout.failure(cause, level))
            return status

    def report(self, outcome: Callable[[], Result], level: Level | None) -> Exit:
        among_many = level if self.several else None
        try:
            result = outcome()
        except Interrupted as interrupted:
            self._print(interrupted.result, level)
            note(self.adviser.on_interrupt(interrupted.result))
            sys.exit(Exit.INTERRUPTED)
        except WrongAnswer as fault:
            if fault.result is None:
                raise
            self._print(fault.result, level)
            place = "" if among_many is None else f"{among_many.place}: "
            note(f"error: {place}{fault}. The presses given are valid, but may not be the best")
            return Exit.FAULT
        self._print(result, level)
        if remark := self._remark(result):
            note(remark if among_many is None else f"{among_many.place}: {remark}")
        self.pictures.draw(result, level, self.several)
        if self.certificate and not self._certify(result, self.certificate, among_many):
            return Exit.LIMIT
        if result.status in (Status.UNSOLVABLE, Status.INFEASIBLE):
            return Exit.NO
        return Exit.DONE if result.limit is None else Exit.LIMIT

    def _certify(self, result: Result, path: Path, among_many: Level | None) -> bool:
        from lightslab.certificates.making import MAX_SECONDS, certificate_of, text_of

        path, max_seconds = path_for(path, among_many), max(MAX_SECONDS, self.time_limit or 0)
        try:
            made = certificate_of(result, max_seconds, lambda words: note(f"{path}: {words}"))
        except NoCertificate as reason:
            note(f"no certificate was written to {path}: {reason}")
            return False
        path.write_text(text_of(made.document), encoding="utf-8")
        return True

    def _print(self, result: Result, level: Level | None) -> None:
        notation = self.request.notation(result.puzzle.board)
        answer = Answer.of(result, detailed=self.backend_is_named or not is_classic(result.puzzle))
        if (line := self.layout.answer(answer, notation, level)) is not None:
            print_line(line)

    def _remark(self, result: Result) -> str:
        """Advice after a limit; and what a plain list, unlike JSON or CSV, cannot say itself."""
        if result.limit is not None:
            return self.adviser.on_limit(result)
        if not isinstance(self.layout, Plain):
            return ""
        if result.witness is not None:
            notation = self.request.notation(result.puzzle.board)
            return unsolvable_remark(result.puzzle, result.witness, notation)
        if result.status is Status.INFEASIBLE:
            return "infeasible: there are solutions, but the rules exclude them all"
        return f"cost: {result.cost:,}" if result.puzzle.costs else ""


def unsolvable_remark(puzzle: Puzzle, witness: Pattern, notation: Notation) -> str:
    from lightslab.draw.scene import why_unsolvable

    lights = witness.cells
    first = list(islice(lights, _WITNESS_SHOWN))
    if isinstance(witness, Counts):
        weights = Counts({light: witness[light] for light in first})
        listed = "".join(notation.state_pieces(weights))
    else:
        listed = notation.text(first, "light")
    if len(lights) > _WITNESS_SHOWN:
        named = f"the {len(lights):,} lights {listed[:-1]}, …] (--json lists them)"
    else:
        named = f"the lights {listed}"
    return f"unsolvable: {why_unsolvable(puzzle, witness, named)}"
