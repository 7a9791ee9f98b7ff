"""The errors that the Python interface raises."""

from popsketch.core.errors import InputError, PopsketchError, UsageError

__all__ = ["InputError", "PopsketchError", "UsageError"]
