"""Which figures a report gets, and every solution's C and E for the page."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from coassign.arrays import Matrix
from coassign.clustering.labels import Clustering
from coassign.report.blocks import MOST_ROWS, blocks_of, deflated, rows_for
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
from coassign.store.layout import PAGE_BLOCKS

_MOST_LABELS = 10_000_000
"""Of the answer's runs, from which the page counts a named pair's C and E."""


def draw_samples(
    folder: Path,
    outcome: Outcome,
    matrices: tuple[Matrix, Matrix],
    clusterings: Iterable[Clustering],
    everything: bool,
) -> None:
    """Draw the figures, and pack C and E. `matrices` has the clustered features, then all."""
    packed, heat_maps, exact, by_k = [], [], None, {}
    for each in clusterings:
        if each.runs is None:
            continue
        for k in each.runs.labels:
            solution = Solution(each.method, k)
            rows = MOST_ROWS if solution == outcome.focus else rows_for(len(outcome.resampled))
            order, clusters = outcome.order(solution), outcome.labels(solution)
            blocks = blocks_of(each.runs.counted(k), order, clusters, rows)
            packed.append([each.method, k, blocks.packed()])
            if each.method == outcome.focus.method:
                by_k[k] = blocks
            if solution == outcome.focus:
                heat_maps.append(consensus_figure(outcome, blocks))
                shown = each.runs.counted(k)[:, outcome.drawn]
                if not blocks.exact and shown.size <= _MOST_LABELS and shown.itemsize == 1:
                    exact = deflated(shown.tobytes())
    write_json(folder / PAGE_BLOCKS, {"solutions": packed, "runs": exact})
    # Whoever chooses a grouping has to justify it, and these are the figures that readers expect.
    is_for_paper = everything or (outcome.is_chosen and not outcome.is_advised)
    for_paper = paper_figures(outcome, by_k, everything) if is_for_paper else ()
    others = _figures(outcome, *matrices, everything)
    save_figures(folder, chain(heat_maps, for_paper, others), outcome.noun)


def _figures(outcome: Outcome, matrix: Matrix, wide: Matrix, everything: bool) -> Iterator[Canvas]:
    """Unless everything is asked for, a figure is drawn only where it has something to show."""
    yield from sample_figures(outcome, len(matrix.features), everything)
    if outcome.lead or everything or not outcome.annotation.of_cells:
        yield from correlation_figures(outcome, matrix)
    has_genes = len(outcome.table("marker_dots"))
    yield from dot_figures(outcome) if has_genes else marker_figures(outcome, wide)
    yield from gene_set_figures(outcome)
    yield from profile_figures(outcome, matrix) if outcome.described or everything else ()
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
            yield from draw(outcome)
