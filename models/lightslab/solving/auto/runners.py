"""Those who run in a race: the algebra in this process, and each rival in one of its own."""

from __future__ import annotations

import os
import signal
from concurrent.futures import Executor, Future
from contextlib import suppress
from dataclasses import replace

from lightslab.backends.base import Backend
from lightslab.errors import InputError
from lightslab.puzzle import Puzzle
from lightslab.runtime.task import Task
from lightslab.solving.attempts import Attempt, attempt_isolated, stopped

MOST_MEMORY_PERCENT = 25  # of the machine's, for each rival


class Dismissed(Exception):
    """Ends the work of a runner that is no longer needed."""


class Runner:
    """A backend in a race. Its task holds what it has offered."""

    def __init__(self, backend: Backend, task: Task, has_turn: bool) -> None:
        self.backend, self.task, self.has_turn = backend, task, has_turn
        self.is_out = False  # it has finished, or must stop
        self.used = 0.0  # seconds of turns; the algebra's count less when there are several rivals

    @property
    def can_pause(self) -> bool:
        return True

    def set_turn(self, has_turn: bool) -> None:
        self.has_turn = has_turn


class Rival(Runner):
    """Its process starts at its first turn, and is stopped by a signal between turns."""

    def __init__(self, backend: Backend, task: Task, puzzle: Puzzle, threads: Executor) -> None:
        super().__init__(backend, task, has_turn=False)
        self._puzzle, self._threads = puzzle, threads
        self.attempt: Future[Attempt] | None = None
        self._group: int | None = None  # of its process, while that lives

    @property
    def can_pause(self) -> bool:
        """Not while its supervisor imports it: a supervisor must be awake to notice our death."""
        return self.attempt is None or self._group is not None

    def set_turn(self, has_turn: bool) -> None:
        if self.attempt is None and has_turn:
            self.attempt = self._threads.submit(self._run)
        elif (group := self._group) is not None:  # each turn: its supervisor may have woken it
            with suppress(ProcessLookupError, PermissionError):  # it has just ended
                os.killpg(group, signal.SIGCONT if has_turn else signal.SIGSTOP)
        self.has_turn = has_turn

    def _run(self) -> Attempt:
        try:
            return attempt_isolated(
                self.backend, self._puzzle, self.task, poll=self._poll, on_start=self._note_group
            )
        except (OSError, InputError) as error:  # it could not be started
            return replace(stopped(self.task, None), error=str(error))
        finally:
            self._group = None

    def _note_group(self, group: int) -> None:
        self._group = group

    def _poll(self) -> None:
        """Nobody asked for a rival, so it leaves before it can take the machine's memory."""
        import psutil

        with suppress(psutil.Error):
            group = self._group
            if group and psutil.Process(group).memory_percent() > MOST_MEMORY_PERCENT:
                self.is_out = True
        if self.is_out:
            raise Dismissed
