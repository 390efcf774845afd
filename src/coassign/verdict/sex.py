"""Whether clusters differ by little but their sex genes."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

import numpy as np

from coassign.arrays import Bools, Floats, Ints, Matrix
from coassign.inputs.feature_names import listed_name, with_symbol
from coassign.inputs.features import FeatureIndex, FeatureInfo

DRIVES_FROM = 1 / 3
_NAMED = 3


def sex_genes(features: Sequence[str], info: FeatureInfo, views: Sequence[str]) -> dict[str, str]:
    """Find the features on the list `sex`, and give each as a reader would know it."""
    symbols = {each: {"symbol": listed_name(each, info, views)} for each in features}
    found = FeatureIndex(features, symbols).built_in("sex")
    return {feature: with_symbol(feature, info) for feature in sorted(found)}


def about_sex(
    matrix: Matrix, levels: Sequence[Ints], listed: Mapping[str, str], drops_others: bool
) -> Iterator[tuple[str, str]]:
    """Warn at the first level where the `listed` sex genes make much of a pair's difference."""
    complete = np.flatnonzero(~np.isnan(matrix.values).any(axis=0))
    is_sex = np.array([matrix.features[j] in listed for j in complete], bool)
    for labels in levels if is_sex.any() else ():
        pairs = sorted(sex_shares(matrix.values[:, complete], labels, is_sex), key=lambda p: -p[0])
        if not pairs or pairs[0][0] < DRIVES_FROM:
            continue
        share, (one, other), parts = pairs[0]
        strongest = complete[is_sex][np.argsort(-parts[is_sex], kind="stable")[:_NAMED]]
        names = ", ".join(listed[matrix.features[j]] for j in strongest)
        cure = (
            "add sex to the list features.drop." if drops_others else "set features: {drop: [sex]}"
        )
        yield (
            "sex",
            f"At k = {labels.max()}, clusters {one} and {other} may be the sexes: sex genes, such "
            f"as {names}, make {share:.0%} of their difference. To cluster without them, {cure}",
        )
        return


def sex_shares(
    values: Floats, labels: Ints, is_sex: Bools
) -> Iterator[tuple[float, tuple[int, int], Floats]]:
    """For each pair: the sex genes' share of the squared distance, and each feature's part in it.

    The centres' own noise is taken off, or thousands of idle genes would outweigh a few real ones.
    """
    members = {c: values[labels == c] for c in range(1, labels.max() + 1)}
    centres = {
        cluster: (own.mean(axis=0), own.var(axis=0, ddof=1) / len(own))
        for cluster, own in members.items()
        if len(own) > 1
    }
    for (one, (mean, noise)), (other, (its_mean, its_noise)) in combinations(centres.items(), 2):
        parts = (mean - its_mean) ** 2 - noise - its_noise
        if (own := parts[is_sex].sum()) > 0:
            yield own / (own + max(0, parts[~is_sex].sum())), (one, other), parts
