"""Give a command the flags that name a board or a puzzle. Each is a field of `Request`."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable
from dataclasses import fields
from typing import Any

import click

from lightslab.cli.input.request import FLAGS, Request

Callback = Callable[..., Any]
Decorator = Callable[[Callback], Callback]

# Only for completion: the readers say what is wrong with a path.
_PATH = click.Path(readable=False, allow_dash=True)
_FIELDS = {each.name: each for each in fields(Request)}


def completing(choices: Callable[[], Iterable[str]]) -> Callable[[Any, Any, str], list[str]]:
    """Shell completion for an option that also takes other values."""
    return lambda _ctx, _param, typed: [each for each in choices() if each.startswith(typed)]


def _option(name: str, *names: str) -> Decorator:
    """The option for a field, by its usual names or by these."""
    flag, field = FLAGS[name], _FIELDS[name]
    names = names or (*flag.names, name)
    if not flag.metavar:
        return click.option(*names, is_flag=True, help=flag.help)
    return click.option(
        *names,
        type=_PATH if "FILE" in flag.metavar else int if field.type == "int | None" else str,
        multiple=field.default == () or "Mapping" in str(field.type),
        metavar=flag.metavar,
        shell_complete=completing(lambda: flag.choices) if flag.choices else None,
        help=flag.help,
    )


def _flags(puzzle_flags: Iterable[str], **renamed: str) -> Decorator:
    """A decorator that adds the flags of a board, and these of a puzzle."""
    # The files come first, since they are what most other flags speak of.
    names = sorted(
        (name for name, flag in FLAGS.items() if not flag.of_puzzle or name in puzzle_flags),
        key=lambda name: (FLAGS[name].of_puzzle, "FILE" not in FLAGS[name].metavar),
    )

    def decorate(callback: Callback) -> Callback:
        for name in reversed(names):
            own_names = [renamed[name], f"shared_{name}"] if name in renamed else []
            callback = _option(name, *own_names)(callback)
        return callback

    return decorate


def _as_request(words: str, puzzle_flags: Iterable[str], **renamed: str) -> Decorator:
    """A decorator that adds the words and those flags, and passes them on as one `request`."""
    keys = {name: f"shared_{name}" if name in renamed else name for name in _FIELDS}

    def decorate(callback: Callback) -> Callback:
        @functools.wraps(callback)
        def with_request(**given: Any) -> Any:
            shared = {name: given.pop(key) for name, key in keys.items() if key in given}
            return callback(request=Request(**shared), **given)

        with_flags = _flags(puzzle_flags, **renamed)(with_request)
        return click.argument("words", nargs=-1, metavar=words)(with_flags)

    return decorate


board_flags = _flags(["turn", "many"])  # passed on as they are
board_options = _as_request("SIZE", ["turn"])
press_options = _as_request("SIZE [BUTTONS]...", ["start"])
puzzle_options = _as_request("SIZE [LIGHTS]...", FLAGS)
# In `export`, --format names what is written.
export_options = _as_request("SIZE [LIGHTS]...", FLAGS, format="--file-format")
