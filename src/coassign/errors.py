"""Faults that a user can mend, results that do not exist, and the wording they share."""

import errno
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from difflib import get_close_matches
from typing import Any

AT_RANDOM = "drawn at random"
"""The mark, in the published column `note`, of a result from part of the data."""
OUT_OF_MEMORY = "Memory ran out. Allow more, or use fewer cores, samples or features."

# How Python, the loader of libraries, OpenBLAS, C++ and the system each say it.
_WRAPPERS = (ImportError, OSError, RuntimeError)
_NO_MEMORY = re.compile(
    "MemoryError|can't start new thread|failed to map segment|Memory allocation still failed"
    "|std::bad_alloc|[Cc]annot allocate memory"
)
_CALLED: ContextVar[Mapping[str, str] | None] = ContextVar("called", default=None)


class CoassignError(ValueError):
    """Bad input or settings. The message is complete, and is shown without a traceback."""


class Undefined(Exception):
    """A fit or an index has no result for these data. The message is the reason."""


def lacked_memory(error: BaseException | None) -> bool:
    """Whether a lack of memory caused this error, which libraries wrap in errors of their own."""
    if error is None:
        return False
    return (
        isinstance(error, MemoryError)
        or (isinstance(error, OSError) and error.errno == errno.ENOMEM)
        or (isinstance(error, _WRAPPERS) and tells_of_no_memory(str(error)))
        or lacked_memory(error.__cause__ or error.__context__)
    )


def tells_of_no_memory(last_words: str) -> bool:
    """For a process or a library that leaves only text."""
    return bool(_NO_MEMORY.search(last_words))


@contextmanager
def calling(names: Mapping[str, str]) -> Iterator[None]:
    """Have messages name these flags or arguments, for a user who has no config at hand."""
    token = _CALLED.set(names)
    try:
        yield
    finally:
        _CALLED.reset(token)


def called(setting: str) -> str:
    """Name a setting as the user gives it."""
    return (_CALLED.get() or {}).get(setting, setting)


def for_config(advice: str, otherwise: str = "") -> str:
    """Give advice that only a config can take, or else what a user without one can do."""
    return advice if _CALLED.get() is None else otherwise


def some(names: Iterable[object], most: int = 5) -> str:
    """Quote the first few names and count the rest."""
    return first_few(list(map(repr, names)), most)


def first_few(texts: Sequence[str], most: int, mark: str = ",") -> str:
    """List the first few texts and count the rest. A semicolon stands before the count too."""
    shown, rest = f"{mark} ".join(texts[:most]), len(texts) - most
    return f"{shown}{mark.strip(',')} and {rest} more" if rest > 0 else shown


def listed(items: Iterable[object]) -> str:
    """Join items as in "a, b and c"."""
    words = list(map(str, items))
    return f"{', '.join(words[:-1])} and {words[-1]}" if len(words) > 1 else "".join(words)


def count(number: int, noun: str) -> str:
    """The number with its noun, in the plural where needed."""
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def natural(text: str) -> list[Any]:
    """A key that sorts plate 2 before plate 10."""
    parts = re.split(r"([0-9]{1,18})", text.casefold())
    return [[int(part) if i % 2 else part for i, part in enumerate(parts)], text]


def random_part(drawn: int, total: int, things: str) -> str:
    """The note beside a result that came from only so many samples or features."""
    return f"from {drawn:,} of {total:,} {things}, {AT_RANDOM}"


def unknown(kind: str, found: object, accepted: Iterable[str]) -> str:
    """Say that a name is not known, with the nearest match and all that would be accepted."""
    choices = list(accepted)
    nearest = get_close_matches(str(found).lower(), choices, n=1)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    return f"unknown {kind} {found!r}.{hint} Accepted: {', '.join(choices) or 'none'}."
