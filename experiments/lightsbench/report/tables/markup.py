"""Cells of plain text, set for a terminal, Markdown or LaTeX. Text always stays text."""

from __future__ import annotations

import re
from dataclasses import dataclass

from tabulate import tabulate

from lightsbench.report.tables import latex
from lightsbench.report.text import printable

Row = list[str]


@dataclass(frozen=True)
class TableBlock:
    """The runs of one setting, or some of their columns. The first column names the row."""

    caption: str
    header: list[Row]
    rows: list[Row]


@dataclass(frozen=True)
class ReportTable:
    title: str
    sections: list[TableBlock]
    note: str
    scope: str = ""  # what all the sections have in common

    def text(self) -> str:
        blocks = [printable(self.scope)]
        for section in self.sections:
            header = ["\n".join(map(printable, each)) for each in zip(*section.header, strict=True)]
            rows = [[*map(printable, row)] for row in section.rows]
            caption = f"{printable(section.caption)}\n" if section.caption else ""
            blocks.append(caption + _aligned(header, rows, "simple"))
        return "\n\n".join(filter(None, blocks))

    def markdown(self) -> str:
        blocks = [f"## {self.title}", markdown(self.scope)]
        for section in self.sections:
            header, *rows = ([*map(markdown, row)] for row in (*section.header, *section.rows))
            blocks += [markdown(section.caption), _aligned(header, rows, "pipe")]
        return "\n\n".join(filter(None, [*blocks, markdown(self.note)])) + "\n"

    def latex(self, width: str = "page") -> str:
        r"""For `\input`, in a line as wide as a "column" or a "page"."""
        lines = [r"\begingroup\footnotesize\setlength{\tabcolsep}{3pt}"]
        lines.append(r"\renewcommand{\arraystretch}{1.1}")
        for section in self.sections:
            lines += latex.blocks(section.caption, section.header, section.rows, width)
        words = f"{self.scope} {self.note}".strip()
        note = rf"\noindent\raggedright {latex.breakable(words)}\par\medskip\endgroup"
        return "\n".join([*lines, note, ""])


def markdown(text: str) -> str:
    escaped = re.sub(r"([\\`*_\[\]|#~$!])", r"\\\1", printable(text))
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _aligned(header: Row, rows: list[Row], style: str) -> str:
    sides = ["left", *["right"] * (len(header) - 1)] if rows else None
    return tabulate(rows, header, style, colalign=sides, disable_numparse=True)
