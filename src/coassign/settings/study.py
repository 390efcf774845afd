"""The settings that choose samples, features and views, and that name clinical columns."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import (
    BeforeValidator,
    Field,
    PlainValidator,
    SerializeAsAny,
    TypeAdapter,
    model_validator,
)

from coassign.errors import unknown
from coassign.registry.feature_lists import FEATURE_LISTS
from coassign.settings.fields import (
    ONE_OR_MORE,
    Columns,
    Count,
    Path,
    Pattern,
    Section,
    Text,
    as_list,
)
from coassign.settings.methods import Recipe
from coassign.settings.names import Kind

KINDS = get_args(Kind)
MOST_VARIANTS = 8
"""And views. Each lengthens the names of the files under work/."""


def _one_column_each(given: Any) -> list[Any]:
    items: list[Any] = []
    for item in as_list(given):
        pairs = item.items() if isinstance(item, Mapping) else ()
        for name, kind in pairs:
            if kind not in KINDS:
                raise ValueError(f"for the column {name!r}, {unknown('kind', kind, KINDS)}")
        items += [{name: kind} for name, kind in pairs] or [item]
    return items


def kinds_of(columns: Iterable[str | Mapping[str, Kind]]) -> dict[str, Kind | None]:
    """Give each column of `adjust` or `input.covariates`, with its kind if the user gave one."""
    kinds: dict[str, Kind | None] = {}
    for column in columns:
        kinds |= {column: kinds.get(column)} if isinstance(column, str) else dict(column)
    return kinds


def _column_to_values(given: Any) -> Any:
    if not isinstance(given, Mapping):
        raise ValueError(f"found {given!r}. Write each column with its values: {{lineage: [B]}}.")
    for column, values in given.items():
        if values is None or values == []:
            raise ValueError(f"no value is given for {column!r}. For the missing ones, write NA.")
    return given


def _yes_or_no_as_text(given: Any) -> Any:
    """YAML has forgotten by now whether yes, on or true was typed."""
    return str(given).lower() if isinstance(given, bool) else given


TypedColumns = Annotated[list[Text | dict[Text, Kind]], BeforeValidator(_one_column_each)]
Values = Annotated[list[Annotated[Text, BeforeValidator(_yes_or_no_as_text)]], ONE_OR_MORE]
_ColumnValues = Annotated[dict[Text, Values], BeforeValidator(_column_to_values)]


class Range(Section):
    """The amounts from `min` to `max`, both included."""

    min: float | None = None
    max: float | None = None

    @model_validator(mode="after")
    def _holds_something(self) -> Self:
        if self.min is None and self.max is None:
            raise ValueError("a range needs min, max or both.")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError(f"min is {self.min:g}, which is above max.")
        return self


def _values_or_range(given: Any) -> list[str] | Range:
    if isinstance(given, Mapping | Range):
        return Range.model_validate(given)
    return TypeAdapter[list[str]](Values).validate_python(given)


_Kept = Annotated[
    list[str] | Range, PlainValidator(_values_or_range, list[str] | Range), SerializeAsAny()
]
Keep = Annotated[dict[Text, _Kept], BeforeValidator(_column_to_values)]


class Within(Section):
    """Clusters of an earlier analysis."""

    results: Path
    cluster: Annotated[
        list[Annotated[Count | str, Field(union_mode="left_to_right")]],
        Field(min_length=1),
        ONE_OR_MORE,
    ]
    level: Count | None = None
    members: Text | None = None


class Long(Section):
    """The columns of a table that has a row for each sample and feature."""

    sample: Annotated[list[Text], Field(min_length=1), ONE_OR_MORE]
    feature: Annotated[list[Text], Field(min_length=1), ONE_OR_MORE]
    value: Text

    @model_validator(mode="after")
    def _columns_differ(self) -> Self:
        names = [name.casefold() for name in (*self.sample, *self.feature, self.value)]
        if len(set(names)) < len(names):
            raise ValueError("sample, feature and value must name different columns.")
        return self


class Survival(Section):
    """The sheet's columns of follow-up."""

    time: Annotated[list[Text], Field(min_length=1), ONE_OR_MORE]
    event: Text
    event_value: Values = Field([])
    adjust_for: TypedColumns = Field([])

    @model_validator(mode="before")
    @classmethod
    def _yes_is_a_value(cls, given: Any) -> Any:
        if isinstance(given, Mapping) and isinstance(given.get("event_value"), bool):
            return {**given, "event_value": [given["event_value"]]}
        return given

    @model_validator(mode="after")
    def _two_columns(self) -> Self:
        if self.event.casefold() in map(str.casefold, self.time):
            raise ValueError(f"time and event both name {self.event!r}. They are two columns.")
        outcome = set(map(str.casefold, [*self.time, self.event]))
        if named := [name for name in kinds_of(self.adjust_for) if name.casefold() in outcome]:
            raise ValueError(f"adjust_for names {named[0]!r}, which is the outcome itself.")
        return self


