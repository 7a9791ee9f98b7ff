"""Writing all the results of a fit but its model."""

from pathlib import Path

from popsketch.core.files import write_pieces, write_text
from popsketch.core.tables import write_table
from popsketch.formats.newick import format_newick
from popsketch.model.defining import write_defining_snps
from popsketch.model.fit.changes import CHANGES_HEADER, MOVED_HEADER, cluster_changes, moved_rows
from popsketch.model.fit.names import STRAIN, Naming, level_column
from popsketch.model.fit.result import Fit
from popsketch.model.fit.tables import (
    write_components,
    write_fit_clusters,
)
from popsketch.model.relatives import Relatives


def write_results(folder: Path, fit: Fit, relatives: Relatives | None) -> None:
    data, clustering = fit.data, fit.clustering
    if clustering.components:
        write_components(folder, data.samples, clustering.components)
    write_text(folder / "dendrogram.nwk", format_newick(clustering.dendrogram))
    if relatives:
        tree, _ = data.tree
        assert tree
        write_text(folder / "tree.nwk", format_newick(tree))
        write_pieces(folder / "neighbours.tsv", relatives.neighbours.text(data.samples))
        write_pieces(folder / "links.tsv", relatives.links.text(data.samples))
    if relatives and (search := data.marker_search):
        strains = relatives.labels[STRAIN], relatives.names[STRAIN]
        labellings = [*zip(clustering.labels, fit.names, strict=True), strains]
        write_defining_snps(folder / "defining_snps.tsv", data.source, search, labellings)
    write_fit_clusters(folder / "clusters.csv", fit, dict(relatives.columns) if relatives else {})


def write_changes(folder: Path, fit: Fit, relatives: Relatives | None, earlier: Naming) -> int:
    """Returns the number of genomes that have another name than before."""
    columns = {level_column(at): names for at, names in enumerate(fit.named_labels(), 1)}
    columns |= relatives.columns if relatives else {}
    samples, everyone = fit.data.samples, list(fit.data.survey.status)
    moved = moved_rows(everyone, samples, columns, earlier)
    write_table(folder / "changes.tsv", CHANGES_HEADER, cluster_changes(samples, columns, earlier))
    write_table(folder / "moved.tsv", MOVED_HEADER, moved)
    return len({row[0] for row in moved})
