"""MacKay's alist, in which a code's checks are lights and its bits are buttons.

Four lines give the numbers of columns and rows, the most entries of either, and how many each
column and each row has. Then come each column's rows and each row's columns, padded with zeros.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from lightslab.errors import InputError
from lightslab.formats.source import REMARK_LINE, File, refusing_damage


def is_alist(text: str) -> bool:
    """Whether the first four lines agree, as those of a wiring or a matrix would not."""
    lines = REMARK_LINE.sub("", text).strip().splitlines()[:5]
    try:
        sizes, most, *counts = ([int(word) for word in line.split()] for line in lines[:4])
        return len(lines) > 4 and sizes == list(map(len, counts)) and most == list(map(max, counts))
    except ValueError:
        return False


@refusing_damage("alist")
def read_alist(file: File) -> Any:
    from scipy.sparse import coo_array

    numbers = np.array(REMARK_LINE.sub("", file.text).split(), np.int64)
    columns, rows = numbers[:2]
    per_column, per_row, entries = np.split(numbers[4:], [columns, columns + rows])
    entries, count = entries[entries != 0] - 1, per_column.sum()
    if len(per_row) != rows or per_row.sum() != count or len(entries) not in (count, 2 * count):
        raise InputError("the alist's lists do not fit its counts: copy the whole file")
    places = entries[:count], np.repeat(np.arange(columns), per_column)
    matrix = coo_array((np.ones(count), places), (rows, columns))
    if len(entries) > count:  # some programs leave out the rows' lists, which add nothing
        places = np.repeat(np.arange(rows), per_row), entries[count:]
        if (matrix != coo_array((np.ones(count), places), (rows, columns))).nnz:
            raise InputError("the alist's rows and columns list different entries: correct one")
    return matrix
