"""The invariant of all readers: no piece of a file is dropped unsaid.

Whatever takes a file apart enters the pieces: lines, columns, keys, attributes and sheets. A reader
marks those that it uses, or knows as the format's own structure. `close` names all the others, so
a reader that overlooks something causes a note, and not another puzzle. Within a piece that is
used, each character becomes a cell or a separator, or is refused.

A note or a refusal suggests a flag only once the whole file has been read with it.
"""

from __future__ import annotations

import logging
import re
import shlex
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

from lightslab.errors import InputError, quoted
from lightslab.formats.options import ReadOptions, flags_of

QUOTES = "\"'`“”„‘’«»"
COMMENT = re.compile(r"\s*+(//(?!/*+$)|%\s|```|<!--|\W?sep=.\W*+$|#\s++[^\s/|]{2,}+[/|])")
_BLANK_OR_COMMENT = re.compile(
    rf"[\s|;,:/\[\](){QUOTES}\u200b-\u200f]*+$|{COMMENT.pattern}|\s*+#++(\s++\S\S|\s*+$)"
)
_MOST_NAMED = 20
_MOST_BYTES_TO_ADVISE_ON = 500_000  # a note must not double the time that a large file takes

ANY_SIZE = (100, 100)  # tried for a size that only the user knows, and never shown

# These may leave a doubt for another flag. After a guess such as a size, more would fit anything.
_MAY_NEED_MORE = {"many", "on", "lit_cells", "numbering", "directed"}
_MOST_FLAGS_IN_TURN = 3
_MOST_TRIALS, _LEAST_TRIALS = 40, 2
_TRIAL_BYTES = 4_000_000  # of all trials together, beyond the least

Changes = dict[str, Any]


class Line(NamedTuple):
    number: int
    text: str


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


class Ledger:
    """The account of one file. Without `trials` it is itself part of a trial, and says nothing."""

    def __init__(self, trials: Trials | None = None) -> None:
        self.trials = trials
        self._is_open = trials is not None
        self._lines: Sequence[Line] = ()
        self._used_lines: set[int] = set()
        self._unused: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._suggestions: defaultdict[str, list[Suggestion]] = defaultdict(list)
        self._noted: set[str] = set()

    def enter_lines(self, lines: Sequence[Line]) -> None:
        if self._is_open:
            self._lines = lines

    def use_lines(self, numbers: Iterable[int]) -> None:
        if self._is_open:
            self._used_lines.update(numbers)

    def enter(self, kind: str, names: Iterable[str], *suggestions: Suggestion) -> None:
        """Pieces of a `kind`, such as "columns", and what to suggest if any stays unused."""
        if self._is_open:
            self._unused[kind].update(names)
            self._suggestions[kind] += suggestions

    def use(self, kind: str, names: Iterable[str]) -> None:
        if self._is_open:
            self._unused[kind].subtract(names)

    def close(self) -> None:
        """Name each piece that was not used."""
        left = (line for line in self._lines if line.text and line.number not in self._used_lines)
        if skipped := [line for line in left if not _BLANK_OR_COMMENT.match(line.text)]:
            (first, text), others = skipped[0], [str(number) for number, _ in skipped[1:]]
            also = f", like line{'s' * (len(others) > 1)} {listed(others)}" if others else ""
            self.note(first, f"{quoted(text.strip())} is skipped as a title{also}.")
        for kind in list(self._unused):
            self.settle(kind)
        self._is_open, self._lines, self._used_lines = False, (), set()

    def settle(self, kind: str) -> None:
        """Name the unused pieces of one kind now, as they may explain a refusal that follows."""
        if names := list(map(quoted, +self._unused.pop(kind, Counter()))):
            remark = f"These {kind} are not used: {listed(names)}."
            self.note(None, remark, *self._suggestions[kind])

    def note(self, line: int | None, remark: str, *suggestions: Suggestion) -> None:
        """Tell of a reading that was taken: once a file, however many of its levels it fits."""
        if self.trials is None or remark in self._noted:
            return
        self._noted.add(remark)
        is_small = self.trials.file_size <= _MOST_BYTES_TO_ADVISE_ON
        if is_small and (advice := self.trials.advice(suggestions)):
            remark += f" Give {advice}."
        logging.getLogger("lightslab").warning(f"line {line}: {remark}" if line else remark)

    def advised(self, error: InputError) -> InputError:
        """A refusal, with those of its suggestions that work."""
        if self.trials is None or not isinstance(error, Unclear):
            return error
        advice = self.trials.advice(error.suggestions)
        return InputError(f"{error}; or give {advice}" if advice else str(error))


SILENT = Ledger()


def listed(words: Sequence[str]) -> str:
    more = len(words) - _MOST_NAMED
    return ", ".join(words[:_MOST_NAMED]) + (f" and {more:,} more" if more > 0 else "")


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
