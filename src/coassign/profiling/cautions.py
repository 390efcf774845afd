"""The warnings about the values, the samples, the design and the sexes that go into the verdict."""

from coassign.inputs.features import FeatureInfo
from coassign.profiling.sex import about_sex, sex_genes
from coassign.verdict.cautions import Cautions
from coassign.verdict.origins import origins
from coassign.verdict.summary import Verdict


def study_cautions(verdict: Verdict, info: FeatureInfo) -> Cautions:
    """Give the study's own warnings, and one where sex genes make the clusters."""
    annotation, answer, features = verdict.annotation, verdict.answer, verdict.matrix.features
    yield from ((note.warning, note.text) for note in annotation.notes if note.warning)
    if annotation.of_cells and answer.clusters is not None:
        lone = [
            f"{c} from {each}" for c, each in origins(answer.clusters, annotation.sheet).items()
        ]
        if lone:
            more = f"; and {len(lone) - 4} more" * (len(lone) > 4)
            yield "technical", f"Some clusters have nearly one origin: {'; '.join(lone[:4])}{more}."
    sex = sex_genes(features, info, annotation.views)
    levels = sorted(answer.levels, key=lambda labels: labels is not answer.clusters)
    yield from about_sex(verdict.matrix, levels, sex, annotation.drops_features)
