"""Deciding which samples enter the fit."""

import logging

from popsketch.core.errors import InputError
from popsketch.core.kinds import KINDS
from popsketch.core.quiet import quietly
from popsketch.formats.newick import read_tree
from popsketch.pipeline.job import Job
from popsketch.pipeline.plan import Plan
from popsketch.samples.labels import read_label_table
from popsketch.samples.names import match_names
from popsketch.samples.packs import write_manifest
from popsketch.settings.methods import checked_spec
from popsketch.sources.interface import source_type
from popsketch.store.layout import SHARDS, SURVEY_FILE
from popsketch.store.survey import Survey, tell_failures, write_qc, write_survey

log = logging.getLogger(__name__)


def survey(job: Job) -> None:
    plan, shards, qc = job.plan, job.plan.out / SHARDS, job.plan.settings["qc"]
    if plan.kind == "assemblies":
        write_manifest(plan.pack_plan, shards)
    found = source_type(KINDS[plan.kind]).survey_shards(shards, qc)
    if not found.fitted:
        _refuse_all_failed(plan, found)
    checked_spec(plan, found)
    _check_names(plan, found)
    tell_failures(found.status)
    if qc:
        log.info(f"{len(found.fitted):,} of {len(found.status):,} samples pass quality control.")
    write_qc(found, plan.out / "qc.tsv")
    write_survey(found, shards / SURVEY_FILE)


def _refuse_all_failed(plan: Plan, found: Survey) -> None:
    advice = "Check the input, or set qc to false."
    if plan.kind == "vcf":
        advice = (
            "If the VCF is merged from single-sample files, where missing stands for the "
            "reference base, give --missing-as-reference (missing_as_reference: true)."
        )
    reasons = " or ".join(sorted(set(found.status.values())))
    raise InputError(
        f"{plan.settings['input']}: every sample fails quality control as {reasons}. {advice}"
    )


def _check_names(plan: Plan, found: Survey) -> None:
    """Labels or a tree of other samples stop the run now, before any result is replaced."""
    with quietly():
        if reference := plan.path_setting("reference"):
            match_names(found.status, read_label_table(reference).samples, reference)
        if tree := plan.path_setting("tree"):
            match_names(found.fitted, read_tree(tree).tips, tree)
