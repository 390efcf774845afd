"""The cautions that go with the Cox model of the clusters or the gradient."""

from collections.abc import Iterator, Sequence

from coassign.arrays import Ints, Row
from coassign.errors import count
from coassign.notes.alerts import Caution
from coassign.profiling.associations import SurvivalOfGroups, Target
from coassign.profiling.cox import AMPLE_A_TERM, NOT_PROPORTIONAL, REDUNDANT
from coassign.study.dataset import Sheet
from coassign.verdict.answer import Answer

_MANY_LEFT_OUT = 0.1


def survival_cautions(answer: Answer, sheet: Sheet, units: Ints | None) -> list[Caution]:
    """Fit the model that cox.tsv holds, and give its cautions as remarks of the verdict."""
    if sheet.survival is None:
        return []
    survival = SurvivalOfGroups.of(sheet.survival, units)
    rows = survival.regressed(Target(units, answer.clusters, answer.position), survival.adjust_for)
    return [Caution("survival", message, remark=True) for message in cox_cautions(rows)]


def cox_cautions(rows: Sequence[Row]) -> Iterator[str]:
    """Word the weaknesses of a model. The rows of the clusters or the position come first."""
    if not rows:
        return
    first = rows[0]
    own = [row for row in rows if row["column"] == first["column"]]
    fitted = [row for row in own if not row["reason"]]
    named = dict.fromkeys(row["column"] for row in rows[len(own) :])
    in_model = {row["column"] for row in rows if row["reason"] != REDUNDANT}
    is_adjusted = not in_model.isdisjoint(named)
    if is_adjusted and not fitted:
        yield f"The adjusted Cox model gave no result, since {first['reason']}."
        return
    lost = first["left_out"] / (first["samples"] + first["left_out"])
    if is_adjusted and lost >= _MANY_LEFT_OUT:
        yield f"The Cox model leaves out the {lost:.0%} who lack a value to allow for."
    drifts = [row["proportional_p"] for row in fitted if row["proportional_p"] is not None]
    if any(p <= NOT_PROPORTIONAL for p in drifts):
        yield (
            "The risks do not keep one ratio over time, so a test can miss an early or a late "
            "difference."
        )
    for name in named:
        if name not in in_model:
            yield f"“{name}” could not be allowed for, since {REDUNDANT}."
    if not is_adjusted:
        return
    if first["events"] < AMPLE_A_TERM * sum(not row["reason"] for row in rows):
        yield f"With only {count(first['events'], 'event')}, the adjusted Cox model is rough."
    for row in own:
        if row["reason"]:
            yield f"The Cox model omits {row['term']}, since {row['reason']}."
