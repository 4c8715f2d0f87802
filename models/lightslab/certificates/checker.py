"""Check a Lights Out certificate of format 1:  python -I checker.py FILE

Exit status: 0 if the claim is proven, 1 if it is not, 2 if FILE is malformed or too large.

An *answer* presses each button 0 to m - 1 times, for m states. Each light must reach its target,
so its steps have a known sum modulo m. We add a button 0, pressed exactly once, that moves each
light by start - target: then every light's sum is 0. An answer that does so is a *solution*, and
is *valid* if it also keeps the rules. "All lights the same" is m problems, one for each target.

Every claim says that no valid answer costs at most some *ceiling*. There are five arguments.
Each holds whatever numbers the document supplies, and all arithmetic is on integers.

witness   A weighted sum of lights is 0 in every solution, too. If button 0 alone is left in it,
          there is no solution.
prices    A *check* is such a sum. Let each check pay any prices for its buttons' presses. A
          solution's cost is what the checks pay, plus what that leaves of each button's cost.
          No check pays less than for its cheapest presses with sum 0, and no button leaves less
          than its least rest. So these minima add up to a lower bound.
order     Take the buttons in any order. What the later ones must do depends only on the sums so
          far, so it is enough to keep the least cost for each value of the unfinished sums.
patterns  The solutions are any one of them plus the sums of the *quiet patterns*, which change no
          light. We find those ourselves, and cost every solution.
classes   With two states, sort the buttons into four classes in any way. A solution's cost is the
          sum of its *entries* in four tables, one for each class. Take any offset off each table,
          and let the *room* be the ceiling less the offsets. If a <= b are the least two entries
          of a solution within the ceiling, then a + 3b <= room. Given offsets so high that this
          needs b <= 0, we keep only the entries up to 0, and cost every solution with such a pair.

Witness, prices and classes prove more than is needed: they leave out the rules.
"""

import json
import math
import sys
from collections import Counter
from collections.abc import Iterator
from itertools import permutations, product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

LARGEST = 2**60  # of any number, and any sum of costs or weights: eight of them fit in 64 bits
MOST_FILE_BYTES, MOST_TABLE_BYTES = 2**26, 2**29
MOST_CELLS, MOST_TERMS, MOST_SOLUTIONS = 2**20, 2**23, 2**40
FALSE = "the claim is false: "
CHEAPER = FALSE + "a valid answer exists that it rules out"

Array = np.ndarray[Any, Any]
Sum = dict[int, int]  # what one press of each button adds
Block = tuple[Array, Array, list[int]]  # a solution, the patterns to add to it, and their orders


class Problem(NamedTuple):
    states: int
    lights: list[Sum]  # from light 1; one that is ignored is empty
    costs: list[int]  # from button 0
    rules: list[tuple[Sum, int, int]]  # a sum, its least and its most


class Malformed(Exception):
    """The document is no certificate, or is too large to check."""


class Unproven(Exception):
    """The argument does not prove the claim."""


def expect(holds: object, otherwise: str) -> None:
    if not holds:
        raise Malformed(otherwise)


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise Unproven(otherwise)


# Reading the document


def whole(value: Any, what: str, least: int = -LARGEST, most: int = LARGEST) -> int:
    expect(type(value) is int, f"{what}: expected a whole number")
    expect(least <= value <= most, f"{what}: expected a number from {least} to {most}")
    return int(value)


def listed(value: Any, what: str, length: int | None = None) -> list[Any]:
    expect(type(value) is list, f"{what}: expected a list")
    expect(length in (None, len(value)), f"{what}: expected a list of {length}")
    return list(value)


def fields(value: Any, what: str, keys: str) -> list[Any]:
    expect(type(value) is dict and set(value) == set(keys.split()), f"{what}: expected {keys}")
    return [value[key] for key in keys.split()]


def unique(items: list[Any], what: str = "an object") -> dict[Any, Any]:
    expect(len(dict(items)) == len(items), f"{what}: a key occurs twice")
    return dict(items)


def pairs(value: Any, what: str, last: int, least: int = -LARGEST) -> Sum:
    """From [number, amount] pairs, with numbers from 1 to `last`."""
    items = (listed(item, what, 2) for item in listed(value, what))
    return unique([(whole(a, what, 1, last), whole(b, what, least)) for a, b in items], what)


