"""`Equations`: a system of XOR equations, as flat arrays."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from lightslab import bits
from lightslab.bits import Flags, Indices, Words

_CHUNK_BITS = 1 << 24


@dataclass(frozen=True, eq=False)
class Equations:
    """Equation i says that the XOR of `variables[starts[i]:starts[i + 1]]` is `odd[i]`.

    Variables are numbered from 1, and ascend within an equation. An equation may have none:
    it is then true if it is even, and a contradiction if it is odd.
    """

    starts: Indices
    variables: Indices
    odd: Flags

    @classmethod
    def from_terms(cls, owners: Indices, variables: Indices, odd: Flags) -> Equations:
        """From terms in any order: `variables[t]` occurs in the equation `owners[t]`."""
        shift = int(variables.max(initial=0)).bit_length()
        terms = np.sort(owners << shift | variables)
        starts = np.concatenate([[0], np.cumsum(np.bincount(owners, minlength=len(odd)))])
        return cls(starts, terms & (1 << shift) - 1, odd)

    @classmethod
    def from_forms(cls, forms: Words) -> Equations:
        """Each form is false. A form is an XOR: bit v stands for variable v, bit 0 for "true"."""
        width = 64 * forms.shape[1]
        step = max(1, _CHUNK_BITS // width)
        terms = [
            np.flatnonzero(bits.unpack(forms[begin : begin + step], width)) + begin * width
            for begin in range(0, len(forms), step)
        ]
        owners, variables = np.divmod(np.concatenate([np.empty(0, np.int64), *terms]), width)
        odd = (forms[:, 0] & 1).astype(np.bool_)
        return cls.from_terms(owners[variables > 0], variables[variables > 0], odd)

    @classmethod
    def none(cls) -> Equations:
        return cls.fixing(np.empty(0, np.int64), False)

    @classmethod
    def fixing(cls, variables: Indices, value: bool) -> Equations:
        """Each of these variables has this value."""
        return cls(np.arange(len(variables) + 1), variables, np.full(len(variables), value))

    @property
    def lengths(self) -> Indices:
        return np.diff(self.starts)

    @property
    def owners(self) -> Indices:
        """For each term, the index of its equation."""
        return np.repeat(np.arange(len(self)), self.lengths)

    def __len__(self) -> int:
        return len(self.odd)

    def __iter__(self) -> Iterator[tuple[list[int], bool]]:
        """The variables and parity of each equation that says anything."""
        for (begin, end), odd in zip(
            pairwise(self.starts.tolist()), self.odd.tolist(), strict=True
        ):
            if begin < end or odd:
                yield self.variables[begin:end].tolist(), odd

    def __add__(self, other: Equations) -> Equations:
        return Equations(
            np.concatenate([self.starts, other.starts[1:] + self.starts[-1]]),
            np.concatenate([self.variables, other.variables]),
            np.concatenate([self.odd, other.odd]),
        )
