"""Decide which warnings go with a verdict, and which of them are only remarks."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

import numpy as np

from coassign.clustering.fitting import UNDECIDED
from coassign.clustering.labels import Clustering
from coassign.coclustering.consensus import FEW_RUNS
from coassign.errors import Undefined
from coassign.inputs.features import FeatureInfo
from coassign.notes import verdict as say
from coassign.notes.alerts import REMARKS, Caution
from coassign.notes.design import DRIVES
from coassign.notes.record import Note
from coassign.registry.steps import role
from coassign.settings.sections import MOST_CLUSTERS
from coassign.study.dataset import Annotation
from coassign.study.links import NEARLY_THE_SAME, NOTABLE
from coassign.validation.indices.external import ari_between
from coassign.verdict.grades import grades_of
from coassign.verdict.origins import origins
from coassign.verdict.replicates import near_duplicates, repeat_by_design
from coassign.verdict.sex import about_sex, sex_genes
from coassign.verdict.summary import Summary
from coassign.verdict.technical import Association

_AGREES_FROM, _MIXED_FROM, _LEAST_FOLD = 0.5, 0.1, 2
_TELLING_FOLD = 1.5
"""A measure that differs less between the clusters is not named in the answer's sentence."""


def cautions(
    summary: Summary,
    links: Sequence[Association],
    clusterings: Mapping[str, Clustering],
    seeks: Mapping[str, str],
) -> Iterator[Caution]:
    """Warn of the answer. `seeks` has the kind of cluster that each of our methods looks for."""

    def said(note: Note, remark: bool = False) -> Caution:
        assert note.warning
        return Caution(note.warning, note.text, remark or note.warning in REMARKS)

    test, level = summary.found.evidence, summary.test["level"]
    if test.borderline and test.p_value and test.monte_carlo_se:
        yield said(say.borderline(test.p_value, test.monte_carlo_se, level))
    for note, is_remark in _about_links(summary, links):
        yield said(note, is_remark)
    yield from map(said, _about_clusters(summary) if summary.is_described else ())
    # Features with one profile are what clustering them looks for.
    if summary.units is None and summary.annotation.of_samples is None:
        with suppress(Undefined):
            if len(rows := summary.rows[near_duplicates(summary.seen)]):
                by_design = repeat_by_design(summary.data, rows, summary.annotation.sheet)
                yield said(say.replicates(summary.named(rows), summary.noun), by_design)
    if summary.outliers.any():
        yield said(say.outliers(summary.named(np.flatnonzero(summary.outliers)), summary.noun))
    yield from map(said, _about_resamples(summary))
    yield from map(said, _about_methods(summary, clusterings, seeks))


def study_cautions(
    summary: Summary, info: FeatureInfo, links: Sequence[Association]
) -> Iterator[Caution]:
    """Give the study's own warnings, and those where a donor or the sex genes make the clusters."""
    annotation, answer, features = summary.annotation, summary.answer, summary.matrix.features
    notes = list(annotation.notes)
    clusters = answer.clusters if annotation.of_cells else None
    if clusters is not None and (lone := origins(clusters, annotation.sheet)):
        notes.append(say.lone_origins({summary.grouping.called(c): lone[c] for c in lone}))
    # A batch that moves a component, but cuts across the clusters, casts no doubt on them.
    idle = {
        DRIVES + link.column
        for link in links
        if summary.is_described and link.relation == "crossed" and (link.effect or 0) < NOTABLE
    }
    for note in notes:
        if note.warning:
            is_idle = note.name in idle
            message = note.text + say.NOT_THE_CLUSTERS * is_idle
            yield Caution(note.warning, message, is_idle or note.warning in REMARKS)
    sex = sex_genes(features, info, annotation.views)
    levels = sorted(answer.levels, key=lambda labels: labels is not answer.clusters)
    for kind, message in about_sex(summary.matrix, levels, sex, annotation.drops_features):
        yield Caution(kind, message)


def technical_causes(summary: Summary, links: Sequence[Association]) -> list[str]:
    """Name the batches and measures that could explain the clusters, or the gradient, alone."""
    if not (summary.is_described or summary.found.pattern == "gradient"):
        return []
    measures = summary.annotation.sheet.measures
    return [
        f"the {link.column}" if link.column in measures else repr(link.column)
        for link in links
        if (link.effect or 0) >= NEARLY_THE_SAME
        and not _is_harmless(link, summary)
        and not _differs_little(link, summary, _TELLING_FOLD)
    ]


def _about_links(summary: Summary, links: Sequence[Association]) -> Iterator[tuple[Note, bool]]:
    """Give each warning of a technical column, and whether it is only a remark."""
    for link in links:
        if link.relation not in say.LINKS or link.effect is None or link.p_value is None:
            continue
        if summary.is_described:
            facts = link.column, link.effect, link.p_value, link.confounded_with
            note = say.technical(link.relation, *facts, link.effect < NOTABLE)
            yield note, _is_harmless(link, summary)
        elif summary.found.pattern == "gradient" and link.effect >= NEARLY_THE_SAME:
            yield say.technical_gradient(link.column, link.effect), _is_harmless(link, summary)


