"""Whether the user's groups differ, in words that agree with the verdict."""

from collections.abc import Mapping
from typing import Any

from coassign.errors import count
from coassign.report.outcome import Outcome
from coassign.report.wording import listed, number, percent
from coassign.study.factors import LEVEL

_NUMBERS = "no one two three four five six seven eight nine ten eleven twelve"
_NEARLY_ALL = 0.9
_UNRELATED_UNDER = 0.2


def groups_sentence(outcome: Outcome, row: Mapping[str, Any]) -> tuple[str, str]:
    """Give the claim about one row of factors.tsv, and the numbers behind it."""
    name, kind = f"“{row['column']}”", row["finding"]
    if kind is None:
        return f"The effect of {name} could not be tested.", f"{_capital(row['reason'])}."
    numbers = _numbers(outcome, row)
    if row["type"] == "numeric" and kind == "differ":
        return f"The {outcome.noun}s change with {name}.", numbers
    if kind == "none":
        claim = f"No effect of {name} was shown."
        if row["r2_alone"] > 2 * row["r2"]:
            claim = f"No effect of {name} was shown beyond that of the other columns."
        return claim, numbers
    if kind == "too_few":
        return (
            f"{_capital(_evidence(outcome, row))} cannot show whether {name} has an effect.",
            numbers,
        )
    if kind == "spread":
        return "Your groups differ mainly in how much they vary, not in where they lie.", numbers
    if kind == "clearest":
        what = (
            "difference between your groups" if row["type"] != "numeric" else f"trend with {name}"
        )
        how = _clusters_do(outcome, row) if outcome.supported else None
        sequel = f", and the clusters {how}" if how else ""
        return f"The {what} is as clear as {_evidence(outcome, row)} can show{sequel}.", numbers
    return _beside_verdict(outcome, row), numbers


def _numbers(outcome: Outcome, row: Mapping[str, Any]) -> str:
    """Give a column's share of the variance, beside that of each batch which has an effect."""
    others = [f"“{name}”" for name in (row["allowed_for"] or "").split("; ") if name]
    floor = f"; {_floor(row)}" if row["finding"] in ("clearest", "too_few") else ""
    numbers = f"“{row['column']}” explains {percent(row['r2'])} of the variance"
    numbers += f" after allowing for {listed(others)}" * bool(others) + f" ({p_text(row)}{floor})."
    batches = [
        f"“{each['column']}” explains {percent(each['r2'])}"
        for each in outcome.rows("factors", role="technical")
        if (each["p_value"] or 1) <= LEVEL
    ]
    return numbers + f" By the same measure, {listed(batches)}." * bool(batches)


def p_text(row: Mapping[str, Any]) -> str:
    """Give the p-value, never rounded onto the level."""
    return f"p\xa0=\xa0{number(row['p_value'], 2, [LEVEL])}"


def finding_words(outcome: Outcome, row: Mapping[str, Any]) -> str:
    """Word a row of factors.tsv or factor_pairs.tsv for a table's cell."""
    if row["finding"] is None:
        return f"Not tested: {row['reason']}."
    words = {
        "separate": "The groups separate.",
        "differ": "The groups differ, but overlap."
        if row.get("recognised")
        else "It has an effect.",
        "spread": f"They differ mainly in spread ({number(row.get('spread_ratio'), 2)}-fold).",
        "clearest": f"As clear as {_evidence(outcome, row)} can show.",
        "too_few": f"Unclear: {_floor(row)}.",
        "none": "No effect was shown.",
    }
    return words[row["finding"]]


def _beside_verdict(outcome: Outcome, row: Mapping[str, Any]) -> str:
    overlap = row["finding"] == "differ" and row["recognised"] is not None
    claim = "Your groups differ, but overlap" if overlap else "Your groups differ"
    if outcome.status == "none":
        if row["finding"] == "separate":
            return "Your groups differ clearly, though the data alone show no distinct clusters."
        return f"{claim}, and form no distinct clusters."
    claim = "Your groups separate" if row["finding"] == "separate" else claim
    if outcome.is_chosen and outcome.focus.method == row["column"]:
        # Their grades say whether gaps part them, and this test does not.
        return "Your groups differ clearly." if row["finding"] == "separate" else f"{claim}."
    if not outcome.supported:
        return f"{claim}."
    if how := _clusters_do(outcome, row):
        verb = "differ" if how.startswith("join") else "separate"
        return f"Your groups {verb}, and the clusters {how}."
    agreement = outcome.row(
        "external", **outcome.focus._asdict(), column=row["column"], index="ari"
    )
    link = outcome.row("associations", column=row["column"], role="class")
    is_unlinked = link is None or (link["p_value"] or 1) > LEVEL
    if is_unlinked and agreement and (agreement["value"] or 0) < _UNRELATED_UNDER:
        return f"{claim}; the clusters follow something else."
    return f"{claim}; the clusters follow them in part."


def _clusters_do(outcome: Outcome, row: Mapping[str, Any]) -> str | None:
    """Say how the clusters stand to the groups, where either lie wholly within the other."""
    counts = outcome.table("composition", column=row["column"]).dropna()
    if counts.empty:
        return None
    pure, whole = (
        (own.max() / own.sum()).min()
        for own in (counts.groupby(side)["samples"] for side in ("cluster", "level"))
    )
    if min(pure, whole) >= _NEARLY_ALL:
        return "match them" if min(pure, whole) == 1 else "nearly match them"
    if pure >= _NEARLY_ALL:
        return "divide them further"
    return "join some of them" if whole >= _NEARLY_ALL else None


def _evidence(outcome: Outcome, row: Mapping[str, Any]) -> str:
    if outcome.sheet.unit:
        return "this design"
    size, words = row["samples"], _NUMBERS.split()
    return f"{words[size]} {outcome.noun}s" if size < len(words) else count(size, outcome.noun)


def _floor(row: Mapping[str, Any]) -> str:
    return f"no p under {number(row['smallest_p'], 2, [LEVEL])} is possible"


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]
