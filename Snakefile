# Are the clusters in an omics matrix real? README.md says how to run this.

from coassign.workflow.addresses import ADDRESS, DIGEST
from coassign.workflow.binding import Binding, example_config
from coassign.workflow.resources import memory_for, minutes_to_read

# None of the example's settings reach a user's own data.
if EXAMPLE := example_config(workflow, config):

    configfile: EXAMPLE


flow = Binding(workflow, config, rules, checkpoints)
ENVIRONMENT = "../envs/coassign.yaml"


wildcard_constraints:
    address=ADDRESS,
    key=DIGEST,


rule all:
    """The tables, the figures and the report."""
    input:
        flow.published,


rule coclustering:
    """C, E and their summaries alone: no indices, no null data, no report."""
    input:
        flow.published,


rule verdict:
    """The answer and each sample's cluster, with no resampling."""
    input:
        flow.published,


# Priorities put the verdict first, then the long jobs, and last those that little waits for.
include: "workflow/rules/inputs.smk"
include: "workflow/rules/clustering.smk"
include: "workflow/rules/validation.smk"
include: "workflow/rules/partitions.smk"
include: "workflow/rules/verdict.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/publish.smk"


onerror:
    flow.explain_failure()
