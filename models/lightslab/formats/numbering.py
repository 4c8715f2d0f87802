"""`Numbering`: how the user writes cells, going in and coming out."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from lightslab.errors import InputError

NUMBERINGS = ("1", "0", "columns", "pairs", "pairs0")

Extent = int | tuple[int, int]  # (rows, cols), or the number of cells where they form no rectangle
Written = int | tuple[int, int]


@dataclass(frozen=True)
class Numbering:
    """Inside the package, cells count from 1, row by row.

    On 2 × 3, our cell 2 is written 1 under "0", 3 under "columns" (as in MATLAB), (1, 2) under
    "pairs" and (0, 1) under "pairs0".
    """

    name: str = "1"

    def __post_init__(self) -> None:
        if self.name not in NUMBERINGS:
            raise InputError(f"unknown numbering {self.name!r}: use {', '.join(NUMBERINGS)}")

    def __str__(self) -> str:
        return self.name

    @property
    def uses_pairs(self) -> bool:
        return self.name.startswith("pairs")

    @property
    def first(self) -> int:
        """The number of the first cell or, in pairs, of the first row and column."""
        return 0 if self.name.endswith("0") else 1

    def cells(self, numbers: Iterable[int], extent: Extent, what: str = "cell") -> list[int]:
        """Our numbers for the user's, in the same order. Pairs come flat: row, column, row…"""
        rows, cols = self._shape(extent)
        if not self.uses_pairs:
            indices = self._indices(numbers, rows * cols, what)
            if self.name == "columns":
                return [index % rows * cols + index // rows + 1 for index in indices]
            return [index + 1 for index in indices]
        numbers = list(numbers)
        if len(numbers) % 2:
            raise InputError(
                f"with --numbering {self.name}, a {what} is a pair such as (1,2): "
                f"give {numbers[-1]} its column"
            )
        downs = self._indices(numbers[0::2], rows, "row")
        rights = self._indices(numbers[1::2], cols, "column")
        return [down * cols + right + 1 for down, right in zip(downs, rights, strict=True)]

    def written(self, cells: Iterable[int], extent: Extent) -> list[Written]:
        """The user's numbers or pairs for our cells, ascending. Repeats are kept."""
        rows, cols = self._shape(extent)
        first = self.first
        places = (divmod(cell - 1, cols) for cell in sorted(cells))
        if self.uses_pairs:
            return [(down + first, right + first) for down, right in places]
        if self.name == "columns":
            return [*sorted(right * rows + down + 1 for down, right in places)]
        return [down * cols + right + first for down, right in places]

    def _shape(self, extent: Extent) -> tuple[int, int]:
        if not isinstance(extent, int):
            return extent
        if self.name not in ("1", "0"):
            raise InputError(
                f"--numbering {self.name} needs rows and columns, and this board has none: "
                "use --numbering 1 or 0"
            )
        return 1, extent

    def _indices(self, numbers: Iterable[int], count: int, what: str) -> list[int]:
        first = self.first
        indices = [number - first for number in numbers]
        for index in indices:
            if not 0 <= index < count:
                raise InputError(
                    f"{what} {index + first} is out of range: use {first} to {count + first - 1}"
                )
        return indices
