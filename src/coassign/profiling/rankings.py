"""Every feature's score in every cluster, as tables and as the files that GSEA and fgsea read."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from coassign.arrays import Floats, Ints, Matrix, Tables, divided
from coassign.inputs.feature_names import symbol_of
from coassign.inputs.features import FeatureInfo
from coassign.inputs.gene_names import genes_of
from coassign.inputs.sparse import SparseMatrix
from coassign.profiling.markers import joined, markers, score
from coassign.settings.names import file_stems
from coassign.study.correlation import correlations

SET_SIZE, LEAST_EFFECT = 100, 0.5
# R's read.table would split such a name, or take it for a quotation, a comment or a gap.
UNREADABLE = re.compile(r"""[\s\x00-\x1f"'#]+|(?<=^NA)$|^$""")


def _likeness(one: Floats, other: Floats) -> float:
    return float(np.nan_to_num(correlations(np.array([one, other]))[1][0], nan=-1))


class Ranking(NamedTuple):
    """One view's genes, each with the column of the feature that stands for it."""

    view: str
    columns: list[int]
    genes: list[str]
    effects: Floats


class Rankings:
    def __init__(
        self,
        wide: Matrix | SparseMatrix,
        clusters: Ints,
        info: FeatureInfo,
        clustered: Collection[str],
        views: Sequence[str] = (),
        limits: Mapping[str, float | None] | None = None,
    ) -> None:
        """`wide` holds measured values, and `limits` each view's detection limit, if any."""
        owners, self._genes = zip(*genes_of(wide.features, info, views), strict=True)
        self._views = owners
        self._stems = {view: f"{stem}." for view, stem in file_stems(views).items()}
        self._features, self._info, self._clustered = wide.features, info, set(clustered)
        self._wide, self._labels, parts, start = wide, clusters, [], 0
        for view, size in Counter(owners).items():
            own = slice(start, start := start + size)
            values = wide.values[:, own] if views else wide.values
            parts.append(score(values, clusters, (limits or {}).get(view)))
        self._scores = joined(parts)
        self.clusters = range(1, int(clusters.max()) + 1)

    def clustered_tables(self, matrix: Matrix) -> Tables:
        """Give the markers among the features that were clustered on, by measured values.

        Those of single cells are among all genes, since components were often clustered on.
        """
        if isinstance(self._wide, SparseMatrix):
            rows = markers(self._features, self._scores)
        elif np.isnan(self._wide.values).any() and (columns := self._columns(matrix)) is not None:
            rows = markers(matrix.features, self._scores.of_features(columns))
        else:
            rows = markers(matrix.features, score(matrix.values, self._labels))
        yield "markers", (row | {"symbol": symbol_of(row["feature"], self._info)} for row in rows)

    def _columns(self, matrix: Matrix) -> Ints | None:
        """Find the clustered features among all. Components are not among them."""
        named, columns = defaultdict(list), []
        for j, name in enumerate(self._features):
            named[name].append(j)
        for name, values in zip(matrix.features, matrix.values.T, strict=True):
            if not (places := named[name]):
                return None
            if len(places) > 1:
                # Of features that share the name, it is the one whose values it follows.
                alike = [_likeness(values, self._wide.values[:, j]) for j in places]
                places.insert(0, places.pop(int(np.argmax(alike))))
            columns.append(places.pop(0))
        return np.array(columns)

    def tables(self) -> Tables:
        for cluster in self.clusters:
            order = np.argsort(-self._scores.effect[cluster - 1], kind="stable").tolist()
            yield "feature_scores", (self._row(cluster, j) for j in order)
            for direction, members in self._sets(cluster):
                fixed = {"direction": direction}
                ranked = enumerate(members, start=1)
                yield (
                    "marker_sets",
                    (self._row(cluster, j) | fixed | {"rank": r} for r, j in ranked),
                )

    def files(self) -> Iterator[tuple[str, str]]:
        """Give each file's name with its text."""
        lines = []
        for cluster in self.clusters:
            for view, _, genes, effects in self.rankings(cluster):
                text = "".join(map("{}\t{!r}\n".format, genes, effects.tolist()))
                yield f"{self._stems.get(view, '')}cluster_{cluster}.rnk", text
            for direction, members in self._sets(cluster):
                about = f"{direction} in cluster {cluster} than in the rest, by Cohen d"
                title = f"CLUSTER_{cluster}_{direction.upper()}"
                if names := dict.fromkeys(filter(None, map(self._names.get, members))):
                    lines.append("\t".join([title, about, *names]))
        yield "clusters.gmt", "".join(f"{line}\n" for line in lines)

    def rankings(self, cluster: int) -> Iterator[Ranking]:
        """Give each view's genes that have an effect in this cluster, the highest first."""
        effects = self._scores.effect[cluster - 1]
        # A feature that is constant on both sides has an infinite effect, which fgsea refuses.
        most = 1 + np.abs(effects[np.isfinite(effects)]).max(initial=0)
        order = np.argsort(-effects, kind="stable")[: np.sum(~np.isnan(effects))].tolist()
        for view in dict.fromkeys(self._views):
            own = [j for j in order if j in self._names and self._views[j] == view]
            yield Ranking(view, own, [self._names[j] for j in own], effects[own].clip(-most, most))

    @cached_property
    def _names(self) -> dict[int, str]:
        """Of features that share a name, the one with the highest mean stands for it.

        That choice is blind to the clusters. The largest effect would favour genes of many probes.
        """
        scores = self._scores
        totals = np.nansum(scores.mean_in * scores.values_in, axis=0)
        means = divided(totals, scores.values_in.sum(axis=0))
        means[np.isnan(scores.effect).all(axis=0)] = np.nan
        chosen: dict[tuple[str, str], int] = {}
        for j in np.argsort(-means, kind="stable")[: np.sum(~np.isnan(means))].tolist():
            if gene := self._genes[j]:
                chosen.setdefault((self._views[j], UNREADABLE.sub("_", gene)), j)
        return {j: name for (_, name), j in chosen.items()}

    def _row(self, cluster: int, j: int) -> dict[str, Any]:
        feature = self._features[j]
        return {
            "cluster": cluster,
            "feature": feature,
            "position": j + 1,
            "symbol": symbol_of(feature, self._info),
            "description": self._info.get(feature, {}).get("description") or None,
            "clustered": feature in self._clustered,
            "listed_as": self._names.get(j),
            **self._scores.row(cluster, j),
        }

    def _sets(self, cluster: int) -> Iterator[tuple[str, list[int]]]:
        sizes = np.abs(self._scores.effect[cluster - 1])
        for direction, order in self._scores.leading(cluster):
            strong = order[sizes[order] >= LEAST_EFFECT].tolist()
            if members := [j for j in strong if j in self._names or not self._genes[j]]:
                yield direction, members[:SET_SIZE]
