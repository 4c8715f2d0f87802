"""Derive a folder's tables, figures and page from its record alone."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd

from lightsbench.plan.instances import GIVEN
from lightsbench.record.frames import load, named_backend
from lightsbench.record.side_files import save_labels
from lightsbench.record.store import Folder, record_path
from lightsbench.report.columns import along, axis_title, check_numeric, is_measured
from lightsbench.report.labels import OPTION, labels_of, left_unsaid
from lightsbench.report.notes import alarms_of, remarks_on
from lightsbench.report.page import Picture, page_of
from lightsbench.report.plots.anytime import plot_anytime
from lightsbench.report.plots.figure_files import LAYOUTS, save_panels
from lightsbench.report.plots.sizes import plot_measure, plot_runtime, plot_solution_size
from lightsbench.report.plots.styles import MANY_BACKENDS, with_looks
from lightsbench.report.plots.versus import plot_cactus, plot_phases, plot_profile, plot_scatter
from lightsbench.report.statistics import summaries
from lightsbench.report.statistics.comparing import compare
from lightsbench.report.tables import layout
from lightsbench.report.tables.markup import Table, markdown
from lightsbench.report.text import printable
from lightslab import InputError
from lightslab.harness import spreadsheet_safe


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
) -> pd.DataFrame:
    """Write the report beside the record, and return its runs, with `labels` for their specs.

    `backends` restricts it to those specs. `labels` gives specs other names in tables and plots,
    and is saved with the folder. `width` is "column" or "page", for print. `x` is the column along
    the x axis, and each column of `y` gets a figure. `colour` and `marker` follow those columns.
    """
    if width not in LAYOUTS:
        raise InputError(f"unknown width {width!r}: use column or page")
    out, runs = record_path(folder).parent, load(folder)
    new_labels = {named_backend(runs, spec): text for spec, text in (labels or {}).items()}
    runs = _relabelled(runs, new_labels)
    if chosen := [named_backend(runs, spec) for spec in backends]:
        runs = runs[runs["backend"].isin(chosen)].reset_index(drop=True)
    _check_labels(runs)
    plots = plots_of(runs, x, [y] if isinstance(y, str) else list(y or ()))
    along_x = with_looks(along(runs, x), colour, marker)
    styled = with_looks(runs, colour, marker)

    if new_labels:
        save_labels(out, new_labels)
    write_csv(runs.drop(columns="trace"), out / "runs.csv")
    laid_out = _write_tables(runs, out, width or "page", x)
    pictures = [
        Picture(plot.name, plot.caption, png)
        for plot in plots
        for png in save_panels(
            along_x if plot.x == x else styled, plot.draw, out / plot.name, width, plot.x
        )
    ]
    _write(out / "report.html", page_of(runs, out, laid_out, pictures))
    return runs.assign(backend=_own_names(runs))


def plots_of(runs: pd.DataFrame, x: str, measures: list[str]) -> list[Plot]:
    """The figures of a report, in the order of its page."""
    against, excess = f"against {axis_title(x)}", _shows_excess(runs)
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
            "Each backend against the one that solved most. Above the diagonal is slower.",
            plot_scatter,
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


def terminal_text(runs: pd.DataFrame) -> str:
    """What the command prints of a report: the notes, and then the summary."""
    summary = _shortened(summaries.summary(runs), runs)
    table = layout.summary_table(summary, on_labels=left_unsaid(runs))
    notes = "\n".join(map(printable, alarms_of(runs) + remarks_on(runs)))
    explanation = textwrap.fill(printable(table.note), 100)
    return "\n\n".join(filter(None, [notes, table.text(), explanation]))


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    """Unrounded, with counts as whole numbers, and with no text that a spreadsheet would run."""
    safe = frame.copy()
    for name, column in frame.items():
        if column.dtype.kind == "O":
            safe[name] = column.map(lambda cell: spreadsheet_safe(str(cell)), na_action="ignore")
        elif column.dtype.kind == "f" and _all_whole(column.dropna()):
            safe[name] = column.astype("Int64")
    safe.to_csv(path, index=False, lineterminator="\n", errors="replace")


def _write_tables(runs: pd.DataFrame, out: Path, width: str, x: str) -> list[Table]:
    """Each as CSV, Markdown and LaTeX. Only the LaTeX is narrowed to a column."""
    if is_measured(x) or x.startswith(OPTION):  # neither gives every backend the same columns
        x = "n"
    named = runs.assign(backend=_own_names(runs))
    summary, tests = summaries.summary(named), compare(named)
    ranking = _shortened(summary, runs)
    parts: dict[str, tuple[pd.DataFrame, Callable[[pd.DataFrame, str], Table]]] = {
        "summary": (summary, partial(layout.summary_table, on_labels=left_unsaid(runs))),
        "comparisons": (tests, lambda frame, _: layout.comparisons_table(frame, ranking)),
        "medians": (summaries.medians(named, x=x), partial(layout.medians_table, x=x)),
        "solution-sizes": (
            summaries.solution_sizes(named, x=x),
            partial(layout.solution_sizes_table, x=x),
        ),
    }
    if (runs["kind"] == GIVEN).any():
        parts["levels"] = summaries.levels(named), lambda frame, _: layout.levels_table(frame)
    notes = "".join(f"{markdown(line)}\n\n" for line in alarms_of(runs) + remarks_on(runs))
    laid_out = []
    for name, (frame, lay_out) in parts.items():
        write_csv(frame, out / f"{name}.csv")
        table, printed = (lay_out(_shortened(frame, runs), each) for each in ("page", width))
        _write(out / f"{name}.md", (notes if name == "summary" else "") + table.markdown())
        _write(out / f"{name}.tex", printed.latex(width))
        laid_out.append(table)
    return laid_out


def _relabelled(runs: pd.DataFrame, labels: Mapping[str, str]) -> pd.DataFrame:
    """An empty text takes a saved label away."""
    pairs = zip(runs["backend"], runs["label"], strict=True)
    texts = [labels.get(spec, saved) or None for spec, saved in pairs]
    return runs.assign(label=pd.Series(texts, runs.index, dtype=object))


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


def _shortened(frame: pd.DataFrame, runs: pd.DataFrame) -> pd.DataFrame:
    """A table of statistics, with labels in place of the specs."""
    labels = labels_of(runs)
    columns = frame.columns.intersection(["backend", "a", "b", "faster"])
    return frame.assign(
        **{name: [labels.get(spec, spec) for spec in frame[name]] for name in columns}
    )


def _shows_excess(runs: pd.DataFrame) -> bool:
    """Many backends' means lie on one line, and only their excess tells them apart."""
    return runs["backend"].nunique() >= MANY_BACKENDS and bool(runs["excess"].notna().any())


def _all_whole(numbers: pd.Series[float]) -> bool:
    return bool(((numbers.abs() < 2**53) & (numbers.round() == numbers)).all())


def _write(path: Path, text: str) -> None:
    path.write_text(text, encoding="utf-8", errors="replace")
