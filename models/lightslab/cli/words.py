"""The words of a command line: sizes, lists of numbers, offsets and the names of nodes."""

from __future__ import annotations

import re
from collections.abc import Iterable

from lightslab.board import Board
from lightslab.errors import InputError, TooLarge
from lightslab.grid import Offset

MAX_LISTED = 5_000_000
_LIST_FLAGS = ("--start", "--missing", "--broken")
_WORD = re.compile(r"[^\s,;\[\](){}\"']+")
_NUMBER = r"[-+]?[0-9]{1,30}"
_RANGE = re.compile(r"([0-9]{1,30})(?:-|\.\.)([0-9]{1,30})")
_STEPPED = re.compile(r"\[ ?([0-9]{1,30}) ?, ?([0-9]{1,30})\.\.([0-9]{1,30}) ?\]")
# Coordinates such as `(1,2) (2,3)` or `[[1,2]]`, whose parts are not the numbers of cells.
_PAIRS = re.compile(r"\(\d+ ?, ?\d+\)[ ,;]*\(|[\[({] ?[\[(] ?\d+[ ,]+\d")
_SIZE = re.compile(rf"\s*({_NUMBER})\s*(?:[x×X*]\s*({_NUMBER}))?[\s,]*")


def parse_size(text: str) -> tuple[int, int]:
    """`5` or `5x6`, as (rows, cols)."""
    if not (size := _SIZE.fullmatch(text)):
        raise InputError(
            f"the size must be a whole number such as 5, or ROWSxCOLS such as 5x6, "
            f"not {text.strip()!r}"
        )
    return int(size[1]), int(size[2] or size[1])


def parse_numbers(words: str | Iterable[str], what: str = "number") -> list[int]:
    """The numbers in `7 10`, `7,10` or `[7, 10]`, in order.

    `2-5` and `2..5` are ranges, and `[1,3..9]` steps as it does in Haskell.
    """
    text = " ".join((words if isinstance(words, str) else " ".join(words)).split())
    if _PAIRS.search(text):
        raise InputError(
            f"a {what} is one number, not a pair or a row: write a flat list such as [7, 10]"
        )
    numbers: list[int] = []
    for word in _split(_STEPPED.sub(_spelt_out, re.sub(r" ?\.\. ?", "..", text))):
        if re.fullmatch(_NUMBER, word):
            numbers.append(int(word))
        elif ends := _RANGE.fullmatch(word):
            first, last = map(int, ends.groups())
            if first > last:
                raise InputError(f"the range {word} runs backwards: write {last}-{first}")
            numbers.extend(_bounded(range(first, last + 1), word, len(numbers)))
        else:
            raise InputError(f"a {what} must be a whole number or a range like 2-5, not {word!r}")
    return numbers


def _spelt_out(stepped: re.Match[str]) -> str:
    first, second, last = map(int, stepped.groups())
    step = second - first
    if step == 0 or (last - first) * step < 0:
        raise InputError(f"the range {stepped[0]} never reaches {last}: list its numbers")
    numbers = range(first, last + (1 if step > 0 else -1), step)
    return str(list(_bounded(numbers, stepped[0])))


def _bounded(numbers: range, word: str, earlier: int = 0) -> range:
    if numbers[max(0, MAX_LISTED - earlier) :]:  # `len` overflows on a huge range
        raise TooLarge(f"a list may hold {MAX_LISTED:,} numbers: shorten the range {word}")
    return numbers


def parse_cells(board: Board, words: str | Iterable[str], what: str) -> list[int]:
    """Buttons or lights: by number or, on a graph whose nodes have other names, by name."""
    if (names := node_names(board)) is None:
        return parse_numbers(words, what)
    number_of = {name: number for number, name in enumerate(names, 1)}
    cells = []
    for word in [words] if isinstance(words, str) else words:
        for name in [word] if word in number_of else _split(word):
            if name not in number_of:
                known = ", ".join(names[:8]) + (", …" if len(names) > 8 else "")
                raise InputError(f"the graph has no node {name!r}: use {known}")
            cells.append(number_of[name])
    return cells


def with_whole_lists(args: list[str]) -> list[str]:
    """Rejoin a flag's list where the shell split it, or its end would be read as the target."""
    joined: list[str] = []
    for word in args:
        flag, value = ["", "", *joined[-2:]][-2:]
        if joined and joined[-1].partition("=")[0] in _LIST_FLAGS:
            flag, _, value = joined[-1].partition("=")
        if flag not in _LIST_FLAGS or not value or word.startswith("-"):
            joined.append(word)
        elif value.endswith(",") or sum(map(value.count, "[({")) > sum(map(value.count, "])}")):
            joined[-1] += f" {word}"
        elif joined[-2:] == [flag, value] and _split(value) == [value] and _is_cell(word):
            raise InputError(
                f"{word} may or may not belong to {flag}: write {flag} {value},{word} if it does, "
                f"or else {flag}={value} {word}"
            )
        else:
            joined.append(word)
    return joined


def _is_cell(word: str) -> bool:
    """Whether a word may go on a list, unlike `5x6` or a list of its own."""
    return _split(word) == [word] and (word.isdigit() or not _SIZE.fullmatch(word))


def node_names(board: Board) -> list[str] | None:
    """The names of a graph's nodes, unless they are just the cells' numbers."""
    if board.labels is None or board.labels == tuple(range(1, board.light_count + 1)):
        return None
    return [str(label) for label in board.labels]


def parse_neighbourhood(text: str) -> str | list[Offset]:
    """A name, or offsets such as `(0,0) (1,2) (-1,2)`."""
    if not re.search(r"\d", text):
        return text.strip().lower().replace("neighbors", "neighbours")
    words = _split(text)
    if len(words) % 2 or not all(re.fullmatch(_NUMBER, word) for word in words):
        raise InputError(
            f"offsets are (down,right) pairs such as '(0,0) (-1,2)', not {text.strip()!r}"
        )
    return [(int(down), int(right)) for down, right in zip(words[::2], words[1::2], strict=True)]


def _split(words: str | Iterable[str]) -> list[str]:
    return _WORD.findall(words if isinstance(words, str) else " ".join(words))
