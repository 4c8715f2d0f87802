"""An .xlsx workbook, as the CSV that a spreadsheet would save of it."""

from __future__ import annotations

import csv
import io
import re
import zipfile
from typing import Any

import openpyxl
from openpyxl.utils import column_index_from_string

from lightslab.errors import InputError, TooLarge, quoted
from lightslab.formats.ledger import SILENT, Ledger, listed
from lightslab.formats.source import MAX_LINES, File, refusing_damage
from lightslab.formats.tables.delimited import find_table
from lightslab.formats.tables.packs import MAX_COLUMNS

MAX_UNPACKED_BYTES = 50_000_000
MAX_SHEET_CELLS = 32_000_000

_HEAD_ROWS = 10
_VALUE = re.compile(rb"<(?:\w++:)?(?:v|is|f)[ >]")
_MERGED = re.compile(rb'mergeCell ref="([\w:]++)"')
_FAR_COLUMN = re.compile(rb'<c r="([A-Z]{2,3})')
_ROW_NUMBER = re.compile(rb'<row r="(\d{1,9})')
_SHOWS_THE_NUMBER = re.compile(r"General|@|[#,]*0+(\.0+)?")


@refusing_damage(".xlsx")
def csv_of_workbook(file: File) -> str:
    """The first visible sheet that holds anything."""
    archive = zipfile.ZipFile(file.stream) if zipfile.is_zipfile(file.stream) else None
    if archive is None or not any(name.startswith("xl/") for name in archive.namelist()):
        raise InputError("the file is an archive, but no whole .xlsx: save it as CSV, or unpack it")
    _check_size(sum(part.file_size for part in archive.infolist()))
    book = openpyxl.load_workbook(file.stream, read_only=True, data_only=True)
    formulas = openpyxl.load_workbook(file.stream, read_only=True)
    # When it only reads, openpyxl has no public way to a sheet's merged cells or its true extent.
    sources = {sheet: archive.read(vars(sheet)["_worksheet_path"]) for sheet in book.worksheets}
    filled = [sheet for sheet, xml in sources.items() if _VALUE.search(xml)]
    file.ledger.enter("sheets", [sheet.title for sheet in filled])
    # Programs that cannot compute a formula store 0 for it, and ask the spreadsheet to.
    is_stale = re.search(rb'fullCalcOnLoad="(1|true)', archive.read("xl/workbook.xml")) is not None
    for sheet in sorted(filled, key=lambda sheet: sheet.sheet_state != "visible"):
        xml = sources[sheet]
        last_row = _ROW_NUMBER.match(xml, max(0, xml.rfind(b'<row r="')))
        columns = (
            column_index_from_string(name.decode()) for name in set(_FAR_COLUMN.findall(xml))
        )
        width = max(columns, default=1)
        _check_span(int(last_row[1]) if last_row else 0, width)
        sheet.reset_dimensions()  # some programs state the wrong extent, which would cut the sheet
        if width > MAX_COLUMNS:
            _refuse_if_table(sheet, width, file)
        text = _csv_of_sheet(sheet, formulas[sheet.title], is_stale, file.ledger)
        file.ledger.use("sheets", [sheet.title])
        if not text.strip('",\r\n'):
            continue
        file.ledger.settle("sheets")
        if sheet.sheet_state != "visible":
            file.ledger.note(None, f"The sheet {quoted(sheet.title)} is read, though it is hidden.")
        if merged := [each.decode() for each in _MERGED.findall(xml)]:
            file.ledger.note(
                None, f"Of the merged cells {listed(merged)}, only the first is filled."
            )
        return text
    return ""


def _refuse_if_table(sheet: Any, width: int, file: File) -> None:
    """A drawing may be wider than a table. Its first rows tell which it is, long before the end."""
    head = sheet.iter_rows(max_row=_HEAD_ROWS, values_only=True)
    rows = [["" if value is None else str(value) for value in row] for row in head]
    _check_size(sum(len(cell) for row in rows for cell in row))
    file = file._replace(text=_csv_of(rows, width), ledger=SILENT)
    find_table(file, file.lines(), file.legend())  # which checks the size of any that it finds


def _csv_of_sheet(sheet: Any, formulas: Any, is_stale: bool, ledger: Ledger) -> str:
    formulas.reset_dimensions()
    rows, width, size, results = [], 0, 0, set()
    for cells, sources in zip(sheet.rows, formulas.rows, strict=True):
        pairs = list(zip(cells, sources, strict=True))
        rows.append([_shown(cell, source, ledger) for cell, source in pairs])
        results |= {cell.value for cell, source in pairs if source.data_type == "f"}
        width, size = max(width, len(cells)), size + sum(map(len, rows[-1]))
        _check_span(len(rows), width)
        _check_size(size)  # any number of cells may share one long string
    if is_stale and results - {None} == {0}:
        raise InputError("the formulas were never computed: open the workbook, and save it again")
    if is_stale and results - {None}:
        ledger.note(None, "The formulas are read as their stored values, which may be out of date.")
    return _csv_of(rows, width)


def _csv_of(rows: list[list[str]], width: int) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(row + [""] * (width - len(row)) for row in rows)
    return text.getvalue()


def _shown(cell: Any, source: Any, ledger: Ledger) -> str:
    # A formula that has no value must not pass for an empty cell.
    value = source.value if cell.value is None and cell.data_type == "n" else cell.value
    if type(value) is int and re.fullmatch("0+", cell.number_format):
        return str(value).zfill(len(cell.number_format))
    if type(value) in (int, float) and not _SHOWS_THE_NUMBER.fullmatch(cell.number_format):
        ledger.enter("number formats", [cell.number_format])
    return "" if value is None else str(value)


def _check_size(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise TooLarge(f"a workbook may unpack to {MAX_UNPACKED_BYTES // 10**6} MB: save it as CSV")


def _check_span(height: int, width: int) -> None:
    if height > MAX_LINES or height * width > MAX_SHEET_CELLS:
        raise TooLarge(f"a sheet may span {MAX_SHEET_CELLS:,} cells: delete the far ones")
