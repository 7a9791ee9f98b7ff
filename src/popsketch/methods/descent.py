"""Whether the members of a cluster descend from an ancestor of their own, or are only a bin."""

import numpy as np

from popsketch.core.trees import Tree
from popsketch.methods.flat.points import spaced
from popsketch.methods.trees.clades import Guide
from popsketch.store.calls import HIGH, LOW, MISSING, NO_CALL
from popsketch.store.code_counts import code_counts
from popsketch.store.genotypes import Genotypes

_MOST = 0.9  # of the members; the outsiders that are like them may be as many as the rest
_FEWEST_ALLELES = 2  # one can arise twice by chance
_SHORT = 0.05  # of the distance between members: such a branch may be noise
_TIGHT = 0.5  # of the distance to outsiders
_MANY_TIMES, _FAR = 10, 100  # further apart than from their nearest neighbours
_MEASURED, _COUNTED = 16, 128
_FIRST_ALLELES, _ALLELES_AT_ONCE = 32, 1024  # the first few mostly suffice


class Descent:
    def __init__(self, bits: np.ndarray, tree: Tree, genotypes: Genotypes) -> None:
        """The tree was built on the `genotypes`."""
        self._bits, self._genotypes, rows = bits, genotypes, np.arange(len(bits))
        self._clades = Guide(tree, rows).clades(rows)
        self._place = np.argsort(self._clades.order)
        self._starts, self._stops = self._clades.runs.T.astype(np.int32, order="C")
        counts = code_counts(bits, rows, genotypes.threads)
        # An allele is a locus and a code. Those of loci that are mostly missing say little.
        counts *= 2 * counts.sum(axis=0) >= len(bits)
        alleles = np.flatnonzero(counts.ravel() > 1)
        alleles = alleles[np.argsort(counts.ravel()[alleles], kind="stable")]
        self._carriers = counts.ravel()[alleles]
        self._code, self._locus = np.divmod(alleles, counts.shape[1])

    def is_diffuse(self, members: np.ndarray) -> bool:
        if len(members) == 1:
            return False
        places = np.sort(self._place[members])
        some = self._clades.order[spaced(places, _MEASURED)]
        within = float(np.median(self._genotypes.among(some)[np.triu_indices(len(some), 1)]))
        if len(members) == len(self._bits):
            return self._holds_many_lineages(within)
        # Places outside the cluster: the k-th is k, and one more for each member before it.
        others = spaced(np.arange(len(self._bits) - len(members)), _MEASURED)
        others += (places - np.arange(len(places))).searchsorted(others, "right")
        apart = np.median(self._genotypes.between(some, self._clades.order[others]))
        # A clade that has most members has the middle one. The last of these is the root.
        middle = places[len(places) // 2]
        around = np.flatnonzero((self._starts <= middle) & (middle < self._stops))
        runs, stems = self._clades.runs[around], self._clades.stem[around]
        inside = np.diff(places.searchsorted(runs))[:, 0]
        # Members that meet only at the root share ancestral alleles, which show no descent.
        # A few strays are forgiven, if the members are nearer to each other than to outsiders.
        holds = inside[:-1] >= len(members) * (_MOST if within < _MOST * apart else 1)
        is_tight = within <= _TIGHT * apart
        if not is_tight and stems[:-1][holds].sum() < _SHORT * within:
            return True
        if self._has_own_alleles(members):
            return False
        # Recombination can spread every allele of a lineage. Its members then form a tight clade.
        is_clade = inside >= _MOST * (np.diff(runs)[:, 0] + len(members) - inside)
        return not (is_tight and (stems[is_clade] >= max(_SHORT * within, _FEWEST_ALLELES)).any())

    def _holds_many_lineages(self, usual: float) -> bool:
        """With no outsiders to compare, a bin shows as tight groups that are far apart."""
        nearest = 2 * np.median(self._clades.stem[self._clades.sizes == 1])
        return bool(usual >= max(_MANY_TIMES * nearest, _FAR))

    def _has_own_alleles(self, members: np.ndarray) -> bool:
        size, counted, found = len(members), spaced(members, _COUNTED), 0
        limits = [_MOST * size / 2, size + 0.5, (2 - _MOST) * size + 0.5]
        low, middle, high = self._carriers.searchsorted(limits)
        # The likeliest come first: those with as many carriers as the cluster has members.
        alleles = np.append(np.arange(middle - 1, low - 1, -1), np.arange(middle, high))
        for some in np.split(alleles, range(_FIRST_ALLELES, len(alleles), _ALLELES_AT_ONCE)):
            some = some[(self._codes(counted[[0, -1]], some) == self._code[some]).any(axis=0)]
            codes = self._codes(counted, some)
            share, called = (
                (codes == self._code[some]).mean(axis=0),
                (codes != NO_CALL).mean(axis=0),
            )
            is_rare = self._carriers[some] - share * size <= (1 - _MOST) * size + 1e-9
            found += (is_rare & (share >= _MOST * called) & (called >= 0.5)).sum()
            if found >= _FEWEST_ALLELES:
                return True
        return False

    def _codes(self, rows: np.ndarray, alleles: np.ndarray) -> np.ndarray:
        word, bit = np.divmod(self._locus[alleles], 64)
        planes = (self._bits[rows[:, None], :, word] >> bit.astype(np.uint64)[:, None]) & 1
        return NO_CALL * planes[..., MISSING] + planes[..., LOW] + 2 * planes[..., HIGH]
