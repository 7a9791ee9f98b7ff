"""`defining_snps.tsv`: the SNPs that tell each cluster and strain from the other genomes."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from popsketch.core.tables import write_table
from popsketch.methods.defining import MarkerSearch
from popsketch.methods.flat.points import members_of
from popsketch.model.fit.names import name_order
from popsketch.sources.interface import Source

_HEADER = ("cluster", "site", "base", "sensitivity", "specificity")


def write_defining_snps(
    path: Path,
    source: Source,
    search: MarkerSearch,
    groupings: Sequence[tuple[np.ndarray, Sequence[str]]],
) -> None:
    """A grouping is each fitted genome's label, and each label's name."""
    rows, loci, uses = [], [], []
    for labels, names in groupings:
        clusters = zip(names, members_of(labels), strict=True)
        for name, members in sorted(clusters, key=lambda cluster: name_order(cluster[0])):
            if found := search.markers(members):
                shares = found.sensitivity.round(4).tolist(), found.specificity.round(4).tolist()
                rows += [(name, *row) for row in zip(found.base.tolist(), *shares, strict=True)]
                loci += found.locus.tolist()
                uses += ["alone" if found.alone else "together"] * len(found.locus)
    sites = source.calls.site[np.array(loci, np.int64)]
    places = source.site_columns(sites)
    lines = zip(rows, _site_names(sites, places), *places.values(), uses, strict=True)
    write_table(
        path,
        [*_HEADER, *places, "marks"],
        (
            (name, site, "ACGT"[base], sensitivity, specificity, *rest)
            for (name, base, sensitivity, specificity), site, *rest in lines
        ),
    )


def _site_names(sites: np.ndarray, places: dict[str, list]) -> list[str]:
    """`contig:position`, an alignment's column, or the flanks round an N."""
    if "position" in places:
        pairs = zip(places["contig"], places["position"], strict=True)
        return [f"{contig}:{position}" if contig else str(position) for contig, position in pairs]
    if "left_flank" in places:
        return [*map("{}N{}".format, places["left_flank"], places["right_flank"])]
    return [*map(str, sites.tolist())]
