"""What the workflow asks of Snakemake itself. CI runs these on the oldest version too."""

import json
import os
import re

import numpy as np
import pandas as pd
import yaml
from pipeline import MORE, QUICK, TINY, python, rules_run, run, with_modules
from reference import ROOT

import coassign
from coassign.workflow.launch import EVERY_TIME
from coassign.workflow.memory import usable_megabytes

STARTED = re.compile(r"^(?:local)?(?:rule|checkpoint) (\w+):\n((?: .*\n)+)", re.MULTILINE)
MODULE = f"""
module ours:
    snakefile: {str(ROOT / "Snakefile")!r}
    config: config
"""


def snakemake(folder, *arguments, snakefile=ROOT / "Snakefile", fails=False):
    done = python(
        folder, "snakemake", *arguments, "-s", snakefile, "--configfile", "config.yaml", "-c2"
    )
    assert bool(done.returncode) == fails, done.stderr + done.stdout
    return done.stderr + done.stdout


def jobs(folder, *arguments, **options):
    """What Snakemake said of each rule's last job."""
    return dict(STARTED.findall(snakemake(folder, *arguments, **options)))


def test_a_forced_job_gets_its_resources_and_is_published(copy):
    wishes = ["--set-resources", "reduce:mem_mb=1234", "--set-threads", "reduce=2"]
    ran = jobs(copy, "coclustering", "--forcerun", "reduce", *wishes)
    assert "publish" in ran
    assert "mem_mb=1234" in ran["reduce"]
    assert "threads: 2" in ran["reduce"]


def test_an_importing_workflow_changes_rules_and_asks_for_files(copy):
    (copy / "importing.smk").write_text(
        "rule mine:\n    input: 'results/tables/clusters.tsv'\n    output: 'mine.tsv'\n"
        "    shell: 'cp {input} {output}'\n"
        f"{MODULE}\nuse rule * from ours as my_*\n"
        "use rule publish from ours as my_publish with:\n    resources: mem_mb=321\n"
    )
    ran = jobs(copy, snakefile="importing.smk")
    assert set(ran) == {"my_fingerprint", "my_check_settings", "my_publish", "my_published", "mine"}
    assert "mem_mb=321" in ran["my_publish"]
    assert (copy / "mine.tsv").read_text() == (copy / "results/tables/clusters.tsv").read_text()


def test_the_catalogs_snakefile_runs_all_by_default_and_takes_a_target(copy):
    entry = ROOT / "workflow/Snakefile"
    assert "publish" in jobs(copy, snakefile=entry)
    assert "publish" in jobs(copy, "verdict", snakefile=entry)
    assert json.loads((copy / "results/provenance.json").read_text())["target"] == "verdict"


def test_the_catalogs_snakefile_has_the_profile_and_so_redoes_no_job_for_a_moved_input(copy):
    (copy / "matrix.tsv").rename(copy / "moved.tsv")
    config = TINY | {"input": TINY["input"] | {"matrix": "moved.tsv"}}
    (copy / "config.yaml").write_text(yaml.safe_dump(config))
    ran = jobs(copy, snakefile=ROOT / "workflow/Snakefile")
    assert set(ran) == {"prepare", "report", *EVERY_TIME, "default"}


def test_the_command_takes_the_stage_and_a_jobs_failure_from_snakemakes_records(copy):
    said = run(copy, TINY | {"k": [16]}, fails=True).stderr
    assert said.startswith("Reading the inputs ...\nError: Setting k: 16 is too large")


def test_a_bad_setting_gives_no_traceback(tmp_path):
    (tmp_path / "config.yaml").write_text(yaml.safe_dump(TINY | {"sed": 1}))
    said = snakemake(tmp_path, fails=True)
    assert "Did you mean 'seed'?" in said
    assert "Traceback" not in said


def test_an_error_before_snakemake_has_started_is_shown(tmp_path):
    (tmp_path / "snakemake_storage_plugin_broken").mkdir()
    (tmp_path / "snakemake_storage_plugin_broken/__init__.py").write_text("import not_there")
    said = run(tmp_path, TINY, "--", "--quiet", env=with_modules(tmp_path), fails=True).stderr
    assert "No module named 'not_there'" in said


