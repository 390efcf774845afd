"""Notes on the sample sheet: who is in the study, and how each column was read."""

from collections.abc import Mapping, Sequence

from coassign.errors import for_config, some
from coassign.notes.record import Names, Note, Wording, note

# Who is in the study.
joined_on = Wording[str]("<Joined the sample sheet on {0}, which has the samples' names.>")
merged_rows = Wording[int, int](
    "Merged {0:,} rows of the sample sheet that repeat {1:sample}. A column in which a sample's "
    "rows disagree cannot be used."
)
ignored_rows = Wording[Names](
    "Ignored {0:row} of the sample sheet with no sample in the matrix<: {0}>."
)
excluded = Wording[Names]("Left out {0:sample}, as input.exclude_samples asks<: {0:20}>.")
members_counted = Wording[Names]("The matrix lacks {0:further member} of input.within.")
members_named = Wording[Names](
    "<The matrix lacks these members of input.within: {0:20}.>", warning="input"
)
view_read = Wording[Names, Names, str]("Read {0:sample} and {1:feature} ({2}).")
view_lacks = Wording[Names]("It lacks {0:sample}, which stay in: {0}.")

# How each column was read.
spellings = Wording[str, Names, str](
    "In the sample sheet's column {0!r}, {1} differ only in how they were typed, and were all read "
    "as {2!r}."
)
not_recorded = Wording[str, Names, int](
    "In the sample sheet's column {0!r}, read {1} as missing ({2:sample})."
)
rewritten_numbers = Wording[str, str | None, str](
    "Read the sample sheet's column {0!r} as numbers: {1!r} is {2}."
)
adjusted_as_amount = Wording[str](
    "Adjusted for {0} as an amount. For groups, write {{{0}: categorical}}."
)
unused_columns = Wording[Names](
    "<The clusters are compared with none of the columns {0:8}. Name known groups in "
    "input.classes, and batches in input.technical.>",
    name="unused_columns",
)
units = Wording[str, int]("Samples of one {0} are drawn together: {1:unit}.")
idle_unit = Wording[str]("No two samples share a value of {0!r}, so input.unit has no effect.")
no_survival = Wording[str](
    "Survival is left out, since the new sheet has no usable follow-up.< {0}>"
)
lacks_old_columns = Wording[Names]("The new sheet lacks the old one's {0:20}.")


def joined_sheet(column: str, unlinked: Names) -> Note:
    words = "Joined a further sample sheet on <the column {0!r}|a column that the sheets share>."
    lacks = "< It has no row for {1}, whose values from it are missing.>" * bool(unlinked)
    return note(words + lacks, column, unlinked)


def subset(kept: int, left_out: Names, rules: Sequence[str]) -> Note:
    words = "Kept the {0:,} of {1:sample} for which {2}." + "< Left out: {3:10}.>" * bool(left_out)
    return note(words, kept, kept + len(left_out), " and ".join(rules), left_out, name="subset")


def missing(column: str, samples: int, says_null: bool) -> Note:
    null = " That includes those that say null: if it names a class, add a word to it." * says_null
    words = "The sample sheet's column {0!r} is missing for {1:sample}."
    return note(words + null, column, samples, name="missing")


def numbers_as_groups(columns: Sequence[str]) -> Note:
    cure = for_config(" For an amount, write {{{0[0]}: numeric}} where the column is named.")
    return note("The whole numbers in {0:20} were taken for groups." + cure, columns)


def all_columns(role: str, used: Names, left_out: Mapping[str, Names]) -> Note:
    words = "The {0} are none."
    if used:
        words = (
            "The {0} are {1:40}.< Their values go into the report, so check that none identifies "
            "a person.>"
        )
    rest = "".join(f" Left out as {why}: {some(each, 40)}." for why, each in left_out.items())
    return note(words + "<{2}>", role, used, rest)


def survival(events: Sequence[bool], samples: int, column: str, coding: Mapping[str, bool]) -> Note:
    sides = ([v for v in coding if coding[v] is side] for side in (True, False))
    words = (
        "Survival is known for {0:,} of {1:sample}, with {2:event}. In {3!r}, an event is {4} and "
        "censoring is {5}."
    )
    happened, censored = (some(values, 12) or "absent" for values in sides)
    return note(words, events, samples, sum(events), column, happened, censored)


def lopsided_times(
    column: str, more: tuple[int, int], fewer: tuple[int, int], are_events: bool
) -> Note:
    who = ["samples with an event", "censored samples"][:: 1 if are_events else -1]
    words = (
        "{0!r} is missing for {1[0]:,} of the {1[1]:,} {3[0]}, but for {2[0]:,} of the {2[1]:,} "
        "{3[1]}. Without them, survival looks {4} than it is."
    )
    looks = "better" if are_events else "worse"
    return note(words, column, more, fewer, who, looks, warning="input")
