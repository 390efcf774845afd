"""Notes and warnings on new samples that are given an earlier analysis's clusters."""

from coassign.notes.record import Names, Wording

matched = Wording[str, float](
    "{0}. In held-out old samples, those alone recover {1:.0%} of a cluster on average."
)
idle_features = Wording[int](
    "Left out {0:matched feature} with gaps in the old samples, or without spread to scale by."
)
poorly_recovered = Wording[int, float](
    "The matched features give only {1:.0%} of the held-out old members of cluster {0} their "
    "cluster, so its new members are likely to be missed too.",
    warning="poorly_recovered",
)
preprocessed_alone = Wording[str]("The new cohort was preprocessed by itself. {0}")
not_adjusted = Wording[str](
    "The new cohort was not adjusted for {0}, since the old effects belong to the old scale."
)
lacks_other_features = Wording[int]("It also lacks {0:feature} that served only to normalise.")
imputed = Wording[int]("Imputed {0:missing value}, as for the old samples.")
taken_for_the_mean = Wording[int]("Took {0:missing value} to be average.")
old_samples = Wording[int](
    "The old analysis holds {0:,} of these samples, by name and values. They play no part in the "
    "test of replication."
)
rescaled = Wording[str](
    "Each feature was {0} within the new cohort. That assumes a mix of subtypes like the old "
    "cohort's, and makes each sample's answer depend on the others."
)
allowed_for = Wording[float](
    "Doubts allow for the platform, on which members lie {0:.0%} further from their centres."
)
another_mix = Wording[str, str](
    "The new cohort seems to have another mix of subtypes than the old one: {0}. Since it was {1} "
    "on its own, samples may then be in the wrong cluster, even where they are not doubted. Give "
    "the whole cohort, if this is a chosen part of one.",
    warning="another_mix",
)
adjusted = Wording[int, str]("Adjusted {0:,} of the new samples for {1}, by the old effects.")
taken_as_average = Wording[int, str](
    "Took {0:new sample} to be average in {1}, for want of a known effect."
)
effects_withheld = Wording[str, Names, int](
    "The old effects of {0} {1:20} would make the fit worse for {2:new sample}, so that adjustment "
    "was not applied. Most likely these are other batches of the same names. A new batch that is "
    "large enough can be assigned by itself, with --center.",
    warning="other_batches",
)
few_and_far = Wording[int, int, str, str, int](
    "No cluster is near {0} of the {1:new sample}. Another batch or laboratory needs {2}, and "
    "another platform {3}. Both take at least {4} samples, with a similar mix of subtypes.",
    warning="shifted_cohort",
)
shifted = Wording[float, str, str](
    "The new samples share an offset from the old ones, of {0:.1f} times a member's usual distance "
    "from its centre. If they hold a similar mix of subtypes, use {1} for another batch or "
    "laboratory, or {2} for another platform.",
    warning="shifted_cohort",
)
