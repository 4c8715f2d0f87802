"""Which runs a record has, and which of its lines still count, whichever release wrote them."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import fields
from typing import NamedTuple

from lightsbench.plan.entrants import revision_code
from lightsbench.plan.recipes import Json
from lightsbench.plan.runs import Run, Terms, run_id
from lightsbench.run.machines import machine_name
from lightsbench.run.verdicts import SKIPPED

# Release 1.0 knew these by a hash of their source files, and its lines lack the key `uses_seed`.
_HASHED_IN_RELEASE_1 = ("gf2", "gf2-fast", "z3", "cpsat", "sat", "dimacs", "smtlib")


def identity_of(line: Json) -> tuple[str, str]:
    """The run's id and its backend's code, as this release would have written them."""
    if "uses_seed" in line or line["backend"].partition(":")[0] not in _HASHED_IN_RELEASE_1:
        return line["run_id"], line["code"]
    code = revision_code(1)
    terms = Terms(*(line[field.name] for field in fields(Terms)))
    return run_id(line["puzzle"]["id"], line["backend"], code, line["versions"], terms), code


class History:
    """What a record holds, as far as it decides what is run next."""

    def __init__(self) -> None:
        self.limits: dict[str, str | None] = {}  # by run id
        self.machines: dict[str, Json] = {}  # where each spec last ran
        self._newest: dict[str, tuple[str, Json]] = {}  # each spec's latest code and versions

    def add(self, line: Json) -> None:
        if line.get("superseded"):  # in the record that it was merged from, and so for good
            return
        identity, code = identity_of(line)
        self.limits[identity] = line["limit"]
        self.machines[line["backend"]] = line["machine"]
        self._newest[line["backend"]] = code, line["versions"]

    def due(self, runs: Sequence[Run], afresh: Collection[str]) -> list[Run]:
        """The runs that are missing or were skipped, and all those of the specs in `afresh`."""
        due = []
        for run in runs:
            entrant = run.entrant
            current = entrant.code, entrant.versions
            # An edit that was undone has its runs already: one more makes it the newest again.
            outdated = self._newest.get(entrant.spec, current) != current
            self._newest[entrant.spec] = current
            if outdated or entrant.spec in afresh or self.limits.get(run.id, SKIPPED) == SKIPPED:
                due.append(run)
        return due


class Origin(NamedTuple):
    """What decides whether a line counts."""

    run: str
    backend: str
    edition: object  # the backend's code and versions
    machine: str
    merged: bool
    superseded: bool  # already in the record that it was merged from


def origin_of(line: Json) -> Origin:
    run, code = identity_of(line)
    edition = code, *sorted(line["versions"].items())
    marks = line.get("merged", False), line.get("superseded", False)
    return Origin(run, line["backend"], edition, machine_name(line["machine"]), *marks)


def still_counting(lines: Sequence[Origin]) -> list[bool]:
    """Each machine's last line of a run counts, if its backend's edition is the newest.

    Merged records may come from machines with different editions, so there the newest is the
    newest on the line's own machine.
    """
    live = [(place, line) for place, line in enumerate(lines) if not line.superseded]
    last_place = {(line.run, line.machine): place for place, line in live}
    newest = {line.backend: line.edition for _, line in live}
    newest_on = {(line.backend, line.machine): line.edition for _, line in live}

    def counts(place: int, line: Origin) -> bool:
        if last_place.get((line.run, line.machine)) != place:
            return False
        if line.merged:
            return line.edition == newest_on[line.backend, line.machine]
        return line.edition == newest[line.backend]

    return [counts(place, line) for place, line in enumerate(lines)]
