"""How things are written down and named in a record. The meaning of these forms never changes."""

from __future__ import annotations

import hashlib
import json
from typing import Any

import numpy as np

from lightslab import Cells, Counts
from lightslab.counts import Pattern

Json = dict[str, Any]


def short_hash(*parts: object) -> str:
    """64 bits of the SHA-256 of JSON values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


def to_hex(pattern: Pattern) -> str:
    """`Cells` as one number, whose bit i − 1 stands for cell i. `Counts` as two digits a cell."""
    if isinstance(pattern, Cells):
        return f"{pattern.to_int():x}"
    return pattern.to_array(pattern.highest).tobytes().hex()


def cells_from_hex(digits: str) -> Cells:
    return Cells.from_int(int(digits, 16))


def pattern_from_hex(digits: str, states: int) -> Pattern:
    if states == 2:
        return cells_from_hex(digits)
    return Counts.from_array(np.frombuffer(bytes.fromhex(digits), np.uint8))
