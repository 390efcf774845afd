"""The sections of the config: what is read, and how much is resampled and tested."""

import codecs
from math import ceil
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from coassign.registry.indices import USUAL
from coassign.registry.null_models import FIRST_LOOK, NULL_MODELS
from coassign.settings.fields import (
    ONE_OR_MORE,
    Columns,
    Count,
    Indices,
    K,
    Key,
    Path,
    Paths,
    Pattern,
    Section,
    Share,
    Text,
    check_shards,
    name_in,
)
from coassign.settings.study import MOST_VARIANTS, Keep, Long, Survival, TypedColumns, View, Within


class Input(Section):
    """The files to read, and what the sample sheet's columns mean."""

    matrix: Path | None = Field(
        None, description="The data. Required, unless `views` or `runs` is given."
    )
    views: dict[Text, View] = Field(
        {},
        description="Several omics of the same samples, in place of `matrix`: `{rna: {matrix: "
        "counts.tsv}, ...}`. Each also takes `preprocess`, `samples_in`, `sample_columns`, "
        "`layer`, `feature_id`, `long` and `missing`.",
    )
    samples_in: Literal["columns", "rows"] | None = Field(
        None,
        description="Whether the samples are the `columns` or the `rows`. By default, the sheet's "
        "names or the table itself decide, and a run stops where that is in doubt.",
    )
    layer: Text | None = Field(
        None,
        description="The values to read from a file that holds several: a layer, a worksheet, a "
        "family of columns, a strand (`unstranded`, `forward` or `reverse`), or a rank of taxa.",
    )
    sample_columns: Pattern | None = Field(
        None,
        description="A regular expression for the whole name of each sample's column, such as "
        "`'(.*)_FPKM'`. Its first group, if any, names the sample. Other columns are annotation.",
    )
    feature_id: Text | None = Field(
        None,
        description="The matrix's column that names the features. By default the first, unless it "
        "repeats itself and a later one does not.",
    )
    long: Long | None = Field(
        None,
        description="`{sample, feature, value}`: the columns of a long table, which has a row for "
        "each sample and feature. The first two may list several, which are joined by `_`.",
    )
    missing: Columns = Field(
        [], description="Further codes for a missing value in the matrix, such as -999 or ND."
    )
    encoding: str | None = Field(
        None, description="The files' encoding, if it is not UTF-8, UTF-16 or Windows-1252."
    )
    exclude_samples: Annotated[list[str], ONE_OR_MORE] = Field(
        [], description="Samples to leave out. Quote a name that looks like a number."
    )
    sample_sheet: Paths = Field(
        None,
        description="A table with a row for every sample, joined by name; or a list of tables, "
        "which are joined on the column that they share.",
    )
    sample_id: Key = Field(
        None,
        description="The sheet's column of names, or several that are joined by `_`. By default, "
        "the one that matches.",
    )
    keep: Keep = Field(
        {},
        description="Only the samples with these values in the sheet, as in `{lineage: [B]}`, or "
        "within a range, as in `{purity: {min: 0.4}}`.",
    )
    within: Within | None = Field(
        None,
        description="Only the samples in a cluster of an earlier analysis: `{results: results_all, "
        "cluster: 1}`. A cluster may be given by its name. With `level`, it is one of that "
        "level. `members` is the code of its samples, as a stopped run gives it.",
    )
    classes: Columns = Field(
        [],
        description="Sheet columns with known groups. They are tested, and compared with the "
        "clusters, but never steer the clustering.",
    )
    technical: Columns = Field(
        [], description="Sheet columns, such as the batch, that should not explain the clusters."
    )
    covariates: TypedColumns = Field(
        [],
        description="Sheet columns to describe the clusters by, or `all`. To say how one is read, "
        "write `{stage: numeric}` or `{site: categorical}`.",
    )
    survival: Survival | None = Field(
        None,
        description="`{time, event}`: the sheet's columns of follow-up. `time` may list "
        "several, of which each sample's first filled one counts. Where the coding is not "
        "plain, `event_value` lists the values that mean an event. `adjust_for` lists the "
        "covariates of a Cox model.",
    )
    unit: Text | None = Field(
        None,
        description="The sheet column that marks replicates, such as the donor. Samples that share "
        "a value count once in tests, and are resampled together.",
    )
    partitions: Columns = Field(
        [], description="Sheet columns with your own clusterings, to choose among."
    )
    runs: Path | None = Field(
        None,
        description="A table of your own resampled clusterings, from which to count C and E. With "
        "it, `methods` is empty unless you set it.",
    )
    unassigned: Columns = Field(
        [],
        description="Labels in `partitions` and `runs` that mean no cluster, besides missing and "
        "negative ones.",
    )

    @property
    def has_values(self) -> bool:
        return bool(self.matrix or self.views)

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str) -> str:
        try:
            return codecs.lookup(name).name
        except LookupError:
            raise ValueError(f"unknown encoding {name!r}. Use a name such as cp1251.") from None

    @model_validator(mode="after")
    def _has_what_it_names(self) -> Self:
        if not self.has_values and (self.runs is None or self.partitions):
            raise ValueError("input.matrix is required.")
        if self.views and (self.matrix or self.layer or self.feature_id or self.long):
            raise ValueError("with views, give matrix, layer, feature_id and long in each view.")
        in_views = any(view.long and view.feature_id for view in self.views.values())
        if in_views or (self.long and self.feature_id):
            raise ValueError("with long, its key feature names the features. Remove feature_id.")
        if self.views and not 2 <= len(self.views) <= MOST_VARIANTS:
            raise ValueError(f"views lists {len(self.views)}. Accepted: 2 to {MOST_VARIANTS}.")
        for key in (
            "keep",
            "within",
            "covariates",
            "survival",
            "feature_id",
            "long",
            "sample_columns",
        ):
            if getattr(self, key) and not self.has_values:
                raise ValueError(f"{key} is set, but it needs input.matrix.")
        # A matrix's own file may hold the columns.
        for key in ("sample_id", "classes", "technical", "unit"):
            if getattr(self, key) and not (self.sample_sheet or self.has_values):
                raise ValueError(f"{key} names a column, but no sample_sheet is given.")
        return self


