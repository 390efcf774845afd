"""What the sections of the config are made of: their base model, and shared kinds of value."""

import re
from collections.abc import Mapping
from os.path import expanduser
from typing import Annotated, Any, TypeVar, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    SerializeAsAny,
    TypeAdapter,
    create_model,
    model_validator,
)

from coassign.errors import unknown
from coassign.registry.entries import Entry
from coassign.registry.indices import INDICES
from coassign.registry.own_code import LOWER, checked_reference, is_own

LARGEST_K = 1_000
MOST_RUNS = 1_000_000
MOST_SHARDS = 10_000


class Section(BaseModel):
    """A mapping in the config. A key left empty takes its default."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, given: Any) -> Any:
        if isinstance(given, cls):
            return given
        if not isinstance(given, Mapping):
            keys = ", ".join(cls.model_fields) or "none"
            raise ValueError(f"found {given!r}, but expected a mapping. Its keys: {keys}.")
        for key, value in given.items():
            if key not in cls.model_fields:
                raise ValueError(unknown("key", key, cls.model_fields))
            # YAML reads yes, no, on and off as booleans, which would pass for 1 and 0.
            kind = cls.model_fields[key].annotation
            if isinstance(value, bool) and bool not in (kind, *get_args(kind)):
                remedy = _instead_of_yes_or_no(key, kind, value)
                raise ValueError(f"{key} is {str(value).lower()}, but takes no yes or no. {remedy}")
        return {key: value for key, value in given.items() if value is not None}


def _instead_of_yes_or_no(key: str, kind: Any, value: bool) -> str:
    off = {
        "nulls": "{models: []}",
        "models": "[]",
    } | dict.fromkeys(["preprocess", "export_matrices", "sensitivity"], "none")
    if key in off:
        return "For the default, leave it out." if value else f"Write {key}: {off[key]}."
    if isinstance(kind, type) and issubclass(kind, Section):
        return f"Its keys: {', '.join(kind.model_fields)}."
    return "If text was meant, put it in quotes." if "str" in str(kind) else "Give it a value."


AnySection = TypeVar("AnySection", bound=Section)


def with_options(base: type[AnySection], entry: Entry, **fields: Any) -> type[AnySection]:
    """Extend a model by one field for each option of a registry entry."""
    for option in entry.options:
        limits: dict[str, Any] = {"ge": option.at_least, "gt": option.above, "le": option.at_most}
        fields[option.name] = (
            option.type,
            Field(option.default, description=option.meaning, **limits),
        )
    return create_model(entry.name, __base__=base, __doc__=entry.meaning, **fields)


def registered(kind: str, name: Any, registry: Mapping[str, Any]) -> str:
    """A name as the registry spells it; letter case does not matter."""
    if not isinstance(name, str) or name.lower() not in registry:
        raise ValueError(unknown(kind, name, registry))
    return name.lower()


def name_in(kind: str, registry: Mapping[str, Any]) -> Any:
    """The validator of a field that holds a registered name."""
    return BeforeValidator(lambda name: registered(kind, name, registry))


def as_list(given: Any) -> Any:
    """One item stands for a list of it."""
    return given if isinstance(given, list | tuple) else [given]


def _number_as_text(given: Any) -> Any:
    return str(given) if type(given) in (int, float) else given


# One item may be written without its brackets.
ONE_OR_MORE = BeforeValidator(as_list)
Text = Annotated[str, BeforeValidator(_number_as_text)]


K = Annotated[int, Field(ge=2, le=LARGEST_K)]
Share = Annotated[float, Field(gt=0, le=1)]
Count = Annotated[int, Field(ge=1, le=MOST_RUNS)]
Path = Annotated[Text, Field(min_length=1), AfterValidator(expanduser)]
Columns = Annotated[list[Text], ONE_OR_MORE]


def checked_pattern(text: str) -> str:
    """Refuse a regular expression that does not compile."""
    try:
        re.compile(text)
    except re.error as error:
        raise ValueError(
            f"{text!r} is no regular expression: {error}. Any text is matched by .*, as in "
            "'(.*)_FPKM'."
        ) from None
    return text


Pattern = Annotated[Text, Field(min_length=1), AfterValidator(checked_pattern)]


def _one_or_several(kind: Any) -> PlainValidator:
    """One item is kept as it is, with or without brackets, since published settings show it."""

    def parse(given: Any) -> str | list[str] | None:
        if not isinstance(given, list | tuple):
            return TypeAdapter[str](kind).validate_python(given)
        items = TypeAdapter(list[kind]).validate_python(given)
        return items if items[1:] else next(iter(items), None)

    return PlainValidator(parse, str | list[str] | None)


Paths = Annotated[str | list[str] | None, _one_or_several(Path), SerializeAsAny()]
Key = Annotated[str | list[str] | None, _one_or_several(Text), SerializeAsAny()]


def check_shards(total: int, size: int, key: str) -> None:
    """Refuse a shard size that would flood the scheduler. `key` is the setting to name."""
    if total > size * MOST_SHARDS:
        least = -(-total // MOST_SHARDS)
        raise ValueError(f"{key} is {size}, which makes over {MOST_SHARDS:,} jobs. Use {least}+.")


def _parse_indices(given: Any) -> str | list[str]:
    if given in ("all", "usual"):
        return given
    return [name if name in ("all", "usual") else _index(name) for name in as_list(given)]


def _index(name: Any) -> str:
    return checked_reference(name, LOWER) if is_own(name) else registered("index", name, INDICES)


def parse_fronts(given: Any) -> list[list[str]]:
    """One front may be written without the outer brackets."""
    listed = as_list(given)
    fronts = [listed] if listed and isinstance(listed[0], str) else map(as_list, listed)
    parsed = [list(map(_index, front)) for front in fronts]
    if any(not 2 <= len(set(front)) == len(front) <= 3 for front in parsed):
        raise ValueError(f"found {given!r}, but a front takes two or three different indices.")
    return parsed


Indices = Annotated[str | list[str], PlainValidator(_parse_indices, str | list[str])]
