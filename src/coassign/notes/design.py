"""Notes and warnings on poor samples, batches, factors and variants, which need no clustering."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from coassign.errors import first_few, some
from coassign.notes.record import Note, Wording, note

DRIVES, LEAD = "drives ", "lead"
"""The names of the note on a batch, which its column follows, and of that on the first class."""
_MOST_EXPLAINED, _MOST_PAIRS = 3, 6
_FINDINGS = {
    "separate": " Its groups separate.",
    "differ": " Its groups differ, but overlap.",
    "spread": " Its groups differ mainly in their spread.",
    "clearest": " That is as clear as {0[samples]:,} samples can show.",
    "too_few": " These {0[samples]:,} samples cannot give a p under {0[smallest_p]:.2g}.",
    "none": " No effect was shown.",
}

correlated_with_some = Wording[int](
    "Each sample's correlations are with at most {0:,} others, evenly spaced."
)
labels_unchecked = Wording[int]("Above {0:,} samples, no swapped labels are sought.")
class_adjusted_for = Wording[str](
    "The class {0} was adjusted for, so no cluster can show it.", warning="confounded"
)
variant_untried = Wording[str, str]("<The variant {0!r} cannot be tried: {1}>")


def flagged(kind: str, evidence: Mapping[str, str]) -> Note:
    """Warn of the samples that have one kind of flag, with the evidence against the first few."""
    joint = " " if kind == "mislabelled" else " has "
    each = [f"{name!r}{joint}{text}" for name, text in evidence.items()][:_MOST_EXPLAINED]
    if rest := list(evidence)[_MOST_EXPLAINED:]:
        each.append(f"see tables/quality.tsv for {some(rest)}")
    if kind == "mislabelled":
        check = "Check the records for a swap: the data alone cannot tell one from unusual biology."
        return note("{0}. " + check, "; ".join(each), warning=kind)
    lead = "Unlike every other sample, so perhaps failed or of other material"
    if kind == "failed":
        lead = "A library has failed" if len(evidence) == 1 else "{3:,} libraries have failed"
    names, them = json.dumps(list(evidence), ensure_ascii=False), "them" if each[1:] else "it"
    words = lead + ": {0}. To leave {1} out, add {2} to input.exclude_samples."
    return note(words, "; ".join(each), them, names, evidence, warning="quality")


def confounded(batch: str, known: str, effect: float, wholly: bool, is_adjusted: bool) -> Note:
    partly, fully, amount = ("", "", "most") if wholly else ("partly ", "fully ", "some")
    sequel = "would also remove differences of {1}, so "
    sequel += "only new samples can part them." if wholly else "allow for it in each test instead."
    if is_adjusted:
        sequel = "therefore also removed {5} of what {1} does."
    words = (
        "{0} is {3}confounded with {1} (effect {2:.2f} of 1), so their effects cannot be {4}told "
        "apart. Adjusting for {0} "
    )
    return note(words + sequel, batch, known, effect, partly, fully, amount, warning="confounded")


def follows_depth(column: str, effect: float, medians: Mapping[str, float], wholly: bool) -> Note:
    """Say that a class goes with the library size. `medians` has its groups', if it has groups."""
    words = "{0} follows the library size" if wholly else "{0} partly follows the library size"
    words += " (effect {1:.2f} of 1)"
    words += ": its median is {2[1]:,.0f} in {2[0]!r} and {3[1]:,.0f} in {3[0]!r}" * bool(medians)
    words += ". Fewer reads make a sample noisier, and its rare features seem absent."
    ordered = sorted(medians.items(), key=lambda each: each[1])
    ends = ordered[:1] + ordered[-1:]
    return note(words, column, effect, *ends, warning="confounded" if wholly else None)


lacking_view_follows = Wording[str, str, float](
    "Which samples lack the view {0} goes with {1} (effect {2:.2f} of 1). The tests use only the "
    "samples with every view, so they may not hold for the others, and may miss an effect of {1}.",
    warning="confounded",
)


def drives_component(row: Mapping[str, Any], is_adjusted: bool, is_confounded: bool) -> Note:
    """Warn of a row of batch_components.tsv, unless the warning of confounding has the advice."""
    words = (
        "{0[column]} explains {0[explained]:.0%} of principal component {0[component]}, which "
        "holds {0[variance_share]:.0%} of the variance."
    )
    if is_confounded:
        return note(words, row)
    words += " It can hide groups, or pass for biology."
    cure = "" if is_adjusted else " To remove its effect, name {0[column]} in the setting adjust."
    return note(words + cure, row, warning="technical", name=DRIVES + row["column"])


def factor_tested(row: Mapping[str, Any]) -> Note:
    """Put a row of factors.tsv on the screen, with the columns that were allowed for."""
    if row["r2"] is None:
        return note("<The variance that {0[column]} explains is not known: {0[reason]}.>", row)
    others = row["allowed_for"].split("; ") if row["allowed_for"] else []
    words = "{0[column]} explains {0[r2]:.1%} of the variance"
    words += " after allowing for {1}" * bool(others) + " ({0[note]})" * bool(row["note"])
    if row["p_value"] is None:
        return note("<" + words + ", but {0[reason]}.>", row, others)
    plain = row["finding"] == "differ" and row["recognised"] is None
    words += ", with p = {0[p_value]:.2g}." + ("" if plain else _FINDINGS[row["finding"]])
    return note(f"<{words}>", row, others)


def pairs_tested(column: str, rows: Sequence[Mapping[str, Any]]) -> Note:
    """Say on the screen which groups of a column differ from which."""
    differ = [row for row in rows if row["finding"] == "differ"]
    named = [f"{r['level']} and {r['other_level']} (q = {r['q_value']:.2g})" for r in differ]
    words = "<A difference was shown in {0} of the {1} pairs of groups of {2}{3}.>"
    listed = ": " * bool(differ) + first_few(named, _MOST_PAIRS, ";")
    return note(words, len(differ), len(rows), column, listed)
