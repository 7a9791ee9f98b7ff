"""From a file of new genomes to the tables of their batch."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from popsketch.core.files import write_json, write_pieces, write_text
from popsketch.core.model_index import MODEL, find_model
from popsketch.core.tables import write_table
from popsketch.core.wording import a_few
from popsketch.formats.newick import format_newick
from popsketch.methods.flat.points import spaced
from popsketch.methods.trees.snp_tree import snp_tree
from popsketch.model.batch import Batch
from popsketch.model.contents import Model
from popsketch.model.fit.names import level_column
from popsketch.model.fit.tables import write_clusters
from popsketch.model.folder import read_model
from popsketch.model.placing import place_queries
from popsketch.sources.interface import QueryOptions
from popsketch.store.genotypes import Genotypes
from popsketch.store.queries import Queries
from popsketch.store.survey import OK, Survey, tell_failures, write_qc

_LANDMARKS = 32


def assign(
    model_path: Path,
    path: Path,
    out: Path,
    missing_as_reference: bool = False,
    threads: int = 1,
    provenance: dict[str, object] | None = None,
) -> None:
    """Write the files that docs/assigning.md lists into `out`, all but the report's."""
    model, folder = read_model(model_path), find_model(model_path).resolve()
    out.mkdir(parents=True, exist_ok=True)
    queries = read_queries(model, path, QueryOptions(out, missing_as_reference, threads))
    found, tree = place_queries(model, queries, threads), None
    tell_failures(queries.status)
    write_qc(Survey(model.kind, queries.status, queries.measures), out / "qc.tsv")
    write_clusters(out / "clusters.csv", found.status, found.placed, found.levels, found.more)
    if found.batch:
        _write_batch(out, model, list(queries.status), found.batch)
    if queries.with_fitted and found.placed:
        tree = _write_tree(out, queries.with_fitted, queries.status, found.placed)
    about = {
        "model": (folder.parent if folder.name == MODEL else folder).name,
        "input": path.name,
        "kind": model.kind.name,
        "fitted": len(model.samples),
        "queries": len(found.status),
        "levels": len(model.levels),
        "unit": model.unit,
        "thresholds": model.thresholds,
        "strain_cut": model.strain_cut,
        "tree": tree,
        "notes": _notes(model, found.batch),
    }
    write_json(out / "batch.json", about | (provenance or {}))


def _notes(model: Model, batch: Batch | None) -> list[str]:
    if batch:
        merged = sorted({name for its in batch.together.values() for name in its if "+" in name})
        return [f"The batch joins clusters that were apart: {a_few(merged)}."] if merged else []
    if model.kind.is_table:
        return []
    return [
        "This model is from an older popsketch, and has no strains or SNP clusters. To get them, "
        "run its genomes again with --previous."
    ]


def read_queries(model: Model, path: Path, options: QueryOptions) -> Queries:
    return model.reference.read_queries(path, model.calls, model.qc, options)


def _write_batch(out: Path, model: Model, queries: list[str], batch: Batch) -> None:
    fitted, everyone = len(model.samples), [*model.samples, *queries]
    among = np.where(batch.neighbours.others < fitted, "fitted", "batch").tolist()
    write_pieces(out / "neighbours.tsv", batch.neighbours.text(everyone, among=among))
    write_pieces(out / "fitted_neighbours.tsv", batch.fitted_neighbours.text(everyone))
    taken = set(queries)
    apart = [f"{name} (fitted)" if name in taken else name for name in model.samples]
    write_pieces(out / "links.tsv", batch.links.text([*apart, *queries]))
    columns = {"sample": apart} | {level_column(at): its for at, its in enumerate(model.levels, 1)}
    columns |= model.groups | {f"batch_{c}": its[:fitted] for c, its in batch.together.items()}
    named = np.unique(np.concatenate([*batch.links[:2], batch.fitted_neighbours.others]))
    related = ([its[row] for its in columns.values()] for row in named[named < fitted].tolist())
    write_table(out / "fitted.csv", list(columns), related)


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
