"""The compiled EM steps that take one t mixture from its start to its fit."""

from math import lgamma, log

import numpy as np

from coassign.arrays import Floats
from coassign.kernels import kernel, subroutine
from coassign.loops import dot, factorise, squared_to, total, whiten

DEGREES_OF_FREEDOM = 5.0
PSEUDO_SAMPLES = 3.0
"""So many imagined members draw each component's scale towards 1."""
MOST_STEPS = 25
TOLERANCE = 1e-6
"""EM ends early when a step changes the log-likelihood per sample by less."""
_EMPTY = 1e-9


def tail_power(dimensions: int) -> float:
    """Proportion x density is the remoteness to minus this power."""
    return (DEGREES_OF_FREEDOM + dimensions) / 2


def climb(
    axes: Floats, ridge: Floats, shares: Floats, trust: Floats, scales: Floats
) -> tuple[float, Floats]:
    """Update the last three in place. Return the log-likelihood, and each sample's remoteness.

    `axes` is scores.T.
    """
    (dimensions, size), k = axes.shape, len(scales)
    cells, spare = np.empty((2, k, size)), np.empty((dimensions + 3, size))
    small = np.empty((2, dimensions, k)), np.empty((2, k)), np.empty((dimensions, dimensions))
    power = tail_power(dimensions)
    constant = lgamma(power) - lgamma(DEGREES_OF_FREEDOM / 2)
    constant -= dimensions / 2 * log(DEGREES_OF_FREEDOM * np.pi)
    found = _climb(axes, ridge, shares, trust, scales, power, constant, cells, spare, *small)
    return found, cells[0]


@kernel
def _climb(
    axes: Floats,
    ridge: Floats,
    shares: Floats,
    trust: Floats,
    scales: Floats,
    power: float,
    constant: float,
    cells: Floats,
    spare: Floats,
    both_centres: Floats,
    counts: Floats,
    root: Floats,
) -> float:
    """The matrices are so small that calls to BLAS would take most of the time."""
    (dimensions, size), k = axes.shape, len(scales)
    log_likelihood = -np.inf
    remoteness, weights, whitened = cells[0], cells[1], spare[3:]
    centres, means, sizes, totals = both_centres[0], both_centres[1], counts[0], counts[1]
    for _ in range(MOST_STEPS):
        for c in range(k):
            weight, share, own = weights[c], shares[c], trust[c]
            for i in range(size):
                weight[i] = share[i] * own[i]
            sizes[c], totals[c] = total(share), max(total(weight), 1e-300)
            for axis in range(dimensions):
                centres[axis, c] = dot(weight, axes[axis]) / totals[c]
        members = total(sizes)
        _scatter(axes, centres, weights, totals, scales, spare, root)
        log_root = factorise(root, members, ridge)
        whiten(root, axes, whitened)
        whiten(root, centres, means)
        for c in range(k):
            squared, own = remoteness[c], trust[c]
            squared_to(whitened, means, c, squared)
            spread = dot(weights[c], squared) / dimensions
            scales[c] = (spread + PSEUDO_SAMPLES) / (sizes[c] + PSEUDO_SAMPLES)
            height = np.log(sizes[c] / members) if sizes[c] > _EMPTY else -np.inf
            height += constant - log_root - dimensions / 2 * np.log(scales[c])
            lowness, narrowness = np.exp(-height / power), 1 / (scales[c] * DEGREES_OF_FREEDOM)
            for i in range(size):
                tail = 1 + squared[i] * narrowness
                squared[i], own[i] = lowness * tail, 2 * power / DEGREES_OF_FREEDOM / tail
        previous, log_likelihood = log_likelihood, _share_out(remoteness, power, shares, spare)
        if abs(log_likelihood - previous) < TOLERANCE * size:
            break
    return log_likelihood


@subroutine
def _scatter(
    axes: Floats,
    centres: Floats,
    weights: Floats,
    totals: Floats,
    scales: Floats,
    spare: Floats,
    lower: Floats,
) -> None:
    """Into `lower`, the weighted sums of squares and products about each centre, over its scale."""
    overall, weighted = spare[0], spare[1]
    for i in range(len(overall)):
        overall[i] = 0
    for c in range(len(scales)):
        weight, inverse = weights[c], 1 / scales[c]
        for i in range(len(overall)):
            overall[i] += weight[i] * inverse
    for a in range(len(axes)):
        along = axes[a]
        for i in range(len(overall)):
            weighted[i] = overall[i] * along[i]
        for b in range(a + 1):
            # Scores are centred, and the ridge far outweighs what this loses to round-off.
            lower[a, b] = dot(weighted, axes[b])
            for c in range(len(scales)):
                lower[a, b] -= centres[a, c] * centres[b, c] * totals[c] / scales[c]


@subroutine
def _share_out(remoteness: Floats, power: float, shares: Floats, spare: Floats) -> float:
    """Write each sample's posterior into `shares`; return the log-likelihood.

    `power` is a multiple of one half.
    """
    k, size = shares.shape
    least, summed, ratio = spare[0], spare[1], spare[2]
    for i in range(size):
        least[i], summed[i] = np.inf, 0
    for c in range(k):
        own = remoteness[c]
        for i in range(size):
            least[i] = own[i] if own[i] < least[i] else least[i]
    for c in range(k):
        share, own, left = shares[c], remoteness[c], int(power)
        for i in range(size):
            ratio[i], share[i] = least[i] / own[i], 1.0
        if power > left:
            for i in range(size):
                share[i] = np.sqrt(ratio[i])
        while left:
            if left & 1:
                for i in range(size):
                    share[i] *= ratio[i]
            if left := left >> 1:
                for i in range(size):
                    ratio[i] *= ratio[i]
        for i in range(size):
            summed[i] += share[i]
    for i in range(size):
        ratio[i] = 1 / summed[i]
    for c in range(k):
        share = shares[c]
        for i in range(size):
            share[i] *= ratio[i]
    return _sum_of_logs(summed) - power * _sum_of_logs(least)


@subroutine
def _sum_of_logs(terms: Floats) -> float:
    """A product needs a logarithm only when it nears the ends of the range."""
    logs, product = 0.0, 1.0
    for i in range(len(terms)):
        product *= terms[i]
        if not 1e-50 < product < 1e50:
            logs, product = logs + np.log(product), 1.0
    return logs + np.log(product)
