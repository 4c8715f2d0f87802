"""Sparse matrices, in the formats Matrix Market and alist."""

from __future__ import annotations

import io
import re
from typing import Any

import numpy as np

from lightslab.errors import InputError, quoted
from lightslab.formats.source import REMARK_LINE, File, refusing_damage
from lightslab.wires import check_wire_count

_PLACE = re.compile(r"\s*+\+?\d++\s++\+?\d++(?![.eE])")


@refusing_damage("Matrix Market")
def read_mtx(file: File) -> Any:
    """SciPy pads a short file, cuts 1.5 to 1 and skips what ends a line, so we look first."""
    from scipy.io import mminfo, mmread  # slow to load, and `is_alist` is asked of other files

    lines = file.text.strip().splitlines()
    data = "\n".join([*lines, ""]).encode()
    rows, columns, count, layout, field, symmetry = mminfo(io.BytesIO(data))
    file.ledger.enter("words of line 1", lines[0].split()[5:])
    check_wire_count(max(rows, columns, count))
    if layout == "array" and symmetry != "general":
        count = rows * (rows - 1) // 2 + (0 if symmetry == "skew-symmetric" else rows)
    width = 2 * (layout == "coordinate") + {"pattern": 0, "complex": 2}.get(field, 1)
    sizes, *body = (line for line in lines if line.strip() and not line.lstrip().startswith("%"))
    entries = np.loadtxt(body, comments="%", ndmin=2) if body else np.empty((0, width))
    if entries.shape != (count, width):
        found = f"{len(entries):,} lines of {entries.shape[1]}"
        raise InputError(
            f"the sizes {sizes.strip()} promise {count:,} entries of {width} numbers, but there "
            f"are {found}: copy the whole file"
        )
    if "integer" in field and (fractions := entries[entries % 1 != 0]).size:
        raise InputError(f"the matrix is declared as integer, but has {fractions[0]:g}: correct it")
    for line in (line for line in body if layout == "coordinate" and not _PLACE.match(line)):
        raise InputError(f"{quoted(line)} must begin with a row and a column: write only digits")
    if layout == "coordinate" and symmetry != "general":
        down, across = entries[entries[:, 0] != entries[:, 1], :2].T
        if np.isin(down * columns + across, across * columns + down).any():
            raise InputError(f"this {symmetry} matrix lists both triangles: declare it general")
    # As an integer, 1e1 would be read as 1.
    return mmread(io.BytesIO(re.sub(rb"(?i)\A(.*?)\S*integer", rb"\1real", data)))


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
    """MacKay's alist, in which a code's checks are lights and its bits are buttons.

    Four lines give the numbers of columns and rows, the most entries of either, and how many each
    column and each row has. Then come each column's rows and each row's columns, padded with zeros.
    """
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
