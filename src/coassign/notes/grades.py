"""The words for clusters' grades, which are the same everywhere."""

from collections import Counter
from collections.abc import Sequence

from coassign.errors import count

Grades = Sequence[str | None]

UNGRADED = "too small to test"
_ORDER = "distinct", "overlapping", "unstable", None
_OF_ALL = {
    "distinct": "They are distinct: each is apart from all others.",
    "overlapping": "They come back in resamples, but overlap: no gaps were shown between them.",
    "unstable": "They are unstable: they do not come back reliably in resamples, and no gaps "
    "were shown between them.",
    None: "They come back in resamples, but are too small to test for gaps.",
}


def counted_grades(grades: Grades) -> str:
    """Count the grades, as in "all distinct", or "2 overlapping and 1 unstable"."""
    tally = Counter(grades)
    if len(tally) == 1:
        return f"{'both' if len(grades) == 2 else 'all'} {grades[0] or UNGRADED}"
    *others, last = (f"{tally[grade]} {grade or UNGRADED}" for grade in _ORDER if tally[grade])
    return f"{', '.join(others)} and {last}"


def graded_sentence(grades: Grades) -> str:
    """Say how the clusters that the sentence before names stand."""
    if len(set(grades)) == 1:
        return _OF_ALL[grades[0]]
    tally = Counter(grades)
    words = {
        "distinct": ("is distinct", "are distinct"),
        "overlapping": (
            "comes back in resamples but overlaps",
            "come back in resamples but overlap",
        ),
        "unstable": ("is unstable", "are unstable"),
        None: (f"is {UNGRADED}", f"are {UNGRADED}"),
    }
    *others, last = (
        f"{tally[each]} {words[each][tally[each] > 1]}" for each in _ORDER if tally[each]
    )
    return f"Of these, {', '.join(others)}, and {last}."


def finer_cut(k: int, grades: Grades, best_k: int, best: Grades | None) -> str:
    """Offer the finer cut. `best` has the grades of the best cut, if that is not described."""
    if not best:
        return (
            f"A finer cut to look at has {count(k, 'cluster')}: {counted_grades(grades)}. "
            f"To describe it, add --use {k}."
        )
    return (
        f"If you need a grouping all the same, the best cut has {best_k} clusters "
        f"({counted_grades(best)}), and a finer one has {k} ({counted_grades(grades)}). To "
        f"describe one, add --use {best_k} or --use {k}."
    )
