"""What the text of one cell is: a name, a number, a gap or a word."""

import re
import unicodedata
from collections.abc import Callable

MISSING = frozenset({"", "na", "n/a", "n.a.", "nan", "null", "#n/a", "#na", "<na>"})
# In a sample sheet these can be classes: no treatment, receptor negative.
MISSING_NUMBER = MISSING | {"none", "missing", "-nan", "-", "--", ".", "?"}

BREAK = "\x1f"
"""Stands for a tab or a line end inside a cell, since a row is held with tabs between cells."""

_INVISIBLE = str.maketrans({"\ufeff": None, "\u200b": None, "\xa0": " ", "\u202f": " "})
_PUNCTUATION = re.compile(r"[\W_]+")
_NUMBER = re.compile(r"[+-]?(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:[eE][+-]?[0-9]+)?")
_NUMBER_LIKE = re.compile(
    r"[-+−<>~$€ ]*(?:[.,]?\d[\d.,_' ]*(?:e[+-]?\d+)?%?|inf|infinity)|#.*[!?]", re.IGNORECASE
)


def clean(cell: str) -> str:
    """Remove the differences that nobody can see."""
    if not cell.isascii():
        cell = unicodedata.normalize("NFC", cell).translate(_INVISIBLE)
    return cell.strip().replace(BREAK, " ")


def squash(name: str) -> str:
    """Keep only the letters and digits, in lower case."""
    return _PUNCTUATION.sub("", name).casefold()


def label_test(pattern: str) -> Callable[[str], bool]:
    """Give a test of whether a label, once squashed, is one of these."""
    compiled = re.compile(pattern)
    return lambda label: bool(compiled.fullmatch(squash(label)))


def is_gap(cell: str) -> bool:
    """Tell whether a sheet's cell, as written, holds no value."""
    return clean(cell).casefold() in MISSING


def as_number(cell: str | None) -> float | None:
    """Give the number that a cell holds, if it is one."""
    return float(cell.replace(",", ".")) if cell and is_number(cell) else None


def is_number(cell: str) -> bool:
    """Accept a decimal point or a decimal comma, and no thousands separator."""
    return bool(_NUMBER.fullmatch(cell))


def is_missing_number(cell: str) -> bool:
    """More spellings mean a gap among numbers than among a sheet's classes."""
    return cell.casefold() in MISSING_NUMBER


def is_word(cell: str) -> bool:
    """Tell whether this is text, rather than a number, a gap, or a number that went wrong."""
    return not is_missing_number(cell) and not _NUMBER_LIKE.fullmatch(cell)
