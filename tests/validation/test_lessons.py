"""The demonstrations of Handl, Knowles & Kell that config/examples/ runs."""

import runpy
from functools import cache

import pytest
from reference import ROOT
from sklearn.metrics import adjusted_rand_score

from coassign.cli.config import read_config
from coassign.clustering.fitting import fit_all_samples
from coassign.clustering.points import Points
from coassign.settings.parse import parse_settings
from coassign.settings.resolve import resolve
from coassign.validation.best_solutions import pareto_front
from coassign.validation.scores import Trial
from coassign.workflow.preparing import Sources

INDICES = ["variance", "connectivity", "silhouette", "noise_share"]


@cache
def example(name):
    """Each solution's indices, and its adjusted Rand index with the truth."""
    settings = parse_settings(read_config(ROOT / f"config/examples/{name}.yaml"))
    files = ROOT / settings.input.matrix, ROOT / settings.input.sample_sheet
    sources = Sources(settings, files)
    dataset = sources.read(sources.key)
    analysis, points = resolve(settings, len(dataset.matrix.samples)), Points(dataset.matrix.values)
    [truth], solutions = [each.cells for each in dataset.annotation.sheet.classes.values()], {}
    for method in settings.methods:
        clusterer = analysis.clusterer(method)
        for k, labels in fit_all_samples(points, clusterer).labels.items():
            solutions[method.name, k] = {"ari": adjusted_rand_score(truth, labels)}
        indices = [*INDICES, "prediction_strength"] if method.name == "kmeans" else INDICES
        for score in Trial(clusterer, analysis.resampler, 20, indices).scores(points):
            solutions[method.name, score.k][score.index] = score.value
    return solutions


def best(solutions, method, index):
    return max((s for s in solutions if s[0] == method), key=lambda s: solutions[s][index])


def test_the_shapes_are_what_the_generator_draws(tmp_path):
    runpy.run_path(str(ROOT / "resources/shapes/draw.py"))["draw"](tmp_path)
    drawn = {path.name: path.read_text() for path in tmp_path.iterdir()}
    assert drawn == {path.name: path.read_text() for path in ROOT.glob("resources/shapes/*.tsv")}


@pytest.mark.parametrize("method", ["kmeans", "som", "sota", "average"])
def test_golub(method):
    solutions = example("golub_algorithms")
    assert solutions[method, 3]["ari"] > 0.8
    assert best(solutions, method, "silhouette") == (method, 3)


def test_long():
    solutions = example("long")
    found = best(solutions, "single", "ari")
    right, wrong = solutions[found], solutions["kmeans", 2]
    assert right["ari"] > 0.98
    assert wrong["ari"] < 0.05
    assert wrong["silhouette"] > right["silhouette"]
    assert wrong["prediction_strength"] > 0.8
    front = pareto_front(solutions, ["variance", "connectivity"])
    assert found in [(row["method"], row["k"]) for row in front if row["on_front"]]


def test_square():
    solutions = example("square")
    assert best(solutions, "kmeans", "silhouette") == ("kmeans", 4)
    assert best(solutions, "kmeans", "prediction_strength") == ("kmeans", 4)
    assert solutions["kmeans", 4]["ari"] > 0.9
    assert solutions[best(solutions, "single", "ari")]["ari"] < 0.05
