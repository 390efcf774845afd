"""Compile the slowest kernels of a default run on a core that would otherwise wait."""

from functools import partial

from coassign.clustering.points import Points
from coassign.kernels import while_waiting
from coassign.registry.algorithms import ALGORITHMS
from coassign.streams import stream


def rehearse_while_waiting() -> None:
    """In a first run, all early jobs need the same kernels, and those of these two come later."""
    while_waiting.extend(partial(_rehearse, name) for name in ("kmeans", "tmix"))


def _rehearse(algorithm: str) -> None:
    rng = stream(0, "rehearsal")
    ALGORITHMS[algorithm].load()(Points(rng.normal(size=(24, 8))))(2, rng)
