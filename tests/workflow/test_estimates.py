"""The memory and time that the rules ask for, as Snakemake's dry run shows them."""

import pytest

from coassign.settings.parse import parse_settings
from coassign.workflow.launch import jobs_due
from coassign.workflow.wildcards import Facts


@pytest.fixture
def asked(tmp_path, monkeypatch):
    """For each rule, its largest requests for megabytes and for minutes."""
    monkeypatch.chdir(tmp_path)

    def of(samples=1000, features=2000, target="all", ks=None, **config):
        (tmp_path / "m").touch()
        settings = parse_settings({"input": {"matrix": "m"}} | config)
        facts = Facts("0" * 10, samples, features, samples, "1", "2", [], "3", ks or {})
        found = {}
        for job in jobs_due(settings, vars(facts), [target, "--resources", "mem_mb=999999"]):
            numbers = [job["resources"].get(name, 0) for name in ("mem_mb", "runtime")]
            # A request that goes by the size of an input is not known before that exists.
            found.setdefault(job["rule_name"], []).append(
                [n if isinstance(n, int) else 0 for n in numbers]
            )
        return {rule: tuple(map(max, zip(*jobs, strict=True))) for rule, jobs in found.items()}

    return of


def test_requests_are_modest_and_follow_the_samples_the_features_and_the_runs(asked):
    usual = asked()
    assert len(usual) > 12
    assert max(memory for memory, _ in usual.values()) < 2000
    assert max(minutes for _, minutes in usual.values()) < 120
    many_runs = {"runs": 9000, "runs_per_shard": 9000}
    for larger in ({"samples": 5000}, {"features": 50_000}, {"resampling": many_runs}):
        memory, minutes = asked(**larger)["cluster_shard"]
        assert memory > usual["cluster_shard"][0]
        assert minutes > usual["cluster_shard"][1]


def test_only_pam_asks_for_a_table_of_all_distances(asked):
    given = {"matrix": "m", "sample_sheet": "m", "partitions": ["seurat"]}
    config = {"input": given, "methods": "kmeans", "resampling": {"runs": 100}}
    requests = asked(50_000, 50, "coclustering", {"seurat": 9}, **config)
    assert max(memory for memory, _ in requests.values()) < 2000
    assert 10_000 < asked(20_000, 50, "coclustering", methods="pam")["cluster_shard"][0] < 11_000
