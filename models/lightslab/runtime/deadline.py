"""Time limits for long loops in code that belongs to no one task, such as a board's algebra."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lightslab.runtime.task import Task

_running: ContextVar[tuple[Task, ...]] = ContextVar("running", default=())


@contextmanager
def running(task: Task) -> Iterator[None]:
    """Make `task` the one whose clock `check_deadline` reads in this thread."""
    token = _running.set((*_running.get(), task))
    try:
        yield
    finally:
        _running.reset(token)


def running_tasks() -> tuple[Task, ...]:
    """The tasks of this thread. Each is a step of the one before."""
    return _running.get()


def check_deadline() -> None:
    """Raise `OutOfTime` if a task is running and its limit has passed."""
    if tasks := _running.get():
        tasks[-1].check()