def tally(value: Any, what: str, last: int, states: int) -> Counter[int]:
    """From a list that has each button or light once for each press or step."""
    counts = Counter(whole(cell, what, 1, last) for cell in listed(value, what))
    expect(max(counts.values(), default=0) < states, f"{what}: a number occurs too often")
    return counts


def read_board(board: Any) -> tuple[list[Sum], int]:
    """The steps of each light, and the number of buttons."""
    if type(board) is dict and "rows" in board:
        rows, cols = (whole(side, "a side", 1) for side in fields(board, "board", "rows columns"))
        expect(rows * cols <= MOST_CELLS, f"the grid has more than {MOST_CELLS} cells")
        lights = []
        for row, col in product(range(rows), range(cols)):
            near = (row - 1, col), (row, col - 1), (row, col), (row, col + 1), (row + 1, col)
            lights.append({r * cols + c + 1: 1 for r, c in near if 0 <= r < rows and 0 <= c < cols})
        return lights, rows * cols
    light_count, buttons = fields(board, "board", "lights buttons")
    expect(len(listed(buttons, "buttons")) <= MOST_CELLS, f"more than {MOST_CELLS} buttons")
    lights = [{} for _ in range(whole(light_count, "lights", 1, MOST_CELLS))]
    for button, wires in enumerate(buttons, 1):
        for light, step in pairs(wires, "a button's steps", light_count).items():
            lights[light - 1][button] = step
    return lights, len(buttons)


def read_puzzle(puzzle: Any) -> list[Problem]:
    """The problem of each target that the puzzle allows."""
    keys = "board states start target ignore costs rules"
    board, states, start, target, ignore, costs, given_rules = fields(puzzle, "puzzle", keys)
    m, (steps, size) = whole(states, "states", 2, 256), read_board(board)
    start, ignore = tally(start, "start", len(steps), m), tally(ignore, "ignore", len(steps), 2)
    costs = pairs(costs, "costs", size, least=0)
    costs = [0] + [costs.get(button, 1) for button in range(1, size + 1)]
    expect(sum(costs) * (m - 1) < LARGEST, "the costs are too large to add up")
    rules = []
    for rule in listed(given_rules, "rules"):
        weights, least, most = fields(rule, "a rule", "weights at_least at_most")
        weights = {button: w for button, w in pairs(weights, "weights", size).items() if w}
        expect(sum(map(abs, weights.values())) * (m - 1) < LARGEST, "the weights are too large")
        least = -LARGEST if least is None else whole(least, "at_least")
        rules.append((weights, least, LARGEST if most is None else whole(most, "at_most")))
    ends = tally([] if target == "same" else target, "target", len(steps), m)
    shifts = range(m if target == "same" else 1)
    expect(len(shifts) * sum(len(own) + 1 for own in steps) <= MOST_TERMS, "too many wires")
    problems = [Problem(m, [], costs, rules) for _ in shifts]
    for shift, (light, own) in product(shifts, enumerate(steps, 1)):
        terms = {} if light in ignore else {0: start[light] - ends[light] - shift, **own}
        problems[shift].lights.append(reduced(terms, m))
    return problems


# The arguments. Each returns only if no valid answer costs at most the ceiling.


def reduced(terms: Sum, m: int) -> Sum:
    return {button: step % m for button, step in terms.items() if step % m}


def weighted_sum(sums: list[Sum], factors: Any, m: int) -> Sum:
    total: Sum = {}
    for number, factor in pairs(factors, "factors", len(sums)).items():
        for button, step in sums[number - 1].items():
            total[button] = total.get(button, 0) + factor * step
    return reduced(total, m)


def by_witness(problem: Problem, ceiling: int, factors: Any) -> None:
    total = weighted_sum(problem.lights, factors, problem.states)
    require(set(total) == {0}, "the witness does not leave an impossible sum")


