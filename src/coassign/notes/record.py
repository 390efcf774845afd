"""The record of something that a user should know, and the templates that word it.

A template is a format string whose fields are the facts, by their place. It has these additions:

- `{0:sample}` counts a number or a collection, as in "3 samples". `{0:,}` gives only the number.
- `{0}` quotes the first five of a collection, `{0:20}` the first twenty, and `{0:*}` all.
- `<words>` are for the screen alone. `<words|others>` gives published files the others instead.
  Whatever names a left-out sample, a folder or a column that no setting names must be so marked.
- A setting such as `input.layer` is named as the user gives it, which may be as a flag.
"""

import logging
import re
import warnings
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from string import Formatter
from typing import Any, Generic, TypeAlias, TypeVarTuple

from coassign.errors import called, count, some

Facts = TypeVarTuple("Facts")
Names: TypeAlias = Collection[str]

_SETTING = re.compile(r"(?:input|features)\.\w+")
_FOR_THE_SCREEN = re.compile(r"<([^|>]*)\|?([^>]*)>")


@dataclass(frozen=True)
class Note:
    """What was dropped, renamed, assumed or doubted."""

    text: str
    """For the screen."""
    public: str
    """For files that are sent on. Empty where the note is for the screen alone."""
    warning: str | None = None
    """Its kind in verdict.json, if it is a warning."""
    name: str = ""
    """Only a kind of note that some caller picks out has one."""
    doubted: tuple[str, ...] = ()
    """Samples whose poor quality would explain it, and so make it needless."""
    dropped: int = 0
    """How many features were dropped on reading. `name` then says what they were."""

    def __str__(self) -> str:
        return f"Warning: {self.text}" if self.warning else self.text

    def in_view(self, view: str) -> "Note":
        """Say which view this is about. A single matrix has no name, and needs none."""
        lead = f"In the view {view}: " if view else ""
        return replace(self, text=lead + self.text, public=self.public and lead + self.public)


class _Fields(Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        are_names = isinstance(value, Collection) and not isinstance(value, str)
        number = len(value) if are_names else value
        if format_spec[:2].isalpha() and len(format_spec) > 1:
            return count(number, format_spec)
        if are_names and format_spec != ",":
            return some(value, number if format_spec == "*" else int(format_spec or 5))
        return format(number, format_spec)


def note(template: str, *facts: object, warning: str | None = None, name: str = "") -> Note:
    """Fill in a template. Users' text must come as a fact, where no mark in it has a meaning."""
    template = _SETTING.sub(lambda found: called(found[0]), template)
    text, public = (_FOR_THE_SCREEN.sub(side, template) for side in (r"\1", r"\2"))
    return Note(_Fields().format(text, *facts), _Fields().format(public, *facts), warning, name)


class Wording(Generic[*Facts]):
    """One kind of note, with the types of its facts. Where its words vary, a function serves."""

    def __init__(self, template: str, warning: str | None = None, name: str = "") -> None:
        self.template, self._warning, self._name = template, warning, name

    def __call__(self, *facts: *Facts) -> Note:
        return note(self.template, *facts, warning=self._warning, name=self._name)


class Dropping(Wording[*Facts]):
    """A note whose first fact is the features that were dropped on reading, or their number."""

    def __call__(self, *facts: *Facts) -> Note:
        features: Any = next(iter(facts))
        dropped = features if isinstance(features, int) else len(features)
        return replace(super().__call__(*facts), dropped=dropped)


def tell(notes: Iterable[Note], stacklevel: int) -> None:
    """Give a Python caller the warnings as such, and the other notes through a logger."""
    for each in dict.fromkeys(notes):
        if each.warning:
            warnings.warn(each.text, stacklevel=stacklevel + 1)
        else:
            # Python shows no lower level unless logging was set up.
            logging.getLogger("coassign").warning(each.text)


def published(notes: Iterable[Note]) -> list[Note]:
    """Give the notes without anything that is for the screen alone, each once."""
    return list(
        dict.fromkeys(replace(each, text=each.public, doubted=()) for each in notes if each.public)
    )
