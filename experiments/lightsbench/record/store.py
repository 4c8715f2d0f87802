"""The record: `runs.jsonl`, append-only, with one run a line."""

from __future__ import annotations

import json
import os
import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import fields
from io import FileIO
from pathlib import Path
from threading import Lock

from lightsbench.plan.factors import planted_share
from lightsbench.plan.instances import Instance, digest_of
from lightsbench.plan.recipes import Json, short_hash
from lightsbench.plan.runs import Terms
from lightslab import InputError, Puzzle

FORMAT = 3  # the newest that can be read; a line has the oldest that can express it
FILE_NAME = "runs.jsonl"
Folder = str | os.PathLike[str]

_LINE_START = b'{"format":'
_LONG_RECIPE = 1000  # characters; a longer one stands only in the first line that needs it
_NEEDED = {
    *("run_id", "backend", "code", "versions", "verdict", "limit", "machine", "finished"),
    *(field.name for field in fields(Terms)),
    *("status", "lower_bound", "board", "puzzle"),
}
_LOG_NAME = re.compile(r"logs/\w[\w.-]*")


def record_path(folder: Folder) -> Path:
    """The record in a folder; the record's own path will do too."""
    path = Path(folder)
    return path if path.suffix == ".jsonl" and path.is_file() else path / FILE_NAME


def read_lines(folder: Folder) -> Iterator[Json]:
    """The runs of a record, oldest first. A last line that was cut short is not one."""
    path = record_path(folder)
    if not path.is_file():
        raise InputError(f"there is no {path}: name the folder that a study was run into")
    with path.open("rb") as file:
        for number, text in enumerate(file, 1):
            if text.strip() and not _is_torn(text):
                yield _parsed(text, f"line {number} of {path}")


@contextmanager
def reporting_damage(folder: Folder, line: Json) -> Iterator[None]:
    """Blame the line, if the block cannot make sense of it."""
    try:
        yield
    except (KeyError, TypeError, AttributeError, ValueError) as error:
        raise InputError(
            f"run {line['run_id']} of {record_path(folder)} is damaged ({error!r}): "
            "delete its line, and it will be done again"
        ) from None


def lines_of(folder: Folder, run_id: str) -> list[Json]:
    """Every line of one run, oldest first, each with its recipes."""
    recipes: dict[str, Json] = {}
    found = []
    for line in read_lines(folder):
        entries = _with_recipes(line).values()
        recipes |= {entry["id"]: entry["recipe"] for entry in entries if "recipe" in entry}
        if line["run_id"] == run_id:
            found.append(line)
    if not found:
        raise InputError(f"{record_path(folder)} has no run {run_id!r}: give one of its run_id")
    for entry in (entry for line in found for entry in _with_recipes(line).values()):
        entry["recipe"] = recipes.get(entry["id"])
    return found


def puzzle_of(folder: Folder, run_id: str) -> Puzzle:
    """The very puzzle of a run, built again from the record."""
    line = lines_of(folder, run_id)[-1]
    if all(entry["recipe"] is not None for entry in _with_recipes(line).values()):
        puzzle = Instance(**_with_recipes(line)).build()
        if line["puzzle"]["digest"] in (None, digest_of(puzzle)):
            return puzzle
    raise InputError(f"the puzzle of run {run_id} is damaged: restore {record_path(folder)}")


def log_of(line: Json) -> str | None:
    """Where the run's log is within the folder. A record from elsewhere can name no other file."""
    name = line.get("log")
    return name if isinstance(name, str) and _LOG_NAME.fullmatch(name) else None


def read_log(folder: Folder, line: Json) -> str | None:
    """None if the run has no log, or its file is gone."""
    name = log_of(line)
    if name is None or not (path := record_path(folder).parent / name).is_file():
        return None
    return path.read_text("utf-8", "replace")


