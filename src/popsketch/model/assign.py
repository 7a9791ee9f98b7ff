"""From a file of new genomes to the tables of their batch."""

import hashlib
from dataclasses import replace
from pathlib import Path

import numpy as np

from popsketch.core.errors import UsageError
from popsketch.core.files import read_json, write_json, write_text
from popsketch.core.tables import read_own_table, write_table
from popsketch.formats.newick import format_newick
from popsketch.methods.flat.points import spaced
from popsketch.methods.trees.snp_tree import snp_tree
from popsketch.model.batch import Batch
from popsketch.model.contents import Model
from popsketch.model.fit.names import level_column
from popsketch.model.fit.tables import write_clusters
from popsketch.model.folder import read_model
from popsketch.model.index import MODEL, find_model
from popsketch.model.news import batch_notes
from popsketch.model.placing import place_queries
from popsketch.model.relatives import PAIR_HEADER
from popsketch.sources.interface import QueryOptions
from popsketch.store.genotypes import Genotypes
from popsketch.store.queries import Queries
from popsketch.store.survey import OK, Survey, tell_failures, write_qc

_BATCH_FILES = ("neighbours.tsv", "fitted_neighbours.tsv", "links.tsv", "fitted.csv", "tree.nwk")
_LANDMARKS = 32


def assign(
    model_path: Path,
    path: Path,
    out: Path,
    missing_as_reference: bool = False,
    threads: int = 1,
    versions: dict[str, str] | None = None,
) -> None:
    """Write the files that docs/assigning.md lists into `out`, all but the report's."""
    model, folder = read_model(model_path), find_model(model_path).resolve()
    out.mkdir(parents=True, exist_ok=True)
    queries = read_queries(model, path, QueryOptions(out, missing_as_reference, threads))
    about = {
        "model": (folder.parent if folder.name == MODEL else folder).name,
        "input": path.name,
        "calls_digest": _digest(model, queries),
    }
    _refuse_another_batch(out, list(queries.status), about["calls_digest"])
    found = place_queries(model, queries, threads)
    tell_failures(queries.status)
    write_qc(Survey(model.kind, queries.status, queries.measures), out / "qc.tsv")
    for name in _BATCH_FILES:
        (out / name).unlink(missing_ok=True)
    if found.batch:
        _write_batch(out, model, list(queries.status), found.batch)
    if queries.with_fitted and found.placed:
        about["tree"] = _write_tree(out, queries.with_fitted, queries.status, found.placed)
    counts = {
        "fitted": len(model.samples),
        "queries": len(found.status),
        "levels": len(model.levels),
    }
    scale = {"unit": model.unit, "thresholds": model.thresholds, "strain_cut": model.strain_cut}
    more = {"notes": batch_notes(model, found), "versions": versions or {}}
    write_json(out / "batch.json", about | {"kind": model.kind.name} | counts | scale | more)
    write_clusters(out / "clusters.csv", found.status, found.placed, found.levels, found.more)


def read_queries(model: Model, path: Path, options: QueryOptions) -> Queries:
    return model.reference.read_queries(path, model.calls, model.qc, options)


def _digest(model: Model, queries: Queries) -> str:
    bits = queries.with_fitted.bits[len(model.samples) :] if queries.with_fitted else queries.bits
    return hashlib.blake2b(np.ascontiguousarray(bits).data, digest_size=16).hexdigest()


def _refuse_another_batch(out: Path, samples: list[str], digest: str) -> None:
    """The same batch may be placed again. Names alone cannot tell: labs reuse theirs each week."""
    if not (out / "clusters.csv").exists():
        return
    held = [row.get("sample") for row in read_own_table(out / "clusters.csv")]
    about = read_json(out / "batch.json") if (out / "batch.json").exists() else {}
    if held != samples or about.get("calls_digest", digest) != digest:
        raise UsageError(
            f"{out}: holds the results of another batch of {len(held):,} genome(s), or of another "
            "model. Give a new folder for this one, or remove that folder first."
        )


def _write_batch(out: Path, model: Model, queries: list[str], batch: Batch) -> None:
    fitted, everyone = len(model.samples), [*model.samples, *queries]
    among = np.where(batch.neighbours.others < fitted, "fitted", "batch").tolist()
    rows = ((*row, its) for row, its in zip(batch.neighbours.rows(everyone), among, strict=True))
    write_table(out / "neighbours.tsv", (*PAIR_HEADER, "among"), rows)
    write_table(out / "fitted_neighbours.tsv", PAIR_HEADER, batch.fitted_neighbours.rows(everyone))
    taken = set(queries)
    apart = [f"{name} (fitted)" if name in taken else name for name in model.samples]
    write_table(out / "links.tsv", PAIR_HEADER, batch.links.rows([*apart, *queries]))
    columns = {"sample": apart} | {level_column(at): its for at, its in enumerate(model.levels, 1)}
    columns |= model.groups | {f"batch_{c}": its[:fitted] for c, its in batch.together.items()}
    write_table(out / "fitted.csv", list(columns), zip(*columns.values(), strict=True))


def _write_tree(out: Path, joint: Genotypes, status: dict[str, str], placed: list[str]) -> str:
    """Of the queries that passed quality control. Returns how it was made."""
    rows = len(joint) - len(status) + np.flatnonzero([its == OK for its in status.values()])
    batch = replace(joint, bits=joint.bits[rows], covered=joint.covered[rows])
    # Distances to a few of them stand in for a projection, which only groups a large batch.
    rows = np.arange(len(rows))
    vectors = batch.between(rows, spaced(rows, _LANDMARKS)).astype(float)
    tree, method = snp_tree(placed, batch, vectors)
    write_text(out / "tree.nwk", format_newick(tree))
    return method
