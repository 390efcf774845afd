"""Draw the first figure of docs/verdict.md: what the test sees in three kinds of data."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from coassign import assess
from coassign.arrays import Floats
from coassign.clustering.algorithms.kmeans import kmeans
from coassign.clustering.points import Points
from coassign.verdict.valleys import WINDOW

SIZE, COLOURS = 200, np.array(["#0072b2", "#e69f00"])


def show(above: Axes, below: Axes, name: str, values: Floats) -> None:
    halves = kmeans(Points(values))(2, np.random.default_rng(0))
    halves = halves ^ halves[values[:, 0].argmin()]
    start, end = (values[halves == half].mean(axis=0) for half in (0, 1))
    above.scatter(values[:, 0], values[:, 1], s=8, c=COLOURS[halves], linewidths=0)
    above.plot(*np.array([start, end])[:, :2].T, "ko-")
    found = assess(values)
    above.set(title=f"{name}\nverdict: {found.pattern}, p = {found.p_value:.2g}", ylim=(-4.5, 4.5))
    above.set_axis_off()

    along = (values - start) @ (end - start) / np.sum((end - start) ** 2)
    grid = np.linspace(-0.7, 1.7, 241)
    counts = np.maximum(0, 1 - ((along[:, None] - grid) / WINDOW) ** 2).sum(axis=0)
    marks = [0, 0.5, 1]
    below.fill_between(grid, counts, color="0.85")
    below.stem(marks, np.interp(marks, grid, counts), linefmt="k-", basefmt=" ")
    below.set_xticks(marks, ["centre", "middle", "centre"], size=8)
    below.set(ylim=(0, 100))
    below.spines[["top", "right"]].set_visible(False)


def main() -> None:
    rng = np.random.default_rng(1)
    first_features = {
        "Two groups": rng.normal(size=SIZE) + 5 * (np.arange(SIZE) % 2),
        "An even spread": rng.uniform(0, 12, SIZE),
        "One long cloud": rng.normal(0, 3, SIZE),
    }
    figure = Figure((10, 4.6), layout="constrained")
    panels = figure.subplots(2, 3)
    for (above, below), (name, first) in zip(panels.T, first_features.items(), strict=True):
        show(above, below, name, np.column_stack([first, rng.normal(size=(SIZE, 4))]))
    panels[1, 0].set_ylabel("samples nearby")
    figure.savefig("docs/images/valleys.png", dpi=90)


if __name__ == "__main__":
    main()
