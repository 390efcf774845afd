"""In a large study, the pairs are counted by one job for each k."""

from unittest.mock import patch

from chain import Scripts, call
from pipeline import TINY
from synthetic import write_study


def contents(folder):
    files = [*folder.rglob("*.tsv"), *folder.glob("store/*/*")]
    return {file.relative_to(folder): file.read_bytes() for file in files}


def test_the_parts_give_the_tables_of_a_single_job_and_nothing_is_counted_again(tmp_path):
    scripts = Scripts(tmp_path, TINY | {"k": [2, 3, 4], "input": write_study(tmp_path)})
    # The graph goes by these facts, and the jobs by the small matrix.
    scripts.facts["samples"] = 20_001
    jobs = scripts.jobs("reduce", "coclustering")
    [whole] = [job for job in jobs if "part" not in job.spec]
    assert sorted(whole.files["parts"]) == sorted(job.address for job in jobs if job is not whole)
    assert len(whole.files["parts"]) == 3

    inputs = scripts.inputs(whole, "coclustering")
    with patch("coassign.coclustering.tables.MOST_FOR_DISTANCES", 0):
        call("reduce", whole.spec, **inputs | {"parts": []}, output=tmp_path / "single")
        with patch("coassign.coclustering.pair_counts.Tile", side_effect=AssertionError):
            call("reduce", whole.spec, **inputs, output=tmp_path / "joined")
    joined = contents(tmp_path / "joined")
    assert joined == contents(tmp_path / "single")
    assert {"consensus", "cdf", "eligibility", "sample_consensus"} < {name.stem for name in joined}
