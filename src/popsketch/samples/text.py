"""Users' text files, as lines."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from popsketch.core.errors import InputError
from popsketch.core.files import open_input


@contextmanager
def open_lines(path: Path) -> Iterator[Iterator[str]]:
    """The lines of a UTF-8 file, compressed or not."""
    with open_input(path) as stream, io.TextIOWrapper(stream, encoding="utf-8-sig") as text:
        yield _lines(path, text)


def _lines(path: Path, text: io.TextIOWrapper) -> Iterator[str]:
    refusal = InputError(
        f"{path}: is not UTF-8 text. Save it as plain text in UTF-8 "
        '(from an Excel workbook, choose "CSV UTF-8").'
    )
    try:
        for line in text:
            if "\0" in line:
                raise refusal
            yield line
    except UnicodeDecodeError as error:
        raise refusal from error
