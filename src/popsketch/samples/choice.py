"""How a column, a file or a worksheet is chosen: by evidence, aloud, and never between equals."""

import logging
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from popsketch.core.errors import InputError
from popsketch.core.wording import a_few

log = logging.getLogger(__name__)

T = TypeVar("T")


def choose(
    source: object,
    what: str,
    evidence: Mapping[T, Any],
    remedy: str,
    label: Callable[[T], str] = str,
    aloud: bool = True,
) -> T:
    """The candidate with the greatest evidence: usually a tuple, its weightiest test first."""
    most = max(evidence.values())
    best, *equals = (candidate for candidate in evidence if evidence[candidate] == most)
    if equals:
        names = a_few([label(candidate) for candidate in (best, *equals)])
        raise InputError(f"{source}: {what} could be any of {names}. {remedy}")
    if aloud and len(evidence) > 1:
        log.info(f"{source}: took {label(best)} as {what}.")
    return best
