"""Notes and warnings on new samples that are given an earlier analysis's clusters."""

from coassign.notes.record import Names, Wording

lacks_features = Wording[Names, int](
    "The new matrix lacks {0:,} of the {1:feature} that were clustered on, which play no part: {0}."
)
lacks_other_features = Wording[int]("It also lacks {0:feature} that served only to normalise.")
imputed = Wording[int]("Imputed {0:missing value}, as for the old samples.")
taken_for_the_mean = Wording[int]("Took {0:missing value} for the old mean.")
old_samples = Wording[int](
    "The old analysis holds {0:,} of these samples, by name and values. They play no part in the "
    "test of replication."
)
centred = Wording[()](
    "Each feature was centred within the new cohort. That assumes a mix of subtypes like the "
    "old cohort's, and makes each sample's answer depend on the others."
)
adjusted = Wording[int, str]("Adjusted {0:,} of the new samples for {1}, by the old effects.")
taken_as_average = Wording[int, str](
    "Took {0:new sample} to be average in {1}, for want of a known effect."
)
no_sheet = Wording[()](
    "To give new samples of an old batch its effect, use `coassign assign` with --samples."
)
effects_withheld = Wording[str, Names, int](
    "The old effects of {0} {1:20} would make the fit worse for {2:new sample}, so that adjustment "
    "was not applied. Most likely these are other batches of the same names. A new batch that is "
    "large enough can be assigned by itself, with --center.",
    warning="other_batches",
)
shifted = Wording[float](
    "The new samples share an offset from the old ones, of {0:.1f} times a member's usual distance "
    "from its centre. If they come from another batch, platform or laboratory, and hold a similar "
    "mix of subtypes, centre the cohort: --center, or center=True.",
    warning="shifted_cohort",
)
