"""Boards in and out of files."""

from lightslab.formats.reading import read
from lightslab.formats.writing import one_line, spreadsheet_safe

__all__ = ["one_line", "read", "spreadsheet_safe"]
