"""The pieces of a proof on a real Dask scheduler and two workers, on loopback."""

import subprocess
import sys
from contextlib import closing

import pytest

from bench.fakes import wait_for
from bench.test_cluster import ENVIRONMENT, LOCAL, WORKER
from lightslab import Board, Puzzle, Rule, Task
from lightslab.runtime import cluster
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


@pytest.mark.slow
def test_the_same_minimum_though_a_worker_is_killed(two_workers, tmp_path):
    scheduler, workers = two_workers
    backend = tuned(as_if_long(probed=300), words_per_call=2000)
    pair_pieces, progress = [], []

    class Killer(distributed.SchedulerPlugin):
        def transition(self, key, start, finish, *_, **__):
            has_tails = progress and "symmetries" in progress[-1].statistics
            if has_tails and finish == "processing":
                pair_pieces.append(key)
                if len(pair_pieces) == 5:
                    workers[0].kill()

    scheduler.scheduler.add_plugin(Killer())
    where = {"scheduler": scheduler.scheduler_address, "checkpoint": tmp_path / "proof"}
    result = solve(PUZZLE, backend, on_progress=progress.append, **where)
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


def test_with_no_workers_it_says_so_and_can_be_stopped(caplog):
    task = Task(poll=lambda: "Waiting for a worker" in caplog.text and sys.exit())
    with distributed.LocalCluster(n_workers=0, **LOCAL) as scheduler:
        task.scheduler = scheduler.scheduler_address
        with closing(cluster.Cluster(task)) as empty, pytest.raises(SystemExit):
            empty.result(empty.start([1], len))
