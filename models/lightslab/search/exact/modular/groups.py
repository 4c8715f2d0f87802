"""A board's quiet patterns, in groups that share no button and so can be searched apart."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from lightslab.algebra import algebra_of
from lightslab.algebra.cache import per_board
from lightslab.algebra.modular.system import prime_powers, reduced
from lightslab.bits import Indices
from lightslab.board import Board
from lightslab.counts import Digits
from lightslab.runtime.deadline import check_deadline

MAX_ENTRIES = 1 << 26  # patterns × buttons
MAX_ENTRIES_OF_FEW = 1 << 28  # of at most `_FEW` patterns, which are likelier to give a proof
_FEW = 32


@dataclass(frozen=True, eq=False)
class Group:
    buttons: Indices  # those that the patterns press, counted from 0
    patterns: Digits  # a row for each, on those buttons only
    orders: tuple[int, ...]


def all_patterns_fit(board: Board) -> bool:
    """Whether `groups_of` has every quiet pattern, as a proof or a bound needs."""
    most = MAX_ENTRIES_OF_FEW if board.nullity <= _FEW else MAX_ENTRIES
    return board.nullity * board.button_count <= most


@per_board(latest=4)
def groups_of(board: Board) -> list[Group]:
    """Of all the quiet patterns if they fit, and else of the first few."""
    count = None if all_patterns_fit(board) else MAX_ENTRIES // board.button_count
    patterns, orders = _by_prime_powers(*algebra_of(board).generators(count), board.states)
    # A group goes by the number of its latest pattern, counted from 1.
    group_of_button = np.zeros(board.button_count, np.int32)
    members: dict[int, tuple[list[int], Indices]] = {}  # each group's patterns and buttons
    for index, pattern in enumerate(patterns):
        check_deadline()
        pressed = np.flatnonzero(pattern)
        owners = group_of_button[pressed]
        overlapped = np.flatnonzero(np.bincount(owners)).tolist()
        met = [members.pop(group) for group in overlapped if group]
        rows = [index, *(row for earlier, _ in met for row in earlier)]
        buttons = np.concatenate([pressed[owners == 0], *(earlier for _, earlier in met)])
        members[index + 1], group_of_button[buttons] = (rows, buttons), index + 1

    groups = []
    for rows, buttons in members.values():
        check_deadline()
        rows.sort(key=lambda row: (-orders[row], row))
        own = np.array([patterns[row][buttons] for row in rows])
        groups.append(Group(buttons, own, tuple(orders[row] for row in rows)))
    return groups


def _by_prime_powers(
    patterns: Digits, orders: list[int], states: int
) -> tuple[list[Digits], list[int]]:
    """Split a pattern of order 6 into one of order 2 and one of order 3, which may not overlap."""
    split, powers = [], []
    for pattern, order in zip(patterns, orders, strict=True):
        check_deadline()
        for _, power in prime_powers(order):
            times = np.uint16(order // power)
            split.append(pattern if times == 1 else reduced(times * pattern, states))
            powers.append(power)
    return split, powers
