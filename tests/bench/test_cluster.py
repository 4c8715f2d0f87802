"""A real Dask scheduler and two workers, on loopback."""

import importlib
import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

import lightslab
from bench.fakes import Fake, has_ended, lines_in, wait_for
from lightsbench import Study
from lightsbench.plan.runs import plan
from lightsbench.run.scheduling import RunTally, execute_on
from lightslab import InputError, Task
from lightslab.runtime.cluster import Cluster
from lightslab.runtime.progress import Meter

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
LOCAL = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp"}
ENVIRONMENT = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with distributed.LocalCluster(n_workers=0, **LOCAL) as scheduler:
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


@pytest.mark.slow
def test_the_same_rows_arrive_once_each_though_a_worker_is_killed(cluster, tmp_path):
    address, workers = cluster

    class Local(Fake):  # no worker can import it
        pass

    waiting = Local(does="wait_for_a_sign", folder=str(tmp_path))
    study = Study([waiting, Fake(does="die")], [4, 5], instances=3, time_limit=None)
    with ThreadPoolExecutor() as pool:
        running = pool.submit(study.run, tmp_path / "there", scheduler=address, report=False)
        wait_for(lambda: len(list(tmp_path.glob("*.pid"))) == 2)  # both workers are in mid-run
        workers[0].kill()
        (tmp_path / "go").touch()
        there = running.result(90)
    here = study.run(tmp_path / "here", jobs=2, report=False)
    same = ["run_id", "backend", "puzzle_id", "status", "verdict", "count", "minimum"]
    assert there[same].equals(here[same])
    lines = (tmp_path / "there" / "runs.jsonl").read_text().splitlines()
    assert sorted(json.loads(each)["run_id"] for each in lines) == sorted(here["run_id"])


@pytest.mark.slow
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


def test_a_worker_whose_copy_of_the_users_module_differs_is_refused(cluster, tmp_path, monkeypatch):
    source = "from bench.fakes import Fake\nclass Mine(Fake): pass\n"
    (tmp_path / "travelling.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    study = Study([importlib.import_module("travelling").Mine], [3], instances=1)
    with pytest.raises(InputError, match=r"a worker lacks your code .*travelling"):
        study.run(tmp_path, scheduler=cluster[0])
    (Path(psutil.Process(cluster[1][1].pid).cwd()) / "travelling.py").write_text(source + "X = 1")
    with pytest.raises(InputError, match="a worker's travelling differs"):
        study.run(tmp_path, scheduler=cluster[0])
    assert lines_in(tmp_path) == 0


def test_an_empty_cluster_says_so_and_a_worker_with_other_code_is_refused(tmp_path):
    copy = shutil.copytree(Path(lightslab.__file__).parent, tmp_path / "lightslab")
    (copy / "backends/gf2.py").write_text((copy / "backends/gf2.py").read_text() + "SLOWER = 1\n")
    meter = Meter("5 runs")
    meter.update("", 0.5, 8)  # as when the last worker has just died
    runs, lines, tally = plan([Study(["gf2"], [3])]), [], RunTally(meter, 5)
    with distributed.LocalCluster(n_workers=0, **LOCAL) as empty, ThreadPoolExecutor() as pool:
        address = empty.scheduler_address
        cluster = Cluster(Task(scheduler=address))
        running = pool.submit(execute_on, cluster, False, runs, lines.append, tally.wait_for)
        wait_for(lambda: f"waiting for a worker to join the cluster at {address}" in str(meter))
        assert "left" not in str(meter)
        command = [sys.executable, "-c", WORKER, address]  # it imports from its folder first
        with subprocess.Popen(command, cwd=tmp_path, env=ENVIRONMENT) as worker:
            try:
                with pytest.raises(InputError, match="a worker's lightsout-lab differs"):
                    running.result(90)
            finally:
                worker.kill()
                cluster.close()
    assert lines == []


def test_without_dask_the_message_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r"extra `cluster`"):
        Study(["gf2"], [3]).run(tmp_path, scheduler="unused")
