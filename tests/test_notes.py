"""The templates of notes: each fits its facts, and keeps the screen's words out of what is sent."""

import pkgutil
import re
from importlib import import_module
from typing import get_args

import pytest

from coassign import notes
from coassign.errors import calling
from coassign.notes.record import Wording, note

MODULES = [import_module(f"coassign.notes.{m.name}") for m in pkgutil.iter_modules(notes.__path__)]
WORDINGS = {n: w for m in MODULES for n, w in vars(m).items() if isinstance(w, Wording)}


def example(kind):
    return {int: 1234, float: 0.5, str: "text", str | None: None}.get(kind, ["a", "b"])


def test_every_template_uses_just_the_facts_that_it_declares():
    assert len(WORDINGS) > 100
    for name, wording in WORDINGS.items():
        kinds = get_args(wording.__orig_class__)
        assert set(map(int, re.findall(r"{(\d)", wording.template))) == set(range(len(kinds))), name
        said = wording(*map(example, kinds))
        assert not set("<|>") & set(said.text + said.public), name


@pytest.mark.parametrize(
    ("template", "fact", "text"),
    [
        ("{0:sample}", 1, "1 sample"),
        ("{0:empty row}", 1200, "1,200 empty rows"),
        ("{0:,} {0:row}: {0:1}", ["a", "b"], "2 2 rows: 'a' and 1 more"),
        ("{0}", list("abcdef"), "'a', 'b', 'c', 'd', 'e' and 1 more"),
        ("{0:*}", list("abcdef"), "'a', 'b', 'c', 'd', 'e', 'f'"),
        ("{0:g} {0:.0%}", 0.5, "0.5 50%"),
    ],
)
def test_a_field_counts_or_lists(template, fact, text):
    assert note(template, fact).text == text


def test_marked_words_stay_on_the_screen():
    said = note("Left out <{0}|{0:sample}>< of {1}>.", ["x"], "folder")
    assert (said.text, said.public) == ("Left out 'x' of folder.", "Left out 1 sample.")


def test_marks_and_settings_in_a_users_text_stay_text():
    with calling({"input.layer": "--layer"}):
        said = note("Set input.layer to {0}<, or {0}>.", text := "<a|b> {1} input.layer")
    assert (said.text, said.public) == (
        f"Set --layer to {text}, or {text}.",
        f"Set --layer to {text}.",
    )
