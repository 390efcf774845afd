"""Draw the figures of docs/indices.md. First run the three configs in config/examples/."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

import coassign
from coassign.store.tables import read_table

COLOURS = np.array(["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"] * 2)


def scores(example: str) -> Any:
    """A row for each solution, with a column for each index."""
    folder = Path("results", example, "tables")
    internal, external = (
        read_table(folder, name).pivot(index=["method", "k"], columns="index", values="value")
        for name in ("indices", "external")
    )
    joined = internal.join(external).join(read_table(folder, "pareto").set_index(["method", "k"]))
    return joined.reset_index().query("method != 'trimmed'")


def scatter(axes: Axes, example: str, method: str, k: int) -> None:
    points = coassign.load(f"results/{example}").matrix
    table = read_table(Path("results", example, "tables"), "partitions")
    clusters = table.cluster[(table.method == method) & (table.k == k)].to_numpy(int)
    axes.scatter(points.x, points.y, s=5, c=COLOURS[clusters - 1], linewidths=0)
    axes.set(title=f"{method}, k = {k}", aspect="equal", adjustable="datalim")


def curves(axes: Axes, table: Any, y: str, x: str = "k") -> None:
    for (method, rows), colour in zip(table.groupby("method", sort=False), COLOURS, strict=False):
        axes.plot(rows[x], rows[y], ".-", color=colour, label=method, linewidth=1)
    axes.set(xlabel=x, title=y.replace("_", " ").replace("ari", "adjusted Rand") if x == "k" else y)


def save(figure: Figure, name: str) -> None:
    handles, labels = figure.axes[-1].get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside lower center", ncols=6, frameon=False)
    figure.savefig(f"docs/images/lesson_{name}.png", dpi=90)


def main() -> None:
    for name, example, stability in (
        ("golub", "golub_algorithms", "run_agreement"),
        ("square", "square", "prediction_strength"),
    ):
        figure, table = Figure((10, 3.3), layout="constrained"), scores(example)
        for position, index in enumerate(("ari", "silhouette", stability), start=1):
            curves(figure.add_subplot(1, 3, position, xticks=range(2, 7)), table, index)
        save(figure, name)

    figure, table = Figure((10, 6.2), layout="constrained"), scores("long")
    found = table.loc[table.ari.idxmax()]
    scatter(figure.add_subplot(2, 3, 1), "long", found.method, found.k)
    scatter(figure.add_subplot(2, 3, 2), "long", "kmeans", 2)
    for position, index in enumerate(("ari", "silhouette", "prediction_strength"), start=3):
        curves(figure.add_subplot(2, 3, position), table, index)
    axes, front = figure.add_subplot(2, 3, 6), table[table.on_front]
    curves(axes, table, "variance", "connectivity")
    axes.scatter(
        front.connectivity, front.variance, 60, "none", edgecolors="k", label="Pareto front"
    )
    save(figure, "long")


if __name__ == "__main__":
    main()
