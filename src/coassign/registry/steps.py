"""Preprocessing steps."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias

from coassign.registry.entries import REQUIRED, Entry, Option, by_name

Step: TypeAlias = dict[str, dict[str, Any]]

MOST_WITH_STRAY_ZEROS = 500
"""Among more features, one feature's zeros are lost in the rest, unless they move all shares."""


@dataclass(frozen=True, kw_only=True)
class StepEntry(Entry):
    """A step that learns nothing is one function: `(matrix, **options) -> (matrix, sentence)`.

    One that learns from the training samples is two: `fit(matrix, known, **options) -> (state,
    sentence)`, and `function(matrix, state, **options) -> matrix`, which applies the state.
    """

    fit: str = ""
    role: Literal["filter", "normalise", "adjust", "choose", "impute", "rescale"] = "normalise"
    """It decides where `adjust` and the feature lists go, and what the unchosen features get."""
    takes_sparse: bool = False
    takes_counts: bool = False
    logs: bool = False

    def load_fit(self) -> Callable[..., Any]:
        """Import the function that `fit` names."""
        return replace(self, function=self.fit).load()


_EACH = Option("each", Literal["feature", "sample"], "feature", "What is treated separately.")
_TMM = "Robinson & Oshlack 2010"
_TMM_MEANING = "Correct library sizes for composition, by the trimmed mean of log ratios."

