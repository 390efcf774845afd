import fcntl
import os
import subprocess
import sys
from threading import Timer

import numba
import pytest
from numba.core import caching

from coassign.clustering import rehearsal
from coassign.kernels import kernel, portable_processor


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


_JOB = """
import sys
from pathlib import Path
from numba.core import event
from coassign import kernels

kernels.BUILT = Path(sys.argv[1])
with event.install_recorder("numba:compile") as compiled:
    assert kernels.kernel(lambda x: 2 * x)(3) == 6
print(int(bool(compiled.buffer)))
"""


def compiling_jobs(folder, jobs, **variables):
    """Start so many jobs at once, and count those that compile."""
    if not (script := folder / "job.py").exists():
        script.write_text(_JOB)
    command, env = [sys.executable, script, folder / "built"], os.environ | variables
    started = [subprocess.Popen(command, env=env, stdout=subprocess.PIPE) for _ in range(jobs)]
    return sum(int(each.communicate()[0]) for each in started)


def test_of_jobs_that_start_together_only_one_compiles(tmp_path):
    assert compiling_jobs(tmp_path, 3, NUMBA_CACHE_DIR=str(tmp_path / "cache")) == 1


@pytest.mark.skipif(not portable_processor(), reason="no portable code suits this processor")
def test_code_that_was_built_ahead_serves_an_empty_cache(tmp_path):
    first, second = tmp_path / "first", tmp_path / "second"
    assert compiling_jobs(tmp_path, 1, NUMBA_CACHE_DIR=str(first), **portable_processor()) == 1
    next(first.iterdir()).rename(tmp_path / "built")
    assert compiling_jobs(tmp_path, 1, NUMBA_CACHE_DIR=str(second)) == 0


def test_a_module_with_subroutines_is_imported_without_numba():
    code = "import sys, coassign.loops, coassign.report.page; sys.exit('numba' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("is_compiled", [False, True])
def test_a_job_does_other_work_only_while_another_compiles(cache, monkeypatch, is_compiled):
    kernel(double)(3)
    if not is_compiled:
        next(cache.rglob("*.nbi")).unlink()
    with next(cache.rglob("*.lock")).open() as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        monkeypatch.setattr("coassign.kernels.while_waiting", waiting := [held.close])
        if is_compiled:
            Timer(0.2, held.close).start()
        assert kernel(double)(4) == 8
    assert len(waiting) == is_compiled


def test_each_rehearsal_runs(monkeypatch):
    monkeypatch.undo()
    monkeypatch.setattr(rehearsal, "while_waiting", waiting := [])
    rehearsal.rehearse_while_waiting()
    assert [rehearse() for rehearse in waiting] == [None, None]


FORKING = """
import os, numpy
from coassign import kernels
from coassign.clustering.points import Points

kernels.warm_up()
loads, load = [], kernels._compiled
kernels._compiled = lambda *given: loads.append(os.getpid()) or load(*given)
for _ in range(2):
    if not os.fork():
        nearest = Points(numpy.array([[0.0], [1], [3]])).nearest(1)
        print(loads.count(os.getpid()), numpy.ravel(nearest).tolist(), flush=True)
        os._exit(0)
    os.wait()
"""


def test_a_later_fork_has_the_kernels_that_an_earlier_one_loaded():
    said = subprocess.check_output([sys.executable, "-c", FORKING], text=True)
    assert said.splitlines() == ["1 [1, 0, 1]", "0 [1, 0, 1]"]
