"""Decide which warnings go with a verdict, and which of them are only remarks."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from coassign.clustering.fitting import UNDECIDED
from coassign.clustering.labels import Clustering
from coassign.coclustering.consensus import FEW_RUNS
from coassign.errors import Undefined
from coassign.inputs.features import FeatureInfo
from coassign.notes import verdict as say
from coassign.notes.alerts import REMARKS
from coassign.notes.design import DRIVES
from coassign.notes.record import Note
from coassign.overlap import Overlap, contingency
from coassign.partitions.origins import origins
from coassign.profiling.replicates import near_duplicates, repeat_by_design
from coassign.profiling.sex import about_sex, sex_genes
from coassign.profiling.technical import Association
from coassign.registry.steps import role
from coassign.settings.sections import MOST_CLUSTERS
from coassign.study.dataset import Annotation
from coassign.study.links import NOTABLE
from coassign.validation.indices.external import ari
from coassign.verdict.summary import Verdict

_AGREES_FROM, _MIXED_FROM, _LEAST_FOLD = 0.5, 0.1, 2


class Caution(NamedTuple):
    kind: str
    message: str
    remark: bool = False
    """Whether it only qualifies a section, and changes nothing that the reader should do."""


def cautions(
    verdict: Verdict,
    links: Sequence[Association],
    clusterings: Mapping[str, Clustering],
    seeks: Mapping[str, str],
) -> Iterator[Caution]:
    """Warn of the answer. `seeks` has the kind of cluster that each of our methods looks for."""

    def said(note: Note, remark: bool = False) -> Caution:
        assert note.warning
        return Caution(note.warning, verdict.in_our_noun(note.text), remark)

    test, level = verdict.found.evidence, verdict.test["level"]
    if test.borderline and test.p_value and test.monte_carlo_se:
        yield said(say.borderline(test.p_value, test.monte_carlo_se, level))
    for link in links if verdict.has_structure else ():
        if link.relation in say.LINKS and link.effect is not None and link.p_value is not None:
            facts = link.column, link.effect, link.p_value, link.confounded_with
            note = say.technical(link.relation, *facts, link.effect < NOTABLE)
            yield said(note, _is_harmless(link, verdict))
    yield from map(said, _about_clusters(verdict) if verdict.has_structure else ())
    # Features with one profile are what clustering them looks for.
    if verdict.units is None and verdict.annotation.of_samples is None:
        with suppress(Undefined):
            if len(rows := verdict.rows[near_duplicates(verdict.seen)]):
                by_design = repeat_by_design(verdict.data, rows, verdict.annotation.sheet)
                yield said(say.replicates(verdict.named(rows)), by_design)
    if verdict.outliers.any():
        yield said(say.outliers(verdict.named(np.flatnonzero(verdict.outliers))))
    yield from map(said, _about_resamples(verdict))
    yield from map(said, _about_methods(verdict, clusterings, seeks))


def study_cautions(
    verdict: Verdict, info: FeatureInfo, links: Sequence[Association]
) -> Iterator[Caution]:
    """Give the study's own warnings, and those where a donor or the sex genes make the clusters."""
    annotation, answer, features = verdict.annotation, verdict.answer, verdict.matrix.features
    notes = list(annotation.notes)
    clusters = answer.clusters if annotation.of_cells else None
    if clusters is not None and (lone := origins(clusters, annotation.sheet)):
        notes.append(say.lone_origins(lone))
    # A batch that moves a component, but cuts across the clusters, casts no doubt on them.
    idle = {
        DRIVES + link.column
        for link in links
        if verdict.has_structure and link.relation == "crossed" and (link.effect or 0) < NOTABLE
    }
    for note in notes:
        if note.warning:
            is_idle = note.name in idle
            yield Caution(note.warning, note.text + say.NOT_THE_CLUSTERS * is_idle, is_idle)
    sex = sex_genes(features, info, annotation.views)
    levels = sorted(answer.levels, key=lambda labels: labels is not answer.clusters)
    for kind, message in about_sex(verdict.matrix, levels, sex, annotation.drops_features):
        yield Caution(kind, message)


