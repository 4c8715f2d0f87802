"""Derive a folder's tables, figures and page from its record alone."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from fnmatch import fnmatch
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from lightsbench.plan.design import each
from lightsbench.plan.instances import GIVEN
from lightsbench.record.frames import SETTING, load, named_backend, varying_columns
from lightsbench.record.side_files import read_labels, save_labels
from lightsbench.record.store import Folder, record_path
from lightsbench.report.columns import along, axis_title, check_numeric, is_measured
from lightsbench.report.labels import OPTION, labels_of, left_unsaid
from lightsbench.report.notes import alarms_of, remarks_on
from lightsbench.report.page import page_of
from lightsbench.report.plots.anytime import plot_anytime
from lightsbench.report.plots.figure_files import LAYOUTS, drawn_side_by_side, save_panels
from lightsbench.report.plots.sizes import plot_measure, plot_runtime, plot_solution_size
from lightsbench.report.plots.styles import MANY_BACKENDS, with_looks
from lightsbench.report.plots.versus import plot_cactus, plot_phases, plot_profile, plot_scatter
from lightsbench.report.statistics import summaries
from lightsbench.report.statistics.comparing import compare
from lightsbench.report.tables import layout
from lightsbench.report.tables.markup import ReportTable, markdown
from lightsbench.report.text import printable
from lightslab import InputError
from lightslab.formats.writing import spreadsheet_safe

# The files that `write_report` makes with no options, and so can always make again.
_REBUILDABLE = re.compile(
    r"runs\.csv|report\.html"
    r"|(summary|comparisons|pooled|medians|solution-sizes|levels)\.(csv|md|tex)"
    r"|(runtime|solution-size|cactus|profile|scatter|phases|anytime)(-\d+)?\.(png|pdf)"
)

# A table's statistics, from the runs; and those laid out, for a width.
TableRecipe = tuple[Callable[[pd.DataFrame], pd.DataFrame], Callable[..., ReportTable]]


@dataclass(frozen=True)
class Plot:
    name: str
    caption: str
    draw: Callable[..., object]
    x: str | None = None  # the column along its x axis


def write_report(
    folder: Folder,
    *,
    backends: Iterable[str] = (),
    labels: Mapping[str, str] | None = None,
    width: str | None = None,
    x: str = "n",
    y: str | Iterable[str] = (),
    colour: str | None = None,
    marker: str | None = None,
    only: str | Iterable[str] = (),
    baseline: str | None = None,
) -> pd.DataFrame:
    """Write the report beside the record, and return its runs, with `labels` for their specs.

    `backends` restricts it to those specs. `labels` gives specs other names in tables and plots,
    and is saved with the folder. `width` is "column" or "page", for print. `x` is the column along
    the x axis, and each column of `y` gets a figure. `colour` and `marker` follow those columns.
    `only` names the files to write, such as "summary.tex", "runtime" or "*.pdf". `baseline` is the
    backend that the others are set against; by default, the one that solved most.
    """
    if width not in LAYOUTS:
        raise InputError(f"unknown width {width!r}: use column or page")
    out, runs = record_path(folder).parent, load(folder)
    new_labels = {named_backend(runs, spec): text for spec, text in (labels or {}).items()}
    texts = {spec: text for spec, text in (read_labels(out) | new_labels).items() if text}
    runs["label"] = runs["backend"].map(texts).astype(object)
    if chosen := [named_backend(runs, spec) for spec in backends]:
        runs = runs[runs["backend"].isin(chosen)].reset_index(drop=True)
    _check_labels(runs)
    named, runs = runs.assign(backend=_own_names(runs)), _in_few_blocks(runs)
    ranking = summaries.ranking(runs)
    if baseline is not None:
        ranking.sort(key=named_backend(runs, baseline).__ne__)
    tables, plots = _tables_of(runs, x, ranking), plots_of(runs, x, list(each(y or ())), ranking)
    wanted = _wanted_suffixes(only, tables, [plot.name for plot in plots])
    along_x = with_looks(along(runs, x), colour, marker)
    styled = with_looks(runs, colour, marker)

    if new_labels:
        save_labels(out, new_labels)
    plots, drawings = [plot for plot in plots if wanted[plot.name]], []
    for plot in plots:
        own, stem = along_x if plot.x == x else styled, out / plot.name
        drawings.append(
            partial(save_panels, own, plot.draw, stem, width, plot.x, wanted[plot.name])
        )
    with drawn_side_by_side(drawings) as drawn:
        if "csv" in wanted["runs"]:
            write_csv(runs.drop(columns="trace"), out / "runs.csv")
        laid_out = [
            _write_table(recipe, runs, out / name, wanted[name], width or "page")
            for name, recipe in tables.items()
            if wanted[name]
        ]
        sheets = zip(plots, drawn, strict=True)
        pictures = [(plot.name, plot.caption, png) for plot, pngs in sheets for png in pngs]
    if wanted["report"]:
        _write(out / "report.html", page_of(runs, out, laid_out, pictures))
    return named


def _in_few_blocks(runs: pd.DataFrame) -> pd.DataFrame:
    """pandas slices each column of its type for text by itself, but plain objects all at once."""
    texts = [name for name, kind in runs.dtypes.items() if isinstance(kind, pd.StringDtype)]
    return runs.astype(dict.fromkeys(texts, object)).copy()


def _wanted_suffixes(
    only: str | Iterable[str], tables: Iterable[str], plots: Iterable[str]
) -> dict[str, set[str]]:
    """For each name in the report, the kinds of file that it goes into. The page holds all."""
    offered = {"runs": ["csv"], "report": ["html"]}
    offered |= {name: ["csv", "md", "tex"] for name in tables}
    offered |= {name: ["png", "pdf"] for name in plots}
    files = [(name, suffix) for name, suffixes in offered.items() for suffix in suffixes]
    wanted: dict[str, set[str]] = {name: set() for name in offered}
    for pattern in list(each(only or ())) or ["*"]:
        fitting = [file for file in files if pattern == file[0] or fnmatch(".".join(file), pattern)]
        if not fitting:
            names = ", ".join(f"{name}.{'/'.join(kinds)}" for name, kinds in offered.items())
            raise InputError(f"this report has no file {pattern!r}: it has {names}")
        for name, suffix in fitting:
            wanted[name].add(suffix)
    return {name: suffixes | wanted["report"] for name, suffixes in wanted.items()}


def plots_of(runs: pd.DataFrame, x: str, measures: list[str], ranking: list[str]) -> list[Plot]:
    """The figures of a report, in the order of its page."""
    against = f"against {axis_title(x)}"
    # Many backends' means lie on one line, and only their excess tells them apart.
    excess = len(ranking) >= MANY_BACKENDS and bool(runs["excess"].notna().any())
    sizes = "excess over the minimum" if excess else "solution size, beside the known minimum,"
    size_x = "n" if is_measured(x) else x  # a mean needs runs that share a value
    plots = [
        Plot("runtime", f"Median time {against}.", partial(plot_runtime, x=x), x),
        Plot(
            "solution-size",
            f"Mean {sizes} against {axis_title(size_x)}.",
            partial(plot_solution_size, x=size_x, excess=excess),
            size_x,
        ),
        Plot(
            "cactus", "Solved instances in order of time: lower and longer is better.", plot_cactus
        ),
        Plot("profile", "Performance profile: higher and further left is better.", plot_profile),
        Plot(
            "scatter",
            "Each backend against the baseline. Above the diagonal is slower.",
            partial(_scatter_against_first, ranking),
        ),
        Plot("phases", "Time to solve against time to build the model, by run.", plot_phases),
    ]
    if runs["trace"][runs["minimal"]].dropna().map(len).any():
        plots.append(Plot("anytime", "The median answer and bound, as time passes.", plot_anytime))
    for y in measures:
        check_numeric(runs, y)
        caption = f"{axis_title(y).capitalize()} {against}."
        plots.append(Plot(re.sub(r"[^\w.-]", "_", y), caption, partial(plot_measure, x=x, y=y), x))
    return plots


def _scatter_against_first(ranking: list[str], runs: pd.DataFrame, ax: Any, legend: bool) -> None:
    plot_scatter(runs, ax, min(runs["backend"].unique(), key=ranking.index), legend=legend)


def terminal_text(runs: pd.DataFrame) -> str:
    """What the command prints of a report: the notes, and then the summary."""
    runs = _in_few_blocks(runs)
    summary = summaries.summary(runs).replace({"backend": labels_of(runs)})
    table = layout.summary_table(summary, on_labels=left_unsaid(runs))
    notes = "\n".join(map(printable, alarms_of(runs) + remarks_on(runs)))
    explanation = textwrap.fill(printable(table.note), 100)
    return "\n\n".join(filter(None, [notes, table.text(), explanation]))


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    """Unrounded, with counts as whole numbers, and with no text that a spreadsheet would run."""
    safe = pd.DataFrame({name: _for_csv(column) for name, column in frame.items()})
    safe.to_csv(path, index=False, lineterminator="\n", errors="replace")


def _tables_of(runs: pd.DataFrame, x: str, ranking: list[str]) -> dict[str, TableRecipe]:
    """The tables of a report, in the order of its page."""
    if is_measured(x) or x.startswith(OPTION):  # neither gives every backend the same columns
        x = "n"
    labels = labels_of(runs)

    def tests_table(tests: pd.DataFrame, _: str | None) -> ReportTable:
        return layout.comparisons_table(tests, [labels[spec] for spec in ranking])

    tables: dict[str, TableRecipe] = {
        "summary": (summaries.summary, partial(layout.summary_table, on_labels=left_unsaid(runs))),
        "comparisons": (compare, tests_table),
        "pooled": (partial(compare, pooled=True), tests_table),
        "medians": (partial(summaries.medians, x=x), partial(layout.medians_table, x=x)),
        "solution-sizes": (
            partial(summaries.solution_sizes, x=x),
            partial(layout.solution_sizes_table, x=x),
        ),
        "levels": (summaries.levels, lambda levels, _: layout.levels_table(levels)),
    }
    if len(ranking) == 1 or not varying_columns(runs, SETTING):
        del tables["pooled"]
    if not (runs["kind"] == GIVEN).any():
        del tables["levels"]
    return tables


def _write_table(
    recipe: TableRecipe, runs: pd.DataFrame, stem: Path, suffixes: set[str], width: str
) -> ReportTable:
    """Return it as it is on a screen. Only the LaTeX is fitted to a width."""
    compute, lay_out = recipe
    frame = compute(runs.assign(backend=_own_names(runs)))
    labelled = frame.replace(dict.fromkeys(["backend", "a", "b", "faster"], labels_of(runs)))
    table = lay_out(labelled, None)
    if "csv" in suffixes:
        write_csv(frame, stem.with_suffix(".csv"))
    if "md" in suffixes:
        notes = alarms_of(runs) + remarks_on(runs) if stem.name == "summary" else []
        _write(stem.with_suffix(".md"), "\n\n".join([*map(markdown, notes), table.markdown()]))
    if "tex" in suffixes:
        _write(stem.with_suffix(".tex"), lay_out(labelled, width).latex(width))
    return table


def _check_labels(runs: pd.DataFrame) -> None:
    names = _own_names(runs.drop_duplicates("backend"))
    if len(repeated := names[names.duplicated()]):
        raise InputError(
            f"two backends would get the same label, {repeated.iloc[0]!r}: give each its own"
        )
    summaries.check_names(names)


def _own_names(runs: pd.DataFrame) -> pd.Series[str]:
    """The user's label, or else the full spec: programs read these in the CSV files."""
    return runs["backend"].mask(runs["label"].notna(), runs["label"])


def _for_csv(column: pd.Series[Any]) -> pd.Series[Any]:
    if column.dtype.kind == "O":
        return column.map(lambda cell: spreadsheet_safe(str(cell)), na_action="ignore")
    if column.dtype.kind != "f":
        return column
    numbers = column.dropna().to_numpy()
    are_whole = ((abs(numbers) < 2**53) & (numbers.round() == numbers)).all()
    return column.astype("Int64") if are_whole else column


def _write(path: Path, text: str) -> None:
    path.write_text(text, encoding="utf-8", errors="replace")


def delete_unused(folder: Folder) -> list[str]:
    """Delete the report's files that the folder's README.md does not mention, and name them."""
    out = record_path(folder).parent
    load(out)  # they can be made again only from a record that opens
    if not (page := out / "README.md").is_file():
        raise InputError(f"there is no {page}: write the page first, as its links say what to keep")
    mentioned = set(re.findall(r"[\w-]+\.\w+", page.read_text("utf-8", "replace")))
    names = sorted(path.name for path in out.iterdir())
    unused = [name for name in names if _REBUILDABLE.fullmatch(name) and name not in mentioned]
    for name in unused:
        (out / name).unlink()
    return unused
