"""What a user gets from `gf2-fast`, against a peer from the same run. Use an idle machine."""

from importlib import import_module
from pathlib import Path

from lightsbench.studies.benchmarks import any_solution, huge_nullity, many, minimum
from lightsbench.studies.benchmarks.timing import write_ratios
from lightslab.backends.registry import get_backend
from lightslab.runtime.compiled import Kernels, kernel_modules
from lightslab.runtime.progress import showing_progress

TOPICS = {
    "Starting up": any_solution.start_up,
    "Any solution of a huge grid": any_solution.huge_grids,
    "Any solution, with holes or on a torus": any_solution.other_boards,
    "Any solution, with more states": any_solution.more_states,
    "The proven minimum": minimum.proofs,
    "The all-on minimum, by general solvers": minimum.general_solvers,
    "Threads and clusters": minimum.in_parallel,
    "Counting": minimum.counts,
    "The minimum, with ignored lights": huge_nullity.narrow_boards,
    "The minimum of a level that a few presses made": huge_nullity.few_presses,
    "Many levels": many.many_levels,
    "Many rules": many.many_rules,
}


def main(out: Path) -> None:
    for module in get_backend("gf2-fast").preload:
        import_module(module)
    for module in kernel_modules():
        Kernels(module).load()
    measured = {}
    with showing_progress("speed") as meter:
        for index, (topic, measure) in enumerate(TOPICS.items()):
            meter.update(topic, index / len(TOPICS))
            measured[topic] = list(measure())
    write_ratios(measured, out / "speed", "Wall-clock times of whole calls, board caches cold.")
