"""Everything that decides a run's labels, as plain values that a job can read without pydantic."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache
from typing import Any

STAND_IN = "stand_in"
"""The algorithm that resamples a partition from elsewhere, whose own is not known."""
PRECOMPUTED = "precomputed"
"""The distance of a matrix that holds the distances themselves."""


@dataclass(frozen=True)
class Clusterer:
    """How one data set is clustered. It has no name, so renaming a method changes no label."""

    algorithm: str
    ks: list[int]
    distance: str = "euclidean"
    options: Mapping[str, Any] = field(default_factory=dict)
    seed: int = 1
    complete_features: bool = False
    """It sees only the features that have no missing value, as the verdict's test does."""
    code: Any = None
    """For a clusterer of the user's, its `own_code.Code`, or a Python caller's object."""
    takes_no_k: bool = False
    """The user's clusterer has no parameter for the number of clusters."""

    @property
    def finds_its_own_k(self) -> bool:
        """Then its one k is only a placeholder, until the fit to all samples is known."""
        has_resolution = self.code is None and self.options.get("resolution") is not None
        return self.takes_no_k or has_resolution


@dataclass(frozen=True)
class Resampler:
    """How each run's data is made."""

    scheme: str = "subsample"
    sample_fraction: float = 0.8
    feature_fraction: float = 1.0
    noise_sd: float = 0.5
    count_predicted: bool = False
    seed: int = 1

    @property
    def keeps_values(self) -> bool:
        """Whether runs differ in their samples alone."""
        return self.feature_fraction == 1 and self.scheme not in ("noise", "residuals")

    def drawn(self, total: int) -> int:
        """How many of so many samples or units a run holds; a bootstrap, on average."""
        share = {"subsample": self.sample_fraction, "split": 0.5, "bootstrap": 0.632}
        return share_of(total, share.get(self.scheme, 1))


@cache
def share_of(total: int, fraction: float) -> int:
    """floor(fraction x total) as on paper: in binary, 0.29 x 100 falls just short of 29."""
    return int(Fraction(str(fraction)) * total)