def test_jobs_share_no_more_memory_than_there_is(base):
    log = (base / "results/logs/coassign.log").read_text()
    assert re.search(rf"Provided resources: .*mem_mb=.*\b{usable_megabytes()}\b", log)


def test_that_limit_holds_beside_a_limit_on_jobs(copy):
    run(copy, TINY, "--", "verdict", "--jobs", "4")
    test_jobs_share_no_more_memory_than_there_is(copy)


def test_snakemakes_dry_run_lists_the_jobs_that_a_changed_config_needs(copy):
    (copy / "config.yaml").write_text(yaml.safe_dump(MORE))
    listed = [rule for rule, _ in STARTED.findall(snakemake(copy, "coclustering", "--dry-run"))]
    run(copy, MORE, *QUICK)
    assert rules_run(copy / "results") == ["cluster_shard", "collect", "reduce"]
    assert sorted(listed) == sorted([*rules_run(copy / "results"), *EVERY_TIME, "coclustering"])


def test_a_prefix_moves_all_that_a_module_reads_and_writes(copy):
    (copy / "above").mkdir()
    for name in ("results", "matrix.tsv", "sheet.csv"):
        (copy / name).rename(copy / "above" / name)
    (copy / "importing.smk").write_text(f"{MODULE}    prefix: 'above'\nuse rule * from ours\n")
    (copy / "config.yaml").write_text(yaml.safe_dump(MORE))
    ran = jobs(copy, "coclustering", snakefile="importing.smk")
    assert set(ran) == {"cluster_shard", "reduce", "collect", *EVERY_TIME, "coclustering"}
    assert len(coassign.load(copy / "above/results").runs("ward", 2)) == 15


def test_the_example_of_custom_rules_takes_c_and_e_and_is_never_stale(copy):
    custom = {"custom_rules": [str(ROOT / "examples/custom_rules/ambiguous_pairs.smk")]}
    for config in (TINY, MORE, TINY):
        run(copy, config | custom, "--", "results/ambiguous_pairs.tsv" if config is MORE else "all")
        found = pd.read_csv(copy / "results/ambiguous_pairs.tsv", sep="\t").query("k == 2")
        counts = coassign.load(copy / "results").coclustering("ward", 2)
        ours = found.query("method == 'ward'")
        if config is TINY:
            ambiguous = np.triu((counts.C > 0.1) & (counts.C < 0.9))
            assert ours.E.tolist() == counts.E[ambiguous].tolist() != []
        assert found.E.max() > 10 if config is MORE else found.E.max() <= 10


def test_custom_rules_may_lie_above_and_include_others(copy):
    (copy.parent / "outer.smk").write_text("include: 'inner.smk'\n")
    (copy.parent / "inner.smk").write_text(
        "rule inner:\n    output: 'inner.txt'\n    shell: 'echo new > {output}'\n"
    )
    (copy / "inner.txt").write_text("old")
    run(copy, TINY | {"custom_rules": ["../outer.smk"]})
    assert (copy / "inner.txt").read_text() == "new\n"
    said = run(copy, TINY | {"custom_rules": ["../outer.smk"]}, "--dry-run").stdout
    assert said.endswith("Because:\n  the rules in custom_rules run every time\n")


def test_only_work_that_is_due_is_refused_for_its_memory(copy):
    (copy / "small.smk").write_text(
        "import psutil, types\npsutil.virtual_memory = lambda: types.SimpleNamespace(total=1e8)\n"
        f"include: {str(ROOT / 'Snakefile')!r}\n"
    )
    wish = ["--set-resources", "collect:mem_mb=50"]
    assert "collect" in jobs(copy, "coclustering", *wish, snakefile="small.smk")
    (copy / "config.yaml").write_text(yaml.safe_dump(MORE))
    said = snakemake(copy, "coclustering", "--show-failed-logs", snakefile="small.smk", fails=True)
    assert "and there are 0.1 GB" in said
    assert "Traceback" not in said


def test_a_run_needs_no_standard_input(copy):
    run(copy, TINY, preexec_fn=lambda: os.close(0))