def as_rows(found: Iterable[Caution]) -> list[dict[str, Any]]:
    """Give the warnings of verdict.json. Some kinds are always remarks."""
    return [each._asdict() | {"remark": each.remark or each.kind in REMARKS} for each in found]


def _about_clusters(verdict: Verdict) -> Iterator[Note]:
    found, labels = verdict.found, verdict.candidate.labels
    if verdict.candidate.chosen_by == "verdict":
        if found.best_k and found.best_k not in verdict.test["ks"]:
            yield say.k_not_allowed(found.best_k)
        elif verdict.k == MOST_CLUSTERS:
            yield say.k_at_most(verdict.k)
    pairs = verdict.levels[verdict.answer.headline or 0][1]
    if mixed := [p for p in pairs if not p.apart and (p.overlap or 0) >= _MIXED_FROM]:
        yield say.touching([(pair.cluster, pair.other_cluster) for pair in mixed])
    if found.coarse:
        values = verdict.seen.values
        columns = np.flatnonzero(~np.isnan(values).any(axis=0))[found.coarse]
        tallies = (np.unique(values[:, j], return_counts=True) for j in columns)
        commonest = sorted({each[times.argmax()] for each, times in tallies})
        names = [verdict.matrix.features[j] for j in columns]
        yield say.discrete(names, commonest[:5] if _are_as_read(verdict.annotation) else [])
    yield from map(say.only_outliers, np.setdiff1d(labels[labels > 0], labels[~verdict.outliers]))


def _are_as_read(annotation: Annotation) -> bool:
    """Say whether the clustered values are those of the file, which `input.missing` names."""
    done = annotation.preprocessing
    roles = {role(step) for step, idle in zip(done.steps, done.idle, strict=True) if not idle}
    return roles <= {"filter", "choose"} and not annotation.views and annotation.of_samples is None


def _about_resamples(verdict: Verdict) -> Iterator[Note]:
    if not (firmness := verdict.firmness):
        return
    grades = {row["cluster"]: row["firmness"] for row in firmness.clusters()}
    if verdict.has_structure and (weak := [c for c in grades if grades[c] == "weak"]):
        yield say.unstable(weak)
    if verdict.found.status == verdict.found.pattern == "none" and set(grades.values()) == {"firm"}:
        yield say.stable_but_unseparated()
    if thin := firmness.thin_pairs(verdict.whole.with_every_view):
        yield say.thin_pairs(thin, FEW_RUNS)


def _about_methods(
    verdict: Verdict, clusterings: Mapping[str, Clustering], seeks: Mapping[str, str]
) -> Iterator[Note]:
    candidate, failed = verdict.candidate, {}
    agreement: dict[str, float] = {}
    for method, kind in seeks.items():
        if not ((fits := clusterings[method].fits) and (runs := clusterings[method].runs)):
            continue
        reasons = sum(map(Counter, runs.failures.values()), Counter(fits.failures.values()))
        if times := sum(n for reason, n in reasons.items() if reason not in UNDECIDED):
            failed[method] = times
        if kind != seeks.get(candidate.method) and candidate.k in fits.labels:
            overlap = Overlap.of(contingency(candidate.labels, fits.labels[candidate.k]))
            with suppress(Undefined):
                agreement |= {method: ari(overlap)} if overlap.n > 1 else {}
    if verdict.has_structure and max(agreement.values(), default=1) < _AGREES_FROM:
        yield say.disagreement(candidate.k, agreement)
    if failed:
        yield say.failed_fits(failed)


def _is_harmless(link: Association, verdict: Verdict) -> bool:
    """Say whether a measure such as library size differs little, and as chance often has it.

    It lines up perfectly with three against three in one study of ten.
    """
    measure, labels = verdict.annotation.sheet.measures.get(link.column), verdict.candidate.labels
    if measure is None or (link.p_value or 0) <= verdict.test["level"]:
        return False
    medians = [np.median(measure.values[labels == c]) for c in np.unique(labels[labels > 0])]
    return bool(max(medians) < _LEAST_FOLD * min(medians))
