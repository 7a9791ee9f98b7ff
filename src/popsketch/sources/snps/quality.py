"""The survey of a SNP shard: how much of each sample is missing."""

from pathlib import Path

import numpy as np

from popsketch.core.kinds import KINDS
from popsketch.core.limits import MOST_CALLS
from popsketch.core.threads import parallel_ranges
from popsketch.store.alleles import count_sites
from popsketch.store.indicators import IndicatorFile
from popsketch.store.sample_bits import sample_bits_of, sample_counts, sample_mask
from popsketch.store.sampling import threshold_for
from popsketch.store.sorted_ids import find
from popsketch.store.survey import OK, Survey, missing_limit, missing_verdicts


def survey_snps(path: Path, qc: bool = True, threads: int = 1) -> Survey:
    shard = IndicatorFile(path)
    samples = sorted(shard.metadata["samples"])
    missing, sites = _missing_shares(shard, samples, set(samples), threads)
    if not sites and "missing_shares" in shard.metadata:
        held = shard.metadata["samples"]
        missing = np.array(shard.metadata["missing_shares"])[sample_bits_of(held, samples)]
    limit = missing_limit(missing.tolist())
    status = missing_verdicts(samples, missing, qc, limit)
    passed = {name for name in samples if status[name] == OK}
    if sites and 0 < len(passed) < len(samples):
        # Sites that vary only because of a failed sample must not count for or against others.
        again, sites_again = _missing_shares(shard, samples, passed, threads)
        missing = np.where([name in passed for name in samples], again, missing)
        limit = missing_limit(missing[[name in passed for name in samples]].tolist())
        status = missing_verdicts(samples, missing, qc, limit)
        passed, sites = {name for name in samples if status[name] == OK}, sites_again
    threshold = threshold_for(MOST_CALLS // max(1, len(passed)), sites)
    measures = {"missing_share": missing.tolist()}
    standard = {"sites": sites, "most_missing": limit}
    return Survey(KINDS[shard.metadata["kind"]], status, measures, standard, None, threshold)


def _missing_shares(
    shard: IndicatorFile, samples: list[str], among: set[str], threads: int
) -> tuple[np.ndarray, int]:
    """Each sample's missing share of the sites that vary `among` some, and their number.

    A site that varies only because of the sample itself does not count in its favour.
    """
    mask = sample_mask(shard.metadata["samples"], among)

    def counts(start: int, stop: int) -> tuple[np.ndarray, np.ndarray, int]:
        (called, own), variable = np.zeros((2, 64 * shard.words), np.int64), 0
        for block in map(shard.reopened().read, range(start, stop)):
            sites = count_sites(block, mask)
            sites = sites.where(sites.variable)
            counted, private = np.zeros((2, len(block.bits)), bool)
            counted[find(sites.site, block.features >> np.uint64(2))[0]] = True
            two_bases = (sites.counts > 0).sum(axis=1, keepdims=True) == 2
            private[sites.rows[two_bases & (sites.counts == 1)]] = True
            called += sample_counts(block.bits, counted)
            own += sample_counts(block.bits, private)
            variable += len(sites.site)
        return called, own, variable

    parts = parallel_ranges(counts, shard.groups, threads)
    called, own, variable = (np.sum(its, axis=0) for its in zip(*parts, strict=True))
    sample_bits = sample_bits_of(shard.metadata["samples"], samples)
    own = own[sample_bits] * [name in among for name in samples]
    return (variable - called[sample_bits]) / np.maximum(variable - own, 1), int(variable)
