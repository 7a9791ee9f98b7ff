"""The samples of an alignment or a VCF: sound names, each once, less those to exclude."""

import logging
from collections.abc import Iterable
from pathlib import Path

from popsketch import limits
from popsketch.errors import InputError
from popsketch.inputs.names import a_few

log = logging.getLogger(__name__)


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
            raise InputError(
                f"{self._path}: has over {limits.MAX_SAMPLES:,} samples, the limit. "
                "Fit a subset, and place the rest with 'popsketch assign'."
            )
        return True

    def finish(self) -> None:
        if unknown := sorted(self._exclude - self._places.keys()):
            raise InputError(
                f"{self._path}: has no sample named {a_few(unknown)}, which 'exclude' lists. "
                f"Its samples are {a_few(list(self._places))}. Mend the setting."
            )
        if not self.kept:
            cause = "'exclude' lists every sample" if self._exclude else "holds no sample"
            raise InputError(f"{self._path}: {cause}. Give one sample or more.")
        if self._exclude:
            log.info(f"Excluded {len(self._exclude)} sample(s): {a_few(sorted(self._exclude))}.")
        if "Reference" in self.kept:
            log.info(
                f"{self._path}: 'Reference', as snippy names its reference genome, is kept as a "
                "sample. To drop it, list it in the setting 'exclude'."
            )