def _built_in_name(given: Any) -> Any:
    name = str(given).lower().replace("hemoglobin", "haemoglobin")
    return name if name in FEATURE_LISTS else given


def _list_or_columns(given: Any) -> "FeatureList":
    if isinstance(given, Mapping) and given:
        return TypeAdapter[dict[str, list[str]]](_ColumnValues).validate_python(given)
    return TypeAdapter[str](Path).validate_python(_built_in_name(given))


FeatureList = str | dict[str, list[str]]
"""A file, a built-in list, or columns of `features.sheet` with the values that select."""
FeatureLists = Annotated[
    list[Annotated[FeatureList, PlainValidator(_list_or_columns, FeatureList), SerializeAsAny()]],
    ONE_OR_MORE,
]


class Features(Section):
    """What the features are called, and which of them are used."""

    sheet: Path | None = Field(
        None, description="A table of symbols, descriptions or other columns, joined by identifier."
    )
    symbol: Text | None = Field(
        None,
        description="The column of `sheet` that holds the symbols. By default, its name tells.",
    )
    keep: FeatureLists = Field(
        [], description="Cluster only on the features in these lists, which are given as in `drop`."
    )
    drop: FeatureLists = Field(
        [],
        description="Leave out the features in these lists: files, values in a column of `sheet` "
        f"as in `{{CHR: [X, Y]}}`, or {', '.join(f'`{name}`' for name in FEATURE_LISTS)}.",
    )
    sets: Annotated[list[Path], ONE_OR_MORE] = Field(
        [],
        description="Files of gene sets (`.gmt`), to describe the clusters by. Changing them "
        "reclusters nothing.",
    )

    @model_validator(mode="after")
    def _columns_have_a_sheet(self) -> Self:
        if self.symbol and not self.sheet:
            raise ValueError(f"symbol names the column {self.symbol!r}, but no sheet is given.")
        columns = [name for item in self.keep + self.drop if type(item) is dict for name in item]
        if columns and not self.sheet:
            raise ValueError(f"a list names the column {columns[0]!r}, but no sheet is given.")
        return self


class View(Section):
    """One kind of measurement of the samples."""

    matrix: Path
    preprocess: Recipe = "auto"
    samples_in: Literal["columns", "rows"] | None = None
    sample_columns: Pattern | None = None
    layer: Text | None = None
    feature_id: Text | None = None
    long: Long | None = None
    missing: Columns = Field([])


class Sweep(Section):
    """The alternatives under which the verdict is repeated."""

    top_features: Annotated[list[Count], ONE_OR_MORE] = Field([])
    preprocess: Annotated[list[Recipe], ONE_OR_MORE] = Field([])

    @model_validator(mode="after")
    def _not_too_many(self) -> Self:
        if not 0 < (variants := len(self.top_features) + len(self.preprocess)) <= MOST_VARIANTS:
            raise ValueError(f"it lists {variants} variants. Accepted: 1 to {MOST_VARIANTS}.")
        return self


def _parse_sensitivity(given: Any) -> str | Sweep:
    if isinstance(given, Mapping):
        return Sweep.model_validate(given)
    if given not in ("auto", "none"):
        raise ValueError(unknown("choice", given, ["auto", "none", "{top_features, preprocess}"]))
    return given


Sensitivity = Annotated[
    str | Sweep,
    PlainValidator(_parse_sensitivity, Literal["auto", "none"] | Sweep),
    SerializeAsAny(),
]
