"""Run the pieces of a proof on the workers of a Dask scheduler."""

from __future__ import annotations

import hashlib
import logging
import pickle
import warnings
from collections.abc import Callable
from concurrent.futures import CancelledError
from functools import cache, partial
from pathlib import Path
from typing import Any

from lightslab.errors import InputError
from lightslab.runtime.task import Task

_CONNECT_SECONDS = 10
_POLL_SECONDS = 0.2
_FETCH_SECONDS = 10  # for a result that is ready, unless its worker has just died
_POLLS_BEFORE_ASKING = 10  # whether there are any workers
_log = logging.getLogger("lightslab")


def connect(address: str) -> Any:
    """A Dask client, or an error that says what to do."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError("a scheduler needs Dask: install this package's extra `cluster`") from None
    try:
        return Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"no Dask scheduler answers at {address} ({error}): give the address that it printed"
        ) from None


class Cluster:
    """Dask gives a dead worker's pieces to another. Only this process takes results."""

    def __init__(self, task: Task) -> None:
        self._task, self._client = task, connect(task.scheduler)
        self._sent: dict[int, tuple[object, Any]] = {}  # by id: a subject, and its future
        self._running: set[Any] = set()
        self._fetched: dict[str, bytes] = {}  # results that have not been asked for yet
        self._has_said_no_workers = False
        self.piece_bytes = self.subject_bytes = 0

    def close(self) -> None:
        self._client.close()

    def start(self, subject: object, call: Callable[[Any], object]) -> Any:
        """Begin `call(subject)`. The subject is sent once, however many calls need it."""
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            if id(subject) not in self._sent:
                # A task, and not scattered data: the scheduler can make it again if workers die.
                sent = pickle.dumps(subject)
                self.subject_bytes += len(sent)
                self._sent[id(subject)] = subject, self._submit(_unpack, sent)
            piece = pickle.dumps(call)
            self.piece_bytes += len(piece)
            future = self._submit(_run_piece, piece, self._sent[id(subject)][1])
        self._running.add(future)
        return future

    def _submit(self, function: Callable[..., object], *arguments: object) -> Any:
        return self._client.submit(function, code_digest(), *arguments, pure=False)

    def result(self, future: Any) -> Any:
        from distributed import KilledWorker

        polls = 0
        try:
            while future.key not in self._fetched:
                self._task.check()
                try:
                    self._fetch(future)
                except TimeoutError:
                    polls += 1
                    if polls % _POLLS_BEFORE_ASKING == 0:
                        self._say_if_no_workers()
        except (KilledWorker, CancelledError, OSError) as error:
            raise InputError(
                f"the cluster lost its scheduler, or one piece's workers again and again "
                f"({type(error).__name__}): with a checkpoint, the same command goes on from here"
            ) from error
        answer = self._fetched.pop(future.key)
        self.piece_bytes += len(answer)
        return pickle.loads(answer)

    def _fetch(self, future: Any) -> None:
        """Wait a little for one result. Then fetch all that are ready, as each trip takes time."""
        future.exception(_POLL_SECONDS)
        ready = [each for each in self._running if each is future or each.status == "finished"]
        gather = partial(self._client.gather, ready, asynchronous=True)
        answers = self._client.sync(gather, callback_timeout=_FETCH_SECONDS)
        self._running.difference_update(ready)
        self._fetched.update(zip((each.key for each in ready), answers, strict=True))

    def _say_if_no_workers(self) -> None:
        has_none = not self._client.nthreads()
        if has_none and not self._has_said_no_workers:
            _log.warning("Waiting for a worker to join the scheduler at %s.", self._task.scheduler)
        self._has_said_no_workers = has_none


@cache
def code_digest() -> str:
    """Of the search's source. A piece means something else to other code, and spoils the proof."""
    sources = sorted(Path(__file__).parents[1].rglob("*.py"))
    return hashlib.sha256("".join(each.read_text("utf-8") for each in sources).encode()).hexdigest()


def _check_code(digest: str) -> None:
    if digest != code_digest():
        raise InputError(
            "a worker has other search code than this machine: install the same on all"
        )


def _unpack(digest: str, subject: bytes) -> object:
    _check_code(digest)
    return pickle.loads(subject)


def _run_piece(digest: str, call: bytes, subject: object) -> bytes:
    _check_code(digest)
    return pickle.dumps(pickle.loads(call)(subject))
