"""A real Dask scheduler and two workers, on loopback."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from bench.fakes import Fake, has_ended, lines_in, wait_for
from lightsbench import Study
from lightslab import InputError

distributed = pytest.importorskip("distributed")

WORKER = """
import asyncio, sys
from distributed import Worker

async def serve():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "dashboard": False}
    async with Worker(sys.argv[1], nthreads=1, **options) as worker:
        await worker.finished()

asyncio.run(serve())
"""
ENVIRONMENT = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp"}
    with distributed.LocalCluster(n_workers=0, **local) as scheduler:
        command = [sys.executable, "-c", WORKER, scheduler.scheduler_address]
        folder = tmp_path_factory.mktemp("workers")
        workers = [subprocess.Popen(command, cwd=folder, env=ENVIRONMENT) for _ in range(2)]
        try:
            wait_for(lambda: len(scheduler.scheduler.workers) == 2)
            yield scheduler.scheduler_address, workers
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


def test_the_same_rows_arrive_once_each_though_a_worker_is_killed(cluster, tmp_path):
    address, workers = cluster

    class Local(Fake):  # no worker can import it
        pass

    study = Study([Local(does="dawdle"), Fake(does="die")], [4, 5], instances=5)
    with ThreadPoolExecutor() as pool:
        running = pool.submit(study.run, tmp_path / "there", scheduler=address, report=False)
        wait_for(lambda: lines_in(tmp_path / "there") >= 2)
        victim = psutil.Process(workers[0].pid)
        wait_for(lambda: any(each.children() for each in victim.children()))  # in mid-run
        victim.kill()
        assert lines_in(tmp_path / "there") < 20
        there = running.result(90)
    here = study.run(tmp_path / "here", jobs=2, report=False)
    same = ["run_id", "backend", "puzzle_id", "status", "verdict", "count", "minimum"]
    assert there[same].equals(here[same])
    lines = (tmp_path / "there" / "runs.jsonl").read_text().splitlines()
    assert sorted(json.loads(each)["run_id"] for each in lines) == sorted(here["run_id"])


def test_a_run_on_a_worker_ends_when_the_harness_is_killed(cluster, tmp_path):
    body = (
        "from bench.fakes import Fake; from lightsbench import Study\n"
        f"backend = Fake(does='sleep', folder={str(tmp_path)!r})\n"
        f"Study([backend], [3], instances=1).run('out', scheduler={cluster[0]!r})"
    )
    with subprocess.Popen([sys.executable, "-c", body], cwd=tmp_path, env=ENVIRONMENT) as harness:
        try:
            (sleeper,) = wait_for(lambda: list(tmp_path.glob("*.pid")))
        finally:
            harness.kill()
    wait_for(lambda: has_ended(int(sleeper.stem)), 20)


def test_a_worker_with_another_solver_version_is_refused(cluster, tmp_path):
    class Roaming(Fake):
        def versions(self):
            return {"solver": str(os.getpid())}

    with pytest.raises(InputError, match="install the same versions"):
        Study([Roaming()], [3], instances=1).run(tmp_path, scheduler=cluster[0])


def test_without_dask_the_message_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r"extra `cluster`"):
        Study(["gf2"], [3]).run(tmp_path, scheduler="unused")
