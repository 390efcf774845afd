"""After a change, only the work that it touches is redone, with the results of a fresh run."""

import os
import re
import shutil
from collections import Counter

import pandas as pd
import pytest
from chain import afresh
from pipeline import (
    CLUSTERING,
    DRAWING,
    MORE,
    QUICK,
    TINY,
    published,
    python,
    rules_run,
    run,
    tables,
)
from reference import ROOT
from synthetic import blobs, write_study

INPUT = TINY["input"]


class Rerun:
    """Two copies of a finished run, moved elsewhere: with Snakemake's records, and without."""

    def __init__(self, base, scratch):
        self.scratch, self.env = scratch, dict(os.environ)
        self.copies = [shutil.copytree(base, scratch / name) for name in ("with", "without")]
        self.results = self.copies[0] / "results"

    def edit(self, change):
        for folder in self.copies:
            change(folder)

    def install(self):
        """Use a copy of the workflow and its library, and give the library's folder."""
        site = self.scratch / "site"
        for name in ("src", "scripts", "workflow", "profiles"):
            shutil.copytree(ROOT / name, site / name)
        shutil.copy(ROOT / "Snakefile", site)
        self.env["PYTHONPATH"] = str(site / "src")
        return site / "src"

    def foretold(self, config, *target):
        """The jobs of each rule that a dry run announces."""
        self.said = run(self.copies[0], config, "--dry-run", *target, env=self.env).stdout
        lines = re.findall(r"(\w+): (\d+) of \d+ job", self.said)
        return Counter({rule: int(jobs) for rule, jobs in lines})

    def __call__(self, config, *target, same_as=None):
        """The jobs that ran, by rule."""
        foretold = self.foretold(config, *target)
        with_records, without = self.copies
        shutil.rmtree(without / ".snakemake")
        run(without, config, *target, env=self.env)
        assert Counter(rules_run(without / "results")) == foretold
        # The other copy is given the new work, so any job that its old records cause is needless.
        for made in (without / "results/work").rglob("*"):
            if made.is_file() and not (to := with_records / made.relative_to(without)).exists():
                to.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(made, to)
        run(with_records, config, *target, env=self.env)
        assert rules_run(self.results) == []
        expected = same_as / "results" if same_as else afresh(without, config, *target[1:])
        for outdir in (folder / "results" for folder in self.copies):
            assert tables(outdir) == tables(expected)
            assert on_show(outdir) == {*published(expected), "provenance.json"}
        return foretold


@pytest.fixture
def rerun(base, tmp_path):
    return Rerun(base, tmp_path)


def on_show(outdir):
    names = (path.relative_to(outdir).as_posix() for path in outdir.rglob("*") if path.is_file())
    return {name for name in names if not name.startswith(("work/", "logs/", "."))}


def clustering(jobs):
    return {rule: jobs[rule] for rule in CLUSTERING if jobs[rule]}


def all_clustering(base):
    return clustering(Counter(rules_run(base / "results")))


def append(text, path):
    path.write_text(f"{path.read_text()}{text}\n")


def test_changes_that_change_nothing(rerun, base):
    assert not rerun(TINY, same_as=base)
    rerun.install()
    rerun.edit(lambda folder: (folder / "sheet.csv").touch())
    assert not rerun(dict(reversed((TINY | {"seed": 1}).items())), same_as=base)
    rerun.edit(lambda folder: shutil.copyfile(folder / "matrix.tsv", folder / "copy.tsv"))
    # The page names its inputs, so it is written again.
    redone = rerun(TINY | {"input": INPUT | {"matrix": "copy.tsv"}}, same_as=base)
    assert (redone["prepare"], redone["report"], clustering(redone)) == (1, 1, {})
    assert not {"reduce", "validate", "test_structure"} & set(redone)
    (rerun.copies[0] / "results").rename(rerun.copies[0] / "moved")
    run(rerun.copies[0], TINY, "--outdir", "moved")
    assert rules_run(rerun.copies[0] / "moved") == []


def test_the_title_the_plotting_code_and_the_launching_code(rerun, base):
    titled = TINY | {"report": {"title": "Retitled"}}
    assert set(rerun.foretold(titled)) == {"report"}
    assert "report.title changed" in rerun.said
    library = rerun.install() / "coassign"
    append("EDITED = 1", library / "report/figures/canvas.py")
    assert set(rerun.foretold(titled)) == DRAWING
    append("EDITED = 1", library / "workflow/progress.py")
    redone = rerun(titled, same_as=base)
    assert set(redone) == DRAWING
    assert "Retitled" in (rerun.results / "report.html").read_text()


