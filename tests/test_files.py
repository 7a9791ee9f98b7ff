import errno

import pytest
from xopen import xopen

from popsketch.core.errors import InputError
from popsketch.core.files import atomic_path, open_input

CONTENT = b"".join(b">s%d\nACGT%d\n" % (i, i * i) for i in range(5000))
FORMATS = ["gz", "bz2", "xz", "zst"]


def compressed(path, form):
    with xopen(path, "wb", format=form, threads=0) as stream:
        stream.write(CONTENT)
    return path


def read(path):
    with open_input(path) as stream:
        return stream.read()


@pytest.mark.parametrize("form", FORMATS)
def test_compression_is_known_by_content(tmp_path, form):
    assert read(compressed(tmp_path / "x.fasta", form)) == CONTENT


def test_plain_file_with_a_compressed_ending(tmp_path):
    (tmp_path / "x.gz").write_bytes(CONTENT)
    assert read(tmp_path / "x.gz") == CONTENT


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("damage", [lambda b: b[:-30], lambda b: b[:12] + b"\xff" * 60 + b[72:]])
def test_damaged_file_is_named(tmp_path, form, damage):
    path = compressed(tmp_path / "x", form)
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(InputError, match="truncated or damaged"):
        read(path)


def test_full_disk_while_reading_is_not_blamed_on_the_input(tmp_path):
    with pytest.raises(OSError, match="full"), open_input(compressed(tmp_path / "x", "gz")):
        raise OSError(errno.ENOSPC, "full")


def test_failed_write_leaves_the_earlier_file(tmp_path):
    (tmp_path / "x").write_text("earlier")
    with pytest.raises(RuntimeError), atomic_path(tmp_path / "x") as partial:
        partial.write_text("half")
        raise RuntimeError
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]
