"""Fit the user's own clusterer: a scikit-learn estimator, or a function `(X, k, seed)`."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from inspect import signature
from numbers import Real
from typing import Any

import numpy as np

from coassign.arrays import Floats, Ints
from coassign.clustering.labels import smallest_type
from coassign.clustering.points import Points
from coassign.errors import CoassignError, Undefined, lacked_memory
from coassign.registry.own_code import load
from coassign.settings.procedure import PRECOMPUTED, Clusterer

_FOLDERS = re.compile(
    r"(?<![\w.])(?:[A-Za-z]:|~)?(?:[/\\][^/\\'\"\n]+)+[/\\]|(?:[\w.-]+/)+(?=\S+\.)"
)


class OwnClusterer:
    """Making one loads the user's code, and refuses what could never be fitted."""

    def __init__(self, clusterer: Clusterer) -> None:
        self._name, self._options = clusterer.algorithm, clusterer.options
        self._given = given = load(clusterer.code)
        self._is_estimator = hasattr(given, "fit") or hasattr(given, "fit_predict")
        self._parameters: Mapping[str, Any] = {}
        self._k_parameter: str | None = None
        try:
            if self._is_estimator:
                self._parameters = self._estimator().get_params()
                self._k_parameter = _k_parameter(self._estimator())
            else:
                signature(given).bind("X", "k", "seed", **self._options)
        except Exception as error:
            raise CoassignError(
                f"{self._name} cannot be used as a clusterer: {error}. It must be a scikit-learn "
                "estimator or a function (X, k, seed), and take the options that it is given."
            ) from error
        if self._k_parameter in self._options:
            raise CoassignError(f"{self._name}: k sets {self._k_parameter}, so leave that out.")
        self._takes_distances = self._is_given_distances(clusterer.distance)

    @property
    def finds_its_own_k(self) -> bool:
        return self._is_estimator and self._k_parameter is None

    def __call__(self, points: Points) -> Callable[[int, np.random.Generator], Ints]:
        """Give `fit(k, rng)`, as a registered algorithm does."""
        data = points.distances if self._takes_distances else points.values
        own = np.empty_like(data)

        def fit(k: int, rng: np.random.Generator) -> Ints:
            # A clusterer that changed its data would otherwise spoil every later fit.
            np.copyto(own, data)
            with failing_as_undefined():
                found = self._fit(own, k, int(rng.integers(2**31)))
            labels = self._numbered(found, points.size)
            most = np.iinfo(smallest_type(k)).max if self.finds_its_own_k else k
            if labels.max() >= most:
                raise Undefined(f"it gave more than {most} clusters")
            return labels

        return fit

    def _is_given_distances(self, distance: str) -> bool:
        asks = self._parameters.get("metric") == PRECOMPUTED
        if self._is_estimator and distance != "euclidean" and not asks:
            raise CoassignError(
                f"{self._name} would not use the {distance} distance. An estimator is given "
                f"distances only if its metric is {PRECOMPUTED!r}."
            )
        return asks or distance != "euclidean"

    def _estimator(self) -> Any:
        from sklearn.base import clone

        if isinstance(self._given, type):
            return self._given(**self._options)
        return clone(self._given).set_params(**self._options)

    def _fit(self, data: Floats, k: int, seed: int) -> Any:
        if not self._is_estimator:
            return self._given(data, k, seed, **self._options)
        settings = {
            name: seed
            for name, value in self._parameters.items()
            if name.rpartition("__")[2] == "random_state" and value is None
        }
        if self._k_parameter:
            settings[self._k_parameter] = k
        estimator = self._estimator().set_params(**settings)
        if hasattr(estimator, "fit_predict"):
            return estimator.fit_predict(data)
        return estimator.fit(data).labels_

    def _numbered(self, found: Any, samples: int) -> Ints:
        """Number any labels from 0. A negative or missing one is noise."""
        labels = np.asarray(found, None if isinstance(found, np.ndarray) else object)
        if labels.shape != (samples,):
            gave = f"the shape {labels.shape}" if labels.ndim else repr(found)[:60]
            raise CoassignError(
                f"{self._name} must give one label for each of the {samples:,} samples that it "
                f"is given, but gave {gave}."
            )
        if labels.dtype.kind in "iub":
            numbered = np.full(samples, -1)
            numbered[labels >= 0] = np.unique(labels[labels >= 0], return_inverse=True)[1]
            return numbered
        import pandas as pd

        if any(isinstance(each, Real) and float(each) % 1 > 0 for each in labels):
            raise CoassignError(f"{self._name} must give labels, but gave fractions.")
        assigned = [None if re.fullmatch(r"-[\d.]+", str(each)) else each for each in labels]
        return pd.factorize(pd.Series(assigned, dtype=object))[0]


def _k_parameter(estimator: Any) -> str | None:
    """Name the parameter that sets the number of clusters; None if the estimator finds that."""
    if steps := getattr(estimator, "steps", None):
        step, last = steps[-1]
        return (name := _k_parameter(last)) and f"{step}__{name}"
    parameters = estimator.get_params(deep=False)
    name = next((each for each in ("n_clusters", "n_components", "k") if each in parameters), None)
    return None if name is None or parameters[name] is None else name


@contextmanager
def failing_as_undefined() -> Iterator[None]:
    """Turn an error in the user's code into a reason for the tables, which hold no folders."""
    try:
        yield
    except (Exception, SystemExit) as error:
        # With more memory it would succeed, so no result may be stored.
        if lacked_memory(error):
            raise
        said = _FOLDERS.sub("", str(error).strip().partition("\n")[0])[:200].rstrip(".")
        raise Undefined(f"{type(error).__name__}: {said}".removesuffix(": ")) from error
