"""The warnings that go with a verdict."""

from collections.abc import Mapping, Sequence

from coassign.errors import first_few
from coassign.notes.record import Names, Note, Wording, note

_MOST_LISTED = 4
NOT_THE_CLUSTERS = " The answer's clusters do not follow it."
LINKS = {
    "explains": "The clusters follow {0} (a link of {1:.2f}, where 1 is complete).",
    "partly": "The clusters partly follow {0} (a link of {1:.2f}, where 1 is complete; "
    "p = {2:.2g}).",
    "confounded": "The clusters follow {0} (a link of {1:.2f}, where 1 is complete), but so does "
    "{3}. These data cannot tell the technical cause from the biological one.",
}

borderline = Wording[float, float, float](
    "p = {0:.2g} ± {1:.2g} is so close to the level {2} that chance in the test itself could "
    "change the answer. More null data sets (verdict.datasets) would settle it.",
    "borderline",
)
k_not_allowed = Wording[int](
    "The setting k does not allow the {0} clusters that fit best.", "k_at_limit"
)
k_at_most = Wording[int](
    "{0} is the largest k that is tried, so there may be more clusters.", "k_at_limit"
)
only_outliers = Wording[int | str](
    "Cluster {0!r} holds only outliers, so it is no real cluster.", "outliers"
)
outliers = Wording[Names, str](
    "Far from every cluster: {0:10}. Check these {1}s' quality.", "outliers"
)
replicates = Wording[Names, str](
    "{0:{1}} nearly repeat others: {0}. The test takes {1}s as independent, so if these are "
    "repeats of one donor or culture, name its column in input.unit.",
    "replicates",
)
stable_but_unseparated = Wording[()](
    "The best candidate is stable under resampling but not separated. A gradient is cut in the "
    "same place every time, so its stability is no evidence of clusters.",
    "disagreement",
)
filled_gaps = Wording[float](
    "Missing values that were filled in make {0:.0%} of the difference between the clusters, and "
    "the measured values alone do not give them. Batches that each lack other features look like "
    "this, and so do features that are truly absent from one group.",
    "technical",
)
technical_gradient = Wording[str, float](
    "The gradient follows {0} (its two ends have a link of {1:.2f}, where 1 is complete).",
    "technical",
)
thin_pairs = Wording[int, int](
    "For {0:pair}, C rests on fewer than {1} runs. Raise resampling.runs.", "low_eligibility"
)
few_runs_of_advice = Wording[()](
    "C rests on the few runs that judged the partitions, so it is rough. For the full number, name "
    "this partition in verdict.use.",
    "low_eligibility",
)


def could_explain(causes: Sequence[str], subject: str = "They follow") -> str:
    """Continue the answer's sentence with its technical causes, if it has any."""
    if not causes:
        return ""
    return f" {subject} {' and '.join(causes)}, which could explain this without any biology."


def technical(
    relation: str, column: str, effect: float, p_value: float, twins: str | None, is_weak: bool
) -> Note:
    advice = " The link is weak overall: see whether one small cluster holds it." * is_weak
    return note(LINKS[relation] + advice, column, effect, p_value, twins, warning="technical")


def lone_origins(origins: Mapping[int | str, object]) -> Note:
    listed = first_few([f"{c!r} from {origin}" for c, origin in origins.items()], _MOST_LISTED, ";")
    return note("Some clusters have nearly one origin: {0}.", listed, warning="technical")


def touching(pairs: Sequence[tuple[int, int]], noun: str) -> Note:
    return note(
        "Some clusters overlap, and were not shown to be apart: {0}. The grouping stands, but "
        "{1}s near these borders could belong to either side.",
        first_few([f"{one} and {other}" for one, other in pairs], _MOST_LISTED, ";"),
        noun,
        warning="touching",
    )


def unstable(clusters: Sequence[int | str], noun: str) -> Note:
    text = "{0} {1:30} did not come back reliably when the {2}s were redrawn."
    return note(text, "Clusters" if clusters[1:] else "Cluster", clusters, noun, warning="unstable")


def disagreement(k: int, others: Mapping[str, float]) -> Note:
    return note(
        "At k = {0}, methods that seek another kind of cluster find different ones (adjusted "
        "Rand: {1}). The structure may be weak, or the preprocessing poor.",
        k,
        ", ".join(f"{method} {value:.2f}" for method, value in others.items()),
        warning="disagreement",
    )


def discrete(features: Names, values_as_read: Sequence[float], nouns: tuple[str, str]) -> Note:
    words = (
        "Many {2}s share one value in {0:{3}} that weigh on the result: {0}. The tests "
        "smoothed these steps, but the clusters' borders may still follow them."
    )
    advice = " If such a value ({1}) means not detected, consider naming it in input.missing."
    shown = ", ".join(f"{value:g}" for value in values_as_read)
    return note(words + advice * bool(shown), features, shown, *nouns, warning="discrete")


def failed_fits(failed: Mapping[str, int]) -> Note:
    listed = ", ".join(f"{times:,} of {method}" for method, times in failed.items())
    return note("Some fits failed, and count for nothing: {0}.", listed, warning="failed_fits")
