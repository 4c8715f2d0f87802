"""The statistics, rounded and laid out for reading. The CSV files keep every digit."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Mapping
from typing import Any

import pandas as pd

from lightsbench.plan.significance import SIGNIFICANCE
from lightsbench.record.frames import SETTING, by_setting, describe
from lightsbench.report.columns import axis_title
from lightsbench.report.statistics.summaries import VIRTUAL_BEST
from lightsbench.report.tables.markup import Row, Section, Table
from lightsbench.report.text import NONE, UNCONFIRMED, exact, number, probability, span

Record = Mapping[Hashable, Any]

_SIZES_ACROSS = {"page": 6, "column": 4}
_OTHER_FAILURES = {
    "wrong": "wrong",
    "crashed": "crashed",
    "out_of_memory": "memory",
    "out_of_reach": "reach",
    "skipped": "skipped",
}


def summary_table(summary: pd.DataFrame, width: str = "page", on_labels: str = "") -> Table:
    """The best PAR-2 first. In a column, the time-outs and the largest n make room for the rest."""
    sections = []
    for setting, group in by_setting(summary):
        ranked = _ranked(group)
        rows = ranked.to_dict("records")
        columns = {
            "backend": list(ranked["backend"]),
            "solved": [*map(_solved_cell, rows)],
            "certified": [f"{row['certified']}/{row['proofs']}" for row in rows],
            "time-outs": [*map(str, ranked["timeouts"])],
            **{
                word: [*map(str, ranked[key])]
                for key, word in _OTHER_FAILURES.items()
                if ranked[key].any()
            },
            "largest n": [*map(exact, ranked["largest_n"])],
            "PAR-2 (s)": [_with_interval(row, "par2") for row in rows],
            "SGM (s)": [_with_interval(row, "sgm") for row in rows],
        }
        if not summary["certified"].any():
            del columns["certified"]
        if width == "column":
            del columns["time-outs"], columns["largest n"]
        cells = [list(row) for row in zip(*columns.values(), strict=True)]
        sections.append(Section(f"{_caption(setting)} {_coverage(group)}", [list(columns)], cells))
    note = (
        "PAR-2 is the mean time, with an unsolved run at twice the limit. SGM is the geometric "
        f"mean shifted by {summary['shift'].iloc[0]:g} s, with an unsolved run at the limit. "
        "In brackets are 95% intervals, which allow for time-outs too rare to have been seen. The "
        "virtual best is the fastest backend on each shared instance."
    )
    return Table("Summary", sections, f"{note} {on_labels}".strip())


def comparisons_table(tests: pd.DataFrame, summary: pd.DataFrame) -> Table:
    """Of all the pairs that were tested, each setting's first backend against the others."""
    sections = []
    for setting, group in by_setting(summary):
        leader, *others = (each for each in _ranked(group)["backend"] if each != VIRTUAL_BEST)
        own = tests.merge(group[SETTING].head(1)) if len(tests) else tests
        by_pair = {(test["a"], test["b"]): test for test in own.to_dict("records")}
        by_pair |= {(b, a): _swapped(test) for (a, b), test in by_pair.items()}
        rows = [
            [
                other,
                "{wins}/{ties}/{losses}".format_map(test),
                _with_interval(test, "ratio"),
                {other: "faster", leader: "slower"}.get(test["faster"], "neither"),
                probability(test["p_adjusted"]) + "*" * (test["p_adjusted"] < SIGNIFICANCE),
            ]
            for other in others
            if (test := by_pair.get((other, leader)))
        ]
        if rows:
            header = [["backend", "won/tied/lost", "time ratio", "by rank", "p"]]
            sections.append(Section(f"{_caption(setting)} Against {leader}.", header, rows))
    note = (
        "The time ratio is a geometric mean over the pair's instances, with an unsolved run at "
        "the limit, and its 95% interval. p is from Wilcoxon's signed-rank test, corrected by "
        f"Holm's method for all {len(tests):,} pairs; * marks p < {SIGNIFICANCE}."
    )
    return Table("Paired tests", sections, note)


def medians_table(medians: pd.DataFrame, width: str = "page", x: str = "n") -> Table:
    note = (
        "Seconds to build and solve. An unsolved run counts as ∞, and the share of runs that "
        "were solved follows where it is not all. An empty cell was not run."
    )
    sections = _across_sizes(medians, _median_cell, width, x)
    return Table(f"Median time by {_size_word(x)}", sections, note)


