"""A smaller copy of Matplotlib's font, with which figures are written sooner."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

_USUAL_FONT = "DejaVuSans.ttf"
_COMMON_CHARACTERS = bytes(range(32, 127)).decode() + "×–−†∞"


@contextmanager
def common_characters_apart() -> Iterator[None]:
    """Put a font of only those first. The whole one still supplies any other character.

    For each PDF, Matplotlib cuts its glyphs out of thousands, which took a seventh of a report's
    time. A font or a weight that the user has chosen is left as it is.
    """
    from fontTools import subset
    from matplotlib import font_manager, rc_context, rcParams

    whole = Path(font_manager.findfont(font_manager.FontProperties()))
    weights = {rcParams[key] for key in ("axes.labelweight", "axes.titleweight")}
    if whole.name != _USUAL_FONT or weights != {"normal"}:
        yield
        return
    # The old table of kerning says all that these characters need, and is quick to read.
    options = subset.Options(legacy_kern=True, notdef_outline=True, glyph_names=True)
    options.drop_tables += ["GSUB", "GPOS", "GDEF", "MATH", "FFTM"]
    with TemporaryDirectory(prefix="lights-", ignore_cleanup_errors=True) as folder:
        path = str(Path(folder, _USUAL_FONT))
        with subset.load_font(str(whole), options) as font:
            cutter = subset.Subsetter(options)
            cutter.populate(text=_COMMON_CHARACTERS)
            cutter.subset(font)
            font.save(path)
        # Matplotlib remembers where it found a name, so each copy needs its own.
        entry = font_manager.FontEntry(path, name=Path(folder).name, size="scalable")
        font_manager.fontManager.ttflist.append(entry)
        try:
            with rc_context({"font.family": [entry.name, *rcParams["font.family"]]}):
                yield
        finally:
            font_manager.fontManager.ttflist.remove(entry)
