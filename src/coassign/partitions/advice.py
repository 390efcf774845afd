"""Which of the user's partitions to keep and what to merge, under their own labels."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, fields
from itertools import pairwise
from typing import Any

from coassign.arrays import Ints, Row, Tables, with_columns
from coassign.clustering.labels import Clustering
from coassign.errors import count, first_few, natural, some
from coassign.partitions.judging import Judged, advised
from coassign.settings.sections import MOST_COMPARED
from coassign.study.dataset import Sheet
from coassign.verdict.answer import Pair
from coassign.verdict.origins import origins
from coassign.verdict.pairs import SMALLEST
from coassign.verdict.record import Recommendation
from coassign.verdict.summary import Grouping

_MOST_NAMED = 3


class OwnPartition:
    """A judged partition with the labels that the user wrote."""

    def __init__(self, name: str, labels: Ints, judged: Judged, sheet: Sheet) -> None:
        self.name, self.labels, self.judged, self.k = name, labels, judged, judged.k
        self._written = sheet.partitions[name].texts
        named = zip(labels.tolist(), self._written, strict=True)
        self.names = {cluster: str(text) for cluster, text in named if cluster > 0}
        self.origins = origins(labels, sheet)
        self._groups: dict[int, list[str]] = {}
        for cluster, group in enumerate(judged.groups, start=1):
            self._groups.setdefault(group, []).append(self.names[cluster])
        self.merged = {
            cluster: " + ".join(sorted(self._groups[group], key=natural))
            for cluster, group in enumerate(judged.groups, start=1)
        }

    @property
    def fault(self) -> str | None:
        """Why it is not wholly supported."""
        if not (pairs := self.judged.pairs):
            return "it has one cluster" if self.k < 2 else f"it has over {MOST_COMPARED} clusters"
        unproven = sorted((p for p in pairs if p.apart is False), key=lambda p: -(p.overlap or 0))
        named = [
            " and ".join(map(repr, sorted(self._labels_of(pair), key=natural))) for pair in unproven
        ]
        if named:
            rest = len(named) - 1
            more = f", nor {'is' if rest == 1 else 'are'} {count(rest, 'other pair')}" * bool(rest)
            chained = sum(bool(pair.apart and pair.linked) for pair in pairs)
            through = f", and others link the clusters of {count(chained, 'more pair')}"
            return f"{named[0]} are not shown to be apart{more}{through * bool(chained)}"
        if untested := sum(pair.apart is None for pair in pairs):
            return (
                f"{count(untested, 'pair')} could not be tested, since a cluster needs "
                f"{SMALLEST} independent members"
            )
        return None

    @property
    def merging(self) -> str:
        """What to merge, and what that leaves."""
        joined = [self.merged[group] for group, names in self._groups.items() if len(names) > 1]
        named = some(sorted(joined, key=natural), _MOST_NAMED)
        left = count(len(self._groups), "cluster")
        if joined:
            return f" Merging its {named} leaves {left}."
        is_unproven = any(pair.apart is False for pair in self.judged.pairs)
        return " They hardly mix, so there is nothing to merge." * is_unproven

    def pair_rows(self) -> Iterator[Row]:
        """Give its rows of cluster_pairs.tsv. One of too many clusters gets an empty row."""
        fixed = {"method": self.name, "k": self.k}
        if self.k > MOST_COMPARED:
            yield fixed | dict.fromkeys([*(f.name for f in fields(Pair)), "label", "other_label"])
        for pair in self.judged.pairs:
            label, other = self._labels_of(pair)
            yield asdict(pair) | fixed | {"label": label, "other_label": other}

    def cluster_rows(self, coarser: "OwnPartition | None") -> Iterator[Row]:
        """A cluster's parent is the one of the `coarser` partition that holds most of it."""
        parents = self._parents(coarser.labels) if coarser else {}
        for cluster, stability in enumerate(self.judged.stability, start=1):
            own = [p for p in self.judged.pairs if cluster in (p.cluster, p.other_cluster)]
            parent, origin = parents.get(cluster), self.origins.get(cluster)
            siblings = [
                p for p in own if parent and parents.get(p.cluster) == parents.get(p.other_cluster)
            ]
            yield {
                "method": self.name,
                "cluster": cluster,
                "label": self.names[cluster],
                "size": int((self.labels == cluster).sum()),
                "apart": _all_apart(own),
                "merged": self.merged[cluster],
                "stability": stability,
                "parent": parent,
                "split_apart": _all_apart(siblings),
                "origin_column": origin and origin.column,
                "origin": origin and origin.level,
                "origin_share": origin and origin.share,
            }

    def sample_rows(self, samples: Sequence[str]) -> Iterator[Row]:
        columns = samples, self.labels.tolist(), self._written, self.judged.shares
        for sample, cluster, label, share in zip(*columns, strict=False):
            merged = self.merged.get(cluster)
            yield {"sample": sample, "label": label, "merged": merged, "share": share}

    def _labels_of(self, pair: Pair) -> tuple[str, str]:
        return self.names[pair.cluster], self.names[pair.other_cluster]

    def _parents(self, above: Ints) -> dict[int, int]:
        both = Counter(zip(self.labels.tolist(), above.tolist(), strict=True))
        return {own: parent for (own, parent), _ in reversed(both.most_common()) if parent > 0}


