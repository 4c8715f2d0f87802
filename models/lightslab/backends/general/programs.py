"""Find and run somebody's program, with no shell."""

from __future__ import annotations

import os
import shlex
import shutil
import signal
import subprocess
import sysconfig
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile

from lightslab.backends.plugins import fingerprint
from lightslab.errors import BackendFailed, InputError
from lightslab.runtime.task import OutOfTime, Task

MAX_OUTPUT_BYTES = 256 << 20
_POLL_SECONDS = 0.01
_VERSION_SECONDS = 3.0
_TIMEOUT_STATUS = 124  # of the `timeout` command
_TIMER_SIGNALS = [getattr(signal, name, None) for name in ("SIGALRM", "SIGVTALRM", "SIGXCPU")]


@dataclass(frozen=True)
class Finished:
    status: int
    output: str
    errors: str

    @property
    def was_timed_out(self) -> bool:
        """Whether a timer ended it: its own, the `timeout` command's, or `ulimit -t`."""
        return self.status == _TIMEOUT_STATUS or -self.status in _TIMER_SIGNALS

    @property
    def summary(self) -> str:
        """How it ended, and the start of what it said."""
        killed = self.status < 0
        ending = f"was killed by signal {-self.status}" if killed else f"exited with {self.status}"
        said = " ".join((self.errors.strip() or self.output)[:2000].split())
        return f"it {ending}, and said {said[:200]!r}" if said else f"it {ending}, and said nothing"


def split(command: str) -> list[str]:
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


def run(words: list[str], task: Task) -> Finished:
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
        return Finished(process.returncode, *texts)


def files(words: list[str]) -> list[Path]:
    """The program, and the files that its command names, also as in `--config=FILE`."""
    names = (name for word in words for name in (word, word.partition("=")[2]))
    return [Path(name) for name in names if os.path.isfile(name)]  # noqa: PTH113 (as above)


def versions(words: list[str]) -> dict[str, str]:
    """What the program says to `--version`, and a fingerprint of each file in the command."""
    found = {}
    for path in files(words):
        found[str(path) if path.name in found else path.name] = fingerprint(path.read_bytes())
    with suppress(OutOfTime, BackendFailed):
        finished = run([words[0], "--version"], Task(time_limit=_VERSION_SECONDS))
        first_line = finished.output.strip().partition("\n")[0].strip()
        if finished.status == 0 and any(map(str.isdigit, first_line)):
            name = Path(words[0]).name
            found[name] = f"{first_line[:80]} ({found[name]})"
    return found
