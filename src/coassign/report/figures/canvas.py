"""A figure as a grid of equal panels, saved whole for papers and panel by panel for the page.

The page can then stack the panels on a phone, and set the legends as text. Everything is placed in
inches, since a layout engine would take longer than the drawing. These are inches of the page: on
paper a figure is smaller by SCALE, so that it fits one or two columns of a journal.
"""

import os
from base64 import b64encode
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from functools import cache
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import wrap
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.patches import PathPatch
from matplotlib.textpath import TextPath, text_to_path
from matplotlib.ticker import EngFormatter
from matplotlib.transforms import Affine2D, Bbox, BboxTransformFrom, BboxTransformTo
from PIL import Image

from coassign.arrays import Floats
from coassign.report.blocks import deflated
from coassign.report.catalogue import caption
from coassign.report.colours import INK, MUTED, Key
from coassign.report.figures.fonts import shortest_font, use_plain_fonts
from coassign.store.tables import as_text

DPI, SCALE, SMALLEST_TEXT = 300, 0.8, 6.0
ONE_COLUMN, TWO_COLUMNS = 4.375, 9.0
"""3.5 and 7.2 inches on paper."""
_PAGE_PIXELS = 160
_LINE, _EDGE = 0.2, 0.15

STYLE: dict[Any, Any] = {
    "font.size": 8.5 * SCALE,
    "text.color": INK,
    "axes.labelcolor": INK,
    "axes.edgecolor": MUTED,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "xtick.labelsize": 8 * SCALE,
    "ytick.labelsize": 8 * SCALE,
    "xtick.major.size": 2.5,
    "ytick.major.size": 2.5,
    "xtick.major.pad": 2.5,
    "ytick.major.pad": 2.5,
    "axes.labelpad": 3,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.limits": (-4, 5),
    "axes.formatter.useoffset": False,
    "lines.linewidth": 1.1,
    "lines.markersize": 3,
    "pdf.fonttype": 42,
    "svg.fonttype": "none",
    "svg.hashsalt": "coassign",
    "font.sans-serif": ["DejaVu Sans", "Arial", "Helvetica"],
    # A name with two dollar signs is a name.
    "text.parse_math": False,
}
_DIRECTIONS = np.exp(2j * np.pi * (np.arange(8) + 1) / 8)


@cache
def use_report_style() -> None:
    """Set the style for the rest of the process. A user's matplotlibrc must not reach a report."""
    use_plain_fonts()
    mpl.rcdefaults()
    mpl.rcParams.update(STYLE)


