"""ConsensusClustering, as a scikit-learn clusterer and as the pipeline's twin."""

import pickle
import sys
from itertools import count

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from chain import Scripts
from pipeline import TINY
from scipy.cluster.hierarchy import cut_tree, linkage
from scipy.spatial.distance import pdist, squareform
from sklearn.base import clone
from sklearn.cluster import DBSCAN, AgglomerativeClustering, KMeans
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks
from synthetic import blobs, write_study

import coassign
from coassign import CoassignError, ConsensusClustering
from coassign.api import blocks

X, TRUTH = blobs()
NOISE = np.random.default_rng(0).normal(size=(40, 6))
FRAME = pd.DataFrame(X, [f"s{i}" for i in range(len(X))])


def ward(X, k, seed):
    return cut_tree(linkage(X, "ward"), k).ravel()


@pytest.mark.filterwarnings("ignore::UserWarning")
@parametrize_with_checks(
    [ConsensusClustering(k=3, runs=4), ConsensusClustering(KMeans(), 3, runs=2)]
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_the_pipeline_gives_the_same_numbers(base):
    results = coassign.load(base / "results")
    model = ConsensusClustering("ward", TINY["k"], runs=10).fit(results.matrix)
    tables = base / "results/tables"
    summary = pd.read_table(tables / "consensus.tsv").query("method == 'ward'").set_index("k")
    fits = pd.read_table(tables / "partitions.tsv").query("method == 'ward'")
    for k in TINY["k"]:
        stored = results.coclustering("ward", k)
        np.testing.assert_array_equal([model.C(k), model.E(k)], [stored.C, stored.E])
        assert model.labels(k).tolist() == fits[fits["k"] == k]["cluster"].tolist()
    pd.testing.assert_frame_equal(
        model.summary_, summary[model.summary_.columns], check_dtype=False
    )


def test_several_k_leave_the_choice_to_the_verdict():
    model = ConsensusClustering(runs=20).fit(FRAME)
    assert model.n_clusters_ == 3 and adjusted_rand_score(TRUTH, model.labels_) == 1
    assert model.labels().tolist() == model.labels(3, "consensus").tolist() == [*TRUTH + 1]
    assert model.C().index.equals(FRAME.index) and model.E().columns.equals(FRAME.index)
    model.fit(NOISE)
    assert model.n_clusters_ == 1 and not model.labels_.any()
    with pytest.raises(CoassignError, match="chose no clusters"):
        model.C()
    assert set(model.set_params(k=4).fit_predict(NOISE)) == {0, 1, 2, 3}
    assert model.verdict_ is None and "Nothing was tested" in str(model)


def test_the_verdict_is_of_the_matrix_as_it_was_fitted():
    model = ConsensusClustering(k=[2, 3], runs=2).fit(values := X.copy())
    values[:] = NOISE[:20]
    assert X[0].tobytes() not in pickle.dumps(model) and model.n_clusters_ == 3


def test_a_pair_that_was_never_drawn_is_missing():
    model = ConsensusClustering(k=2, runs=2, sample_fraction=0.3).fit(X)
    assert (model.E() == 0).to_numpy().any()
    pd.testing.assert_frame_equal(model.C().isna(), model.E() == 0)


@pytest.mark.parametrize("own", [ward, AgglomerativeClustering(), AgglomerativeClustering])
def test_your_own_ward_gives_the_c_of_ours(own):
    theirs, ours = (ConsensusClustering(a, 4, runs=15).fit(NOISE) for a in (own, "ward"))
    pd.testing.assert_frame_equal(theirs.C(), ours.C())
    assert theirs.labels_.tolist() == ours.labels_.tolist()


@pytest.mark.parametrize(
    "own",
    [
        GaussianMixture(covariance_type="spherical", n_init=3),
        make_pipeline(PCA(3), KMeans(n_init=3)),
        DBSCAN(eps=5, min_samples=2),
        lambda X, k, seed: [f"type {label}" for label in ward(X, k, seed)],
    ],
)
def test_other_kinds_of_clusterer(own):
    model = ConsensusClustering(own, 3, runs=4).fit(X)
    assert model.n_clusters_ == 3 and adjusted_rand_score(TRUTH, model.labels_) == 1


@pytest.mark.parametrize("algorithm", ["kmeans", KMeans(n_init=1)])
def test_neither_cores_nor_blocks_change_a_number(algorithm, monkeypatch):
    model = ConsensusClustering(algorithm, 4, runs=12, n_jobs=1)
    alone = model.fit(NOISE).C()
    assert not alone.equals(clone(model).set_params(random_state=2).fit(NOISE).C())
    monkeypatch.setattr(blocks, "_WORTH", {"threading": 0, "loky": 0})
    pd.testing.assert_frame_equal(model.set_params(n_jobs=2).fit(NOISE).C(), alone)


def test_noise_and_failures_stay_out_of_e_and_the_data_are_safe():
    calls = count()

    def unreliable(X, k, seed):
        labels = np.where(X[:, 0] > 4, np.nan, ward(X, k, seed))
        X[:] = 0
        if next(calls) == 3:
            raise ZeroDivisionError("no luck")
        return labels

    with pytest.warns(UserWarning, match="1 fit of unreliable failed.*no luck"):
        model = ConsensusClustering(unreliable, 3, runs=6, sample_fraction=1).fit(FRAME)
    assert np.diag(model.E()).tolist() == np.where(TRUTH == 0, 0, 5).tolist()
    assert model.labels().isna().tolist() == (model.labels_ == -1).tolist() == list(TRUTH == 0)
    np.testing.assert_array_equal(FRAME, blobs()[0])


def short(X, k, seed):
    return [0, 1]


def failing(X, k, seed):
    raise KeyError("gene")


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ({"algorithm": short}, "short must give one label for each of the 16 samples"),
        ({"algorithm": failing}, "failing failed at every k.*KeyError: 'gene'"),
        ({"algorithm": lambda X, k, seed: X[:, 0]}, "fractions"),
        ({"algorithm": lambda X, k, seed: range(len(X))}, "more than 2 clusters"),
        ({"algorithm": lambda X: 0}, r"\(X, k, seed\)"),
        ({"algorithm": "kmeens"}, "^unknown algorithm 'kmeens'. Did you mean 'kmeans'"),
        ({"algorithm": 3}, "a name, an estimator or a function"),
        ({"options": {"start": 1}}, "Did you mean 'starts'"),
        ({"runs": 0}, "^runs: found 0"),
        ({"k": 16}, "^k: 16 is too large"),
        ({"distance": "precomputed"}, "kmeans is defined for.*pam"),
        ({"algorithm": "pam", "distance": "precomputed"}, "not square"),
    ],
)
def test_a_slip_is_named(arguments, said):
    with pytest.raises(CoassignError, match=said):
        ConsensusClustering(**{"k": 2, "runs": 3} | arguments).fit(X)


