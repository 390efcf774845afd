"""Every feature's score in every cluster, as tables and as the files that GSEA and fgsea read."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from coassign.arrays import Floats, Ints, Matrix, Tables, divided
from coassign.inputs.feature_names import symbol_of
from coassign.inputs.features import FeatureInfo
from coassign.inputs.gene_names import genes_of
from coassign.inputs.sparse import SparseMatrix
from coassign.profiling.markers import EACH_WAY, joined, score
from coassign.settings.names import file_stems

SET_SIZE, LEAST_EFFECT = 100, 0.5
# R's read.table would split such a name, or take it for a quotation, a comment or a gap.
UNREADABLE = re.compile(r"""[\s\x00-\x1f"'#]+|(?<=^NA)$|^$""")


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
        labels: Mapping[int, str] | None = None,
    ) -> None:
        """`wide` holds measured values, and `limits` each view's detection limit, if any.

        `labels` has the user's own for the clusters, which then name the files and the sets.
        """
        owners, self._genes = zip(*genes_of(wide.features, info, views), strict=True)
        self._views = owners
        self._stems = {view: f"{stem}." for view, stem in file_stems(views).items()}
        self._features, self._info, self._clustered = wide.features, info, set(clustered)
        self._labels, parts, start = labels or {}, [], 0
        for view, size in Counter(owners).items():
            own = slice(start, start := start + size)
            values = wide.values[:, own] if views else wide.values
            parts.append(score(values, clusters, (limits or {}).get(view)))
        self._scores = joined(parts)
        self.clusters = range(1, int(clusters.max()) + 1)

    def tables(self) -> Tables:
        for cluster in self.clusters:
            order = np.argsort(-self._scores.effect[cluster - 1], kind="stable").tolist()
            yield "feature_scores", self._rows(cluster, order)
            for table, lists in (
                ("markers", self._leading(cluster, EACH_WAY)),
                ("marker_sets", self._leading(cluster, SET_SIZE, LEAST_EFFECT)),
            ):
                for direction, members in lists:
                    rows = enumerate(self._rows(cluster, members), 1)
                    yield table, (row | {"rank": r, "direction": direction} for r, row in rows)

    def files(self) -> Iterator[tuple[str, str]]:
        """Give each file's name with its text."""
        lines, stems = [], file_stems(f"cluster_{label}" for label in self._labels.values())
        for cluster in self.clusters:
            label = self._labels.get(cluster, cluster)
            stem = stems.get(f"cluster_{label}", f"cluster_{cluster}")
            for view, _, genes, effects in self.rankings(cluster):
                text = "".join(map("{}\t{!r}\n".format, genes, effects.tolist()))
                yield f"{self._stems.get(view, '')}{stem}.rnk", text
            for direction, members in self._leading(cluster, SET_SIZE, LEAST_EFFECT):
                about = f"{direction} in cluster {label!r} than in the rest, by Cohen d"
                title = f"{stem}_{direction}".upper()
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

    def _rows(self, cluster: int, columns: Sequence[int]) -> Iterator[dict[str, Any]]:
        about = {"cluster": cluster, "label": self._labels.get(cluster)}
        for j, scores in zip(columns, self._scores.rows(cluster, columns), strict=True):
            yield {**self._described[j], **about, **scores}

    @cached_property
    def _described(self) -> list[dict[str, Any]]:
        return [
            {
                "feature": feature,
                "position": j + 1,
                "symbol": symbol_of(feature, self._info),
                "description": self._info.get(feature, {}).get("description") or None,
                "clustered": feature in self._clustered,
                "listed_as": self._names.get(j),
            }
            for j, feature in enumerate(self._features)
        ]

    def _leading(
        self, cluster: int, most: int, least_effect: float = 0
    ) -> Iterator[tuple[str, list[int]]]:
        """Give the highest and the lowest features, each gene once. Every list starts so."""
        sizes = np.abs(self._scores.effect[cluster - 1])
        for direction, order in self._scores.leading(cluster):
            strong = order[sizes[order] >= least_effect].tolist()
            if members := [j for j in strong if j in self._names or not self._genes[j]]:
                yield direction, members[:most]
