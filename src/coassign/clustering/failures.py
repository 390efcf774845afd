"""Methods that give no result at any k, which must not pass for a success."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping

from coassign.errors import CoassignError
from coassign.notes import settings as say
from coassign.notes.record import Note


def failed_throughout(
    consensus: Iterable[Mapping[str, str]], failures: Iterable[Mapping[str, str]]
) -> dict[str, str]:
    """From the rows of those two tables, each such method's commonest reason.

    Either every resample failed, so there is no C, or every fit to all samples, so no partition.
    """
    tried: Counter[tuple[str, str]] = Counter()
    for row in consensus:
        tried[row["method"], "runs"] += int(row["runs"])
        tried[row["method"], "fit"] += 1
    reasons: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for row in failures:
        reasons[row["method"], row["stage"]][row["reason"]] += int(row["fits"])
    return {
        method: times.most_common(1)[0][0]
        for (method, stage), times in reasons.items()
        if times.total() == tried[method, stage]
    }


def warn_or_refuse(failed: Mapping[str, str], configured: Collection[str]) -> list[Note]:
    """Give a warning for each failed method, or refuse if no configured method is left."""
    said = [say.failed_method(name, why) for name, why in failed.items()]
    if configured and all(name in failed for name in configured):
        raise CoassignError(
            f"{' '.join(note.text for note in said)} Change methods, k or preprocess."
        )
    return said
