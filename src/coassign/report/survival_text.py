"""What the first screen says of the Cox model."""

from typing import NamedTuple

from coassign.errors import count
from coassign.profiling.cox import AMPLE_A_TERM, NOT_PROPORTIONAL, REDUNDANT
from coassign.report.outcome import Outcome
from coassign.report.wording import listed, number, percent

_MANY_LEFT_OUT = 0.1


class CoxText(NamedTuple):
    result: str
    """Empty unless the model has covariates."""
    cautions: list[str]


def cox_text(outcome: Outcome) -> CoxText:
    """Word the clusters' rows of cox.tsv, which come first."""
    if not (outcome.verdict and outcome.supported and (rows := outcome.rows("cox"))):
        return CoxText("", [])
    first, level = rows[0], outcome.verdict.test.level
    own = [row for row in rows if row["column"] == first["column"]]
    fitted = [row for row in own if not row["reason"]]
    drifts = any((row["proportional_p"] or 0) <= NOT_PROPORTIONAL for row in fitted)
    cautions = [
        "The clusters' risks do not keep one ratio over time, so a test can miss an early or a "
        "late difference."
    ] * drifts
    named = dict.fromkeys(row["column"] for row in rows[len(own) :])
    in_model = {row["column"] for row in rows if row["reason"] != REDUNDANT}
    cautions += [
        f"“{name}” could not be allowed for, since {REDUNDANT}."
        for name in named
        if name not in in_model
    ]
    if not (others := [name for name in named if name in in_model]):
        return CoxText("", cautions)
    allowing = f"Allowing for {listed([f'“{name}”' for name in others])}"
    if not fitted:
        return CoxText("", [f"{allowing} gave no result, since {first['reason']}."])
    p, size, lost = fitted[0]["column_p"], first["samples"], first["left_out"]
    finding = "it differs" if p <= level else "no difference was shown"
    among = f", in {size:,} of {count(size + lost, 'sample')}" * bool(lost)
    if (share := lost / (size + lost)) >= _MANY_LEFT_OUT:
        cautions.insert(0, f"That leaves out the {percent(share)} who lack a value to allow for.")
    if first["events"] < AMPLE_A_TERM * sum(not row["reason"] for row in rows):
        cautions.append(f"With only {count(first['events'], 'event')}, the adjusted test is rough.")
    cautions += [f"It omits {row['term']}, since {row['reason']}." for row in own if row["reason"]]
    return CoxText(f"{allowing}, {finding} (p\xa0=\xa0{number(p, 2, [level])}{among}).", cautions)
