"""Compute the user's own index: a function `(X, labels)` that gives a number."""

from numbers import Real
from typing import Any

import numpy as np

from coassign.clustering.own_clusterer import failing_as_undefined
from coassign.errors import CoassignError, Undefined
from coassign.registry.own_code import load
from coassign.validation.partition import Partition


def own_index(name: str, code: Any, partition: Partition) -> float:
    """Score the samples that have a cluster, whose labels count from 0."""
    function, values = load(code), partition.points.values.copy()
    with failing_as_undefined():
        value = function(values, partition.labels.copy())
    if value is not None and not isinstance(value, Real):
        raise CoassignError(f"The index {name} must give one number, but gave {value!r:.60}.")
    if value is None or not np.isfinite(float(value)):
        raise Undefined(f"it gave {value}")
    return float(value)
