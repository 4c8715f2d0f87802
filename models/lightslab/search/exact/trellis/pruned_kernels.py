"""The compiled passes of the pruned trellis, in exact integers.

An entry's *value* is its cost so far, plus the LP dual's bound on what is still to come. No answer
through the entry costs less, and after the last turn it is the cost itself.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from lightslab.bits import Indices
from lightslab.counts import Digits
from lightslab.runtime.compiled import inline, kernel

Links = NDArray[np.int32]
Layout = tuple[Indices, Indices, Indices, Indices, Indices]  # `KeyLayout.arrays`
Outlook = tuple[Indices, Indices]  # `ahead` and `press_costs`: see `look_ahead`
Tables = tuple[Indices, Indices, Indices, Links, Links]  # see `extend`

# The columns of a `KeyLayout`: of its turns, of a field, and then of its wires and its terms.
BUTTON, FIRST_WIRE, FIRST_TERM, UNTOUCHED = range(4)
READ, WRITE, MASK = range(3)
FOLLOWING, WIRE = range(3, 5)
WEIGHT, OFFSET, SPAN, HAS_FLOOR, HAS_CAP = range(3, 8)

NEVER = 1 << 62  # the price of what cannot be had
_TOO_DEAR = NEVER // 2  # all the prices together move no sum this far
_ALL_FIELDS = (1 << 63) - 1
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)  # for Fibonacci hashing
_LAYOUT = "Tuple((i8[:, ::1], i8[:, ::1], i8[:, ::1], i8[::1], i8[:, ::1]))"
_OUTLOOK = "UniTuple(i8[:, ::1], 2)"
_TABLES = "Tuple((i8[::1], i8[::1], i8[::1], i4[::1], i4[:, ::1]))"


@kernel(f"i8({_LAYOUT}, {_OUTLOOK}, u1[::1], i8[::1], i8[:, ::1])")
def look_ahead(
    layout: Layout, outlook: Outlook, changes: Digits, costs: Indices, prices: Indices
) -> int:
    """The bound of these prices, which is the value of the start. Fills the outlook.

    `ahead[w, moved]` is the least price at which wire w and those that follow it put their light
    right. `press_costs[turn, t]` is the cost of t presses, less the least rest of the button.
    """
    (turns, wires, moves, first_wires, _), (ahead, press_costs) = layout, outlook
    states, bound = moves.shape[1], 0
    for light in range(len(changes)):
        for moved in range(states):
            ahead[len(wires) + light, moved] = 0 if moved == changes[light] else NEVER
    for turn in range(len(turns) - 2, -1, -1):
        first, end = turns[turn, FIRST_WIRE], turns[turn + 1, FIRST_WIRE]
        for wire in range(first, end):
            following, own = wires[wire, FOLLOWING], wires[wire, WIRE]
            for moved in range(states):
                least = ahead[following, moved]
                for presses in range(1, states):
                    later = moved + moves[wire, presses]
                    later -= states if later >= states else 0
                    least = min(least, ahead[following, later] + prices[own, presses - 1])
                ahead[wire, moved] = least
        cost, least_rest = costs[turns[turn, BUTTON]], 0
        for presses in range(1, states):
            rest = presses * cost
            for wire in range(first, end):
                rest -= prices[wires[wire, WIRE], presses - 1]
            least_rest = min(least_rest, rest)
        for presses in range(states):
            press_costs[turn, presses] = presses * cost - least_rest
        bound += least_rest
    for wire in first_wires:
        if ahead[wire, 0] >= _TOO_DEAR:
            return NEVER
        bound += ahead[wire, 0]
    return bound


@inline
def _slot_of(key: int, slots: Links, slot_bits: int, keys: Indices) -> np.uint64:
    """The slot of the entry with this key, or the empty one that is to get it."""
    slot = np.uint64(key) * _GOLDEN >> np.uint64(64 - slot_bits)
    while slots[slot] != 0 and keys[np.uint64(slots[slot])] != key:
        slot = (slot + np.uint64(1)) & np.uint64((1 << slot_bits) - 1)
    return slot


@kernel(f"UniTuple(i8, 2)({_LAYOUT}, {_OUTLOOK}, {_TABLES}, i8, i8, i8)")
def extend(
    layout: Layout, outlook: Outlook, tables: Tables, ceiling: int, turn: int, pause_at: int
) -> tuple[int, int]:
    """Make the tables from this turn on, of the entries whose value is at most the ceiling.

    The table before a turn is the entries from `starts[turn]` to the next. `targets[entry, t]` is
    where t presses lead, or -1, and `parents[entry]` is where the cheapest way to it comes from.

    Stops at the end, at an empty table, past `pause_at` entries, or when the arrays may be too
    short. Returns the turn that is next, and the least value that was dropped.
    """
    (turns, wires, moves, _, terms), (ahead, press_costs) = layout, outlook
    starts, keys, values, parents, targets = tables
    states, least_dropped = moves.shape[1], NEVER
    slots = np.empty(256, np.int32)  # the hash table: entries, with 0 for none
    while turn < len(turns) - 1:
        begin, end = starts[turn], starts[turn + 1]
        most_new = states * (end - begin)
        if begin == end or begin >= pause_at or end + most_new > len(keys):
            break
        slot_bits = 2
        while 1 << slot_bits < 2 * most_new:
            slot_bits += 1
        if len(slots) < 1 << slot_bits:
            slots = np.empty(2 << slot_bits, np.int32)
        for place in range(1 << slot_bits):
            slots[place] = 0

        first_wire = np.uint64(turns[turn, FIRST_WIRE])
        end_wire = np.uint64(turns[turn + 1, FIRST_WIRE])
        count = end
        for entry in range(np.uint64(begin), np.uint64(end)):
            old_key, value_without = keys[entry], values[entry]
            for wire in range(first_wire, end_wire):
                moved = old_key >> wires[wire, READ] & wires[wire, MASK]
                value_without -= ahead[wire, np.uint64(moved)]
            for presses in range(np.uint64(states)):
                targets[entry, presses] = -1
                key = old_key & turns[turn, UNTOUCHED]
                value, dearest = value_without + press_costs[turn, presses], 0
                for wire in range(first_wire, end_wire):
                    moved = old_key >> wires[wire, READ] & wires[wire, MASK]
                    moved += moves[wire, presses]
                    moved -= states if moved >= states else 0
                    price = ahead[np.uint64(wires[wire, FOLLOWING]), np.uint64(moved)]
                    value, dearest = value + price, max(dearest, price)
                    key |= moved << wires[wire, WRITE]
                is_valid = dearest < _TOO_DEAR  # or else the value may have wrapped round
                for term in range(turns[turn, FIRST_TERM], turns[turn + 1, FIRST_TERM]):
                    total = old_key >> terms[term, READ] & terms[term, MASK]
                    total += np.int64(presses) * terms[term, WEIGHT] + terms[term, OFFSET]
                    is_valid &= total >= 0 or not terms[term, HAS_FLOOR]
                    is_valid &= total <= terms[term, SPAN] or not terms[term, HAS_CAP]
                    key |= min(max(total, 0), terms[term, SPAN]) << terms[term, WRITE]
                value = value if is_valid else NEVER
                if value > ceiling:
                    least_dropped = min(least_dropped, value)
                    continue

                key &= _ALL_FIELDS
                slot = _slot_of(key, slots, slot_bits, keys)
                if not slots[slot]:
                    slots[slot], keys[count], values[count] = count, key, NEVER
                    count += 1
                target = np.uint64(slots[slot])
                if value < values[target]:
                    values[target], parents[target] = value, entry
                targets[entry, presses] = target
        turn += 1
        starts[turn + 1] = count
    return turn, least_dropped


@kernel("void(i8[:, ::1], i4[::1], i4[:, ::1], i8, u1[::1])")
def retrace(turns: Indices, parents: Links, targets: Links, entry: int, presses: Digits) -> None:
    """Set the presses of the cheapest way to an entry of the last table."""
    for turn in range(len(turns) - 2, -1, -1):
        parent, count = parents[entry], 0
        while targets[parent, count] != entry:
            count += 1
        presses[turns[turn, BUTTON]], entry = count, parent


@kernel(
    f"void({_LAYOUT}, {_OUTLOOK}, {_TABLES}, i8[::1], i8[:, ::1], i8, i8,"
    " u1[:, ::1], u1[:, ::1], i8[::1])"
)
def prove_each(
    layout: Layout,
    outlook: Outlook,
    tables: Tables,
    costs: Indices,
    prices: Indices,
    scale: int,
    most_entries: int,
    changes: Digits,
    presses: Digits,
    minima: Indices,
) -> None:
    """All three of the above for each row of changes, with the same prices for all.

    Sets the presses and the minimum of each row that takes no more than so many entries.
    """
    turns, (starts, _, values, parents, targets) = layout[0], tables
    for row in range(len(changes)):
        bound = values[0] = look_ahead(layout, outlook, changes[row], costs, prices)
        entries_left = most_entries
        while bound < _TOO_DEAR and entries_left > 0:
            ceiling = -(-bound // scale) * scale
            turn, bound = extend(layout, outlook, tables, ceiling, 0, entries_left)
            entries_left -= starts[turn + 1]
            if starts[turn] < starts[turn + 1]:
                if turn == len(turns) - 1:
                    retrace(turns, parents, targets, starts[turn], presses[row])
                    minima[row] = values[starts[turn]] // scale
                break
