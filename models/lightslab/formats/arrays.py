"""Huge boards: NumPy's .npy, and PNG with one pixel for each cell."""

from __future__ import annotations

import io
import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any, Literal

import numpy as np
from numpy.typing import NDArray

from lightslab.bits import Flags
from lightslab.errors import InputError, TooLarge
from lightslab.formats.marks import STATES, Drawing, Legend
from lightslab.formats.source import MAX_LINES, MAX_TEXT_BYTES

NPY, PNG = b"\x93NUMPY", b"\x89PNG\r\n\x1a\n"
MAX_SIDE = 30_000  # of a square; a rectangle may have as many cells
_CHUNK_CELLS = 1 << 22


def read_npy(stream: IO[bytes], head: bytes, legend: Legend) -> list[Drawing]:
    """The boards in an array of zeros and ones. `head` is the stream's first eight bytes."""
    with _refusing_damage(".npy"):
        formats = np.lib.format
        read_header = (
            formats.read_array_header_1_0 if head[6] == 1 else formats.read_array_header_2_0
        )
        shape, by_columns, dtype = read_header(stream)
    if dtype.kind not in "biuf":
        raise InputError(f"the array holds {dtype}: save numbers or truth values")
    if len(shape) not in (2, 3) or min(shape) < 1 or math.prod(shape[:-2]) > MAX_LINES:
        raise InputError(
            f"the array's shape is {shape}: save (rows, cols), or (boards, rows, cols) for up to "
            f"{MAX_LINES:,} boards"
        )
    count = _checked_count(math.prod(shape))
    on, hole = _number(legend.on or "1", "--on"), _number(legend.hole, "--hole")
    lit, holes = np.empty(count, np.bool_), np.zeros(count, np.bool_)
    for begin in range(0, count, _CHUNK_CELLS):
        end = min(count, begin + _CHUNK_CELLS)
        data = _exactly(stream, (end - begin) * dtype.itemsize)
        values = np.frombuffer(data, dtype)
        lit[begin:end] = values == on
        odd = ~lit[begin:end] & (values != (0 if on else 1))
        if odd.any():  # untouched zeros cost no memory
            holes[begin:end] = np.isnan(values) if math.isnan(hole) else values == hole
            for value in values[odd & ~holes[begin:end]][:1]:
                raise InputError(
                    f"the array holds {value}, but {STATES}: use 0 and 1, or name the value of a "
                    "missing cell with --hole"
                )
    order: Literal["C", "F"] = "F" if by_columns else "C"
    boards = [each.reshape(shape, order=order).reshape(-1, *shape[-2:]) for each in (lit, holes)]
    return [Drawing(on, gone if gone.any() else None) for on, gone in zip(*boards, strict=True)]


def _number(text: str, flag: str) -> float:
    try:
        return math.nan if text == "_" else float(text)
    except ValueError:
        raise InputError(f"for an array, {flag} takes a number, not {text!r}") from None


def _exactly(stream: IO[bytes], size: int) -> bytearray:
    data = bytearray()
    while len(data) < size:
        if not (chunk := stream.read(size - len(data))):
            raise InputError("the .npy file ends early: save or copy it again")
        data += chunk
    return data


def read_png(stream: IO[bytes], head: bytes, legend: Legend) -> Drawing:
    """The brighter of two colours is lit, and a transparent pixel is a missing cell."""
    # Directly, because `Image.open` takes 10,000 × 10,000 for an attack.
    from PIL.PngImagePlugin import PngImageFile

    if legend.on not in (None, "white", "black"):
        raise InputError(f"for a picture, --on takes white or black, not {legend.on!r}")
    data = head + stream.read(MAX_TEXT_BYTES)
    if len(data) > MAX_TEXT_BYTES:
        raise TooLarge(f"a PNG file may hold {MAX_TEXT_BYTES // 10**6} MB: save it as .npy")
    with _refusing_damage("PNG"):
        image = PngImageFile(io.BytesIO(data))
        _checked_count(image.width * image.height)
        PngImageFile(io.BytesIO(data)).verify()
        image.load()
    first = np.empty((image.height, image.width), np.bool_)  # pixels of the first colour met
    holes = np.zeros(first.shape, np.bool_)
    colours: list[int] = []
    step = max(1, _CHUNK_CELLS // image.width)
    for top in range(0, image.height, step):
        rows = slice(top, min(top + step, image.height))
        pixels, clear = _pixels(image, rows)
        if clear.any():
            holes[rows] = clear
        _add_colours(colours, pixels, ~clear)
        first[rows] = pixels == colours[0] if colours else False
    has_holes = bool(holes.any())
    first_is_lit = _is_brighter(colours, has_holes, legend) == (legend.on != "black")
    lit = first if first_is_lit else np.logical_not(first, out=first)
    return Drawing(lit & ~holes, holes) if has_holes else Drawing(lit)


def _pixels(image: Any, rows: slice) -> tuple[NDArray[np.uint32], Flags]:
    """A number for the colour of each pixel in some rows, and which are transparent."""
    with _refusing_damage("PNG"):
        strip = image.crop((0, rows.start, image.width, rows.stop))
        if strip.mode.startswith("I"):  # 16 bits of grey, which Pillow would clip
            grey = np.asarray(strip).astype(np.uint32)
            return np.where(grey == 0xFFFF, np.uint32(0xFFFFFF), grey), np.zeros(grey.shape, bool)
        pixels = np.asarray(strip.convert("RGBA")).view("<u4")[..., 0]
    return pixels & np.uint32(0xFFFFFF), pixels < 1 << 31


def _add_colours(colours: list[int], pixels: NDArray[np.uint32], new: Flags) -> None:
    for colour in colours:
        new &= pixels != colour
    while new.any():
        if len(colours) == 2:
            raise InputError(
                f"the picture has more than two colours, but {STATES}: draw one pixel for each "
                "cell, white for lit and black for dark"
            )
        colours.append(int(pixels.flat[new.argmax()]))
        new &= pixels != colours[-1]


def _is_brighter(colours: list[int], has_holes: bool, legend: Legend) -> bool:
    """Whether the first colour is the bright one."""
    brightness = [sum(colour.to_bytes(3)) for colour in colours]
    if len(set(brightness)) == 2:
        return brightness[0] > brightness[1]
    # An array of ones that was saved as grey is all but black.
    if colours in ([0], [0x010101], [0xFFFFFF]) and (legend.on or not has_holes):
        return colours != [0]
    raise InputError(
        "the picture's colours do not show what is lit: draw white for lit and black for dark, "
        "and give --on white if transparent pixels are missing cells"
    )


def _checked_count(count: int) -> int:
    if count > MAX_SIDE**2:
        raise TooLarge(
            f"a picture or an array may have {MAX_SIDE:,} × {MAX_SIDE:,} cells, not {count:,}: "
            "use a smaller board"
        )
    return count


@contextmanager
def _refusing_damage(kind: str) -> Iterator[None]:
    """The libraries raise errors of many types for a damaged file."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        cause = str(error).partition("\n")[0][:80]
        raise InputError(f"the {kind} file is damaged ({cause}): save or copy it again") from None
