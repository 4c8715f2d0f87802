"""The compiled step from one table of the trellis to the next."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from lightslab.bits import Indices
from lightslab.runtime.compiled import kernel

Table = NDArray[np.unsignedinteger[Any]]


@kernel(
    "void(u1[::1], u1[:, ::1], i8[:, ::1], i8[:, ::1], u1[::1], u1, i8, i8)",
    "void(u2[::1], u2[:, ::1], i8[:, ::1], i8[:, ::1], u2[::1], u2, i8, i8)",
    "void(u8[::1], u8[:, ::1], i8[:, ::1], i8[:, ::1], u8[::1], u8, i8, i8)",
)
def advance(
    old: Table,
    new: Table,
    rows: Indices,
    cols: Indices,
    costs: Table,
    ceiling: Any,
    first: int,
    end: int,
) -> None:
    """Set `new[i, j]` to the least `old[rows[t, i] + cols[t, j]] + costs[t]`, for first ≤ i < end.

    An index past the end of `old` is skipped. No cost is above the ceiling, and no result will be.
    """
    width = new.shape[1]
    is_run = np.ones(len(cols), np.bool_)
    for count in range(len(cols)):
        for j in range(width):
            is_run[count] &= cols[count, j] == j
    for i in range(first, end):
        row = new[i]
        row[:] = ceiling
        for count in range(len(cols)):
            if rows[count, i] >= len(old):
                continue
            source, cost = old[rows[count, i] :], costs[count]
            headroom = old.dtype.type(ceiling - cost)
            if is_run[count]:  # the usual case, which the compiler turns into vectors
                for j in range(width):
                    row[j] = min(row[j], old.dtype.type(min(source[j], headroom) + cost))
            else:
                for j in range(width):
                    col = np.uint64(cols[count, j])
                    if col < np.uint64(len(source)):
                        row[j] = min(row[j], old.dtype.type(min(source[col], headroom) + cost))
