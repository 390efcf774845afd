"""Subroutines that several files' kernels share. `axes` is components x samples."""

import numpy as np

from coassign.arrays import Floats
from coassign.kernels import subroutine, summation
from coassign.lanes import WIDTH, Lanes, filled, load, summed, where


@summation
def total(terms: Floats) -> float:
    found = 0.0
    for i in range(len(terms)):
        found += terms[i]
    return found


@summation
def dot(first: Floats, second: Floats) -> float:
    found = 0.0
    for i in range(len(first)):
        found += first[i] * second[i]
    return found


@subroutine
def squared_to(axes: Floats, centres: Floats, column: int, squared: Floats) -> None:
    """Into `squared`, each sample's squared distance to a column of `centres`.

    Three axes a pass, since storing the sums costs more than adding to them.
    """
    for i in range(len(squared)):
        squared[i] = 0
    single = len(axes) % 3
    for axis in range(single):
        x = centres[axis, column]
        for i in range(len(squared)):
            a = axes[axis, i] - x
            squared[i] += a * a
    for axis in range(single, len(axes), 3):
        x, y, z = centres[axis, column], centres[axis + 1, column], centres[axis + 2, column]
        for i in range(len(squared)):
            a, b, c = axes[axis, i] - x, axes[axis + 1, i] - y, axes[axis + 2, i] - z
            squared[i] = squared[i] + a * a + b * b + c * c


@subroutine
def factorise(lower: Floats, members: float, ridge: Floats) -> float:
    """Cholesky's root of lower / members + ridge, in place; return the log of its determinant."""
    log_root = 0.0
    for a in range(len(lower)):
        for b in range(a + 1):
            rest = lower[a, b] / members
            for earlier in range(b):
                rest -= lower[a, earlier] * lower[b, earlier]
            lower[a, b] = np.sqrt(rest * (rest > 0) + ridge[a]) if a == b else rest / lower[b, b]
        log_root += np.log(lower[a, a])
    return log_root


@subroutine
def whiten(root: Floats, axes: Floats, whitened: Floats) -> None:
    """Solve root @ whitened = axes, for a lower triangular root."""
    for a in range(len(root)):
        inverse = 1 / root[a, a]
        for i in range(axes.shape[1]):
            whitened[a, i] = axes[a, i] * inverse
        for b in range(a):
            factor = root[a, b] * inverse
            for i in range(axes.shape[1]):
                whitened[a, i] -= factor * whitened[b, i]


@subroutine
def squared_from(axes: Floats, first: int, centres: Floats, column: int) -> Lanes:
    """Give the squared distances of the samples from `first` on to a column of `centres`."""
    squared = filled(0)
    for axis in range(len(axes)):
        offset = load(axes, (axis, first)) - centres[axis, np.uintp(column)]
        squared += offset * offset
    return squared


@subroutine
def pick(weights: Floats, size: int, position: float) -> int:
    """Give the item at a position along the summed weights."""
    item = 0
    while item + WIDTH < size:
        stride = summed(load(weights, (item,)))
        if stride > position:
            break
        item, position = item + WIDTH, position - stride
    position -= weights[item]
    while position >= 0 and item < size - 1:
        item += 1
        position -= weights[item]
    return item


@subroutine
def add_up(axes: Floats, labels: Floats, totals: Floats) -> None:
    """Write each cluster's sums and then its size into `totals`."""
    for cluster in range(len(totals)):
        for axis in range(len(axes) + 1):
            sums = filled(0)
            for j in range(0, len(labels), WIDTH):
                terms = load(axes, (axis, j)) if axis < len(axes) else filled(1)
                sums = where(load(labels, (j,)) == cluster, sums + terms, sums)
            totals[cluster, axis] = summed(sums)


@subroutine
def centre(totals: Floats, cluster: int, centres: Floats) -> None:
    """Move a column of `centres` to its members' mean, or to zero if it has none."""
    own = np.uintp(cluster)
    size = totals[own, len(centres)]
    for axis in range(len(centres)):
        centres[axis, own] = totals[own, axis] / size if size else 0.0
