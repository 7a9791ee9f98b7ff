import subprocess
import sys

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from popsketch.kernels.bits import (
    add_where,
    mix64,
    popcount,
    prefetch,
    trailing_zeros,
    transpose_bits,
    under_limits,
)
from popsketch.kernels.jit import kernel


@kernel
def word_facts(word, cells):
    prefetch(cells, 3)
    add_where(cells, 2, word, -7)
    return popcount(word), trailing_zeros(word)


@kernel
def under(values, limits, start, least_limit):
    return under_limits(values, limits, start, np.int32(least_limit))


def unpack(matrix):
    return np.unpackbits(matrix.view(np.uint8), axis=1, bitorder="little")


@given(st.integers(0, 2**64 - 1))
def test_word_operations(word):
    bits = [word >> i & 1 for i in range(64)]
    cells = np.arange(70, dtype=np.int32)
    assert word_facts(np.uint64(word), cells) == (sum(bits), [*bits, 1].index(1))
    assert list(cells - np.arange(70)) == [0, 0, *(-7 * bit for bit in bits), 0, 0, 0, 0]


@given(st.integers(0, 99), st.integers(-5, 5))
def test_values_under_their_limits(start, least_limit):
    values, limits = np.random.default_rng(start).integers(-5, 5, (2, 100), np.int32)
    flags = (values < np.maximum(limits, least_limit)) | (start > 100 - 64)
    expected = sum(1 << at for at, flag in enumerate(flags[start:][:64]) if flag)
    assert under(values, limits, start, least_limit) == expected


def test_mix_gives_the_first_published_splitmix64_value():
    assert mix64(np.uint64([0x9E3779B97F4A7C15])) == 0xE220A8397B1DCDAF


@given(st.integers(1, 700), st.integers(1, 4))
def test_transpose(rows, words):
    matrix = np.random.default_rng(rows).integers(0, 2**64, (rows, words), np.uint64)
    result = unpack(transpose_bits(matrix))
    assert np.array_equal(result[:, :rows], unpack(matrix).T)
    assert not result[:, rows:].any()


def test_a_second_process_compiles_nothing_unless_the_cache_is_damaged(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    program = (
        "import numpy as np; from popsketch.kernels import bits;"
        "assert bits.transpose_bits(np.array([[2]], np.uint64))[1, 0] == 1;"
        "print(len(bits._transpose.stats.cache_misses))"
    )

    def compilations():
        return int(subprocess.check_output([sys.executable, "-c", program]))

    assert [compilations(), compilations()] == [1, 0]
    (cached,) = (path for path in (tmp_path / "popsketch").iterdir() if not path.suffix)
    cached.write_bytes(cached.read_bytes()[:-9])
    assert compilations() == 1
