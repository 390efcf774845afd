"""The figures' font, without the parts that make it slow to embed in a PDF."""

from contextlib import AbstractContextManager
from pathlib import Path
from string import printable

import matplotlib as mpl
from fontTools.subset import Options, Subsetter
from fontTools.ttLib import TTFont
from matplotlib.font_manager import FontEntry, fontManager

from coassign.store.files import atomic, digest

# Each PDF cuts the font down to its own letters. Nearly all of that time goes to the rules for
# ligatures and accents, which no label needs, and to reading the thousands of other letters.
_LAYOUT_TABLES = ("GSUB", "GPOS", "GDEF", "MATH", "kern", "FFTM")
_USUAL_LETTERS = printable + "±·×–—“”…−≤≥"
_FACES = {"DejaVuSans.ttf": 400, "DejaVuSans-Bold.ttf": 700}
_SHORT = "DejaVu Sans, short"


def use_plain_fonts() -> None:
    """Have Matplotlib take plain copies of its own DejaVu Sans, for as long as the process runs."""
    for face, weight in _FACES.items():
        short = str(_plain_copy(face, _USUAL_LETTERS))
        fontManager.ttflist.append(FontEntry(short, name=_SHORT, weight=weight, size="scalable"))
        fontManager.addfont(_plain_copy(face, ""))
    # Of two equal fonts, the first is found.
    fontManager.ttflist.sort(key=lambda entry: not Path(entry.fname).match("coassign-*/*"))


def shortest_font(text: str) -> AbstractContextManager[None]:
    """Within this, draw with a font that has only the usual letters, if the text has no others."""
    is_usual = set(text).issubset(_USUAL_LETTERS)
    return mpl.rc_context({"font.sans-serif": [_SHORT]} if is_usual else {})


def _plain_copy(face: str, letters: str) -> Path:
    """Give a copy that is kept in Matplotlib's cache. Without `letters`, it has them all."""
    made_of = digest(mpl.__version__, _LAYOUT_TABLES, letters)
    copy = Path(mpl.get_cachedir(), f"coassign-{made_of}", face)
    if not copy.exists():
        source = Path(mpl.get_data_path(), "fonts", "ttf", face)
        with TTFont(source, recalcBBoxes=False, recalcTimestamp=False) as font:
            for table in set(font.keys()).intersection(_LAYOUT_TABLES):
                del font[table]
            if letters:
                subsetter = Subsetter(Options(glyph_names=True, recommended_glyphs=True))
                subsetter.populate(text=letters)
                subsetter.subset(font)
            with atomic(copy) as draft:
                font.save(draft)
    return copy
