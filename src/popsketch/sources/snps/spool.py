"""Words set aside on disk between the two passes that build the SNP shard."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import numpy as np

from popsketch.core.files import PARTIAL_SUFFIX


class Spool:
    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.words = 0

    def append(self, words: np.ndarray) -> None:
        self._file.write(words.reshape(-1).data)
        self.words += words.size

    def read_into(self, words: np.ndarray, first_word: int) -> None:
        self._file.seek(8 * first_word)
        self._file.readinto(words.reshape(-1).data)  # type: ignore[attr-defined]


@contextmanager
def open_spool(folder: Path) -> Iterator[Spool]:
    """Beside the shards, since /tmp may be small. It has no name, so a kill leaves nothing."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryFile(dir=folder, suffix=PARTIAL_SUFFIX) as file:
        yield Spool(file)
