import numpy as np
import pytest

from popsketch.methods.defining import MarkerSearch
from popsketch.store.calls import NO_CALL, Calls, bits_of_codes


def search_of(bases):
    commonest = np.array([np.bincount(c, minlength=5)[:4].argmax() for c in bases.T], np.uint8)
    codes = np.where(bases == NO_CALL, NO_CALL, bases ^ commonest).astype(np.uint8)
    sites = np.arange(bases.shape[1], dtype=np.uint64)
    return MarkerSearch(Calls(sites, commonest, bits_of_codes(codes)))


@pytest.mark.parametrize("seed", range(4))
def test_a_clades_own_snps_are_found_and_scored(seed):
    random = np.random.default_rng(seed)
    labels = random.permutation(np.repeat([0, 1, 2], [60, 25, 12]))
    root = random.integers(4, size=150)
    own = random.permutation(150)[:60].reshape(3, 20)
    bases = np.tile(root, (len(labels), 1))
    for label, sites in enumerate(own):
        bases[np.ix_(labels == label, sites)] = (root[sites] + random.integers(1, 4, 20)) % 4
    truth = bases.copy()
    bases[random.random(bases.shape) < 0.01] = NO_CALL
    for label, sites in enumerate(own):
        members = np.flatnonzero(labels == label)
        found = search_of(bases).markers(members)
        assert found.alone and sorted(found.locus) == sorted(sites)
        assert (found.base == truth[members[0], found.locus]).all()
        assert (found.sensitivity == 1).all() and (found.specificity == 1).all()


def test_shares_leave_out_missing_calls():
    bases = np.zeros((100, 1), int)
    bases[:40], bases[0], bases[1], bases[50], bases[51:54] = 2, 0, NO_CALL, 2, NO_CALL
    found = search_of(bases).markers(np.arange(40))
    assert found.sensitivity.tolist() == [38 / 39]
    assert found.specificity.tolist() == [pytest.approx(56 / 57)]


def test_the_rest_of_a_lineage_is_marked_by_snps_together():
    # Site 0 marks a lineage of 30, from which the clades of sites 1 and 2 are cut.
    bases = np.zeros((50, 3), int)
    bases[:30, 0], bases[10:20, 1], bases[20:30, 2] = 1, 2, 3
    found = search_of(bases).markers(np.arange(10))
    assert not found.alone
    assert (found.locus.tolist(), found.base.tolist()) == ([0, 1, 2], [1, 0, 0])
    assert found.specificity.tolist() == [0.5, 0.25, 0.25]
    assert search_of(bases).markers(np.arange(0, 50, 2)) is None
