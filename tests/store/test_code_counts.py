import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from popsketch.store.calls import bits_of_codes
from popsketch.store.code_counts import code_counts


@given(st.integers(0, 70), st.sampled_from([1, 64, 200, 8300]), st.integers(1, 3))
def test_codes_are_counted_as_plain_comparison_does(members, loci, threads):
    random = np.random.default_rng(members)
    codes, rows = random.integers(5, size=(70, loci), dtype="u1"), random.permutation(70)[:members]
    expected = [(codes[rows] == code).sum(axis=0) for code in range(4)]
    assert (code_counts(bits_of_codes(codes), rows, threads)[:, :loci] == expected).all()