class Resampling(Section):
    """The runs behind C and E."""

    scheme: Literal["subsample", "bootstrap", "split", "noise", "residuals"] = Field(
        "subsample",
        description="How each run's data is made: `subsample`, `bootstrap`, `split` (into halves), "
        "`noise` or `residuals`.",
    )
    runs: Count = Field(
        250,
        description="Resamples to cluster. With the defaults, a C has a standard error of at most "
        "0.04; four times the runs halve it. The default is 75 above 10,000 samples, or above "
        "1,000 with `input.partitions`.",
    )
    sample_fraction: Share = Field(
        0.8, description="Share of the samples in a `subsample`, rounded down."
    )
    feature_fraction: Share = Field(
        1.0, description="Share of the features in a run, rounded down."
    )
    noise_sd: float = Field(
        0.5, gt=0, description="For the scheme `noise`: its standard deviation over the feature's."
    )
    count_predicted: bool = Field(
        False, description="Let labels predicted for the samples outside a run count in C and E."
    )
    runs_per_shard: Count | None = Field(
        None,
        description="Runs in one job. By default 125, or up to 1,000 where runs are quick. It "
        "never changes a result.",
    )

    @model_validator(mode="after")
    def _not_too_many_jobs(self) -> Self:
        check_shards(self.runs, self.runs_per_shard or self.runs, "runs_per_shard")
        return self

    @model_validator(mode="after")
    def _suits_the_scheme(self) -> Self:
        used_by = {
            "sample_fraction": ["subsample"],
            "noise_sd": ["noise"],
            "count_predicted": ["subsample", "bootstrap", "split"],
        }
        for key, schemes in used_by.items():
            changed = getattr(self, key) != Resampling.model_fields[key].default
            if changed and self.scheme not in schemes:
                raise ValueError(
                    f"{key} is for the scheme {' or '.join(schemes)}, not {self.scheme}."
                )
        if self.scheme == "split" and self.runs % 2:
            raise ValueError(f"runs is {self.runs}, but a split is two runs. Use an even number.")
        return self


