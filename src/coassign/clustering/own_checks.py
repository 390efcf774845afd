"""Load the user's clusterers and indices before any clustering, and refuse the unusable."""

from inspect import signature
from typing import Any

from coassign.clustering.own_clusterer import OwnClusterer
from coassign.errors import CoassignError
from coassign.notes.record import Note, Wording
from coassign.registry.own_code import LOWER, is_own, load, located, refuse_namesakes
from coassign.settings.models import Settings
from coassign.settings.procedure import Clusterer

_HIGHER = Wording[str](
    "Higher values of the index {0} count as better. If lower ones are, add :lower to its name."
)


def about_own_indices(settings: Settings) -> list[Note]:
    """Say which direction was assumed, since the p-values depend on it."""
    return [_HIGHER(name) for name in settings.own_indices if not name.endswith(LOWER)]


def check_own_code(settings: Settings) -> list[str]:
    """Give the names of the user's methods that find the number of clusters themselves."""
    indices = {name: name.removesuffix(LOWER) for name in settings.own_indices.values()}
    refuse_namesakes([*indices.values(), *(method.algorithm for method in settings.methods)])
    for name, reference in indices.items():
        check_index(name, load(located(reference)))
    own = {
        method.name: Clusterer(
            method.algorithm, [], method.distance, method.options, code=located(method.algorithm)
        )
        for method in settings.methods
        if is_own(method.algorithm)
    }
    return [name for name, each in own.items() if OwnClusterer(each).finds_its_own_k]


def check_index(name: str, function: Any) -> None:
    """Refuse what cannot be called as an index is."""
    try:
        signature(function).bind("X", "labels")
    except TypeError as error:
        raise CoassignError(
            f"{name} cannot be used as an index: {error}. It must be a function (X, labels)."
        ) from None
