"""Give new samples the clusters of a finished analysis, at each level of its verdict."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np

from coassign.arrays import Bools, Clustered, Floats, Ints, Matrix, Row
from coassign.clustering.observations import observations
from coassign.clustering.placing import fitted_rows
from coassign.clustering.points import Points
from coassign.errors import CoassignError, called, count
from coassign.inputs.features import FeatureInfo
from coassign.notes import cohort as say
from coassign.notes.record import Note
from coassign.preprocess.spread import centred, standard_deviations, varies
from coassign.transfer.judging import Judge, Judgement, recovered
from coassign.transfer.new_samples import MOSTLY_MISSING, Arrivals
from coassign.transfer.replication import replication
from coassign.transfer.rescaling import FEWEST, SHIFTED_FROM, rescaled, shift, signs_of_another_mix
from coassign.units import unit_means, units_among
from coassign.verdict.answer import Answer

LEAST_RECOVERED, MOST_LOST = 0.8, 0.05
"""The matched features must recover so much of the clusters, or nearly as much as all do."""


class Assignment:
    """Unless the cohort is centred, a sample's answer does not depend on the others."""

    def __init__(
        self,
        old: Clustered,
        answer: Answer,
        new: Arrivals,
        center: bool,
        names: Mapping[int, str | None] | None = None,
        symbols: FeatureInfo | None = None,
        scale: bool = False,
        signs: Sequence[str] = (),
    ) -> None:
        """`names` are the user's for the headline's clusters. `scale` standardises both cohorts.

        `signs` are those of another mix of subtypes that the cohort's sheet gives.
        """
        assert answer.headline is not None
        self.answer, self.arrivals, self.samples, self.names = answer, new, new.samples, names or {}
        self.rescaling = "standardised" if scale else "centred" if center else None
        self._levels, self._headline = answer.levels, answer.headline
        self.symbols, self._failures = symbols or {}, dict(new.failures)
        whole = ~np.isnan(old.matrix.values).any(axis=0)
        for row in np.flatnonzero(np.isnan(new.values[:, new.usable]).mean(axis=1) > 0.5).tolist():
            self._failures.setdefault(row, MOSTLY_MISSING)
        self.placed: Bools = ~np.isin(np.arange(len(new.samples)), list(self._failures))
        used = new.usable & whole & varies(old.matrix.values) if scale else new.usable & whole
        if scale and self.placed.sum() > 1:
            used &= varies(new.values[self.placed])
        if not used.any():
            raise CoassignError("Each matched feature has gaps in the old samples, or is constant.")
        own = old.matrix.keep_features(np.flatnonzero(used))
        self.features, self.old, values = own.features, own.values, new.values[:, used]
        self.gaps, means = np.isnan(values), self.old.mean(axis=0)
        self.values = np.where(self.gaps, means, values)
        self._is_old = _repeats(self.samples, self.values, own)
        if scale:
            self.old = centred(self.old) / standard_deviations(self.old)
            self.values = rescaled(values, self.placed, scales=True)
            self._is_old |= _measured_again(self.samples, self.values, own.with_values(self.old))
        elif center:
            self.values = means + rescaled(values, self.placed, scales=False)
        rows = fitted_rows(Points(self.old))
        units = rows if old.units is None else old.units[rows]
        self._judges = [Judge(self.old[rows], labels[rows], units) for labels in answer.levels]
        self._further = [
            judge.allow_for(self.values[self.placed]) for judge in self._judges if scale
        ]
        self.recovered = self._recovered(old.matrix.values[np.ix_(rows, whole)], rows, units)
        """For each cluster, the share of held-out old members that the matched features give it."""
        self.notes = list(self._notes(signs))

    @property
    def matching(self) -> str:
        """As in "247 of the 966 clustered features matched through symbols"."""
        new = self.arrivals
        matched = len(new.partners) - new.partners.count(None)
        how = "through symbols" if new.by_symbol else "by name"
        return f"{matched:,} of the {count(len(new.features), 'clustered feature')} matched {how}"

    @cached_property
    def judgements(self) -> list[Judgement]:
        """For each level. They nest, as the levels do, and the headline decides."""
        found = {self._headline: self._judges[self._headline](self.values)}
        finer = range(self._headline + 1, len(self._levels))
        for level in [*finer, *reversed(range(self._headline))]:
            settled = level - 1 if level > self._headline else level + 1
            overlap = np.zeros(
                (self._levels[settled].max() + 1, self._levels[level].max() + 1), bool
            )
            overlap[self._levels[settled].clip(0), self._levels[level].clip(0)] = True
            found[level] = self._judges[level](self.values, overlap[found[settled].clusters, 1:])
        return [found[level] for level in range(len(self._levels))]

    @property
    def headline(self) -> Judgement:
        return self.judgements[self._headline]

    @property
    def limits(self) -> Floats:
        return self._judges[self._headline].limits

    @property
    def doubted(self) -> Bools:
        return ~self.placed | self.headline.is_far | self.headline.is_between

    def rows(self) -> Iterator[Row]:
        """Those of assigned.tsv. Further levels get columns of their own."""
        main = self.headline
        for i, sample in enumerate(self.samples):
            reason = (
                "like no cluster"
                if main.is_far[i]
                else "between clusters"
                if main.is_between[i]
                else None
            )
            row = {
                "sample": sample,
                **self._cells(main, i),
                "reason": self._failures.get(i, reason),
            }
            for key, measure in (("distance", main.distance), ("mismatch", main.mismatch)):
                row[key] = float(measure[i]) if self.placed[i] else None
            for level, each in enumerate(self.judgements if len(self._levels) > 1 else (), start=1):
                row |= {f"level_{level}_{key}": cell for key, cell in self._cells(each, i).items()}
            yield row | {"name": self.names.get(row["cluster"])}

    @property
    def new_answer(self) -> Answer:
        """The new samples' clusters, without those that lie far from all."""
        clusters = np.where(self.placed & ~self.headline.is_far, self.headline.clusters, -1)
        return Answer([clusters], 0) if clusters.max() > 0 else Answer([])

    def replication(self, units: Ints | None, level: float, seed: int) -> list[Row]:
        """Replicates and copies count once, and foreign or old samples take no part.

        Those between the clusters must stay: without them, any cloud would have gaps.
        """
        judge = self._judges[self._headline]
        rows = np.flatnonzero(self.placed & ~self._is_old & ~judge.is_foreign(self.values))
        values, is_far = self.values[rows], self.headline.is_far[rows]
        if len(rows):
            values, own = observations(values, units_among(units, rows))
            is_far = unit_means(is_far[:, None].astype(float), own)[:, 0] > 0.5
        found = replication(judge.model, values, is_far, level, seed)
        sizes = np.bincount(self._levels[self._headline].clip(0)).tolist()
        return [
            {
                **row,
                "old_samples": sizes[row["cluster"]],
                "recovered": self.recovered[row["cluster"] - 1],
            }
            for row in found
        ]

    def _cells(self, found: Judgement, i: int) -> Row:
        if not self.placed[i]:
            return {"cluster": None, "confidence": None, "doubt": True}
        # Confidence weighs one cluster against another, which means nothing far from both.
        is_far = found.is_far[i] or self.headline.is_far[i]
        return {
            "cluster": int(found.clusters[i]),
            "confidence": 0.0 if is_far else float(found.confidence[i]),
            "doubt": bool(is_far or found.is_between[i]),
        }

    def _recovered(self, everything: Floats, rows: Ints, units: Ints) -> Floats:
        """Give `recovered`, and stop if too much was lost with the features that are lacking."""
        labels, new = self._levels[self._headline][rows], self.arrivals
        found = self._judges[self._headline].recovered
        if new.blur is not None and None in new.partners:
            found = recovered(everything, labels, units, everything @ new.blur)
        if not np.isnan(found).all() and (mean := np.nanmean(found)) < LEAST_RECOVERED:
            best = np.nanmean(recovered(everything, labels, units, everything))
            if mean < best - MOST_LOST:
                cure = f" If the names differ, give their symbols in {called('features.sheet')}."
                raise CoassignError(
                    f"{self.matching}{', and standardised' * (self.rescaling == 'standardised')}. "
                    f"In held-out old samples they recover {mean:.0%} of a cluster on average, "
                    f"where all features as clustered recover {best:.0%}. Under "
                    f"{LEAST_RECOVERED:.0%}, new samples cannot be assigned."
                    f"{cure * (not new.by_symbol and None in new.partners)}"
                )
        return found

    def _notes(self, signs: Sequence[str]) -> Iterator[Note]:
        judge, new = self._judges[self._headline], self.arrivals
        if new.by_symbol or None in new.partners:
            yield say.matched(self.matching, float(np.nanmean(self.recovered)))
        yield from new.notes
        if idle := int(new.usable.sum()) - len(self.features):
            yield say.idle_features(idle)
        for cluster in np.flatnonzero(self.recovered < 0.5).tolist():
            yield say.poorly_recovered(cluster + 1, self.recovered[cluster])
        if gaps := int(self.gaps[self.placed].sum()):
            yield say.taken_for_the_mean(gaps)
        if repeated := int(self._is_old.sum()):
            yield say.old_samples(repeated)
        if self.rescaling:
            yield say.rescaled(self.rescaling)
            if self._further and self._further[self._headline] >= 0.005:
                yield say.allowed_for(self._further[self._headline])
            if signs := [*signs, *signs_of_another_mix(judge, self.values[self.placed])]:
                yield say.another_mix("; ".join(signs), self.rescaling)
        elif said := self._about_offset(judge):
            # Two platforms' probes for one gene share no baseline, whatever the scale is called.
            if new.by_symbol:
                raise CoassignError(said.text)
            yield said

    def _about_offset(self, judge: Judge) -> Note | None:
        """Too few samples cannot show an offset, but it would put most far from every cluster."""
        cures = called("--center"), called("--standardize")
        placed, far = int(self.placed.sum()), int(self.headline.is_far[self.placed].sum())
        if placed < FEWEST:
            return say.few_and_far(far, placed, *cures, FEWEST) if 2 * far > placed else None
        offset = shift(judge, self.values, self.headline, self.placed)
        return say.shifted(offset, *cures) if offset >= SHIFTED_FROM else None


def _repeats(names: list[str], values: Floats, old: Matrix) -> Bools:
    rows = dict(zip(old.samples, old.values, strict=True))
    pairs = zip(names, values, strict=True)
    return np.array(
        [n in rows and np.allclose(own, rows[n], 1e-3, 1e-3 * np.ptp(own)) for n, own in pairs]
    )


def _measured_again(names: list[str], values: Floats, old: Matrix) -> Bools:
    """Mark the old samples' namesakes, if most correlate with them more than with any other.

    Names alone cannot tell, since two studies may both number their samples from 1.
    """
    namesakes = np.isin(names, old.samples)
    if not namesakes.any():
        return namesakes
    lengths = np.linalg.norm(old.values, axis=1).clip(1e-300)
    nearest = np.array(old.samples)[(values[namesakes] @ old.values.T / lengths).argmax(axis=1)]
    return namesakes & (np.mean(nearest == np.array(names)[namesakes]) > 0.5)
