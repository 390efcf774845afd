"""Which work a change makes stale, by Snakemake's own dry run."""

from functools import cache

import pytest
import yaml
from chain import graph
from pipeline import CLUSTERING, DRAWING

from coassign.errors import CoassignError
from coassign.settings.parse import parse_settings
from coassign.workflow.wildcards import Facts, Study

FACTS = Facts("0" * 10, 38, 100, 38, "a" * 10, "b" * 10)
BASE = {"input": {"matrix": "m.tsv"}, "methods": ["kmeans", "pam"]}


@pytest.fixture(scope="module")
def jobs(tmp_path_factory):
    """The jobs of a config, by their outputs."""
    folder = tmp_path_factory.mktemp("graph")
    (folder / "m.tsv").touch()

    @cache
    def listed(text):
        facts, target, changes = yaml.safe_load(text)
        with pytest.MonkeyPatch.context() as patch:
            patch.chdir(folder)
            found = graph(parse_settings(BASE | changes), vars(FACTS) | facts, target)
        return {job.address: job for job in found if "/work/" in str(job.files.get("output"))}

    return lambda facts=None, target="all", **changes: listed(
        yaml.safe_dump([facts or {}, target, changes])
    )


@pytest.fixture
def due(jobs):
    """The jobs that the last ones still lack, directly or through others, after a first run."""

    def after(**changes):
        done, wanted = jobs(), jobs(**changes)
        found, last = {}, [job for job in wanted.values() if job.rule in ("report", "collect")]
        while last:
            if (job := last.pop()).address not in done | found:
                found[job.address] = job
                last += [wanted[p] for paths in job.files.values() for p in paths if p in wanted]
        return list(found.values())

    return after


def rules(found):
    return {job.rule for job in found}


def values(facts=FACTS, **changes):
    return Study(parse_settings(BASE | changes), facts, "all").values


@pytest.mark.parametrize(
    "changes",
    [
        {"outdir": "elsewhere", "input": {"matrix": "copies/m.tsv"}},
        {"seed": 1, "k": {"min": 2}, "resampling": {"feature_fraction": 1}},
        {"methods": [{"algorithm": "kmeans", "starts": 10}, {"name": "pam"}]},
        {"custom_rules": ["mine.smk"]},
    ],
)
def test_the_same_analysis_has_the_same_paths(changes):
    assert values(**changes) == values()


def test_a_list_of_k_is_a_range_in_any_order():
    assert values(k=[4, 3, 2]) == values(k={"min": 2, "max": 4})


def test_a_job_of_another_config_is_refused():
    [method, *_] = values(seed=2)["method"]
    with pytest.raises(CoassignError, match="No job of this config has the method kmeans-"):
        Study(parse_settings(BASE), FACTS, "all").settings_of({"method": method})


def test_a_title_changes_only_the_report(due):
    assert rules(due(report={"title": "New"})) == {"report"}


@pytest.mark.parametrize(
    "changes",
    [
        {"facts": {"annotation": "c" * 10}},
        {"methods": ["pam"]},
        {"methods": ["kmeans", {"name": "renamed", "algorithm": "pam"}]},
        {"k": {"max": 8}},
        {"verdict": {"use": {"method": "pam", "k": 2}}},
    ],
)
def test_changes_that_need_no_clustering(due, changes):
    assert "report" in rules(due(**changes))
    assert not rules(due(**changes)) & {*CLUSTERING}


def test_choosing_a_method_that_is_not_listed_clusters_only_with_that_one(jobs, due):
    new = [job for job in due(verdict={"use": "ward:3"}) if job.rule in CLUSTERING]
    # A null shard copies the scores that it finds, by their keys.
    scored = {key for job in jobs().values() for key in job.spec.get("trials", ())}
    procedures = [job.spec for job in new if job.rule != "null_shard"]
    for job in new:
        procedures += [
            each for key, each in job.spec.get("trials", {}).items() if key not in scored
        ]
    assert {each["clusterer"]["algorithm"] for each in procedures} == {"ward"}


def test_choosing_a_listed_method_moves_no_null_data():
    assert values(verdict={"use": "pam:4"})["methods"] == values()["methods"]


def test_another_level_resamples_only_at_a_headline_past_the_range_of_k(due):
    clustering = [job for job in due(verdict={"level": 0.01}) if job.rule in CLUSTERING]
    assert [(job.rule, "test" in job.spec) for job in clustering] == [("cluster_shard", True)]


def test_methods_share_null_data_only_where_they_would_draw_the_same():
    methods = ["kmeans", "ward", "nmf", {"algorithm": "pam", "distance": "pearson"}]
    sharing = [name.partition("-")[0] for name in values(methods=methods)["methods"]]
    assert sorted(sharing) == ["kmeans+ward", "nmf", "pam"]


def test_a_further_method_has_no_other_resampled_or_scored_again(due):
    new = due(methods=["kmeans", "pam", "ward"])
    shards = [job.spec["clusterer"]["algorithm"] for job in new if job.rule == "cluster_shard"]
    assert shards == ["ward"]
    assert sum(job.rule == "validate" for job in new) == 1
    assert "validate" not in rules(due(methods=["pam"]))


@pytest.mark.parametrize(("methods", "refits"), [(["pam"], [100, 0]), (["trimmed"], [100])])
def test_the_verdicts_method_is_refitted_without_features_only_if_listed(methods, refits):
    scorings = values(methods=methods)["scoring"].values()
    assert [each["trial"]["left_out_features"] for each in scorings] == refits


@pytest.mark.parametrize(("before", "after", "new"), [(3000, 2100, "2000"), (1000, 1100, "1000")])
def test_more_or_fewer_runs_need_only_their_new_blocks(before, after, new):
    old, changed = (values(resampling={"runs": runs}) for runs in (before, after))
    assert changed["method"] == old["method"]
    assert changed["block"].keys() - old["block"].keys() == {f"{new}-{after}"}


def test_the_verdict_target_resamples_nothing(jobs, due):
    assert rules(jobs(target="verdict").values()) & {*CLUSTERING} == {"verdict_null"}
    assert rules(due(target="verdict")) == {"conclude", "collect"}


def test_a_variant_adds_its_own_jobs_and_leaves_the_test_alone(due):
    new = due(facts={"variants": ["d" * 12], "annotation": "c" * 10})
    tests = [job.spec["variant"] for job in new if job.rule in ("extract_matrix", "test_structure")]
    assert tests == ["d" * 12] * 2
    assert [job.files["annotation"] for job in new if job.rule == "test_structure"] == [[]]
    assert not rules(new) & {*CLUSTERING}


def test_naming_the_clusters_only_writes_the_tables_and_the_report_again(due):
    named = due(report={"clusters": {1: "Basal"}})
    assert rules(named) == {"collect", *DRAWING}


@pytest.mark.parametrize("changes", [{"seed": 2}, {"facts": {"matrix": "c" * 10}}])
def test_changes_that_need_all_clustering_again(jobs, changes):
    assert not rules(job for at, job in jobs(**changes).items() if at in jobs()) & {*CLUSTERING}


def test_the_coclustering_target_needs_no_nulls(jobs):
    needed = rules(jobs(target="coclustering").values())
    assert needed == {"extract_matrix", "cluster_shard", "reduce", "collect"}


def test_the_verdict_does_not_depend_on_the_methods():
    others = values(methods=["ward", {"algorithm": "pam", "name": "trimmed"}])
    assert all(others[wildcard] == values()[wildcard] for wildcard in ("data", "test"))
