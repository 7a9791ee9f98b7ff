"""Pieces of messages."""

from collections.abc import Sequence

MOST_LISTED = 10


def a_few(names: Sequence[str], shown: int = 5) -> str:
    """The first names of a list, for a message."""
    more = f" and {len(names) - shown:,} more" if len(names) > shown else ""
    return ", ".join(names[:shown]) + more


def listed(problems: Sequence[str]) -> str:
    """The first problems, one a line, and a count of the rest."""
    more = len(problems) - MOST_LISTED
    return "\n  ".join([*problems[:MOST_LISTED], *[f"And {more:,} more."] * (more > 0)])
