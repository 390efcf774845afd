"""Notes on the sample sheet: who is in the study, and how each column was read."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from coassign.errors import called, count, for_config, some
from coassign.notes.record import Private, naming, note, worded


@note
def joined_on(column: str) -> Private:
    return Private(f"Joined the sample sheet on {column}, which has the samples' names.")


@note
def ignored_rows(names: Sequence[str]) -> Private:
    rows = count(len(names), "row")
    return naming(f"Ignored {rows} of the sample sheet with no sample in the matrix", names, 5)


@note
def excluded(names: Sequence[str]) -> Private:
    return naming(
        f"Left out {count(len(names), 'sample')}, as {called('input.exclude_samples')} asks", names
    )


@note
def subset(kept: int, left_out: Sequence[str], rules: Sequence[str]) -> Private:
    total = count(kept + len(left_out), "sample")
    said = f"Kept the {kept:,} of {total} for which {' and '.join(rules)}."
    return Private(f"{said} Left out: {some(left_out, 10)}." if left_out else said, said)


@note
def members_counted(lacking: int) -> str:
    return f"The matrix lacks {count(lacking, 'further member')} of input.within."


@worded("input")
def members_named(lacking: Sequence[str]) -> Private:
    return Private(f"The matrix lacks these members of input.within: {some(lacking, 20)}.")


@note
def view_read(samples: int, features: int, layout: str) -> str:
    return f"Read {count(samples, 'sample')} and {count(features, 'feature')} ({layout})."


@note
def view_lacks(samples: Sequence[str]) -> str:
    return f"It lacks {count(len(samples), 'sample')}, which stay in: {some(samples)}."


@note
def spellings(column: str, seen: Iterable[str], chosen: str) -> str:
    return (
        f"In the sample sheet's column {column!r}, {some(seen)} differ only by case or spaces and "
        f"were all read as {chosen!r}."
    )


@note
def missing(column: str, samples: int, says_null: bool) -> str:
    null = " That includes those that say null: if it names a class, add a word to it." * says_null
    return f"The sample sheet's column {column!r} is missing for {count(samples, 'sample')}.{null}"


@note
def not_recorded(column: str, cells: Sequence[str]) -> str:
    return (
        f"In the sample sheet's column {column!r}, read {some(dict.fromkeys(cells))} as missing "
        f"({count(len(cells), 'sample')})."
    )


@note
def rewritten_numbers(column: str, old: str | None, new: str | None) -> str:
    return f"Read the sample sheet's column {column!r} as numbers: {old!r} is {new or 'missing'}."


@note
def numbers_as_groups(columns: Sequence[str]) -> str:
    cure = f" For an amount, write {{{columns[0]}: numeric}} in input.covariates."
    return f"The whole numbers in {some(columns, 20)} were taken for groups.{for_config(cure)}"


@note
def adjusted_as_amount(column: str) -> str:
    return f"Adjusted for {column} as an amount. For groups, write {{{column}: categorical}}."


@note
def all_columns(role: str, used: Collection[str], left_out: Mapping[str, Sequence[str]]) -> Private:
    said = f"The {role} are {some(used, 40) or 'none'}."
    rest = "".join(f" Left out as {why}: {some(each, 40)}." for why, each in left_out.items())
    shown = " Their values go into the report, so check that none identifies a person." * bool(used)
    return Private(said + shown + rest, said)


@note
def unused_columns(columns: Sequence[str]) -> Private:
    return Private(
        f"The clusters are compared with none of the columns {some(columns, 8)}. "
        "Name known groups in input.classes, and batches in input.technical."
    )


@note
def units(column: str, number: int) -> str:
    return f"Samples of one {column} are drawn together: {count(number, 'unit')}."


@note
def idle_unit(column: str) -> str:
    return f"No two samples share a value of {column!r}, so {called('input.unit')} has no effect."


@note
def survival(events: Sequence[bool], samples: int, column: str, coding: Mapping[str, bool]) -> str:
    happened, censored = ([v for v in coding if coding[v] is side] for side in (True, False))
    return (
        f"Survival is known for {len(events):,} of {count(samples, 'sample')}, with "
        f"{count(sum(events), 'event')}. In {column!r}, an event is "
        f"{some(happened, 12) or 'absent'} and censoring is {some(censored, 12) or 'absent'}."
    )


@worded("input")
def lopsided_times(
    column: str, more: tuple[int, int], fewer: tuple[int, int], are_events: bool
) -> str:
    who = ["samples with an event", "censored samples"][:: 1 if are_events else -1]
    return (
        f"{column!r} is missing for {more[0]:,} of the {more[1]:,} {who[0]}, but for {fewer[0]:,} "
        f"of the {fewer[1]:,} {who[1]}. Without them, survival looks "
        f"{'better' if are_events else 'worse'} than it is."
    )


@note
def no_survival(cause: str) -> Private:
    said = "Survival is left out, since the new sheet has no usable follow-up."
    return Private(f"{said} {cause}", said)


@note
def lacks_old_columns(columns: Sequence[str]) -> str:
    return f"The new sheet lacks the old one's {some(columns, 20)}."
