"""A matrix in the Matrix Market format."""

from __future__ import annotations

import io
from typing import Any

from scipy.io import mminfo, mmread

from lightslab.formats.source import File, refusing_damage
from lightslab.wires import check_wire_count


def read_mtx(file: File) -> Any:
    data = "\n".join([*file.text.strip().splitlines(), ""]).encode()
    with refusing_damage("Matrix Market"):
        check_wire_count(max(mminfo(io.BytesIO(data))[:3]))
        return mmread(io.BytesIO(data))
