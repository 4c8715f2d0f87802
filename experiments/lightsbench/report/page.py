"""report.html: the tables, the figures and each run, in one file that needs nothing else."""

from __future__ import annotations

import base64
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib import resources
from pathlib import Path
from typing import Any

import pandas as pd

from lightsbench.plan.recipes import Json
from lightsbench.record.frames import by_setting, describe
from lightsbench.report.columns import STATISTIC, axis_title
from lightsbench.report.labels import labels_of
from lightsbench.report.notes import alarms_of, remarks_on
from lightsbench.report.statistics.summaries import problems
from lightsbench.report.tables.markup import ReportTable
from lightsbench.report.text import NONE, UNCONFIRMED, exact, number

_PROBLEMS_SHOWN = 20
_RUNS_SHOWN = 5000
_LOG_CHARACTERS_SHOWN = 8 << 20  # in all; further logs are linked


@dataclass(frozen=True)
class Picture:
    name: str
    caption: str
    png: bytes


def page_of(
    runs: pd.DataFrame, folder: Path, tables: Sequence[ReportTable], pictures: Sequence[Picture]
) -> str:
    from jinja2 import Environment, StrictUndefined

    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"number": number, "exact": exact, "base64": _base64}
    template = (resources.files("lightsbench.report") / "report.html.jinja").read_text("utf-8")
    return environment.from_string(template).render(
        title=", ".join(sorted(set(runs["study"]) - {""})) or folder.resolve().name,
        total=len(runs),
        period=(runs["finished"].min(), runs["finished"].max()),
        alarm=alarms_of(runs)[:1],
        problems=problems(runs).head(_PROBLEMS_SHOWN).to_dict("records"),
        remarks=remarks_on(runs),
        tables=tables,
        pictures=pictures,
        labels=labels_of(runs),
        backends=runs.drop_duplicates(["backend", "code", "versions"]).to_dict("records"),
        machines=runs.groupby(["machine", "software"]).size().items(),
        listed=min(len(runs), _RUNS_SHOWN),
        settings=list(_listed_runs(runs.head(_RUNS_SHOWN), folder)),
    )


def _listed_runs(runs: pd.DataFrame, folder: Path) -> Iterator[tuple[str, list[Json]]]:
    """For each setting, its caption and what the page says of each run."""
    runs = runs.assign(anchor=range(len(runs)))  # a merged record has an id once for each machine
    counted = [column for column in runs if str(column).startswith(STATISTIC)]
    room = _LOG_CHARACTERS_SHOWN
    for setting, group in by_setting(runs):
        listed = []
        for run in group.to_dict("records"):
            has_log = pd.notna(run["log"]) and (folder / run["log"]).is_file()
            log_text = None
            if has_log and room > 0:
                log_text = (folder / run["log"]).read_text("utf-8", "replace")
                room -= len(log_text)
            facts = {
                "puzzle": run["level"] if pd.notna(run["level"]) else f"instance {run['instance']}",
                "outcome": _outcome(run),
                "counts": [
                    f"{axis_title(str(column))} {exact(run[column])}"
                    for column in counted
                    if pd.notna(run[column])
                ],
                "steps": [
                    f"{number(seconds):>9} {NONE if cost is None else cost:>9} {bound:>9}"
                    for seconds, cost, bound in run["trace"] or ()
                ],
                "has_log": has_log,
                "log_text": log_text,
            }
            listed.append({str(key): value for key, value in run.items()} | facts)
        yield describe(setting), listed


def _outcome(run: Mapping[Hashable, Any]) -> str:
    if run["verdict"] == "correct":
        confirmed = pd.notna(run["confirmed_by"])
        evidence = (
            f"confirmed by {run['confirmed_by']}" if confirmed else f"unconfirmed{UNCONFIRMED}"
        )
        return f"{run['status']}, {evidence}"
    return str(run["verdict"]) + (f" ({run['limit']})" if pd.notna(run["limit"]) else "")


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()
