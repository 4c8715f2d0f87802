"""From a spec to a backend. A backend's module is imported only when it is asked for."""

from __future__ import annotations

import importlib

from lightslab.backends.base import Backend
from lightslab.errors import InputError

BUILT_IN = {
    "gf2": "lightslab.backends.gf2:Gf2",
    "gf2-fast": "lightslab.backends.gf2_fast:Gf2Fast",
}
DEFAULT = "gf2-fast"


def get_backend(spec: str | Backend) -> Backend:
    """The backend for `NAME` or `NAME:key=value,key=value`; an instance stands for itself."""
    if isinstance(spec, Backend):
        return spec
    name, _, settings = spec.partition(":")
    return backend_class(name)(**_parse_settings(settings))


def backend_names() -> list[str]:
    return list(BUILT_IN)


def backend_class(name: str) -> type[Backend]:
    if name not in BUILT_IN:
        raise InputError(f"unknown backend {name!r}: use {', '.join(backend_names())}")
    module, _, attribute = BUILT_IN[name].partition(":")
    found: type[Backend] = getattr(importlib.import_module(module), attribute)
    return found


def _parse_settings(text: str) -> dict[str, str]:
    settings = {}
    for item in filter(None, text.split(",")):
        key, equals, value = item.partition("=")
        if not equals:
            raise InputError(f"the backend option {item!r} has no value: write key=value")
        settings[key.strip()] = value.strip()
    return settings
