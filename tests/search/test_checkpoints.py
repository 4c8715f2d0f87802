"""A proof goes on from its checkpoint to the same minimum, and no bad file is believed."""

import hashlib
import io
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

from bench.fakes import wait_for
from boards.kinds import apart, wide
from lightslab import Board, InputError, Interrupted, Puzzle, Rule
from lightslab.backends.gf2_fast import Gf2Fast
from lightslab.runtime import checkpoint
from lightslab.search.cheapest import cheapest
from lightslab.search.cost_model import COST_MODEL
from search.simpler import as_if_long, first_solution, shrunk, solve, tuned

SMALL = Puzzle.all_on(Board.grid(19))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "proof.checkpoint"


def places_in(file):
    sections = file.sections.values()
    return tuple(own[key].tobytes() for own in sections for key in {"place", "next_block"} & {*own})


class Interrupting(Gf2Fast):
    """Presses Ctrl-C once it has seen its checkpoint's place move on so many times."""

    def solve(self, puzzle, task):
        with checkpoint.Checkpoint(task.checkpoint, puzzle).saving() as section:
            places, own_thread = set(), threading.current_thread()

            def watch():
                if threading.current_thread() is own_thread:
                    places.add(places_in(section.checkpoint))
                    if len(places) > self.pieces:
                        raise KeyboardInterrupt

            task.poll = watch
            return cheapest(puzzle, first_solution(puzzle), task, section, self.cost_model)


def solved_in_stages(puzzle, path, pieces, backend):
    """Stop after about this many pieces, and begin again, until done. Gives the stages too."""
    interrupting = Interrupting()
    interrupting.cost_model, interrupting.pieces = backend.cost_model, pieces
    for stages in range(1, 200):
        with suppress(Interrupted):
            return solve(puzzle, interrupting, checkpoint=path, threads=2), stages
    raise AssertionError("the proof makes no headway")


@pytest.mark.parametrize("variant", ["plain", "long", "long with short tails"])
@pytest.mark.parametrize("seed", [pytest.param(None, marks=pytest.mark.slow), 1])
def test_the_split_resumes_wherever_it_is_stopped(variant, seed, path):
    puzzle = Puzzle.all_on(Board.grid(47)) if seed is None else Puzzle.random(Board.grid(47), seed)
    least = solve(puzzle).count
    model = COST_MODEL if variant == "plain" else as_if_long(probed=300)
    tails = {"most_stored": 250} if "short" in variant else {}
    backend = tuned(model, block_ranks=(9,), blocks_per_call=16, **tails)
    result, stages = solved_in_stages(puzzle, path, 15 if tails else 7, backend)
    assert (result.status, result.count) == ("optimal", least)
    assert stages > 2


@pytest.mark.slow
def test_no_place_in_the_plan_skips_the_optimum(path):
    """Each stage is one piece, so every place is resumed from."""
    single_pairs = {"words_per_call": 4, "split_piece_seconds": (1e-9, 1e-9)}
    backend = tuned(methods=("split",), plain_nullity=0, **single_pairs)
    for seed in range(6):
        puzzle = Puzzle.random(Board.grid(9), seed)
        result, stages = solved_in_stages(puzzle, path, 1, backend)
        assert (result.count, stages > 3) == (solve(puzzle, "gf2").count, True)
        path.unlink()


@pytest.mark.parametrize(
    ("method", "puzzle"),
    [
        ("transform", SMALL),
        ("rules", Puzzle.all_on(SMALL.board, rules=[Rule(at_least=170)])),
        ("modular-transform", Puzzle.random(Board.grid(17, states=3), 1)),
    ],
)
def test_a_scan_resumes_to_the_same_presses(method, puzzle, path):
    lanes = {"most_whole_additions": 0, "most_lanes": 81, "most_rows": 90}
    backend = tuned(shrunk(8), methods=(method,), plain_nullity=0, block_solutions=1 << 12, **lanes)
    result, stages = solved_in_stages(puzzle, path, 6, backend)
    assert (result.status, result.method, stages > 2) == ("optimal", method, True)
    assert (result.presses, result.count) == (solve(puzzle, backend).presses, solve(puzzle).count)


def test_parts_that_are_proven_stay_proven(path):
    puzzle = Puzzle.random(apart([wide(70, 92, seed) for seed in range(3)]), 1)
    backend = tuned(scan_piece_seconds=(1e-4, 1e-4))
    result, stages = solved_in_stages(puzzle, path, 3, backend)
    assert (result.status, result.count, stages > 3) == ("optimal", solve(puzzle).count, True)


def test_a_finished_proof_is_small_and_is_not_done_again(path):
    puzzle = Puzzle.all_on(Board.grid(61))
    first = solve(puzzle, checkpoint=path)
    assert path.stat().st_size < 10_000
    again = solve(puzzle, tuned(methods=()), checkpoint=path)
    assert (again.status, again.presses) == ("optimal", first.presses)


