"""The compiled inner loop of the four-class split: score pairs of entries by XOR and popcount."""

from __future__ import annotations

from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils

from lightslab.bits import Indices, Words
from lightslab.runtime.compiled import inline, kernel
from lightslab.runtime.vectors import LANES, Lanes, intrinsic, lowest_bit, popcount

# The digit sums of the first and the second class's patterns; a base, with which a pair's pattern
# marks its pressed signatures; the weight of those in each word; and the score if none is pressed.
Patterns = tuple[Words, Words, Words, Indices, int]
# Room for the best pairs, and how far below their score the one to beat is kept.
Room = tuple[Indices, int]

_SHARED = "Tuple((u8[:, :, ::1], u8[:, :, ::1], u8[::1], i8[::1], i8)), Tuple((i8[:, ::1], i8)), i8"


@intrinsic
def _lanes_closer(_: Any, rows: Any, start: Any, group: Any, ends: Any, limit: Any) -> Any:
    """A bit for each lane of `group` whose weighted distance from a row is below `limit`.

    The row begins at `rows[start]`. Its words come in planes that stop at `ends`, and each plane
    weighs twice as much as the next. With an entry to a lane, no sum crosses the lanes.
    """

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        lanes = Lanes(context, builder, group)
        planes = context.make_array(ends)(context, builder, args[3])
        zero, one = args[1].type(0), args[1].type(1)
        distance = cgutils.alloca_once_value(builder, lanes.type(None))
        begin = cgutils.alloca_once_value(builder, zero)
        with cgutils.for_range(builder, planes.nitems) as plane:
            end = builder.load(builder.gep(planes.data, [plane.index]))
            builder.store(builder.add(builder.load(distance), builder.load(distance)), distance)
            with cgutils.for_range_slice(builder, builder.load(begin), end, one) as (word, _):
                own = lanes.load_repeated(args[0], builder.add(args[1], word))
                differing = lanes.call("ctpop", builder.xor(own, lanes.load(args[2], word)))
                builder.store(builder.add(builder.load(distance), differing), distance)
            builder.store(end, begin)
        return lanes.greater(lanes.repeat(args[4]), builder.load(distance))

    return types.int64(rows, types.int64, group, ends, types.int64), emit


@inline
def _xor_entry(row: Words, sums: Words, index: int) -> None:
    """XOR in the first words of an entry's pattern. `sums[i, d]` is that of hex digit i being d."""
    for digit in range(len(sums)):
        words = sums[digit, index >> 4 * digit & 15]
        for i in range(len(row)):
            row[i] ^= words[i]


@inline
def _copy(row: Words, source: Words) -> None:
    for i in range(len(row)):
        row[i] = source[i]


@inline
def _scored(
    pair: tuple[int, int], patterns: Patterns, scratch: Words, room: Room, best: int, count: int
) -> tuple[int, int]:
    """Score a pair of entries exactly. Gives the score to beat, and the number of pairs found."""
    first_sums, second_sums, base, scales, score = patterns
    found, slack = room
    _copy(scratch, base)
    _xor_entry(scratch, first_sums, pair[0])
    _xor_entry(scratch, second_sums, pair[1])
    for i in range(len(scratch)):
        score -= 2 * scales[i] * popcount(scratch[i])
    if score > best:
        if score - slack != best:  # it is no tie, so the list begins afresh
            best, count = score - slack, 0
        if count < len(found):
            found[count, 0], found[count, 1] = pair
        count += 1
    return best, count


@kernel(f"({_SHARED}, i8[::1], i8[::1])")
def best_listed(
    patterns: Patterns, room: Room, best: int, firsts: Indices, seconds: Indices
) -> tuple[int, int]:
    """The best pairs above `best`, of each first entry with the second in the same position.

    Returns the new score to beat, and the number of pairs that have the highest score.
    """
    scratch, found_count = np.empty(len(patterns[2]), np.uint64), 0
    for pair in range(len(firsts)):
        entries = firsts[pair], seconds[pair]
        best, found_count = _scored(entries, patterns, scratch, room, best, found_count)
    return best, found_count


@kernel(f"({_SHARED}, i8[::1], i8[::1], i8[::1], i8[::1], i8[::1], u8[::1], UniTuple(i8, 4))")
def best_pair(
    patterns: Patterns,
    room: Room,
    best: int,
    first_indices: Indices,
    first_scores: Indices,
    second_indices: Indices,
    second_scores: Indices,
    ends: Indices,
    group: Words,
    terms: tuple[int, int, int, int],
) -> tuple[int, int]:
    """As `best_listed`, for all the pairs that could be a solution's two best classes.

    Both lists are sorted, best first. A pattern's words before `ends[-1]` are the third class.
    `group` is scratch space.
    """
    first_sums, second_sums, base, _, _ = patterns
    third_total, third_top, fourth_top, lead = terms
    width = ends[-1]
    rows = np.empty(len(first_indices) * width, np.uint64)
    scratch = np.empty(len(base), np.uint64)
    short = scratch[:width]
    packed = 0
    found_count = 0
    for begin in range(0, len(second_indices), LANES):
        count = min(LANES, len(second_indices) - begin)
        highest, lowest = second_scores[begin], second_scores[begin + count - 1]
        without_third = highest + min(highest, fourth_top)
        for lane in range(count):
            _copy(short, base)
            _xor_entry(short, second_sums, second_indices[begin + lane])
            for i in range(width):
                group[i * LANES + lane] = short[i]

        for first in range(len(first_indices)):
            score = first_scores[first]
            third_floor = best - score - without_third
            if score < lowest + lead or third_floor >= min(highest, third_top):
                break
            if first == packed:
                row = rows[first * width : (first + 1) * width]
                row[:] = 0
                _xor_entry(row, first_sums, first_indices[first])
                packed += 1
            # The third class scores third_total - 2 · distance, which must exceed its floor.
            limit = (third_total - third_floor + 1) >> 1
            passing = _lanes_closer(rows, first * width, group, ends, limit) & (1 << count) - 1
            while passing:
                second = begin + lowest_bit(passing)
                passing &= passing - 1
                pair = first_indices[first], second_indices[second]
                best, found_count = _scored(pair, patterns, scratch, room, best, found_count)
    return best, found_count
