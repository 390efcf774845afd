"""One record for each rule that has a script: all that the library needs to know of it."""

from dataclasses import KW_ONLY, dataclass
from functools import partial
from pathlib import Path
from typing import Literal

from coassign.errors import unknown
from coassign.workflow.paths import snakefile

_READING = ("inputs", "preprocess", "study")
_BESIDE_JUDGING = (*_READING, "profiling", "transfer", "report")
_BESIDE_THE_TEST = (*_BESIDE_JUDGING, "partitions")
_BESIDE_CLUSTERING = (*_BESIDE_THE_TEST, "verdict", "notes")


@dataclass(frozen=True)
class Rule:
    """Its name is also that of its script, and of its folders under work/ and logs/."""

    name: str
    output: Literal[".npz", ".json", "folder"] | None
    """What a job leaves under work/. None for a rule that runs every time."""
    stage: str = ""
    """Shown as its first job starts."""
    _: KW_ONLY
    arrays: tuple[int, int] = (0, 0)
    """The most samples x features and samples x samples arrays that a job holds at once."""
    ranking_mb: int = 0
    """The most memory that it takes besides, to rank distances."""
    never_runs: tuple[str, ...] = ("report",)
    """The packages whose code is left out of its jobs' addresses. A test checks each claim."""

    @property
    def script(self) -> Path:
        return snakefile().parent / "scripts" / f"{self.name}.py"


class _Rules(dict[str, Rule]):
    def __missing__(self, name: str) -> Rule:
        raise LookupError(f"No record in {__name__}: {unknown('rule', name, self)}")


_clustering = partial(Rule, never_runs=_BESIDE_CLUSTERING)
_testing = partial(Rule, never_runs=_BESIDE_THE_TEST)
_judging = partial(Rule, never_runs=_BESIDE_JUDGING)
_RECORDS = (
    Rule("fingerprint", None, "Reading the inputs"),
    Rule("prepare", "folder"),
    Rule("check_settings", None),
    _clustering("extract_matrix", ".npz"),
    Rule("extract_annotation", "folder"),
    _clustering("extract_variant", ".npz"),
    Rule("extract_partitions", ".npz"),
    _clustering("stand_in_shard", ".npz", arrays=(6, 3)),
    _judging("judge_partitions", ".json", "Judging your partitions", arrays=(8, 3)),
    Rule("import_clusterings", "folder", arrays=(10, 2)),
    _clustering("cluster_shard", ".npz", "Clustering resamples", arrays=(6, 3)),
    _testing("verdict_null", ".npz", "Testing for structure", arrays=(6, 3)),
    _testing("test_structure", ".json", arrays=(6, 3)),
    _clustering("headline_shard", ".npz", arrays=(6, 3)),
    _clustering("reduce", "folder", "Counting C and E", arrays=(2, 0)),
    _clustering("null_shard", ".npz", "Clustering null data", arrays=(10, 8)),
    _clustering("validate", "folder", "Computing indices", arrays=(10, 3), ranking_mb=500),
    Rule("compare", "folder"),
    _clustering("compare_distances", "folder", arrays=(4, 3), ranking_mb=600),
    _clustering("principal_components", "folder", arrays=(8, 0)),
    _testing("variant", ".json", "Trying other preprocessing", arrays=(15, 3)),
    Rule("conclude", "folder", arrays=(8, 3)),
    Rule("profile", "folder", arrays=(2, 0)),
    Rule("collect", "folder"),
    Rule("figures", "folder", "Drawing figures", arrays=(4, 0), never_runs=()),
    Rule("report", "folder", "Writing the report", never_runs=()),
    Rule("publish", None),
)
RULES = _Rules({rule.name: rule for rule in _RECORDS})
"""In the order of the data."""


def work_path(rule: str, address: str, zipped: bool = False) -> str:
    """Give a job's path below the output folder. On remote storage, a folder is `zipped`."""
    kind = RULES[rule].output
    return f"work/{rule}/{address}{'.zip' * zipped if kind == 'folder' else kind}"
