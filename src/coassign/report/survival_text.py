"""Hazard ratios in words: who fares worse, and whether two cohorts agree."""

from coassign.arrays import Row
from coassign.errors import count
from coassign.profiling.cox import REDUNDANT
from coassign.report.findings import Findings
from coassign.report.outcome import Outcome
from coassign.report.wording import listed, number


def cox_text(outcome: Outcome) -> str:
    """Word the result of the adjusted model, or give nothing if there is none."""
    if not (outcome.verdict and (rows := outcome.rows("cox"))):
        return ""
    first, level = rows[0], outcome.verdict.test.level
    own = [row for row in rows if row["column"] == first["column"]]
    fitted = [row for row in own if not row["reason"]]
    others = dict.fromkeys(row["column"] for row in rows[len(own) :] if row["reason"] != REDUNDANT)
    if not (fitted and others):
        return ""
    p, size, lost = fitted[0]["column_p"], first["samples"], first["left_out"]
    finding = "it differs" if p <= level else "no difference was shown"
    among = f", in {size:,} of {count(size + lost, outcome.noun)}" * bool(lost)
    allowing = f"Allowing for {listed([f'“{name}”' for name in others])}"
    return f"{allowing}, {finding} (p\xa0=\xa0{number(p, 2, [level])}{among})."


def term_label(findings: Findings, row: Row) -> str:
    """Name a row of cox.tsv, with its reference level if it has one."""
    if row["column"] == "cluster" and row["reference"]:
        level, reference = (findings.label(int(row[key])) for key in ("level", "reference"))
        return f"cluster {level} vs {reference}"
    return f"{row['term']} vs {row['reference']}" if row["reference"] else row["term"]


def who_fares_worse(findings: Findings, level: float) -> str:
    """Word the clearest hazard ratio of the clusters or the gradient, with its limits."""
    if not (terms := _own_terms(findings)):
        return ""
    row = min(terms, key=lambda row: row["p_value"])
    ratio, low, high = row["hazard_ratio"], row["low"], row["high"]
    if ratio < 1:
        ratio, low, high = 1 / ratio, 1 / high, 1 / low
    worse, better = _worse_and_better(findings, row)
    unit = "" if row["reference"] else " for one standard deviation of position"
    others = dict.fromkeys(
        f"“{each['column']}”"
        for each in findings.rows("cox")
        if each["column"] != row["column"] and each["reason"] != REDUNDANT
    )
    allowing = f", allowing for {listed(others)}" if others else ""
    limits = f"{number(ratio, 2, [1])} (95% limits {number(low, 2, [1])} to {number(high, 2, [1])})"
    found = f"{worse} fared worse than {better}, with a hazard ratio{unit} of {limits}{allowing}"
    if max(row["p_value"], row["column_p"]) > level:
        return f"No difference was shown: {found}, but that could be chance."
    return f"{found[0].upper()}{found[1:]}."


def survival_agreement(old: Findings, new: Findings, level: float) -> str:
    """Say whether the old cohort's clearest difference in survival recurs in the new one."""
    if not (old.row("survival") and new.row("survival")):
        return ""
    later = {(row["term"], row["reference"]): row for row in _own_terms(new)}
    then = min(_own_terms(old), key=lambda row: row["p_value"], default=None)
    if not then or not (now := later.get((then["term"], then["reference"]))):
        return "Survival cannot be compared, since one cohort gives no hazard ratio for it."
    if then["column_p"] > level:
        if now["column_p"] > level:
            return (
                "Survival agrees, in that neither cohort shows a difference between the clusters."
            )
        return (
            "Survival does not agree: only the new cohort shows a difference between the clusters."
        )
    worse, better = _worse_and_better(old, then)
    found = f"{worse} fared worse than {better}"
    if (then["hazard_ratio"] > 1) != (now["hazard_ratio"] > 1):
        how = "better" if now["p_value"] <= level else "better, though that could be chance"
        return f"Survival does not agree: in the old cohort {found}, but in the new one {how}."
    if now["p_value"] > level:
        return f"Survival leans the same way: {found}, but in the new cohort that could be chance."
    return f"Survival agrees: {found} in both cohorts."


def _own_terms(findings: Findings) -> list[Row]:
    """Give the estimates for the clusters or the position, which lead cox.tsv."""
    rows = findings.rows("cox")
    return [row for row in rows if row["column"] == rows[0]["column"] and not row["reason"]]


def _worse_and_better(findings: Findings, row: Row) -> tuple[str, str]:
    sides = ["the high end", "the low end"]
    if row["reference"]:
        sides = [f"cluster {findings.key(int(row[key])).label}" for key in ("level", "reference")]
    return (sides[0], sides[1]) if row["hazard_ratio"] >= 1 else (sides[1], sides[0])
