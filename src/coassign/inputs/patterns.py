"""The setting `sample_columns`: apply a user's pattern, or write the one that a refusal offers."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import product

from coassign.errors import CoassignError, called, count, for_config, some
from coassign.inputs.sample_names import series_of

SETTING = "input.sample_columns"
_MOST_STEMS = 6


def named_by(pattern: str, names: Mapping[int, str]) -> dict[int, str]:
    """Give the names that match as a whole, each cut down to the first group that holds text."""
    try:
        matches = {i: re.fullmatch(pattern, name) for i, name in names.items()}
    except re.error as error:
        raise CoassignError(
            f"{called(SETTING)}: {pattern!r} is no regular expression: {error}."
        ) from None
    return {i: next(filter(None, m.groups()), m[0]) for i, m in matches.items() if m}


def respelt(names: Mapping[int, str], listed: Collection[str]) -> dict[int, str]:
    """Give each name a sheet's spelling, if just one there differs from it in punctuation."""
    spare = set(listed).difference(names.values())
    forms = Counter(map(_dotted, spare))
    spellings = {_dotted(name): name for name in spare if forms[_dotted(name)] == 1}
    return {i: n if n in listed else spellings.get(_dotted(n), n) for i, n in names.items()}


def offer(choices: Iterable[tuple[str, Collection[str]]]) -> str:
    """Word the patterns to choose among, a line each, with the columns that each one takes."""
    key = for_config("sample_columns:", called(SETTING))
    where = for_config(" under input in the config, or its pattern to --sample-columns")
    lines = [f"\n  {key} '{p}'  # {count(len(n), 'column')}: {some(n, 3)}" for p, n in choices]
    return f"{'one of these lines' if lines[1:] else 'this line'}{where}:{''.join(lines)}"


def selecting(wanted: Sequence[str], others: Iterable[str]) -> str:
    """Write a short pattern that takes the wanted names as they are, and none of the others."""
    unwanted = sorted(set(others).difference(wanted))
    starts = (re.sub(r"(?<=[\W\d_]).*", "", name) for name in wanted)
    stems = list(
        dict.fromkeys(escaped(s[:-1]) + "[0-9]" if s[-1:].isdigit() else escaped(s) for s in starts)
    )
    patterns = [_without(".*", unwanted)]
    if len(stems) <= _MOST_STEMS:
        patterns.append(f"(?:{'|'.join(stems)}).*" if stems[1:] else f"{stems[0]}.*")
    return min((p for p in patterns if not any(re.fullmatch(p, n) for n in unwanted)), key=len)


def around(affix: tuple[str, str], rivals: Iterable[tuple[str, str]], others: Iterable[str]) -> str:
    """Write the pattern for what lies between a prefix and a suffix, and for no other name."""
    guards = "".join(f"(?!{'.*'.join(map(escaped, rival))}$)" for rival in rivals)
    return _without(guards + "(.*)".join(map(escaped, affix)), others)


def joining(
    names: Sequence[str], others: Collection[str], listed: Collection[str], known: int
) -> str | None:
    """Find the pattern that gives most names one of a sheet's, and no two the same.

    It must join more than are `known` already.
    """
    best, most = None, max(known, min(len(names), len(listed)) // 2)
    for pattern in _shortenings(names, listed):
        found = respelt(named_by(pattern, dict(enumerate(names))), listed)
        joined = [name for name in found.values() if name in listed]
        # A sample that the sheet lacks must still be matched, so that the join can name it.
        lost = {series_of(name) for i, name in enumerate(names) if i not in found}
        keeps_all = lost.isdisjoint(series_of(names[i]) or "none" for i in found)
        if len(joined) == len(set(joined)) > most and keeps_all:
            best, most = pattern, len(joined)
    return best and _without(best, others)


def by_type(names: Sequence[str], listed: Collection[str]) -> list[str]:
    """Where a sheet's name begins several names, give a pattern for each way in which they go on.

    TCGA's barcodes of a patient's tumour and normal tissue differ so. Each pattern is one to one.
    """
    lengths = {len(name) for name in listed}
    if len(lengths) != 1:
        return []
    [length] = lengths
    begun = {name for name in names if name[:length] in listed}
    if 2 * len(begun) <= len(names) or len({name[:length] for name in begun}) == len(begun):
        return []
    ends = range(length + 1, max(map(len, begun)) + 1)
    end = next(end for end in ends if len({name[:end] for name in begun}) == len(begun))
    types = Counter(name[length:end] for name in names if name in begun)
    return [f"(.{{{length}}}){escaped(each)}.*" for each, _ in types.most_common(_MOST_STEMS)]


def part_in(name: str, listed: Iterable[str]) -> re.Match[str] | None:
    """Find the longest of a sheet's names that stands in this one, whatever its punctuation."""
    dotted = _dotted(name)
    inside = [key for key in map(_dotted, listed) if key and key in dotted]
    edged = (
        rf"(?:(?<![^.])|(?<=^X)(?=\d)){re.escape(key)}(?![^.])"
        for key in sorted(inside, key=len, reverse=True)
    )
    return next(filter(None, (re.search(each, dotted) for each in edged)), None)


def escaped(text: str) -> str:
    """Leave spaces and dashes readable. A quote would end the pattern in YAML and in a shell."""
    return re.sub(r"[.^$*+?()\[\]{}|\\]", r"\\\g<0>", text).replace("'", r"\x27")


def _shortenings(names: Sequence[str], listed: Collection[str]) -> Iterator[str]:
    """Give the plain ways to cut the names, by where a sheet's name stands in one of them."""
    yield from ("(.*)", "X?(.*)", "(?:X(?=[0-9]))?(.*)")
    unlisted = [name for name in names if name not in listed]
    parts = ((name, part_in(name, listed)) for name in unlisted[:: 1 + len(unlisted) // 20])
    name, part = next((each for each in parts if each[1]), ("", None))
    if not part:
        return
    before, after = escaped(name[: part.start()]), escaped(name[part.end() :])
    last, first = escaped(name[: part.start()][-1:]), escaped(name[part.end() :][:1])
    starts = [before, f".*{last}", f".*?{last}"] if before else ["", "X?"]
    middles = ["(.*)", "(.*?)", f"(.{{{len(part[0])}}})"]
    ends = [after, f"{first}.*", f"(?:{first}.*)?"] if after else [""]
    yield from map("".join, product(starts, middles, ends))


def _without(pattern: str, others: Iterable[str]) -> str:
    caught = [escaped(name) for name in dict.fromkeys(others) if re.fullmatch(pattern, name)]
    return f"(?!(?:{'|'.join(caught)})$){pattern}" if caught else pattern


def _dotted(name: str) -> str:
    """As R writes it, but for underscores too."""
    return re.sub(r"[\W_]", ".", name)
