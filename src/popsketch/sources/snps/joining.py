"""Queries' calls at a model's sites, and at the sites where only they bring a difference."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from popsketch.store.alleles import count_sites
from popsketch.store.calls import HIGH, LOW, MISSING, Calls, by_sample, locus_planes
from popsketch.store.gaps import Gaps, edges_of
from popsketch.store.genotypes import Genotypes, covered_flags, shared_flags
from popsketch.store.indicators import IndicatorFile
from popsketch.store.sample_bits import sample_bits_of, sample_mask
from popsketch.store.sites import UNKNOWN_BASE, VARIABLE, Sites
from popsketch.store.sorted_ids import find

_RUN_WORDS = 1 << 18
_ALL = ~np.uint64(0)


@dataclass(frozen=True)
class QueryCalls:
    samples: list[str]
    at_loci: list[np.ndarray]  # the queries' bits, for each of the fitted `Calls`
    changed: np.ndarray  # their bits at the constant sites where one of them differs
    changed_ranks: np.ndarray  # of those, among the constant sites
    unlisted: np.ndarray  # their bits at a VCF's sites that the fit had no record of
    gaps: Gaps

    @property
    def missing_at_constant_sites(self) -> np.ndarray:
        """Each query's share."""
        rows = np.arange(len(self.samples))
        return 1 - self.gaps.shared(rows, rows) / max(1, self.gaps.sites)

    @property
    def private(self) -> np.ndarray:
        """Each query's differences at sites where the fitted genomes all agree."""
        bits = np.concatenate([self.changed, self.unlisted], axis=2)
        return np.bitwise_count(bits[:, LOW] | bits[:, HIGH]).sum(axis=1)


def query_calls(file: IndicatorFile, sites: Sites, known: Sites, loci: list[Calls]) -> QueryCalls:
    """`file` has a row for every base that is called at one of the queries' `sites`."""
    held = file.metadata["samples"]
    samples, everyone = sorted(held), sample_mask(held, set(held))
    sample_bits, constant = sample_bits_of(held, samples), known.site[known.constant < VARIABLE]
    fitted_base = known.constant.copy()
    for calls in loci:
        fitted_base[known.site.searchsorted(calls.site)] = calls.commonest
    at_loci: list[list[np.ndarray]] = [[] for _ in loci]
    changed, ranks, unlisted, edges = [], [np.empty(0, np.int64)], [], []
    before = np.zeros((1, file.words), np.uint64)
    for rows, planes in _planes(file, sites, known, fitted_base):
        differs = ((planes[:, LOW] | planes[:, HIGH]) & everyone).any(axis=1)
        if rows is None:
            unlisted.append(planes[differs])
            continue
        for runs, calls in zip(at_loci, loci, strict=True):
            runs.append(planes[find(calls.site, known.site[rows])[0]])
        is_constant = known.constant[rows] < VARIABLE
        rank = constant.searchsorted(known.site[rows.start]) + np.arange(is_constant.sum())
        changed.append(planes[is_constant & differs])
        ranks.append(rank[differs[is_constant]])
        missing = np.vstack([before, planes[is_constant, MISSING]])
        edges.append(edges_of(rank, missing[1:] ^ missing[:-1], sample_bits))
        before = missing[-1:]
    return QueryCalls(
        samples,
        [by_sample(runs, sample_bits) for runs in at_loci],
        by_sample(changed, sample_bits),
        np.concatenate(ranks),
        by_sample(unlisted, sample_bits),
        Gaps.of_edges(len(samples), len(constant), edges),
    )


def _planes(
    file: IndicatorFile, sites: Sites, known: Sites, fitted_base: np.ndarray
) -> Iterator[tuple[slice | None, np.ndarray]]:
    """Planes of the queries' bases XOR the fitted one, for consecutive runs of the known sites.

    Runs of other sites come between, as None. The fitted genomes have the reference base there.
    """
    everyone, done = np.full(file.words, _ALL), 0
    ids, planes = np.empty(0, np.uint64), np.empty((0, 3, file.words), np.uint64)
    for group in range(file.groups + 1):
        end = len(known.site)
        if group < file.groups:
            counts = count_sites(block := file.read(group), everyone)
            is_known, at = find(known.site, counts.site)
            base = sites.reference[sites.site.searchsorted(counts.site)]
            is_new = ~is_known & (base != UNKNOWN_BASE)
            base[is_known] = fitted_base[at]
            found = locus_planes(block, counts, base & 3)
            yield None, found[is_new]
            ids, planes = known.site[at], found[is_known]
            end = int(at[-1]) + 1 if len(at) else done
        for first in range(done, end, step := max(1, _RUN_WORDS // file.words)):
            rows = slice(first, min(first + step, end))
            run = _without_calls(sites, known, fitted_base, rows, file.words)
            here = slice(
                ids.searchsorted(known.site[first]),
                ids.searchsorted(known.site[rows.stop - 1], "right"),
            )
            run[known.site[rows].searchsorted(ids[here])] = planes[here]
            yield rows, run
        done = end


def _without_calls(
    sites: Sites, known: Sites, fitted_base: np.ndarray, rows: slice, words: int
) -> np.ndarray:
    """A site that a VCF lacks is the reference base. One that it has with no call is missing."""
    reference = known.reference[rows]
    lacked = reference != UNKNOWN_BASE
    lacked[lacked] = ~find(sites.site, known.site[rows][lacked])[0]
    code = np.where(lacked, reference ^ fitted_base[rows], 0)
    planes = np.zeros((len(code), 3, words), np.uint64)
    for plane, chosen in ((MISSING, ~lacked), (LOW, code & 1 > 0), (HIGH, code & 2 > 0)):
        planes[chosen, plane] = _ALL
    return planes


def with_fitted(queries: QueryCalls, variable: Calls, gaps: Gaps, threads: int) -> Genotypes:
    """`variable` has every site that varies in the fit, and was the last of the `loci`."""
    fitted, parts = len(variable.bits), (queries.at_loci[-1], queries.changed, queries.unlisted)
    tiles, tiles_with_changed, all_tiles = np.cumsum([part.shape[2] for part in parts])
    bits = np.zeros((fitted + len(queries.samples), 3, all_tiles), np.uint64)
    bits[:fitted, :, :tiles] = variable.bits
    np.concatenate(parts, axis=2, out=bits[fitted:])
    missing = gaps.missing_at(queries.changed_ranks)
    bits[:fitted, MISSING, tiles : tiles + missing.shape[1]] = missing
    sites, gaps = len(variable.site), gaps.followed_by(queries.gaps)
    called = ~bits[:, MISSING, :tiles]
    padding = 64 * tiles - sites
    # A site that the fit lacks counts for a pair only if one of the two has another base there.
    unlisted = bits[:, :, tiles_with_changed:]
    has_call = ~unlisted[:, MISSING]
    has_reference = has_call & ~(unlisted[:, LOW] | unlisted[:, HIGH])

    def sites_compared(ones: np.ndarray, others: np.ndarray) -> np.ndarray:
        beyond = shared_flags(has_call, ones, others) - shared_flags(has_reference, ones, others)
        return shared_flags(called, ones, others) - padding + gaps.shared(ones, others) + beyond

    return Genotypes(bits, covered_flags(bits, sites), sites_compared, threads)
