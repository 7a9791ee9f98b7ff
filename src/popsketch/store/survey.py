"""What the survey found: which samples enter the fit, and the measures behind each verdict."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from popsketch.core.errors import DamagedFileError
from popsketch.core.files import read_json, write_json
from popsketch.core.kinds import KINDS, InputKind
from popsketch.core.tables import write_table
from popsketch.core.wording import a_few

log = logging.getLogger(__name__)

OK = "ok"
MOSTLY_MISSING = "mostly missing"
ANOTHER_SPECIES = "another species"
TWO_STRAINS = "two strains"
INCOMPLETE = "incomplete"

MOST_MISSING = 0.5
_NAMED_FAILURES = 50


@dataclass(frozen=True)
class Survey:
    kind: InputKind
    status: dict[str, str]  # for every sample, sorted by name: OK or a reason
    measures: dict[str, list[Any]]  # the columns of qc.tsv, in the order of `status`
    standard: dict[str, Any] = field(default_factory=dict)  # what a later genome is judged by
    k: int | None = None
    marker_threshold: int = 0  # see `popsketch.store.sampling.is_sampled`

    @cached_property
    def fitted(self) -> list[str]:
        return sorted(name for name, status in self.status.items() if status == OK)

    def of_fitted(self, measure: str) -> list[Any]:
        pairs = zip(self.status.values(), self.measures[measure], strict=True)
        return [value for status, value in pairs if status == OK]


def missing_verdicts(samples: list[str], missing: Iterable[float], qc: bool) -> dict[str, str]:
    return {
        name: MOSTLY_MISSING if qc and share > MOST_MISSING else OK
        for name, share in zip(samples, missing, strict=True)
    }


def tell_failures(status: dict[str, str]) -> None:
    for reason in sorted(set(status.values()) - {OK}):
        names = [name for name in status if status[name] == reason]
        log.warning(
            f"{len(names):,} of {len(status):,} samples failed quality control as {reason}: "
            f"{a_few(names, _NAMED_FAILURES)}. See qc.tsv."
        )


def write_qc(survey: Survey, path: Path) -> None:
    rows = zip(survey.status, survey.status.values(), *survey.measures.values(), strict=True)
    write_table(path, ["sample", "status", *survey.measures], rows)


def write_survey(survey: Survey, path: Path) -> None:
    fields = {name: getattr(survey, name) for name in survey.__dataclass_fields__}
    write_json(path, fields | {"kind": survey.kind.name})


def read_survey(path: Path) -> Survey:
    try:
        fields = read_json(path)
        return Survey(**fields | {"kind": KINDS[fields["kind"]]})
    except (FileNotFoundError, ValueError, KeyError, TypeError) as error:
        raise DamagedFileError(path, error) from error
