"""The verdict from Python, without files or Snakemake."""

import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits

from coassign.errors import CoassignError, count
from coassign.notes.record import tell
from coassign.settings.models import DEFAULT_LARGEST_K, Arguments, KRange
from coassign.settings.parse import parsed
from coassign.settings.resolve import further_ks
from coassign.settings.sections import MOST_COMPARED
from coassign.study.given import given_study, index_of, is_anndata, one_each
from coassign.study.in_memory import study_in_memory
from coassign.verdict.answer import Assessment
from coassign.verdict.cohort import Cohort
from coassign.verdict.conclusion import Conclusion
from coassign.verdict.evidence import null_statistics
from coassign.verdict.finding import find
from coassign.verdict.pairs import PairTests


def assess(
    X: ArrayLike,
    seed: int = 1,
    unit: ArrayLike | None = None,
    *,
    k: int | Sequence[int] | Mapping[str, int] | None = None,
    datasets: int = 199,
    level: float = 0.05,
    preprocess: str | Sequence[Any] | None = None,
    design: ArrayLike | None = None,
    layer: str | None = None,
) -> Assessment:
    """Say whether the samples form clusters, a gradient or neither, as the pipeline would.

    `X` is samples x features. It is taken as ready, unless `preprocess` names a preset, "auto" or
    steps. Samples that share a value of `unit` are replicates, and are tested as one. `k` bounds
    the headline as in the config: `{"min": 2, "max": 6}`, or a list. `datasets` null data sets
    are drawn from each model, and `level` is the tests' threshold. If effects were removed from
    `X`, `design` is their model matrix, samples x terms, so that the null data lose the same.

    Where the command would warn, so does this, and `.warnings` lists those with the remarks.

    For an AnnData, `layer` chooses its values, such as "X_pca", and `unit` may name a column of
    `obs`. Labels and positions then come back as Series that are indexed by the cells' names.
    """
    given = _arguments(seed, datasets, level, k=k, preprocess=preprocess)
    with _one_thread():
        recipe = None if preprocess is None else given.preprocess
        study = study_in_memory(X, unit, design, recipe, layer)
    data, annotation = study.data, study.annotation
    tell(annotation.notes, stacklevel=2)
    values, units = data.matrix.values, data.units
    ks = _headline_ks(given, len(values) if units is None else int(units.max()) + 1)
    with _one_thread():
        cohort = Cohort(values, units, data.design)
        nulls = null_statistics(cohort, given.seed, range(given.verdict.datasets))
        found = find(cohort, nulls, ks, given.seed, given.verdict.level, graded=())
        test = {"ks": ks, "seed": given.seed, "level": given.verdict.level}
        found = Conclusion.automatic(found, test, data, annotation, study.wide).assessment
    told = {note.text for note in annotation.notes}
    for each in found.warnings:
        if not (each.remark or each.message in told):
            warnings.warn(each.message, stacklevel=2)
    found = replace(found, samples=index_of(X))
    return _by_name(found, found.samples) if is_anndata(X) else found


def _by_name(found: Assessment, names: Any) -> Assessment:
    import pandas as pd

    named = partial(pd.Series, index=names.copy())
    position = None if found.position is None else named(found.position)
    levels = list(map(named, found.levels))
    cuts = {k: named(labels) for k, labels in found.cuts.items()}
    candidate = named(found.candidate)
    return replace(found, candidate=candidate, levels=levels, position=position, cuts=cuts)


def separation(
    X: ArrayLike,
    labels: ArrayLike,
    *,
    unit: ArrayLike | None = None,
    seed: int = 1,
    datasets: int = 199,
    level: float = 0.05,
    layer: str | None = None,
) -> Any:
    """Test which of your own clusters are apart, allowing for their having been found in `X`.

    `labels` has a name or number for each sample; a missing or negative one means no cluster.
    The DataFrame has a row a pair: `cluster`, `other_cluster`, `p_value`, `apart`, `overlap` and
    `linked`, which marks two that run into each other, directly or through other clusters. Call
    two distinct only if they are apart and not linked. The last four are missing for
    a cluster of under 3 independent samples. Beside an AnnData,
    `labels` may name a column of `obs`. The rest is as in `assess`.
    """
    import pandas as pd

    given, data = _arguments(seed, datasets, level), given_study(X, unit, None, None, layer)
    values, units = data.matrix.values, data.units
    written = one_each("labels", labels, X, len(values))
    # Categories in `obs` are text, as in "-1".
    assigned = [None if re.fullmatch(r"-[\d.]+", str(each)) else each for each in written]
    codes, names = pd.factorize(pd.Series(assigned, dtype=object), sort=True)
    if not 2 <= len(names) <= MOST_COMPARED:
        raise CoassignError(
            f"labels holds {count(len(names), 'cluster')}. Accepted: 2 to {MOST_COMPARED}."
        )
    with _one_thread():
        tests = PairTests(values, units, given.seed, given.verdict.datasets, given.verdict.level)
        pairs = pd.DataFrame(map(asdict, tests.pairs(codes + 1, len(names))))
    pairs = pairs.astype({"p_value": float, "overlap": float})
    for column in ("cluster", "other_cluster"):
        pairs[column] = [names[number - 1] for number in pairs[column]]
    flags = "boolean" if pairs["apart"].isna().any() else bool
    return pairs.astype({"apart": flags, "linked": flags})


def _arguments(seed: Any, datasets: Any, level: Any, **others: Any) -> Arguments:
    test = {"datasets": datasets, "level": level}
    return parsed(Arguments, _plain({"seed": seed, "verdict": test, **others}))


@contextmanager
def _one_thread() -> Iterator[None]:
    """With several threads, BLAS rounds differently, and that could reach a label."""
    # The limit reaches only libraries that are loaded, and SciPy brings a BLAS of its own.
    import scipy.linalg  # noqa: F401

    with threadpool_limits(1):
        yield


def _headline_ks(given: Arguments, units: int) -> list[int]:
    if units < 4:
        raise CoassignError(f"Too few samples: found {units}, and two groups need at least 4.")
    k = given.k
    if isinstance(k, KRange):
        k = list(range(k.min, (k.max or max(k.min, min(DEFAULT_LARGEST_K, units - 1))) + 1))
    if k[-1] >= units:
        raise CoassignError(f"Setting k: {k[-1]} is too large. Accepted: 2 to {units - 1}.")
    return k + further_ks(given.k, given.verdict, k, units)


def _plain(given: Any) -> Any:
    """The settings take what YAML can hold, which leaves out ranges and NumPy's numbers."""
    if isinstance(given, Mapping):
        return {key: _plain(value) for key, value in given.items()}
    if isinstance(given, list | tuple | range):
        return [_plain(item) for item in given]
    return given.tolist() if isinstance(given, np.ndarray | np.generic) else given
