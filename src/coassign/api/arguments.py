"""Turn a caller's arguments into the settings that a config would give."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from threadpoolctl import ThreadpoolController

from coassign.errors import CoassignError, count
from coassign.registry.own_code import checked_reference, located
from coassign.settings.sections import MOST_COMPARED
from coassign.study.given import one_each

if TYPE_CHECKING:
    from anndata import AnnData
    from pandas import DataFrame, Index

    from coassign.arrays import Ints

Data: TypeAlias = "ArrayLike | DataFrame | AnnData"
"""Samples x features."""

_SETTING = re.compile(r"Setting (?:\w+\.|methods\[1\]\.?)?|Config: |resampling\.")


def plain(given: Any) -> Any:
    """Give what YAML could hold, which leaves out ranges and NumPy's numbers."""
    if isinstance(given, Mapping):
        return {key: plain(value) for key, value in given.items()}
    if isinstance(given, list | tuple | range | set):
        return [plain(item) for item in given]
    return given.tolist() if isinstance(given, np.ndarray | np.generic) else given


@contextmanager
def as_arguments() -> Iterator[None]:
    """Have an error name the argument, and not its place in a config."""
    try:
        yield
    except CoassignError as error:
        raise CoassignError(_SETTING.sub("", str(error)).removeprefix(": ")) from None


def seed_of(random_state: Any) -> int:
    """Take a seed as scikit-learn does: a number, a generator, or None for a new one."""
    if isinstance(random_state, Integral):
        return int(random_state)
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31 - 1))
    return int(np.random.default_rng(random_state).integers(2**31))


def name_of(own: Any) -> str:
    """Name a caller's function, class or estimator as a config would."""
    own = own.func if isinstance(own, partial) else own
    named = own if hasattr(own, "__name__") else type(own)
    module = getattr(named, "__module__", None) or "own"
    module = re.sub(r"\._.*", "", module)
    return re.sub(r"[^\w.:]", "", f"{module}:{named.__name__}")


def code_of(own: Any) -> Any:
    """Give what `own_code.load` takes. A worker may have another working directory."""
    if not isinstance(own, str):
        return own
    try:
        source, _, name = checked_reference(own).rpartition(":")
    except ValueError as error:
        raise CoassignError(str(error)) from None
    return located(
        f"{Path(source).expanduser().absolute()}:{name}" if source.endswith(".py") else own
    )


def numbered(labels: Any, X: Any, samples: int) -> "tuple[Ints, Index]":
    """Number a caller's labels from 1, and give their names. Negative and missing ones get -1."""
    import pandas as pd

    written = one_each("labels", labels, X, samples)
    # Categories in `obs` are text, as in "-1".
    assigned = [None if re.fullmatch(r"-[\d.]+", str(each)) else each for each in written]
    codes, names = pd.factorize(pd.Series(assigned, dtype=object), sort=True)
    if not 2 <= len(names) <= MOST_COMPARED:
        raise CoassignError(
            f"labels holds {count(len(names), 'cluster')}. Accepted: 2 to {MOST_COMPARED}."
        )
    return np.where(codes < 0, -1, codes + 1), names


@contextmanager
def one_thread() -> Iterator[None]:
    """With several threads, BLAS rounds differently, and that could reach a label."""
    # The limit reaches only libraries that are loaded, and SciPy brings a BLAS of its own.
    import scipy.linalg  # noqa: F401

    with ThreadpoolController().limit(limits=1):
        yield
