"""Deciding which samples enter the fit."""

import logging

from popsketch.errors import InputError
from popsketch.inputs.labels import read_label_table
from popsketch.inputs.names import match_names
from popsketch.newick import read_tree
from popsketch.pipeline.job import Job
from popsketch.pipeline.methods import checked_spec
from popsketch.pipeline.plan import Plan
from popsketch.quiet import quietly
from popsketch.shards.layout import CORE_FILE, MATRIX_FILE, SHARDS, SNPS_FILE, SURVEY_FILE
from popsketch.shards.manifest import write_manifest
from popsketch.shards.packs import KmerShards
from popsketch.survey.assemblies import survey_assemblies, write_core
from popsketch.survey.calls import survey_matrix, survey_snps
from popsketch.survey.result import Survey, tell_failures, write_qc, write_survey

log = logging.getLogger(__name__)


def survey(job: Job) -> None:
    plan, shards, qc = job.plan, job.plan.out / SHARDS, job.plan.settings["qc"]
    if plan.kind == "assemblies":
        write_manifest(plan.pack_plan, shards)
        found, core = survey_assemblies(KmerShards(shards), qc)
        write_core(shards / CORE_FILE, core)
    elif (shards / SNPS_FILE).exists():  # of a presence matrix too
        found = survey_snps(shards / SNPS_FILE, qc)
    else:
        found = survey_matrix(shards / MATRIX_FILE, qc)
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
