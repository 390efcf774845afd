"""Keep one family of columns where each sample has several, such as S1_count and S1_FPKM."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple, TypeAlias

import numpy as np

from coassign.errors import CoassignError, called, some
from coassign.inputs.cells import squash
from coassign.inputs.grid import Grid
from coassign.inputs.layers import choose_layer, held_by, measure_rank
from coassign.inputs.patterns import around, named_by, offer, selecting
from coassign.inputs.probe import FEWEST_VALUES, Kind, Probe, correlation, spaced
from coassign.inputs.sample_names import is_file_name
from coassign.inputs.vocabulary import is_not_a_sample, names_average
from coassign.notes import files as say

Family: TypeAlias = dict[int, str]
"""The sample's name for each of its columns."""
_MARKS = " _.:-"
_GAP = re.compile(f"(?<=[^{_MARKS}])[{_MARKS}]+(?=[^{_MARKS}])")
_UNLABELLED = "unlabelled"
_MOST_FAMILIES, _SAMPLES_JUDGED = 12, 6


class Affix(NamedTuple):
    """What stands before the sample's name in a family's columns, or after it."""

    prefix: str = ""
    suffix: str = ""

    @property
    def label(self) -> str:
        return (self.prefix + self.suffix).strip(_MARKS) or _UNLABELLED


def by_affix(columns: Mapping[int, str]) -> dict[Affix, Family]:
    """Give every prefix and suffix that several names share, with what is left of those names."""
    found: dict[tuple[str, str], Family] = defaultdict(dict)
    for j, name in columns.items():
        for gap in _GAP.finditer(name):
            found[name[: gap.end()], ""][j] = name[gap.end() :]
            found["", name[gap.start() :]][j] = name[: gap.start()].removeprefix("datafile:")
    return {Affix(*affix): family for affix, family in found.items() if len(family) > 1}


def choose_family(
    grid: Grid, layer: str | None, listed: Collection[str], ignored: Collection[int]
) -> bool:
    """Keep one set of columns where each sample has several, and tell whether `layer` chose it.

    A known measure, such as counts, is the plain choice. Among others, the user must choose.
    """
    columns = {j: name for j, name in grid.columns.items() if j not in ignored}
    if all(name in listed for name in columns.values()):
        return False
    affixes, probe = by_affix(columns), Probe(grid, "columns")
    measures = _measures(columns, affixes)
    named = [label for label, own in measures.items() if any(columns[j] in listed for j in own)]
    if named[1:]:
        return False
    is_plain = _has_rivals(measures, affixes, columns) and bool(
        layer or named or not _counts_peptides(measures, affixes, probe)
    )
    if is_plain:
        measured = set[int]().union(*measures.values())
        if others := [name for j, name in grid.columns.items() if j not in measured]:
            grid.notes.append(say.in_no_family(others))
        # A sheet that lists whole names has chosen.
        family = keep_family(grid, measures, layer or next(iter(named), None))
        if layer is None and squash(family).endswith("methylatedsignal"):
            raise CoassignError(
                f"{grid.source} has each sample's methylated and unmethylated signals. Give the "
                "beta values, methylated / (methylated + unmethylated + 100), or name one in "
                f"{called('input.layer')}."
            )
        # What is left may be several measures still, as S1_unique and S1_total are.
        affixes = by_affix(grid.columns)
    for families in _crossed(grid.columns, affixes):
        if _keep_or_ask(grid, families, probe, listed):
            break
    return is_plain


def keep_family(
    grid: Grid, families: dict[str, Family], layer: str | None, pattern: str | None = None
) -> str:
    """Narrow the columns to one family, by default the first, and name the samples it lacks."""
    matched = named_by(pattern, grid.columns).keys() if pattern else set[int]()
    default = next((label for label, own in families.items() if matched & own.keys()), None)
    family, notes = choose_layer(layer, families, default or next(iter(families)), "column family")
    kept = set(families[family].values())
    rivals = (names.values() for names in families.values() if kept.intersection(names.values()))
    if lost := sorted({name for names in rivals for name in names} - kept):
        notes.append(say.lacking_family(lost, family))
    grid.notes += notes
    grid.layout = grid.layout._replace(holds=held_by(family) or grid.layout.holds)
    grid.other_names = ({j: grid.columns[j] for j in families[family]},)
    grid.columns = families[family]
    return family


