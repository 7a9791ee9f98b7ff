"""The data that the page's script reads. It is bounded, whatever the size of the run."""

from collections import defaultdict
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np

from popsketch.report.briefs import briefs
from popsketch.report.columns import level_columns, read_columns, read_records, read_rows
from popsketch.report.failures import failure_words
from popsketch.report.figures.figure import Figure, evenly_spaced
from popsketch.report.figures.outbreaks import outbreak_colouring
from popsketch.report.findings import UNSURE_BELOW, doubts_of, sample_noun
from popsketch.report.labelling import NONE, Labelling
from popsketch.report.networks import Network
from popsketch.report.results import Results

MOST_SAMPLES = 50_000
MOST_CLUSTERS = 1000  # of each grouping, that get a row in the table
MOST_COLUMNS = 40  # of metadata
_MOST_DEFINING_SNPS = 5
_FACTS = (
    *("within_distance", "nearest_cluster", "nearest_distance", "unit", "within_identity"),
    *("representative", "stability", "monophyletic"),
)


def page_samples(results: Results, networks: dict[int, list[Network]]) -> np.ndarray:
    """All; or some that failed, some that stand for clusters, outbreaks, and an even spread."""
    count = len(results.names)
    if count <= MOST_SAMPLES:
        return np.arange(count)
    failed = np.setdiff1d(np.arange(count), results.passed)[: MOST_SAMPLES // 20]
    largest = (g.labels[code] for g in results.groupings for code in g.largest(MOST_CLUSTERS))
    typical = [results.summary.get(name, {}).get("representative") for name in largest]
    linked = [name for some in networks.values() for network in some for name in network.genomes]
    known = (results.row_of[name] for name in (*typical, *linked) if name in results.row_of)
    chosen = np.union1d(failed, np.array([*dict.fromkeys(known)][: MOST_SAMPLES // 2], int))
    rest = np.setdiff1d(results.passed, chosen)
    return np.union1d(chosen, rest[evenly_spaced(len(rest), MOST_SAMPLES - len(chosen))])


def page_data(
    results: Results,
    chosen: np.ndarray,
    figures: dict[str, Figure],
    networks: dict[int, list[Network]],
) -> dict[str, Any]:
    """A sample is known by its place in `names`. After the first `own`, a name is all there is."""
    drawn = [figure.layout["rows"] for figure in figures.values() if figure.layout]
    samples = np.unique(np.concatenate([chosen, *drawn]))
    rows = samples.tolist()
    number_of = _Numbers((results.names[row], number) for number, row in enumerate(rows))
    metadata, defining = results.metadata[:MOST_COLUMNS], _defining_snps(results)
    snps_of = {grouping.column: snps for snps, grouping in results.thresholds.items()}
    failed = np.setdiff1d(samples, results.passed)
    colouring = outbreak_colouring(results)
    data = {
        "noun": sample_noun(results.about),
        "isBatch": results.about["is_batch"],
        "total": len(results.names),
        "own": len(rows),
        "unsureBelow": UNSURE_BELOW,
        "leading": results.leading and results.leading.column,
        "outbreakColouring": colouring and colouring.column,
        "groupings": [
            _labelling(grouping, samples)
            | {"snps": snps_of.get(grouping.column), "count": len(grouping.labels)}
            | {"clusters": _clusters(results, grouping, metadata, defining)}
            for grouping in results.groupings
        ],
        "metadata": [_labelling(column, samples) for column in metadata],
        "details": _details(results, rows),
        "failed": samples.searchsorted(failed).tolist(),
        "failures": failure_words(results, failed.tolist()),
        "neighbours": _neighbours(results, number_of),
        "networks": [
            network._asdict() | {"genomes": [number_of[name] for name in network.genomes]}
            for some in networks.values()
            for network in some
        ],
        "figures": {
            name: figure.layout | {"rows": samples.searchsorted(figure.layout["rows"]).tolist()}
            for name, figure in figures.items()
            if figure.layout
        },
    }
    return data | {"names": [*number_of], "fitted": _fitted_clusters(results, number_of)}


class _Numbers(dict[str, int]):
    """Gives a name that it lacks the next number."""

    def __missing__(self, name: str) -> int:
        self[name] = number = len(self)
        return number


def _labelling(labelling: Labelling, samples: np.ndarray) -> dict[str, Any]:
    """With only the labels that these samples have."""
    used, codes = np.unique(np.append(NONE, labelling.codes[samples]), return_inverse=True)
    used = used[1:]
    return {
        "column": labelling.column,
        "title": labelling.title,
        "kind": labelling.kind,
        "labels": [labelling.labels[code] for code in used.tolist()],
        "colours": [labelling.colours[code] for code in used.tolist()],
        "values": [labelling.values[code] for code in used[used < len(labelling.values)].tolist()],
        "sizes": labelling.sizes[used].tolist(),
        "codes": (codes[1:] - 1).tolist(),
    }


def _clusters(
    results: Results, grouping: Labelling, metadata: list[Labelling], defining: dict[str, Any]
) -> list[dict[str, Any]]:
    codes = sorted(grouping.largest(MOST_CLUSTERS))
    columns = [briefs(grouping, column, codes) for column in metadata]
    clusters = []
    for code, *own in zip(codes, *columns, strict=True):
        row = results.summary.get(name := grouping.labels[code], {})
        clusters.append(
            {"name": name, "size": int(grouping.sizes[code]), "doubts": doubts_of(row)}
            | {fact: row[fact] for fact in _FACTS if row.get(fact)}
            | {"briefs": own, "defining": defining.get(name)}
        )
    return clusters


def _defining_snps(results: Results) -> dict[str, Any]:
    lines, found = read_rows(results.folder / "defining_snps.tsv"), {}
    next(lines, None)
    for cluster, own in groupby(lines, itemgetter(0)):
        rows = [*own]
        alone = rows[0][-1] == "alone"
        shown = [row[1:5] for row in (rows[:_MOST_DEFINING_SNPS] if alone else rows)]
        found[cluster] = {"count": len(rows), "alone": alone, "rows": shown}
    return found


def _details(results: Results, rows: list[int]) -> dict[str, list[str]]:
    """The columns of clusters.csv that are no grouping, and each sample's former names."""
    grouped = {grouping.column.removeprefix("batch_") for grouping in results.groupings}
    details = {
        column: [cells[row] for row in rows]
        for column, cells in results.columns.items()
        if column != "sample" and column.removeprefix("batch_") not in grouped
    }
    former = defaultdict(list)
    for move in read_records(results.folder / "moved.tsv"):
        former[move["sample"]].append(move["before"] or f"not in {move['column']}")
    details["formerly"] = [", ".join(former.get(results.names[row], ())) for row in rows]
    return {column: cells for column, cells in details.items() if any(cells)}


def _neighbours(results: Results, number_of: _Numbers) -> list[list[int]]:
    """For each sample: neighbour, SNPs, sites, neighbour, ..."""
    lists: dict[str, list[int]] = {name: [] for name in number_of}
    rows = read_rows(results.folder / "neighbours.tsv")
    next(rows, None)
    for sample, neighbour, snps, sites, *among in rows:
        if sample in lists:
            if among == ["fitted"] and neighbour in results.row_of:
                neighbour += " (fitted)"  # as links.tsv tells it from the query of its name
            lists[sample] += number_of[neighbour], int(snps), int(sites)
    return [*lists.values()]


def _fitted_clusters(results: Results, number_of: _Numbers) -> dict[int, str]:
    """Of a batch: the clusters of the fitted genomes that the page names."""
    fitted = read_columns(results.folder / "fitted.csv")
    titles = [*level_columns(fitted)[-1:], *fitted.keys() & {"strain"}]
    return {
        number_of[name]: " ".join(fitted[title][row] for title in titles)
        for row, name in enumerate(fitted.get("sample", ()))
        if name in number_of
    }
