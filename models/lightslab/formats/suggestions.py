"""Advice that works: a flag is suggested only once the whole file has been read with it."""

from __future__ import annotations

import shlex
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

from lightslab.errors import InputError
from lightslab.formats.options import ReadOptions, flags_of

ANY_SIZE = (100, 100)  # tried for a size that only the user knows, and never shown

# These may leave a doubt for another flag. After a guess such as a size, more would fit anything.
_MAY_NEED_MORE = {"many", "on", "lit_cells", "numbering", "directed"}
_MOST_FLAGS_IN_TURN = 3
_MOST_TRIALS, _LEAST_TRIALS = 40, 2
_TRIAL_BYTES = 4_000_000  # of all trials together, beyond the least

Changes = dict[str, Any]


class Suggestion:
    """Options that may settle a doubt, and `when` they are right. A list holds alternatives."""

    def __init__(self, when: str, **options: Any) -> None:
        values = (each if isinstance(each, list) else [each] for each in options.values())
        self.when = when
        self.choices = [dict(zip(options, each, strict=True)) for each in product(*values)]


HEADER = Suggestion("if the first line is a header", header=True)


class Unclear(InputError):
    """A refusal that a flag may settle. Its own message names none."""

    def __init__(self, message: str, *suggestions: Suggestion) -> None:
        super().__init__(message)
        self.suggestions = suggestions


def problem(line: int, cause: str, *suggestions: Suggestion) -> Unclear:
    return Unclear(f"line {line}: {cause}", *suggestions)


class Trials:
    """Reads a file again under other options. `flag` is the one that names the file."""

    def __init__(self, read: Callable[[ReadOptions], object], options: ReadOptions, flag: str):
        self._read, self._options, self._flag = read, options, flag
        self._outcomes: dict[str, Sequence[Suggestion] | None] = {}
        self.file_size = 1

    def advice(self, suggestions: Sequence[Suggestion]) -> str:
        """Such as "--many if it does", or nothing if no suggestion works."""
        for depth in range(_MOST_FLAGS_IN_TURN):
            if phrases := list(self._phrases(suggestions, {}, depth)):
                return ", or ".join(phrases[:3])
        return ""

    def _phrases(
        self, suggestions: Sequence[Suggestion], earlier: Changes, depth: int
    ) -> Iterator[str]:
        """The suggestions that work, once `depth` further ones have settled what they bring up."""
        for suggestion in suggestions:
            working = []
            for choice in filter(self._can_be_given, suggestion.choices):
                further = self._outcome(earlier | choice)
                if further is None:
                    working.append(_typed(choice))
                elif depth and choice.keys() <= _MAY_NEED_MORE:
                    for rest in self._phrases(further, earlier | choice, depth - 1):
                        yield f"{_typed(choice)} {suggestion.when}, with {rest}"
            if working:
                yield f"{' or '.join(working)} {suggestion.when}"

    def _can_be_given(self, choice: Changes) -> bool:
        return _typed(choice).isprintable() and all(
            self._flag in (_FLAGS[name].needs or [self._flag]) for name in choice
        )

    def _outcome(self, changes: Changes) -> Sequence[Suggestion] | None:
        """None if the file is read, or else what its new refusal suggests."""
        key = repr(changes)
        if key not in self._outcomes:
            affordable = min(_MOST_TRIALS, _TRIAL_BYTES // self.file_size)
            if len(self._outcomes) >= max(_LEAST_TRIALS, affordable):
                return ()
            try:
                self._read(replace(self._options, **changes))
                self._outcomes[key] = None
            except InputError as error:
                self._outcomes[key] = error.suggestions if isinstance(error, Unclear) else ()
        return self._outcomes[key]


_FLAGS = flags_of(ReadOptions)


def _typed(changes: Changes) -> str:
    """The options as they are written on a command line."""
    words = []
    for name, value in changes.items():
        flag = _FLAGS[name].names[0]
        if isinstance(value, dict):
            words += [word for pair in value.items() for word in (flag, "=".join(pair))]
        elif isinstance(value, tuple):
            words += [flag, "ROWSxCOLS" if value is ANY_SIZE else "{}x{}".format(*value)]
        else:
            words += [flag] if value is True else [flag, str(value)]
    return shlex.join(words)
