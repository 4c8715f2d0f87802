"""Sizes and lists of numbers, as people type them."""

from __future__ import annotations

import re
from collections.abc import Iterable

from lightslab.errors import InputError, TooLarge, quoted

MAX_LISTED = 5_000_000
NUMBER = re.compile(r"[-+]?[0-9]{1,30}")
SIZE = re.compile(rf"\s*({NUMBER.pattern})\s*(?:[x×X*]\s*({NUMBER.pattern}))?[\s,]*")
_WORD = re.compile(r"[^\s,;\[\](){}\"']+")
_RANGE = re.compile(r"([0-9]{1,30})(?:-|\.\.)([0-9]{1,30})")
_STEPPED = re.compile(r"\[ ?([0-9]{1,30}) ?, ?([0-9]{1,30})\.\.([0-9]{1,30}) ?\]")
_INNERMOST = re.compile(r"[\[({]([^\[\](){}]*+)[\])}]")
# Coordinates such as `(1,2) (2,3)` or `[[1,2]]`, whose parts are not the numbers of cells.
_PAIRS = re.compile(r"\(\d+ ?, ?\d+\)[ ,;]*\(|[\[({] ?[\[(] ?\d+[ ,]+\d")


def parse_size(text: str) -> tuple[int, int]:
    """`5` or `5x6`, as (rows, cols)."""
    if not (size := SIZE.fullmatch(text)):
        raise InputError(
            f"the size must be a whole number such as 5, or ROWSxCOLS such as 5x6, "
            f"not {text.strip()!r}"
        )
    return int(size[1]), int(size[2] or size[1])


def parse_numbers(
    words: str | Iterable[str], what: str = "number", pairs_hint: str = ""
) -> list[int]:
    """The numbers in `7 10`, `7,10` or `[7, 10]`, in order.

    `2-5` and `2..5` are ranges, and `[1,3..9]` steps as it does in Haskell.
    """
    text = " ".join((words if isinstance(words, str) else " ".join(words)).split())
    if _PAIRS.search(text):
        raise InputError(
            f"a {what} is one number, not a pair or a row: write a flat list such as [7, 10]"
            + pairs_hint
        )
    numbers: list[int] = []
    for word in split_words(_STEPPED.sub(_spelt_out, re.sub(r" ?\.\. ?", "..", text))):
        if NUMBER.fullmatch(word):
            numbers.append(int(word))
        elif ends := _RANGE.fullmatch(word):
            first, last = map(int, ends.groups())
            if first > last:
                raise InputError(f"the range {word} runs backwards: write {last}-{first}")
            numbers.extend(_bounded(range(first, last + 1), word, len(numbers)))
        else:
            raise InputError(
                f"a {what} must be a whole number or a range like 2-5, not {quoted(word)}"
            )
    return numbers


def parse_pairs(words: str | Iterable[str], what: str) -> list[int]:
    """The numbers in `(1,2) (2,3)`, `[[1, 2], [2, 3]]` or `1,2 2,3`, in order."""
    text = words if isinstance(words, str) else " ".join(words)
    for inside in _INNERMOST.findall(text):
        if len(split_words(inside)) not in (0, 2):
            raise InputError(f"a {what} is a (row,column) pair such as (1,2), not ({inside})")
    numbers = split_words(text)
    if wrong := [word for word in numbers if not NUMBER.fullmatch(word)]:
        raise InputError(
            f"a {what} is a pair of whole numbers such as (1,2), not {quoted(wrong[0])}"
        )
    return list(map(int, numbers))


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


def split_words(words: str | Iterable[str]) -> list[str]:
    """What lies between spaces, commas, semicolons, brackets and quotes."""
    return _WORD.findall(words if isinstance(words, str) else " ".join(words))
