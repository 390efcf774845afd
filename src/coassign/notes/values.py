"""Notes and warnings on the features, the values and their preprocessing."""

from collections.abc import Sequence

from coassign.notes.record import Facts, Names, Note, Wording, note


class _Warning(Wording[*Facts]):
    def __init__(self, template: str, name: str = "") -> None:
        super().__init__(template, "input", name)


numbered_features = Wording[Names]("Numbered {0:feature} that share another's name: {0}.")
unscored_features = Wording[str]("Only the clustered features are scored. For the others, {0}")
skipped_logarithm = Wording[str]("Skipped the logarithm of the preset proteomics: {0}.")
most_variable_scored = Wording[int, int](
    "To bound memory, markers are sought among the {0:,} most variable of {1:feature}."
)

# Values that may be no measurements.
code_for_missing = _Warning[float, int, float, float](
    "{0:g} may be a code for missing: it is in {1:cell}, and the other values lie from {2:.6g} to "
    "{3:.6g}. If it is a code, set input.missing to {0:g}."
)
distances_for_features = _Warning[()](
    "The matrix is square and symmetric, so it looks like distances or correlations, but its "
    "values were taken as features. Give the features that they were computed from, or set each "
    "method's distance to precomputed.",
    name="like_distances",
)
summary_for_sample = _Warning[str, str](
    "The sample {0!r} is the {1} of other samples. If it is no sample, delete it or name it in "
    "input.exclude_samples. If it is one, list it in a sample sheet.",
    name="summary_for_sample",
)
on_another_scale = _Warning[Names, float, float](
    "The values of {0:10} are on another scale: they average {1:.3g} in size, not {2:.3g}. Check "
    "that all samples were logged and scaled alike. Name any that is no sample in "
    "input.exclude_samples."
)
two_depths = _Warning[Names, float, float](
    "The libraries differ greatly in depth. The size of {0:sample} is at most {1:,.0f} ({0}), and "
    "that of the others at least {2:,.0f}. Normalising does not make up for so few reads, so the "
    "clusters may follow the depth."
)

# Steps that may not suit the values.
may_be_intensities = _Warning[float](
    "The values were taken for counts, but hardly any is under {0:,.0f}, so they may be array "
    "intensities. If so, set preprocess to linear_expression."
)
may_be_counts = _Warning[float, float](
    "The samples' totals range from {0:,.0f} to {1:,.0f}, and no step corrects for that. If the "
    "values are estimated counts, as from Salmon, set preprocess to rnaseq_counts."
)
may_be_on_and_off = _Warning[float](
    "About {0:.0%} of the features are measured in a few samples and missing in most. If a gap "
    "means too low to detect, as for proteins, set preprocess to proteomics."
)
logged_twice = _Warning[str, str]("The step {0} may have logged the data twice: {1}.")
not_logged = _Warning[str, str | None](
    "No step takes a logarithm, though {0}. The largest features will decide the clusters; the "
    "preset {1} would suit these values."
)
library_size_left_in = _Warning[()](
    "The values are logged counts, and no step corrects them for library size, which may then "
    "decide the clusters. With preprocess: auto, they are corrected."
)

# What the steps left.
flat_samples = _Warning[Names](
    "Kept {0:sample} with one value throughout: {0}. Correlations with such a sample are "
    "undefined; see input.exclude_samples."
)
lost_kind = _Warning[int, str, str](
    "The filters kept none of the {0:,} features from {1!r} to {2!r}, which vary far less than the "
    "others. If they are another kind of measurement, give each kind its own file in input.views."
)
constant_features = _Warning[Names](
    "Kept {0:constant feature}, which cannot tell samples apart: {0}.", name="constant_features"
)
dominant_feature = _Warning[str, float](
    "The feature {0!r} has {1:.0%} of all variance, so it decides the clusters. If the features' "
    "units differ, add scale.",
    name="dominant_feature",
)
copies = _Warning[Names](
    "Some samples have the same values, and so always agree: {0}.", name="copies"
)
gaps_remain = _Warning[()](
    "With values missing, each distance uses the features that both samples have, and the "
    "verdict only those that all have. The indices' null models, and the indices that need "
    "centroids, are undefined."
)
sample_called_na = _Warning[()](
    "A sample is called NA, which R and pandas read as missing unless told not to."
)


def feature_sheet(named: int, features: int, columns: Sequence[str], has_symbols: bool) -> Note:
    words = "features.sheet names {0:,} of {1:feature}, by its {2} {3}."
    hint = "" if has_symbols else " If it has symbols too, name their column in features.symbol."
    return note(words + hint, named, features, "columns" if columns[1:] else "column", columns)


def sex_chromosomes(setting: str, found: int, unplaced: int) -> Note:
    words = "In {0}, sex matches the {1:feature} on chromosomes X and Y."
    rest = " The chromosome of {2:feature} is unknown." * bool(unplaced)
    return note(words + rest, setting, found, unplaced, warning="input" if unplaced else None)


def feature_list(setting: str, title: str, found: int, names: int, unmatched: Names) -> Note:
    rest = " Of its {3:name}, {4} matched nothing." * bool(unmatched)
    return note("In {0}, {1} matches {2:feature}." + rest, setting, title, found, names, unmatched)
