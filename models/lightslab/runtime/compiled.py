"""Numba kernels: compiled once a machine, in a process of their own, so that limits still hold.

A module of kernels is a file `*kernels.py` that declares each with `@kernel(signature)`. Importing
it compiles them, or loads them from the cache, so callers reach it through `Kernels` instead.
"""

from __future__ import annotations

import importlib
import logging
import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar, cast

from lightslab.runtime import kernel_cache
from lightslab.runtime.deadline import awaited, running_tasks

Function = TypeVar("Function", bound=Callable[..., Any])

# The fork makes it nobody's child, so that it outlives whatever ends the solve or the command.
_COMPILER = (
    "import os, sys; os.fork() and os._exit(0); sys.path[:] = {path!r}; "
    "from lightslab.runtime.compiled import _compile; _compile({modules!r})"
)
# What a plain grid may need, the likeliest first. No rival covers the wait for these.
_GRID_KERNELS = (
    "lightslab.search.heuristics.lp_dual.kernels",
    "lightslab.search.exact.transform.walsh_kernels",
    "lightslab.search.exact.split.pair_kernels",
    "lightslab.search.exact.split.probe_kernels",
    "lightslab.algebra.gf2.row_kernels",
)

_configuring = threading.RLock()
_importing: set[str] = set()  # modules that are in `sys.modules` already, but not whole
_uncached: set[str] = set()  # modules for which the cache has failed this process
_log = logging.getLogger("lightslab")


class Kernels:
    """A module of kernels, which is loaded when one of them is first used: `kernels.chase(…)`.

    The wait heeds the running task's limit. Call `load` ahead of work that goes to other threads.
    """

    def __init__(self, module: str) -> None:
        self._module = module

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # what pickle and other tools look for must compile nothing
            raise AttributeError(name)
        return getattr(self.load(), name)

    def load(self) -> ModuleType:
        module = self._module
        if module not in sys.modules or module in _importing:
            fill_cache(module)
            awaited(_started(_load, module))  # if the compiler failed, this shows why
        return sys.modules[module]


def kernel(*signatures: str) -> Callable[[Function], Function]:
    """Compile a function for these argument types. It releases the GIL, so threads can share it."""

    def compile_function(function: Function) -> Function:
        module = function.__module__
        if module not in _uncached:
            try:
                return _compiled(function, signatures, kernel_cache.folder_of(module))
            except Exception:  # a damaged or full cache; a fault in the kernel is raised below
                _uncached.add(module)
                kernel_cache.clear(module)
        return _compiled(function, signatures, None)

    return compile_function


def inline(function: Function) -> Function:
    """A helper that is compiled into the kernels that call it."""
    with _numba() as numba:
        return cast(Function, numba.njit(inline="always", error_model="numpy")(function))


def kernel_modules() -> list[str]:
    """Every module of kernels in this package."""
    package = Path(__file__).parent.parent
    files = (file.relative_to(package.parent) for file in package.rglob("*kernels.py"))
    return sorted(".".join(file.with_suffix("").parts) for file in files)


def cached_modules() -> list[str]:
    """Those that this machine has compiled."""
    return [module for module in kernel_modules() if _is_cached(module)]


def fill_cache(module: str) -> None:
    """Compile a module of kernels, unless this machine has them, and tell the tasks that wait."""
    if not _is_cached(module):
        for task in reversed(running_tasks()):
            task.publish(replace(task.progress, compiling=module))
        awaited(_started(_await_compiler, module))


def compile_ahead(after: str) -> None:
    """A solve has lost time to the module `after`: spare later ones the others that grids need."""
    if after in _GRID_KERNELS and kernel_cache.is_lasting():
        _run_compiler([module for module in _GRID_KERNELS if module != after], is_awaited=False)


def _is_cached(module: str) -> bool:
    awaited(_started(kernel_cache.folder_of, module))  # which imports Numba
    return kernel_cache.is_complete(module)


def _compiled(function: Function, signatures: tuple[str, ...], folder: Path | None) -> Function:
    with _numba(CACHE_DIR=str(folder)) as numba:
        dispatcher = numba.njit(nogil=True, error_model="numpy")(function)
        if folder is not None:
            folder.mkdir(exist_ok=True)  # or Numba would fall back on a folder of its own
            dispatcher.enable_caching()
        for signature in signatures:
            dispatcher.compile(signature)
    dispatcher.disable_compile()
    return cast(Function, dispatcher)


@contextmanager
def _numba(**settings: object) -> Iterator[Any]:
    """Numba with these settings, and never with `NUMBA_DISABLE_JIT`: kernels hold machine code."""
    import numba

    settings["DISABLE_JIT"] = False
    with _configuring:
        usual = {name: getattr(numba.config, name) for name in settings}
        vars(numba.config).update(settings)
        try:
            yield numba
        finally:
            vars(numba.config).update(usual)


@cache
def _started(step: Callable[[str], object], module: str) -> Future[object]:
    """Take a step once, on a thread that no limit or Ctrl-C reaches.

    A half-imported Numba never works again, and solves with short limits would never get to run.
    """
    future: Future[object] = Future()

    def take_step() -> None:
        try:
            future.set_result(step(module))
        except BaseException as error:
            future.set_exception(error)

    # Python must not exit while LLVM is at work. It need not wait for any other step.
    threading.Thread(target=take_step, daemon=step is not _load).start()
    return future


def _await_compiler(module: str) -> None:
    _log.warning("Compiling %s for this machine. This happens once.", module)
    _run_compiler([module], is_awaited=True)
    if not kernel_cache.is_complete(module):
        _log.warning("The cache cannot keep %s, so each command compiles it anew.", module)


def _run_compiler(modules: Sequence[str], is_awaited: bool) -> None:
    """It gets none of our streams, since it would keep a pipe open after the command has ended."""
    import subprocess

    environment = os.environ | {"LIGHTS_CACHE": str(kernel_cache.root()), "NUMBA_DISABLE_JIT": "0"}
    subprocess.run(
        [sys.executable, "-c", _COMPILER.format(path=list(map(str, sys.path)), modules=modules)],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE if is_awaited else subprocess.DEVNULL,  # a pipe is read to its end
        stderr=subprocess.DEVNULL,
        env=environment,
        start_new_session=True,
    )


def _compile(modules: Sequence[str]) -> None:
    """The compiler's own work. If an earlier command's is still at it, this waits for that one."""
    import fcntl

    for module in modules:
        with Path(f"{kernel_cache.folder_of(module)}.lock").open("w") as lock:
            with suppress(OSError):  # some network disks have no locks
                fcntl.flock(lock, fcntl.LOCK_EX)
            if not kernel_cache.is_complete(module):
                _load(module)


def _load(module: str) -> None:
    _importing.add(module)
    try:
        importlib.import_module(module)
    finally:
        _importing.discard(module)
    if module not in _uncached:
        kernel_cache.mark_complete(module)


if hasattr(os, "fork"):  # a fork has none of the threads that it would wait for
    os.register_at_fork(after_in_child=_started.cache_clear)