class Advice:
    """The user's partitions from coarse to fine, and the one to keep."""

    def __init__(
        self,
        records: Mapping[str, Any],
        clusterings: Mapping[str, Clustering],
        sheet: Sheet,
        noun: str = "sample",
    ) -> None:
        """`records` has the fields of each partition's Judged."""
        judged = {name: Judged.of_record(each) for name, each in records.items()}
        names = sorted(judged, key=lambda name: judged[name].k)
        labels = {n: fits.labels[judged[n].k] for n in names if (fits := clusterings[n].fits)}
        self.partitions = {
            name: OwnPartition(name, labels[name], judged[name], sheet) for name in names
        }
        self._classes, self._noun = set(sheet.classes), noun
        best = advised({name: judged[name] for name in names})
        self._best = None if best is None else self.partitions[best]
        self._recommended = None if self._best is None or self._best.fault else best

    def recommendation(self, used: str | None = None) -> Recommendation | None:
        """Give its part of the verdict. A known class that is `used` asks for no advice."""
        if self.partitions.keys() <= {used} & self._classes:
            return None
        sentence, reason = self._sentences()
        reason += self._about_left_out() + self._about_origins()
        nearest = self._best.name if self._best else None
        return Recommendation(self._recommended, nearest, sentence, reason)

    def groupings(self) -> dict[str, Grouping]:
        """Give the partitions as `verdict.use` may choose them."""
        return {
            name: Grouping(name, each.k, "user", each.labels, None, each.names, each.judged.pairs)
            for name, each in self.partitions.items()
        }

    def tables(self, samples: Sequence[str], used: str | None = None) -> Tables:
        """`used` names the partition that is the verdict's only level."""
        everyone = list(self.partitions.values())
        for name, own in self.partitions.items():
            level = 1 if name == used else None
            yield "cluster_pairs", with_columns(own.pair_rows(), level=level)
        yield "own_partitions", map(self._row, everyone)
        compared = [each for each in everyone if each.judged.pairs]
        for coarser, each in pairwise([None, *compared]):
            assert each
            yield "own_clusters", each.cluster_rows(coarser)
            yield "merged_partitions", with_columns(each.sample_rows(samples), method=each.name)

    def _row(self, each: OwnPartition) -> Row:
        return {
            "method": each.name,
            "k": each.k,
            "pairs_apart": each.judged.pairs_apart,
            "stability": each.judged.mean_stability,
            "recommended": each.name == self._recommended,
            "merged_k": each.judged.merged_k,
            "reason": each.fault,
        }

    def _sentences(self) -> tuple[str, str]:
        """Give the advice, and its reason."""
        if (best := self._best) is None:
            first = min(self.partitions.values(), key=lambda each: not each.judged.pairs)
            why = f"In {first.name!r}, {first.fault}.{first.merging}"
            return "Keep none of your partitions: none is supported.", why
        if best.fault:
            merge = ", and merge some of its clusters" * (best.judged.merged_k != best.k)
            return (
                f"Of your partitions, keep {best.name!r}{merge}.",
                f"No partition has all of its clusters apart. This is the nearest: of its "
                f"{best.k}, {best.fault}.{best.merging}",
            )
        apart = "both of its clusters" if best.k == 2 else f"all {best.k} of its clusters"
        why = "You gave no finer one, which might hold too."
        if finer := next((each for each in self.partitions.values() if each.k > best.k), None):
            why = f"The next finer is {finer.name!r}, with {finer.k}, but {finer.fault}."
            why += finer.merging
        return f"Of your partitions, keep {best.name!r}: {apart} are apart.", why

    def _about_left_out(self) -> str:
        """Leaving out those that lie between two clusters makes a gap of its own."""
        if not (best := self._best) or not (left := int((best.labels <= 0).sum())):
            return ""
        return (
            f" In {best.name!r}, the tests leave out {count(left, self._noun)} without a cluster, "
            "which can widen the gaps."
        )

    def _about_origins(self) -> str:
        if not (best := self._best) or not best.origins:
            return ""
        named = [f"{best.names[cluster]!r} from {each}" for cluster, each in best.origins.items()]
        listed = first_few(named, _MOST_NAMED)
        return f" In {best.name!r}, some clusters have nearly one origin: {listed}."


def _all_apart(pairs: Sequence[Pair]) -> bool | None:
    """Go by the pairs that were tested, or one stray sample would count against every cluster."""
    tested = [pair.is_parted for pair in pairs if pair.apart is not None]
    return all(tested) if tested else None
