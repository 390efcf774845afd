"""What Python callers give: a file's path, or arrays and DataFrames."""

import json
from dataclasses import replace
from typing import Any

import numpy as np

from coassign.arrays import Clustered, Floats, Ints, Matrix
from coassign.errors import CoassignError, count, some, unknown
from coassign.inputs.controls import named_as_controls
from coassign.inputs.embeddings import about_map, anndata_places
from coassign.inputs.layers import Holds
from coassign.inputs.reading import Reading
from coassign.inputs.sparse import SparseMatrix, dense
from coassign.notes.record import Names, Wording, note, tell
from coassign.preprocess.arrangement import Steps
from coassign.preprocess.recipe import Prepared, prepare
from coassign.study.by_name import in_order_of

_LARGEST_VALUE = 1e100
_CONTROLS = Wording[Names](
    "X has control probes or spike-ins, which can make clusters of their own: {0}. Drop them, as "
    "read_matrix does.",
    "input",
)


def given_study(
    X: Any, unit: Any, design: Any, recipe: str | Steps | None, layer: str | None = None
) -> Clustered:
    """Take a caller's matrix through `recipe`, as the same values in a plain table would be.

    Whatever is doubtful gives a warning. Without a recipe, the values are taken as ready.
    """
    prepared = given_prepared(given_values(X, layer), recipe)
    tell(prepared.notes, stacklevel=3)
    return given_clustered(prepared.matrix, X, unit, design)


def given_values(X: Any, layer: str | None) -> Reading:
    """Take a caller's matrix as if it had been read from a file."""
    holds: Holds = "embedding" if layer in getattr(X, "obsm", ()) else None
    return Reading(_as_read(X, layer), holds=holds)


def given_prepared(reading: Reading, recipe: str | Steps | None) -> Prepared:
    """Preprocess a caller's values. Those that are taken as ready are doubted, but not refused."""
    matrix = reading.matrix
    controls = sorted(named_as_controls(dict(enumerate(matrix.features))))
    notes = [_CONTROLS([matrix.features[j] for j in controls])] * bool(controls)
    try:
        prepared = prepare(reading, "none" if recipe is None else recipe)
    except CoassignError as error:
        if recipe is not None:
            raise
        doubt = note("{0}", str(error), warning="input")
        prepared = Prepared(dense(matrix), None, None, [], [], [doubt], {})
    return replace(prepared, notes=[*notes, *prepared.notes])


def given_clustered(matrix: Matrix, X: Any, unit: Any, design: Any) -> Clustered:
    """Put the preprocessed values of `X` with the caller's units and adjusted terms."""
    samples = len(matrix.samples)
    return Clustered(matrix, unit_codes(unit, X, samples), _design(design, X, samples))


def as_matrix(given: Any, layer: str | None = None) -> Matrix:
    """Take an array, DataFrame, sparse matrix or AnnData as doubles, with any names that it has."""
    return dense(_as_read(given, layer))


def is_anndata(given: Any) -> bool:
    """Tell without importing anndata, which is an extra."""
    return hasattr(given, "obs_names") and hasattr(given, "obsm")


def index_of(given: Any) -> Any:
    """Give the samples' names as a pandas Index; None for a bare array."""
    return given.obs_names if is_anndata(given) else getattr(given, "axes", [None])[0]


def _layer_of(adata: Any, layer: str | None) -> tuple[Any, Any]:
    """Give the values that `input.layer` would, and their features' names."""
    # From 0.14, anndata lists X among the layers, under None.
    layers = [name for name in adata.layers if name is not None]
    offered = anndata_places(adata.X is not None, adata.raw is not None, layers, adata.obsm)
    if (name := "X" if layer is None else layer) not in offered:
        raise CoassignError(f"layer: {unknown('layer', name, offered)}")
    group = offered[name].partition("/")[0]
    if group == "obsm":
        values = adata.obsm[name]
        tell(about_map(name, values.shape[-1]), stacklevel=5)
        return values, [f"{name}_{j + 1}" for j in range(values.shape[-1])]
    holder = adata.raw if group == "raw" else adata
    values = adata.layers[name] if group == "layers" else holder.X
    return values.to_memory() if hasattr(values, "to_memory") else values, holder.var_names


