"""The settings in a spec: `key=value,key=value`.

A value that holds a comma goes in double quotes, in which a double quote is written twice.
"""

from __future__ import annotations

import re
from collections.abc import Mapping

from lightslab.errors import InputError

_SETTING = re.compile(r'([^=,]*)=\s*(?:"((?:[^"]|"")*)"\s*|([^,]*))(?:,[\s,]*|\Z)')


def parse_settings(text: str) -> dict[str, str]:
    settings: dict[str, str] = {}
    rest = text.lstrip(", ")
    while rest:
        match = _SETTING.match(rest)
        if match is None:
            raise InputError(
                f"the backend option {rest.partition(',')[0]!r} has no value: write key=value, "
                "with double quotes around a value that holds a comma"
            )
        key, quoted, plain = match[1].strip(), match[2], match[3]
        if key in settings:
            raise InputError(f"the backend option {key!r} is given twice: keep one")
        settings[key] = plain.strip() if quoted is None else quoted.replace('""', '"')
        rest = rest[match.end() :]
    return settings


def format_settings(settings: Mapping[str, str]) -> str:
    """The inverse of `parse_settings`."""
    return ",".join(f"{key}={_quoted(value)}" for key, value in settings.items())


def _quoted(value: str) -> str:
    if "," in value or value.startswith('"') or value != value.strip():
        return '"' + value.replace('"', '""') + '"'
    return value
