"""Failures that users can mend. Each reaches the terminal as one message, with no traceback."""

import errno
import os
from pathlib import Path

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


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


def explain_os_error(error: OSError, out: Path) -> PopsketchError:
    cause = os.strerror(error.errno) if error.errno else str(error)
    if error.errno in _NO_ROOM:
        return PopsketchError(
            f"{out}: the disk is full or a quota is reached ({cause}). "
            "Make room, and run the same command to resume."
        )
    return PopsketchError(f"{error.filename or out}: {cause}. Check the path and its permissions.")
