import numpy as np
import pytest
from plain_distances import nested_calls, packed, partition

from popsketch.model.fit.names import Naming
from popsketch.model.relatives import find_relatives
from popsketch.store.calls import NO_CALL


def relatives_of(calls):
    return find_relatives(packed(calls), list(map(str, range(len(calls)))), [5], Naming())


def strains_of(calls):
    return partition(relatives_of(calls).labels["strain"].tolist())


@pytest.mark.parametrize(
    ("sizes", "apart"),
    [
        ((200, 5), (2300, 20)),
        ((5,), (8000,)),
        ((2,), (3000,)),
        ((6, 3, 8), (8000, 900, 60)),
        ((2, 3, 8), (8000, 900, 60)),
        ((8, 3, 6), (300, 30, 20)),
    ],
)
def test_strains_are_the_lineages(sizes, apart):
    calls, lineage = nested_calls(sizes, apart)
    assert strains_of(calls) == partition(lineage.tolist())


@pytest.mark.parametrize(
    ("sizes", "apart"),
    [((1,), (0,)), ((4,), (0,)), ((5,), (200,)), ((3, 20), (40, 4)), ((2,) * 7, (60,) * 7)],
)
def test_one_clone_is_one_strain(sizes, apart):
    assert len(strains_of(nested_calls(sizes, apart)[0])) == 1


def test_a_clone_that_is_most_of_the_collection_stays_whole():
    calls = nested_calls((4, *(2,) * 6), (8000, *(60,) * 6))[0]
    assert list(map(len, strains_of(calls[[*range(65), 128, 192]]))) == [64, 1, 1, 1]


def test_a_distant_outlier_does_not_make_the_rest_one_strain():
    calls, lineage = nested_calls((8, 5), (3000, 50), sites=40_000)
    outlier = nested_calls((1,), (0,), sites=40_000, seed=1)[0]
    assert strains_of(np.vstack([calls, outlier])) == partition([*lineage.tolist(), 8])


def test_gappy_genomes_join_no_strains_or_clusters_together():
    calls, lineage = nested_calls((6, 6), (4000, 40))
    calls[0, :9500] = calls[6, 10_500:] = calls[12, :9500] = NO_CALL
    calls[6, 9500:10_500] = calls[0, 9500:10_500]
    relatives = relatives_of(calls)
    assert partition(relatives.labels["strain"].tolist()) == partition(lineage.tolist())
    assert set(relatives.columns["snps_5"]) == {""}
    assert 6 not in relatives.neighbours.others[:10]


def test_a_short_genome_is_unrelated_at_fewer_snps():
    genotypes, names = packed(nested_calls((5,), (400,))[0]), list("abcde")
    strains = [find_relatives(genotypes, names, [], Naming(), size) for size in (4e6, 1e5)]
    assert [len(its.sizes("strain")) for its in strains] == [1, 5]
