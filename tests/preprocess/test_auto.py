from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse import csc_array
from sklearn import datasets
from told import said, texts

from coassign import assess
from coassign.arrays import Matrix
from coassign.errors import CoassignError
from coassign.inputs.reading import Reading, read_samples
from coassign.inputs.sparse import SparseMatrix
from coassign.preprocess.recipe import prepare
from coassign.registry.presets import PRESETS

FORMATS = Path(__file__).parents[1] / "data" / "formats"
SHAPE = (24, 400)


def study(values, sparse=False):
    values = np.array(values, dtype=float)
    names = [f"s{i}" for i in range(values.shape[0])], [f"f{j}" for j in range(values.shape[1])]
    matrix = SparseMatrix(csc_array(values), *names) if sparse else Matrix(values, *names)
    return Reading(matrix, layout="plain table")


def kinds():
    rng = np.random.default_rng(1)
    normal = rng.normal(size=SHAPE)
    means = rng.lognormal(4, 2.5, SHAPE[1]) * rng.lognormal(0, 0.3, (SHAPE[0], 1))
    counts = rng.poisson(means * rng.gamma(5, 0.2, SHAPE))
    per_length = counts / rng.uniform(0.5, 5, SHAPE[1])
    tpm = 1e6 * per_length / per_length.sum(axis=1, keepdims=True)
    intensities = 2 ** (rng.normal(25, 2, SHAPE[1]) + normal / 2)
    gaps = rng.random(SHAPE) < 0.1
    cells = rng.poisson(rng.lognormal(-2.5, 1.5, SHAPE[1]), SHAPE)
    logs, few = np.log2(intensities).ravel(), np.random.default_rng(2).poisson(1, SHAPE)
    return {
        "counts": (counts, "rnaseq_counts"),
        "counts with gaps": (np.where(gaps, np.nan, counts), "rnaseq_counts"),
        "estimated counts": (np.where(gaps, counts * 0.937, counts), "rnaseq_counts"),
        "single cells": (cells, "sparse_counts"),
        "TPM": (tpm, "linear_expression"),
        "array intensities": (2 ** (rng.normal(7, 2, SHAPE[1]) + normal / 2), "linear_expression"),
        "intensities": (np.where(gaps, np.nan, intensities), "proteomics"),
        "whole intensities with zeros": (np.where(gaps, 0, intensities.round()), "proteomics"),
        "betas": (rng.beta(0.4, 0.4, SHAPE), "methylation"),
        "log counts": (np.log2(counts + 1).round(4), "rnaseq_counts"),
        "log TPM": (np.log2(tpm / 100 + 1), "log_expression"),
        "log CPM": (np.log2(tpm + 0.25), "log_expression"),
        "log single cells": (np.log1p(cells * rng.uniform(1, 3, (24, 1))), "log_expression"),
        "log intensities": (np.where(gaps, np.nan, np.log2(intensities)), "log_expression"),
        "log intensities with a limit": (
            np.where(intensities < 2**23, np.nan, np.log2(intensities))[
                :, intensities.max(0) > 2**23
            ],
            "proteomics",
        ),
        "log intensities with zeros": (np.where(gaps, 0, np.log2(intensities)), "proteomics"),
        "and some below zero": (
            np.where(gaps, 0, np.r_[[-0.5], logs[1:]].reshape(SHAPE)),
            "proteomics",
        ),
        "shallow log CPM": (np.log2(1e6 * few / few.sum(axis=1)[:, None] + 1), "log_expression"),
        "z-scores": (normal, "none"),
        "component scores": (normal[:, :50] * np.geomspace(900, 5, 50), "none"),
        "Gaussians far from zero": (500 + 20 * normal, "none"),
        "uniform": (rng.random(SHAPE), "none"),
        "percentages": (100 * rng.random(SHAPE), "none"),
        "genotypes": (rng.integers(0, 3, SHAPE), "none"),
        "iris": (datasets.load_iris().data, "none"),
        "exercises": (datasets.load_linnerud().data, "none"),
        "wine": (datasets.load_wine().data, "none"),
        "background subtracted": (tpm + 60 * normal, None),
        "proportions": (tpm / 1e6, "compositional"),
        "low whole numbers": (rng.poisson(4, SHAPE), None),
        "a few genes' counts": (counts[:, :12], None),
    }


KINDS = kinds()


@pytest.mark.parametrize("kind", [kind for kind in KINDS if KINDS[kind][1]])
def test_auto_chooses_says_why_and_can_be_repeated(kind):
    values, preset = KINDS[kind]
    prepared = prepare(study(values), "auto")
    assert prepared.preset == preset
    assert prepared.why.startswith(f"Chose the preset {preset}, since ")
    assert np.isfinite(prepared.matrix.values).all()
    repeated = prepare(study(values), prepared.steps)
    assert_array_equal(repeated.matrix.values, prepared.matrix.values)
    assert (repeated.preset, repeated.why, said(repeated)) == (None, None, said(prepared))


@pytest.mark.parametrize("kind", [kind for kind in KINDS if not KINDS[kind][1]])
def test_auto_asks_where_it_cannot_tell(kind):
    with pytest.raises(CoassignError, match="auto cannot tell") as error:
        prepare(study(KINDS[kind][0]), "auto")
    assert all(name in str(error.value) for name in PRESETS)