def solution_sizes_table(sizes: pd.DataFrame, width: str = "page", x: str = "n") -> Table:
    def cell(row: Record) -> str:
        if not row["answers"]:
            return "infeasible" if row["infeasible"] == row["runs"] else NONE
        excess = f" +{row['mean_excess']:.1f}" if row["mean_excess"] > 0 else ""
        unknown = "" if row["with_minimum"] == row["answers"] else " ?"
        partial = "" if row["answers"] == row["runs"] else f" ({row['answers']}/{row['runs']})"
        return f"{row['mean_cost']:,.1f}{excess}{unknown}{partial}"

    unit = "presses" if sizes["mean_cost"].equals(sizes["mean_count"]) else "cost of the presses"
    note = (
        f"Mean {unit}, and after + the mean excess over the minimum, if any; ? marks a minimum "
        "that is not known. The share of runs with an answer follows where it is not all."
    )
    return Table("Solution size", _across_sizes(sizes, cell, width, x, needs="answers"), note)


def levels_table(levels: pd.DataFrame) -> Table:
    """Levels down, and backends across."""
    sections = []
    for setting, group in by_setting(levels):
        backends = list(group["backend"].unique())
        rows = []
        for _, level in group.groupby(["instance", "puzzle_id"]):
            cells = {row["backend"]: _median_cell(row) for row in level.to_dict("records")}
            first = level.iloc[0]
            about = [first["level"], first["size"], exact(level["minimum"].min())]
            rows.append([*about, *(cells.get(backend, "") for backend in backends)])
        header = [["level", "size", "minimum", *backends]]
        sections.append(Section(_caption(setting), header, rows))
    return Table("Levels", sections, "Median seconds on each level. An unsolved run counts as ∞.")


def _ranked(summary: pd.DataFrame) -> pd.DataFrame:
    """The virtual best is no competitor, and stays last."""
    marked = summary.assign(virtual=summary["backend"] == VIRTUAL_BEST)
    return marked.sort_values(["virtual", "par2", "solved"], ascending=[True, True, False])


def _swapped(test: Record) -> dict[Hashable, Any]:
    """The same test, seen from the other backend."""

    def inverse(name: str) -> float:
        return 1 / test[name] if test[name] else math.inf

    ratios = {"ratio": "ratio", "ratio_low": "ratio_high", "ratio_high": "ratio_low"}
    turned: Record = {name: inverse(opposite) for name, opposite in ratios.items()}
    return {**test, **turned, "wins": test["losses"], "losses": test["wins"]}


def _median_cell(row: Record) -> str:
    if row.get("skipped") == row["runs"]:
        return "skipped"
    share = "" if row["solved"] == row["runs"] else f" ({row['solved']}/{row['runs']})"
    return number(row["median"]) + UNCONFIRMED * bool(row["unconfirmed"]) + share


def _solved_cell(row: Record) -> str:
    unconfirmed = f" ({row['unconfirmed']}{UNCONFIRMED})" if row["unconfirmed"] else ""
    return f"{row['solved']}/{row['runs']}{unconfirmed}"


def _with_interval(row: Record, name: str) -> str:
    value, low, high = row[name], row[f"{name}_low"], row[f"{name}_high"]
    return number(value) + ("" if math.isnan(low) else f" [{number(low)}, {number(high)}]")


def _caption(setting: dict[str, Any]) -> str:
    text = describe(setting)
    return f"{text[0].upper()}{text[1:]}."


def _coverage(group: pd.DataFrame) -> str:
    count = group["shared"].iloc[0]
    if (group["instances"] == count).all():
        return f"Instances: {count:,}."
    if not count:
        return "No instance was given to every backend, so they are not scored."
    largest = exact(group["shared_largest_n"].iloc[0])
    return f"PAR-2 and SGM cover the {count:,} instances given to every backend, to n = {largest}."


def _size_word(x: str) -> str:
    return "size" if x == "n" else axis_title(x)


def _across_sizes(
    frame: pd.DataFrame, cell: Callable[[Record], str], width: str, x: str, needs: str = "runs"
) -> list[Section]:
    """Backends down and sizes across, a few sizes at a time."""
    sections = []
    frame = frame.assign(size=frame["size"] if x == "n" else frame[x].map(exact))
    for setting, group in by_setting(frame, across=x):
        if not group[needs].any():
            continue
        cells = {(row["backend"], row["size"]): cell(row) for row in group.to_dict("records")}
        by_size = group.groupby([x, "size"])
        nullities = by_size["nullity_low"].min().combine(by_size["nullity_high"].max(), span)
        for start in range(0, len(nullities), _SIZES_ACROSS[width]):
            part = nullities.droplevel(x).iloc[start : start + _SIZES_ACROSS[width]]
            header = [[_size_word(x), *part.index]]
            if x != "nullity":
                header.append(["nullity", *part])
            rows: list[Row] = [
                [name, *(cells.get((name, size), "") for size in part.index)]
                for name in group["backend"].unique()
            ]
            caption = "" if start else _caption(setting)
            sections.append(Section(caption, header, [row for row in rows if any(row[1:])]))
    return sections