class Nulls(Section):
    """The data without clusters that the indices are compared with."""

    models: Annotated[list[Annotated[str, name_in("null model", NULL_MODELS)]], ONE_OR_MORE] = (
        Field(["ellipsoidal", "uniform"], description="Null models; `[]` skips the comparison.")
    )
    datasets: Count = Field(
        39, description="Data sets from each model. The smallest p-value is 1 / (datasets + 1)."
    )
    runs: Annotated[Count, Field(ge=2)] = Field(
        12, description="Resamples behind a stability index, for null and observed data alike."
    )
    indices: Indices = Field(
        "usual",
        description="The indices to compare with null data: `all`, a list, or `usual`, which means "
        f"{', '.join(USUAL)}.",
    )
    stop_early: bool = Field(
        True,
        description=f"After {FIRST_LOOK} data sets, stop resampling them at each k where the "
        "stability indices' comparison is settled. `null_datasets` says how many were used.",
    )
    datasets_per_shard: Count | None = Field(
        None,
        description="Data sets in one job. By default 50, or 100 in a small study. It never "
        "changes a result.",
    )

    @field_validator("models")
    @classmethod
    def _once_each(cls, models: list[str]) -> list[str]:
        return list(dict.fromkeys(models))

    @model_validator(mode="after")
    def _not_too_many_jobs(self) -> Self:
        check_shards(self.datasets, self.datasets_per_shard or 100, "datasets_per_shard")
        return self


class SolutionName(Section):
    """One method at one k."""

    method: Text
    k: K


class Use(Section):
    """The grouping that is described. The verdict's tree needs no method, and a column no k."""

    method: Text | None = None
    k: K | None = None
    partition: Literal["fit", "consensus"] = "fit"

    @model_validator(mode="after")
    def _names_something(self) -> Self:
        if self.method is None and self.k is None:
            raise ValueError("give a number of clusters, a method with its k, or a column.")
        if self.partition == "consensus" and self.k is None:
            raise ValueError("consensus classes need a method and its k, as in pam:4:consensus.")
        return self


MOST_CLUSTERS = 64
MOST_COMPARED = 100
"""Clusters in one partition, since every two are tested."""


class VerdictSettings(Section):
    """The test for clusters, and the solution that is reported."""

    datasets: Count = Field(199, description="Null data sets behind the verdict's p-value.")
    level: float = Field(
        0.05, gt=0, lt=1, description="The largest p-value that counts as structure."
    )
    largest_k: K | None = Field(
        None,
        description="How far the headline may go past the range of `k`, where the data support "
        f"it. By default to {MOST_CLUSTERS} if `k` has no `max`, and otherwise not at all.",
    )
    use: Annotated[Use | None, BeforeValidator(lambda given: given, Use | K | Text | None)] = Field(
        None,
        description="The grouping to describe, whatever the verdict: a number for the tree's cut "
        "at that k; `pam:4` or `{method: pam, k: 4}` for a method's; or a column of "
        "`input.classes` or `input.partitions`. `pam:4:consensus`, or `partition: consensus` "
        "beside the method, takes the classes that are cut from C in place of the single fit. It "
        "never alters the test.",
    )
    datasets_per_shard: Count = Field(
        100, description="Data sets in one job. It never changes a result."
    )

    @model_validator(mode="after")
    def _can_reach_the_level(self) -> Self:
        check_shards(self.datasets, self.datasets_per_shard, "datasets_per_shard")
        if 1 / (self.datasets + 1) > self.level:
            raise ValueError(
                f"with {self.datasets} datasets, p can never reach the level {self.level}. Use at "
                f"least {ceil(1 / self.level) - 1}."
            )
        return self
