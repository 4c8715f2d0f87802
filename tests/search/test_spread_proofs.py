"""The pieces of a proof on a real Dask scheduler and two workers, on loopback."""

import subprocess
import sys

import pytest

from bench.fakes import wait_for
from bench.test_cluster import ENVIRONMENT, LOCAL, WORKER
from lightslab import Board, InputError, Puzzle, Rule
from lightslab.runtime import cluster
from lightslab.search.exact.transform import walsh
from search.simpler import as_if_long, solve, tuned

distributed = pytest.importorskip("distributed")

PUZZLE = Puzzle.all_on(Board.grid(47))


@pytest.fixture(scope="module")
def two_workers(tmp_path_factory):
    with distributed.LocalCluster(n_workers=0, **LOCAL) as scheduler:
        command = [sys.executable, "-c", WORKER, scheduler.scheduler_address]
        folder = tmp_path_factory.mktemp("workers")
        workers = [subprocess.Popen(command, cwd=folder, env=ENVIRONMENT) for _ in range(2)]
        try:
            wait_for(lambda: len(scheduler.scheduler.workers) == 2)
            yield scheduler, workers
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


def test_the_same_minimum_though_a_worker_is_killed(two_workers, tmp_path, monkeypatch):
    scheduler, workers = two_workers
    backend = tuned(as_if_long(probed=300), words_per_call=2000)
    start, pair_pieces = cluster.Cluster.start, []

    def start_and_kill(self, subject, call):
        future = start(self, subject, call)
        if not isinstance(subject, walsh.ScoreTable):
            pair_pieces.append(call)
            if len(pair_pieces) == 5:
                workers[0].kill()
        return future

    monkeypatch.setattr(cluster.Cluster, "start", start_and_kill)
    result = solve(
        PUZZLE, backend, scheduler=scheduler.scheduler_address, checkpoint=tmp_path / "proof"
    )
    assert (result.status, result.count) == ("optimal", 971)  # OEIS A075464
    assert len(pair_pieces) > 10
    assert len(scheduler.scheduler.workers) == 1
    assert 0 < result.statistics["piece_bytes"] / result.statistics["pieces"] < 2000


def test_the_rules_are_spread_too(two_workers):
    puzzle = Puzzle.all_on(Board.grid(19), rules=[Rule(at_least=170)])
    result = solve(
        puzzle, tuned(block_solutions=1 << 12), scheduler=two_workers[0].scheduler_address
    )
    assert result.presses == solve(puzzle).presses
    assert result.statistics["piece_bytes"] > 0


def test_a_worker_with_other_code_is_refused(two_workers, monkeypatch):
    monkeypatch.setattr(cluster, "code_digest", lambda: "that of another release")
    with pytest.raises(InputError, match="other search code"):
        solve(PUZZLE, scheduler=two_workers[0].scheduler_address)


def test_with_no_workers_it_says_so_and_can_be_stopped(caplog, monkeypatch):
    said = cluster.Cluster._say_if_no_workers

    def say_and_run_out_of_time(self):
        said(self)
        self._task.time_limit = 0

    monkeypatch.setattr(cluster, "_POLLS_BEFORE_ASKING", 1)
    monkeypatch.setattr(cluster.Cluster, "_say_if_no_workers", say_and_run_out_of_time)
    with distributed.LocalCluster(n_workers=0, **LOCAL) as scheduler:
        result = solve(PUZZLE, scheduler=scheduler.scheduler_address)
    assert (result.status, result.limit) == ("feasible", "time")
    assert "Waiting for a worker" in caplog.text
