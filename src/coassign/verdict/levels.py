"""The headline and the other levels, which are all cuts of one tree. See docs/verdict.md."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from coassign.arrays import Ints
from coassign.verdict.answer import Cut
from coassign.verdict.score import STABLE

MOST_LEVELS = 4
NEARLY = 0.9
"""A score of this share of another's is about as good."""


def judged(cuts: Mapping[int, Cut], headline: int, is_apart: Callable[[int], bool]) -> list[Cut]:
    """Say of each cut whether it is a level, and why.

    `is_apart` tells whether the two newest clusters at a k are.
    """

    def kept_by_next(k: int) -> float:
        """Connectedness is left out, since it rises with k wherever the tree is cut."""
        both = [cuts[j].separation * cuts[j].stability if j in cuts else 0.0 for j in (k, k + 1)]
        return both[1] / max(both[0], 1e-300)

    stable = [k for k in cuts if cuts[k].stability >= STABLE]
    finest = next((k for k in reversed(stable) if k > headline and is_apart(k)), None)
    found: list[Cut] = []
    for k in sorted(cuts, key=lambda k: (k not in (headline, finest), kept_by_next(k))):
        is_level = False
        if k == headline:
            is_level, reason = True, "It has the highest score of the numbers allowed."
        elif k == finest:
            is_level, reason = True, "It is a level: the finest that is stable and shown apart."
        elif k not in stable:
            reason = "Not all of its clusters are found again when samples are left out."
        elif kept_by_next(k) >= NEARLY:
            reason = "One more cluster is about as separate and stable, or more so."
        elif sum(cut.is_level for cut in found) == MOST_LEVELS:
            reason = f"Only {MOST_LEVELS} levels are reported."
        elif not is_apart(k):
            reason = "Its two newest clusters were not shown to be apart."
        else:
            is_level, reason = True, "It is a level: it is stable, and the next division is worse."
        found.append(replace(cuts[k], is_level=is_level, reason=reason))
    return sorted(found, key=lambda cut: cut.k)


def numbered_like(labels: Ints, other: Ints) -> Ints:
    """Number a level so that its clusters keep the numbers that they have in the one beside it.

    Of a divided cluster the largest part keeps the number, and joined ones take their lowest.
    Numbers run from 1 to k, so a cluster whose own is higher takes one that is free.
    """
    k = int(labels.max())
    numbers: dict[int, int] = {}
    sizes = np.bincount(labels.clip(0))
    wishes = {c: set(other[labels == c].tolist()) for c in range(1, k + 1) if sizes[c]}
    for cluster in sorted(wishes, key=lambda c: (len(wishes[c]), -sizes[c])):
        numbers[cluster] = min(wishes[cluster] - set(numbers.values()), default=k + 1)
    free = iter(sorted(set(range(1, k + 1)) - set(numbers.values())))
    renumbered = labels.copy()
    for cluster, number in numbers.items():
        renumbered[labels == cluster] = number if number <= k else next(free)
    return renumbered


def numbered_from(headline: Ints, levels: Sequence[Ints]) -> list[Ints]:
    """Number each level like its neighbour on the headline's side. They run coarse to fine."""
    found = [headline]
    for labels in reversed([each for each in levels if each.max() < headline.max()]):
        found.insert(0, numbered_like(labels, found[0]))
    for labels in (each for each in levels if each.max() > headline.max()):
        found.append(numbered_like(labels, found[-1]))
    return found
