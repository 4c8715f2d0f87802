"""Where compiled kernels are kept, and whether what is there can be trusted."""

from __future__ import annotations

import hashlib
import importlib.util
import logging
import os
import shutil
import sys
import tempfile
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path

_INLINED_SOURCE = Path(__file__).with_name("vectors.py")  # kernels of any module hold its code
_STAMP = "compiled"  # lists a module's files, once all are written
_TEMPORARY_PREFIX = "lightslab-temporary-"
_NEEDED_BYTES = 16 << 20
_log = logging.getLogger("lightslab")


def is_complete(module: str) -> bool:
    """Whether all of a module's kernels are there, and whole. Damaged ones are removed."""
    try:
        if (folder_of(module) / _STAMP).read_bytes() == _listing(module):
            return True
    except OSError:
        return False
    clear(module)
    return False


def mark_complete(module: str) -> None:
    stamp = folder_of(module) / _STAMP
    if not stamp.exists():
        with suppress(OSError):  # on a full disk, the next process compiles again
            draft = stamp.with_suffix(f".{os.getpid()}")
            draft.write_bytes(_listing(module))
            draft.replace(stamp)


def clear(module: str) -> None:
    shutil.rmtree(folder_of(module), ignore_errors=True)


def _listing(module: str) -> bytes:
    files = sorted(folder_of(module).rglob("*.nb[ic]"))
    return "".join(f"{file.name} {zlib.crc32(file.read_bytes())}\n" for file in files).encode()


@cache
def folder_of(module: str) -> Path:
    """Where a module's machine code is kept: a new place whenever that code would differ."""
    import llvmlite.binding
    import numba
    from numba.core.codegen import get_host_cpu_features

    source = Path(importlib.util.find_spec(module).origin)  # type: ignore[arg-type, union-attr]
    cpu = numba.config.CPU_NAME or llvmlite.binding.get_host_cpu_name()
    features = numba.config.CPU_FEATURES, get_host_cpu_features()
    made_by = sys.version, numba.__version__, cpu, features, str(source), source.stat().st_mtime
    key = hashlib.sha256(
        source.read_bytes() + _INLINED_SOURCE.read_bytes() + repr(made_by).encode()
    )
    return root() / f"{module}-{key.hexdigest()[:16]}"


@cache
def root() -> Path:
    """The user's cache folder, since the package's own may be read-only."""
    import platformdirs

    with suppress(OSError, RuntimeError):
        chosen = os.environ.get("LIGHTS_CACHE") or platformdirs.user_cache_dir("lightslab")
        folder = Path(chosen).expanduser().absolute()
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
        if shutil.disk_usage(folder).free >= _NEEDED_BYTES:
            return folder
    _log.warning(
        "The cache folder is not writable, or full: set LIGHTS_CACHE to keep compiled code."
    )
    return Path(_temporary_folder().name)


def is_lasting() -> bool:
    """Whether the cache outlives this process."""
    return not root().name.startswith(_TEMPORARY_PREFIX)


@cache
def _temporary_folder() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix=_TEMPORARY_PREFIX)
