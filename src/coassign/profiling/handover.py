"""The signature as files that are of use without coassign."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from textwrap import fill

import numpy as np

from coassign.arrays import Ints, Matrix, Row
from coassign.errors import count
from coassign.inputs.feature_names import symbol_of
from coassign.inputs.features import FeatureInfo
from coassign.inputs.gene_names import genes_of
from coassign.inputs.sparse import SparseMatrix
from coassign.notes.record import Note
from coassign.preprocess.spread import feature_spreads
from coassign.preprocess.wide import changes_to_wide
from coassign.profiling.signature import signature
from coassign.registry.presets import FEATURES_KEPT
from coassign.study.dataset import Preprocessing


class Handover:
    """`wide` holds measured values, before any centring or scaling. `found` may be None."""

    def __init__(
        self,
        wide: Matrix | SparseMatrix,
        clusters: Ints,
        units: Ints | None,
        info: FeatureInfo,
        clustered: Collection[str],
        views: Sequence[str] = (),
    ) -> None:
        genes = genes_of(wide.features, info, views)
        columns = _candidates(wide, genes, set(clustered))
        self._features, self._genes = ([x[j] for j in columns] for x in (wide.features, genes))
        self._info, self.found = (
            info,
            signature(
                wide.values[:, columns],
                self._genes,
                clusters,
                units,
            ),
        )

    def centroids(self, labels: Mapping[int, str] | None = None) -> Iterator[Row]:
        """Give the rows of centroids.tsv. Its columns are numbered, or have the user's `labels`."""
        assert self.found
        chosen = self.found.centroids
        heads = {cluster: f"cluster {label}" for cluster, label in (labels or {}).items()}
        for place, j in enumerate(chosen.columns.tolist()):
            feature, centres = self._features[j], enumerate(chosen.centres[:, place].tolist(), 1)
            yield {
                "feature": feature,
                "symbol": symbol_of(feature, self._info) and self._genes[j][1],
                "mean": float(chosen.mean[place]),
                "sd": float(chosen.sd[place]),
                **{heads.get(c, str(c)): x for c, x in centres},
            }

    def about(self, done: Preprocessing, views: Sequence[str], notes: Sequence[Note] = ()) -> str:
        """Say how to use centroids.tsv, and on what scale its means are."""
        assert self.found
        whole = next(self.found.rows())
        accuracy = whole["cross_validated"]
        of_cells = [note.text for note in notes if note.name == "markers_from"]
        steps = [f"- {text}" for text in of_cells or _scale_of_means(done, views)]
        tested = "" if accuracy is None else f"Cross-validation gives {accuracy:.1%}. "
        paragraphs = [
            f"centroids.tsv has {count(whole['features'], 'feature')}, by which "
            f"{whole['given_back']:.1%} of {whole['samples']:,} samples get their cluster back. "
            f"{tested}That reproduces these clusters, and is no proof that they are real.",
            "To classify a sample, subtract `mean` from each of its values and divide by `sd`. Its "
            "cluster is the column after `sd` with the smallest sum of squared differences from "
            "the result. Leave missing values out. Every sample gets a cluster, even one that is "
            "like none.",
            "`mean` and `sd` hold only for values of the same platform and processing. They are "
            f"those of the matrix {'after these steps:' if steps else 'as it was given.'}",
            *steps,
            "On another platform or in another batch, do NOT use `mean` and `sd`: they can put all "
            "samples in one cluster. Match the rows by `symbol` (or by `feature` if that is NA), "
            "take logarithms if the values need them, and average each gene's probes. Then "
            "standardise each gene by that cohort's own mean and standard deviation.",
            "That cohort needs about 20 samples or more, and a mix of subtypes like the old one's. "
            "A cohort of one subtype is wrongly split.",
            "Skip genes that are absent, and never fill them with zeros. If over half are absent, "
            "or all that mark some cluster, use `coassign assign` with the results folder instead.",
        ]
        return (
            "\n\n".join(fill(paragraph, 100, break_on_hyphens=False) for paragraph in paragraphs)
            + "\n"
        )


def _candidates(
    wide: Matrix | SparseMatrix, genes: Sequence[tuple[str, str | None]], clustered: Collection[str]
) -> list[int]:
    """Give each view's clustered features, and then its most variable, that a reader can find."""
    times, columns = Counter(wide.features), []
    for view in dict.fromkeys(view for view, _ in genes):
        own = np.array(
            [
                j
                for j, name in enumerate(wide.features)
                if genes[j][0] == view and genes[j][1] and times[name] == 1
            ],
            int,
        )
        is_other = np.array([wide.features[j] not in clustered for j in own], bool)
        if np.sum(~is_other) >= FEATURES_KEPT:
            own, is_other = own[~is_other], is_other[~is_other]
        if len(own) > FEATURES_KEPT:
            order = np.lexsort((-feature_spreads(wide)[own], is_other))
            own = np.sort(own[order[:FEATURES_KEPT]])
        columns += own.tolist()
    return columns


def _scale_of_means(done: Preprocessing, views: Sequence[str]) -> Iterator[str]:
    """Give the sentences of those steps that changed the values."""
    for lead in [f"View {view}: " for view in views] or [""]:
        own = [i for i, sentence in enumerate(done.sentences) if sentence.startswith(lead)]
        yield from changes_to_wide([done.steps[i] for i in own], [done.sentences[i] for i in own])
