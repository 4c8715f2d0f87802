import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
import pytest

from lightslab.runtime.isolation import Ending, run_isolated


def gone(pid, seconds=10):
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        try:
            if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:
            return True
        time.sleep(0.02)
    return False


def test_each_run_is_fresh_and_sees_the_present_surroundings(tmp_path, monkeypatch):
    def work(send):
        send("hello")
        sys.seen = getattr(sys, "seen", 0) + 1
        return sys.seen, Path.cwd(), os.environ.get("COLOUR")

    messages = []
    assert run_isolated(work, on_message=messages.append).value[0] == 1
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLOUR", "red")
    assert run_isolated(work).value == (1, tmp_path.resolve(), "red")
    assert messages == ["hello"]


def test_a_time_limit_kills_all_that_was_started_and_removes_its_files():
    def work(send):
        sleeper = subprocess.Popen(["sleep", "600"], start_new_session=True)
        send((os.getpid(), sleeper.pid, tempfile.mkstemp()[1]))
        time.sleep(600)

    messages = []
    while not messages:  # on a busy machine it may be killed before it has started anything
        assert run_isolated(work, seconds=0.5, on_message=messages.append).ending == Ending.TIME
    child, sleeper, file = messages[0]
    assert gone(child)
    assert gone(sleeper)
    assert not Path(file).exists()


@pytest.mark.parametrize("in_a_program", [False, True])
def test_a_memory_limit_holds(in_a_program):
    program = "import time; held = b'x' * 300 * 2**20; time.sleep(600)"

    def work(_):
        subprocess.run([sys.executable, "-c", program]) if in_a_program else exec(program)

    outcome = run_isolated(work, memory_mb=150, seconds=60)
    assert outcome.ending == Ending.MEMORY
    assert outcome.usage.peak_mb > 150


@pytest.mark.slow
def test_a_run_is_not_charged_for_the_memory_of_earlier_ones():
    def idle_mb():
        return run_isolated(lambda _: None).usage.peak_mb

    before = idle_mb()
    for mb in (60, 25, 20, 12):  # allocators keep blocks of middling size for reuse
        data = b"x" * (mb << 20)
        assert run_isolated(lambda send, data=data: send(data) or data).value == data
        assert idle_mb() < before + 5


def test_cancelled_work_does_not_answer_the_next_call():
    def chatty(send):
        while True:
            send("stale")

    def give_up(_):
        raise LookupError

    with pytest.raises(LookupError):
        run_isolated(chatty, on_message=give_up)
    messages = []
    assert run_isolated(lambda _: 7, on_message=messages.append).value == 7
    assert messages == []


def test_work_that_is_cancelled_during_the_imports_does_not_answer_the_next_call(
    tmp_path, monkeypatch
):
    go = tmp_path / "go"
    held = f"import os, time\nwhile not os.path.exists({str(go)!r}): time.sleep(0.01)\n"
    (tmp_path / "held.py").write_text(held)
    monkeypatch.syspath_prepend(tmp_path)

    def give_up():
        raise LookupError

    for _ in range(2):
        with pytest.raises(LookupError):
            run_isolated(lambda _: "stale", preload=["held"], poll=give_up)
    assert run_isolated(lambda _: 7, preload=["held"], poll=go.touch).value == 7


def test_a_killed_supervisor_is_replaced():
    outcome = run_isolated(lambda _: (os.kill(os.getppid(), 9), time.sleep(5)))
    assert outcome.ending == Ending.DIED
    assert run_isolated(lambda _: 7).value == 7


def test_nothing_outlives_a_killed_caller():
    program = """
import os
from lightslab.runtime.isolation import run_isolated

def work(send):
    send((os.getpid(), os.getppid()))
    while True:
        pass

run_isolated(work, on_message=lambda pids: print(*pids, flush=True))
"""
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as caller:
        pids = caller.stdout.readline().split()
        caller.kill()
    assert [gone(int(pid)) for pid in pids] == [True, True]


def test_work_that_is_paused_in_mid_message_does_not_outlive_a_killed_caller():
    program = """
import os, signal
from multiprocessing.connection import Connection
from lightslab.runtime.isolation import run_isolated

def work(send):
    def write_a_part(connection, message):
        os.write(connection.fileno(), bytes(message[:2]))
        print(os.getpid(), os.getppid(), flush=True)
        os.kill(os.getpid(), signal.SIGSTOP)
        os.write(connection.fileno(), bytes(message[2:]))

    Connection._send = write_a_part
    send(1)
    signal.pause()

run_isolated(work)
"""
    with subprocess.Popen([sys.executable, "-c", program], stderr=subprocess.PIPE) as caller:
        pids = caller.stderr.readline().split()
        caller.kill()
        assert [gone(int(pid)) for pid in pids] == [True, True]


def test_work_with_no_limit_is_suspended_with_its_caller():
    program = """
import time
from lightslab.runtime.isolation import run_isolated

run_isolated(lambda send: time.sleep(600), on_start=lambda pid: print(pid, flush=True))
"""
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as caller:
        try:
            child = psutil.Process(int(caller.stdout.readline()))
            for number in signal.SIGSTOP, signal.SIGCONT, signal.SIGSTOP:
                caller.send_signal(number)
                status = "stopped" if number == signal.SIGSTOP else "sleeping"
                assert any(time.sleep(0.01) or child.status() == status for _ in range(6000))
        finally:
            caller.kill()
    assert gone(child.pid)


def test_the_caller_can_exit_while_a_supervisor_is_in_a_finaliser(tmp_path):
    (tmp_path / "litter.py").write_text(
        "import os, pathlib, time\n"
        "class Litter:\n"
        "    def __del__(self):\n"
        "        pathlib.Path('finalising').touch()\n"
        "        time.sleep(1)\n"
        "os.register_at_fork(after_in_parent=Litter)\n"
    )
    program = (
        "import os, threading, time\n"
        "from lightslab.runtime.isolation import run_isolated\n"
        "work = lambda: run_isolated(lambda _: time.sleep(100), preload=['litter'])\n"
        "threading.Thread(target=work, daemon=True).start()\n"
        "while not os.path.exists('finalising'): time.sleep(0.01)\n"
    )
    command = [sys.executable, "-c", program]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=30)
    assert (done.returncode, done.stderr) == (0, "")


def test_a_cached_helper_of_a_script_travels_with_the_work():
    program = """
from functools import cache
from lightslab.runtime.isolation import run_isolated

@cache
def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)

print(run_isolated(lambda _: fibonacci(80), seconds=30).value)
"""
    assert subprocess.check_output([sys.executable, "-c", program]) == b"23416728348467685\n"
