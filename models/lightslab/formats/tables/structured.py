"""JSON, JSON Lines and property lists, as tables of levels."""

from __future__ import annotations

import json
import plistlib
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any
from xml.etree import ElementTree

from lightslab.errors import InputError, TooLarge, quoted
from lightslab.formats.ledger import Ledger, Suggestion, Unclear, listed, problem
from lightslab.formats.levels import Pack
from lightslab.formats.options import ReadOptions
from lightslab.formats.source import MAX_TEXT_BYTES, REMARK_LINE, File, all_bytes, refusing_damage
from lightslab.formats.tables.packs import (
    BOARD_NAMES,
    SAMPLE,
    LevelTable,
    Record,
    board_columns,
    check_table_size,
    is_board,
    name_of,
    pack_of,
    role_of,
    suggested_keys,
)
from lightslab.formats.text.marks import Legend, amended
from lightslab.formats.text.one_liners import is_one_liner, shows_board

MAX_NESTING = 20
MAX_PATH = 1_000
_SPACE = re.compile(r"\s*")
_PLIST_MARKUP = "plist array dict key string integer real true false version"
_CONTAINERS = ("plist", "array", "dict", "graphml", "graph", "node", "edge")  # hold no text
_TARGETS_APART = (
    "the targets stand apart from their starts: give each level its own start and target, as "
    'pandas does with to_json(orient="records"), or rename the key "target"'
)
_FACTS = ("size", "states", "rows", "columns")  # beside a list of levels, these hold for each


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
    data = all_bytes(file.stream).lstrip()
    with refusing_damage("plist"):
        value = plistlib.loads(data, dict_type=_Fields)
        if not data.startswith(b"bplist"):
            root = entered_markup(data, _PLIST_MARKUP, file.ledger)
            if root.tag == "plist" and len(root) > 1:  # of which plistlib keeps the last
                raise InputError("the plist holds several values: put them in one <array>")
    return _pack({1: value}, MAX_TEXT_BYTES // 64, file)


def entered_markup(xml: str | bytes, known: str, ledger: Ledger) -> ElementTree.Element:
    """The root. Readers of XML pass over tags and attributes not `known`, and text between tags."""
    root = ElementTree.fromstring(xml)
    names, texts = set(), []
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]  # without its namespace
        names |= {element.tag, *element.attrib}
        texts += [element.tail, element.text if element.tag in _CONTAINERS else ""]
    own = {name.rpartition("}")[2] for name in names} - set(known.split())
    ledger.enter("tags and attributes", sorted(own))
    ledger.enter("texts between tags", filter(None, map(str.strip, filter(None, texts))))
    return root


def _check_nesting(layer: list[Any], most_parts: int) -> None:
    """A binary plist may hold one list or string many times over, so its parts are counted too."""
    characters = 0
    for _ in range(MAX_NESTING + 1):
        characters += sum(len(each) for each in layer if isinstance(each, str | bytes))
        layer = [each for each in layer if isinstance(each, dict | list)]
        most_parts -= sum(map(len, layer))
        if most_parts < 0 or characters > MAX_TEXT_BYTES:
            raise TooLarge("a plist may have 4 million values, and 256 MB of them: split it")
        if not layer:
            return
        layer = [part for each in layer for part in _parts(each)]
    raise TooLarge(f"the file may be nested {MAX_NESTING} deep: give a list of levels")


def _parts(value: Any) -> Any:
    return [*value, *value.values()] if isinstance(value, dict) else value


