"""Which figures a report gets, and every solution's C and E for the page."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from coassign.arrays import Matrix
from coassign.clustering.labels import Clustering, Runs
from coassign.report.blocks import MOST_ROWS, Blocks, blocks_of, deflated, rows_for
from coassign.report.figures.canvas import Canvas, save_figures
from coassign.report.figures.cells import dot_figures, map_figures
from coassign.report.figures.comparisons import comparison_figures
from coassign.report.figures.curves import choice_figures, curve_figures
from coassign.report.figures.cuts import cut_figures
from coassign.report.figures.flow import flow_figures
from coassign.report.figures.forest import forest_figures
from coassign.report.figures.gene_sets import gene_set_figures
from coassign.report.figures.groups import correlation_figures, variance_figures
from coassign.report.figures.heatmaps import consensus_figure, marker_figures
from coassign.report.figures.measures import quality_figures, technical_figures
from coassign.report.figures.paper import paper_figures
from coassign.report.figures.profiles import profile_figures
from coassign.report.figures.resolutions import resolution_figures
from coassign.report.figures.scatter import sample_figures
from coassign.report.figures.survival import class_survival_figures, survival_figures
from coassign.report.figures.tree import tree_figures
from coassign.report.figures.variants import variant_figures
from coassign.report.outcome import Outcome, Solution
from coassign.store.files import write_json
from coassign.store.layout import PAGE_BLOCKS, PAGE_FIGURES
from coassign.workers import in_forks

_MOST_LABELS = 10_000_000
"""Of the answer's runs, from which the page counts a named pair's C and E."""


def draw_samples(
    folder: Path,
    outcome: Outcome,
    matrices: tuple[Matrix, Matrix],
    readers: Sequence[Callable[[], Iterable[Clustering]]],
    everything: bool,
    workers: int = 1,
) -> None:
    """Draw the figures, and pack C and E.

    `matrices` has the clustered features, then all. Each of the `readers` opens some clusterings.
    """
    clusterings = (each for read in readers for each in read())
    runs = next((each.runs for each in clusterings if each.method == outcome.focus.method), None)
    groups = [*_of_runs(outcome, runs, everything), *_figures(outcome, *matrices, everything)]
    tasks = [partial(save_figures, folder, canvases, outcome.noun) for canvases in groups]
    done = in_forks([*tasks, *(partial(_packed, outcome, read) for read in readers)], workers)
    saved, packed = done[: len(tasks)], done[len(tasks) :]
    write_json(folder / PAGE_FIGURES, {name: each[name] for each in saved for name in each})
    solutions = [solution for each in packed for solution in each["solutions"]]
    exact = next((each["runs"] for each in packed if each["runs"]), None)
    write_json(folder / PAGE_BLOCKS, {"solutions": solutions, "runs": exact})


def _packed(outcome: Outcome, read: Callable[[], Iterable[Clustering]]) -> dict[str, Any]:
    packed, exact = [], None
    for each in read():
        if each.runs is None:
            continue
        for k in each.runs.labels:
            blocks = _blocks(outcome, each.runs, solution := Solution(each.method, k))
            packed.append([each.method, k, blocks.packed()])
            if solution == outcome.focus:
                shown = each.runs.counted(k)[:, outcome.drawn]
                if not blocks.exact and shown.size <= _MOST_LABELS and shown.itemsize == 1:
                    exact = deflated(shown.tobytes())
    return {"solutions": packed, "runs": exact}


def _blocks(outcome: Outcome, runs: Runs, solution: Solution) -> Blocks:
    rows = MOST_ROWS if solution == outcome.focus else rows_for(len(outcome.resampled))
    order, clusters = outcome.order(solution), outcome.labels(solution)
    return blocks_of(runs.counted(solution.k), order, clusters, rows)


def _of_runs(outcome: Outcome, runs: Runs | None, everything: bool) -> Iterator[Iterator[Canvas]]:
    """Give the figures of the described method's `runs`, which are drawn only when iterated."""
    ks = sorted(runs.labels) if runs else []

    def blocks(k: int) -> Blocks:
        assert runs
        return _blocks(outcome, runs, Solution(outcome.focus.method, k))

    yield (consensus_figure(outcome, blocks(k)) for k in ks if k == outcome.focus.k)
    # Whoever chooses a grouping has to justify it, and these are the figures that readers expect.
    if everything or (outcome.is_chosen and not outcome.is_advised):
        yield from paper_figures(outcome, ks, blocks, everything)


def _figures(
    outcome: Outcome, matrix: Matrix, wide: Matrix, everything: bool
) -> Iterator[Iterator[Canvas]]:
    """Unless everything is asked for, a figure is drawn only where it has something to show."""
    yield sample_figures(outcome, len(matrix.features), everything)
    if outcome.lead or everything or not outcome.annotation.of_cells:
        yield correlation_figures(outcome, matrix)
    has_genes = len(outcome.table("marker_dots"))
    yield dot_figures(outcome) if has_genes else marker_figures(outcome, wide)
    yield gene_set_figures(outcome)
    if outcome.described or everything:
        yield profile_figures(outcome, matrix)
    linked = outcome.table("technical", type="numeric")["relation"].ne("crossed").any()
    changes = len(outcome.table("views")) or outcome.warns_of("sensitive")
    needed = {
        variance_figures: True,
        choice_figures: outcome.supported and not outcome.is_advised,
        cut_figures: not outcome.is_advised,
        tree_figures: True,
        map_figures: True,
        resolution_figures: True,
        survival_figures: True,
        class_survival_figures: True,
        forest_figures: True,
        quality_figures: outcome.table("quality")["flag"].notna().any(),
        technical_figures: outcome.described and linked,
        variant_figures: changes,
        # Runs without a matrix have nothing else to show.
        curve_figures: not outcome.verdict,
        flow_figures: False,
        comparison_figures: False,
    }
    for draw, is_needed in needed.items():
        if is_needed or everything:
            yield draw(outcome)
