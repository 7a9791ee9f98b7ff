"""What fit.json says of strains and threshold clusters."""

import math

import numpy as np

from popsketch.model.fit.names import STRAIN, threshold_column
from popsketch.model.fit.result import Fit
from popsketch.model.relatives import Relatives

_NO_STRUCTURE = ("No structure was found", "With only")


def about_relatives(relatives: Relatives) -> dict[str, object]:
    sizes = relatives.sizes(STRAIN)
    strains = {
        "count": len(sizes),
        "cut": relatives.strain_cut if relatives.divided else None,
        "largest": int(sizes.max()),
        "singletons": int((sizes == 1).sum()),
    }
    thresholds = [_about_threshold(relatives, snps) for snps in relatives.thresholds]
    return {"strains": strains, "thresholds": thresholds}


def _about_threshold(relatives: Relatives, snps: int) -> dict[str, int]:
    sizes = relatives.sizes(threshold_column(snps))
    sizes = sizes[sizes > 1]
    counts = {"clusters": len(sizes), "genomes": int(sizes.sum())}
    return {"snps": snps} | counts | {"largest": int(sizes.max(initial=0))}


def run_notes(fit: Fit, relatives: Relatives | None) -> list[str]:
    notes = [*fit.notes(), *_distance_notes(fit)]
    if relatives and (shown := _structure(relatives)):
        instead = f"The levels put all genomes in one cluster, but {shown}."
        return [instead if note.startswith(_NO_STRUCTURE) else note for note in notes]
    return notes


def _structure(relatives: Relatives) -> str | None:
    if (strains := len(relatives.sizes(STRAIN))) > 1:
        return f"they are {strains:,} separate strains"
    for snps in reversed(relatives.thresholds):
        sizes = relatives.sizes(threshold_column(snps))
        if len(sizes) > 1 and sizes.max() > 1:
            return f"they form {np.count_nonzero(sizes > 1):,} cluster(s) at {snps} SNPs"
    if len(relatives.neighbours.snps) and not len(relatives.links.snps):
        return f"no two are within {int(relatives.nearest_snps.min()) - 1:,} SNPs of each other"
    return None


def _distance_notes(fit: Fit) -> list[str]:
    distance, survey = fit.options.distance, fit.data.survey
    if distance is None or survey.kind.is_table:
        return []
    snps = math.floor(distance**2 / (2 * (survey.k or 1)))
    means = f"{distance**2:,.0f} unshared k-mers, or at most about" if survey.k else "a distance of"
    return [
        f"--distance {distance:g} is Euclidean, and means {means} {snps:,} SNPs. For clusters at "
        f"a number of SNPs, give --snps (snps) and read the snps_ columns of clusters.csv."
    ]