def _about_clusters(summary: Summary) -> Iterator[Note]:
    found, labels = summary.found, summary.grouping.labels
    is_automatic = summary.has_structure and not summary.is_chosen
    if is_automatic:
        if found.best_k and found.best_k not in summary.test["ks"]:
            yield say.k_not_allowed(found.best_k)
        elif summary.k == MOST_CLUSTERS:
            yield say.k_at_most(summary.k)
    pairs = summary.levels[summary.answer.headline or 0][1]
    mixed = [p for p in pairs if not p.apart and (p.overlap or 0) >= _MIXED_FROM]
    # Any other grouping has its grades in the answer's own sentence.
    if mixed and is_automatic:
        yield say.touching([(pair.cluster, pair.other_cluster) for pair in mixed], summary.noun)
    if found.coarse:
        values = summary.seen.values
        columns = np.flatnonzero(~np.isnan(values).any(axis=0))[found.coarse]
        tallies = (np.unique(values[:, j], return_counts=True) for j in columns)
        commonest = sorted({each[times.argmax()] for each, times in tallies})
        names = [summary.matrix.features[j] for j in columns]
        as_read = commonest[:5] if _are_as_read(summary.annotation) else []
        yield say.discrete(names, as_read, summary.annotation.nouns)
    for cluster in np.setdiff1d(labels[labels > 0], labels[~summary.outliers]):
        yield say.only_outliers(summary.grouping.called(cluster))


def _are_as_read(annotation: Annotation) -> bool:
    """Say whether the clustered values are those of the file, which `input.missing` names."""
    done = annotation.preprocessing
    roles = {role(step) for step, idle in zip(done.steps, done.idle, strict=True) if not idle}
    return roles <= {"filter", "choose"} and not annotation.views and annotation.of_samples is None


def _about_resamples(summary: Summary) -> Iterator[Note]:
    firm = (
        {row["cluster"]: row["firmness"] for row in summary.firmness.clusters()}
        if summary.firmness
        else {}
    )
    graded = enumerate(grades_of(summary.standings), start=1)
    weak = {c for c, grade in graded if grade == "unstable"} | {
        c for c in firm if firm[c] == "weak"
    }
    if summary.is_described and weak:
        yield say.unstable([summary.grouping.called(c) for c in sorted(weak)], summary.noun)
    if not (firmness := summary.firmness):
        return
    is_cloud = summary.found.status == summary.found.pattern == "none"
    if is_cloud and not summary.is_described and set(firm.values()) == {"firm"}:
        yield say.stable_but_unseparated()
    if thin := firmness.thin_pairs(summary.whole.with_every_view):
        is_advised = summary.grouping.chosen_by == "advice"
        yield say.few_runs_of_advice() if is_advised else say.thin_pairs(thin, FEW_RUNS)


def _about_methods(
    summary: Summary, clusterings: Mapping[str, Clustering], seeks: Mapping[str, str]
) -> Iterator[Note]:
    candidate, failed = summary.grouping, {}
    agreement: dict[str, float] = {}
    for method, kind in seeks.items():
        if not ((fits := clusterings[method].fits) and (runs := clusterings[method].runs)):
            continue
        reasons = sum(map(Counter, runs.failures.values()), Counter(fits.failures.values()))
        if times := sum(n for reason, n in reasons.items() if reason not in UNDECIDED):
            failed[method] = times
        kinds = {kind, seeks.get(candidate.method)}
        if len(kinds) > 1 and "unknown" not in kinds and candidate.k in fits.labels:
            alike = ari_between(candidate.labels, fits.labels[candidate.k])
            agreement |= {} if alike is None else {method: alike}
    if summary.is_described and max(agreement.values(), default=1) < _AGREES_FROM:
        yield say.disagreement(candidate.k, agreement)
    if failed:
        yield say.failed_fits(failed)


def _is_harmless(link: Association, summary: Summary) -> bool:
    """Say whether a measure such as library size differs little, and as chance often has it.

    It lines up perfectly with three against three in one study of ten.
    """
    is_by_chance = (link.p_value or 0) > summary.test["level"]
    return is_by_chance and _differs_little(link, summary, _LEAST_FOLD)


def _differs_little(link: Association, summary: Summary, fold: float) -> bool:
    """Say whether the column is a measure whose medians in the clusters lie within this fold."""
    if (measure := summary.annotation.sheet.measures.get(link.column)) is None:
        return False
    labels = summary.grouping.labels
    medians = [np.median(measure.values[labels == c]) for c in np.unique(labels[labels > 0])]
    return bool(max(medians) < fold * min(medians))
