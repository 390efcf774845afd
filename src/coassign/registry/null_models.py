"""Null models. A function takes the data and returns `draw(rng) -> samples x features`.

Where it is told that `any_axes` will do, it may draw fewer columns with the same distances.
"""

from coassign.registry.entries import NullModel, by_name

NULL_MODELS = by_name(
    NullModel(
        "ellipsoidal",
        "validation.null_models:ellipsoidal",
        "One Gaussian cloud with exactly the data's means, variances and correlations.",
        caution="Skew, outliers or a gradient can beat it without any clusters.",
        source="Langsrud 2005",
    ),
    NullModel(
        "uniform",
        "validation.null_models:uniform",
        "Each variable drawn on its own, evenly over its observed range.",
        caution="It has no correlation and spreads wider than most data, so it is a weak rival.",
        source="Tibshirani, Walther & Hastie 2001",
    ),
    NullModel(
        "unimodal",
        "validation.null_models:unimodal",
        "Each variable drawn on its own, from a Gaussian with its observed mean and variance.",
        caution="It has no correlation, so correlated variables alone can beat it.",
    ),
    NullModel(
        "uniform_pca",
        "validation.null_models:uniform_pca",
        "Drawn evenly from the box that holds the data along its principal components.",
        caution="It spreads wider than most data, which flatters indices that have a scale.",
        source="Tibshirani, Walther & Hastie 2001",
    ),
)

FIRST_LOOK = 24
"""After so many data sets, resampling stops at each k whose comparison is settled."""
