"""From a file of new genomes to their table of clusters."""

import logging
from collections import Counter
from pathlib import Path

from popsketch.errors import InputError
from popsketch.files import open_input
from popsketch.fit.tables import write_clusters
from popsketch.inputs.kind import input_kind
from popsketch.inputs.sheet import assembly_name, list_assemblies
from popsketch.model.contents import Model
from popsketch.model.folder import read_model
from popsketch.model.placing import place_queries
from popsketch.model.queries import Queries
from popsketch.survey.result import Survey, tell_failures, write_qc

log = logging.getLogger(__name__)

_PEEKED_BYTES = 30_000_000
_KINDS = {
    "assemblies": "assemblies",
    "alignment": "an alignment",
    "vcf": "a VCF or BCF",
    "matrix": "a matrix",
}


def assign(
    model_path: Path, path: Path, out: Path, missing_as_reference: bool = False, threads: int = 1
) -> None:
    """Write `clusters.csv` and `qc.tsv` into `out`."""
    model = read_model(model_path)
    out.mkdir(parents=True, exist_ok=True)
    queries = read_queries(model, path, out, missing_as_reference, threads)
    found = place_queries(model, queries, threads)
    tell_failures(queries.status)
    write_qc(Survey(model.kind, queries.status, queries.measures), out / "qc.tsv")
    write_clusters(out / "clusters.csv", found.status, found.placed, found.levels, found.more)
    counts = ", ".join(f"{n:,} {status}" for status, n in Counter(found.status.values()).items())
    log.info(f"Judged {len(found.status):,} genome(s): {counts}.")


def read_queries(
    model: Model, path: Path, scratch: Path | None, missing_as_reference: bool, threads: int
) -> Queries:
    if model.kmers:
        from popsketch.model.assembly_queries import read_assembly_queries

        return read_assembly_queries(model, _assemblies(path), threads)
    if model.columns:
        from popsketch.inputs.matrix import read_matrix
        from popsketch.model.presence_queries import presence_queries

        _check_kind(path, "matrix")
        return presence_queries(model, read_matrix(path), path)
    from popsketch.model.snp_queries import read_snp_queries

    _check_kind(path, model.kind)
    return read_snp_queries(model, path, scratch, missing_as_reference, threads)


def _check_kind(path: Path, wanted: str) -> None:
    if (kind := input_kind(path)) != wanted:
        raise InputError(
            f"{path}: is {_KINDS[kind]}, and the model was fitted on {_KINDS[wanted]}. "
            "Give the new genomes in the same form."
        )


def _assemblies(path: Path) -> dict[str, Path]:
    """Those of a folder or a sheet, or a single one."""
    if path.is_file() and (name := assembly_name(path)) and not _is_aligned(path):
        return {name: path}
    _check_kind(path, "assemblies")
    return list_assemblies(path)


def _is_aligned(path: Path) -> bool:
    """Contigs differ in length, and the rows of an alignment do not."""
    with open_input(path) as stream:
        records = stream.read(_PEEKED_BYTES).split(b">")[1:]
    lengths = [len(b"".join(record.partition(b"\n")[2].split())) for record in records]
    return len(lengths) > 1 and len(set(lengths[: max(2, len(lengths) - 1)])) == 1
