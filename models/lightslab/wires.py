"""`Wires`: the matrix of a board, as the list of its nonzero entries."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from lightslab.bits import Flags, Indices
from lightslab.errors import TooLarge

MAX_WIRES = 50_000_000


@dataclass(frozen=True, eq=False)
class Wires:
    """Wire i joins `buttons[i]` to `lights[i]`, both counted from 0.

    No wire occurs twice, and they are sorted by button and then by light.
    """

    button_count: int
    light_count: int
    buttons: Indices
    lights: Indices

    @classmethod
    def joining(
        cls, button_count: int, light_count: int, buttons: Indices, lights: Indices
    ) -> Wires:
        """From pairs in any order; a pair given twice counts once."""
        keys = np.sort(buttons * light_count + lights)
        keys = keys[np.diff(keys, prepend=-1) != 0]
        return cls(button_count, light_count, *np.divmod(keys, light_count))

    def starts(self) -> Indices:
        """Button b has the wires from `starts[b]` up to `starts[b + 1]`."""
        counts = np.bincount(self.buttons, minlength=self.button_count)
        return np.concatenate([[0], np.cumsum(counts)])

    def lights_by_button(self) -> list[list[int]]:
        lights = self.lights.tolist()
        return [lights[begin:end] for begin, end in pairwise(self.starts().tolist())]

    def toggled(self, pressed: Flags) -> Flags:
        """The lights that an odd number of the pressed buttons toggle: A x."""
        return _odd(self.lights[pressed[self.buttons]], self.light_count)

    def toggling_oddly(self, chosen: Flags) -> Flags:
        """The buttons that toggle an odd number of the chosen lights: Aᵀ w."""
        return _odd(self.buttons[chosen[self.lights]], self.button_count)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Wires)
            and (self.button_count, self.light_count) == (other.button_count, other.light_count)
            and np.array_equal(self.buttons, other.buttons)
            and np.array_equal(self.lights, other.lights)
        )

    def __hash__(self) -> int:
        return hash((self.buttons.tobytes(), self.lights.tobytes()))


def check_wire_count(count: int) -> None:
    if count > MAX_WIRES:
        raise TooLarge(
            f"a board that is not a plain grid may have at most {MAX_WIRES:,} wires "
            f"(a button and a light it toggles), not {count:,}: use a smaller board"
        )


def _odd(indices: Indices, size: int) -> Flags:
    return (np.bincount(indices, minlength=size) & 1).astype(np.bool_)
