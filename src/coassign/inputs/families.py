"""Keep one family of columns where each sample has several, such as S1_count and S1_FPKM."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple, TypeAlias

import numpy as np

from coassign.errors import CoassignError, called, some
from coassign.inputs.cells import squash
from coassign.inputs.grid import Grid
from coassign.inputs.layers import Holds, choose_layer, held_by, measure_rank
from coassign.inputs.patterns import around, named_by, offer, selecting
from coassign.inputs.probe import FEWEST_VALUES, Kind, Probe, correlation, spaced
from coassign.inputs.sample_names import is_file_name, unnumbered
from coassign.inputs.vocabulary import is_not_a_sample, names_average
from coassign.notes import files as say

Family: TypeAlias = dict[int, str]
"""The sample's name for each of its columns."""
_MARKS = " _.:-"
_GAP = re.compile(f"(?<=[^{_MARKS}])[{_MARKS}]+(?=[^{_MARKS}])")
_MOST_FAMILIES, _SAMPLES_JUDGED = 12, 6
_DWARFED = 3
"""By so many powers of ten, intensities exceed the counts of their peptides."""


class Affix(NamedTuple):
    """What stands before the sample's name in a family's columns, or after it."""

    prefix: str = ""
    suffix: str = ""

    @property
    def label(self) -> str:
        return (self.prefix + self.suffix).strip(_MARKS) or "unlabelled"


def by_affix(columns: Mapping[int, str]) -> dict[Affix, Family]:
    """Give every prefix and suffix that several names share, with what is left of those names."""
    found: dict[tuple[str, str], Family] = defaultdict(dict)
    for j, name in columns.items():
        for gap in _GAP.finditer(name):
            found[name[: gap.end()], ""][j] = name[gap.end() :]
            found["", name[gap.start() :]][j] = name[: gap.start()].removeprefix("datafile:")
    return {Affix(*affix): family for affix, family in found.items() if len(family) > 1}


def choose_family(
    grid: Grid, layer: str | None, listed: Collection[str], excluded: Collection[str]
) -> bool:
    """Keep one set of columns where each sample has several, and tell whether `layer` chose it.

    A known measure, such as counts, is the plain choice. Among others, the user must choose.
    """
    numeric = {j: name for j, name in grid.columns.items() if j not in grid.worded["columns"]}
    columns = {j: name for j, name in numeric.items() if name not in excluded}
    if all(name in listed for name in columns.values()):
        return False
    # A family that lacked one excluded sample would no longer match the others.
    affixes = {a: own for a, own in by_affix(numeric).items() if own.keys() & columns.keys()}
    measures, probe = _measures(columns, affixes), Probe(grid)
    # A sheet that lists whole names has chosen.
    named = [label for label, own in measures.items() if any(numeric[j] in listed for j in own)]
    if named[1:]:
        return False
    layer, rivals = layer or next(iter(named), None), _rivals(measures, affixes, columns)
    are_counts = bool(rivals) and not layer and held_by(next(iter(measures))) == "counts"
    if is_plain := bool(rivals) and not (are_counts and _is_dwarfed(rivals[0], rivals, probe)):
        family = keep_family(grid, measures, layer)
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
    if not families:
        raise CoassignError(
            f"{grid.source} is from {grid.layout.name}, but has no column for each sample. Use the "
            "table of all experiments: proteinGroups.txt, combined_protein.tsv, or for FragPipe's "
            "TMT one in the folder tmt-report."
        )
    matched = named_by(pattern, grid.columns).keys() if pattern else set[int]()
    default = next((label for label, own in families.items() if matched & own.keys()), None)
    family = choose_layer(layer, families, "column family", grid.notes, default)
    kept = set(families[family].values())
    rivals = (names.values() for names in families.values() if kept.intersection(names.values()))
    if lost := sorted({name for names in rivals for name in names} - kept):
        grid.notes.append(say.lacking_family(lost, family))
    grid.layout = grid.layout._replace(holds=held_by(family) or grid.layout.holds)
    grid.columns = families[family]
    return family


def has_families(columns: Mapping[int, str]) -> bool:
    """Tell whether the names hold a known measure, or cross samples with something else."""
    affixes = by_affix(columns)
    return bool(_measures(columns, affixes)) or any(_crossed(columns, affixes))


