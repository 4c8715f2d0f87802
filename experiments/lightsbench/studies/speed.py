"""The speed targets, each as a ratio to a baseline from the same run. Use an idle machine."""

from collections.abc import Iterator
from dataclasses import asdict
from importlib import import_module
from pathlib import Path

import click
import pandas as pd

from lightsbench.report.tables.markup import ReportTable, TableBlock
from lightsbench.report.writing import write_csv
from lightsbench.run.machines import machine_name, this_machine
from lightsbench.studies.benchmarks import (
    any_solution,
    huge_nullity,
    long_proofs,
    many_rules,
    many_states,
    minimum,
    small_levels,
)
from lightsbench.studies.benchmarks.timing import Ratio
from lightslab.backends.registry import get_backend
from lightslab.runtime.compiled import Kernels, kernel_modules
from lightslab.runtime.progress import showing_progress

PARTS = [
    *(any_solution.start_up, any_solution.huge_grids),
    *(any_solution.other_boards, any_solution.many_puzzles),
    *(minimum.proofs, minimum.threads, minimum.general_solvers),
    *(long_proofs.costs, long_proofs.symmetry, long_proofs.time_left, long_proofs.pieces),
    small_levels.small_levels,
    many_rules.many_rules,
    many_states.large_grids_with_states,
    *(many_states.against_flint, many_states.proofs_with_states),
    *(huge_nullity.narrow_boards, huge_nullity.few_presses, huge_nullity.against_bp_osd),
]
HEADER = ["what", "measured", "against", "baseline", "ratio", "target", "met"]


def main(out: Path) -> None:
    method = "Wall-clock times of whole calls, with board caches cold."
    write_ratios(list(measure()), out, "speed", method)


def write_ratios(ratios: list[Ratio], out: Path, name: str, method: str) -> None:
    records = [asdict(each) | {"ratio": each.ratio, "met": each.met} for each in ratios]
    write_csv(pd.DataFrame(records), out / f"{name}.csv")
    section = TableBlock(machine_name(this_machine()), [HEADER], [row(each) for each in ratios])
    table = ReportTable(name.title(), [section], method)
    (out / f"{name}.md").write_text(table.markdown(), encoding="utf-8")
    click.echo(table.text())


def measure() -> Iterator[Ratio]:
    for module in get_backend("gf2-fast").preload:
        import_module(module)
    for module in kernel_modules():
        Kernels(module).load()
    with showing_progress("speed") as meter:
        for index, part in enumerate(PARTS):
            meter.update(part.__name__.replace("_", " "), index / len(PARTS))
            yield from part()


def row(each: Ratio) -> list[str]:
    def short(number: float) -> str:
        return f"{number:,.0f}" if number >= 100 else f"{number:.3g}"

    bounds = ("≤", each.at_most), ("≥", each.at_least)
    target = "".join(f"{sign} {bound:g}" for sign, bound in bounds if bound is not None)
    value, baseline = (f"{short(number)} {each.unit}" for number in (each.value, each.baseline))
    met = {True: "yes", False: "NO", None: ""}[each.met]
    return [each.what, value, each.against, baseline, short(each.ratio), target, met]
