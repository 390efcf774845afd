# Are the clusters in an omics matrix real? README.md says how to run this, and
# workflow/rules/common.smk what the wildcards in the rules' paths stand for.

from pathlib import Path

# A checkout runs the example if it is given no config. None of its settings reach a user's data.
EXAMPLE = Path(str(workflow.current_basedir), "config/config.yaml")
if "input" not in config and not workflow.overwrite_configfiles and EXAMPLE.exists():

    configfile: str(EXAMPLE)


include: "workflow/rules/common.smk"


rule all:
    """The tables, the figures and the report, and the files of any custom rules."""
    input:
        published,
        run.custom_files,


rule coclustering:
    """C, E and their summaries alone: no indices, no null data, no report."""
    input:
        published,


rule verdict:
    """The answer and each sample's cluster. Only a grouping of your choice is resampled."""
    input:
        published,


# Priorities put the verdict first, then the long jobs, and last those that little waits for.
include: "workflow/rules/preprocessing.smk"
include: "workflow/rules/clustering.smk"
include: "workflow/rules/reduction.smk"
include: "workflow/rules/validation.smk"
include: "workflow/rules/verdict.smk"
include: "workflow/rules/report.smk"


for file in run.custom_rule_files():

    include: file


onerror:
    run.explain_failure(finished_work)
