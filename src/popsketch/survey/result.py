"""What the survey found: which samples enter the fit, and the measures behind each verdict."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from popsketch.files import read_json, write_json
from popsketch.tables import write_table

OK = "ok"
MOSTLY_MISSING = "mostly missing"
ANOTHER_SPECIES = "another species"
TWO_STRAINS = "two strains"
INCOMPLETE = "incomplete"


@dataclass(frozen=True)
class Survey:
    kind: str
    status: dict[str, str]  # for every sample, sorted by name: OK or a reason
    measures: dict[str, list[Any]]  # the columns of qc.tsv, in the order of `status`
    standard: dict[str, Any] = field(default_factory=dict)  # all that judging a later genome needs
    k: int | None = None
    marker_threshold: int | None = None  # see `popsketch.shards.sampling.is_sampled`

    @cached_property
    def fitted(self) -> list[str]:
        return sorted(name for name, status in self.status.items() if status == OK)


def write_survey(survey: Survey, json_path: Path, qc_path: Path) -> None:
    rows = zip(survey.status, survey.status.values(), *survey.measures.values(), strict=True)
    write_table(qc_path, ["sample", "status", *survey.measures], rows)
    write_json(json_path, {name: getattr(survey, name) for name in survey.__dataclass_fields__})


def read_survey(json_path: Path) -> Survey:
    return Survey(**read_json(json_path))
