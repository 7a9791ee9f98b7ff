"""Projecting the shards, and summing the parts."""

import logging

from popsketch.methods.projection.markers import write_markers
from popsketch.methods.projection.numeric import project_matrix
from popsketch.methods.projection.parts import describe_whole, read_part, sum_parts, write_part
from popsketch.pipeline.job import Job
from popsketch.settings.methods import checked_spec
from popsketch.store.layout import MARKERS_FILE, SHARDS, SURVEY_FILE
from popsketch.store.survey import read_survey
from popsketch.store.vector_file import write_vectors

log = logging.getLogger(__name__)

_SLAB_ROWS = 1024


def project(job: Job) -> None:
    plan, shard, folder = job.plan, int(job.item), job.plan.out / SHARDS
    survey = read_survey(folder / SURVEY_FILE)
    spec = checked_spec(plan, survey)
    if plan.kind == "matrix":
        part = project_matrix(folder, survey, spec)
    else:
        from popsketch.methods.projection.shard import project_shard

        part = project_shard(folder, survey, spec, shard, plan.shards)
    write_part(plan.out / plan.part(shard), part)


def add_up(job: Job) -> None:
    plan = job.plan
    survey = read_survey(plan.out / SHARDS / SURVEY_FILE)
    spec, samples = checked_spec(plan, survey), survey.fitted
    parts = (read_part(plan.out / plan.part(shard)) for shard in range(plan.shards))
    sums, markers = sum_parts(parts, describe_whole(spec, survey.k, samples, plan.shards))
    if spec.matrix == "none" and plan.kind != "matrix":
        from popsketch.methods.flat.pca import gram_coordinates
        from popsketch.methods.projection.gram import mirrored

        sums = gram_coordinates(mirrored(sums))
    if markers:
        write_markers(plan.out / SHARDS / MARKERS_FILE, markers, samples)
    slabs = (spec.scale * sums[at : at + _SLAB_ROWS] for at in range(0, len(sums), _SLAB_ROWS))
    about = {"kind": survey.kind.name, "k": survey.k, **vars(spec), "dimensions": sums.shape[1]}
    write_vectors(plan.out / "projection.parquet", samples, slabs, about)
    if spec.matrix != "none":
        log.info(f"Projected {len(samples):,} samples to {spec.dimensions:,} dimensions.")