def test_known_classes_and_then_more_runs_and_null_sets(rerun, base):
    rerun.edit(lambda folder: write_study(folder, blobs()[0], blobs()[1] % 2))
    annotated = {"input": INPUT | {"technical": ["group"]}}
    assert not clustering(rerun.foretold(TINY | annotated))
    more = MORE | annotated | {"nulls": TINY["nulls"] | {"datasets": 8}}
    # The verdict's own method is the second, and has no null shards.
    assert clustering(rerun(more)) == {"cluster_shard": 2, "null_shard": 1}
    for name in ("tables/external.tsv", "tables/technical.tsv"):
        assert tables(rerun.results)[name] != tables(base / "results").get(name)


def test_fewer_runs_and_back(rerun, base):
    fewer = TINY | {"resampling": {"runs": 7, "runs_per_shard": 5}}
    assert clustering(rerun(fewer, *QUICK)) == {"cluster_shard": 1}
    assert not rerun(TINY, same_as=base)


def test_a_method_added_changed_and_removed(rerun, base):
    one_method = {"cluster_shard": 2, "null_shard": 1}
    added = TINY | {"methods": ["ward", "average"]}
    assert clustering(rerun.foretold(added)) == one_method
    assert clustering(rerun(added, *QUICK)) == {"cluster_shard": 2}
    assert any("average" in name for name in on_show(rerun.results))

    changed = TINY | {"methods": ["ward", {"algorithm": "average", "distance": "manhattan"}]}
    assert clustering(rerun(changed, *QUICK)) == {"cluster_shard": 2}

    assert not rerun(TINY, same_as=base)
    assert not any("average" in name for name in on_show(rerun.results))


def test_the_other_k_keep_their_results(rerun, base):
    wider = TINY | {"k": [2, 3, 4]}
    rerun(wider, *QUICK)
    whole = afresh(rerun.copies[0], wider)
    before, after = tables(base / "results"), tables(whole)
    matrices = {name: text for name, text in before.items() if name.startswith("coclustering/")}
    assert matrices and matrices.items() < after.items()
    for name in ("partitions", "consensus", "indices", "nulls"):
        before, after = (
            pd.read_csv(outdir / f"tables/{name}.tsv", sep="\t", dtype=str)
            for outdir in (base / "results", whole)
        )
        assert after[after.k != "4"].reset_index(drop=True).equals(before)


def test_new_content_under_an_old_date(rerun, base):
    rerun.edit(lambda folder: os.utime(write_study(folder, *blobs(seed=1))["matrix"], (0, 0)))
    assert rerun.foretold(TINY) == Counter(rules_run(base / "results"))
    assert "the content of input.matrix changed" in rerun.said
    assert clustering(rerun(TINY, *QUICK)) == {"cluster_shard": 2}


def test_changes_that_reach_all_clustering(rerun, base):
    """Each does so alone, and together they give what a new folder would."""
    changes = {"preprocess": ["scale"], "seed": 2}

    def reaches_all(cause, config):
        assert clustering(rerun.foretold(config)) == all_clustering(base)
        assert cause in rerun.said

    for key, value in changes.items():
        reaches_all(key, TINY | {key: value})
    library = rerun.install()
    (numpy := library / "numpy-99.dist-info").mkdir()
    (numpy / "METADATA").write_text("Name: numpy\nVersion: 99")
    reaches_all("version.numpy", TINY)
    shutil.rmtree(numpy)
    append("EDITED = 1", library / "coassign/clustering/points.py")
    reaches_all("code", TINY)
    for config in (TINY, TINY | changes):
        assert clustering(rerun(config, *QUICK)) == {"cluster_shard": 2}


def test_plain_snakemake_never_leaves_a_named_file_stale(copy):
    shutil.rmtree(copy / ".snakemake")
    options = ["-s", ROOT / "Snakefile", "-c2", "--configfile", "config.yaml"]
    title = ["--config", "report={title: Retitled}"]
    done = python(copy, "snakemake", "results/report.html", *options, *title)
    assert done.returncode == 0, done.stderr
    assert "Retitled" in (copy / "results/report.html").read_text()


def test_clean_keeps_all_that_the_config_uses(copy, base):
    run(copy, TINY | {"seed": 2}, *QUICK)
    assert "Removed 0 files" not in run(copy, TINY, command="clean").stdout
    kept, first = (
        {path.relative_to(top) for path in (top / "results/work").rglob("*")}
        for top in (copy, base)
    )
    assert kept == first
    run(copy, TINY)
    assert rules_run(copy / "results") == []
