"""Projecting the shards, and summing the parts."""

import logging
from pathlib import Path
from typing import Any

from popsketch.methods.projection.markers import write_markers
from popsketch.methods.projection.numeric import project_matrix
from popsketch.methods.projection.parts import describe_whole, read_part, sum_parts, write_part
from popsketch.settings.methods import checked_spec
from popsketch.steps.matching import match_names_in
from popsketch.store.layout import MARKERS_FILE
from popsketch.store.survey import read_survey
from popsketch.store.vector_file import write_vectors

log = logging.getLogger(__name__)

_SLAB_ROWS = 1024


def project(settings: dict[str, Any], verdicts: Path, share: tuple[int, int], part: Path) -> None:
    """`share` is this shard's number, and the number of shards."""
    survey, folder = read_survey(verdicts), verdicts.parent
    spec = checked_spec(settings, survey.kind, len(survey.fitted), survey.standard.get("sites"))
    if share[0] == 0:
        # Before the projection is replaced.
        match_names_in(settings, verdicts)
    if survey.kind.is_table:
        write_part(part, project_matrix(folder, survey, spec))
    else:
        from popsketch.methods.projection.shard import project_shard

        write_part(part, project_shard(folder, survey, spec, *share))


def add_up(settings: dict[str, Any], verdicts: Path, parts: list[Path], projection: Path) -> None:
    survey = read_survey(verdicts)
    spec, samples = (
        checked_spec(settings, survey.kind, len(survey.fitted), survey.standard.get("sites")),
        survey.fitted,
    )
    whole = describe_whole(spec, survey.k, samples, len(parts))
    sums, markers = sum_parts(map(read_part, parts), whole)
    if spec.matrix == "none" and not survey.kind.is_table:
        from popsketch.methods.flat.pca import gram_coordinates
        from popsketch.methods.projection.gram import mirrored

        sums = gram_coordinates(mirrored(sums))
    if markers:
        write_markers(verdicts.parent / MARKERS_FILE, markers, samples)
    slabs = (spec.scale * sums[at : at + _SLAB_ROWS] for at in range(0, len(sums), _SLAB_ROWS))
    about = {"kind": survey.kind.name, "k": survey.k, **vars(spec), "dimensions": sums.shape[1]}
    write_vectors(projection, samples, slabs, about)
    if spec.matrix != "none":
        log.info(f"Projected {len(samples):,} samples to {spec.dimensions:,} dimensions.")
