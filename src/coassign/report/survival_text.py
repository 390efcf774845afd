"""What the first screen says of the Cox model."""

from coassign.errors import count
from coassign.profiling.cox import REDUNDANT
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
    among = f", in {size:,} of {count(size + lost, 'sample')}" * bool(lost)
    allowing = f"Allowing for {listed([f'“{name}”' for name in others])}"
    return f"{allowing}, {finding} (p\xa0=\xa0{number(p, 2, [level])}{among})."
