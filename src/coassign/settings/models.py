"""The config. These models are the one source of defaults, checks, schema and reference page."""

import re
from collections import Counter
from collections.abc import Mapping
from itertools import chain
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    PlainValidator,
    SerializeAsAny,
    TypeAdapter,
    field_validator,
    model_validator,
)

from coassign.errors import unknown
from coassign.registry.algorithms import ALGORITHMS
from coassign.registry.own_code import is_own, without_folders
from coassign.settings.choice import with_choice
from coassign.settings.fields import (
    ONE_OR_MORE,
    Columns,
    Count,
    Indices,
    K,
    Path,
    Section,
    Text,
    as_list,
    parse_fronts,
)
from coassign.settings.methods import (
    InSchema,
    Method,
    Recipe,
    method_model,
    parse_method,
)
from coassign.settings.procedure import PRECOMPUTED, Resampler
from coassign.settings.sections import Input, Nulls, Resampling, SolutionName, VerdictSettings
from coassign.settings.study import Features, Sensitivity, TypedColumns

DEFAULT_LARGEST_K = 8
USUAL_METHODS = ["kmeans", "average", "spectral"]
_OF_SAMPLES = "it describes samples, and the clusters hold features."
_NOT_FOR_FEATURES = {
    "input.views": "each view has features of its own. Cluster one matrix at a time.",
    "input.unit": "features are resampled, not samples. To draw the mean of replicates, name "
    "their column in input.classes.",
    "input.technical": f"{_OF_SAMPLES} To remove a batch's effect, name it in adjust.",
    "input.covariates": f"{_OF_SAMPLES} To draw the profiles over a column, use input.classes.",
    "input.survival": f"{_OF_SAMPLES} Remove it.",
    "input.partitions": f"{_OF_SAMPLES} Remove it.",
    "input.runs": "its labels are those of samples. Remove it.",
    "report.other_columns": f"{_OF_SAMPLES} Remove it.",
    "sensitivity": "other preprocessing keeps other features, so their clusters cannot be "
    "compared. Run each choice by itself.",
    "the distance braycurtis": "it compares amounts, and each feature is standardised. Use "
    "euclidean or pearson.",
    "the step pca": "it replaces the features that are to be clustered. Remove it.",
}


class KRange(Section):
    """Every number of clusters from min to max."""

    min: K = 2
    max: K | None = None

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.min > (self.max or DEFAULT_LARGEST_K):
            largest = self.max or f"{DEFAULT_LARGEST_K} by default"
            raise ValueError(f"min is {self.min}, above max, which is {largest}. Raise max.")
        return self


def _parse_k(given: Any) -> KRange | list[int]:
    if isinstance(given, Mapping):
        return KRange.model_validate(given)
    if isinstance(given, str) and not given.isdigit():
        raise ValueError(f"found {given!r}. Write a range as {{min: 2, max: 8}}, or list each k.")
    listed = TypeAdapter[list[int]](Annotated[list[K], Field(min_length=1), ONE_OR_MORE])
    return sorted(set(listed.validate_python(given)))


def _parse_export(given: Any) -> str | list[SolutionName]:
    if isinstance(given, list | Mapping):
        listed = TypeAdapter[list[SolutionName]](Annotated[list[SolutionName], ONE_OR_MORE])
        return listed.validate_python(given)
    if given not in ("auto", "all", "none"):
        raise ValueError(unknown("choice", given, ["auto", "all", "none", "[{method, k}, ...]"]))
    return given


Seed = Annotated[int, Field(ge=0)]
Ks = Annotated[KRange | list[int], PlainValidator(_parse_k, KRange | list[K] | K), SerializeAsAny()]


class Arguments(Section):
    """The settings that `assess` and `separation` take."""

    seed: Seed
    preprocess: Recipe = "none"
    k: Ks = Field({"min": 2}, validate_default=True)
    verdict: VerdictSettings


class Look(Section):
    """How one cluster is shown. A name may stand alone."""

    name: Text | None = Field(None, max_length=60)
    colour: str | None = None
    members: Text | None = Field(
        None, description="The code of the cluster's samples, as a stopped run gives it."
    )

    @field_validator("colour")
    @classmethod
    def _is_a_code(cls, colour: str) -> str:
        if not re.fullmatch("#?[0-9a-fA-F]{6}", colour):
            raise ValueError(f'found {colour!r}. Give six hex digits in quotes, as in "#0072b2".')
        return f"#{colour.removeprefix('#').lower()}"


def _as_look(given: Any) -> Any:
    if not isinstance(given, Mapping):
        return {"name": given}
    return {"colour" if key == "color" else key: value for key, value in given.items()}


