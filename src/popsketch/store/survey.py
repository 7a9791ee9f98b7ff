"""What the survey found: which samples enter the fit, and the measures behind each verdict."""

import logging
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from popsketch.core.errors import DamagedFileError, InputError
from popsketch.core.files import read_json, write_json
from popsketch.core.kinds import KINDS, VCF, InputKind
from popsketch.core.tables import write_table
from popsketch.core.wording import MOST_LISTED, a_few

log = logging.getLogger(__name__)

OK = "ok"
MOSTLY_MISSING = "mostly missing"
ANOTHER_SPECIES = "another species"
TWO_STRAINS = "two strains"
INCOMPLETE = "incomplete"
TOO_LITTLE_DEPTH = "too little depth"

MOST_MISSING = 0.5  # where the others lack nothing
_NEVER_MORE_MISSING = 0.8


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


def missing_limit(shares: Iterable[float]) -> float:
    """A sample needs half as many calls as those that have most: the best tenth's worst."""
    ordered = sorted(shares)
    best = ordered[len(ordered) // 10]
    return min(_NEVER_MORE_MISSING, 1 - (1 - best) * (1 - MOST_MISSING))


def missing_verdicts(
    samples: list[str], missing: Iterable[float], qc: bool, limit: float = MOST_MISSING
) -> dict[str, str]:
    return {
        name: MOSTLY_MISSING if qc and share > limit else OK
        for name, share in zip(samples, missing, strict=True)
    }


def refuse_if_most_failed(survey: Survey, source: object) -> None:
    """Clusters of the few that are left would pass for the collection's."""
    samples, reasons = len(survey.status), Counter(survey.status.values())
    if 2 * reasons.pop(OK, 0) >= samples:
        return
    failed = [name for name, status in survey.status.items() if status != OK]
    who = (
        "every sample fails"
        if len(failed) == samples
        else f"{len(failed):,} of {samples:,} samples fail"
    )
    cause = "Check that they are of one species, whole and unmixed"
    if reasons.most_common()[0][0] == TOO_LITTLE_DEPTH:
        pairs = zip(survey.status.values(), survey.measures["depth"], strict=True)
        deepest = max(depth for status, depth in pairs if status == TOO_LITTLE_DEPTH)
        cause = f"The deepest has {deepest:g}x. Give every lane and both mates, or sequence more"
    if reasons.most_common()[0][0] == MOSTLY_MISSING:
        cause = (
            "They may have low coverage, or be far from the reference; or the sites may be of "
            "genes that few have. Keep the sites that most samples have"
        )
        if survey.kind == VCF:
            cause += (
                "; or, if missing stands for the reference base, give --missing-as-reference "
                "(missing_as_reference: true)"
            )
    raise InputError(
        f"{source}: {who} quality control as {' or '.join(sorted(reasons))} ({a_few(failed)}). "
        f"{cause}. To go on, list them in 'exclude', or cluster them all with qc: false."
    )


def tell_failures(status: dict[str, str]) -> None:
    for reason in sorted(set(status.values()) - {OK}):
        names = [name for name in status if status[name] == reason]
        log.warning(
            f"{len(names):,} of {len(status):,} samples failed quality control as {reason}: "
            f"{a_few(names, MOST_LISTED)}. See qc.tsv."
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
