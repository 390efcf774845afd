"""The usual dot plot of single cells: each cluster's leading markers, in every cluster."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from coassign.arrays import Ints, Row, Tables, with_columns
from coassign.errors import natural
from coassign.inputs.feature_names import symbol_of
from coassign.inputs.features import FeatureInfo
from coassign.inputs.sparse import SparseMatrix
from coassign.profiling.markers import score

MOST_GENES, MOST_EACH = 48, 5


def dot_tables(
    expression: SparseMatrix,
    info: FeatureInfo,
    clusters: Ints | None,
    merged: Mapping[str, Sequence[str | None]],
    own_labels: Mapping[int, str],
) -> Tables:
    """Describe the answer's `clusters`, and any partition by its `merged` labels."""
    if clusters is not None:
        labels = {c: own_labels.get(c, str(c)) for c in range(1, int(clusters.max()) + 1)}
        yield "marker_dots", with_columns(dot_rows(expression, clusters, labels, info), method=None)
    for method, texts in merged.items():
        labels = dict(enumerate(sorted(set(filter(None, texts)), key=natural), start=1))
        numbers = {text: cluster for cluster, text in labels.items()}
        own = np.array([numbers.get(text or "", -1) for text in texts])
        yield "marker_dots", with_columns(dot_rows(expression, own, labels, info), method=method)


def dot_rows(
    expression: SparseMatrix, clusters: Ints, labels: Mapping[int, str], info: FeatureInfo
) -> Iterator[Row]:
    """Give rows of marker_dots.tsv. A gene that leads in several clusters is listed once."""
    scores, chosen = score(expression.values, clusters), dict[int, int]()
    each = min(MOST_EACH, max(1, MOST_GENES // len(labels)))
    for cluster in labels:
        higher = dict(scores.leading(cluster))["higher"][: each + len(chosen)].tolist()
        chosen |= dict.fromkeys([j for j in higher if j not in chosen][:each], cluster)
    for j, owner in chosen.items():
        feature = expression.features[j]
        gene = {"feature": feature, "symbol": symbol_of(feature, info), "marker_of": owner}
        for cluster, label in labels.items():
            [own] = scores.rows(cluster, [j])
            found = {"mean": own["mean_in"], "expressed": own["expressed_in"]}
            yield {"cluster": cluster, "label": label} | gene | found