def _as_read(given: Any, layer: str | None) -> Matrix | SparseMatrix:
    """A sparse matrix stays so, in a copy, unless it has missing values."""
    from scipy.sparse import csc_array, issparse

    names = getattr(given, "axes", None)
    if is_anndata(given):
        cells, (given, genes) = given.obs_names, _layer_of(given, layer)
        names = cells, genes
    elif layer is not None:
        raise CoassignError(f"layer is {layer!r}, but only an AnnData has layers.")
    values: Any
    try:
        if np.iscomplexobj(given):
            raise TypeError("it holds complex numbers")
        if issparse(given):
            values = csc_array(given, dtype=np.float64, copy=True)
            values.sum_duplicates()
            values = values.toarray(order="C") if np.isnan(values.data).any() else values
        else:
            if hasattr(given, "to_numpy"):
                given = given.to_numpy(dtype=np.float64, na_value=np.nan)
            values = np.ascontiguousarray(np.ma.filled(np.ma.asarray(given, np.float64), np.nan))
    except (TypeError, ValueError) as error:
        raise CoassignError(f"X must be a table of real numbers: {error}.") from None
    if values.ndim != 2 or not all(values.shape):
        raise CoassignError(f"X must be samples x features, but its shape is {values.shape}.")
    stored = values.data if issparse(values) else values
    if infinite := int(np.isinf(stored).sum()):
        raise CoassignError(f"X has {count(infinite, 'infinite value')}. Was zero logged?")
    largest = np.nan_to_num(np.abs(stored)).max(initial=0)
    if largest and not 1 / _LARGEST_VALUE < largest < _LARGEST_VALUE:
        raise CoassignError(
            f"The largest value in X is {largest:g}, and its square would be out of range: "
            "rescale the matrix, or take logs."
        )
    samples, features = (list(map(str, each)) for each in names or map(range, values.shape))
    return (SparseMatrix if issparse(values) else Matrix)(values, samples, features)


def one_each(name: str, given: Any, matrix: Any, samples: int) -> list[Any]:
    """Give an argument's value for each sample, in the matrix's order.

    A Series is matched by name. Beside an AnnData, it may be the name of a column of `obs`.
    """
    if isinstance(given, str) and is_anndata(matrix):
        if given not in matrix.obs:
            raise CoassignError(f"{name}: {unknown('column', given, map(str, matrix.obs))}")
        given = matrix.obs[given]
    given = in_order_of(index_of(matrix), given, name)
    if np.ndim(given) != 1 or len(given) != samples:
        raise CoassignError(
            f"{name} must hold one value for each of the {count(samples, 'sample')}, but its shape "
            f"is {np.shape(given)}."
        )
    return list(given)


def carried(data: Clustered) -> dict[str, str]:
    """Give the `attrs` in which a DataFrame keeps each sample's unit and adjusted terms.

    They are text, since pandas copies and compares them, and by name, so that rows can be chosen.
    """
    parts = {"unit": data.units, "design": data.design}
    return {
        f"coassign_{key}": json.dumps(dict(zip(data.matrix.samples, part.tolist(), strict=True)))
        for key, part in parts.items()
        if part is not None
    }


def _stated_or_carried(key: str, stated: Any, matrix: Any) -> Any:
    if stated is not None or not (text := getattr(matrix, "attrs", {}).get(f"coassign_{key}")):
        return stated
    known = json.loads(text)
    if strangers := [name for name in matrix.index if name not in known]:
        raise CoassignError(
            f"X comes from results that have a {key}, but {some(strangers)} are not their samples. "
            f"Pass {key}= yourself."
        )
    return [known[name] for name in matrix.index]


def unit_codes(unit: Any, matrix: Any, samples: int) -> Ints | None:
    """Number the units of replicates from 0."""
    if (unit := _stated_or_carried("unit", unit, matrix)) is None:
        return None
    import pandas as pd

    codes = pd.factorize(pd.Series(one_each("unit", unit, matrix, samples)))[0]
    if missing := int(np.sum(codes < 0)):
        raise CoassignError(f"unit is missing for {count(missing, 'sample')}.")
    return codes


def _design(design: Any, matrix: Any, samples: int) -> Floats | None:
    if (design := _stated_or_carried("design", design, matrix)) is None:
        return None
    terms = np.asarray(in_order_of(index_of(matrix), design, "design"), float)
    if terms.ndim != 2 or len(terms) != samples or not np.isfinite(terms).all():
        raise CoassignError(f"design must hold a row of numbers for each of {samples:,} samples.")
    return terms
