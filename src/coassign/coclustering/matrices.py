"""C and E as whole matrices."""

from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np

from coassign.arrays import Floats, Ints
from coassign.clustering.labels import NOT_DRAWN, smallest_type
from coassign.coclustering.histogram import PairHistogram
from coassign.coclustering.pair_counts import Tile, consensus, tiles
from coassign.errors import CoassignError, count
from coassign.study.by_name import in_order_of


@dataclass(frozen=True, eq=False, repr=False)
class Coclustering:
    """Samples x samples. C is neither a probability of membership nor a partition."""

    together: Ints
    """The runs that put both samples in one cluster."""
    E: Ints
    """The runs in which both samples were eligible: drawn, and given a cluster."""

    @cached_property
    def C(self) -> Floats:
        """together / E, and NaN where E is 0."""
        return consensus(self.together, self.E)

    def pac(self, lower: float = 0.1, upper: float = 0.9) -> float:
        """The share of defined pairs with lower < C < upper; NaN if no pair is defined."""
        whole = slice(0, len(self.E))
        return PairHistogram().plus(Tile(whole, whole, self.together, self.E)).pac(lower, upper)

    def __repr__(self) -> str:
        return f"<C and E of {count(len(self.E), 'sample')}, with a PAC of {self.pac():.2f}>"


def cocluster(labels: Any) -> Coclustering:
    """Count how often each pair of samples is clustered together, from runs x samples."""
    coded = as_labels(_aligned(labels))
    together, eligible = np.empty((2, coded.shape[1], coded.shape[1]), np.int64)
    for tile in tiles(coded):
        for whole, block in ((together, tile.together), (eligible, tile.eligible)):
            whole[tile.rows, tile.columns] = block
            whole[tile.columns, tile.rows] = block.T
    return Coclustering(together, eligible)


def _aligned(runs: Any) -> Any:
    if not isinstance(runs, list | tuple):
        return runs
    samples: Any = next((run.axes[0] for run in runs if hasattr(run, "axes")), None)
    # A longer run keeps its length, and is refused for that.
    return [
        in_order_of(samples, run, f"labels[{i}]") if np.shape(run) == np.shape(samples) else run
        for i, run in enumerate(runs)
    ]


def as_labels(given: Any) -> Ints:
    """Any table of labels as small integers."""
    labels = np.asarray(given) if isinstance(given, np.ndarray) else np.array(given, dtype=object)
    if labels.ndim != 2:
        raise CoassignError(
            f"Labels must be runs x samples, with all runs of one length, not {labels.shape}."
        )
    missing = np.ma.getmaskarray(given) if np.ma.isMaskedArray(given) else False
    if labels.dtype.kind not in "iub":
        import pandas as pd

        missing = missing | pd.isna(labels)
        labels = np.where(missing, NOT_DRAWN, labels.astype(object))
        for label in set(labels.flat):
            if not isinstance(label, Real) or abs(label) == np.inf or label % 1:
                raise CoassignError(f"Labels must be whole numbers or missing; found {label!r}.")
    ineligible = missing | (labels < 0)
    if labels.max(initial=0) > np.iinfo(np.int32).max:
        labels = np.unique(labels, return_inverse=True)[1].reshape(labels.shape)
    coded = np.full(labels.shape, NOT_DRAWN, smallest_type(labels.max(initial=0)))
    coded[~ineligible] = labels[~ineligible]
    return coded
