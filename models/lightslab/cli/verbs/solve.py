"""`lights solve`."""

from __future__ import annotations

import sys
from functools import partial
from itertools import combinations
from pathlib import Path

import click

from lightslab.backends.registry import DEFAULT, backend_names, get_backend
from lightslab.cli.input.files import check_output
from lightslab.cli.input.options import completing, puzzle_options
from lightslab.cli.input.request import Request
from lightslab.cli.output.advice import Adviser
from lightslab.cli.output.answers import Csv, Json, OutputForm, Plain
from lightslab.cli.output.pictures import Pictures, picture_options
from lightslab.cli.session import Session
from lightslab.errors import InputError, seconds_or_none, whole_number
from lightslab.runtime.progress import showing_progress
from lightslab.solving.reductions import check_accepts
from lightslab.solving.solve import solve

_FILE_TO_WRITE = click.Path(dir_okay=False, readable=False, path_type=Path)


@click.command("solve", short_help="Find the fewest presses (the default command).")
@puzzle_options
@click.option(
    "--backend",
    metavar="SPEC",
    shell_complete=completing(backend_names),
    help="NAME, NAME:key=value or ./mine.py:Mine. `lights backends` lists them.  "
    f"[default: {DEFAULT}]",
)
@click.option("--any", "any_solution", is_flag=True, help="Any solution will do.")
@click.option(
    "--time-limit",
    type=float,
    metavar="S",
    help="Seconds for each puzzle; inf asks for the proof however long it takes.",
)
@click.option("--threads", type=int, metavar="N", help="[default: all cores]")
@click.option("--seed", type=int, default=0, metavar="N", help="For a solver's random choices.")
@click.option("--log", type=_FILE_TO_WRITE, help="Keep what the solver prints in this file.")
@click.option(
    "--checkpoint", type=_FILE_TO_WRITE, help="Keep a long proof in this file, and go on from it."
)
@click.option("--scheduler", metavar="ADDRESS", help="Spread a long proof over this Dask cluster.")
@click.option(
    "--certificate", type=_FILE_TO_WRITE, help="Write a proof to this file, for `lights verify`."
)
@click.option("--json", "as_json", is_flag=True, help="Print a JSON object for each puzzle.")
@click.option("--csv", "as_csv", is_flag=True, help="Print a table: your columns, then the answer.")
@picture_options
def command(
    request: Request,
    backend: str | None,
    any_solution: bool,
    time_limit: float | None,
    threads: int | None,
    seed: int,
    log: Path | None,
    checkpoint: Path | None,
    scheduler: str | None,
    certificate: Path | None,
    as_json: bool,
    as_csv: bool,
    show: bool,
    plot: Path | None,
) -> None:
    """Find the fewest presses, or the cheapest, that leave exactly LIGHTS on.

    SIZE is 5, or ROWSxCOLS. LIGHTS are numbered from 1, row by row: 7 10, 7,10, "[7, 10]" or 7-10.
    With --states, write CELL=STATE.
    """
    if as_json and as_csv:
        raise InputError("--json and --csv each choose the output: give one")
    solver, minimal = get_backend(DEFAULT if backend is None else backend), not any_solution
    solve_one = partial(
        solve,
        backend=solver,
        minimal=minimal,
        time_limit=seconds_or_none(time_limit),
        threads=None if threads is None else whole_number(threads, "--threads", 1),
        seed=whole_number(seed, "--seed", 0),
        scheduler=scheduler,
    )
    pictures = Pictures(request, show, plot, aside=as_json or as_csv)
    files = {"log": log, "checkpoint": checkpoint}
    outputs = {name: path for name, path in {"certificate": certificate, **files}.items() if path}
    for name, path in outputs.items():
        check_output(path, f"--{name}", request.inputs)
    for first, second in combinations(outputs, 2):
        if outputs[first].resolve() == outputs[second].resolve():
            raise InputError(f"--{first} would overwrite the {second}: give another name")

    # The input is read before any output, so that bad input leaves no header of a table behind.
    if request.file is None:
        solver.check_size(request.board)
        pack = None
    else:
        request.refuse_cells("the file holds the board and its lights")
        pack = request.pack
    several = pack is not None and (len(pack.levels) > 1 or pack.is_table)
    puzzle = None if several else request.puzzle()
    if puzzle is not None:
        check_accepts(solver, puzzle)

    layout: OutputForm = Json() if as_json else Plain(several)
    if as_csv:
        layout = Csv(pack, with_cost=bool(request.costs))
    with showing_progress("Solving") as meter:
        session = Session(
            request,
            partial(solve_one, on_progress=meter),
            {name: path for name, path in files.items() if path is not None},
            Adviser(solver, minimal, checkpoint),
            layout,
            pictures,
            several,
            backend_is_named=backend is not None,
            certificate=certificate,
            time_limit=time_limit,
        )
        if puzzle is not None:
            level = pack.levels[0] if pack else None
            sys.exit(session.report(partial(session.attempt, level, puzzle), level))

        from lightslab.cli.packs import solve_pack
        from lightslab.solving.many.queue import Queue

        alone = any((scheduler, log, checkpoint))
        lines_only = not any((show, plot, outputs, request.puzzle_flags))
        # A backend that is named gives its own choice among equal answers, and its own trace.
        shared = backend is None
        with Queue(solver, minimal, time_limit, threads, shares_work=shared, alone=alone) as queue:
            sys.exit(solve_pack(session, queue, meter, lines_only))