def _pack(values: dict[int, Any], most_parts: int, file: File) -> Pack:
    legend = file.legend()
    _check_nesting(list(values.values()), most_parts)
    search, is_lines = _LevelFinder(legend), len(values) > 1
    found = [
        (line, level) for line, value in values.items() for level in search.levels(value, is_lines)
    ]
    header = list(dict.fromkeys(key for _, level in found for key in level))
    check_table_size(len(header), len(found))
    # What stands beside a list of levels is repeated in each.
    texts = (value for _, level in found for value in level.values() if isinstance(value, str))
    if sum(map(len, texts)) > MAX_TEXT_BYTES:
        raise TooLarge(f"the levels may hold {MAX_TEXT_BYTES // 10**6} MB: shorten what they share")
    records = [
        Record(line if is_lines else number, [_text(level.get(key)) for key in header])
        for number, (line, level) in enumerate(found, 1)
    ]
    columns = board_columns(header, records[:SAMPLE], search.is_board, legend) if found else []
    if not columns:
        keys = header or list(search.unused)
        shown = listed(list(map(quoted, keys)))
        raise Unclear(
            f"found no board under the keys {shown}: draw one, as 01/10",
            Suggestion("if that key holds it", column=keys[:5]),
            Suggestion("if a level lists its lit cells", lit_cells=True),
        )
    beside = {path.rpartition("/")[2]: text for path, text in search.unused.items()}
    file.ledger.enter("keys", list(search.unused), *suggested_keys(beside, legend))
    file.ledger.use("keys", ["group"] * search.has_groups)
    table = LevelTable(header, records, columns, unit="line" if is_lines else "level", kind="keys")
    return pack_of(table, legend, file)._replace(is_table=len(found) > 1)


class _LevelFinder:
    """Finds the levels at any depth, and keeps the keys that lead to none."""

    def __init__(self, legend: Legend) -> None:
        self.legend, self.options = legend, legend.options
        self.unused: dict[str, str] = {}  # each path, and its value
        self.has_groups = False

    def levels(self, value: Any, is_listed: bool, path: str = "") -> Iterator[dict[str, Any]]:
        """`is_listed` says that the value stands in a list of levels, so that it must be one."""
        named = {"name": path} if path and not is_listed else {}
        is_top_list = not path and isinstance(value, list) and _Fields in map(type, value)
        if is_top_list or self._lists_levels(value):
            for each in value:
                yield from self.levels(each, True, path)
        elif not isinstance(value, dict):
            if is_listed or not path or self._is_meant(_text(value)):
                yield named | {self.options.start_column or "board": value}
            elif text := _text(value):
                self.unused[path] = text
        elif self._is_level(value, is_listed):
            yield named | value
        else:
            yield from self._levels_under_keys(value, path)

    def _levels_under_keys(self, value: dict[str, Any], path: str) -> Iterator[dict[str, Any]]:
        if len(path) > MAX_PATH:
            raise TooLarge(
                f"the keys that lead to a level may have {MAX_PATH:,} characters: cut them"
            )
        roles = {key: role_of(key, self.options) for key in value}
        facts = {key: _text(value[key]) for key in value if roles[key] in _FACTS}
        paths = {key: f"{path}/{key}" if path else key for key in value}
        groups, untaken = sum(map(self._lists_levels, value.values())), dict(facts)
        for key in (key for key in value if key not in facts):
            if roles[key] == "target" and self._holds_board(value[key]):
                raise InputError(_TARGETS_APART)
            is_group = groups > 1 and self._lists_levels(value[key])
            self.has_groups |= is_group
            for level in self.levels(value[key], False, paths[key]):
                untaken = untaken and {fact: facts[fact] for fact in untaken if fact in level}
                yield ({"group": paths[key]} if is_group else {}) | facts | level
        self.unused |= {paths[key]: text for key, text in untaken.items()}

    def _is_level(self, fields: dict[str, Any], is_listed: bool) -> bool:
        drawn = [value for key, value in fields.items() if _is_for_boards(key, self.options)]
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
        if self.options.lit_cells:
            is_pair = self.options.numbering.uses_pairs and str(first).count("[") == 1 and first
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
        if self.options.lit_cells or "/" in text or "|" in text:
            return is_board(text, self.legend)
        unsized = amended(self.legend, size=None)
        is_flat = text.startswith("[") or (len(text) > 3 and set(text) <= self.legend.known)
        return is_board(text, self.legend) or (is_flat and shows_board(f"{text}/", unsized, 4))


def _text(value: Any) -> str:
    if value is None or isinstance(value, str):
        return (value or "").encode(errors="replace").decode()
    return json.dumps(value, ensure_ascii=False, default=str)


@lru_cache(maxsize=1024)
def _is_for_boards(key: str, options: ReadOptions) -> bool:
    if options.start_column:
        return name_of(key) == name_of(options.start_column)
    return role_of(key, options) in (*BOARD_NAMES, "start", "target")
