"""A forked job behaves as a process of its own would."""

import json
import pkgutil
import subprocess
import sys

import pytest
from snakemake.benchmark import BenchmarkRecord

from coassign.store.files import read_rows
from coassign.workflow import fork_server

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux forks its jobs.")

DRIVER = """
import json, os, subprocess, sys
import numpy.random
from coassign.workflow import fork_client, fork_server

fork_server.start()
client = [sys.executable, "-IS", fork_client.__file__, os.environ[fork_server.SERVER], "job.py"]
done = [
    subprocess.run(client, input=code, capture_output=True, text=True, env=os.environ | {"A": "b"})
    for code in sys.argv[1:]
]
print(json.dumps([[each.returncode, each.stdout, each.stderr] for each in done]))
"""


def forked(folder, *codes):
    """Give the exit status, output and errors of each piece of code."""
    (folder / "job.py").write_text("import os, sys, numpy\nexec(sys.stdin.read())")
    command = [sys.executable, "-c", DRIVER, *codes]
    return json.loads(subprocess.check_output(command, cwd=folder, timeout=120))


def test_its_status_streams_and_variables_are_its_own(tmp_path):
    expected = {
        "print(os.environ['A'])": [0, "b\n", ""],
        "sys.exit()": [0, "", ""],
        "sys.exit(3)": [3, "", ""],
        "sys.exit('why')": [1, "", "why\n"],
        "os.kill(os.getpid(), 9)": [137, "", ""],
    }
    assert forked(tmp_path, *expected) == list(expected.values())


def test_two_jobs_draw_different_random_numbers(tmp_path):
    first, second = forked(tmp_path, *["print(numpy.random.random())"] * 2)
    assert float(first[1]) != float(second[1])


def test_a_jobs_benchmark_has_snakemakes_columns_and_its_own_memory(tmp_path):
    (tmp_path / "rule").mkdir()
    to_log = "os.dup2(os.open('rule/job.log', os.O_WRONLY | os.O_CREAT), 2)"
    forked(tmp_path, f"{to_log}; numpy.ones(400 * 2**17)")
    fork_server.correct_benchmarks(tmp_path)
    [row] = read_rows(tmp_path / "rule/job.benchmark.tsv")
    assert list(row) == BenchmarkRecord.get_header()
    assert 400 < float(row["max_rss"]) < 600


def test_a_job_with_workers_ends_when_its_work_does(tmp_path):
    code = "from coassign.workers import in_parts; print(in_parts(len, range(5), 2))"
    assert forked(tmp_path, code) == [[0, "[2, 3]\n", ""]]


def test_all_that_the_servers_load_exists():
    """They pass over what they cannot load, so a renamed module would only cost time."""
    names = " ".join([fork_server._SHARED, fork_server._COMPUTING, fork_server._PRESENTING])
    assert all(map(pkgutil.resolve_name, names.split()))
