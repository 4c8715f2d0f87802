"""Huge boards: NumPy's .npy, and PNG with one pixel for each cell."""

from __future__ import annotations

import io
import math
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lightslab.bits import Flags
from lightslab.errors import InputError, TooLarge
from lightslab.formats.ledger import Suggestion, Unclear
from lightslab.formats.levels import Level, Pack
from lightslab.formats.source import MAX_LINES, File, all_bytes, refusing_damage
from lightslab.formats.text.drawings import Drawing
from lightslab.formats.text.marks import Legend, more_states

MAX_SIDE = 30_000  # of a square; a rectangle may have as many cells
_CHUNK_CELLS = 1 << 22
_WHITE = 0xFFFFFF


def load_array(file: File) -> NDArray[Any]:
    """The one array of a .npy file, whose header is checked before any memory is taken."""
    stream, npy = file.stream, np.lib.format
    with refusing_damage(".npy"):
        is_old = npy.read_magic(stream) == (1, 0)
        read_header = npy.read_array_header_1_0 if is_old else npy.read_array_header_2_0
        shape, _, dtype = read_header(stream)
        if dtype.kind not in "biuf":
            raise InputError(f"the array holds {dtype}: save numbers or truth values")
        end = stream.tell() + _checked_count(math.prod(shape)) * dtype.itemsize
        if stream.seek(0, io.SEEK_END) < end:
            raise InputError("the .npy file ends early: save or copy it again")
        if stream.tell() > end:
            raise InputError("the .npy file holds more than one array: save np.stack of them")
        stream.seek(0)
        path = getattr(stream, "name", None)
        return np.asarray(np.load(path, mmap_mode="r") if path else np.load(stream))


def read_npy(file: File) -> Pack:
    array, legend = load_array(file), file.legend()
    if array.ndim not in (2, 3) or not array.size or math.prod(array.shape[:-2]) > MAX_LINES:
        raise InputError(
            f"the array's shape is {array.shape}: save (rows, cols), or (boards, rows, cols) for "
            f"up to {MAX_LINES:,} boards"
        )
    on, hole = _number(legend.on or "1", "--on"), _number(legend.hole, "--hole")
    rows = array.reshape(-1, array.shape[-1])
    states, holes = np.zeros(rows.shape, np.uint8), np.zeros(rows.shape, np.bool_)
    step = max(1, _CHUNK_CELLS // rows.shape[1])
    for part in (slice(begin, begin + step) for begin in range(0, len(rows), step)):
        values = rows[part]
        states[part] = values == on
        odd = (values != on) & (values != (0 if on else 1))
        if not odd.any():  # untouched zeros cost no memory
            continue
        holes[part] = odd & (np.isnan(values) if math.isnan(hole) else values == hole)
        odd &= ~holes[part]
        for value in values[odd & ~np.isin(values, np.arange(2, legend.states))][:1]:
            raise Unclear(
                f"found {value}, but the states run from 0 to {legend.states - 1}: correct it",
                more_states(int(np.clip(np.nan_to_num(values).max(), 1, 255))),
                Suggestion("for a missing cell", hole=f"{value:g}"),
            )
        states[part][odd] = values[odd]
    boards = (each.reshape(-1, *array.shape[-2:]) for each in (states, holes))
    drawn = [Drawing(lit, gone if gone.any() else None) for lit, gone in zip(*boards, strict=True)]
    return _pack_of_drawings(drawn, legend)


def _number(text: str, flag: str) -> float:
    try:
        return math.nan if text == "_" else float(text)
    except ValueError:
        raise InputError(f"for an array, {flag} takes a number, not {text!r}") from None


def read_png(file: File) -> Pack:
    """The brighter of two colours is lit, and a transparent pixel is a missing cell."""
    # Directly, because `Image.open` takes 10,000 × 10,000 for an attack.
    from PIL.PngImagePlugin import PngImageFile

    legend = file.legend()
    if legend.on not in (None, "white", "black"):
        raise InputError(f"for a picture, --on takes white or black, not {legend.on!r}")
    data = all_bytes(file.stream)
    with refusing_damage("PNG"):
        image = PngImageFile(io.BytesIO(data))
        _checked_count(image.width * image.height)
        if image.is_animated:
            raise InputError("the PNG is animated: save each frame by itself, or all as one .npy")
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
    is_grey = image.mode.startswith("I")
    if data[24] == 16 and not is_grey:  # the header's bits a channel, of which Pillow keeps 8
        if (len(colours) < 2 and colours != [_WHITE]) or "transparency" in image.info:
            raise InputError("the PNG has 16-bit colour, too fine to tell apart: save it in 8 bits")
        file.ledger.note(None, "Of the PNG's 16-bit colour, only the upper 8 bits are read.")
    has_holes = bool(holes.any())
    first_is_lit = _is_brighter(colours, is_grey, has_holes, legend) == (legend.on != "black")
    lit = first if first_is_lit else np.logical_not(first, out=first)
    states = (lit & ~holes if has_holes else lit).view(np.uint8)
    return _pack_of_drawings([Drawing(states, holes if has_holes else None)], legend)


def _pixels(image: Any, rows: slice) -> tuple[NDArray[np.uint32], Flags]:
    """A number for the colour of each pixel in some rows, and which are transparent."""
    with refusing_damage("PNG"):
        strip = image.crop((0, rows.start, image.width, rows.stop))
        if strip.mode.startswith("I"):  # 16 bits of grey, which Pillow would clip
            grey = np.asarray(strip).astype(np.uint32)
            clear = grey == image.info.get("transparency", 1 << 16)
            return np.where(grey == 0xFFFF, np.uint32(_WHITE), grey), clear
        pixels = np.asarray(strip.convert("RGBA")).view("<u4")[..., 0]
    return pixels & np.uint32(_WHITE), pixels < 1 << 31


def _add_colours(colours: list[int], pixels: NDArray[np.uint32], new: Flags) -> None:
    for colour in colours:
        new &= pixels != colour
    while new.any():
        if len(colours) == 2:
            raise InputError(
                "the picture has more than two colours: draw one pixel for each cell, white for "
                "lit and black for dark, or save more states as text or .npy"
            )
        colours.append(int(pixels.flat[new.argmax()]))
        new &= pixels != colours[-1]


def _is_brighter(colours: list[int], is_grey: bool, has_holes: bool, legend: Legend) -> bool:
    """Whether the first colour is the bright one, by luminance (ITU-R BT.601)."""
    channels = (colour.to_bytes(3, "little") for colour in colours)
    luminance = colours if is_grey else [299 * r + 587 * g + 114 * b for r, g, b in channels]
    if len(set(luminance)) == 2:
        return luminance[0] > luminance[1]
    # An array of ones that was saved as grey is all but black.
    if colours in ([0], [0x010101], [_WHITE]) and (legend.on or not has_holes):
        return colours != [0]
    raise Unclear(
        "the picture's colours do not show what is lit: draw white for lit and black for dark",
        Suggestion("if transparent pixels are missing cells", on="white"),
    )


def _checked_count(count: int) -> int:
    if count > MAX_SIDE**2:
        raise TooLarge(
            f"a picture or an array may have {MAX_SIDE:,} × {MAX_SIDE:,} cells, not {count:,}: "
            "use a smaller board"
        )
    return count


def _pack_of_drawings(drawings: list[Drawing], legend: Legend) -> Pack:
    numbered = enumerate(drawings, 1)
    return Pack([Level(at, (str(at),), legend, partial(Drawing, *each)) for at, each in numbered])
