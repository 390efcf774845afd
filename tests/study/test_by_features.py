import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.stats import zscore

from coassign import CoassignError, assess
from coassign.profiling.members import member_files
from coassign.settings.parse import parse_settings
from coassign.study.summary import summary
from coassign.workflow.preparing import Sources

HOURS = np.repeat([0, 2, 8, 24], 2)
SHAPES = np.array([[0, 1, 2, 3], [3, 2, 1, 0], [0, 3, 3, 0]]).repeat(2, axis=1)


@pytest.fixture
def course(tmp_path):
    """Sixty genes of three shapes among steady ones, in libraries of very different depth."""

    def dataset(samples=8, **config):
        rng, names = np.random.default_rng(0), [f"t{i}" for i in range(8)]
        logs = np.vstack([SHAPES.repeat(20, axis=0), np.zeros((240, 8))]) + rng.normal(
            9, 1, (300, 1)
        )
        counts = pd.DataFrame(rng.poisson(2**logs * np.tile([1, 10], 4)), columns=names)
        counts.index = ["g0", "g0", *(f"g{j}" for j in range(2, 300))]
        counts.iloc[:, samples - 1 :: -1].to_csv(tmp_path / "m.csv", index_label="gene")
        pd.DataFrame({"id": names, "hour": HOURS}).to_csv(tmp_path / "s.csv", index=False)
        files = {"matrix": str(tmp_path / "m.csv"), "sample_sheet": str(tmp_path / "s.csv")}
        config |= {"input": files | {"classes": "hour"}, "cluster": "features"}
        sources = Sources(parse_settings(config))
        return sources.read(sources.key)

    return dataset


def test_samples_are_normalised_and_then_features_are_standardised(course):
    dataset = course(preprocess=["log_cpm", {"top_features": {"n": 60}}])
    profiles = dataset.matrix.to_frame().loc[["g0", "g0 (2)", *(f"g{j}" for j in range(2, 60))]]
    assert list(profiles.columns) == [f"t{i}" for i in range(8)]
    shapes = pd.DataFrame(SHAPES.repeat(20, axis=0)).T
    assert_allclose(profiles, ((shapes - shapes.mean()) / shapes.std()).T, atol=0.3)
    assert_allclose(profiles.std(axis=1), 1)
    assert dataset.annotation.of_samples.classes["hour"].texts == list(map(str, HOURS))
    assert not dataset.annotation.sheet.classes
    assert not dataset.annotation.variants
    lines = list(summary(dataset))
    assert lines[0] == "Read 8 samples and 300 features (plain table)."
    assert "60 features are clustered, by their profiles over 8 samples." in lines


def test_three_samples_are_too_few(course):
    with pytest.raises(CoassignError, match="profile over 3 samples"):
        course(samples=3)


@pytest.mark.parametrize(
    ("given", "config", "named"),
    [
        ({"unit": "donor"}, {}, "input.unit"),
        ({"technical": "lane"}, {}, "input.technical.*adjust"),
        ({"survival": {"time": "t", "event": "e"}}, {}, "input.survival"),
        ({}, {"preprocess": ["log_expression", {"pca": {"n": 3}}]}, "the step pca"),
        ({}, {"sensitivity": {"top_features": [100]}}, "sensitivity"),
    ],
)
def test_settings_about_clusters_of_samples_are_refused(given, config, named):
    config = {"input": {"matrix": "m", **given}, **config}
    parse_settings(config)
    with pytest.raises(CoassignError, match=f"cluster is features, so {named}"):
        parse_settings(config | {"cluster": "features"})


def test_the_clusters_are_gene_sets_with_their_background():
    features = ["ENSG00000000003.5", "TP53", "TP53 (2)", "MYC", "odd one"]
    files = member_files(features, np.array([1, 2, 2, 1, 0]), {features[0]: {"symbol": "TSPAN6"}})
    sets = [line.split("\t") for line in files["clusters.gmt"].splitlines()]
    assert [[cells[0], *cells[2:]] for cells in sets] == [
        ["CLUSTER_1", "TSPAN6", "MYC"],
        ["CLUSTER_2", "TP53"],
    ]
    assert files["background.txt"].split() == ["TSPAN6", "TP53", "MYC", "odd_one"]


@pytest.mark.parametrize(("shapes", "status"), [(0, "none"), (1, "structure")])
def test_standardised_noise_has_no_clusters_but_shapes_do(shapes, status):
    values = np.random.default_rng(0).normal(0, 0.4, (150, 4)) + shapes * SHAPES[:, ::2].repeat(
        50, 0
    )
    assert assess(zscore(values, axis=1)).status == status