def test_an_anndata_with_replicates():
    anndata = pytest.importorskip("anndata")
    obs = pd.DataFrame({"donor": np.arange(20) // 2}, FRAME.index)
    cells = anndata.AnnData(NOISE[:20], obs, obsm={"X_pca": X})
    model = ConsensusClustering(k=3, runs=30).fit(cells, unit="donor", layer="X_pca")
    assert adjusted_rand_score(TRUTH, model.labels()) == 1
    assert model.E().loc["s0", "s1"] == model.E().loc["s0", "s0"] > model.E().loc["s0", "s2"]


def test_in_a_pipeline_and_through_pickle():
    steps = make_pipeline(StandardScaler(), ConsensusClustering(k=[2, 3], runs=5))
    labels = steps.set_output(transform="pandas").fit_predict(FRAME.iloc[:, :3])
    restored = pickle.loads(pickle.dumps(steps))[-1]
    assert adjusted_rand_score(TRUTH, labels) == 1
    pd.testing.assert_frame_equal(restored.C(), steps[-1].C())
    assert restored.C().index.equals(FRAME.index) and restored.verdict_.k == 3


@pytest.mark.parametrize(
    ("algorithm", "on_features"),
    [
        *((name, name) for name in ("pam", "average", "ward", "spectral", "density", "leiden")),
        (AgglomerativeClustering(metric="precomputed", linkage="average"), "average"),
    ],
)
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_distances_give_what_their_features_give(algorithm, on_features):
    square = squareform(pdist(NOISE, "cityblock"))
    given = ConsensusClustering(algorithm, 3, runs=8, distance="precomputed").fit(square)
    ours = ConsensusClustering(on_features, 3, runs=8, distance="manhattan").fit(NOISE)
    pd.testing.assert_frame_equal(given.C(), ours.C())


def test_what_distances_cannot_do():
    square, model = squareform(pdist(X)), ConsensusClustering("pam", distance="precomputed", runs=3)
    assert not hasattr(model.fit(square), "labels_") and model.C(2).shape == (20, 20)
    for matrix, settings, said in [
        (square, {}, "cannot choose k"),
        (square, {"feature_fraction": 0.5}, "no features"),
        (np.corrcoef(X) ** 2, {}, "similarities"),
        (np.triu(square), {}, "not symmetric"),
        (pd.DataFrame(square, FRAME.index, FRAME.index[::-1]), {}, "different orders"),
    ]:
        with pytest.raises(CoassignError, match=said):
            clone(model).set_params(**settings).fit_predict(matrix)


def test_ctrl_c_stops_it_and_leaves_no_result():
    calls = count()

    def interrupted(X, k, seed):
        if next(calls) == 3:
            raise KeyboardInterrupt
        return ward(X, k, seed)

    model = ConsensusClustering(k=2, runs=50, n_jobs=1).fit(X).set_params(algorithm=interrupted)
    with pytest.raises(KeyboardInterrupt):
        model.fit(X)
    assert next(calls) == 4 and not hasattr(model, "labels_")


@pytest.mark.parametrize("is_notebook", [True, False])
def test_a_bar_follows_the_work_where_someone_watches(is_notebook, capsys, monkeypatch):
    monkeypatch.setattr(blocks, "_BAR_AFTER", 0)
    monkeypatch.setitem(sys.modules, "ipykernel", None)
    if not is_notebook:
        monkeypatch.delitem(sys.modules, "ipykernel")
    ConsensusClustering(k=2, runs=7).fit(X)
    assert ("/7 " in capsys.readouterr().err) == is_notebook


def test_figures_hold_all_their_text_and_leave_the_callers_style():
    model = ConsensusClustering(k=[2, 3], runs=5).fit(FRAME)
    with mpl.rc_context({"font.size": 31}):
        before = dict(mpl.rcParams)
        figures = model.plot(), model.plot(3), model.verdict_.plot()
        assert dict(mpl.rcParams) == before
    for figure, words in zip(figures, ["k = 2", "s19", "3 clusters"], strict=True):
        assert isinstance(figure, mpl.figure.Figure) and figure._repr_png_().startswith(b"\x89PNG")
        assert any(words in text.get_text() for text in figure.texts)
        drawn, (width, height) = figure.get_tightbbox(), figure.get_size_inches()
        assert drawn.x0 >= 0 and drawn.y0 >= 0 and drawn.x1 <= width and drawn.y1 <= height
    assert "PAC" in model._repr_html_() and model.verdict_.sentence in str(model)


@pytest.mark.parametrize("algorithm", ["kmeans", "sklearn.cluster:KMeans"])
def test_so_it_does_with_replicates_and_random_starts(algorithm, tmp_path):
    given = write_study(tmp_path, NOISE, [f"donor {(7 * i) % 13}" for i in range(40)])
    resampling = {"runs": 8, "feature_fraction": 0.7}
    config = {"input": given | {"classes": [], "unit": "group"}, "resampling": resampling}
    config |= {"methods": {"name": "ours", "algorithm": algorithm}, "seed": 5, "k": [3, 4]}
    scripts = Scripts(tmp_path, TINY | config, "coclustering")
    stored = coassign.load(scripts.publish("coclustering")).coclustering("ours", 4)
    donors = pd.read_csv(given["sample_sheet"], index_col="id")["group"]
    model = ConsensusClustering(KMeans() if ":" in algorithm else algorithm, 4, **resampling)
    model.set_params(random_state=5).fit(coassign.read_matrix(given["matrix"]), unit=donors)
    np.testing.assert_array_equal([model.C(), model.E()], [stored.C, stored.E])


def test_an_estimator_that_finds_only_noise_has_no_clusters():
    model = ConsensusClustering(DBSCAN(eps=1e-3), runs=2).fit(X)
    assert model.n_clusters_ == 0 and set(model.labels_) == {-1} and model.C().isna().all(axis=None)
