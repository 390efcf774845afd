"""Tell whether the clusters in omics data are real."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from coassign.api.assessment import Assessment
    from coassign.api.consensus import ConsensusClustering
    from coassign.api.data import cocluster, factors, read_matrix
    from coassign.api.indices import indices
    from coassign.api.results import Results, load
    from coassign.api.verdict import assess, separation
    from coassign.cli.config import checked_config
    from coassign.errors import CoassignError
    from coassign.workflow.paths import snakefile

__version__ = "0.3.0"
__all__ = [
    "Assessment",
    "CoassignError",
    "ConsensusClustering",
    "Results",
    "assess",
    "checked_config",
    "cocluster",
    "factors",
    "indices",
    "load",
    "read_matrix",
    "separation",
    "snakefile",
]

# Every job and the Snakefile import this package, so nothing heavy loads until it is used.
_HOMES = {
    "Assessment": "coassign.api.assessment",
    "CoassignError": "coassign.errors",
    "ConsensusClustering": "coassign.api.consensus",
    "Results": "coassign.api.results",
    "assess": "coassign.api.verdict",
    "checked_config": "coassign.cli.config",
    "cocluster": "coassign.api.data",
    "factors": "coassign.api.data",
    "indices": "coassign.api.indices",
    "load": "coassign.api.results",
    "read_matrix": "coassign.api.data",
    "separation": "coassign.api.verdict",
    "snakefile": "coassign.workflow.paths",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'coassign' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
