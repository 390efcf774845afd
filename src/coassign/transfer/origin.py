"""Take a new cohort from its values as read to the clusters of a finished analysis."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from coassign.arrays import Clustered, Row
from coassign.errors import CoassignError, called
from coassign.inputs.features import FeatureInfo
from coassign.preprocess.arrangement import Steps
from coassign.preprocess.fitted import FittedStep, adjusted_for
from coassign.preprocess.scales import stored_scale
from coassign.settings.names import Kind
from coassign.study.cohort import NewCohort
from coassign.transfer.assignment import Assignment
from coassign.transfer.batches import arrive_in_batches
from coassign.transfer.matching import Symbols
from coassign.transfer.new_samples import arrive, arrive_alone, check_scale, match_as_read
from coassign.transfer.rescaling import refuse_too_few, signs_in_classes
from coassign.verdict.answer import Answer


@dataclass(frozen=True)
class Origin:
    """All that new samples need of an analysis that found clusters."""

    data: Clustered
    answer: Answer
    fitted: Sequence[FittedStep]
    symbols: FeatureInfo
    names: Mapping[int, str | None]
    """The user's own, for the headline's clusters."""
    characteristics: Sequence[Row] = ()
    """Its table of the sheet's columns by cluster."""

    @property
    def adjusted(self) -> dict[str, Kind]:
        """The sheet's columns whose effects the steps remove."""
        return {
            name: "categorical" if isinstance(each, list) else "numeric"
            for name, each in adjusted_for(self.fitted).items()
        }

    def assign(
        self,
        new: NewCohort,
        center: bool = False,
        standardize: bool = False,
        preprocess: str | Steps | None = None,
    ) -> Assignment:
        """Give the cohort the stored steps or, to `standardize` it, steps of its own."""
        old, symbols = self.data.matrix, Symbols(self.symbols, new.symbols)
        signs = list(signs_in_classes(self.characteristics, new.sheet.classes.values()))
        if standardize:
            refuse_too_few(len(new.reading.matrix.samples), scales=True)
            arrivals = arrive_alone(new.reading, preprocess or "auto", old, self.fitted, symbols)
            return Assignment(
                self.data, self.answer, arrivals, True, self.names, self.symbols, True, signs
            )
        if preprocess:
            raise CoassignError(
                f"{called('preprocess')} goes only with {called('--standardize')}. Otherwise the "
                "new samples take the old analysis's steps."
            )
        matrix, clusters = new.reading.matrix, self.answer.clusters
        assert clusters is not None
        match = match_as_read(matrix, old, self.fitted, symbols)
        check_scale(matrix, match, self.fitted, stored_scale(self.fitted, old), center)
        through = partial(arrive, matrix, old, self.fitted, match=match)
        arrivals = arrive_in_batches(through, new.known, self.fitted, old.values, clusters)
        return Assignment(
            self.data, self.answer, arrivals, center, self.names, self.symbols, signs=signs
        )
