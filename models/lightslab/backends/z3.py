"""Z3's finite-domain solver, on bit-vectors, Booleans or bounded integers.

The minimum comes from a descent on a pseudo-Boolean bound, which reaches further than `Optimize`.
Every solve has a context of its own, since Z3's default one fails when threads share it.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, ClassVar

from lightslab.backends.base import Option
from lightslab.backends.general.runs import PRESOLVE, Encoded, LibrarySolver, SolverRun
from lightslab.board import Board
from lightslab.errors import InputError


class Z3(LibrarySolver):
    """Z3, minimal by a descent on the cost. Other settings are its own parameters."""

    name = "z3"
    options: ClassVar = {
        "encoding": Option(
            "bitvector", ("bitvector", "xor", "integer"), "bit-vectors, Boolean XORs, or integers"
        ),
        "presolve": PRESOLVE,
    }
    max_buttons = 300**2  # a vector this wide already takes Z3 over half a gigabyte
    packages = ("z3-solver",)
    preload = (__name__, "lightslab.backends.general.z3_terms", "z3")

    def encode(self, run: SolverRun) -> Encoded:
        from lightslab.backends.general.z3_terms import terms_for  # here, since it imports Z3

        given = {_without_module(key): value for key, value in run.native_settings.items()}
        ours = {"random_seed": str(run.seed), "threads": str(run.task.threads)}
        return terms_for(run)(run, _solver(ours | given), int(given.get("timeout", 0)))

    def check_size(self, board: Board) -> None:
        super().check_size(board)
        if board.states > 2 and self.settings["encoding"] == "xor":
            raise InputError(
                f"an XOR has two states, not {board.states}: use z3:encoding=bitvector or integer"
            )

    def check_extra_setting(self, key: str, value: str) -> None:
        import z3

        described = _solver({}).param_descrs()
        known = [described.get_name(index) for index in range(described.size())]
        if _without_module(key) not in known:
            raise self.unknown_setting(key, known, "Z3's finite-domain solver")
        try:
            solver = _solver({_without_module(key): value})
            solver.add(z3.Bool("a", solver.ctx))
            solver.check()  # some values are only read here
        except z3.Z3Exception as error:
            message = error.value.decode() if isinstance(error.value, bytes) else str(error.value)
            reason = message.partition("\n")[0]
            raise InputError(f"Z3 rejects {key}={value} ({reason}): change it") from None


def _solver(parameters: Mapping[str, str]) -> Any:
    import z3

    solver = z3.SolverFor("QF_FD", ctx=z3.Context())
    solver.set(ctrl_c=False)  # or it would swallow Ctrl-C, and return as on a time-out
    described = solver.param_descrs()
    for key, text in parameters.items():
        solver.set(key, _typed(key, text, described.get_kind(key)))
    return solver


def _without_module(key: str) -> str:
    """`z3 -p` lists a parameter under its module, as in `sat.restart`; a solver knows `restart`."""
    return re.sub(r"^(sat|smt|solver)\.", "", key)


def _typed(key: str, text: str, kind: int) -> bool | int | float | str:
    import z3

    if kind == z3.Z3_PK_BOOL:
        if text.lower() in ("true", "false"):
            return text.lower() == "true"
        wanted = "true or false"
    elif kind == z3.Z3_PK_UINT:
        if re.fullmatch("[0-9]{1,10}", text) and int(text) < 2**32:
            return int(text)
        wanted = "a whole number from 0 to 2^32 - 1"
    elif kind == z3.Z3_PK_DOUBLE:
        with suppress(ValueError):
            return float(text)
        wanted = "a number"
    else:
        return text
    raise InputError(f"Z3 rejects {key}={text}: give {wanted}")