def _parse_columns(given: Any) -> bool | list[str]:
    return given if isinstance(given, bool) else TypeAdapter(Columns).validate_python(given)


class Report(Section):
    """How the results are presented."""

    title: Text = Field("Cluster validation", max_length=500, description="The page's heading.")
    byline: Text | None = Field(
        None,
        max_length=500,
        description="A line under the heading, such as the facility and the project's number.",
    )
    clusters: dict[Count, Annotated[Look, BeforeValidator(_as_look)]] = Field(
        {},
        description="Names and colours for the headline's clusters: `{1: Basal, 2: {name: Luminal, "
        'colour: "#009e73"}}`. Changing them reclusters nothing. A run stops rather than give '
        "them to other samples.",
    )
    figures: Literal["main", "all"] = Field(
        "main",
        description="`main` draws the figures that the answer needs. `all` adds those of every "
        "method and index, which takes several times as long and reclusters nothing.",
    )
    other_columns: Annotated[
        bool | list[str], PlainValidator(_parse_columns, bool | list[Text] | Text), SerializeAsAny()
    ] = Field(
        False,
        description="Further sheet columns to colour the samples by, which puts their values into "
        "the page: a list, `false`, or `true` for all that could tell groups apart, even names.",
    )


class Settings(Section):
    """The config of one analysis."""

    outdir: Path = Field("results", description="The folder for everything that a run writes.")
    seed: Seed = Field(1, description="Fixes every random choice.")
    input: Input
    cluster: Literal["samples", "features"] = Field(
        "samples",
        description="What is clustered. With `features`, each is standardised after the "
        "preprocessing, and they are grouped by their profiles over the samples.",
    )
    preprocess: Recipe = Field(
        "auto",
        description="A preset's name, or presets and steps in order. `auto` picks a preset and "
        "says why; `none` or `[]` leaves the values alone.",
    )
    adjust: TypedColumns = Field(
        [],
        description="Sheet columns whose effect is removed, after normalising and before features "
        "are chosen. To say how one is read, write `{age: numeric}` or `{plate: categorical}`.",
    )
    features: Features = Field(default_factory=lambda: Features.model_validate({}))
    methods: Annotated[
        list[
            Annotated[
                Method,
                PlainValidator(parse_method),
                SerializeAsAny(),
                InSchema(ALGORITHMS, method_model),
            ]
        ],
        ONE_OR_MORE,
    ] = Field(
        USUAL_METHODS,
        validate_default=True,
        description="Each is an algorithm's name, or a mapping of `name`, `algorithm`, "
        "`distance` and the algorithm's options. Your own, as `module:name` or `file.py:name`, "
        "runs its code. With `[]`, only the verdict's method is run. "
        "That is the default above 10,000 samples, or above 1,000 with `input.partitions`.",
    )
    k: Ks = Field(
        {"min": 2},
        validate_default=True,
        description="The numbers of clusters: `{min: 2, max: 6}`, or a list. Without `max`, up "
        f"to {DEFAULT_LARGEST_K}, or fewer where the resamples are too small, and the verdict may "
        "go further. It bounds the verdict's headline, and never changes its status.",
    )
    resampling: Resampling = Field(default_factory=lambda: Resampling.model_validate({}))
    nulls: Nulls = Field(default_factory=lambda: Nulls.model_validate({}))
    verdict: VerdictSettings = Field(default_factory=lambda: VerdictSettings.model_validate({}))
    sensitivity: Sensitivity = Field(
        "auto",
        description="Other preprocessing under which the verdict is repeated: `auto`, `none`, or "
        "`{top_features: [500, 5000], preprocess: [...]}`. It never changes the main result.",
    )
    indices: Indices = Field(
        "all",
        description="The indices to compute: `all`, `usual`, or a list, which may hold those words "
        "too. Your own, as `module:name` or `file.py:name`, runs its code. Add `:lower` to it if "
        "lower values are better.",
    )
    left_out_features: Count = Field(
        100,
        description="The indices `fom`, `apn`, `ad` and `adm` leave out at most this many features "
        "in turn, drawn at random.",
    )
    refit_samples: Annotated[Count, Field(ge=100)] = Field(
        1000,
        description="The null comparison, and the indices that leave features out, use at most "
        "this many samples, drawn at random. C and E always use all.",
    )
    pareto: Annotated[
        list[list[str]], PlainValidator(parse_fronts, list[list[str]] | list[str])
    ] = Field(
        [["variance", "connectivity"]], description="Pareto fronts, each over two or three indices."
    )
    export_matrices: Annotated[
        str | list[SolutionName],
        PlainValidator(_parse_export, Literal["auto", "all", "none"] | list[SolutionName]),
        SerializeAsAny(),
    ] = Field(
        "auto",
        description="Which C and E to write as text: `auto` (all up to 300 samples, then the "
        "verdict's up to 5,000), `all`, "
        "`none`, or a list of `{method, k}`. At most 10,000 samples.",
    )
    report: Report = Field(default_factory=lambda: Report.model_validate({}))
    custom_rules: Annotated[list[Path], ONE_OR_MORE] = Field(
        [],
        description="Files of your own Snakemake rules, which can take any rule's output. A config "
        "that names any runs their code.",
    )

    @property
    def has_distances(self) -> bool:
        """Whether the matrix holds distances, and no features."""
        return any(method.distance == PRECOMPUTED for method in self.methods)

    @property
    def own_indices(self) -> dict[str, str]:
        """The user's indices as they were written, by their names in the tables."""
        return {without_folders(name): name for name in self._written_indices if is_own(name)}

    @property
    def _written_indices(self) -> list[str]:
        return list(chain(as_list(self.indices), as_list(self.nulls.indices), *self.pareto))

    def as_given(self) -> dict[str, Any]:
        """Give the config for another process, without the defaults that depend on the size."""
        config = self.model_dump(mode="json")
        if "methods" not in self.model_fields_set:
            del config["methods"]
        if "runs" not in self.resampling.model_fields_set:
            del config["resampling"]["runs"]
        return config

    @field_validator("methods")
    @classmethod
    def _names_differ(cls, methods: list[Method]) -> list[Method]:
        # Names become folders, and macOS and Windows ignore their case.
        for name, times in Counter(method.name.casefold() for method in methods).items():
            if times > 1:
                raise ValueError(f"{times} methods are called {name!r}. Give each its own name.")
        return methods

    @model_validator(mode="before")
    @classmethod
    def _spell_out_the_choice(cls, given: Any) -> Any:
        return with_choice(given, USUAL_METHODS) if isinstance(given, Mapping) else given

    @model_validator(mode="before")
    @classmethod
    def _own_runs_replace_resampling(cls, given: Any) -> Any:
        inputs = given.get("input") if isinstance(given, Mapping) else None
        if isinstance(inputs, Mapping) and inputs.get("runs") and given.get("methods") is None:
            return {**given, "methods": []}
        return given

    @model_validator(mode="after")
    def _own_indices_differ(self) -> Self:
        kept = self.own_indices
        for name in filter(is_own, self._written_indices):
            if (other := kept[without_folders(name)]) != name:
                raise ValueError(f"the indices {name} and {other} would share a name. Rename one.")
        return self

    @model_validator(mode="after")
    def _suits_distances(self) -> Self:
        need_features = {
            "give every method that distance": len({m.distance for m in self.methods}) > 1,
            "set preprocess to none": self.preprocess not in ("none", []),
            "leave out adjust, features and cluster": self.cluster != "samples"
            or self.adjust
            or any(self.features.model_dump().values()),
            "resample only the samples, with feature_fraction 1 and no noise": not Resampler(
                self.resampling.scheme, feature_fraction=self.resampling.feature_fraction
            ).keeps_values,
        }
        if self.has_distances and (fix := next(filter(need_features.get, need_features), None)):
            raise ValueError(f"the distance is {PRECOMPUTED}, so there are no features: {fix}.")
        return self

    @model_validator(mode="after")
    def _suits_features(self) -> Self:
        if self.cluster == "samples":
            return self
        given = {f"input.{key}": value for key, value in self.input} | {
            "report.other_columns": self.report.other_columns,
            "sensitivity": self.sensitivity not in ("auto", "none"),
            "the distance braycurtis": any(m.distance == "braycurtis" for m in self.methods or ()),
            "the step pca": not isinstance(self.preprocess, str)
            and any("pca" in step for step in self.model_dump()["preprocess"]),
        }
        for setting, why in _NOT_FOR_FEATURES.items():
            if given[setting]:
                raise ValueError(f"cluster is features, so {setting} makes no sense: {why}")
        return self

    @model_validator(mode="after")
    def _suits_the_inputs(self) -> Self:
        if self.methods and not self.input.has_values:
            raise ValueError("methods is set, but they need input.matrix.")
        if (self.adjust or any(self.features.model_dump().values())) and not self.input.has_values:
            raise ValueError("adjust and features need input.matrix.")
        if self.verdict.use and not self.input.has_values:
            raise ValueError("verdict.use needs input.matrix.")
        if self.input.views and self.preprocess != "auto":
            raise ValueError("with input.views, give preprocess in each view.")
        if self.input.views and self.sensitivity not in ("auto", "none"):
            raise ValueError("with input.views, each view's own verdict replaces sensitivity.")
        return self
