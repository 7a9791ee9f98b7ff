import numpy as np
import pytest

from popsketch.store.indicators import Block, DamagedFileError, IndicatorFile, write_indicators


def blocks(words):
    rng = np.random.default_rng(0)
    return [
        Block(
            rng.integers(0, 2**64, rows, np.uint64),
            rng.integers(0, 2**64, (rows, words), np.uint64),
        )
        for rows in (5, 0, 9)
    ]


def content(path):
    file = IndicatorFile(path)
    return file.metadata, [[a.tolist() for a in file.read(g)] for g in range(file.groups)]


@pytest.mark.parametrize("words", [1, 3])
def test_blocks_come_back(tmp_path, words):
    write_indicators(tmp_path / "x", {"samples": ["São"]}, words, blocks(words))
    metadata, groups = content(tmp_path / "x")
    assert metadata["samples"] == ["São"]
    assert groups == [[a.tolist() for a in block] for block in blocks(words)]
    assert IndicatorFile(tmp_path / "x").read(0, 3).bits.shape == (14, words)


def test_no_flipped_bit_changes_what_is_read(tmp_path):
    path = tmp_path / "x"
    write_indicators(path, {"samples": ["a", "b"]}, 1, blocks(1))
    sound, expected, refused = path.read_bytes(), content(path), 0
    for at in range(len(sound)):
        path.write_bytes(sound[:at] + bytes([sound[at] ^ 2]) + sound[at + 1 :])
        try:
            assert content(path) == expected
        except DamagedFileError:
            refused += 1
    assert refused > len(sound) / 3