def by_prices(problem: Problem, ceiling: int, scale: Any, checks: Any) -> None:
    m, sums, scale = problem.states, list(problem.lights), whole(scale, "scale", 1)
    expect(len(problem.costs) * m <= MOST_TERMS, "there are too many presses to price")
    rests = [[scale * cost * times for times in range(m)] for cost in problem.costs]
    bound = 0
    for check in listed(checks, "checks"):
        factors, prices = fields(check, "a check", "factors prices")
        sums.append(weighted_sum(sums, factors, m))  # later checks may build on this one
        buttons = sorted(set(sums[-1]) - {0})
        require(len(listed(prices, "prices")) == len(buttons) * (m - 1), "a check's prices misfit")
        paid = {sums[-1].get(0, 0): 0}  # the least price of each sum so far
        for place, button in enumerate(buttons):
            earlier, paid = paid, dict(paid)
            for times in range(1, m):
                price = whole(prices[place * (m - 1) + times - 1], "a price")
                rests[button][times] -= price
                for value, least in earlier.items():
                    moved = (value + times * sums[-1][button]) % m
                    paid[moved] = min(least + price, paid.get(moved, least + price))
        if 0 not in paid:
            return  # no presses at all keep this check
        bound += paid[0]
    require(bound + sum(map(min, rests)) > scale * ceiling, "the prices' bound is too low")


def finite_sums(problem: Problem) -> Iterator[tuple[Sum, int, range]]:
    """Each light and rule: its buttons' steps, a modulus, and the values that it may end on."""
    for light in problem.lights:
        steps, needed = {b: step for b, step in light.items() if b}, -light.get(0, 0)
        yield steps, problem.states, range(needed, needed + 1)
    for weights, least, most in problem.rules:  # a modulus so large confuses no two of its values
        low = sum(w for w in weights.values() if w < 0) * (problem.states - 1)
        high = sum(w for w in weights.values() if w > 0) * (problem.states - 1)
        yield weights, high - low + 1, range(max(low, least), min(high, most) + 1)


def by_order(problem: Problem, ceiling: int, order: Any) -> None:
    order = [whole(button, "order") for button in listed(order, "order")]
    require(sorted(order) == list(range(1, len(problem.costs))), "the order misses a button")
    sums = list(finite_sums(problem))
    if any(not steps and 0 not in allowed for steps, _, allowed in sums):
        return  # no button can put this one right
    sums_of: list[list[int]] = [[] for _ in problem.costs]
    for index, (steps, _, _) in enumerate(sums):
        for button in steps:
            sums_of[button].append(index)
    to_come, too_much = [len(steps) for steps, _, _ in sums], ceiling + 1
    table = np.zeros(1, np.min_scalar_type(2 * too_much))  # entries stop at `too_much`
    axes: list[int] = []  # the unfinished sums. The table has one more axis, of length 1
    for button in order:
        for index in sorted(set(sums_of[button]) - set(axes)):
            expect(table.nbytes * sums[index][1] <= MOST_TABLE_BYTES, "the table is too large")
            wider = np.full((sums[index][1], *table.shape), too_much, table.dtype)
            wider[0] = table
            table, axes = wider, [index, *axes]
        pressed = table
        for _ in range(1, problem.states):
            for index in sums_of[button]:
                pressed = np.roll(pressed, sums[index][0][button], axes.index(index))
            pressed = np.minimum(pressed + min(problem.costs[button], too_much), too_much)
            table = np.minimum(table, pressed)
        for index in sums_of[button]:
            to_come[index] -= 1
            if not to_come[index]:
                allowed, axis = sums[index][2], axes.index(index)
                kept = table.take(np.arange(allowed.start, allowed.stop), axis, mode="wrap")
                table = kept.min(axis, initial=too_much)
                axes.remove(index)
    require(table[0] > ceiling, CHEAPER)


