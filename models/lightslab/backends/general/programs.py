"""Find and run somebody's program, with no shell."""

from __future__ import annotations

import os
import re
import shlex
import shutil
import signal
import subprocess
import sysconfig
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile

from lightslab.backends.general.runs import GaveUp
from lightslab.errors import BackendFailed, InputError
from lightslab.runtime.task import Task

MAX_OUTPUT_BYTES = 256 << 20
_POLL_SECONDS = 0.01
# A program that a timer ends: the `timeout` command's, its own, or `ulimit -t`.
_TIMEOUT_STATUS = 124
_TIMER_SIGNALS = [getattr(signal, name, None) for name in ("SIGALRM", "SIGVTALRM", "SIGXCPU")]
# How programs say that they stopped at a limit of their own: CaDiCaL, Z3, cvc5, and by convention.
_OWN_LIMIT = re.compile(
    r"^\s*(c UNKNOWN|timeout|.*interrupted by timeout.*|s (UNKNOWN|INDETERMINATE)|unknown)\s*$",
    re.MULTILINE,
)


def words_of(command: str) -> list[str]:
    """A command's words, quoted as in a shell, with the program's full path first."""
    if program := _located(command):  # a path with spaces needs no quotes
        return [program]
    try:
        words = shlex.split(command, posix=os.name == "posix")
    except ValueError as error:
        raise InputError(f"cannot read the command {command!r} ({error}): mend it") from None
    if not words:
        raise InputError("the command is empty: write command=PROGRAM")
    if program := _located(words[0]):
        return [program, *words[1:]]
    if os.path.isfile(words[0]):  # noqa: PTH113 (a Path raises on a name that is too long)
        raise InputError(f"cannot run {words[0]!r}: make it executable, and write it as a path")
    raise InputError(f"there is no program {words[0]!r}: install it, or give its full path")


def _located(name: str) -> str | None:
    """On the PATH or else beside Python, where packages such as z3-solver put their programs."""
    name = os.path.expanduser(name)  # noqa: PTH111 (a Path would drop the "./" of "./solver")
    found = shutil.which(name) or shutil.which(name, path=sysconfig.get_path("scripts"))
    return found and str(Path(found).absolute())


def run_program(words: list[str], task: Task) -> subprocess.CompletedProcess[str]:
    """Run to its end, or kill it at the task's limit."""
    # Files, not pipes: a child that the program leaves behind would hold a pipe open.
    with TemporaryFile() as output, TemporaryFile() as errors:
        try:
            process = subprocess.Popen(
                words, stdin=subprocess.DEVNULL, stdout=output, stderr=errors
            )
        except OSError as error:
            raise BackendFailed(f"cannot start {words[0]}: {error.strerror}") from None
        try:
            while process.poll() is None:
                task.check()
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_POLL_SECONDS)
                if sum(os.fstat(f.fileno()).st_size for f in (output, errors)) > MAX_OUTPUT_BYTES:
                    raise BackendFailed(f"the program printed over {MAX_OUTPUT_BYTES >> 20} MB")
        finally:
            process.kill()
            process.wait()
            output.seek(0)
            errors.seek(0)
            texts = [file.read().decode(errors="replace") for file in (output, errors)]
            if task.verbose:
                print(*texts, sep="", end="", flush=True)
        return subprocess.CompletedProcess(words, process.returncode, *texts)


def why_unanswered(finished: subprocess.CompletedProcess[str], fault: BackendFailed) -> Exception:
    """A limit of the program's own, or else a failure: how it ended, and what it said first."""
    status = finished.returncode
    said_so = _OWN_LIMIT.search(f"{finished.stdout}\n{finished.stderr}")
    if said_so or status == _TIMEOUT_STATUS or -status in _TIMER_SIGNALS:
        return GaveUp()
    ending = f"was killed by signal {-status}" if status < 0 else f"exited with {status}"
    said = " ".join((finished.stderr.strip() or finished.stdout)[:2000].split())
    start = repr(said[:200]) if said else "nothing"
    return BackendFailed(f"the program {fault}: it {ending}, and said {start}")
