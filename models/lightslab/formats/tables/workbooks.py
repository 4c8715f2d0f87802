"""An .xlsx workbook, as the CSV that a spreadsheet would save of it."""

from __future__ import annotations

import csv
import io
from typing import Any

from lightslab.errors import InputError, TooLarge, quoted
from lightslab.formats.source import MAX_LINES, File, note, refusing_damage

MAX_UNPACKED_BYTES = 50_000_000
MAX_SHEET_CELLS = 32_000_000


def csv_of_workbook(file: File) -> str:
    """The first visible sheet that holds anything."""
    import zipfile

    import openpyxl

    stream = file.stream
    parts = zipfile.ZipFile(stream).infolist() if zipfile.is_zipfile(stream) else []
    if not any(part.filename.startswith("xl/") for part in parts):
        raise InputError("the file is an archive, but no whole .xlsx: save it as CSV, or unpack it")
    if sum(part.file_size for part in parts) > MAX_UNPACKED_BYTES:
        raise TooLarge(f"a workbook may unpack to {MAX_UNPACKED_BYTES // 10**6} MB: save it as CSV")
    with refusing_damage(".xlsx"):
        book = openpyxl.load_workbook(stream, read_only=True, data_only=True)
        formulas = openpyxl.load_workbook(stream, read_only=True)
        sheets = sorted(book.worksheets, key=lambda sheet: sheet.sheet_state != "visible")
        for sheet in sheets:
            if text := _csv_of_sheet(sheet, formulas[sheet.title]):
                if others := [quoted(each.title) for each in sheets if each is not sheet]:
                    unread = f"For {', '.join(others)}, move that sheet to the front"
                    note(f"Only the first sheet, {quoted(sheet.title)}, is read. {unread}.")
                return text
    return ""


def _csv_of_sheet(sheet: Any, formulas: Any) -> str:
    sheet.reset_dimensions()  # some programs state the wrong extent, which would cut the sheet
    formulas.reset_dimensions()
    rows, width = [], 0
    for cells, sources in zip(sheet.rows, formulas.values, strict=True):
        # A formula that was never computed has no value, and must not pass for an empty cell.
        rows.append(
            [
                source if cell.value is None and cell.data_type == "n" else cell.value
                for cell, source in zip(cells, sources, strict=True)
            ]
        )
        width = max(width, len(cells))
        if len(rows) > MAX_LINES or len(rows) * width > MAX_SHEET_CELLS:
            raise TooLarge(f"a sheet may span {MAX_SHEET_CELLS:,} cells: delete the far ones")
    text = io.StringIO()
    csv.writer(text).writerows(row + [None] * (width - len(row)) for row in rows)
    return text.getvalue() if text.getvalue().strip('",\r\n') else ""
