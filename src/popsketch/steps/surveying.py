"""Deciding which samples enter the fit."""

import logging
from pathlib import Path
from typing import Any

from popsketch.core.errors import InputError
from popsketch.core.files import write_json
from popsketch.core.kinds import KINDS, VCF
from popsketch.samples.packs import MANIFEST
from popsketch.sources.interface import source_type
from popsketch.store.survey import Survey, tell_failures, write_survey

log = logging.getLogger(__name__)


def survey(
    settings: dict[str, Any], kind: str, packs: dict[str, list[str]], verdicts: Path
) -> None:
    shards, qc = verdicts.parent, settings["qc"]
    if packs:
        write_json(shards / MANIFEST, {"k": settings["k"], "packs": packs})
    found = source_type(KINDS[kind]).survey_shards(shards, qc)
    if not found.fitted:
        _refuse_all_failed(settings, found)
    tell_failures(found.status)
    if qc:
        log.info(f"{len(found.fitted):,} of {len(found.status):,} samples pass quality control.")
    write_survey(found, verdicts)


def _refuse_all_failed(settings: dict[str, Any], found: Survey) -> None:
    advice = "Check the input, or set qc to false."
    if found.kind == VCF:
        advice = (
            "If the VCF is merged from single-sample files, where missing stands for the "
            "reference base, give --missing-as-reference (missing_as_reference: true)."
        )
    reasons = " or ".join(sorted(set(found.status.values())))
    raise InputError(
        f"{settings['input']}: every sample fails quality control as {reasons}. {advice}"
    )
