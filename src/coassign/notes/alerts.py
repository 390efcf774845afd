"""Sort the verdict's warnings: at most three for the reader to act on, and remarks for the rest."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

MOST_WARNINGS = 3


@dataclass(frozen=True)
class Caution:
    """One of the verdict's warnings."""

    kind: str
    message: str
    remark: bool = False
    """Whether it only qualifies a section, and changes nothing that the reader should do."""

    def __str__(self) -> str:
        return self.message


@dataclass(frozen=True)
class Cause:
    """Something that changes what the reader should do."""

    heading: str
    kinds: tuple[str, ...]
    """The warnings that it gives rise to, the most telling first."""
    section: str
    """Of the report, where its other messages stand."""
    action: str = ""
    """Empty where each message says it."""


CAUSES = (
    Cause("Check the input", ("input",), "data"),
    Cause(
        "May be technical",
        ("technical",),
        "checks",
        "Rule that out before you report this as biology.",
    ),
    Cause("Confounded design", ("confounded",), "checks"),
    Cause("Poor samples", ("quality",), "checks"),
    Cause("Possibly mislabelled", ("mislabelled",), "checks"),
    Cause("Possible replicates", ("replicates",), "checks"),
    Cause("May be the sexes", ("sex",), "columns"),
    Cause(
        "The answer is fragile",
        ("borderline", "sensitive", "unstable"),
        "evidence",
        "Confirm it in other samples before you build on it.",
    ),
)
"""The gravest first."""
REMARKS = {
    **dict.fromkeys(("outliers", "touching"), "clusters"),
    **dict.fromkeys(("k_at_limit", "discrete"), "evidence"),
    **dict.fromkeys(("disagreement", "low_eligibility", "failed_fits"), "firmness"),
    "survival": "answer",
}
"""Kinds that qualify one section, and leave the answer as it is."""


@dataclass
class Alerts:
    """Each message is in exactly one of `first` and `remarks`."""

    first: list[tuple[Cause, str]] = field(default_factory=list)
    further: list[Cause] = field(default_factory=list)
    """Those that found no room on the first screen."""
    remarks: dict[str, list[str]] = field(default_factory=dict)
    """By section."""

    def lines(self) -> Iterator[str]:
        """Give the screen what the report's first screen says."""
        for cause, message in self.first:
            yield f"Warning: {cause.heading}. {message} {cause.action}".rstrip()
        if self.further:
            yield f"Warning: See also: {'; '.join(each.heading.lower() for each in self.further)}."
        yield from (f"Remark: {message}" for message in self.remarks.get("answer", []))


def sort_warnings(warnings: Iterable[Caution]) -> Alerts:
    """Fold warnings of one cause into one. A kind that is not known here counts as a warning."""
    by_kind: dict[str, list[Caution]] = {}
    for warning in warnings:
        by_kind.setdefault(warning.kind, []).append(warning)
    known = {*REMARKS, *(kind for cause in CAUSES for kind in cause.kinds)}
    others = [
        Cause(kind.replace("_", " ").capitalize(), (kind,), "evidence")
        for kind in by_kind
        if kind not in known
    ]
    alerts = Alerts()
    for cause in (*CAUSES, *others):
        own = [warning for kind in cause.kinds for warning in by_kind.get(kind, [])]
        grave = [warning for warning in own if not warning.remark]
        if grave and len(alerts.first) < MOST_WARNINGS:
            alerts.first.append((cause, grave[0].message))
            own.remove(grave[0])
        elif grave:
            alerts.further.append(cause)
        alerts.remarks.setdefault(cause.section, []).extend(each.message for each in own)
    for kind, section in REMARKS.items():
        alerts.remarks.setdefault(section, []).extend(w.message for w in by_kind.get(kind, []))
    return alerts
