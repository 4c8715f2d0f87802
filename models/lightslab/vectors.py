"""Machine operations that Numba does not offer, for use inside kernels."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from numba import types
from numba.extending import intrinsic as _intrinsic

intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = _intrinsic


@intrinsic
def popcount(_: Any, word: Any) -> Any:
    """The number of set bits in an integer, as an int64."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return context.cast(builder, builder.ctpop(args[0]), word, types.int64)

    return types.int64(word), emit


@intrinsic
def lowest_bit(_: Any, word: Any) -> Any:
    """The position of the lowest set bit of a nonzero integer, as an int64."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        zeros = builder.cttz(args[0], context.get_constant(types.boolean, False))
        return context.cast(builder, zeros, word, types.int64)

    return types.int64(word), emit
