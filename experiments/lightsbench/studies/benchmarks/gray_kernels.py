"""The baseline for the minimum: a compiled Gray-code walk over all solutions, on one thread."""

from __future__ import annotations

from lightslab.bits import Words
from lightslab.runtime.compiled import kernel
from lightslab.runtime.vectors import lowest_bit, popcount


@kernel("i8(u8[::1], u8[:, ::1], i8, i8)")
def gray_walk(presses: Words, patterns: Words, first: int, end: int) -> int:
    """Take the steps first..end - 1 on `presses`, and return the fewest presses passed."""
    fewest = 64 * len(presses)
    for step in range(first, end):
        pattern = patterns[lowest_bit(step)]
        count = 0
        for i in range(len(presses)):
            presses[i] ^= pattern[i]
            count += popcount(presses[i])
        fewest = min(fewest, count)
    return fewest
