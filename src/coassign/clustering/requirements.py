"""Refuse, before any clustering, a matrix that a configured method cannot take."""

from collections.abc import Sequence

import numpy as np

from coassign.arrays import Clustered, Matrix
from coassign.clustering.failures import warn_or_refuse
from coassign.clustering.fitting import TOO_FEW
from coassign.clustering.given_distances import check_distances
from coassign.clustering.own_checks import about_own_indices
from coassign.clustering.points import Points
from coassign.errors import CoassignError, count, some
from coassign.gaps import complete_features
from coassign.notes.record import Note
from coassign.registry.algorithms import ALGORITHMS, MOST_FOR_DISTANCES
from coassign.registry.steps import Step, role
from coassign.settings.choice import VERDICT_ALGORITHM
from coassign.settings.methods import Method
from coassign.settings.models import Settings
from coassign.settings.procedure import share_of

_LEAST_SCALE = 1e-100


def check_data(data: Clustered, settings: Settings, target: str, least_k: int) -> list[Note]:
    """Refuse data that the target's methods or verdict cannot take, and warn of sure failures."""
    points = Points(data.matrix.values, views=data.views)
    whole = data.matrix.keep_samples(points.with_every_view) if data.views else data.matrix
    methods = [] if target == "verdict" else settings.methods
    if settings.has_distances:
        if target != "coclustering":
            raise CoassignError(
                "The verdict, the null models and the report need features, and the matrix holds "
                "distances. For C and E alone, end the command with: -- coclustering"
            )
        check_distances(whole)
    check_requirements(whole, settings.model_copy(update={"methods": methods}))
    failing = foreseen_failures(whole, methods, least_k)
    warnings = warn_or_refuse(failing, [method.name for method in methods])
    if target != "coclustering" and whole.features:
        complete_features(whole.values)
    return [*about_own_indices(settings), *warnings]


def check_requirements(matrix: Matrix, settings: Settings) -> None:
    """Raise CoassignError for too many samples, too few features, or undefined distances."""
    _check_size(len(matrix.samples), settings)
    if not matrix.features:
        return
    if (largest := np.nanmax(np.abs(matrix.values))) < _LEAST_SCALE:
        raise CoassignError(
            f"No value is further from 0 than {largest:g}, so distances would vanish: rescale them."
        )
    for method in settings.methods:
        _check_features(matrix, method, settings.resampling.feature_fraction)
        _check_missing(matrix, method)
        _check_directions(matrix, method)


def check_amounts(matrix: Matrix, methods: Sequence[Method], steps: Sequence[Step]) -> None:
    """Refuse the Bray-Curtis distance for values that are neither amounts nor log-ratios."""
    changes = [name for s in steps for name in s if role(s) in ("normalise", "rescale")]
    for method in (each for each in methods if each.distance == "braycurtis"):
        if changes[-1:] != ["clr"] and (negative := matrix.values < 0).any():
            raise CoassignError(
                f"Method {method.name!r}: the braycurtis distance takes no negative values, as at "
                f"{matrix.first_cell(negative)}. Set preprocess to compositional, with no "
                "rescaling after it, or to [cpm] for plain shares; or use another distance."
            )


def foreseen_failures(matrix: Matrix, methods: Sequence[Method], least_k: int) -> dict[str, str]:
    """The methods that can be seen, without a fit, to fail at every k, and the reason for each."""
    if methods and Points(matrix.values).distinct < least_k:
        return {method.name: TOO_FEW for method in methods}
    factorising = [method.name for method in methods if method.algorithm == "nmf"]
    if factorising and (negative := matrix.values < 0).any():
        where = matrix.first_cell(negative)
        return dict.fromkeys(factorising, f"NMF cannot take negative values, as at {where}")
    if len(matrix.features) < least_k:
        return dict.fromkeys(factorising, "there are fewer features than clusters")
    return {}


def _check_size(samples: int, settings: Settings) -> None:
    if samples > MOST_FOR_DISTANCES and settings.input.runs:
        raise CoassignError(
            f"There are {samples:,} samples, and to cut clusters from the C of input.runs would "
            f"take {4 * samples**2 / 1e9:,.0f} GB. The limit is {MOST_FOR_DISTANCES:,} samples."
        )


def _check_features(matrix: Matrix, method: Method, fraction: float) -> None:
    drawn = share_of(len(matrix.features), fraction)
    needed = _least_features(method)
    if drawn < needed:
        raise CoassignError(
            f"Method {method.name!r} needs at least {count(needed, 'feature')} for the "
            f"{method.distance} distance, but a run holds {drawn} of {len(matrix.features):,} "
            f"(resampling.feature_fraction is {fraction})."
        )


def _check_missing(matrix: Matrix, method: Method) -> None:
    if method.algorithm == VERDICT_ALGORITHM:
        return
    missing = np.isnan(matrix.values)
    if not missing.any():
        return
    if not ALGORITHMS[method.algorithm].any_distance:
        able = ", ".join(name for name, entry in ALGORITHMS.items() if entry.any_distance)
        raise CoassignError(
            f"Method {method.name!r} cannot take missing values, and the matrix has "
            f"{missing.sum():,}, the first at {matrix.first_cell(missing)}. Fill or remove them, "
            f"or set methods to algorithms that can take NA or NaN: {able}."
        )
    present = (~missing).astype(np.float32)
    shared = present @ present.T
    a, b = np.unravel_index(shared.argmin(), shared.shape)
    if shared[a, b] < _least_features(method):
        raise CoassignError(
            f"Method {method.name!r}: {matrix.samples[a]!r} and {matrix.samples[b]!r} "
            f"have values for {shared[a, b]:.0f} of the same features, too few for the "
            f"{method.distance} distance. Impute, or use input.exclude_samples."
        )


def _least_features(method: Method) -> int:
    return {"pearson": 3, "spearman": 3, "cosine": 2}.get(method.distance, 1)


def _check_directions(matrix: Matrix, method: Method) -> None:
    if method.distance not in ("pearson", "spearman", "cosine", "braycurtis"):
        return
    lowest, highest = np.nanmin(matrix.values, axis=1), np.nanmax(matrix.values, axis=1)
    flat = (lowest == highest) & ((lowest == 0) | (method.distance in ("pearson", "spearman")))
    if flat.any():
        raise CoassignError(
            f"Method {method.name!r}: the {method.distance} distance is undefined for "
            f"{some(matrix.samples[i] for i in np.flatnonzero(flat))}, whose values are all the "
            "same. Use input.exclude_samples, or another distance."
        )
