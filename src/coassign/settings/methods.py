"""The items of `methods` and `preprocess`, whose keys come from the registry."""

import re
from collections.abc import Callable, Mapping
from functools import cache
from itertools import pairwise
from typing import Annotated, Any, Literal, Self

from pydantic import (
    ConfigDict,
    Field,
    JsonValue,
    PlainValidator,
    TypeAdapter,
    field_validator,
    model_validator,
)

from coassign.registry.algorithms import ALGORITHMS, DISTANCES, distances_of
from coassign.registry.own_code import OpenRegistry, checked_reference, is_own, short_name
from coassign.registry.presets import PRESETS
from coassign.registry.steps import STEPS, Step, role
from coassign.settings.fields import Section, Text, as_list, name_in, registered, with_options
from coassign.settings.names import is_plain
from coassign.settings.procedure import PRECOMPUTED

# YAML reads a number such as 1e-3 as text.
_EXPONENT = re.compile(r"-?\d+(?:\.\d*)?[eE][-+]?\d{1,2}")


class Method(Section):
    """An algorithm with its distance and options, under a name."""

    name: Text
    algorithm: str
    distance: Annotated[str, name_in("distance", {**DISTANCES, PRECOMPUTED: None})] = "euclidean"

    @property
    def options(self) -> dict[str, Any]:
        return self.model_dump(exclude=set(Method.model_fields))

    @field_validator("name")
    @classmethod
    def _usable_as_folder(cls, name: str) -> str:
        if not is_plain(name):
            raise ValueError(
                f"{name!r} cannot name a method. Use up to 60 letters, digits, spaces and _.+-(), "
                "beginning with a letter or digit, and not NA or a file's name."
            )
        return name

    @model_validator(mode="after")
    def _distance_applies(self) -> Self:
        own = distances_of(self.algorithm)
        if self.distance not in own and not ALGORITHMS[self.algorithm].any_distance:
            others = ", ".join(name for name, entry in ALGORITHMS.items() if entry.any_distance)
            raise ValueError(
                f"{self.algorithm} is defined for the {' or '.join(own)} distance only, not for "
                f"{self.distance}. These algorithms take any distance: {others}."
            )
        return self


class OwnMethod(Method):
    """A clusterer of your own, as `module:name` or `file.py:name`. It gets all further keys."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, JsonValue] = Field(init=False)

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, given: Any) -> Any:
        """Only the user's code knows its options, and None may be a value of one."""
        if not isinstance(given, Mapping):
            return given
        numbers = {key: float(v) for key, v in given.items() if _EXPONENT.fullmatch(str(v))}
        return {**given, **numbers}


@cache
def method_model(algorithm: str) -> type[Method]:
    """`Method`, with a field for each of this algorithm's options."""
    named = {"name": (Text, algorithm), "algorithm": (Literal[algorithm], algorithm)}
    return with_options(Method, ALGORITHMS[algorithm], **named)


def parse_method(given: Any) -> Method:
    """Read `kmeans`, or `{name: km1, algorithm: kmeans, starts: 1}`."""
    fields = dict(given) if isinstance(given, Mapping) else {"algorithm": given}
    if "algorithm" not in fields and str(fields.get("name")).lower() not in ALGORITHMS:
        raise ValueError(
            f"{given!r} has no key 'algorithm'. Write, for example, {{name: km1, "
            f"algorithm: kmeans, starts: 1}}. Algorithms: {', '.join(ALGORITHMS)}."
        )
    if is_own(own := fields.get("algorithm", "")):
        return OwnMethod.model_validate({"name": short_name(checked_reference(own)), **fields})
    algorithm = registered("algorithm", fields.get("algorithm", fields.get("name")), ALGORITHMS)
    return method_model(algorithm).model_validate(
        {"name": algorithm, **fields, "algorithm": algorithm}
    )


@cache
def step_model(name: str) -> type[Section]:
    """The model of `{name: {option: value}}`."""
    options = with_options(Section, STEPS[name])
    return type(f"{name}_step", (Section,), {"__annotations__": {name: options}})


def parse_step(given: Any) -> dict[str, dict[str, Any]]:
    """Read `center`, or `{log: {base: e}}`, into the second form with every option spelt out."""
    step = given if isinstance(given, Mapping) else {str(given): None}
    if len(step) != 1:
        raise ValueError(
            f"found {given!r}, but a step is one name with its options indented below it, such "
            f"as {{log: {{base: 2}}}}. Steps: {', '.join(STEPS)}."
        )
    [(written, options)] = step.items()
    name = registered("step", written, STEPS)
    return step_model(name).model_validate({name: {} if options is None else options}).model_dump()


def parse_recipe(given: Any) -> str | list[dict[str, dict[str, Any]]]:
    """A preset's name, or a list of steps with every option spelt out."""
    if isinstance(given, str) and given.lower() not in STEPS:
        return registered("preset", given, {"auto": None, **PRESETS})
    steps: list[Step] = []
    for item in as_list(given):
        name = item.lower() if isinstance(item, str) else None
        if name == "auto":
            raise ValueError(
                "auto cannot stand among steps. `coassign check` says which preset it would "
                "choose: list that one."
            )
        steps += PRESETS[name].steps if name in PRESETS else [parse_step(item)]
    return _batches_before_choice(steps, given)


def _batches_before_choice(steps: list[Step], given: Any) -> list[Step]:
    """In `[preset, combat]`, the preset's choice of features would favour the batch's."""
    for before, item in pairwise(as_list(given)):
        if isinstance(before, str) and before.lower() in PRESETS and PRESETS[before.lower()].steps:
            step = None if isinstance(item, str) and item.lower() in PRESETS else parse_step(item)
            if step and role(step) == "adjust":
                place = steps.index(step)
                choice = max(i for i in range(place) if role(steps[i]) == "choose")
                steps.insert(choice, steps.pop(place))
    return steps


class InSchema:
    """Tell the JSON schema that an item is a registered name, or a mapping of its options."""

    def __init__(self, registry: Mapping[str, Any], model: Callable[[str], type[Section]]) -> None:
        self._registry, self._model = registry, model

    def __get_pydantic_json_schema__(self, schema: Any, handler: Any) -> dict[str, Any]:
        # The models are built only now: every run parses settings, and none needs the schema.
        adapters = [TypeAdapter(self._model(name)) for name in self._registry]
        forms = [{"enum": list(self._registry)}, *(handler(a.core_schema) for a in adapters)]
        if isinstance(self._registry, OpenRegistry):
            own = {"type": "string", "pattern": ":"}
            forms += [
                own,
                {"required": ["algorithm"], "properties": {"algorithm": own}, "type": "object"},
            ]
        return {"anyOf": forms}


class RecipeInSchema:
    """Tell the JSON schema that `preprocess` is a preset's name, or a list of steps."""

    def __get_pydantic_json_schema__(self, schema: Any, handler: Any) -> dict[str, Any]:
        step = InSchema(STEPS, step_model).__get_pydantic_json_schema__(schema, handler)
        step["anyOf"].append({"enum": list(PRESETS)})
        return {"anyOf": [{"enum": ["auto", *PRESETS]}, {"type": "array", "items": step}]}


Recipe = Annotated[str | list[Step], PlainValidator(parse_recipe), RecipeInSchema()]
