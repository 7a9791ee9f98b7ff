"""From a file of new genomes to their table of clusters."""

import logging
from collections import Counter
from pathlib import Path

from popsketch.model.contents import Model
from popsketch.model.fit.tables import write_clusters
from popsketch.model.folder import read_model
from popsketch.model.placing import place_queries
from popsketch.sources.interface import QueryOptions
from popsketch.store.queries import Queries
from popsketch.store.survey import Survey, tell_failures, write_qc

log = logging.getLogger(__name__)


def assign(
    model_path: Path, path: Path, out: Path, missing_as_reference: bool = False, threads: int = 1
) -> None:
    """Write `clusters.csv` and `qc.tsv` into `out`."""
    model = read_model(model_path)
    out.mkdir(parents=True, exist_ok=True)
    queries = read_queries(model, path, QueryOptions(out, missing_as_reference, threads))
    found = place_queries(model, queries, threads)
    tell_failures(queries.status)
    write_qc(Survey(model.kind, queries.status, queries.measures), out / "qc.tsv")
    write_clusters(out / "clusters.csv", found.status, found.placed, found.levels, found.more)
    counts = ", ".join(f"{n:,} {status}" for status, n in Counter(found.status.values()).items())
    log.info(f"Judged {len(found.status):,} genome(s): {counts}.")


def read_queries(model: Model, path: Path, options: QueryOptions) -> Queries:
    return model.reference.read_queries(path, model.calls, model.qc, options)
