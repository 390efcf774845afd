"""The part of a paper's Methods on what was read, and what was done to it, in plain words."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from coassign.errors import count
from coassign.registry.steps import STEPS
from coassign.report.outcome import Outcome
from coassign.report.wording import listed

_DONE = {
    "filter_counts": "removing features with low counts in nearly all {noun}s",
    "filter_missing": "removing any feature missing in over {max_share:.0%} of the {noun}s",
    "filter_prevalence": "removing features found in under {min_share:.0%} of the {noun}s",
    "zeros_to_missing": "taking zeros as missing",
    "unlog_counts": "turning logged counts back into counts",
    "cpm": "scaling each library to {per:,.0f} counts",
    "log_cpm": "taking log2 counts per million",
    "clr": "taking centred log-ratios",
    "normalize_median": "shifting each {noun} to the same median",
    "normalize_quantile": "quantile normalisation",
    "m_values": "turning beta values into M values",
    "impute_low": "filling missing values with low ones",
    "impute_neighbors": "filling missing values from the {n} most similar features",
    "fill_stray_zeros": "raising zeros that no other feature predicts towards their usual value",
    "clip": "limiting the values to {limits}",
    "adjust": "removing the effect of {adjusted} by linear regression",
    "combat": "removing the effect of {batch} with ComBat",
    "drop_listed": "removing the features that the analyst listed",
    "keep_listed": "keeping the features that the analyst listed",
    "top_features": "keeping the {n:,} features with the highest {spread}",
    "log": "taking {logarithm}",
    "center": "centring each {whose} on its {by}",
    "scale": "scaling each {whose} to a standard deviation of 1",
    "pca": "reducing to the first {n} principal components",
}
"""Each step, with its options and what `_in_words` makes of them."""


def data_sentences(
    outcome: Outcome, spec: Mapping[str, Any], cite: Callable[[str], str]
) -> Iterator[str]:
    annotation, done = outcome.annotation, outcome.annotation.preprocessing
    # The file's columns are samples or cells, even where its features are clustered.
    noun = outcome.noun if annotation.of_samples is None else outcome.measured
    if annotation.excluded:
        yield f"The analyst excluded {count(annotation.excluded, noun)} beforehand."
    if subset := annotation.subset:
        yield f"Only {noun}s for which {' and '.join(subset.rules)} were analysed."
    dropped: Counter[str] = Counter()
    for note in annotation.notes:
        dropped[note.name] += note.dropped
    read = count(annotation.features_read, "feature")
    if reasons := [f"{number:,} as {what}" for what, number in dropped.items() if number]:
        yield f"Of the {read} read, coassign dropped {listed(reasons)}."
        read = f"other {annotation.features_read - dropped.total():,}"
    if layer := spec["settings"]["input"].get("layer"):
        read += f" of {layer}"
    applied = [
        (sentence, _in_words(outcome, noun, name, options) + cite(_source(name, options)))
        for step, sentence, is_idle in zip(done.steps, done.sentences, done.idle, strict=True)
        for name, options in step.items()
        if not is_idle
    ]
    kept = spec["features"] if annotation.of_samples is None else len(outcome.samples)
    if annotation.views:
        yield f"The {read} came from {count(len(annotation.views), 'view')}."
        for view in annotation.views:
            if own := [words for said, words in applied if said.startswith(f"View {view}: ")]:
                yield f"The view {view} was prepared by {_in_turn(own)}."
        yield "The views were centred, given the same weight and joined."
    elif applied:
        yield f"The {read} were prepared by {_in_turn([words for _, words in applied])}."
    else:
        yield f"The values of the {read} were used as supplied."
    if applied:
        yield f"The clustering used {count(kept, 'feature')}."
    if spec["units"] < len(outcome.samples):
        yield f"{noun.capitalize()}s of one {listed(outcome.sheet.unit)} counted as replicates."


def _in_turn(steps: list[str]) -> str:
    return ", then ".join(steps) if len(steps) < 3 else f"{', '.join(steps[:-1])}, and {steps[-1]}"


def _source(name: str, options: Mapping[str, Any]) -> str:
    """The source of the counts per million is that of TMM, so it goes where that was not used."""
    return STEPS[name].source if options.get("tmm", True) else ""


def _in_words(outcome: Outcome, noun: str, name: str, options: Mapping[str, Any]) -> str:
    ends = {"at least": options.get("min"), "at most": options.get("max")}
    base, offset = options.get("base"), options.get("offset")
    details = {
        "noun": noun,
        "whose": "feature" if options.get("each") == "feature" else noun,
        "adjusted": listed(outcome.sheet.adjusted) if name == "adjust" else "",
        "limits": " and ".join(f"{end} {x:,g}" for end, x in ends.items() if x is not None),
        "spread": "median absolute deviation" if options.get("by") == "mad" else "variance",
        "logarithm": "natural logarithms" if base == "e" else f"logarithms to base {base}",
    }
    words = _DONE[name].format_map({**options, **details})
    if name == "filter_missing" and options["min_samples"]:
        words += " and measured in only a few"
    if name == "log" and offset:
        words += f" after adding {offset:g}"
    return words + " with TMM normalisation" * bool(options.get("tmm"))
