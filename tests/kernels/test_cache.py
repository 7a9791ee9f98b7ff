import sys

from numba.core.caching import FunctionCache

from popsketch.kernels import jit
from popsketch.kernels.cache import KernelCache


def twice(value):
    return 2 * value


def test_a_kernel_is_stored_once_and_loaded_after(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    first, second = jit.kernel(twice), jit.kernel(twice)
    assert isinstance(first._cache, KernelCache)
    assert (first(2), second(3)) == (4, 6)
    assert (len(first.stats.cache_misses), len(second.stats.cache_hits)) == (1, 1)


def test_a_folder_that_cannot_be_used_stops_nothing(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "file"))
    assert jit.kernel(twice)(2) == 4


def test_numbas_own_cache_serves_where_its_private_parts_differ(monkeypatch):
    monkeypatch.setattr(jit, "_cache_type", jit._cache_type.__wrapped__)
    monkeypatch.setitem(sys.modules, "popsketch.kernels.cache", None)
    assert isinstance(jit.kernel(twice)._cache, FunctionCache)