class Canvas:
    """One figure. `name` is its key in the catalogue, and `cell` a panel's width and height."""

    def __init__(
        self, name: str, panels: int, cell: tuple[float, float], columns: int = 3, about: str = ""
    ) -> None:
        self.name, self.cell = name, cell
        self._columns = max(1, min(columns, panels, int(TWO_COLUMNS / cell[0] + 1e-9)))
        self._about = about
        self._size = (cell[0] * self._columns, cell[1] * -(-panels // self._columns))
        self.figure = Figure((SCALE * self._size[0], SCALE * self._size[1]))
        self._panels: list[str] = []
        self.legends: list[tuple[str, list[Key]]] = []
        self.notes: list[str] = []
        """What a reader must know of this figure, such as that it averages samples."""
        self.table: Any = None
        """The DataFrame that is drawn, which the page offers with the figure."""
        self.row_names: tuple[float, float] | None = None
        """Where the rows' names end, from the left and the bottom. They stay in view on a phone."""

    def panel(
        self,
        name: str,
        title: str = "",
        subtitle: str = "",
        margins: tuple[float, float, float, float] = (0.6, 0.45, 0.15, 0.45),
    ) -> Axes:
        """The next panel's axes. Margins are left, bottom, right and top."""
        self._panels.append(name)
        (width, height), (left, bottom, right, top) = self.cell, margins
        letters = int((width - 0.2) * 13)
        self.write(0.12, height - 0.16, drawable(title, letters), weight="bold")
        self.write(
            0.12, height - 0.31, drawable(subtitle, letters + 8), size=SMALLEST_TEXT, color=MUTED
        )
        return self.axes(left, bottom, width - left - right, height - bottom - top)

    def axes(self, left: float, bottom: float, width: float, height: float) -> Axes:
        """Within the current panel."""
        (x, y), (across, up) = self._corner(len(self._panels) - 1), self._size
        box = ((x + left) / across, (y + bottom) / up, width / across, height / up)
        axes = self.figure.add_axes(box)
        # Left to itself, Matplotlib measures all tick labels to place titles that we do not use.
        axes.set_title("", y=1)
        return axes

    def write(self, left: float, bottom: float, text: str, **style: Any) -> None:
        """Place text within the current panel."""
        x, y = self._corner(len(self._panels) - 1)
        self._text(x + left, y + bottom, text, **style)

    def legend(self, title: str, keys: Sequence[Key]) -> None:
        """Add a line below the panels, unless it would be empty or is there already."""
        if keys and (title, list(keys)) not in self.legends:
            self.legends.append((title, list(keys)))

    def save(self, folder: Path, noun: str = "sample") -> dict[str, Any]:
        """Write the PNG, the PDF and the SVG, and return what the page needs.

        `noun` is what was clustered, for the title.
        """
        whole = self._framed(noun)
        top = whole.y1 / SCALE
        folder.mkdir(exist_ok=True)
        pdf, png, svg = (folder / f"{self.name}.{suffix}" for suffix in ("pdf", "png", "svg"))
        self.figure.savefig(
            svg, dpi=DPI, bbox_inches=whole, metadata={"Date": None, "Creator": None}
        )
        picture = self._picture(whole)
        picture.save(png, dpi=(DPI, DPI), compress_level=2)
        with shortest_font(svg.read_text("utf-8")):
            self.figure.savefig(pdf, dpi=DPI, bbox_inches=whole, metadata={"CreationDate": None})
        legends = [(name, [asdict(key) for key in keys]) for name, keys in self.legends]
        panels = {
            name: self._cropped(picture, place, top) for place, name in enumerate(self._panels)
        }
        files = {"svg": deflated(svg.read_bytes()), "tsv": deflated(as_text(self.table).encode())}
        shown = {"cell": self.cell, "panels": panels, "legends": legends, "notes": self.notes}
        return shown | {"files": files, "row_names": self.row_names}

    def whole(self) -> Figure:
        """Give the figure, enlarged so that its title and its legends lie within it."""
        figure, whole = self.figure, self._framed("sample")
        before = BboxTransformTo(Bbox.from_bounds(0, 0, *figure.get_size_inches()))
        moved = before + BboxTransformFrom(whole)
        figure.set_size_inches(*whole.size)
        for axes in figure.axes:
            axes.set_position(axes.get_position(original=True).transformed(moved))
        for artist in [*figure.texts, *figure.artists]:
            artist.set_transform(
                (artist.get_transform() - figure.transFigure) + moved + figure.transFigure
            )
        return figure

    def _framed(self, noun: str) -> Bbox:
        """Draw the title above the panels and the legends below, and give the inches of all."""
        for axes in self.figure.axes:
            # A common factor above the axis would run into the panel's title.
            if axes.get_yscale() == "linear" and np.abs(axes.get_ylim()).max() >= 1e5:
                axes.yaxis.set_major_formatter(EngFormatter(sep=""))
        width, height = self._size
        title = [caption(self.name, noun).title, drawable(self._about, 200)]
        lines = [line for text in title for line in wrap(text, int(width * 11))]
        top = height + _LINE * len(lines) + 0.1
        for row, line in enumerate(lines, start=1):
            self._text(0.12, top - _LINE * row, line, size=8, weight="bold")
        return Bbox(SCALE * np.array([[0, self._draw_footer()], [width, top]]))

    def _picture(self, whole: Bbox) -> Image.Image:
        drawn: Any = FigureCanvasAgg(self.figure)
        self.figure.savefig(os.devnull, format="raw", dpi=DPI, bbox_inches=whole)
        pixels = drawn.buffer_rgba()
        # A figure is full of cycles, and would keep these pixels until the next search for garbage.
        FigureCanvasBase(self.figure)
        return Image.frombytes("RGB", pixels.shape[1::-1], pixels, "raw", "RGBX")

    def _corner(self, place: int) -> tuple[float, float]:
        row, column = divmod(place, self._columns)
        return column * self.cell[0], self._size[1] - (row + 1) * self.cell[1]

    def _text(self, x: float, y: float, text: str, **style: Any) -> None:
        if text:
            self.figure.text(x / self._size[0], y / self._size[1], text, **style)

    def _draw_footer(self) -> float:
        """Legends and notes hang below the panels. Returns where they end."""
        y, width = 0.0, self._size[0]
        for title, keys in self.legends:
            y, title = y - _LINE, drawable(title, 30)
            self._text(_EDGE, y, title, color=MUTED)
            x = _EDGE + (_width(title) + 0.15 if title else 0)
            for key in keys:
                label = drawable(key.label, int(width * 13))
                length = 0.15 + (_width(label) + 0.15 if label else 0)
                if x + length > width:
                    x, y = _EDGE, y - _LINE
                self._draw_glyph(x, y, key)
                self._text(x + 0.15, y, label)
                x += length
        for note in self.notes:
            for line in wrap(drawable(note, 1000), int(width * 15)):
                y -= _LINE
                self._text(_EDGE, y, line, size=SMALLEST_TEXT, color=MUTED)
        return y - 0.1

    def _draw_glyph(self, x: float, y: float, key: Key) -> None:
        """As a shape: as text, it would make each PDF embed the font a second time."""
        if key.glyph:
            shape = TextPath((x, y), key.glyph, size=0.12)
            place = Affine2D().scale(*(1 / side for side in self._size)) + self.figure.transFigure
            self.figure.add_artist(PathPatch(shape, color=key.colour, lw=0, transform=place))

    def _cropped(self, picture: Image.Image, place: int, top: float) -> str:
        (x, y), (width, height) = self._corner(place), self.cell
        box = DPI * SCALE * np.array([x, top - y - height, x + width, top - y])
        size = round(_PAGE_PIXELS * width), round(_PAGE_PIXELS * height)
        left, upper, right, lower = np.minimum(box, picture.size * 2).clip(0).tolist()
        panel, encoded = (
            picture.resize(size, Image.Resampling.BOX, (left, upper, right, lower)),
            BytesIO(),
        )
        panel.save(encoded, "webp", lossless=True, method=1, quality=0)
        return "data:image/webp;base64," + b64encode(encoded.getvalue()).decode()


def save_figures(folder: Path, canvases: Iterable[Canvas], noun: str = "sample") -> dict[str, Any]:
    """Write each in figures/, and give what the page needs of each by its name."""
    return {canvas.name: canvas.save(folder / "figures", noun) for canvas in canvases}


def warm_up() -> None:
    """Save a small figure, since Matplotlib and its helpers load much only when first used."""
    use_report_style()
    canvas = Canvas("answer", 1, (1, 1))
    canvas.panel("")
    canvas.table = pd.DataFrame()
    with TemporaryDirectory() as folder:
        canvas.save(Path(folder))


def drawable(name: str, most: int = 24) -> str:
    """Short enough, and with its code in place of a character that the font lacks.

    Names often differ at one end only, so both ends stay.
    """
    glyphs = _glyphs()
    text = "".join(c if ord(c) in glyphs else f"[{ord(c):X}]" for c in " ".join(name.split()))
    return text if len(text) <= most else f"{text[: most // 2 - 1]}…{text[-most // 2 :]}"


@cache
def _glyphs() -> set[int]:
    faces = [FontProperties(), FontProperties(weight="bold")]
    return set.intersection(*(set(get_font(findfont(face)).get_charmap()) for face in faces))


def _width(text: str) -> float:
    return text_to_path.get_text_width_height_descent(text, FontProperties(), False)[0] / 72 / SCALE


def label_points(
    axes: Axes,
    labels: Iterable[tuple[str, float, float, str]],
    points: Floats,
    size: float,
    weight: str = "bold",
) -> None:
    """A label is its text, x, y and colour; earlier ones choose first. `points` is n x 2.

    Call this last, since it takes the axes' limits as final.
    """
    axes.autoscale_view()
    to_points = 72 / axes.figure.dpi
    taken = axes.transData.transform(points) @ [to_points, to_points * 1j]
    offsets = np.outer([1.25 * size, 2 * size], _DIRECTIONS).ravel()
    backing = {"boxstyle": "round,pad=0.1", "color": "white", "alpha": 0.75, "linewidth": 0}
    for text, x, y, colour in labels:
        anchor = complex(*axes.transData.transform((x, y))) * to_points
        room = np.abs(anchor + offsets[:, None] - taken).min(axis=1)
        offset = offsets[np.argmax(room.clip(max=size))]
        side = "center" if len(text) < 3 else "left" if offset.real > 0 else "right"
        taken = np.append(taken, anchor + offset)
        axes.annotate(
            text,
            (x, y),
            (offset.real * (1 if side == "center" else 0.5), offset.imag),
            textcoords="offset points",
            ha=side,
            va="center",
            size=size,
            color=colour,
            weight=weight,
            bbox=backing if room.max() < 0.8 * size else None,
        )
