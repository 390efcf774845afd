"""In a large study, the pairs are counted by one job for each k."""

from unittest.mock import patch

from chain import Scripts, call
from pipeline import TINY
from synthetic import write_study


def test_the_parts_give_the_tables_of_a_single_job_and_nothing_is_counted_again(tmp_path):
    config = TINY | {"k": [2, 3, 4], "nulls": {"models": []}, "input": write_study(tmp_path)}
    scripts = Scripts(tmp_path, config)
    # The graph goes by these facts, and the jobs by the small matrix.
    scripts.facts["samples"] = 20_001
    jobs = [job for job in scripts.jobs("reduce") if job.spec["name"] == "ward"]
    [whole] = [job for job in jobs if "part" not in job.spec]
    assert sorted(whole.files["parts"]) == sorted(job.address for job in jobs if job is not whole)
    assert len(whole.files["parts"]) == 3
    [scoring] = [job for job in scripts.jobs("validate") if whole.address in job.files["reduced"]]
    inputs = scripts.inputs(whole)

    def tables_from(parts, folder):
        reduced, scored = folder / "reduced", folder / "scored"
        call("reduce", whole.spec, **inputs | {"parts": parts}, output=reduced)
        call(
            "validate",
            scoring.spec,
            matrix=inputs["matrix"],
            reduced=reduced,
            nulls=[],
            output=scored,
        )
        return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*.tsv")}

    with patch("coassign.coclustering.tables.MOST_FOR_DISTANCES", 0):
        single = tables_from([], tmp_path / "single")
        with patch("coassign.coclustering.pair_counts.Tile", side_effect=AssertionError):
            assert tables_from(inputs["parts"], tmp_path / "joined") == single
    assert {"consensus", "cdf", "sample_consensus", "indices"} < {name.stem for name in single}
