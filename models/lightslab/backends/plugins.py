"""Backends from elsewhere: a class in the user's own file, or in another installed package."""

from __future__ import annotations

import hashlib
import inspect
import sys
import traceback
from functools import lru_cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from threading import RLock
from types import ModuleType
from typing import Any

from lightslab.backends.base import Backend
from lightslab.errors import InputError

GROUP = "lightslab.backends"

_loading = RLock()
_unfinished: set[Path] = set()


def installed() -> dict[str, EntryPoint]:
    found = {entry.name: entry for entry in entry_points(group=GROUP)}
    return dict(sorted(found.items()))


def from_entry_point(entry: EntryPoint) -> type[Backend]:
    try:
        found = entry.load()
    except Exception as error:
        raise InputError(
            f"the backend {entry.name} cannot be loaded from {entry.value} ({_summary(error)}): "
            "repair or remove its package"
        ) from error
    origin = {entry.dist.name: entry.dist.version} if entry.dist else {}
    return _known_as(found, entry.name, origin)


def from_file(name: str) -> type[Backend]:
    """The class that `PATH.py:Class` names."""
    given, _, attribute = (name, "", "") if name.endswith(".py") else name.rpartition(":")
    path = Path(given).expanduser().resolve()
    try:
        source = path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {given} ({error.strerror}): check the path") from None
    with _loading:
        module = _run(path, source)
    if not hasattr(module, attribute):
        own = [
            f"{given}:{key}"
            for key, value in vars(module).items()
            if _is_backend(value) and value.__module__ == module.__name__
        ]
        cause = f"has no class {attribute!r}" if attribute else "is a file, not a class"
        fix = f"use {', '.join(own)}" if own else "define a subclass of lightslab.Backend in it"
        raise InputError(f"{given} {cause}: {fix}")
    return _known_as(getattr(module, attribute), name, {path.name: fingerprint(source)})


def fingerprint(content: bytes) -> str:
    """Stands in for the version of a file that has none."""
    return "sha256:" + hashlib.sha256(content).hexdigest()[:12]


def run_file(path: Path, source: bytes) -> ModuleType:
    """Run a file as a module that nothing can import, so that its classes are pickled whole."""
    module = ModuleType(f"_lightslab_file_{path.stem}")
    module.__file__ = str(path)

    class StandIn(ModuleType):
        """Dataclasses read their module's `__dict__`. Pickle asks for attributes, and must find
        none: the file may start a study while it runs."""

        @property
        def __dict__(self) -> dict[str, Any]:  # type: ignore[override]
            return vars(module)

    sys.modules[module.__name__] = StandIn(module.__name__)
    try:
        exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    finally:
        sys.modules.pop(module.__name__, None)
    return module


def failing_line(error: BaseException, path: Path) -> int | None:
    """The last line of a file that an error passed through."""
    frames = reversed(traceback.extract_tb(error.__traceback__))
    return next((frame.lineno for frame in frames if frame.filename == str(path)), None)


@lru_cache(maxsize=32)
def _run(path: Path, source: bytes) -> ModuleType:
    if path in _unfinished:
        raise InputError(
            f"{path.name} names itself as a backend while it loads: pass the class instead"
        )
    if str(path.parent) not in sys.path:  # it may import the files beside it
        sys.path.append(str(path.parent))
    _unfinished.add(path)
    try:
        return run_file(path, source)
    except (Exception, SystemExit) as error:
        where = f" at line {line}" if (line := failing_line(error, path)) else ""
        raise InputError(f"{path.name} fails{where} ({_summary(error)}): correct it") from error
    finally:
        _unfinished.remove(path)


def _known_as(found: Any, name: str, origin: dict[str, str]) -> type[Backend]:
    """A subclass whose spec leads back to it, and whose versions change when its code does."""
    if not _is_backend(found):
        raise InputError(f"{name} is not a backend: make it a subclass of lightslab.Backend")
    if inspect.isabstract(found):
        raise InputError(f"{name} cannot solve: give it the method solve(self, puzzle, task)")

    def versions(self: Backend) -> dict[str, str]:
        return {**origin, **found.versions(self)}

    body = {"name": name, "versions": versions, "__doc__": found.__doc__, "__module__": __name__}
    return type(found.__name__, (found,), body)


def _is_backend(value: object) -> bool:
    return isinstance(value, type) and issubclass(value, Backend)


def _summary(error: BaseException) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split())
