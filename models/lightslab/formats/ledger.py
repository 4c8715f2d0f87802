"""The invariant of all readers: no piece of a file is dropped unsaid.

Whatever takes a file apart enters the pieces: lines, columns, keys, attributes and sheets. A reader
marks those that it uses, or knows as the format's own structure. `close` names all the others, so
a reader that overlooks something causes a note, and not another puzzle. Within a piece that is
used, each character becomes a cell or a separator, or is refused.
"""

from __future__ import annotations

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from lightslab.errors import InputError, quoted
from lightslab.formats.suggestions import Suggestion, Trials, Unclear

QUOTES = "\"'`“”„‘’«»"
COMMENT = re.compile(r"\s*+(//(?!/*+$)|%\s|```|<!--|\W?sep=.\W*+$|#\s++[^\s/|]{2,}+[/|])")
_BLANK_OR_COMMENT = re.compile(
    rf"[\s|;,:/\[\](){QUOTES}\u200b-\u200f]*+$|{COMMENT.pattern}|\s*+#++(\s++\S\S|\s*+$)"
)
_MOST_NAMED = 20
_MOST_BYTES_TO_ADVISE_ON = 500_000  # a note must not double the time that a large file takes


class Ledger:
    """The account of one file. Without `trials` it is itself part of a trial, and says nothing."""

    def __init__(self, trials: Trials | None = None) -> None:
        self.trials = trials
        self._is_open = trials is not None
        self._lines: Sequence[tuple[int, str]] = ()
        self._used_lines: set[int] = set()
        self._unused: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._suggestions: defaultdict[str, list[Suggestion]] = defaultdict(list)
        self._noted: set[str] = set()

    def enter_lines(self, lines: Sequence[tuple[int, str]]) -> None:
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
        left = (line for line in self._lines if line[1] and line[0] not in self._used_lines)
        if skipped := [line for line in left if not _BLANK_OR_COMMENT.match(line[1])]:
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
