"""Failures that users can mend. Each reaches the terminal as one message, with no traceback."""

from pathlib import Path


class PopsketchError(Exception):
    exit_code = 1


class InputError(PopsketchError):
    """Bad data. The message names the file, the record or line, the cause and the remedy."""


class UsageError(PopsketchError):
    """Bad arguments or settings."""

    exit_code = 2


class DamagedFileError(PopsketchError):
    """One of popsketch's own files does not hold what was written."""

    def __init__(self, path: Path, cause: object) -> None:
        super().__init__(f"{path}: is damaged ({' '.join(str(cause).split())[:200]}).")
        self.path = path