def labelled(columns: Mapping[int, str]) -> set[int]:
    """Find the columns whose names end or start in a known measure, if they are more than two."""
    families = _measures(columns, by_affix(columns)).values()
    return {j for family in families if len(family) > 2 for j in family}


def has_families(columns: Mapping[int, str]) -> bool:
    """Tell whether the names hold a known measure, or cross samples with something else."""
    return bool(labelled(columns)) or any(_crossed(columns, by_affix(columns)))


def note_measure(grid: Grid) -> None:
    """Take the kind of values from a word that most samples' columns have, such as `_TPM`."""
    written = dict(enumerate(grid.written(spaced(list(grid.samples), 50))))
    for label, family in _measures(written, by_affix(written)).items():
        if 2 * len(family) > len(written):
            grid.layout = grid.layout._replace(holds=held_by(label) or grid.layout.holds)


def _measures(columns: Mapping[int, str], affixes: Mapping[Affix, Family]) -> dict[str, Family]:
    """Give the families of known measures, in order of preference. The longest label counts."""
    known = sorted((a for a in affixes if measure_rank(a.label) >= 0), key=lambda a: len(a.label))
    spellings = {squash(affix.label): affix.label for affix in known}
    found: dict[str, Family] = defaultdict(dict)
    longest = {j: affix for affix in known for j in affixes[affix]}
    for j, affix in sorted(longest.items()):
        found[spellings[squash(affix.label)]][j] = affixes[affix][j]
    samples = {name for family in found.values() for name in family.values()}
    families = {_UNLABELLED: {j: name for j, name in columns.items() if name in samples}}
    families |= {label: found[label] for label in sorted(found, key=measure_rank)}
    return {label: family for label, family in families.items() if len(family) > 1}


def _has_rivals(
    measures: Mapping[str, Family], affixes: Mapping[Affix, Family], columns: Mapping[int, str]
) -> bool:
    """Tell whether the first measure's samples have further columns, or need none of the others."""
    if not measures:
        return False
    (label, first), *others = measures.items()
    samples = set(first.values())
    if any(len(samples.intersection(own.values())) > 1 for _, own in others):
        return True
    # The other columns of GenomeStudio and of a peak table describe the features.
    if squash(label).startswith(("avg", "peak")) or all(map(is_file_name, samples)):
        return True
    crossed = {j for own in _twins(first, affixes) for j in own}
    rest = [j for j in columns if j not in crossed and not is_not_a_sample(columns[j])]
    # Area_1 and Control_1 are two samples.
    has_twin = not crossed <= first.keys()
    return has_twin and len(crossed) > len(rest) and not all(map(str.isdecimal, samples))


def _twins(family: Family, affixes: Mapping[Affix, Family]) -> list[Family]:
    """Give the families, itself among them, that have most of its samples and no other."""
    samples = set(family.values())
    large = (own for own in affixes.values() if 2 * len(own) > len(samples))
    return [own for own in large if samples.issuperset(own.values())]


def _counts_peptides(
    measures: Mapping[str, Family], affixes: Mapping[Affix, Family], probe: Probe
) -> bool:
    """Tell whether the preferred family holds counts that another dwarfs, as intensities do."""
    label, counts = next(iter(measures.items()))
    if held_by(label) != "counts":
        return False
    twins = _twins(counts, affixes)
    sizes = [
        Kind.of(probe.block(spaced(list(own), _SAMPLES_JUDGED))).size for own in (counts, *twins)
    ]
    return max(sizes) - sizes[0] > 3