class Writer:
    """The one writer of a record. `append` may be called from any thread."""

    def __init__(self, file: FileIO, path: Path) -> None:
        self._file, self._path = file, path
        self._lock = Lock()
        self._spelt_out: set[str] = set()

    def catch_up(self, on_line: Callable[[Json], object]) -> None:
        """Read what is there, and mend a last line that was cut short."""
        for line in read_lines(self._path):
            with reporting_damage(self._path, line):
                self._spelt_out.update(_recipe_ids(line))
                on_line(line)
        with self._path.open("rb") as file:
            unfinished = b"".join(text for text in file if not text.endswith(b"\n"))
        if _is_torn(unfinished):
            self._file.truncate(self._size() - len(unfinished))
        elif unfinished:
            self._write(b"\n")

    def append(self, line: Json) -> None:
        """The line's `log_text`, if it has any, goes into a file of its own."""
        line = {"format": line.get("format") or _oldest_format_for(line)} | line
        with self._lock:
            if log_text := line.pop("log_text", None):
                line["log"] = self._save_log(log_text, short_hash(line["run_id"], log_text))
            line |= {key: self._brief(entry) for key, entry in _with_recipes(line).items()}
            self._write(json.dumps(line, separators=(",", ":"), allow_nan=False).encode() + b"\n")
            self._spelt_out.update(_recipe_ids(line))

    def _save_log(self, text: str, name: str) -> str:
        path = self._path.parent / "logs" / f"{name}.log"
        try:
            path.parent.mkdir(exist_ok=True)
            path.write_text(text, "utf-8")
        except OSError as error:
            raise _cannot_write(path, error) from None
        return f"logs/{path.name}"

    def _brief(self, entry: Json) -> Json:
        if entry["id"] in self._spelt_out and len(json.dumps(entry.get("recipe"))) > _LONG_RECIPE:
            return {key: value for key, value in entry.items() if key != "recipe"}
        return entry

    def _write(self, data: bytes) -> None:
        """All of it reaches the disk, or none."""
        size = self._size()
        try:
            while data:
                data = data[self._file.write(data) :]
            os.fsync(self._file.fileno())
        except OSError as error:
            with suppress(OSError):  # the next writer mends what stays
                self._file.truncate(size)
            raise _cannot_write(self._path, error) from None

    def _size(self) -> int:
        return os.fstat(self._file.fileno()).st_size


@contextmanager
def writing(folder: Folder) -> Iterator[Writer]:
    """Open a record, or start one. The system frees the lock however its holder ends."""
    import fcntl

    path = Path(folder) / FILE_NAME
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=path.parent).close()  # the report needs new files
        file = path.open("ab", buffering=0)
    except OSError as error:
        raise InputError(
            f"cannot write to the folder {path.parent} ({error.strerror}): choose another"
        ) from None
    with file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(
                f"another study is writing to {path.parent}: wait for it, or choose another folder"
            ) from None
        except OSError as error:
            raise InputError(
                f"cannot lock {path} ({error.strerror}): choose a folder on a local disk"
            ) from None
        yield Writer(file, path)


def _cannot_write(path: Path, error: OSError) -> InputError:
    return InputError(
        f"cannot write to {path} ({error.strerror}): the runs so far are safe; "
        "make room, and run the same command again"
    )


def _oldest_format_for(line: Json) -> int:
    """A reader of an older format would take the run for one on another problem."""
    if "rules" in line:
        return 3
    puzzle = line["puzzle"]
    is_classic = (
        "states" not in line["board"]
        and "constraint" not in line
        and "extras" not in puzzle
        and planted_share(puzzle["targets"]) is None
        and puzzle["recipe"].keys() <= {"seed", "start", "target", "copy"}
    )
    return 1 if is_classic else 2


def _with_recipes(line: Json) -> Json:
    return {key: line[key] for key in ("board", "puzzle", "rules") if key in line}


def _recipe_ids(line: Json) -> list[str]:
    return [entry["id"] for entry in _with_recipes(line).values() if "recipe" in entry]


def _is_torn(text: bytes) -> bool:
    """Whether this is the start of a line of ours. A power cut may leave zeros after it."""
    if text.endswith(b"\n") or not _LINE_START.startswith(text.rstrip(b"\0")[: len(_LINE_START)]):
        return False
    try:
        json.loads(text)
    except ValueError:
        return True
    return False


def _parsed(text: bytes, where: str) -> Json:
    try:
        line: Json = json.loads(text)
        newer = line["format"] > FORMAT
    except (ValueError, TypeError, KeyError, RecursionError):
        line, newer = {}, False
    if newer:
        raise InputError(
            f"{where} has format {line['format']}, newer than the format {FORMAT} that this "
            "release reads: upgrade lightsout-lab"
        )
    if not line.keys() >= _NEEDED:
        raise InputError(f"{where} is not a run: delete that line, and its run will be done again")
    return line
