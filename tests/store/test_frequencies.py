from collections import Counter
from unittest.mock import patch

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from popsketch.store import frequencies
from popsketch.store.frequencies import Census, join_batches
from popsketch.store.indicators import Block

WORDS = st.integers(0, 2**64 - 1)
KMERS = st.integers(0, 40) | st.just(4**31 - 1)
BATCHES = st.lists(st.dictionaries(KMERS, WORDS), min_size=1, max_size=5)


def as_blocks(batches):
    return [
        Block(np.array([*rows], np.uint64), np.array([*rows.values()], np.uint64)[:, None])
        for rows in batches
    ]


def plain_counts(batches):
    counts = Counter()
    for rows in batches:
        counts.update({kmer: word.bit_count() for kmer, word in rows.items()})
    return dict(counts)


@given(BATCHES)
def test_the_census_counts_the_samples(batches):
    census = Census()
    for block in as_blocks(batches):
        numbers = census.add(block)
        assert census.kmers[numbers].tolist() == block.features.tolist()
    found = zip(census.kmers.tolist(), census.counts.tolist(), strict=True)
    assert list(found) == list(plain_counts(batches).items())


@given(BATCHES, st.integers(0, 3), st.integers(0, 80))
def test_joined_rows_hold_each_batchs_word(batches, fewest, most):
    with patch.object(frequencies, "_JOINED_WORDS", 10):
        joined = list(join_batches(as_blocks(batches), fewest, most))
    found = [row for ids, bits in joined for row in zip(ids.tolist(), bits.tolist(), strict=True)]
    assert found == [
        (kmer, [rows.get(kmer, 0) for rows in batches])
        for kmer, count in plain_counts(batches).items()
        if fewest <= count <= most
    ]
