"""What is published under the output folder. The Snakefile reads this, so it stays light."""

from hashlib import sha256

from coassign.settings.names import is_plain
from coassign.store.table_layout import TABLES

FORMAT_VERSION = 4
PROVENANCE = "provenance.json"
SOFTWARE = "software.txt"
VERDICT = "verdict.json"
TABLE_FOLDER, ASSIGNMENTS = "tables", "tables/assignments.tsv"
MULTIQC = "coassign_mqc.json"
STORED_MATRIX, STORED_STEPS = "store/matrix.npz", "store/steps.npz"
ANNOTATION = "annotation.json"
"""The main file of the part of a dataset that reaches no clustering."""
STORED_ANSWER = "store/answer.npz"
WIDE, FEATURE_INFO = "wide.npz", "features.json"
"""Beside the annotation."""
REPORT, WORKBOOK = "report.html", "results.xlsx"
PAGE_FIGURES, PAGE_BLOCKS = "panels.json", "blocks.json"
"""What the jobs that draw hand to the page. Neither is published."""


def folder_name(method: str) -> str:
    """An imported method's name can be anything, so it may need a stand-in."""
    return method if is_plain(method) else f"method-{sha256(method.encode()).hexdigest()[:12]}"


def stored_runs(method: str) -> str:
    return f"store/runs/{folder_name(method)}.npz"


def stored_fits(method: str) -> str:
    return f"store/fits/{folder_name(method)}.npz"


def table_names(target: str) -> list[str]:
    """The tables that this target publishes."""
    return [name for name, table in TABLES.items() if target in ("all", table.target)]


def published_files(target: str, has_matrix: bool = True) -> list[str]:
    """Those whose names are known before the run. There is no verdict without a matrix."""
    verdict = [VERDICT, MULTIQC] * (has_matrix and target != "coclustering")
    report = [REPORT, WORKBOOK] * (target == "all")
    tables = [f"tables/{name}.tsv" for name in table_names(target)]
    return [*report, *verdict, *tables, SOFTWARE, PROVENANCE]


def published_folders(target: str) -> list[str]:
    """Their content depends on the settings, so each is replaced as a whole."""
    more = {
        "all": ["coclustering", "figures", "markers", "signature"],
        "coclustering": ["coclustering"],
    }
    return ["store", *more.get(target, [])]


def variant_file(digest: str) -> str:
    """In a dataset's folder."""
    return f"variants/{digest}.npz"
