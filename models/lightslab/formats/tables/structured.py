"""JSON, JSON Lines and property lists, as tables of levels."""

from __future__ import annotations

import json
import plistlib
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from lightslab.errors import InputError, TooLarge, quoted
from lightslab.formats.levels import Pack
from lightslab.formats.source import (
    MAX_TEXT_BYTES,
    REMARK_LINE,
    File,
    all_bytes,
    note,
    problem,
    refusing_damage,
)
from lightslab.formats.tables.packs import (
    BOARD_NAMES,
    SAMPLE,
    Record,
    Table,
    board_columns,
    check_table_size,
    is_board,
    name_of,
    pack_of,
)
from lightslab.formats.text.marks import Legend, amended
from lightslab.formats.text.one_liners import is_one_liner, shows_board
from lightslab.formats.text.splitting import legend_of

MAX_NESTING = 20
_SPACE = re.compile(r"\s*")
_BETWEEN_VALUES = re.compile(rb"(?:</\w+>|<array>|<dict>)\s*+[^<\s]")  # plistlib would drop it
_TARGETS_APART = (
    "the targets stand apart from their starts: give each level its own start and target, as "
    'pandas does with to_json(orient="records"), or rename the key "target"'
)
_FACTS = ("size", "states")  # beside a list of levels, these hold for each of them


class _Fields(dict[str, Any]):
    """Refuses a repeated key, of which the libraries would keep the last."""

    def __init__(self, pairs: Iterable[tuple[str, Any]] = ()) -> None:
        for key, value in pairs:
            self[key] = value

    def __setitem__(self, key: str, value: Any) -> None:
        if key in self:
            raise InputError(f"the key {quoted(key)} occurs twice in one object: rename one")
        super().__setitem__(key, value)


def parse_json(text: str) -> dict[int, Any]:
    """Each value of a text by its line: one in JSON, and several in JSON Lines."""
    decoder = json.JSONDecoder(object_pairs_hook=_Fields)
    values: dict[int, Any] = {}
    text = REMARK_LINE.sub("", re.sub(r"\r\n?", "\n", text))
    line, begin, end = 1, 0, 0
    with refusing_damage("JSON"):
        while (space := _SPACE.match(text, end)) and space.end() < len(text):
            line, begin = line + text.count("\n", begin, space.end()), space.end()
            try:
                value, end = decoder.raw_decode(text, begin)
            except json.JSONDecodeError as error:
                raise problem(error.lineno, f"this is not JSON ({error.msg}): correct it") from None
            if line in values:
                raise problem(line, "a second JSON value begins here: give it a line of its own")
            values[line] = value
    return values


def read_json(file: File) -> Pack:
    return _pack(parse_json(file.text), len(file.text), file)


