"""Split a board into parts whose presses can be chosen apart.

Every quiet pattern is a sum of patterns that each lie within one part. So a solution is shortest
when it is shortest on each part, and a button in no part is the same in every solution.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lightslab import bits
from lightslab.algebra import algebra_of, wired_algebra
from lightslab.algebra.cache import per_board
from lightslab.algebra.gf2.elimination import WiredAlgebra
from lightslab.bits import Indices, Words
from lightslab.board import Board, board_of, grid_of, plain_grid_of, wires_of
from lightslab.grid import offsets_of
from lightslab.runtime.deadline import check_deadline
from lightslab.wires import Wires

_TINY_NULLITY = 8
_TINY_BUTTONS = 2048
_MAX_PATTERN_BITS = 1 << 28
_HIGH_RANK = 64  # past this, cutting away the fixed buttons opens no other way to a proof


@dataclass(frozen=True, eq=False)
class Part:
    """A smaller board, and each place where it occurs."""

    board: Board
    nullity: int
    copies: Indices  # a row for each place: which button, from 0, each of its own buttons is there

    @classmethod
    def whole(cls, board: Board) -> Part:
        return cls(board, board.nullity, np.arange(board.button_count)[None])

    @property
    def rank(self) -> int:
        return len(self.board.buttons) - self.nullity

    @property
    def is_tiny(self) -> bool:
        """Whether trying every solution is quicker than any cleverness."""
        return self.nullity <= _TINY_NULLITY and self.board.button_count <= _TINY_BUTTONS

    @cached_property
    def quiet(self) -> Words:
        """All 2^k quiet patterns of a tiny part."""
        patterns = np.zeros((1, bits.words_for(self.board.button_count)), np.uint64)
        # Not through `algebra_of`, where a crowd of parts would push out the whole board.
        for pattern in wired_algebra(self.board).quiet_patterns():
            patterns = np.concatenate([patterns, patterns ^ pattern])
        return patterns


@per_board
def parts_of(board: Board) -> list[Part] | None:
    """The different parts, or None if the board is best left whole."""
    algebra = algebra_of(board)
    return _split(board, algebra) if isinstance(algebra, WiredAlgebra) else None


def _split(board: Board, algebra: WiredAlgebra) -> list[Part] | None:
    whole = Part.whole(board)
    pieces = _cut(whole, algebra, _by_wires(wires_of(board)))
    parts: list[Part] = []
    for piece in pieces:
        size = piece.nullity * piece.board.button_count
        if piece.is_tiny or size > _MAX_PATTERN_BITS or plain_grid_of(piece.board):
            parts.append(piece)
        else:
            own = algebra if piece is whole else wired_algebra(piece.board)
            parts += _cut(piece, own, _by_patterns(own, piece.board.button_count))
    return None if parts == [whole] else _merged(parts)


def _cut(piece: Part, algebra: WiredAlgebra, labels: Indices) -> list[Part]:
    """A part for each label that has a free button. Labels are below the number of buttons."""
    board = piece.board
    nullities = np.bincount(labels[algebra.free.to_flags(len(labels))], minlength=len(labels))
    members = np.flatnonzero(nullities[labels])
    is_one_part = np.count_nonzero(nullities) == 1
    gains_nothing = len(members) == len(board.buttons) or len(members) - piece.nullity > _HIGH_RANK
    if is_one_part and gains_nothing:
        return [piece]
    members = members[np.argsort(labels[members], kind="stable")]
    label_starts = np.flatnonzero(np.diff(labels[members], prepend=-1))
    groups = np.split(members, label_starts)[1:]
    return _merged(
        Part(smaller, int(nullities[labels[group[0]]]), piece.copies[:, group])
        for group, smaller in zip(groups, _boards_of(board, groups), strict=True)
    )


def _merged(parts: Iterable[Part]) -> list[Part]:
    alike: dict[Board, list[Part]] = {}
    for part in parts:
        alike.setdefault(part.board, []).append(part)
    return [
        Part(board, same[0].nullity, np.concatenate([part.copies for part in same]))
        for board, same in alike.items()
    ]


def _boards_of(board: Board, groups: list[Indices]) -> Iterator[Board]:
    """For each group of buttons, a board of just those and the lights they toggle."""
    wires, grid = wires_of(board), grid_of(board)
    starts = wires.starts()
    classic = grid and not grid.wrap and grid.offsets == offsets_of("plus", grid.rows, grid.cols)
    for group in groups:
        check_deadline()
        degrees = starts[group + 1] - starts[group]
        buttons = np.repeat(np.arange(len(group)), degrees)
        own_starts = np.cumsum(degrees) - degrees
        place_in_button = np.arange(len(buttons)) - own_starts[buttons]
        wires_on_board = starts[group][buttons] + place_in_button
        used, lights = np.unique(wires.lights[wires_on_board], return_inverse=True)
        if grid and classic and len(used) == len(group):
            rows, cols = (int(np.ptp(line)) + 1 for line in np.divmod(group, grid.cols))
            if rows * cols == len(group):  # a plain grid again, which has faster methods
                yield Board.grid(rows, cols)
                continue
        yield board_of(Wires(len(group), max(1, len(used)), buttons, lights))


def _by_wires(wires: Wires) -> Indices:
    """For each button, a label that it shares with those it is joined to through lights.

    Each round points the higher of two joined labels at the lower, and follows the pointers.
    """
    one_button = np.zeros(wires.light_count, np.int64)
    one_button[wires.lights] = wires.buttons
    labels = np.arange(wires.button_count)
    left, right = wires.buttons, one_button[wires.lights]
    while (apart := left != right).any():
        left, right = left[apart], right[apart]
        np.minimum.at(labels, np.maximum(left, right), np.minimum(left, right))
        while not np.array_equal(further := labels[labels], labels):
            check_deadline()
            labels = further
        left, right = labels[left], labels[right]
    return labels


def _by_patterns(algebra: WiredAlgebra, button_count: int) -> Indices:
    """Labels that join the buttons of overlapping quiet patterns; other buttons stand alone.

    Each pattern has one free button, and for such a basis no finer split exists.
    """
    first_pattern = np.zeros(button_count, np.int64)  # of each button that is in one
    joined_to = list(range(algebra.nullity))
    groups: dict[int, int] = {}  # the buttons of each group, under its latest pattern
    covered = 0
    for index, words in enumerate(algebra.quiet_patterns()):
        check_deadline()
        group = pattern = bits.to_int(words)
        shared = pattern & covered
        first_pattern[_flags(pattern ^ shared, button_count)] = index
        covered |= pattern
        while shared:  # swallow each earlier group that the pattern overlaps
            other = int(first_pattern[shared.bit_length() - 1])
            while other not in groups:
                joined_to[other], other = index, joined_to[other]
            joined_to[other] = index
            group |= groups[other]
            shared &= ~groups.pop(other)
        groups[index] = group
    labels = np.arange(button_count)
    for group in groups.values():
        check_deadline()
        labels[_flags(group, button_count)] = group.bit_length() - 1
    return labels


def _flags(mask: int, size: int) -> bits.Flags:
    return bits.unpack(bits.from_int(mask, size), size)