@pytest.mark.parametrize(
    ("name", "preset"),
    [
        ("featurecounts.txt", "rnaseq_counts"),
        ("tenx", "rnaseq_counts"),
        ("xena_log2_counts.tsv", "rnaseq_counts"),
        ("anndata.h5ad", "rnaseq_counts"),
        ("maxquant_proteinGroups.txt", "proteomics"),
    ],
)
def test_auto_recovers_the_groups_from_tools_files(name, preset):
    read = read_samples(FORMATS / name, FORMATS / "samples.tsv", wanted={"c": ["group"]})
    prepared = prepare(read, "auto")
    labels = fcluster(linkage(prepared.matrix.values, "ward"), 2, "maxclust")
    assert prepared.preset == preset
    assert len(set(zip(labels, texts(read, "group")["group"], strict=True))) == 2


@pytest.mark.parametrize(
    ("kind", "choice", "message"),
    [
        ("log counts", "rnaseq_counts", r"log2\(count \+ 1\) already"),
        ("log counts", [{"log": {"offset": 1}}], "already"),
        ("log TPM", "linear_expression", "look logged"),
        ("iris", "rnaseq_counts", "look logged"),
        ("z-scores", "rnaseq_counts", "cannot be negative.*sample 's0'"),
        ("counts", [{"log_cpm": {}}, {"log": {"offset": 9}}], "again, after log_cpm"),
        ("counts", "rnaseq", "Did you mean 'rnaseq_counts'"),
    ],
)
def test_a_choice_that_plainly_does_not_fit_is_refused(kind, choice, message):
    with pytest.raises(CoassignError, match=message):
        prepare(study(KINDS[kind][0]), choice)


@pytest.mark.parametrize(
    ("kind", "choice", "note"),
    [
        ("log TPM", [{"log": {"offset": 1}}], "logged the data twice"),
        ("counts", "none", "No step takes a logarithm"),
        ("wine", "auto", "'f12' has 100% of all variance"),
    ],
)
def test_a_choice_that_may_not_fit_is_warned_of(kind, choice, note):
    assert note in " ".join(said(prepare(study(KINDS[kind][0]), choice)))


@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize("log", [np.log, np.log2, np.log10])
def test_logged_counts_give_what_the_counts_do(log, sparse):
    counts = KINDS["counts"][0]
    logged, plain = (prepare(study(each, sparse), "auto") for each in (log(counts + 1), counts))
    assert_array_equal(logged.matrix.values, plain.matrix.values)
    assert logged.sample_measures == plain.sample_measures


def test_constants_and_copies_are_named():
    values = [[5, 5, 5, 5], [5, 1, 2, 3], [5, 1, 2, 3], [5, 4, 0, 1]]
    notes = " ".join(said(prepare(study(values), [])))
    assert "one value throughout: 's0'" in notes
    assert "1 constant feature, which cannot tell samples apart: 'f0'" in notes
    assert "'s1 = s2'" in notes


def test_sample_measures_are_of_the_values_as_read():
    counts = KINDS["counts with gaps"][0]
    measures = prepare(study(counts), "auto").sample_measures
    assert measures["library size"] == np.nansum(counts, axis=1).tolist()
    assert measures["missing share"] == np.isnan(counts).mean(axis=1).tolist()
    zeros = KINDS["whole intensities with zeros"][0]
    expected = {"missing share": (zeros == 0).mean(axis=1).tolist()}
    assert prepare(study(zeros), "auto").sample_measures == expected
    assert prepare(study(KINDS["z-scores"][0]), "auto").sample_measures == {}


@pytest.mark.parametrize("kind", ["single cells", "log single cells", "counts"])
def test_sparse_input_gives_what_dense_input_does(kind):
    full, sparse = (prepare(study(KINDS[kind][0], sparse), "auto") for sparse in (False, True))
    assert (sparse.matrix.features, sparse.sentences) == (full.matrix.features, full.sentences)
    assert_allclose(sparse.matrix.values, full.matrix.values, rtol=1e-12)


def test_sparse_input_is_filtered_before_it_is_made_dense(monkeypatch):
    cells = study(np.random.default_rng(1).poisson(0.1, (60, 6000)), sparse=True)
    monkeypatch.setattr("coassign.preprocess.survey._VALUES_SURVEYED", 10_000)
    monkeypatch.setattr("coassign.inputs.files.MOST_VALUES", 60 * 2000)
    assert prepare(cells, "auto").matrix.values.shape == (60, 2000)
    with pytest.raises(CoassignError, match="sparse matrix is too large"):
        prepare(cells, "none")


@pytest.mark.parametrize("kind", ["log intensities with zeros", "and some below zero"])
def test_zeros_among_logged_intensities_are_gaps_and_need_no_warning(kind):
    prepared = prepare(study(KINDS[kind][0]), "proteomics")
    assert "zeros_to_missing" in prepared.steps[0]
    assert [n.warning for n in prepared.notes if "Skipped the logarithm" in n.text] == [None]


@pytest.mark.parametrize("groups", [3, 4])
def test_logged_proteins_that_are_off_in_one_of_several_groups_are_found(groups):
    rng, truth = np.random.default_rng(groups), np.arange(24) % groups
    values = rng.normal(22, 2, 1000) + rng.normal(0, 0.5, (24, 1000))
    values[truth[:, None] == np.arange(1000) // 60] = np.nan
    found = assess(values, preprocess="auto", datasets=39)
    assert found.k == groups == len({*zip(found.labels, truth, strict=True)})
