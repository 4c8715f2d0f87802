"""`certify` picks an argument for every kind of puzzle, and says why when there is none."""

import json
import logging
import random
from dataclasses import replace

import pytest

from certificates.sceptic import seeded_puzzle
from lightslab import (
    Board,
    InputError,
    NoCertificate,
    Puzzle,
    Rule,
    Status,
    certify,
    quiet_patterns,
    solve,
)
from lightslab.certificates import checker
from lightslab.certificates.making import FalseClaim, certificate_of, text_of

SLOW = pytest.mark.slow
SHAPES = ["xx/x.", "xxx/.x.", "x/x/x", "xx", ".x/xx/x.", "xxxx/..x.", "xxx/x.x"]


def colour_code(distance):
    side = 3 * (distance - 1) // 2
    points = [(i, j) for i in range(side + 1) for j in range(side + 1 - i)]
    faces = [(i, j) for i, j in points if (i - j) % 3 == 1]
    near = [(1, 0), (-1, 0), (0, 1), (0, -1), (1, -1), (-1, 1)]
    toggles = [
        [faces.index((i + a, j + b)) + 1 for a, b in near if (i + a, j + b) in faces]
        for i, j in points
        if (i, j) not in faces
    ]
    return Board.wired(len(faces), toggles)


def placed_pieces():
    """Each shape must be laid once on 4 × 4, and toggles what it covers."""
    toggles, rules = [], []
    for rows in (shape.split("/") for shape in SHAPES):
        cells = [4 * r + c + 1 for r, row in enumerate(rows) for c, x in enumerate(row) if x == "x"]
        corners = [4 * r + c for r in range(5 - len(rows)) for c in range(5 - len(rows[0]))]
        rules.append(Rule(range(len(toggles) + 1, len(toggles) + len(corners) + 1), 1, 1))
        toggles += [[corner + cell for cell in cells] for corner in corners]
    board = Board.wired(16, toggles)
    return Puzzle(board, board.press([max(rule.buttons) - 1 for rule in rules]), rules=rules)


def partly_ignored(side, share):
    ignored = random.Random(1).sample(range(1, side * side + 1), round(share * side * side))
    return Puzzle.random(Board.grid(side), 1, ignore=ignored)


def planted(side, share, states=2, **extras):
    return Puzzle.planted(Board.grid(side, states=states), share, 1, **extras)


def case(name, kind, make, *marks):
    return pytest.param(make, kind, id=name, marks=marks)


@pytest.mark.parametrize(
    ("make", "kind"),
    [
        case("unsolvable", "witness", lambda: Puzzle(Board.grid(39), [1])),
        case("nothing to do", "prices", lambda: Puzzle(Board.grid(159))),
        case("one solution", "patterns", lambda: Puzzle.all_on(Board.grid(40))),
        case("three states", "patterns", lambda: Puzzle.random(Board.grid(17, states=3), 1)),
        case(
            "all the same",
            "patterns",
            lambda: Puzzle.all_same(Board.grid(19), planted(19, 0.5).target),
        ),
        case("all-on 39", "classes", lambda: Puzzle.all_on(Board.grid(39))),
        case(
            "too few presses",
            "classes",
            lambda: Puzzle.all_on(Board.grid(39), rules=[Rule(at_most=560)]),
        ),
        case("ignored lights", "order", lambda: partly_ignored(14, 0.3)),
        case("pieces", "order", placed_pieces, SLOW),
        case("colour code", "order", lambda: Puzzle.planted(colour_code(21), 0.1, 1)),
        case("planted 79", "prices", lambda: planted(79, 0.05)),
        case("planted 159", "prices", lambda: planted(159, 0.1), SLOW),
        case("too many patterns", "prices", lambda: planted(127, 0.02, ignore=range(1, 200)), SLOW),
        case(
            "planted, costs",
            "prices",
            lambda: planted(79, 0.05, costs=[10, 30] * 3120 + [20]),
            SLOW,
        ),
        case("planted, 3 states", "prices", lambda: planted(53, 0.05, states=3), SLOW),
        case("planted, 6 states", "prices", lambda: planted(53, 0.03, states=6), SLOW),
    ],
)
def test_the_quickest_argument_is_picked_and_passes(make, kind, tmp_path):
    result = solve(make(), "gf2-fast")
    (file := tmp_path / "proof.json").write_text(text_of(certify(result)))
    status, words = checker.check_file(file)
    assert status == 0
    assert words.splitlines()[-1].startswith(f"proven by {kind}: {result.status}")


def test_every_small_puzzle_is_certified_as_the_user_gave_it():
    for puzzle in map(seeded_puzzle, range(100)):
        result = solve(puzzle, "gfm")
        document = certify(result)
        assert json.loads(text_of(document)) == document
        assert list(document) == ["format", "puzzle", "claim", "argument"]
        presses = None if result.presses is None else list(result.presses)
        assert document["claim"] == {
            "status": result.status,
            "cost": result.cost,
            "presses": presses,
        }
        assert len(document["puzzle"]["rules"]) == len(puzzle.rules)


@pytest.mark.parametrize("side", [9, 30])
def test_a_false_claim_is_refused(side):
    result = solve(Puzzle.all_on(Board.grid(side)))
    costlier = max((result.presses ^ each for each in quiet_patterns(Board.grid(side))), key=len)
    loose = replace(result.puzzle, rules=[Rule(at_most=result.count)])
    unsolvable = Puzzle(result.puzzle.board, [1], rules=[Rule(at_most=3)])
    infeasible = replace(result, status=Status.INFEASIBLE, presses=None)
    for false in (
        replace(result, presses=costlier, lower_bound=len(costlier)),
        replace(result, puzzle=Puzzle(result.puzzle.board, [1])),
        replace(infeasible, puzzle=loose),
        replace(infeasible, puzzle=unsolvable),
    ):
        with pytest.raises(FalseClaim, match="the claim is false"):
            certify(false)
    with pytest.raises(NoCertificate, match="by witness"):
        certify(replace(infeasible, status=Status.UNSOLVABLE, witness=result.presses))


def test_where_there_is_none_it_says_why():
    with pytest.raises(NoCertificate, match="feasible, which claims no proof"):
        certify(solve(Puzzle.all_on(Board.grid(39)), minimal=False))
    with pytest.raises(NoCertificate, match="the check would take under a second"):
        certify(solve(Puzzle.all_on(Board.grid(5))), max_seconds=0)
    with pytest.raises(NoCertificate, match="at most 1,048,576 buttons"):
        certify(solve(Puzzle(Board.grid(1025))))


@SLOW
def test_it_says_what_each_argument_lacks():
    with pytest.raises(
        NoCertificate, match=r"by prices, the bound .*; by classes, the check would take"
    ):
        certify(solve(Puzzle.all_on(Board.grid(79))), max_seconds=60)


def test_it_says_how_long_the_check_should_take(caplog):
    with caplog.at_level(logging.INFO, "lightslab"):
        certificate = certificate_of(solve(Puzzle.all_on(Board.grid(5))))
    assert caplog.messages[-1] == "checking by patterns should take under a second"
    assert certificate.check_seconds > 0


def test_bad_arguments():
    with pytest.raises(InputError, match="takes the Result"):
        certify(Puzzle.all_on(Board.grid(5)))
    with pytest.raises(InputError, match="max_seconds"):
        certify(solve(Puzzle.all_on(Board.grid(5))), max_seconds=-1)
