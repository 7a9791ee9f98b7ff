"""An Excel workbook's worksheets, as rows of text."""

import datetime
import re
import zipfile
from pathlib import Path
from typing import BinaryIO

from popsketch.core import limits
from popsketch.core.errors import InputError
from popsketch.samples.text import past_limit

_LAST_CELL = re.compile(rb'<dimension ref="\w+:([A-Z]+)(\d+)"')
_AS_CSV = "Save the table as CSV."


def read_worksheets(path: Path) -> dict[str, list[list[str]]]:
    """Title -> rows, of the worksheets that are not hidden."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        with open(path, "rb") as file:
            _check_size(path, file)
            file.seek(0)
            book = CalamineWorkbook.from_filelike(file)
        return {
            sheet.name: [
                list(map(_text, row))
                for row in book.get_sheet_by_name(sheet.name, load_merged_cells=False).to_python(
                    skip_empty_area=False
                )
            ]
            for sheet in book.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible
        }
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(
            f"{path}: is a zip archive but no sound Excel workbook ({error}). Unpack it and give "
            "the folder, or save the table as CSV."
        ) from error


def _check_size(path: Path, file: BinaryIO) -> None:
    """A worksheet is held as a full grid, up to its last cell."""
    with zipfile.ZipFile(file) as archive:
        parts = [part for part in archive.infolist() if part.filename.endswith(".xml")]
        if sum(part.file_size for part in parts) > limits.MAX_WORKBOOK_BYTES:
            raise past_limit(path, limits.MAX_WORKBOOK_BYTES, "bytes when unpacked", _AS_CSV)
        for part in parts:
            with archive.open(part) as stream:
                last = _LAST_CELL.search(stream.read(4096))
            if last:
                columns = sum((letter - 64) * 26**at for at, letter in enumerate(last[1][::-1]))
                if columns * int(last[2]) > limits.MAX_WORKBOOK_CELLS:
                    raise past_limit(path, limits.MAX_WORKBOOK_CELLS, "cells", _AS_CSV)


def _text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return value.isoformat() if isinstance(value, datetime.date) else str(value)
