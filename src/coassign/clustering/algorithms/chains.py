"""Trees of average link and Ward's method, by chains of nearest neighbours (Murtagh 1983).

It makes fastcluster's merges in the same order, from the same arithmetic. But it reads only rows,
straight from the distances of all samples: a row catches up with the merges when it is next needed.
"""

from typing import Any

import numpy as np

from coassign.arrays import Floats, Ints
from coassign.kernels import kernel, subroutine
from coassign.lanes import WIDTH, aligned, padded, store
from coassign.loops import squared_from


def chained_tree(distances: Floats, rows: Ints, linkage: str, are_squared: bool = False) -> Floats:
    """Give the merges of these rows and columns by `average` or `ward`, in SciPy's layout.

    Ward's method works on squared distances, so those may be given instead.
    """
    size, is_ward = len(rows), linkage == "ward"
    ends, joins = np.empty((size - 1, 2), np.uintp), np.empty((size - 1, 3))
    (places, known, chain), free = np.full((3, size), -1), np.arange(size)
    # Rows are given back and used again, so little of this is ever touched.
    held, sizes = np.empty((size, size)), np.ones(size)
    _chain(
        distances,
        rows.astype(np.uintp),
        is_ward,
        is_ward and not are_squared,
        ends,
        joins,
        sizes,
        held,
        places,
        known,
        free,
        chain,
    )
    order, merges = np.argsort(joins[:, 2], kind="stable"), np.empty((size - 1, 4))
    _number(ends[order].astype(np.intp), np.arange(2 * size - 1), np.ones(2 * size - 1), merges)
    merges[:, 2] = np.sqrt(joins[order, 2]) if is_ward else joins[order, 2]
    return merges


def squared_along(axes: Floats) -> Floats:
    """From a few components x samples, give a table of squared distances with padded rows."""
    wide = padded(axes)
    _square_all(wide, table := aligned(axes.shape[1], wide.shape[1]))
    return table


@kernel
def _square_all(axes: Floats, table: Floats) -> None:
    for i in range(len(table)):
        for j in range(0, table.shape[1], WIDTH):
            store(table, (i, j), squared_from(axes, j, axes, i))


@kernel
def _chain(
    distances: Floats,
    rows: Ints,
    is_ward: bool,
    squares: bool,
    ends: Any,
    joins: Floats,
    sizes: Floats,
    held: Floats,
    places: Ints,
    known: Ints,
    free: Ints,
    chain: Ints,
) -> None:
    """Write each merge's two `ends`, and their two weights and its height into `joins`.

    A cluster's row is `held` at one of the `places`, and has taken up so many `known` merges.
    """
    size, length, lowest, freed = len(rows), 0, 0, len(rows)
    for made in range(size - 1):
        length -= 3
        if length < 1:
            while not sizes[lowest]:
                lowest += 1
            chain[0], length = lowest, 1
        else:
            behind, length = chain[length - 1], length + 1
            _catch_up(held[places[behind]], behind, made, is_ward, ends, joins, sizes, known)
        while True:
            tip = chain[length - 1]
            if places[tip] < 0:
                freed -= 1
                places[tip], known[tip] = free[freed], 0
                row, source = held[places[tip]], distances[rows[tip]]
                for j in range(size):
                    distance = source[rows[j]]
                    row[j] = distance * distance if squares else distance
                row[tip] = np.inf
            row = held[places[tip]]
            _catch_up(row, tip, made, is_ward, ends, joins, sizes, known)
            # Distances are not negative, so their bits are in order, and integers compare faster.
            bits = row.view(np.int64)
            least = bits[0]
            for j in range(size):
                least = bits[j] if bits[j] < least else least
            if length > 1 and bits[chain[length - 2]] == least:
                break
            nearest = size
            for j in range(size):
                nearest = min(nearest, j if bits[j] == least else size)
            chain[length], length = nearest, length + 1
        a, b = min(tip, chain[length - 2]), max(tip, chain[length - 2])
        lost, kept, both = held[places[a]], held[places[b]], sizes[a] + sizes[b]
        s, t = (sizes[a], sizes[b]) if is_ward else (sizes[a] / both, sizes[b] / both)
        height = lost[b]
        for j in range(size):
            kept[j] = _merged(lost[j], kept[j], s, t, height, sizes[j], is_ward)
        ends[made, 0], ends[made, 1] = a, b
        joins[made, 0], joins[made, 1], joins[made, 2] = s, t, height
        sizes[a], sizes[b], known[b] = 0, both, made + 1
        free[freed], freed = places[a], freed + 1


@subroutine
def _catch_up(
    row: Floats,
    own: int,
    made: int,
    is_ward: bool,
    ends: Any,
    joins: Floats,
    sizes: Floats,
    known: Ints,
) -> None:
    for merge in range(known[own], made):
        at = np.uintp(merge)
        a, b = ends[at, 0], ends[at, 1]
        row[b] = _merged(
            row[a], row[b], joins[at, 0], joins[at, 1], joins[at, 2], sizes[own], is_ward
        )
        row[a] = np.inf
    known[own] = made


@subroutine
def _merged(
    a: float, b: float, s: float, t: float, height: float, size: float, is_ward: bool
) -> float:
    """Give the distance to a merged cluster from those to its parts (Lance & Williams 1967)."""
    if is_ward:
        return ((size + s) * a - size * height + (size + t) * b) / (s + t + size)
    return s * a + t * b


@kernel
def _number(ends: Ints, parents: Ints, sizes: Floats, merges: Floats) -> None:
    """Name each merge's parts by their nodes, the lower first, and count its members."""
    for merge in range(len(ends)):
        node, low, high = len(ends) + 1 + merge, len(parents), 0
        for side in range(2):
            part = ends[merge, side]
            while parents[part] != part:
                parents[part], part = node, parents[part]
            parents[part], low, high = node, min(low, part), max(high, part)
        sizes[node] = sizes[low] + sizes[high]
        merges[merge, 0], merges[merge, 1], merges[merge, 3] = low, high, sizes[node]
