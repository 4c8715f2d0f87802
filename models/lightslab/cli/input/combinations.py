"""Which of the shared flags go together."""

from __future__ import annotations

from collections.abc import Collection

from lightslab.errors import InputError

_SIZE = "a size"
_WIRINGS = ("--graph", "--wiring", "--matrix")
_FILES = ("--file", *_WIRINGS, "--target", "--costs")

# A flag needs one of its partners. "--file" with one of `_WIRINGS` draws only the start.
_PARTNERS = {
    **dict.fromkeys(["--wrap", "--missing", "--broken", "--neighbourhood"], (_SIZE, "--file")),
    **dict.fromkeys(["--directed", "--neighbours-only"], ("--graph",)),
    "--lights": ("--graph", "--wiring"),
    "--transpose": ("--matrix",),
    **dict.fromkeys(["--many", "--column", "--size", "--lit-cells"], ("--file",)),
    **dict.fromkeys(["--on", "--hole"], ("--file", "--target")),
    **dict.fromkeys(["--format", "--header"], ("--file", *_WIRINGS)),
    "--encoding": _FILES,
    **dict.fromkeys(["--start", "--all-on", "--random"], (_SIZE, *_WIRINGS)),
    "--numbering": (_SIZE, "--file", "--wiring", "--matrix"),
}
# For a way to name a board, the flags that cannot go with it, whatever else is given.
_EXCLUDED = {
    "--file": ("--start", "--all-on", "--random"),
    **dict.fromkeys(_WIRINGS, ("--wrap", "--missing", "--broken", "--neighbourhood")),
    "--graph": ("--wrap", "--missing", "--broken", "--neighbourhood", "--numbering"),
}


def check_combination(fields: Collection[str]) -> None:
    """Refuse a flag that would have no effect. `fields` are those of `Request` that are set."""
    flags = [f"--{name.removeprefix('file_').replace('_', '-')}" for name in fields]
    if len(wirings := [flag for flag in _WIRINGS if flag in flags]) > 1:
        raise InputError(f"{' and '.join(wirings)} each name a board: give one")
    ways = [way for way in _EXCLUDED if way in flags]
    if not ways and "words" not in fields:
        raise InputError(
            "no board is named: give a size such as 5 or 5x6, or --file, --graph, --wiring or "
            "--matrix"
        )
    if "--target" in flags and "--turn" in flags:
        raise InputError("there is more than one target: give --target or --turn")
    given = {*flags, *(ways or [_SIZE])}
    for flag in (flag for flag in flags if flag in _PARTNERS):
        clashing = [way for way in ways if flag in _EXCLUDED[way]]
        if clashing or given.isdisjoint(_PARTNERS[flag]):
            way = (clashing or ways or [_SIZE])[0]
            raise InputError(f"{flag} goes with {' or '.join(_PARTNERS[flag])}, not with {way}")
