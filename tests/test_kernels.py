import numba
import pytest
from numba.core import caching

from coassign.kernels import kernel


def double(x):
    return 2 * x


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    return tmp_path


def refuse(*arguments):
    raise OSError(28, "No space left on device")


def test_compiled_code_is_kept_and_survives_damage(cache):
    assert kernel(double)(3) == 6
    [index] = cache.rglob("*.nbi")
    index.write_bytes(index.read_bytes()[:30])
    assert kernel(double)(4) == 8


def test_no_writable_folder(cache, monkeypatch):
    monkeypatch.setattr(caching._CacheLocator, "ensure_cache_path", refuse)
    assert kernel(double)(3) == 6
    assert not list(cache.rglob("*.nbi"))


def test_full_disk(monkeypatch):
    monkeypatch.setattr(caching.IndexDataCacheFile, "save", refuse)
    assert kernel(double)(3) == 6


def test_a_second_process_compiles_nothing(monkeypatch):
    assert kernel(double)(3) == 6
    monkeypatch.setattr("numba.core.compiler.compile_extra", refuse)
    assert kernel(double)(4) == 8


def test_jobs_that_compile_at_once_cannot_overwrite_each_others_code(cache, monkeypatch):
    """Each reads the index before any has written it."""
    monkeypatch.setattr(caching.IndexDataCacheFile, "_load_index", lambda self: {})
    assert kernel(double)(3) == 6
    assert kernel(double)(0.25) == 0.5
    monkeypatch.setattr("llvmlite.binding.get_host_cpu_name", lambda: "another")
    assert kernel(double)(3) == 6
    assert len(list(cache.rglob("*.nbc"))) == 3
