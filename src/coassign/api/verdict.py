"""The verdict from Python, without files or Snakemake."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from coassign.api.arguments import Data, numbered, one_thread, plain
from coassign.api.assessment import Assessment, Picture
from coassign.api.blocks import progress
from coassign.clustering.points import Points
from coassign.coclustering.tables import partition_rows
from coassign.errors import CoassignError
from coassign.notes.record import tell
from coassign.settings.models import DEFAULT_LARGEST_K, Arguments, KRange
from coassign.settings.parse import parsed
from coassign.settings.resolve import further_ks
from coassign.study.given import given_study, index_of, is_anndata
from coassign.study.in_memory import StudyInMemory, study_in_memory
from coassign.validation.tendency import component_rows
from coassign.verdict.cohort import Cohort
from coassign.verdict.conclusion import Conclusion
from coassign.verdict.evidence import null_statistics
from coassign.verdict.finding import find
from coassign.verdict.pairs import PairTests
from coassign.verdict.tables import verdict_tables

if TYPE_CHECKING:
    from pandas import DataFrame


def assess(
    X: Data,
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

    Where the command would warn, so does this.

    Parameters
    ----------
    X : array, DataFrame or AnnData
        Samples x features. For an AnnData, labels and positions come back as Series by cell.
    seed : int, default 1
        Fixes every random choice.
    unit : array-like or str, optional
        Samples that share a value are replicates, and are tested as one. Beside an AnnData, it
        may name a column of ``obs``.
    k : int, list or mapping, optional
        Bounds the headline as in the config: ``{"min": 2, "max": 6}``, or a list.
    datasets : int, default 199
        Null data sets from each model.
    level : float, default 0.05
        The largest p-value that counts as structure.
    preprocess : str or list, optional
        A preset, "auto" or steps. Without it, `X` is taken as ready.
    design : array-like, optional
        If effects were removed from `X`, their model matrix, samples x terms, so that the null
        data lose the same.
    layer : str, optional
        Chooses an AnnData's values, such as "X_pca".

    Returns
    -------
    Assessment

    Examples
    --------
    >>> import numpy as np, coassign
    >>> X = np.random.default_rng(0).normal(size=(30, 5)) + 9 * np.eye(3, 5).repeat(10, axis=0)
    >>> verdict = coassign.assess(X)
    >>> verdict.status, verdict.k
    ('structure', 3)
    """
    given = _arguments(seed, datasets, level, k=k, preprocess=preprocess)
    with one_thread():
        recipe = None if preprocess is None else given.preprocess
        study = study_in_memory(X, unit, design, recipe, layer)
    tell(study.annotation.notes, stacklevel=2)
    found = assessed(study, given, index_of(X), stacklevel=2)
    return _by_name(found, found.samples) if is_anndata(X) else found


def assessed(study: StudyInMemory, given: Arguments, samples: Any, stacklevel: int) -> Assessment:
    """Give the verdict on a study, and raise the warnings that are not among its notes."""
    data, annotation, seed, level = study.data, study.annotation, given.seed, given.verdict.level
    values, units, datasets = data.matrix.values, data.units, given.verdict.datasets
    ks = _headline_ks(given, len(values) if units is None else int(units.max()) + 1)
    test = {"ks": ks, "seed": seed, "level": level, "null_datasets": datasets}
    with one_thread(), progress(3, "Verdict") as bar:
        cohort = Cohort(values, units, data.design)
        nulls = null_statistics(cohort, seed, range(datasets))
        bar.update()
        tested = find(cohort, nulls, ks, seed, level, graded=())
        bar.update()
        conclusion = Conclusion.automatic(tested, test, data, annotation, study.wide)
        fields = vars(conclusion.assessment) | {"samples": samples}
        found = Assessment(**fields, _picture=_picture(conclusion))
        bar.update()
    told = {note.text for note in annotation.notes}
    for message in found.doubts:
        if message not in told:
            warnings.warn(message, stacklevel=stacklevel + 1)
    return found


def _picture(conclusion: Conclusion) -> Picture:
    summary = conclusion.summary
    matrix, grouping = summary.data.matrix, summary.grouping
    own = verdict_tables(summary)
    tables = {name: list(rows) for name, rows in own if name in ("assignments", "gradient")}
    solution = {"method": grouping.method, "k": grouping.k}
    tables["partitions"] = [
        {**row, **solution} for row in partition_rows(matrix.samples, grouping.labels)
    ]
    tables["pca"] = list(component_rows(Points(matrix.values), matrix.samples)[0])
    return Picture(tables, summary.annotation, conclusion.verdict())


def _by_name(found: Assessment, names: Any) -> Assessment:
    import pandas as pd

    named = partial(pd.Series, index=names.copy())
    position = None if found.position is None else named(found.position)
    levels = list(map(named, found.levels))
    cuts = {k: named(labels) for k, labels in found.cuts.items()}
    candidate = named(found.candidate)
    return replace(found, candidate=candidate, levels=levels, position=position, cuts=cuts)


def separation(
    X: Data,
    labels: ArrayLike,
    *,
    unit: ArrayLike | None = None,
    seed: int = 1,
    datasets: int = 199,
    level: float = 0.05,
    layer: str | None = None,
) -> "DataFrame":
    """Test which of your own clusters are apart, allowing for their having been found in `X`.

    Parameters
    ----------
    X, unit, seed, datasets, level, layer
        As in `assess`.
    labels : array-like or str
        A name or number for each sample. A missing or negative one means no cluster. Beside an
        AnnData, it may name a column of ``obs``.

    Returns
    -------
    DataFrame
        A row for each pair: `cluster`, `other_cluster`, `p_value`, `apart`, `overlap` and
        `linked`, which marks two that run into each other, directly or through other clusters.
        Call two distinct only if they are apart and not linked. The last four are missing for a
        cluster of under 3 independent samples.

    Examples
    --------
    >>> import numpy as np, coassign
    >>> X = np.random.default_rng(0).normal(size=(30, 5)) + 9 * np.eye(2, 5).repeat(15, axis=0)
    >>> coassign.separation(X, ["a"] * 15 + ["b"] * 15)["apart"].tolist()
    [True]
    """
    import pandas as pd

    given, data = _arguments(seed, datasets, level), given_study(X, unit, None, None, layer)
    values, units = data.matrix.values, data.units
    codes, names = numbered(labels, X, len(values))
    with one_thread():
        tests = PairTests(values, units, given.seed, given.verdict.datasets, given.verdict.level)
        pairs = pd.DataFrame(map(asdict, tests.pairs(codes.clip(0), len(names))))
    pairs = pairs.astype({"p_value": float, "overlap": float})
    for column in ("cluster", "other_cluster"):
        pairs[column] = [names[number - 1] for number in pairs[column]]
    flags = "boolean" if pairs["apart"].isna().any() else bool
    return pairs.astype({"apart": flags, "linked": flags})


def _arguments(seed: Any, datasets: Any, level: Any, **others: Any) -> Arguments:
    test = {"datasets": datasets, "level": level}
    return parsed(Arguments, plain({"seed": seed, "verdict": test, **others}))


def _headline_ks(given: Arguments, units: int) -> list[int]:
    if units < 4:
        raise CoassignError(f"Too few samples: found {units}, and two groups need at least 4.")
    k = given.k
    if isinstance(k, KRange):
        k = list(range(k.min, (k.max or max(k.min, min(DEFAULT_LARGEST_K, units - 1))) + 1))
    if k[-1] >= units:
        raise CoassignError(f"Setting k: {k[-1]} is too large. Accepted: 2 to {units - 1}.")
    return k + further_ks(given.k, given.verdict, k, units)
