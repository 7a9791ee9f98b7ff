"""An input's samples: sound names, each once, less those to exclude."""

import logging
import re
from collections.abc import Iterable
from pathlib import Path

from popsketch.core import limits
from popsketch.core.errors import InputError, UsageError
from popsketch.core.wording import a_few
from popsketch.samples.text import past_limit

log = logging.getLogger(__name__)

# Control characters, and what Python makes of a file name that is not UTF-8.
_UNFIT_FOR_A_NAME = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff]")


def name_problem(name: str) -> str | None:
    if len(name) > limits.MAX_NAME_LENGTH:
        return (
            f"the sample name that starts {name[:30]!r} has over {limits.MAX_NAME_LENGTH:,} "
            "characters, the limit. Shorten it."
        )
    if _UNFIT_FOR_A_NAME.search(name):
        return (
            f"the sample name {name!r} holds a line break, a tab or another character that "
            "cannot be printed. Rename it."
        )
    return None


def too_many_samples(path: Path) -> InputError:
    remedy = "Fit a subset, and place the rest with 'popsketch assign'."
    return past_limit(path, limits.MAX_SAMPLES, "samples", remedy)


def check_exclusion(path: Path, samples: list[str], exclude: set[str]) -> None:
    if unknown := sorted(exclude.difference(samples)):
        raise UsageError(
            f"{path}: has no sample named {a_few(unknown)}, which 'exclude' lists. "
            f"Its samples are {a_few(samples)}. Mend the setting."
        )
    if len(exclude) == len(samples):
        raise UsageError(f"{path}: 'exclude' lists every sample. Keep one or more.")
    if exclude:
        log.info(f"Excluded {len(exclude)} sample(s): {a_few(sorted(exclude))}.")


class Roster:
    def __init__(self, path: Path, exclude: Iterable[str], naming_rule: str = "") -> None:
        self.kept: list[str] = []
        self._path = path
        self._exclude = set(exclude)
        self._naming_rule = naming_rule
        self._places: dict[str, str] = {}

    def add(self, raw_name: bytes, place: str) -> bool:
        """Note the sample at `place`, and say whether it is kept."""
        try:
            name = raw_name.decode()
        except UnicodeDecodeError as error:
            raise InputError(
                f"{self._path}: the name in {place} is not UTF-8 text. Save the file as UTF-8."
            ) from error
        if not name:
            raise InputError(f"{self._path}: {place} has no sample name. Give it one.")
        if problem := name_problem(name):
            raise InputError(f"{self._path}: {problem}")
        if name in self._places:
            raise InputError(
                f"{self._path}: {self._places[name]} and {place} give one sample name, {name!r}"
                f"{self._naming_rule}. Rename or remove one."
            )
        self._places[name] = place
        if name in self._exclude:
            return False
        self.kept.append(name)
        if len(self.kept) > limits.MAX_SAMPLES:
            raise too_many_samples(self._path)
        return True

    def finish(self) -> None:
        if not self._places:
            raise InputError(f"{self._path}: holds no sample. Give one sample or more.")
        check_exclusion(self._path, list(self._places), self._exclude)
        if "Reference" in self.kept:
            log.info(
                f"{self._path}: 'Reference', as snippy names its reference genome, is kept as a "
                "sample. To drop it, list it in the setting 'exclude'."
            )
