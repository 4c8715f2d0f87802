"""Tables for LaTeX, fitted to the line. They need no package, and text always stays text."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence

from lightsbench.report.text import printable

Rows = Sequence[Sequence[str]]

# In points: a column of a two-column article, and the line of a plain one, its narrowest page.
LINE_POINTS = {"column": 229, "page": 345}
_LEAST_FOR_NAMES = 0.27  # of the line
_GAP_POINTS = 6.5
_POINTS_AN_EM = 8.5  # in that type; lengths in ems grow with a document's larger type
_CHARACTER_POINTS = {
    ".,:[]il": 2.4,
    " -": 2.9,
    "()fjrst": 3.4,
    "0123456789*/?–†acegoz": 4.3,
    "bdhknpquvxyS": 4.8,
    "+<=>mwABCDEFGHIJKLNOPRTUVXYZ": 7.1,
}
_AFTER_NUMBER = re.compile(r"(?<=[\d∞?†]) (?=[\[(+](?![a-z]))")  # but not a unit, as in "PAR-2 (s)"
_LONG_WORD = re.compile(r"\S{16}")
# Breaks that TeX takes only if it must.
_SECOND_CHOICE, _LAST_RESORT = r"\penalty100{}", r"\penalty999{}"
_ESCAPES = {
    **{char: f"\\{char}" for char in "#$%&_{}"},
    **{char: f"{{{char}}}" for char in "[]*-'`"},  # braces keep them from `\\` and from ligatures
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "×": r"$\times$",
    "∞": r"$\infty$",
    "≤": r"$\le$",
    "≥": r"$\ge$",
    "–": "--",
    "—": "---",
    "†": r"\dag{}",
    "…": r"\ldots{}",
    "ß": r"\ss{}",
    "ø": r"\o{}",
    "ł": r"\l{}",
}
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327", "`'^~\"rvc", strict=True))


def escaped(text: str) -> str:
    """A character that plain pdfLaTeX cannot set is shown by its number, as in U+4E2D."""
    return "".join(map(_escaped_char, unicodedata.normalize("NFC", printable(text))))


def breakable(text: str) -> str:
    """Escaped, with places to break a line within a spec or any other long word."""
    pieces = re.split(r"(?<=[:,/=_])(?=\S)", unicodedata.normalize("NFC", text))
    *leading, last = map(_word_breakable, pieces)
    joints = (_SECOND_CHOICE if piece.endswith("=") else r"\allowbreak{}" for piece in leading)
    return "".join(piece + joint for piece, joint in zip(leading, joints, strict=True)) + last


def blocks(caption: str, header: Rows, rows: Rows, width: str) -> Iterator[str]:
    """One tabular if it fits the line, as it is or turned; else several. The first column wraps."""
    points, groups = _fitted([*header, *rows], width)
    turned = list(zip(*header, *rows, strict=True))
    if len(groups) > 1 and len(_fitted(turned, width)[1]) == 1:
        header, rows = turned[:1], turned[1:]
        points, groups = _fitted(turned, width)
    for chosen in groups:
        ems = sum(points[place] for place in chosen) / _POINTS_AN_EM
        for_names = rf"\dimexpr\linewidth-{ems:.2f}em\relax"
        heading = rf"{breakable(caption)}\par\smallskip" if caption else ""
        yield rf"\par\noindent\parbox{{\linewidth}}{{\raggedright {heading}"
        yield (
            rf"\begin{{tabular*}}{{\linewidth}}"
            rf"{{@{{\extracolsep{{\fill}}}}p{{{for_names}}}{'r' * len(chosen)}@{{}}}}"
        )
        for part in (header, rows):
            yield r"\hline"
            yield from (_row(row[0], [row[place] for place in chosen]) for row in part)
        yield r"\hline\end{tabular*}}\par\medskip"
        caption = ""


def _word_breakable(text: str) -> str:
    return _LAST_RESORT.join(map(escaped, text)) if _LONG_WORD.search(text) else escaped(text)


def _fitted(rows: Rows, width: str) -> tuple[list[float], list[list[int]]]:
    """Each column's width, and the places of those after the first, as many at a time as fit."""
    columns = list(zip(*rows, strict=True))
    points = [max(map(_points, column)) + _GAP_POINTS for column in columns]
    # A name stays on one line if it is short, but a heading such as "share of lights" may wrap.
    longest_name = max(map(_points, [*columns[0][1:], *columns[0][0].split()])) + _POINTS_AN_EM
    room = LINE_POINTS[width] - min(longest_name, LINE_POINTS[width] * _LEAST_FOR_NAMES)
    groups: list[list[int]] = [[1]]
    for place in range(2, len(points)):
        if sum(points[each] for each in [*groups[-1], place]) > room:
            groups.append([])
        groups[-1].append(place)
    return points, groups


def _points(cell: str) -> float:
    r"""A little more than the width of a cell at `\footnotesize`, in a 10-point article."""

    def of_char(char: str) -> float:
        known = (points for chars, points in _CHARACTER_POINTS.items() if char in chars)
        return next(known, 40 if _escaped_char(char).startswith("(U+") else 8.8)

    return max(sum(map(of_char, line)) for line in _AFTER_NUMBER.split(cell))


def _escaped_char(char: str) -> str:
    if char in _ESCAPES or char.isascii():
        return _ESCAPES.get(char, char)
    parts = unicodedata.normalize("NFD", char)
    letter, accent = parts[0], parts[1:]
    if letter.isascii() and letter.isalpha() and accent in _ACCENTS:
        return f"\\{_ACCENTS[accent]}{{{letter}}}"
    return f"(U+{ord(char):04X})"


def _cell(cell: str) -> str:
    """What follows a number, such as its interval, goes below it to keep the table narrow."""
    lines = _AFTER_NUMBER.split(cell)
    if len(lines) == 1:
        return escaped(cell)
    stacked = r"\\".join(map(escaped, lines))
    return rf"\begin{{tabular}}[t]{{@{{}}r@{{}}}}{stacked}\end{{tabular}}"


def _row(name: str, cells: list[str]) -> str:
    first = rf"\raggedright\hangindent=1em {breakable(name)}"
    return " & ".join([first, *map(_cell, cells)]) + r" \\"
