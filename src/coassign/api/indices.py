"""Validation indices for any labels, alone or beside null data."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from coassign.api.arguments import Data, code_of, name_of, numbered, one_thread
from coassign.api.blocks import in_blocks
from coassign.api.procedure import Procedure
from coassign.arrays import Ints
from coassign.clustering.labels import Fits
from coassign.clustering.own_checks import check_index
from coassign.clustering.points import Points
from coassign.clustering.resampling import cluster_runs
from coassign.errors import CoassignError, Undefined, unknown
from coassign.notes.record import tell
from coassign.registry.indices import INDICES
from coassign.registry.null_models import FIRST_LOOK
from coassign.registry.own_code import LOWER, is_own, load, without_folders
from coassign.settings.procedure import PRECOMPUTED
from coassign.settings.resolve import named_indices
from coassign.study.given import as_matrix, given_clustered, given_study
from coassign.validation.null_scores import NullScores
from coassign.validation.nulls import compare, null_data, score_block
from coassign.validation.scores import Score, Solutions, Trial

Wanted: TypeAlias = str | Callable[..., float] | tuple[Callable[..., float], str]

_FROM_LABELS = ("partition", "ranked", "labels")
"""What an index may need, if no method is known."""


def indices(
    X: Data,
    labels: ArrayLike,
    indices: Wanted | Sequence[Wanted] | None = None,
    *,
    method: Any = None,
    options: Mapping[str, Any] | None = None,
    distance: str = "euclidean",
    null_models: str | Sequence[str] = ("ellipsoidal", "uniform"),
    datasets: int = 39,
    unit: ArrayLike | None = None,
    seed: int = 1,
    layer: str | None = None,
    n_jobs: int | None = -1,
) -> pd.DataFrame:
    """Score a clustering, and with its method, compare the scores with data without clusters.

    Parameters
    ----------
    X : array, DataFrame or AnnData
        Samples x features, ready to cluster.
    labels : array-like or str
        A name or number for each sample. A missing or negative one means no cluster. Beside an
        AnnData, it may name a column of ``obs``.
    indices : str, callable or list, optional
        Names of indices, "usual", "all", or functions ``(X, labels)`` that give a number. Higher
        values of a function count as better, unless it is given as ``(function, "lower")``. By
        default, all that need no method; with a method, the usual ones.
    method : str, estimator or callable, optional
        What made the labels, as `ConsensusClustering` takes it. It clusters each null data set
        into as many clusters, and the resamples behind the indices of stability.
    options : mapping, optional
        The method's options.
    distance : str, default "euclidean"
        The name of a distance, or "precomputed" if `X` holds the distances themselves.
    null_models : str or list of str, default ("ellipsoidal", "uniform")
        The models that null data are drawn from, if there is a method.
    datasets : int, default 39
        Data sets from each model. The smallest p-value is 1 / (datasets + 1).
    unit, seed, layer
        As in `assess`.
    n_jobs : int, default -1
        How many cores may be used; -1 means all. It never changes a result.

    Returns
    -------
    DataFrame
        A row for each index, with its `value`, its `type`, which direction is `better`, and a
        `note` on why it is NaN or what it left out. With a method, each null model adds its
        `_mean`, the `_low` and `_high` ends of its middle 95%, and its `_p_value`. `p_value` is
        the largest of those. None is corrected for the number of indices.

    Examples
    --------
    >>> import coassign
    >>> table = coassign.indices([[0], [1], [10], [11], [12]], ["a", "a", "b", "b", "b"])
    >>> table.loc[["sse", "dunn"], "value"].tolist()
    [2.5, 4.5]
    """
    if method is not None and distance == PRECOMPUTED:
        raise CoassignError("Null data need features, so distances can be given no method.")
    with one_thread():
        if distance == PRECOMPUTED:
            data = given_clustered(as_matrix(X, layer), X, unit, None)
        else:
            data = given_study(X, unit, None, None, layer)
        codes, clusters = numbered(labels, X, len(data.matrix.samples))
        names, own = _chosen(indices, method is not None)
        settings = {"seed": seed, "nulls": {"models": null_models, "datasets": datasets}}
        if method is None:
            # Average link needs just the distances, as the indices do. It is never run.
            alone = {"k": 2, "resampling": {"sample_fraction": 1}}
            points = Procedure(data, "average", None, distance, **alone).points
            return _table(Solutions(points, _as_fit(codes), None, None, own).scores(names))
        procedure = Procedure(data, method, options, distance, k=len(clusters), **settings)
        tell(procedure.analysis.notes, stacklevel=2)
        return _beside_nulls(procedure, codes, names, own, n_jobs)


def _chosen(given: Any, has_method: bool) -> tuple[list[str], dict[str, Any]]:
    """Give the indices' names in the order of the tables, and the code of the caller's own."""
    if given is None and not has_method:
        return [name for name, entry in INDICES.items() if entry.needs in _FROM_LABELS], {}
    ours: list[str] = []
    own: dict[str, Any] = {}
    for each in _listed("usual" if given is None else given):
        if isinstance(each, str) and not is_own(each):
            if each.lower() not in (known := ["all", "usual", *INDICES]):
                raise CoassignError(unknown("index", each, known))
            ours.append(each.lower())
            continue
        if isinstance(each, str):
            name, code = without_folders(each), code_of(each.removesuffix(LOWER))
        else:
            code, better = each if isinstance(each, tuple) else (each, "higher")
            if better not in ("higher", "lower"):
                raise CoassignError(unknown("direction", better, ["higher", "lower"]))
            name = name_of(code) + LOWER * (better == "lower")
        check_index(name, load(code))
        if (title := INDICES[name].title) in (INDICES[other].title for other in own):
            raise CoassignError(f"Two of your indices are called {title!r}. Rename one.")
        own[name] = code
    if not (names := [*named_indices(ours, "subsample"), *own]):
        raise CoassignError("indices is empty.")
    return names, own


def _listed(given: Any) -> Iterable[Any]:
    has_direction = isinstance(given, tuple) and given[1:] in (("higher",), ("lower",))
    return [given] if isinstance(given, str) or callable(given) or has_direction else given


def _as_fit(codes: Ints, k: int | None = None) -> Fits:
    return Fits({k or int(codes.max()): codes}, {})


def _table(scores: Sequence[Score]) -> pd.DataFrame:
    entries = [INDICES[score.index] for score in scores]
    # A function of the caller's goes by its short name, unless one of ours has that.
    names = [e.title if is_own(e.name) and e.title not in INDICES else e.name for e in entries]
    columns = {
        "value": [float(score.value) for score in scores],
        "better": [entry.better for entry in entries],
        "type": [entry.type for entry in entries],
        "note": [score.reason or score.note or "" for score in scores],
    }
    return pd.DataFrame(columns, pd.Index(names, name="index"))


def _beside_nulls(
    procedure: Procedure, codes: Ints, names: list[str], own: dict[str, Any], n_jobs: int | None
) -> pd.DataFrame:
    settings, clusterer = procedure.settings, procedure.clusterer
    resampler, runs = procedure.analysis.resampler, settings.nulls.runs
    trial = Trial(clusterer, resampler, runs, names, own_indices=own)
    # The null data have so many samples and runs, and the observed data must be treated alike.
    part = trial.part(procedure.points)
    resampled = (
        cluster_runs(part.points, clusterer, resampler, range(runs)) if trial.resamples else None
    )
    fit = _as_fit(codes[part.rows], clusterer.ks[0])
    observed = Solutions(part.points, fit, resampled, trial, own).scores(names)
    table, p_values = _table(observed), []
    notes = [[note, part.note] for note in table.pop("note")]
    for model in settings.nulls.models:
        nulls = _null_scores(procedure.points, trial, model, settings.nulls.datasets, n_jobs)
        compared = compare(observed, NullScores.joined(list(nulls)))
        for column in ("null_mean", "null_low", "null_high", "p_value"):
            values = [getattr(each, column) for each in compared]
            table[f"{model}_{column.removeprefix('null_')}"] = values
        p_values.append(table[f"{model}_p_value"])
        notes = [[*note, each.reason] for note, each in zip(notes, compared, strict=True)]
    table.insert(1, "p_value", np.max(p_values, axis=0) if p_values else np.nan)
    return table.assign(note=["; ".join(dict.fromkeys(filter(None, each))) for each in notes])


def _null_scores(
    points: Points, trial: Trial, model: str, datasets: int, n_jobs: int | None
) -> Iterator[NullScores]:
    """The first data sets decide whether the rest need resampling."""
    score, title = partial(score_block, points, [trial], model), f"Null data, {model}"
    with suppress(Undefined):  # Each block then gives the reason.
        score = partial(score, fitted=null_data(trial.part(points).points, model, trial.any_axes))
    first, rest = range(datasets)[:FIRST_LOOK], range(datasets)[FIRST_LOOK:]
    yield from (look := [each for [each] in in_blocks(score, first, title, n_jobs)])
    yield from (each for [each] in in_blocks(partial(score, earlier=[look]), rest, title, n_jobs))
