"""Consensus clustering as a scikit-learn clusterer."""

from collections.abc import Callable, Collection, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import get_tags
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from coassign.api.arguments import Data, one_thread, seed_of
from coassign.api.assessment import Assessment
from coassign.api.blocks import in_blocks
from coassign.api.fitted import Fitted
from coassign.api.procedure import Procedure
from coassign.arrays import Clustered, Ints
from coassign.clustering.labels import Clustering, Runs
from coassign.clustering.shards import cluster_block
from coassign.coclustering.derived import derived_partition
from coassign.coclustering.matrices import Coclustering, cocluster
from coassign.coclustering.solutions import clustering_of
from coassign.errors import CoassignError, count, unknown
from coassign.notes.record import tell
from coassign.registry.algorithms import ALGORITHMS, needs_all_distances
from coassign.settings.procedure import PRECOMPUTED
from coassign.study.given import as_matrix, given_clustered, index_of, is_anndata
from coassign.study.in_memory import study_in_memory

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class ConsensusClustering(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """Recluster many resamples, and count how often each pair of samples stays together.

    The same seed and settings give the same numbers as the pipeline does.

    Parameters
    ----------
    algorithm : str, estimator or callable, default "kmeans"
        One of coassign's algorithms by name, a scikit-learn clusterer, or a function
        ``(X, k, seed)`` that gives a label for each row. ``"module:name"`` and ``"file.py:name"``
        name either of the last two. An error in your code makes that one fit a failed fit.
    k : int or list of int, optional
        The numbers of clusters. By default 2 to 8, or fewer where the resamples are too small.
        It replaces an estimator's own ``n_clusters``.
    runs : int, default 250
        How many resamples are clustered.
    sample_fraction, feature_fraction : float, default 0.8 and 1.0
        The shares of the samples and of the features in a resample.
    scheme : {"subsample", "bootstrap", "split", "noise", "residuals"}, default "subsample"
        How each resample is made.
    distance : str, default "euclidean"
        The name of a distance, or "precomputed" if `X` holds the distances themselves.
    options : mapping, optional
        The algorithm's options, such as ``{"starts": 1}``.
    random_state : int, generator or None, default 1
        Fixes every random choice.
    n_jobs : int, default -1
        How many cores may be used; -1 means all. It never changes a result.

    Attributes
    ----------
    n_clusters_ : int
        With one k, that k, or 0 if no sample got a cluster. With several, the verdict's choice
        among them, which is 1 if it finds no clusters. Distances have no verdict, and need one k.
    labels_ : ndarray of shape (samples,)
        The algorithm's fit to all samples at `n_clusters_`. As in scikit-learn, clusters count
        from 0 here, and -1 marks a sample without one.
    verdict_ : Assessment or None
        With several k, what `assess` says of `X`. It is worked out when it is first needed.
    summary_ : DataFrame
        A row for each k, with PAC, the area under the distribution of C, and the failed runs.

    Examples
    --------
    >>> import numpy as np, coassign
    >>> X = np.random.default_rng(0).normal(size=(30, 5)) + 9 * np.eye(3, 5).repeat(10, axis=0)
    >>> model = coassign.ConsensusClustering("kmeans", k=range(2, 5), runs=50).fit(X)
    >>> model.n_clusters_
    3
    >>> model.C(3).loc[0, [1, 10]].tolist()
    [1.0, 0.0]
    """

    def __init__(
        self,
        algorithm: str | BaseEstimator | Callable[..., ArrayLike] = "kmeans",
        k: int | Collection[int] | None = None,
        *,
        runs: int = 250,
        sample_fraction: float = 0.8,
        feature_fraction: float = 1.0,
        scheme: Literal["subsample", "bootstrap", "split", "noise", "residuals"] = "subsample",
        distance: str = "euclidean",
        options: Mapping[str, Any] | None = None,
        random_state: int | np.random.Generator | np.random.RandomState | None = 1,
        n_jobs: int | None = -1,
    ) -> None:
        self.algorithm = algorithm
        self.k = k
        self.runs = runs
        self.sample_fraction = sample_fraction
        self.feature_fraction = feature_fraction
        self.scheme = scheme
        self.distance = distance
        self.options = options
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(
        self, X: Data, y: Any = None, *, unit: ArrayLike | None = None, layer: str | None = None
    ) -> Self:
        """Cluster all samples and each resample, at every k.

        Parameters
        ----------
        X : array, DataFrame or AnnData
            Samples x features, ready to cluster.
        y : None
            Ignored.
        unit : array-like or str, optional
            Samples that share a value are replicates, and are drawn together. Beside an AnnData,
            it may name a column of ``obs``.
        layer : str, optional
            Chooses an AnnData's values, such as "X_pca".

        Returns
        -------
        ConsensusClustering
            This estimator.
        """
        # An interrupted fit must not leave an earlier one's results beside the new parameters.
        self.__dict__.pop("_fitted", None)
        _check_as_scikit_learn_does(X)
        with one_thread():
            data = given_clustered(as_matrix(X, layer), X, unit, None)
            validate_data(self, data.matrix.values if is_anndata(X) else X, skip_check_array=True)
            procedure = self._procedure(data)
            has_features = procedure.clusterer.distance != PRECOMPUTED
            study = study_in_memory(X, unit, None, None, layer) if has_features else None
            tell([*(study.annotation.notes if study else ()), *procedure.analysis.notes], 2)
            clustering = self._clustered(procedure)
        names = index_of(X)
        samples = pd.RangeIndex(len(data.matrix.samples)) if names is None else names.copy()
        fitted = Fitted(clustering, samples, study, procedure.settings.seed)
        fitted.warn_of_failures()
        self._fitted = fitted
        return self

    def fit_predict(self, X: Data, y: Any = None, **arguments: Any) -> Ints:
        """Fit, and give `labels_`. It takes the arguments of `fit`."""
        return self.fit(X, **arguments).labels_

    def C(self, k: int | None = None) -> pd.DataFrame:
        """Give the share of a pair's eligible runs that put it in one cluster.

        Parameters
        ----------
        k : int, optional
            By default `n_clusters_`.

        Returns
        -------
        DataFrame
            Samples x samples, by name. A pair that was never eligible is NaN.
        """
        return self._result.square(self._counts(k).C)

    def E(self, k: int | None = None) -> pd.DataFrame:
        """Give the number of runs that drew both samples of a pair, and gave each a cluster.

        Parameters
        ----------
        k : int, optional
            By default `n_clusters_`.

        Returns
        -------
        DataFrame
            Samples x samples, by name.
        """
        return self._result.square(self._counts(k).E)

    def labels(
        self, k: int | None = None, partition: Literal["fit", "consensus"] = "fit"
    ) -> pd.Series:
        """Give each sample's cluster, numbered as in the figures and the pipeline's tables.

        Parameters
        ----------
        k : int, optional
            By default `n_clusters_`.
        partition : {"fit", "consensus"}, default "fit"
            The algorithm's fit to all samples, or the classes that average link cuts from C.

        Returns
        -------
        Series
            By name. Clusters count from 1, largest first, and a sample without one is missing.
        """
        if partition not in ("fit", "consensus"):
            raise CoassignError(unknown("partition", partition, ["fit", "consensus"]))
        result, k = self._result, self._k(k)
        is_fit = partition == "fit"
        found = result.fits.labels[k] if is_fit else derived_partition(result.runs.counted(k), k)
        return pd.Series(found, result.samples.copy(), "Int64", "cluster").where(found > 0)

    def plot(self, k: int | None = None) -> "Figure":
        """Draw the report's heat maps.

        Parameters
        ----------
        k : int, optional
            With a k, C beside E. Without, C at every k.

        Returns
        -------
        matplotlib.figure.Figure
        """
        from coassign.report.figures.on_demand import consensus_plot

        result, status = self._result, self.verdict_.status if self.verdict_ else None
        names = list(map(str, result.samples))
        return consensus_plot(result.clustering, names, k if k is None else self._k(k), status)

    @property
    def summary_(self) -> pd.DataFrame:
        return self._result.summary.copy()

    @property
    def verdict_(self) -> Assessment | None:
        return self._result.verdict

    @property
    def n_clusters_(self) -> int:
        return self._result.chosen_k

    @property
    def labels_(self) -> Ints:
        return self._result.labels_from_zero

    def __str__(self) -> str:
        return "\n".join([repr(self), *self._sentences()]) if self._is_fitted else repr(self)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))

    def _repr_mimebundle_(self, **ignored: Any) -> dict[str, str]:
        if not self._is_fitted:
            return super()._repr_mimebundle_()
        return {"text/plain": str(self), "text/html": self._repr_html_inner()}

    def _repr_html_inner(self) -> str:
        """Give the results once there are any, and else scikit-learn's diagram."""
        if not self._is_fitted:
            return super()._repr_html_inner()
        from coassign.report.notebook import as_html

        shown = self.summary_[["pac", "delta_area", "min_eligible", "failed_runs"]]
        doubts = self.verdict_.doubts if self.verdict_ else []
        return as_html("Consensus clustering", self._sentences(), doubts, shown.reset_index())

    def __sklearn_is_fitted__(self) -> bool:
        return self._is_fitted

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.distance == PRECOMPUTED
        if isinstance(self.algorithm, BaseEstimator):
            tags.input_tags.allow_nan = get_tags(self.algorithm).input_tags.allow_nan
        else:
            entry = ALGORITHMS.get(str(self.algorithm))
            tags.input_tags.allow_nan = entry is None or entry.any_distance
        return tags

    @property
    def _is_fitted(self) -> bool:
        return hasattr(self, "_fitted")

    @property
    def _result(self) -> Fitted:
        check_is_fitted(self)
        return self._fitted

    def _procedure(self, data: Clustered) -> Procedure:
        names = ("runs", "sample_fraction", "feature_fraction", "scheme")
        return Procedure(
            data,
            self.algorithm,
            self.options,
            self.distance,
            k=self.k,
            seed=seed_of(self.random_state),
            resampling={name: getattr(self, name) for name in names},
        )

    def _clustered(self, procedure: Procedure) -> Clustering:
        points, clusterer = procedure.points, procedure.clusterer
        resampler = procedure.analysis.resampler
        # These spend their time in kernels that release Python's lock, and need no process.
        in_kernels = clusterer.algorithm in ("kmeans", "pam") and resampler.keeps_values
        in_kernels &= needs_all_distances(clusterer.algorithm, points.size, points.dimensions)
        blocks = in_blocks(
            partial(cluster_block, points, clusterer, resampler),
            range(procedure.settings.resampling.runs),
            "Resamples",
            self.n_jobs,
            "threading" if in_kernels else "loky",
        )
        labels = blocks[0][0], Runs.joined([runs for _, runs in blocks])
        return clustering_of(procedure.name, clusterer, labels)

    def _k(self, k: int | None) -> int:
        ks = self._result.ks
        if k is None and len(ks) == 1:
            return ks[0]
        if k is None and (k := self.n_clusters_) not in ks:
            raise CoassignError(f"The verdict chose no clusters, so give a k. Accepted: {ks}.")
        if k not in ks:
            raise CoassignError(f"k = {k!r} was not run. Accepted: {ks}.")
        return int(k)

    def _counts(self, k: int | None) -> Coclustering:
        return cocluster(self._result.runs.counted(self._k(k)))

    def _sentences(self) -> list[str]:
        result = self._result
        runs, samples = result.runs.labels[result.ks[0]].shape
        done = (
            f"{result.clustering.method} on {count(runs, 'resample')} of "
            f"{count(samples, 'sample')}, at k = {', '.join(map(str, result.ks))}."
        )
        untested = "Nothing was tested, and data without clusters can give a clean C too."
        return [done, self.verdict_.sentence if self.verdict_ else untested]


def _check_as_scikit_learn_does(X: Any) -> None:
    """Tools that wrap estimators know its errors for a bad array."""
    if index_of(X) is None:
        try:
            check_array(X, accept_sparse=["csr", "csc", "coo"], ensure_all_finite="allow-nan")
        except ValueError as error:
            raise CoassignError(str(error)) from None