def held_by_samples(grid: Grid) -> Holds:
    """Give the kind of values that a word in most samples' columns promises, such as `_TPM`."""
    written = dict(enumerate(grid.written(spaced(list(grid.samples), 50))))
    measures = _measures(written, by_affix(written)).items()
    return next((held_by(label) for label, own in measures if 2 * len(own) > len(written)), None)


def _measures(columns: Mapping[int, str], affixes: Mapping[Affix, Family]) -> dict[str, Family]:
    """Give the families of known measures, in order of preference. The longest label counts."""
    known = sorted((a for a in affixes if measure_rank(a.label) >= 0), key=lambda a: len(a.label))
    spellings = {squash(affix.label): affix.label for affix in known}
    found: dict[str, Family] = defaultdict(dict)
    longest = {j: affix for affix in known for j in affixes[affix]}
    for j, affix in sorted(longest.items()):
        found[spellings[squash(affix.label)]][j] = affixes[affix][j]
    samples = {name for family in found.values() for name in family.values()}
    families = {Affix().label: {j: name for j, name in columns.items() if name in samples}}
    families |= {label: found[label] for label in sorted(found, key=measure_rank)}
    return {label: family for label, family in families.items() if len(family) > 1}


def _rivals(
    measures: Mapping[str, Family], affixes: Mapping[Affix, Family], columns: Mapping[int, str]
) -> list[Family]:
    """Give the families of the first measure's samples, if it can do without all other columns."""
    if not measures:
        return []
    (label, first), *others = measures.items()
    samples = set(first.values())
    large = (own for own in affixes.values() if 2 * len(own) > len(samples))
    twins = [own for own in large if samples.issuperset(own.values())]
    crossed = set[int]().union(*twins)
    rest = [j for j in columns if j not in crossed and not is_not_a_sample(columns[j])]
    # Area_1 and Control_1 are two samples.
    are_most = len(crossed) > len(rest) and not all(map(str.isdecimal, samples))
    has_twin = any(len(samples.intersection(own.values())) > 1 for _, own in others)
    # The other columns of GenomeStudio and of a peak table describe the features.
    is_alone = squash(label).startswith(("avg", "peak")) or all(map(is_file_name, samples))
    return [first, *twins] if has_twin or is_alone or (are_most and crossed - first.keys()) else []


def _is_dwarfed(family: Family, rivals: Iterable[Family], probe: Probe) -> bool:
    """Tell whether a family may count the peptides of another, which dwarfs it."""
    own, *others = (
        Kind.of(probe.block(spaced(list(each), _SAMPLES_JUDGED))) for each in (family, *rivals)
    )
    return own.whole == 1 and any(other.size - own.size > _DWARFED for other in others)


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
        if 1 < len(families) <= _MOST_FAMILIES and 3 * len(samples) * len(families) >= len(places):
            stems = {unnumbered(affix.label) for affix in families if affix != Affix()}
            if len(stems) > 1 or "0" not in min(stems):
                yield families


def _keep_or_ask(
    grid: Grid, families: Mapping[Affix, Family], probe: Probe, listed: Collection[str]
) -> bool:
    """Sort families into kinds, and tell if there are several. Then keep the plain one, or stop.

    Names alone cannot tell WT_1 and KO_1, two samples, from S1_low and S1_high.
    """
    named = {a for a, own in families.items() if any(grid.columns[j] in listed for j in own)}
    if named == {Affix()} and _is_dwarfed(families[Affix()], families.values(), probe):
        named = set()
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
        dropped = {j for kind in kinds if kind not in plain for a in kind for j in families[a]}
        grid.columns = {j: name for j, name in grid.columns.items() if j not in dropped}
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
    kind, other_kind = Kind.of(these), Kind.of(those)
    if kind.is_unlike(other_kind):
        return True
    if all(each > 0.9999 for each in map(correlation, these, those)):
        return not correlation(these[0], those[1]) > 0.9999
    # A bound, an error or a part lies on one side of its value. So does a deeper library's count
    # in most features, and a group of numbered replicates may, but not in step with its partners.
    fewer, more = sorted([np.sum(these < those), np.sum(these > those)])
    if not all(map(str.isdecimal, one.values())):
        is_dwarfed = abs(kind.size - other_kind.size) > _DWARFED
        return bool(is_dwarfed or (more and fewer <= (0 if kind.whole == 1 else 0.05 * more)))
    steps = (np.diff(block, axis=0).ravel() for block in (these, those))
    return not fewer and correlation(next(steps), next(steps)) > 0.3
