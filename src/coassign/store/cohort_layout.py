"""Where a new cohort's tables lie in the folder that `assign` writes, and what they hold."""

from coassign.store.layout import TABLE_FOLDER

OF_COLUMNS = ("associations", "characteristics")
OF_SURVIVAL = ("survival", "survival_curves", "cox")
OLD_TABLES = "old_tables"
MEANINGS = {
    "assigned": "Each new sample's nearest `cluster` and its `confidence`. Trust it only where "
    "`doubt` is FALSE, and otherwise see the `reason`. `distance` is from the cluster's centre, "
    "over a member's usual one. `mismatch`, on the same scale, is high if it shows little of the "
    "old samples' patterns. Further levels have columns such as `level_1_cluster`.",
    "replication": "Whether each cluster is `replicated`, with its `p_value` and `separation`, or "
    "the `reason` for having no test. Its `samples` omit those like no cluster, and count "
    "replicates once. The matched features `recovered` this share of its old members, and "
    "`markers_same_way` counts the markers that keep their direction.",
    "markers": "Each cluster's leading markers, with Cohen's d as `old_effect` and `new_effect`.",
    "matched": "The `new_feature` that stands for each old one, if any does.",
}


def cohort_table(name: str) -> str:
    """Give a table's path. The name of one of the old cohort's starts with `old_`."""
    if name.startswith("old_"):
        return f"{OLD_TABLES}/{name.removeprefix('old_')}.tsv"
    return f"{TABLE_FOLDER}/{name}.tsv" if name in OF_COLUMNS + OF_SURVIVAL else f"{name}.tsv"