def test_a_checkpoint_begins_a_proof_of_any_length(path):
    hurried = tuned(proof_budget_seconds=1e-9, methods=("transform",))
    assert solve(SMALL, hurried).limit == "reach"
    assert solve(SMALL, hurried, checkpoint=path).status == "optimal"


STALLED = """
import sys
from lightslab import *

def stall(progress):
    if "symmetries" in progress.statistics:  # the tails are made
        print("stalled", flush=True)
        sys.stdin.read()

solve(Puzzle.all_on(Board.grid(47)), checkpoint=sys.argv[1], on_progress=stall)
"""


@pytest.mark.parametrize("has_saved", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_a_process_keeps_others_out_until_it_is_killed(has_saved, path):
    puzzle, link = Puzzle.all_on(Board.grid(47)), path.with_name("link")
    link.symlink_to(path)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", STALLED, path], **pipes) as process:
        try:
            assert process.stdout.readline() == b"stalled\n"
            if has_saved:
                wait_for(lambda: b"/tail-" in path.read_bytes())
            for name in (path, link, path):
                with pytest.raises(InputError, match="in use by another solve"):
                    solve(puzzle, checkpoint=name)
        finally:
            process.kill()
    assert solve(puzzle, checkpoint=path).count == 971  # OEIS A075464
    assert sorted(path.parent.iterdir()) == [link, path]


@pytest.mark.parametrize(
    "other",
    [
        Puzzle.random(SMALL.board, 1),
        Puzzle.all_on(Board.grid(6)),
        Puzzle.all_on(Board.grid(19, wrap=True)),
        Puzzle.all_on(Board.grid(19, states=3)),
        Puzzle.all_on(SMALL.board, costs={1: 2}),
        Puzzle.all_on(SMALL.board, ignore=[1]),
        Puzzle.all_on(SMALL.board, rules=[Rule(at_least=150)]),
    ],
)
def test_the_checkpoint_of_another_puzzle_is_refused_and_kept(other, path):
    solve(SMALL, checkpoint=path)
    before = path.read_bytes()
    with pytest.raises(InputError, match="another puzzle"):
        solve(other, checkpoint=path)
    assert (path.read_bytes(), list(path.parent.iterdir())) == (before, [path])


def test_any_damage_is_refused(path):
    solve(SMALL, checkpoint=path)
    sound = path.read_bytes()
    places = [*range(90), *range(90, len(sound), 13)]
    flipped = [sound[:at] + bytes([sound[at] ^ 1]) + sound[at + 1 :] for at in places]
    for damaged in [*flipped, *(sound[:at] for at in places[1:]), sound + b"\0", b"my thesis\n"]:
        path.write_bytes(damaged)
        with pytest.raises(InputError, match="damaged"):
            solve(SMALL, checkpoint=path)
        assert path.read_bytes() == damaged


def test_a_newer_format_is_refused(path):
    path.write_bytes(b"lightslab checkpoint 2\nwhatever comes next")
    with pytest.raises(InputError, match=r"format 2.*upgrade"):
        solve(SMALL, checkpoint=path)


def test_format_1_as_documented(path):
    """Written here by the description in the docs, with a digest that must never change."""
    puzzle, digest = Puzzle.all_on(Board.grid(4)), "d1a95dd9581a25722e685d830beffd8c"

    def write(*buttons):
        presses, archive = np.isin(np.arange(1, 17), buttons).astype(np.uint8), io.BytesIO()
        arrays = {f"{digest}/presses": presses, f"{digest}/lower_bound": len(buttons)}
        np.savez(archive, puzzle=digest, **arrays)
        checksum = hashlib.sha256(archive.getvalue()).hexdigest().encode()
        path.write_bytes(b"lightslab checkpoint 1\n" + checksum + b"\n" + archive.getvalue())

    write(2, 8, 9, 15)
    result = solve(puzzle, tuned(methods=()), checkpoint=path)
    assert (result.status, list(result.presses)) == ("optimal", [2, 8, 9, 15])
    write(2, 8, 9)
    with pytest.raises(InputError, match="do not solve"):
        solve(puzzle, checkpoint=path)


def test_a_place_counts_only_with_an_answer_as_good_as_its_own(path):
    section = checkpoint.CheckpointSection(checkpoint.Checkpoint(path, SMALL), "pairs")
    section.write(place=(5, 1), best=10)
    assert [checkpoint.resumed_place(section, best, (0, 0)) for best in (9, 10)] == [(0, 0), (5, 1)]


@pytest.mark.parametrize("name", ["missing/proof", "."])
def test_a_place_that_cannot_be_written_is_refused_at_once(name, tmp_path):
    with pytest.raises(InputError, match="checkpoint"):
        solve(SMALL, checkpoint=tmp_path / name)


def test_a_save_that_fails_later_loses_neither_the_answer_nor_the_file(path, caplog):
    def block_the_draft(_):
        Path(path.parent, f".{path.name}.draft").mkdir(exist_ok=True)

    assert solve(SMALL, checkpoint=path, on_progress=block_the_draft).status == "optimal"
    assert "Cannot update the checkpoint" in caplog.text
    assert path.read_bytes().startswith(b"lightslab checkpoint 1\n")
