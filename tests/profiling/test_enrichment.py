"""The tests of gene sets beside R's, and which sets lead."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import reference
from scipy.sparse import csc_array, csr_array

from coassign.arrays import Matrix
from coassign.inputs.sparse import SparseMatrix
from coassign.profiling.enrichment import enrichment_tables, of_members, of_positions
from coassign.study.gene_sets import GeneSets
from coassign.verdict.answer import Answer

R = reference.expected("gene_sets")
SCORES, GENES = np.array(R["scores"]), [f"G{j}" for j in range(300)]
STUDY = SimpleNamespace(of_samples=None, views=(), detection_limits={})
SAMPLES = [f"s{i}" for i in range(12)]


def gene_sets(sets, features=300):
    marks = np.array([np.isin(np.arange(features), list(each)) for each in sets])
    return GeneSets([f"set{i}" for i in range(len(sets))], [""] * len(sets), csr_array(marks))


def table(sets, answer, wide, info=None, study=STUDY):
    found = enrichment_tables(sets, answer, study, wide, info or {}, {})
    return pd.DataFrame([row for _, rows in found for row in rows])


def with_effects(effects):
    """Two clusters of six, in which Cohen's d of each gene is exactly as given."""
    noise = np.tile([1.0, -1], 6) * (5 / 6) ** 0.5
    return noise[:, None] + np.outer(np.arange(12) < 6, effects)


TWO = Answer([np.repeat([1, 2], 6)], 0)


@pytest.mark.parametrize("is_sparse", [False, True])
def test_clusters_of_samples_equal_limmas_camera(is_sparse):
    values = with_effects(SCORES)
    wide = (
        SparseMatrix(csc_array(values), SAMPLES, GENES)
        if is_sparse
        else Matrix(values, SAMPLES, GENES)
    )
    found = table(gene_sets(R["sets"]), TWO, wide)
    for cluster, up in ((1, "higher"), (2, "lower")):
        own = found[found.cluster == cluster]
        assert own.p_value.is_monotonic_increasing
        own = own.sort_values("set")
        np.testing.assert_allclose(own[["p_value", "q_value"]].T, [R["p"], R["q"]], rtol=1e-9)
        assert (own.direction == up).tolist() == list(map(bool, R["up"]))
        assert own["size"].tolist() == list(map(len, R["sets"]))
    inside = np.isin(np.arange(300), R["sets"][4])
    assert own.effect.iloc[4] == pytest.approx(SCORES[~inside].mean() - SCORES[inside].mean())


def test_clusters_of_genes_equal_phyper():
    found = pd.DataFrame(of_members(gene_sets(R["sets"]), GENES, np.where(SCORES > 1, 1, 2)))
    own = found[found.cluster == 1].sort_values("set")
    expected = [R["overlap_p"], R["overlap_q"]]
    np.testing.assert_allclose(own[["p_value", "q_value"]].T, expected, rtol=1e-9)
    assert own.overlap.iloc[-1] == 25
    assert own.effect.iloc[-1] == pytest.approx(25 / 26 / np.mean(SCORES > 1))


def test_a_gene_counts_once_however_many_probes_it_has():
    values = np.c_[with_effects(SCORES), with_effects(np.full(3, 9.0)) - 100]
    info = {f"p{j}": {"symbol": GENES[j % 300]} for j in range(303)}
    sets = gene_sets([[*each, *(300 + j for j in each if j < 3)] for each in R["sets"]], 303)
    found = table(sets, TWO, Matrix(values, SAMPLES, list(info)), info).query("cluster == 1")
    np.testing.assert_allclose(found.sort_values("set").p_value, R["p"], rtol=1e-9)


def test_a_gene_without_an_effect_is_left_out_and_is_not_zero():
    values = np.c_[with_effects(SCORES), np.full((12, 20), 3.0)]
    sets = gene_sets([*([*each, 300] for each in R["sets"]), [301, 302]], 320)
    found = table(sets, TWO, Matrix(values, SAMPLES, [f"G{j}" for j in range(320)]))
    np.testing.assert_allclose(found.query("cluster == 1").sort_values("set").q_value, R["q"])


def test_sets_that_repeat_a_better_one_do_not_lead():
    effects = np.random.default_rng(0).normal(0, 0.3, 300) + np.repeat([3, 2, 0], [20, 20, 260])
    sets = gene_sets([range(20), range(3, 20), range(20, 40), range(3), range(100, 130)])
    found = table(sets, TWO, Matrix(with_effects(effects), SAMPLES, GENES)).query("cluster == 1")
    leading = found.dropna(subset="leading")
    assert dict(zip(leading.set, leading.leading, strict=True)) == {"set0": 1, "set2": 2}
    assert leading.genes.iloc[0].startswith(f"G{effects.argmax()}, ")
    assert found.set_index("set").q_value[["set1", "set3"]].max() < 0.01


def test_a_gradient_gets_the_sets_that_rise_and_fall():
    position, slopes = np.r_[np.linspace(1, 0, 11), np.nan], np.repeat([4, -4, 0], [20, 20, 260])
    values = np.outer(np.nan_to_num(position), slopes)
    values += np.random.default_rng(1).normal(size=values.shape)
    sets = gene_sets([range(20), range(20, 40), range(40, 60)])
    of_samples = table(sets, Answer([], None, position), Matrix(values, SAMPLES, GENES))
    of_genes = pd.DataFrame(of_positions(sets, GENES, np.r_[slopes[:-1] / 8 + 0.5, np.nan]))
    for found in (of_samples, of_genes):
        leading = found.dropna(subset="leading").set_index("set").direction
        assert leading.to_dict() == {"set0": "higher", "set1": "lower"}
        assert found.cluster.isna().all()


def test_without_clusters_or_a_gradient_no_set_is_tested():
    assert table(
        gene_sets(R["sets"]), Answer([]), Matrix(with_effects(SCORES), SAMPLES, GENES)
    ).empty


def test_each_view_is_tested_by_itself():
    features = [f"{view}:{gene}" for view in ("rna", "protein") for gene in GENES]
    wide = Matrix(with_effects(np.r_[SCORES, -3 * SCORES]), SAMPLES, features)
    sets = gene_sets([[*each, *(300 + j for j in each)] for each in R["sets"]], 600)
    study = SimpleNamespace(of_samples=None, views=["rna", "protein"], detection_limits={})
    found = table(sets, TWO, wide, study=study).query("cluster == 1").sort_values(["view", "set"])
    np.testing.assert_allclose(found.p_value, R["p"] * 2, rtol=1e-9)
