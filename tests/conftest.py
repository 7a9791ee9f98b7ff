from pathlib import Path

import pytest
from genomes import lineages, write_assemblies, write_fasta
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def pytest_make_parametrize_id(val, argname):
    # Parallel workers must agree on the tests' names, and bytes may hold a time, as gzip's do.
    return argname if isinstance(val, bytes) else None


@pytest.fixture(scope="session")
def real_data():
    """The folder of public data sets, which is not part of the repository."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip(f"the real data sets are not at {folder}")
    return folder


@pytest.fixture
def alignment(tmp_path):
    return write_fasta(tmp_path / "in.fa", lineages())


@pytest.fixture
def assemblies(tmp_path):
    return write_assemblies(tmp_path / "in", lineages())
