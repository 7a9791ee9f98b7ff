"""Opening inputs and writing outputs safely."""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from isal.isal_zlib import crc32

from popsketch.core.errors import InputError

PARTIAL_SUFFIX = ".popsketch-partial"
_CHUNK = 1 << 20
_DECOMPRESSION_ERRORS = ("error", "IsalError", "LZMAError", "ZstdError")


def _is_decoding_failure(error: Exception) -> bool:
    if isinstance(error, OSError):
        return error.errno is None  # one with a number is the system's, such as a full disk
    # By name: which decompression libraries xopen uses depends on the platform.
    return isinstance(error, EOFError) or type(error).__name__ in _DECOMPRESSION_ERRORS


@contextmanager
def open_input(path: Path) -> Iterator[BinaryIO]:
    """Open a user's file, compressed or not; a failure to read it becomes an InputError."""
    from xopen import xopen

    try:
        # Given a nameless handle, xopen goes by the content: a misleading ending does no harm.
        with (
            open(path, "rb", buffering=0) as named,
            open(named.fileno(), "rb", closefd=False) as nameless,
            xopen(nameless, "rb", threads=0) as stream,
        ):
            yield stream
    except (FileNotFoundError, PermissionError, IsADirectoryError, NotADirectoryError) as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}). Check the path.") from error
    except Exception as error:
        if not _is_decoding_failure(error):
            raise
        raise InputError(
            f"{path}: is truncated or damaged ({error}). Copy or download it again."
        ) from error


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield a temporary name that becomes `path` only if the block ends well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}{PARTIAL_SUFFIX}")
    try:
        yield partial
        partial.replace(path)
    finally:
        with suppress(OSError):
            partial.unlink()


def write_text(path: Path, text: str) -> None:
    write_pieces(path, [text])


def write_pieces(path: Path, pieces: Iterable[str]) -> None:
    with atomic_path(path) as partial, open(partial, "w", encoding="utf-8", newline="") as stream:
        stream.writelines(pieces)


def write_json(path: Path, content: Any) -> None:
    write_text(path, json.dumps(content, indent=1, ensure_ascii=False) + "\n")


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def digest_of(content: Any) -> str:
    return hashlib.blake2b(json.dumps(content).encode(), digest_size=16).hexdigest()


def checksum(path: Path) -> int:
    total = 0
    with open(path, "rb") as stream:
        while chunk := stream.read(_CHUNK):
            total = crc32(chunk, total)
    return total
