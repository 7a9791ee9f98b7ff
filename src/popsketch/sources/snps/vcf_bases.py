"""Each sample's base at a site, from all the rows of a VCF that bear on it.

From the weightiest evidence to the lightest, a sample has:
- no base, if a call is heterozygous or no base, two name different ALTs, or it has a deletion here;
- the ALT that is called (a split record writes the other records' alleles as REF or `.`);
- no base, if a call or a block failed here, or it carries the ALT of a record that failed;
- REF, if that is called here or by a block;
- no base, if a block is not called;
- at a site with a record, what `.` is taken for. At any other, what the records over it say;
  and if there is none, what an unlisted site is taken for.
"""

from collections.abc import Callable

import numpy as np

from popsketch.formats.vcf_alleles import ALTERED, BLOCK, INVARIANT, SNP
from popsketch.formats.vcf_genotypes import CALLED, HIGH, LOW
from popsketch.formats.vcf_tally import Tally
from popsketch.store.sites import UNKNOWN_BASE, Sites

_VOID, _FAILED, _REFERENCE, _UNSEEN, _OTHER_REFERENCE, _OTHER_UNSEEN = _LAYERS = range(6)
_ALL = ~np.uint64(0)
_ROWS_AT_ONCE = 1 << 12


def lists_coverage(rows: np.ndarray, tally: Tally) -> bool:
    """Whether the file lists all that was seen: in blocks, or in a record for every position.

    A file of variants may have invariant records too, but only where a sample is missing.
    """
    invariant = np.sort(rows["site"][rows["role"] == INVARIANT])
    in_runs = min(int((np.diff(invariant) == 1).sum()), tally.called_invariants)
    return bool(tally.called_blocks or in_runs > np.count_nonzero(rows["role"] == SNP))


class SiteBases:
    """The masks `dot_is_reference` and `unlisted_is_reference` have a bit for each sample."""

    def __init__(
        self,
        rows: np.ndarray,
        read_planes: Callable[[np.ndarray], np.ndarray],
        sites: Sites,
        dot_is_reference: np.ndarray,
        unlisted_is_reference: np.ndarray,
    ) -> None:
        self._rows, self._read_planes, self._sites = rows, read_planes, sites
        self._dot, self._unlisted = dot_is_reference, unlisted_is_reference
        is_point = rows["role"] <= INVARIANT
        points = np.flatnonzero(is_point)
        self._points = points[np.argsort(rows["site"][points], kind="stable")]
        self._point_sites = rows["site"][self._points]
        stretches = np.flatnonzero(~is_point)
        first = rows["site"][stretches]
        stop = first + rows["length"][stretches]
        needed = sites.site.searchsorted(first) < sites.site.searchsorted(stop)
        self._stretches, self._first, self._stop = stretches[needed], first[needed], stop[needed]

    def at(self, chosen: np.ndarray, tally: Tally | None = None) -> np.ndarray:
        """(sites, 4, words): the samples with each base, at these of the sites, which ascend."""
        ids, reference = self._sites.site[chosen], self._sites.reference[chosen]
        first = self._point_sites.searchsorted(ids)
        counts = self._point_sites.searchsorted(ids, "right") - first
        starts, listed = np.cumsum(counts) - counts, counts > 0
        points = self._points[np.arange(counts.sum()) + (first - starts).repeat(counts)]
        found = _by_code(self._read_planes(points))
        if (counts != 1).any():
            joined = np.zeros((len(ids), *found.shape[1:]), np.uint64)
            joined[listed] = np.bitwise_or.reduceat(found, starts[listed]) if len(points) else 0
            found = joined
        elif not len(self._stretches) and not self._dot.any():
            return found[:, :4]
        bases, void, failed = found[:, :4], found[:, 4], found[:, 5]
        known = np.flatnonzero(reference != UNKNOWN_BASE)
        is_reference = np.zeros_like(void)
        is_reference[known] = bases[known, reference[known]]
        bases[known, reference[known]] = 0
        alternative = np.zeros_like(void)
        for base in range(4):
            void |= alternative & bases[:, base]
            alternative |= bases[:, base]
        presumed = np.where(listed[:, None], self._dot, self._unlisted)
        if len(self._stretches):
            layers = self._layers(ids)
            layers[listed, _OTHER_REFERENCE:] = 0
            if tally:
                tally.add_deleted(layers[:, _VOID] & ~void & (is_reference | alternative))
            void, failed = void | layers[:, _VOID], failed | layers[:, _FAILED]
            is_reference |= layers[:, _REFERENCE] | layers[:, _OTHER_REFERENCE]
            presumed &= ~(layers[:, _UNSEEN] | layers[:, _OTHER_UNSEEN])
        bases[known, reference[known]] = ((is_reference | presumed) & ~(alternative | failed))[
            known
        ]
        return bases & ~void[:, None]

    def _layers(self, ids: np.ndarray) -> np.ndarray:
        """What the stretches say of each site."""
        layers = np.zeros((len(ids), len(_LAYERS), len(self._dot)), np.uint64)
        near = np.flatnonzero((self._first <= ids[-1]) & (self._stop > ids[0]))
        first, stop = ids.searchsorted(self._first[near]), ids.searchsorted(self._stop[near])
        over = np.flatnonzero(first < stop)
        for at in range(0, len(over), _ROWS_AT_ONCE):
            run = over[at : at + _ROWS_AT_ONCE]
            said = self._said(self._stretches[near[run]])
            for start, end, own in zip(first[run].tolist(), stop[run].tolist(), said, strict=True):
                layers[start:end] |= own
        return layers

    def _said(self, stretches: np.ndarray) -> np.ndarray:
        planes, rows = self._read_planes(stretches), self._rows[stretches]
        called, low, high = planes[:, CALLED], planes[:, LOW], planes[:, HIGH]
        passed, block, altered = (
            _ALL * flag[:, None]
            for flag in (rows["passed"], *(rows["role"] == r for r in (BLOCK, ALTERED)))
        )
        dot = ~(called | low | high)
        said = np.empty((len(rows), len(_LAYERS), planes.shape[2]), np.uint64)
        said[:, _VOID] = altered & passed & low
        said[:, _FAILED] = (altered & ~passed & low) | (block & ~dot & ~(called & passed))
        said[:, _REFERENCE] = block & passed & called
        said[:, _UNSEEN] = block & dot
        said[:, _OTHER_REFERENCE] = ~block & passed & (called | (dot & self._dot))
        said[:, _OTHER_UNSEEN] = ~block & ~said[:, _OTHER_REFERENCE]
        return said


def _by_code(planes: np.ndarray) -> np.ndarray:
    """(rows, 6, words): the samples with A, C, G and T, with a void call and with a failed one."""
    called, low, high = planes[:, CALLED], planes[:, LOW], planes[:, HIGH]
    codes = ~low & ~high, low & ~high, high & ~low, low & high
    return np.stack([*(called & has for has in codes), low & ~called, codes[2] & ~called], axis=1)
