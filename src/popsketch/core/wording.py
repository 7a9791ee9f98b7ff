"""Pieces of messages."""

from collections.abc import Sequence


def a_few(names: Sequence[str], shown: int = 5) -> str:
    """The first names of a list, for a message."""
    more = f" and {len(names) - shown} more" if len(names) > shown else ""
    return ", ".join(names[:shown]) + more
