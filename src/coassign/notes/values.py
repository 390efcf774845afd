"""Notes and warnings on the features, the values and their preprocessing."""

from collections.abc import Sequence

from coassign.errors import called, count, some
from coassign.notes.record import note, worded

warning = worded("input")


def _if_no_sample() -> str:
    return f"If it is no sample, delete it or name it in {called('input.exclude_samples')}."


@note
def feature_sheet(named: int, features: int, columns: Sequence[str], has_symbols: bool) -> str:
    hint = (
        ""
        if has_symbols
        else f" If it has symbols too, name their column in {called('features.symbol')}."
    )
    return (
        f"{called('features.sheet')} names {named:,} of {count(features, 'feature')}, by its "
        f"{'columns' if len(columns) > 1 else 'column'} {some(columns)}.{hint}"
    )


@note
def feature_list(setting: str, title: str, found: int, names: int, unmatched: Sequence[str]) -> str:
    rest = f" Of its {count(names, 'name')}, {some(unmatched)} matched nothing." * bool(unmatched)
    return f"In {setting}, {title} matches {count(found, 'feature')}.{rest}"


@note
def numbered_features(names: Sequence[str]) -> str:
    return f"Numbered {count(len(names), 'feature')} that share another's name: {some(names)}."


@note
def unscored_features(cause: str) -> str:
    return f"Only the clustered features are scored. For the others, {cause}"


@note
def most_variable_scored(most: int, features: int) -> str:
    return (
        f"To bound memory, markers are sought among the {most:,} most variable of "
        f"{count(features, 'feature')}."
    )


@warning
def code_for_missing(code: float, cells: int, low: float, high: float) -> str:
    return (
        f"{code:g} may be a code for missing: it is in {count(cells, 'cell')}, and the other "
        f"values lie from {low:.6g} to {high:.6g}. If it is a code, set {called('input.missing')} "
        f"to {code:g}."
    )


@warning
def distances_for_features() -> str:
    return (
        "The matrix is square and symmetric, so it looks like distances or correlations, but "
        "its values were taken as features. Give the features that they were computed from."
    )


@warning
def summary_for_sample(sample: str, summary: str) -> str:
    return (
        f"The sample {sample!r} is the {summary} of other samples. {_if_no_sample()} If it is one, "
        "list it in a sample sheet."
    )


@warning
def sample_on_another_scale(sample: str, size: float, usual: float) -> str:
    return (
        f"The sample {sample!r} is on another scale: its values average {size:.3g} in size, not "
        f"{usual:.3g}. {_if_no_sample()}"
    )


@warning
def samples_on_another_scale(samples: Sequence[str]) -> str:
    return (
        f"The samples {some(samples, 10)} are on another scale. If they are no samples, delete "
        f"them or name them in {called('input.exclude_samples')}."
    )


@warning
def may_be_intensities(floor: float) -> str:
    return (
        f"The values were taken for counts, but hardly any is under {floor:,.0f}, so they may "
        "be array intensities. If so, set preprocess to linear_expression."
    )


@warning
def may_be_counts(least: float, most: float) -> str:
    return (
        f"The samples' totals range from {least:,.0f} to {most:,.0f}, and no step corrects for "
        "that. If the values are estimated counts, as from Salmon, set preprocess to rnaseq_counts."
    )


@warning
def may_be_on_and_off(share: float) -> str:
    return (
        f"About {share:.0%} of the features are measured in a few samples and missing in most. If "
        "a gap means too low to detect, as for proteins, set preprocess to proteomics."
    )


@warning
def skipped_logarithm(evidence: str) -> str:
    return f"Skipped the logarithm of the preset proteomics: {evidence}."


@warning
def logged_twice(step: str, evidence: str) -> str:
    return f"The step {step} may have logged the data twice: {evidence}."


@warning
def not_logged(evidence: str, preset: str | None) -> str:
    return (
        f"No step takes a logarithm, though {evidence}. The largest features will "
        f"decide the clusters; the preset {preset} would suit these values."
    )


@warning
def library_size_left_in() -> str:
    return (
        "The values are logged counts, and no step corrects them for library size, which may "
        "then decide the clusters. With preprocess: auto, they are corrected."
    )


@warning
def flat_samples(samples: Sequence[str]) -> str:
    return (
        f"Kept {count(len(samples), 'sample')} with one value throughout: {some(samples)}. "
        f"Correlations with such a sample are undefined; see {called('input.exclude_samples')}."
    )


@warning
def lost_kind(features: Sequence[str]) -> str:
    return (
        f"The filters kept none of the {len(features):,} features from {features[0]!r} to "
        f"{features[-1]!r}, which vary far less than the others. If they are another "
        "kind of measurement, give each kind its own file in input.views."
    )


@warning
def constant_features(features: Sequence[str]) -> str:
    return (
        f"Kept {count(len(features), 'constant feature')}, which cannot tell samples apart: "
        f"{some(features)}."
    )


@warning
def dominant_feature(feature: str, share: float) -> str:
    return (
        f"The feature {feature!r} has {share:.0%} of all variance, so it decides the clusters. "
        "If the features' units differ, add scale."
    )


@warning
def copies(groups: Sequence[Sequence[str]]) -> str:
    listed = some(" = ".join(names[:5]) for names in groups)
    return f"Some samples have the same values, and so always agree: {listed}."


@warning
def gaps_remain() -> str:
    return (
        "With values missing, each distance uses the features that both samples have, and the "
        "verdict only those that all have. The indices' null models, and the indices that need "
        "centroids, are undefined."
    )


@warning
def sample_called_na() -> str:
    return "A sample is called NA, which R and pandas read as missing unless told not to."