def cancel(patterns: Array, effects: Array, m: int) -> tuple[Array, Array]:
    """By Euclid's algorithm, generators of those sums of patterns whose effects add up to 0; and
    the one pattern, if any, that was left with an effect. Together they generate what was given."""
    rows = np.column_stack([effects % m, patterns])
    while len(moving := np.flatnonzero(rows[:, 0])) > 1:
        least = moving[rows[moving, 0].argmin()]
        others = moving[moving != least]
        rows[others] = (rows[others] - np.outer(rows[others, 0] // rows[least, 0], rows[least])) % m
    quiet = rows[:, 1:] * (m // np.gcd(rows[:, :1], m)) % m
    return quiet[quiet.any(axis=1)], rows[moving, 1:]


def chase(problem: Problem) -> tuple[list[int], dict[int, Sum], list[Sum]]:
    """The free buttons; those that a light is the first to have, and so decides; the other lights.
    A button that is in no light and no rule never helps, and stays unpressed."""
    seen, forced, others = {0}, {}, []
    for light in problem.lights:
        fresh = [button for button, step in light.items() if button not in seen and step == 1]
        seen.update(light)
        if fresh:
            forced[fresh[-1]] = light
        elif light:
            others.append(light)
    free = sorted(seen.union(*(weights for weights, _, _ in problem.rules)) - set(forced))
    return free, forced, others


def solutions(problem: Problem) -> tuple[Array | None, Array]:
    """One solution, if there is any, and patterns that generate all the quiet ones.

    The free buttons decide all presses. `choices` generates their presses that keep each light so
    far at a sum of 0, with button 0 pressed any number of times. In the end it must be once.
    """
    m, (free, forced, others) = problem.states, chase(problem)
    expect(8 * len(problem.costs) * len(free) <= MOST_TABLE_BYTES, "too many buttons are free")
    presses = np.zeros((len(problem.costs), len(free)), np.uint8)  # per press of each free button
    presses[free, range(len(free))] = 1
    for button, light in forced.items():  # its own row is still 0
        presses[button] = -(np.array([*light.values()]) @ presses[[*light]]) % m
    choices = np.eye(len(free), dtype=np.int64)
    for light in others:
        choices, _ = cancel(choices, choices @ (np.array([*light.values()]) @ presses[[*light]]), m)
    quiet, last = cancel(choices, choices[:, 0], m)  # button 0 is the first free one
    expect(len(quiet) <= 128, "there are too many quiet patterns")
    once = [row * times % m for row in last for times in range(m) if row[0] * times % m == 1]
    return (presses @ once[0] % m if once else None), (presses @ quiet.T % m).T


def layout(patterns: Array, m: int) -> tuple[list[int], int]:
    """How many different multiples each pattern has; and how many stay fixed within a block."""
    orders = [m // int(np.gcd.reduce(pattern, initial=m)) for pattern in patterns]
    return orders, sum(m ** (count + 4) > 2**21 for count in range(len(orders)))


def blocks(first: Array, patterns: Array, m: int) -> Iterator[Block]:
    """Every solution `first + y @ patterns`, with y in lexicographic order."""
    orders, fixed = layout(patterns, m)
    expect(math.prod(orders) <= MOST_SOLUTIONS, "there are too many solutions")
    for choice in product(*map(range, orders[:fixed])):
        yield first + np.array(choice, int) @ patterns[:fixed], patterns[fixed:], orders[fixed:]


def totals(block: Block, buttons: Any, weights: Array, m: int) -> Array:
    """The weighted sum of these buttons' presses, for each solution of a block.

    At first `table[shift, digits]` is the total of the buttons that the patterns press as the
    digits say, were each pressed `shift` more times. Then one digit at a time is replaced by how
    often its pattern is added, as in a Walsh-Hadamard transform. No entry exceeds `reach`.
    """
    (first, patterns, orders), reach = block, int(np.abs(weights).sum()) * (m - 1)
    digits = m ** np.arange(len(orders))[::-1] @ patterns[:, buttons]
    table: Array = np.zeros((m, m ** len(orders)), np.min_scalar_type(-reach - 1))
    for shift, row in enumerate(table):
        np.add.at(row, digits, (weights * ((first[buttons] + shift) % m)).astype(row.dtype))
    for half in np.array_split(orders, 2):  # with a transposition between, to keep the rows long
        done = 1
        for order in half:
            old = table.reshape(m, done, m, -1)
            table = np.empty((m, done, order, old.shape[3]), old.dtype)
            for shift, times in product(range(m), range(order)):
                parts = [old[(shift + times * digit) % m, :, digit] for digit in range(m)]
                total = np.add(parts[0], parts[1], out=table[shift, :, times])
                for part in parts[2:]:
                    total += part
            done *= order
        table = table.reshape(m, done, -1).swapaxes(1, 2)
    return table[:1].flatten()


def by_patterns(problem: Problem, ceiling: int) -> None:
    m, costs, (first, patterns) = problem.states, np.array(problem.costs), solutions(problem)
    for block in () if first is None else blocks(first, patterns, m):
        is_valid = totals(block, slice(None), costs, m) <= ceiling
        for weights, least, most in problem.rules if is_valid.any() else ():
            sums = totals(block, [*weights], np.array([*weights.values()], int), m)
            is_valid &= (least <= sums) & (sums <= most)
        require(not is_valid.any(), CHEAPER)


def isolate(patterns: Array, buttons: Array) -> tuple[dict[int, Array], list[Array]]:
    """Gauss-Jordan modulo 2: some pivots among the buttons, each with the one pattern that presses
    it; and the other patterns, which press none of the buttons."""
    rows, pivots, rest = patterns.astype(np.uint8, order="C"), {}, []
    for index, row in enumerate(rows):
        if len(pressed := buttons[row[buttons] == 1]):
            rows[(rows[:, pressed[0]] == 1) & (np.arange(len(rows)) != index)] ^= row
            pivots[int(pressed[0])] = row
        else:
            rest.append(row)
    return pivots, rest


def low_entries(first: Array, rows: Array, costs: Array, offset: int) -> tuple[Array, Array]:
    """The entries up to 0 of a class's table, ascending; and which rows each adds, in binary."""
    found, count = [], 0
    for number, block in enumerate(blocks(first, rows, 2)):
        table = totals(block, slice(None), costs, 2)
        low = np.flatnonzero(table <= offset)
        found.append([table[low].astype(np.int64) - offset, number * len(table) + low])
        expect((count := count + len(low)) <= MOST_TERMS, "the offsets leave too many entries")
    entries, choices = np.concatenate(found, axis=1)
    return np.sort(entries), choices[np.argsort(entries)]


def packed(flags: Array) -> Array:
    return np.packbits(np.pad(flags, (0, -len(flags) % 64))).view(np.uint64)


def packed_sums(start: Array, rows: list[Array], choices: Array) -> Array:
    """For each choice, `start` plus the rows that its binary digits pick, modulo 2."""
    sums = np.tile(packed(start), (len(choices), 1))
    for bit, row in enumerate(reversed(rows)):
        sums[(choices >> bit) % 2 == 1] ^= packed(row)
    return sums


def by_classes(problem: Problem, ceiling: int, classes: Any, offsets: Any) -> None:
    classes = listed(classes, "classes", len(problem.costs) - 1)
    classes = np.array([0] + [whole(each, "a class", 0, 3) for each in classes])
    offsets = [whole(offset, "an offset") for offset in listed(offsets, "offsets", 4)]
    require(problem.states == 2, "classes need two states")
    costs, room = np.array(problem.costs), ceiling - sum(offsets)
    first, patterns = solutions(problem)
    if first is None:
        return
    # What a quiet pattern presses of a class's pivots decides what it presses of the whole class.
    bases, tails = [], []
    for own, offset in ((np.flatnonzero(classes == c), offsets[c]) for c in range(4)):
        bases.append(isolate(patterns, own)[0])
        rows = np.array([*bases[-1].values()], int).reshape(-1, len(first))
        tails.append(low_entries(first[own], rows[:, own], costs[own], offset))
    highest = (room - min(int(entries.min(initial=1)) for entries, _ in tails)) // 3  # of any b
    require(highest <= 0, "the offsets are too low")
    cost_bits = [packed(costs >> bit & 1) for bit in range(max(problem.costs).bit_length())]
    otherwise = "a solution is too cheap" if problem.rules else CHEAPER
    for a, b in permutations(range(4), 2):
        # The patterns that press two classes' pivots as given are one sum of `lifts`, plus any sum
        # of `rest`. If there are none, we merely cost some other solutions.
        lifts, rest = isolate(patterns, np.array([*bases[a], *bases[b]], int))
        a_rows, b_rows = ([lifts.get(pivot, 0 * first) for pivot in bases[c]] for c in (a, b))
        (a_entries, a_choices), (b_entries, b_choices) = tails[a], tails[b]
        a_choices, b_choices = a_choices[a_entries <= room // 4], b_choices[b_entries <= highest]
        count = len(a_choices) + len(b_choices) + 2 ** len(rest)
        expect(count * (len(first) // 8 + 8) <= MOST_TABLE_BYTES, "two classes leave too many sums")
        b_sums = packed_sums(0 * first, b_rows, b_choices)
        extras = packed_sums(0 * first, rest, np.arange(2 ** len(rest)))
        for own, entry in zip(packed_sums(first, a_rows, a_choices), a_entries, strict=False):
            begin, end = np.searchsorted(b_entries, [entry, (room - entry) // 3 + 1])
            for extra in extras:
                presses = b_sums[begin:end] ^ (own ^ extra)
                found = np.zeros(len(presses), np.int64)
                for bit, buttons in enumerate(cost_bits):
                    found += np.bitwise_count(presses & buttons).sum(axis=1, dtype=np.int64) << bit
                require((found > ceiling).all(), otherwise)


ARGUMENTS: dict[str, tuple[Any, str]] = {
    "witness": (by_witness, "factors"),
    "prices": (by_prices, "scale checks"),
    "order": (by_order, "order"),
    "patterns": (by_patterns, ""),
    "classes": (by_classes, "classes offsets"),
}


# The claim


def value_of(terms: Sum, presses: Counter[int]) -> int:
    return sum(step * (presses[button] if button else 1) for button, step in terms.items())


def ceiling_of(problem: Problem, cost: int | None) -> int:
    """The most that a valid answer could cost, if it contradicted the claim."""
    ceiling = sum(problem.costs) * (problem.states - 1) if cost is None else cost - 1
    costly = [(button, own) for button, own in enumerate(problem.costs) if own]
    for weights, _, most in problem.rules:  # a sum that is never below the cost limits it, too
        if min(weights.values(), default=0) >= 0 and all(weights.get(b, 0) >= c for b, c in costly):
            ceiling = min(ceiling, most)
    return max(-1, ceiling - ceiling % (math.gcd(*problem.costs) or 1))


def check(document: Any) -> str:
    """What the document proves, in words; or `Malformed`, or `Unproven`."""
    version, puzzle, claim, argument = fields(document, "the file", "format puzzle claim argument")
    expect(whole(version, "format") == 1, "this checker reads format 1 only")
    status, cost, presses = fields(claim, "claim", "status cost presses")
    expect(status in ("optimal", "infeasible", "unsolvable"), "claim: unknown status")
    expect(type(argument) is dict and argument.get("kind") in [*ARGUMENTS], "unknown argument")
    prove, keys = ARGUMENTS[argument["kind"]]
    hints = fields(argument, "argument", f"kind {keys}" + " solution" * (status == "infeasible"))
    if status == "optimal":
        whole(cost, "cost", 0)
    else:
        expect(cost is None and presses is None, f"claim: {status} has no cost and no presses")
        presses = hints.pop() if status == "infeasible" else []
    problems = read_puzzle(puzzle)
    m, _, costs, rules = problems[0]
    pressed = tally(presses, "presses", len(costs) - 1, m)
    misses = (any(value_of(light, pressed) % m for light in each.lights) for each in problems)
    require(status == "unsolvable" or not all(misses), "the presses leave a light wrong")
    if status == "optimal":
        require(value_of(dict(enumerate(costs)), pressed) == cost, FALSE + "its cost is wrong")
        for weights, least, most in rules:
            require(least <= value_of(weights, pressed) <= most, FALSE + "its presses break a rule")
    for problem in problems:
        problem = problem._replace(rules=[]) if status == "unsolvable" else problem
        prove(problem, ceiling_of(problem, cost), *hints[1:])
    lines = [f"{key}: {shown(value)}" for key, value in puzzle.items()]
    verdicts = {
        "optimal": f"optimal. The least cost is {cost}, with the presses {shown(presses)}",
        "infeasible": "infeasible. There are solutions, but the rules exclude them all",
        "unsolvable": "unsolvable. No presses put every light right",
    }
    return "\n".join([*lines, f"proven by {argument['kind']}: {verdicts[status]}"])


def shown(value: Any) -> str:
    if type(value) is list and len(value) > 3 and value == list(range(1, len(value) + 1)):
        return f"[1, 2, ..., {len(value)}]"
    text = json.dumps(value)
    return text if len(text) <= 500 else f"{text[:450]} ... (the rest is in the file)"


def check_file(path: str) -> tuple[int, str]:
    """The exit status, and what to print."""
    try:
        with Path(path).open("rb") as file:
            data = file.read(MOST_FILE_BYTES + 1)
        expect(len(data) <= MOST_FILE_BYTES, f"the file has more than {MOST_FILE_BYTES} bytes")
        return 0, check(json.loads(data, object_pairs_hook=unique))
    except Unproven as reason:
        return 1, f"not proven: {reason}"
    except (Malformed, OSError, ValueError, RecursionError, MemoryError) as reason:
        return 2, f"not a certificate that can be checked: {reason}"


if __name__ == "__main__":
    exit_status, words = check_file(sys.argv[1]) if len(sys.argv) == 2 else (2, "give one FILE")
    print(words, file=sys.stderr if exit_status else sys.stdout)
    sys.exit(exit_status)