STEPS = by_name(
    StepEntry(
        "filter_counts",
        "preprocess.filters:keep_features",
        "Drop features with low counts in nearly all samples.",
        fit="preprocess.filters:fit_filter_counts",
        role="filter",
        takes_sparse=True,
        takes_counts=True,
        options=(
            Option("min_count", float, 10.0, "The count that a sample must reach.", above=0),
            Option("min_samples", int, 3, "How many samples must reach it.", at_least=1),
        ),
    ),
    StepEntry(
        "filter_missing",
        "preprocess.filters:keep_features",
        "Drop features that are missing in too many samples.",
        fit="preprocess.filters:fit_filter_missing",
        role="filter",
        takes_sparse=True,
        options=(
            Option("max_share", float, 0.5, "The largest share missing.", at_least=0, at_most=1),
            Option(
                "min_samples",
                int | None,
                None,
                "A feature with so many values stays, whatever its share. A small study needs "
                "only a third of its samples, and at least 2.",
                at_least=1,
            ),
        ),
    ),
    StepEntry(
        "filter_prevalence",
        "preprocess.filters:keep_features",
        "Drop features that are 0 in nearly all samples.",
        fit="preprocess.compositions:fit_filter_prevalence",
        role="filter",
        takes_sparse=True,
        options=(
            Option(
                "min_share",
                float,
                0.1,
                "The share of samples that must be above 0. At least 2 must be.",
                at_least=0,
                at_most=1,
            ),
        ),
    ),
    StepEntry(
        "zeros_to_missing",
        "preprocess.transforms:zeros_to_missing",
        "Read 0 as not measured, as mass spectrometry software means it.",
    ),
    StepEntry(
        "unlog_counts",
        "preprocess.transforms:unlog_counts",
        "Turn log(count + 1) back into counts, so that library sizes can be corrected.",
        takes_sparse=True,
        options=(Option("base", Literal["e", 2, 10], 2, "The base of the logarithm."),),
    ),
    StepEntry(
        "cpm",
        "preprocess.library_size:cpm",
        "Divide counts by their sample's library size: counts per million, without a logarithm.",
        fit="preprocess.library_size:fit_cpm",
        takes_sparse=True,
        takes_counts=True,
        source=_TMM,
        options=(
            Option("per", float, 1e6, "The library size that all are scaled to.", above=0),
            Option("tmm", bool, False, _TMM_MEANING),
        ),
    ),
    StepEntry(
        "log_cpm",
        "preprocess.library_size:log_cpm",
        "Take log2 counts per million, with a prior count in proportion to the library size.",
        fit="preprocess.library_size:fit_log_cpm",
        takes_counts=True,
        logs=True,
        source=_TMM,
        options=(
            Option("prior", float, 2.0, "The count added in a library of mean size.", above=0),
            Option("tmm", bool, True, _TMM_MEANING),
        ),
    ),
    StepEntry(
        "clr",
        "preprocess.compositions:clr",
        "Take centred log-ratios of each sample's shares, from counts, shares or percentages.",
        fit="preprocess.compositions:fit_clr",
        logs=True,
        source="Aitchison 1982",
        options=(
            Option(
                "offset",
                float | None,
                None,
                "The share added to every value. By default none if no value is 0, and else the "
                "median of the samples' smallest shares.",
                at_least=0,
                at_most=1,
            ),
        ),
    ),
    StepEntry(
        "normalize_median",
        "preprocess.normalize:normalize_median",
        "Shift each sample to the same median. For logged values.",
        fit="preprocess.normalize:fit_normalize_median",
    ),
    StepEntry(
        "normalize_quantile",
        "preprocess.normalize:normalize_quantile",
        "Give each sample the same distribution, the mean of all samples' quantiles.",
        fit="preprocess.normalize:fit_normalize_quantile",
        source="Bolstad et al. 2003",
    ),
    StepEntry(
        "m_values",
        "preprocess.transforms:m_values",
        "Turn methylation beta values into M values, log2(beta / (1 - beta)).",
        logs=True,
        source="Du et al. 2010",
        options=(
            Option("margin", float, 0.001, "Keeps betas off 0 and 1.", above=0, at_most=0.25),
        ),
    ),
    StepEntry(
        "impute_low",
        "preprocess.impute:impute_low",
        "Fill gaps with the detection limit, or with the feature's lowest value if it drops out no "
        "more often than others of its abundance.",
        fit="preprocess.impute:fit_impute_low",
        role="impute",
    ),
    StepEntry(
        "impute_neighbors",
        "preprocess.impute:impute_neighbors",
        "Fill each gap from the most similar features in the same sample, as z-scores.",
        fit="preprocess.impute:fit_impute_neighbors",
        role="impute",
        source="Troyanskaya et al. 2001",
        options=(Option("n", int, 10, "How many features to average.", at_least=1),),
    ),
    StepEntry(
        "fill_stray_zeros",
        "verdict.zeros:fill_stray_zeros",
        "After a logarithm, raise the zeros that other features' zeros do not predict, if they "
        "outweigh the rest. It is added where a later step would hide them from the verdict.",
        fit="verdict.zeros:fit_fill_stray_zeros",
        role="impute",
    ),
    StepEntry(
        "clip",
        "preprocess.transforms:clip",
        "Move values outside a range to its nearest end.",
        options=(
            Option("min", float | None, None, "The lowest value kept."),
            Option("max", float | None, None, "The highest value kept."),
        ),
    ),
    StepEntry(
        "adjust",
        "preprocess.adjust:adjust",
        "Remove the effects of the columns in the setting `adjust`. List it only to choose its "
        "place.",
        fit="preprocess.adjust:fit_adjust",
        role="adjust",
        source="Ritchie et al. 2015",
    ),
    StepEntry(
        "combat",
        "preprocess.combat:combat",
        "ComBat: remove each batch's shift and scale, as empirical Bayes estimates them.",
        fit="preprocess.combat:fit_combat",
        role="adjust",
        source="Johnson, Li & Rabinovic 2007",
        options=(Option("batch", str, REQUIRED, "The sheet's column of batches."),),
    ),
    StepEntry(
        "drop_listed",
        "preprocess.filters:keep_features",
        "Drop what `features.drop` names. List it only to choose its place.",
        fit="preprocess.filters:fit_drop_listed",
        role="filter",
        takes_sparse=True,
    ),
    StepEntry(
        "keep_listed",
        "preprocess.filters:keep_features",
        "Keep what `features.keep` names. List it only to choose its place.",
        fit="preprocess.filters:fit_keep_listed",
        role="choose",
        takes_sparse=True,
    ),
    StepEntry(
        "top_features",
        "preprocess.filters:keep_features",
        "Keep the features with the highest spread, in that order.",
        fit="preprocess.filters:fit_top_features",
        role="choose",
        takes_sparse=True,
        options=(
            Option("n", int, REQUIRED, "How many to keep.", at_least=1),
            Option(
                "by",
                Literal["variance", "mad"],
                "variance",
                "The measure of spread; mad is the median absolute deviation.",
            ),
        ),
    ),
    StepEntry(
        "log",
        "preprocess.transforms:log",
        "Take the logarithm of (value + offset), which must be positive.",
        takes_sparse=True,
        logs=True,
        options=(
            Option("base", Literal["e", 2, 10], 2, "The base."),
            Option("offset", float, 0.0, "Added first; 1 is usual for counts."),
        ),
    ),
    StepEntry(
        "center",
        "preprocess.normalize:center",
        "Subtract the mean or the median.",
        fit="preprocess.normalize:fit_center",
        role="rescale",
        options=(_EACH, Option("by", Literal["mean", "median"], "mean", "What is subtracted.")),
    ),
    StepEntry(
        "scale",
        "preprocess.normalize:scale",
        "Divide by the standard deviation (n - 1), without centring. Drops constant features.",
        fit="preprocess.normalize:fit_scale",
        role="rescale",
        options=(_EACH,),
    ),
    StepEntry(
        "pca",
        "preprocess.transforms:pca",
        "Replace the features by the scores on their first principal components.",
        fit="preprocess.transforms:fit_pca",
        role="rescale",
        options=(Option("n", int, REQUIRED, "How many components to keep.", at_least=1),),
    ),
)


def role(step: Step) -> str:
    """To centre or scale each sample is to normalise."""
    [(name, options)] = step.items()
    return "normalise" if options.get("each") == "sample" else STEPS[name].role


def with_defaults(name: str, /, **options: Any) -> Step:
    """Write a step with all its options."""
    defaults = {option.name: option.default for option in STEPS[name].options}
    return {name: defaults | options}
