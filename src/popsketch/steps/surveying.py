"""Deciding which samples enter the fit."""

import logging
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from popsketch.core.errors import InputError
from popsketch.core.files import write_json
from popsketch.core.kinds import KINDS
from popsketch.core.results import install
from popsketch.samples.packs import MANIFEST, SampleFiles
from popsketch.sources.interface import source_type
from popsketch.store.survey import Survey, refuse_if_most_failed, tell_failures, write_survey

log = logging.getLogger(__name__)

_GROUPS = "groups"


def survey(
    settings: dict[str, Any],
    kind: str,
    packs: dict[str, list[str]],
    files: SampleFiles,
    verdicts: Path,
    threads: int = 1,
) -> None:
    shards, qc = verdicts.parent, settings["qc"]
    if packs:
        write_json(shards / MANIFEST, {"k": settings["k"], "packs": packs})
        found = _survey_genomes(settings, files, shards, threads)
    else:
        found = source_type(KINDS[kind]).survey_shards(shards, qc, threads)
    refuse_if_most_failed(found, settings["input"])
    tell_failures(found.status)
    if qc:
        log.info(f"{len(found.fitted):,} of {len(found.status):,} samples pass quality control.")
    write_survey(found, verdicts)


def _survey_genomes(
    settings: dict[str, Any], files: SampleFiles, shards: Path, threads: int
) -> Survey:
    from popsketch.sources.assemblies.species import NoMajorityError
    from popsketch.sources.assemblies.survey import survey_assemblies, with_loci

    try:
        return with_loci(survey_assemblies(shards, settings["qc"], threads), settings["loci"])
    except NoMajorityError as error:
        with TemporaryDirectory(dir=shards) as staged:
            error.write_sheets(files, Path(staged, _GROUPS))
            install(Path(staged), shards.parent)
        raise InputError(
            f"{settings['input']}: {error}\nThese are sample sheets, in {shards.parent / _GROUPS}. "
            "Run each by itself, or set qc to false to cluster them together."
        ) from error
