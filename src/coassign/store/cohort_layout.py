"""Where a new cohort's tables lie, in the folder that `assign` writes."""

from coassign.store.layout import TABLE_FOLDER

OF_COLUMNS = ("associations", "characteristics")
OF_SURVIVAL = ("survival", "survival_curves", "cox")
OLD_TABLES = "old_tables"


def cohort_table(name: str) -> str:
    """Give a table's path. The name of one of the old cohort's starts with `old_`."""
    if name.startswith("old_"):
        return f"{OLD_TABLES}/{name.removeprefix('old_')}.tsv"
    return f"{TABLE_FOLDER}/{name}.tsv" if name in OF_COLUMNS + OF_SURVIVAL else f"{name}.tsv"