def _crossed(
    columns: Mapping[int, str], affixes: Mapping[Affix, Family]
) -> Iterator[dict[Affix, Family]]:
    """Give each large set of families that have the same samples, and are no mere replicates."""
    places = {name: j for j, name in columns.items()}
    crossed: dict[frozenset[str], dict[Affix, Family]] = defaultdict(dict)
    for affix, family in affixes.items():
        samples = frozenset(family.values())
        if samples <= places.keys():
            crossed[samples][Affix()] = {places[name]: name for name in samples}
        crossed[samples][affix] = family
    # WT_1.low is of the sample WT_1 rather than of WT, so among equals the most samples go first.
    for samples in sorted(crossed, key=lambda s: (-len(s) * len(crossed[s]), -len(s))):
        families = crossed[samples]
        stems = {re.sub(r"\d+", "0", affix.label) for affix in families if affix != Affix()}
        are_replicates = len(stems) == 1 and "0" in min(stems)
        is_large = 3 * len(samples) * len(families) >= len(places)
        if 1 < len(families) <= _MOST_FAMILIES and is_large and not are_replicates:
            yield families


def _keep_or_ask(
    grid: Grid, families: Mapping[Affix, Family], probe: Probe, listed: Collection[str]
) -> bool:
    """Sort families into kinds, and tell if there are several. Then keep the plain one, or stop.

    Names alone cannot tell WT_1 and KO_1, two samples, from S1_low and S1_high.
    """
    named = {a for a, own in families.items() if any(grid.columns[j] in listed for j in own)}
    # A sheet that lists the samples without their affix says that each has one column.
    are_listed = not named and any(n in listed for n in next(iter(families.values())).values())
    kinds: list[list[Affix]] = []
    for affix, family in families.items():
        alike = (k for k in kinds if not (are_listed or _differ(probe, families[k[0]], family)))
        if kind := next(alike, None):
            kind.append(affix)
        else:
            kinds.append([affix])
    if len(kinds) == 1:
        return False
    unfamiliar = [kind for kind in kinds if not all(is_not_a_sample(a.label) for a in kind)]
    # Beside each sample's one mean, the other column is no measurement.
    has_means = Affix() not in families and any(names_average(a.label) for a in families)
    is_plain = len(unfamiliar) == 1 and (len(unfamiliar[0]) > 1 or not has_means)
    if plain := [kind for kind in kinds if named.intersection(kind)] or unfamiliar * is_plain:
        dropped = [j for kind in kinds if kind not in plain for a in kind for j in families[a]]
        if dropped:
            grid.notes.append(say.other_measures([grid.columns.pop(j) for j in sorted(dropped)]))
        return True
    choices = []
    # A group's mean is like its samples, and is none.
    kinds = [[a for a in kind if not is_not_a_sample(a.label)] or kind for kind in kinds]
    for kind in [*kinds, *[list(families)] * (not are_listed)]:
        names = grid.written(sorted(j for affix in kind for j in families[affix]))
        others = grid.numbers_beside(names)
        if kind[1:] or names[0] not in grid.columns.values():
            choices.append((selecting(names, others), names))
        else:
            rivals = [affix for affix in families if kind == [Affix()] and affix != Affix()]
            choices.append((around(kind[0], rivals, others), names))
    raise CoassignError(
        f"{grid.source} seems to have several columns for each sample, in the families "
        f"{some((affix.label for affix in families), _MOST_FAMILIES)}. To say which are the "
        f"measurements, give {offer(choices)}"
    )


def _differ(probe: Probe, one: Family, other: Family) -> bool:
    """Tell whether two families hold other kinds of value, or one is worked out from the other."""
    if len(probe) < FEWEST_VALUES:
        return False
    places = {name: j for j, name in other.items()}
    judged = spaced(list(one), _SAMPLES_JUDGED)
    these, those = probe.block(judged), probe.block([places[one[j]] for j in judged])
    if all(map(Kind.is_unlike, map(Kind.of, these), map(Kind.of, those))):
        return True
    if all(each > 0.9999 for each in map(correlation, these, those)):
        return not correlation(these[0], those[1]) > 0.9999
    # A bound, an error or a part lies on one side of its value. So does a deeper library's count
    # in most features, and a group of numbered replicates may, but not in step with its partners.
    fewer, more = sorted([np.sum(these < those), np.sum(these > those)])
    if not all(map(str.isdecimal, one.values())):
        are_counts = Kind.of(these).whole == 1
        return bool(more and fewer <= (0 if are_counts else 0.05 * more))
    if fewer:
        return False
    return correlation((these[1:] - these[:-1]).ravel(), (those[1:] - those[:-1]).ravel()) > 0.3
