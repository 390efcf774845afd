"""Subroutines that several files' kernels share. `axes` is components x samples."""

import numpy as np

from coassign.arrays import Floats
from coassign.kernels import subroutine, summation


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
