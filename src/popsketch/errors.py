"""Failures that users can mend. Each reaches the terminal as one message, with no traceback."""


class PopsketchError(Exception):
    exit_code = 1


class InputError(PopsketchError):
    """Bad data. The message names the file, the record or line, the cause and the remedy."""


class UsageError(PopsketchError):
    """Bad arguments or settings."""

    exit_code = 2
