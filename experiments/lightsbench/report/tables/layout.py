"""The statistics, rounded and laid out for reading. The CSV files keep every digit."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from lightsbench.plan.significance import SIGNIFICANCE
from lightsbench.record.frames import (
    SETTING,
    by_setting,
    describe,
    describe_parts,
    setting_columns,
    varying_columns,
)
from lightsbench.report.columns import axis_title
from lightsbench.report.statistics.summaries import VIRTUAL_BEST
from lightsbench.report.tables.markup import ReportTable, Row, TableBlock
from lightsbench.report.text import NONE, UNCONFIRMED, exact, number, probability, span

Figures = Mapping[Hashable, Any]  # a row of statistics

_SIZES_ACROSS = 6  # on a screen; in print, as many as fit
_FAILURES = {
    "timeouts": "time-outs",
    "wrong": "wrong",
    "crashed": "crashed",
    "out_of_memory": "memory",
    "out_of_reach": "reach",
    "skipped": "skipped",
}


def summary_table(
    summary: pd.DataFrame, width: str | None = None, on_labels: str = ""
) -> ReportTable:
    """The best PAR-2 first. A column of print has room for the scores, and little else."""
    is_narrow, sections = width == "column", []
    for caption, group in _blocks(summary):
        ranked = _ranked(group)
        rows = ranked.to_dict("records")
        columns = {"backend": list(ranked["backend"]), "solved": [*map(_solved_cell, rows)]}
        if summary["certified"].any():
            columns["certified"] = [f"{row['certified']}/{row['proofs']}" for row in rows]
        for key, word in _FAILURES.items():
            if ranked[key].any() and not (is_narrow and key == "timeouts"):
                columns[word] = [*map(str, ranked[key])]
        if ranked["largest_n"].nunique(dropna=False) > 1 and not is_narrow:
            columns["largest n"] = [*map(exact, ranked["largest_n"])]
        columns["PAR-2 (s)"] = [_with_interval(row, "par2") for row in rows]
        if ranked["over_best"].notna().any():
            columns["× best"] = [*map(number, ranked["over_best"])]
        if not is_narrow:
            columns["SGM (s)"] = [_with_interval(row, "sgm") for row in rows]
        cells = [list(row) for row in zip(*columns.values(), strict=True)]
        sections.append(TableBlock(f"{caption} {_coverage(group)}".strip(), [list(columns)], cells))
    sentences = {
        "PAR-2 is the mean time, with an unsolved run at twice the limit.": True,
        "× best is that over the PAR-2 of the virtual best, which is the fastest backend on each "
        "shared instance.": summary["over_best"].notna().any(),
        f"SGM is the geometric mean shifted by {summary['shift'].iloc[0]:g} s, with an unsolved "
        "run at the limit.": not is_narrow,
        "In brackets are 95% intervals, which allow for time-outs too rare to have been "
        "seen.": summary["par2_low"].notna().any(),
        "Certified is a share of the runs that claim a proof.": summary["certified"].any(),
        _on_unconfirmed(summary): True,
        on_labels: True,
    }
    note = " ".join(text for text, applies in sentences.items() if text and applies)
    return ReportTable("Summary", sections, note, _scope(summary))


def comparisons_table(tests: pd.DataFrame, ranking: Sequence[str]) -> ReportTable:
    """Of all the pairs that were tested, those with the first backend of the ranking.

    In a setting that lacks it, the next stands in. Tests without a setting are the pooled ones.
    """
    is_pooled, sections = SETTING[0] not in tests, []
    for caption, group in [("", tests)] if is_pooled and len(tests) else _blocks(tests):
        by_pair = {(test["a"], test["b"]): test for test in group.to_dict("records")}
        by_pair |= {(b, a): _swapped(test) for (a, b), test in by_pair.items()}
        baseline = min((name for name, _ in by_pair), key=ranking.index)
        rows = [
            [
                other,
                "{wins}/{ties}/{losses}".format_map(test),
                _with_interval(test, "ratio"),
                {other: "faster", baseline: "slower"}.get(test["faster"], "neither"),
                probability(test["p_adjusted"]) + "*" * (test["p_adjusted"] < SIGNIFICANCE),
            ]
            for other in ranking
            if (test := by_pair.get((other, baseline)))
        ]
        stand_in = "" if baseline == ranking[0] else f" Against {baseline}, in its absence."
        header = [["backend", "w/t/l", "time ratio", "test", "p"]]
        sections.append(TableBlock((caption + stand_in).strip(), header, rows))
    note = (
        "w/t/l counts the instances won, tied and lost. The time ratio is their geometric mean, "
        "with an unsolved run at the limit, and its 95% interval if 6 are not tied. The direction "
        "and p are from Wilcoxon's signed-rank test, corrected by Holm's method for all "
        f"{len(tests):,} pairs; * marks p < {SIGNIFICANCE}."
    )
    scope = "A puzzle that recurs in several settings counts once." if is_pooled else _scope(tests)
    title = "Paired tests over all settings" if is_pooled else "Paired tests"
    return ReportTable(title, sections, note, f"{scope} Against {ranking[0]}.".strip())


def medians_table(medians: pd.DataFrame, width: str | None = None, x: str = "n") -> ReportTable:
    note = (
        "Seconds to build and solve. An unsolved run counts as ∞, and the share of runs that "
        "were solved follows where it is not all. An empty cell was not run. "
    )
    sections, note = _across_sizes(medians, _median_cell, width, x), note + _on_unconfirmed(medians)
    return ReportTable(
        f"Median time by {_size_word(x)}", sections, note.strip(), _scope(medians, x)
    )


def solution_sizes_table(
    sizes: pd.DataFrame, width: str | None = None, x: str = "n"
) -> ReportTable:
    def cell(row: Figures) -> str:
        if not row["answers"]:
            return "none" if row["infeasible"] == row["runs"] else NONE
        excess = f" +{row['mean_excess']:.1f}" if row["mean_excess"] > 0 else ""
        unknown = "" if row["with_minimum"] == row["answers"] else " ?"
        partial = "" if row["answers"] == row["runs"] else f" ({row['answers']}/{row['runs']})"
        return f"{row['mean_cost']:,.1f}{excess}{unknown}{partial}"

    unit = "presses" if sizes["mean_cost"].equals(sizes["mean_count"]) else "cost of the presses"
    note = (
        f"Mean {unit}, and after + the mean excess over the minimum, if any; ? marks a minimum "
        "that is not known. The share of runs with an answer follows where it is not all. "
        f"With no answer, a cell reads none if every run proved its puzzle infeasible, else {NONE}."
    )
    sections = _across_sizes(sizes, cell, width, x, needs="answers")
    return ReportTable("Solution size", sections, note, _scope(sizes, x))


def levels_table(levels: pd.DataFrame) -> ReportTable:
    """Levels down, and backends across."""
    sections = []
    for caption, group in _blocks(levels):
        backends = list(group["backend"].unique())
        rows = []
        for _, level in group.groupby(["instance", "puzzle_id"]):
            cells = {row["backend"]: _median_cell(row) for row in level.to_dict("records")}
            first = level.iloc[0]
            about = [first["level"], first["size"], exact(level["minimum"].min())]
            rows.append([*about, *(cells.get(backend, "") for backend in backends)])
        sections.append(TableBlock(caption, [["level", "size", "minimum", *backends]], rows))
    note = f"Median seconds on each level. An unsolved run counts as ∞. {_on_unconfirmed(levels)}"
    return ReportTable("Levels", sections, note.strip(), _scope(levels))


def _blocks(frame: pd.DataFrame, x: str | None = None) -> Iterator[tuple[str, pd.DataFrame]]:
    """The rows of each setting, after a caption of only what tells it from the others."""
    if frame.empty:
        return
    varying = varying_columns(frame, setting_columns(across=x))
    for setting, group in by_setting(frame, across=x):
        yield _sentence(describe_parts(setting, varying)), group


def _scope(frame: pd.DataFrame, x: str | None = None) -> str:
    """What the captions leave out, since it is the same for all."""
    columns = setting_columns(across=x)
    constant = set(columns) - set(varying_columns(frame, columns))
    return _sentence(describe({name: each for name in constant for each in frame[name][:1]}))


def _sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}." if text else ""


def _on_unconfirmed(frame: pd.DataFrame) -> str:
    sentence = f"{UNCONFIRMED} marks proofs that rest on the solver's own word."
    return sentence if frame["unconfirmed"].any() else ""


def _ranked(summary: pd.DataFrame) -> pd.DataFrame:
    """The virtual best is no competitor, and stays last."""
    marked = summary.assign(virtual=summary["backend"] == VIRTUAL_BEST)
    return marked.sort_values(["virtual", "par2", "solved"], ascending=[True, True, False])


def _swapped(test: Figures) -> dict[Hashable, Any]:
    """The same test, seen from the other backend."""

    def inverse(name: str) -> float:
        return 1 / test[name] if test[name] else math.inf

    ratios = {"ratio": "ratio", "ratio_low": "ratio_high", "ratio_high": "ratio_low"}
    turned: Figures = {name: inverse(opposite) for name, opposite in ratios.items()}
    return {**test, **turned, "wins": test["losses"], "losses": test["wins"]}


def _median_cell(row: Figures) -> str:
    if row.get("skipped") == row["runs"]:
        return "skipped"
    share = "" if row["solved"] == row["runs"] else f" ({row['solved']}/{row['runs']})"
    return number(row["median"]) + UNCONFIRMED * bool(row["unconfirmed"]) + share


def _solved_cell(row: Figures) -> str:
    unconfirmed = f" ({row['unconfirmed']}{UNCONFIRMED})" if row["unconfirmed"] else ""
    return f"{row['solved']}/{row['runs']}{unconfirmed}"


def _with_interval(row: Figures, name: str) -> str:
    value, low, high = row[name], row[f"{name}_low"], row[f"{name}_high"]
    return number(value) + ("" if math.isnan(low) else f" [{number(low)}, {number(high)}]")


def _coverage(group: pd.DataFrame) -> str:
    count = group["shared"].iloc[0]
    if (group["instances"] == count).all():
        return "" if (group["runs"] == count).all() else f"Instances: {count:,}."
    if not count:
        return "No instance was given to every backend, so they are not scored."
    largest = exact(group["shared_largest_n"].iloc[0])
    return f"The scores cover the {count:,} instances given to every backend, to n = {largest}."


def _size_word(x: str) -> str:
    return "size" if x == "n" else axis_title(x)


def _across_sizes(
    frame: pd.DataFrame,
    cell: Callable[[Figures], str],
    width: str | None,
    x: str,
    needs: str = "runs",
) -> list[TableBlock]:
    """Backends down and sizes across."""
    sections = []
    frame = frame.assign(size=frame["size"] if x == "n" else frame[x].map(exact))
    for caption, group in _blocks(frame, x):
        if not group[needs].any():
            continue
        cells = {(row["backend"], row["size"]): cell(row) for row in group.to_dict("records")}
        by_size = group.groupby([x, "size"])
        nullities = by_size["nullity_low"].min().combine(by_size["nullity_high"].max(), span)
        # Across another factor, one nullity says nothing; across sizes, nor does 0.
        shows_nullity = nullities.nunique() > 1 or (x == "n" and nullities.iloc[0] != "0")
        at_once = len(nullities) if width else _SIZES_ACROSS
        for start in range(0, len(nullities), at_once):
            part = nullities.droplevel(x).iloc[start : start + at_once]
            header = [[_size_word(x), *part.index]]
            if shows_nullity and x != "nullity":
                header.append(["nullity", *part])
            rows: list[Row] = [
                [name, *(cells.get((name, size), "") for size in part.index)]
                for name in group["backend"].unique()
            ]
            filled = [row for row in rows if any(row[1:])]
            sections.append(TableBlock("" if start else caption, header, filled))
    return sections
