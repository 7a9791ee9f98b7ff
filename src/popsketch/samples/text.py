"""Users' text files, as lines and within limits."""

import io
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from popsketch.core import limits
from popsketch.core.errors import InputError
from popsketch.core.files import open_input

log = logging.getLogger(__name__)

_JUDGED_BYTES = 1 << 24  # the encoding is told from so many
_ENCODINGS = ("utf-8", "windows-1252", "utf-16le", "utf-16be")
_CHUNK_BYTES = 1 << 20


def text_encoding(path: Path) -> str:
    with open_input(path) as stream:
        head = stream.read(_JUDGED_BYTES) + stream.readline(_CHUNK_BYTES)
    if head.isascii():  # spares most runs a slow import
        return "utf-8"
    from bs4.dammit import UnicodeDammit

    head += b"\n" * (len(head) % 2)  # so that it ends with a whole character in UTF-16 too
    encoding = UnicodeDammit(head, user_encodings=_ENCODINGS[:2]).original_encoding or "utf-8"
    if encoding not in _ENCODINGS:
        raise _not_text(path)
    if encoding != "utf-8":
        log.info(f"{path}: read as {encoding} text.")
    return encoding


@contextmanager
def open_lines(path: Path, most: int | None = None) -> Iterator[Iterator[str]]:
    """The lines of a file, compressed or not, that has at `most` so many characters."""
    encoding = text_encoding(path)
    with open_input(path) as stream, io.TextIOWrapper(stream, encoding=encoding) as text:
        try:
            yield _lines(path, text, most or limits.MAX_TEXT_CHARACTERS)
        except UnicodeDecodeError as error:
            raise _not_text(path) from error


def _lines(path: Path, text: io.TextIOWrapper, most: int) -> Iterator[str]:
    number = characters = 0
    while line := text.readline(limits.MAX_TEXT_LINE + 1):
        number, characters = number + 1, characters + len(line)
        if "\0" in line:
            raise _not_text(path)
        if len(line) > limits.MAX_TEXT_LINE:
            raise past_limit(f"{path}, line {number}", limits.MAX_TEXT_LINE, "characters")
        if number > limits.MAX_TEXT_LINES:
            raise past_limit(path, limits.MAX_TEXT_LINES, "lines")
        if characters > most:
            raise past_limit(path, most, "characters")
        yield line.removeprefix("\ufeff")  # files joined end to end have several


def check_size(path: Path, most: int, remedy: str) -> None:
    """Refuse a file that unpacks to over `most` bytes, before any of it is held in memory."""
    size = 0
    with open_input(path) as stream:
        while chunk := stream.read(_CHUNK_BYTES):
            if (size := size + len(chunk)) > most:
                raise past_limit(path, most, "bytes", remedy)


def past_limit(
    place: object, limit: int, things: str, remedy: str = "Check that this is the right file."
) -> InputError:
    return InputError(f"{place}: has over {limit:,} {things}, the limit. {remedy}")


def _not_text(path: Path) -> InputError:
    return InputError(
        f"{path}: is not text in UTF-8, UTF-16 or Windows-1252. Save it as plain text in UTF-8."
    )
