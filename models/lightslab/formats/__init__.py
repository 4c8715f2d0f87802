"""Boards in and out of files."""

from lightslab.formats.writing import one_line, spreadsheet_safe

__all__ = ["one_line", "spreadsheet_safe"]