def read_plist(file: File) -> Pack:
    data = bytes(all_bytes(file.stream))
    if not data.startswith(b"bplist") and (stray := _BETWEEN_VALUES.search(data)):
        line = data.count(b"\n", 0, stray.end()) + 1
        raise problem(line, "this text is in no value: put it in <string>…</string>, or remove it")
    with refusing_damage("plist"):
        value = plistlib.loads(data.lstrip(), dict_type=_Fields)
    return _pack({1: value}, MAX_TEXT_BYTES // 64, file)


def _check_nesting(layer: list[Any], most_parts: int) -> None:
    """A binary plist may hold one list many times over, so its parts are counted too."""
    for _ in range(MAX_NESTING + 1):
        layer = [each for each in layer if isinstance(each, dict | list)]
        most_parts -= sum(map(len, layer))
        if most_parts < 0:
            raise TooLarge("a plist may have 4 million values: split it")
        if not layer:
            return
        layer = [part for each in layer for part in _parts(each) if isinstance(part, dict | list)]
    raise TooLarge(f"the file may be nested {MAX_NESTING} deep: give a list of levels")


def _parts(value: Any) -> Any:
    return value.values() if isinstance(value, dict) else value


def _pack(values: dict[int, Any], most_parts: int, file: File) -> Pack:
    legend, column = legend_of(file), file.options.column
    _check_nesting(list(values.values()), most_parts)
    search, is_lines = _Search(legend, column), len(values) > 1
    found = [
        (line, level) for line, value in values.items() for level in search.levels(value, is_lines)
    ]
    header = list(dict.fromkeys(key for _, level in found for key in level))
    check_table_size(len(header), len(found))
    records = [
        Record(line if is_lines else number, [_text(level.get(key)) for key in header])
        for number, (line, level) in enumerate(found, 1)
    ]
    columns = (
        board_columns(header, records[:SAMPLE], column, search.is_board, legend) if found else []
    )
    if not columns:
        raise InputError(
            f"found no board under the keys {_listed(header or search.unused)}: name the key with "
            "--column, and give --lit-cells if it numbers the lit cells"
        )
    unused = search.unused
    if len(found) == 1:  # among many levels, further keys are the user's own columns
        used = (*_FACTS, "name", "target", name_of(header[columns[0]]))
        unused += [key for key in header if name_of(key) not in used]
    if unused:
        note(
            f"These keys are not used: {_listed(unused)}. Ours are start, target, size and states."
        )
    table = Table(header, records, columns, unit="line" if is_lines else "level")
    return pack_of(table, legend, file)._replace(is_table=len(found) > 1)


@dataclass
class _Search:
    """Finds the levels at any depth, and keeps the keys that lead to none."""

    legend: Legend
    column: str | None
    unused: list[str] = field(default_factory=list)

    def levels(self, value: Any, is_listed: bool, path: str = "") -> Iterator[dict[str, Any]]:
        """`is_listed` says that the value stands in a list of levels, so that it must be one."""
        named = {"name": path} if path and not is_listed else {}
        is_top_list = not path and isinstance(value, list) and _Fields in map(type, value)
        if is_top_list or self._lists_levels(value):
            for each in value:
                yield from self.levels(each, True, path)
        elif not isinstance(value, dict):
            if is_listed or not path or self._is_meant(_text(value)):
                yield named | {self.column or "board": value}
            else:
                self.unused.append(path)
        elif self._is_level(value, is_listed):
            yield named | value
        else:
            facts = {key: value[key] for key in value if name_of(key) in _FACTS}
            groups = sum(map(self._lists_levels, value.values()))
            for key in (key for key in value if key not in facts):
                if name_of(key) == "target" and self._holds_board(value[key]):
                    raise InputError(_TARGETS_APART)
                inner = f"{path}/{key}" if path else key
                group = {"group": inner} if groups > 1 and self._lists_levels(value[key]) else {}
                yield from (group | facts | each for each in self.levels(value[key], False, inner))

    def _is_level(self, fields: dict[str, Any], is_listed: bool) -> bool:
        names = [name_of(self.column)] if self.column else [*BOARD_NAMES, "start", "target"]
        drawn = [value for key, value in fields.items() if name_of(key) in names]
        if any(isinstance(each, str | list) and not self._lists_levels(each) for each in drawn):
            return True
        return is_listed and not any(map(self._lists_levels, fields.values()))

    def _lists_levels(self, value: Any) -> bool:
        """Whether a value is a list of levels, and not the rows or cells of one board."""
        if not isinstance(value, list) or not value:
            return False
        if any(isinstance(each, dict) for each in value):
            return any(self._holds_board(each) for each in value[:SAMPLE])
        first, size = value[0], self.legend.size
        if self.legend.lit_cells:
            is_pair = self.legend.numbering.uses_pairs and str(first).count("[") == 1 and first
            return isinstance(first, str | list) and not is_pair
        if isinstance(first, str | list) and size and len(first) == size[0] * size[1] > size[1]:
            return True
        return any(is_one_liner(_text(each), self.legend) for each in value[:2])

    def _holds_board(self, value: Any) -> bool:
        if not isinstance(value, dict):
            return self._is_meant(_text(value)) or self._lists_levels(value)
        return self._is_level(value, False) or any(map(self._holds_board, value.values()))

    def _is_meant(self, text: str) -> bool:
        return self.is_board(text) or is_one_liner(text, self.legend)

    def is_board(self, text: str) -> bool:
        """Unlike a line of text, a field may be a flat list, or a string of a known size."""
        if self.legend.lit_cells or "/" in text or "|" in text:
            return is_board(text, self.legend)
        unsized = amended(self.legend, size=None)
        is_flat = text.startswith("[") or (len(text) > 3 and set(text) <= self.legend.known)
        return is_board(text, self.legend) or (is_flat and shows_board(f"{text}/", unsized, 4))


def _text(value: Any) -> str:
    if value is None or isinstance(value, str):
        return (value or "").encode(errors="replace").decode()
    return json.dumps(value, ensure_ascii=False, default=str)


def _listed(keys: list[str]) -> str:
    keys = list(dict.fromkeys(keys))
    return ", ".join(map(quoted, keys[:20])) + f" and {len(keys) - 20:,} more" * (len(keys) > 20)
