"""Colours and marks, for the figures and the page alike.

The palettes are Okabe & Ito's and Paul Tol's, which stay distinct to colour-blind readers.
"""

from dataclasses import dataclass

import numpy as np

from coassign.arrays import Floats, Ints

INK, MUTED, ABSENT, OTHER = "#1d2733", "#5c6773", "#e4e7ea", "#b4bac1"
UNDEFINED, THIN = "#ffe135", "#ff7043"
BLUES = ("#ffffff", "#c6dbef", "#6baed6", "#2171b5", "#08306b")
GREYS = ("#ffffff", "#d9d9d9", "#a6a6a6", "#737373", "#404040")
STEPS = ("#fde725", "#a0da39", "#4ac16d", "#1fa187", "#277f8e", "#365c8d", "#46327e", "#440154")
"""Viridis, from low to high."""
LEVELS = (
    *("#882255", "#b39ddb", "#999933", "#332288", "#ddcc77"),
    *("#117733", "#cc6677", "#44aa99", "#aa4499"),
)
"""The first are the least like the first clusters' colours, so that none suggests a match."""
BANDS = ("#9aa5b1", "#ddcc77", "#88ccee", "#cc99bb")
MARKERS = {"●": "o", "▲": "^", "■": "s", "◆": "D", "▼": "v", "★": "*", "◄": "<", "►": ">"}
"""Matplotlib's name for each glyph that a legend shows."""

CLUSTERS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#222222", "#8c6d31")
_ON_MAPS = (
    *CLUSTERS,
    *("#882255", "#bbcc33", "#332288", "#ee3344", "#99ddcc", "#aa44ff"),
    *("#ffbbaa", "#115522", "#f0e442", "#777777", "#ee22cc", "#b3b3ff"),
)
_NEUTRAL = ("#5f666e", "#a9afb6")
_METHODS = ("#332288", "#cc6677", "#117733", "#999933", "#882255", "#44aa99", "#aa4499")


@dataclass(frozen=True)
class Key:
    """One entry of a legend."""

    label: str
    colour: str
    glyph: str = "■"


def cluster_key(cluster: int, described: bool) -> Key:
    """A grouping that is only kept for inspection gets no colour."""
    if cluster < 1:
        return Key("no cluster", ABSENT)
    palette = CLUSTERS if described else _NEUTRAL
    cycle, place = divmod(cluster - 1, len(palette))
    return Key(str(cluster), palette[place], _glyph(cycle))


def map_colours(places: Floats, clusters: Ints) -> dict[int, str]:
    """Colour the clusters of a map. Once colours run out, each takes the one furthest from it."""
    colours = dict(enumerate(_ON_MAPS, start=1))
    if (k := int(clusters.max())) <= len(colours):
        return colours
    from scipy.spatial import KDTree

    is_placed = ~np.isnan(places).any(axis=1)

    def distance(cluster: int, colour: str) -> float:
        """From the nearer edge of a cluster to those of this colour, stray cells aside."""
        alike = np.isin(clusters, [each for each in colours if colours[each] == colour])
        own, others = places[is_placed & (clusters == cluster)], places[is_placed & alike]
        return float(np.quantile(KDTree(others).query(own)[0], 0.1)) if len(own) else 0

    for cluster in range(len(colours) + 1, k + 1):
        colours[cluster] = max(_ON_MAPS, key=lambda colour: distance(cluster, colour))
    return colours


def method_key(method: str, place: int) -> Key:
    """Colours and glyphs cycle at different lengths, so that many methods stay distinct."""
    return Key(method, _METHODS[place % len(_METHODS)], _glyph(place))


def ink_on(colour: str) -> str:
    """Black or white, whichever has the higher WCAG contrast with this colour."""
    red, green, blue = (((part / 255 + 0.055) / 1.055) ** 2.4 for part in bytes.fromhex(colour[1:]))
    return "#000000" if 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.179 else "#ffffff"


def tint(colour: str, share: float) -> str:
    """Mix a colour with this share of white."""
    return (
        "#" + bytes(round(part + share * (255 - part)) for part in bytes.fromhex(colour[1:])).hex()
    )


def _glyph(place: int) -> str:
    return list(MARKERS)[place % len(MARKERS)]
