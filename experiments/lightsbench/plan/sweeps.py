"""`sweep`: a backend for each combination of some settings."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import Any

from lightsbench.plan.design import each
from lightsbench.plan.entrants import BackendLike, backend_of
from lightslab import Backend, InputError
from lightslab.backends.registry import backend_class, split_spec

Settings = Mapping[str, Sequence[str]]


def sweep(backend: BackendLike, /, **settings: Any) -> list[BackendLike]:
    """A backend for each combination, as in `sweep("cpsat", encoding=["xor", "polytope"])`.

    A keyword is an option or a native parameter of the solver, with one value or a list. A spec
    gives specs; a class or an instance gives new instances.
    """
    kind, fixed = _class_and_settings(backend)
    choices = {key: list(dict.fromkeys(map(str, each(values)))) for key, values in settings.items()}
    for key, values in choices.items():
        if not values:
            raise InputError(f"the sweep has no value for {key}: give one, or leave it out")
    combinations = (
        dict(zip(choices, values, strict=True)) for values in product(*choices.values())
    )
    made = [kind(**fixed | combination) for combination in combinations]
    return [one.spec if isinstance(backend, str) else one for one in made]


def vary(backends: Iterable[BackendLike], settings: Settings) -> list[BackendLike]:
    """Sweep each backend over those of the settings that it takes."""
    varied: list[BackendLike] = []
    for backend in backends:
        own = {key: values for key, values in settings.items() if _takes(backend, key, values)}
        varied += sweep(backend, **own) if own else [backend]
    return varied


def check_all_taken(backends: Sequence[BackendLike], settings: Settings) -> None:
    for key, values in settings.items():
        if not any(_takes(backend, key, values) for backend in backends):
            sweep(backends[-1], **{key: values})  # which refuses, and says what it would take


def _takes(backend: BackendLike, key: str, values: Sequence[str]) -> bool:
    """Whether the key is one of its options, or it accepts any of the values as native."""
    kind, _ = _class_and_settings(backend)
    return key in kind.options or any(_accepts(backend, key, value) for value in values)


def _accepts(backend: BackendLike, key: str, value: str) -> bool:
    try:
        sweep(backend, **{key: value})
    except InputError:
        return False
    return True


def _class_and_settings(backend: BackendLike) -> tuple[type[Backend], dict[str, str]]:
    """Without making an instance, for the sweep may supply an option that is required."""
    if isinstance(backend, str):
        name, settings = split_spec(backend)
        return backend_class(name), settings
    if isinstance(backend, type) and issubclass(backend, Backend):
        return backend, {}
    instance = backend_of(backend)
    return type(instance), dict(instance.settings)
