"""The expected values are from vegan 2.6.4: `decostand(x, "clr")` and `vegdist(x)`."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from one_step import fit_steps

from coassign import CoassignError, assess
from coassign.arrays import Matrix
from coassign.clustering.distances import braycurtis, like_the_real
from coassign.clustering.requirements import check_amounts
from coassign.inputs.reading import Reading, read_samples
from coassign.preprocess.fitted import apply_steps
from coassign.preprocess.recipe import prepare
from coassign.settings.methods import parse_method
from coassign.settings.parse import parse_settings

COUNTS = np.array([[10, 0, 3, 87], [0, 40, 5, 155], [7, 7, 0, 36]], float)
PAIRS = np.triu_indices(3, 1)
OF_SHARES = np.array([0.2, 0.18, 0.14])


def matrix(values, form="f{}"):
    samples, features = map(range, values.shape)
    return Matrix(values, [f"s{i}" for i in samples], [form.format(j) for j in features])


def community(depths, taxa=60):
    rng = np.random.default_rng(0)
    shares = rng.dirichlet(np.geomspace(30, 0.02, taxa), len(depths))
    return np.array([rng.multinomial(n, p) for n, p in zip(depths, shares, strict=True)], float)


def test_without_zeros_it_is_the_plain_log_ratio():
    expected = [
        [0.332513660699, -2.065381612099, -0.679087250979, 2.41195520238],
        [-2.638796885795, 1.074775180909, -0.847037416567, 2.41105912145],
        [0.136991292679, 0.136991292679, -1.942450249001, 1.66846766364],
    ]
    assert_allclose(fit_steps(matrix(COUNTS + 1), [{"clr": {}}])[0].values, expected, atol=1e-9)


@pytest.mark.parametrize("total", [None, 1, 100])
def test_with_zeros_the_typical_smallest_share_is_added(total):
    # The smallest shares are 0.03, 0.025 and 0.14, so vegan was given a pseudocount of 0.03.
    expected = [
        [0.0761666610395, -1.390170407754, -0.697023227194, 2.01102697391],
        [-1.4831656566469, 0.553716270614, -0.877029853077, 1.80647923911],
        [0.0625815714770, 0.062581571477, -1.672019483911, 1.54685634096],
    ]
    values = COUNTS * (total / COUNTS.sum(axis=1, keepdims=True) if total else 1)
    ratios, fitted, [sentence] = fit_steps(matrix(values), [{"clr": {}}])
    assert_allclose(ratios.values, expected, atol=1e-9)
    assert "0.03" in sentence
    assert_allclose(apply_steps(matrix(7 * values[1:2]), fitted).values, expected[1:2], atol=1e-9)


def test_what_has_no_log_ratio_is_refused_but_a_new_samples_zero_is_not():
    for values, options, why in [
        (COUNTS, {"offset": 0.0}, "offset of 0"),
        (COUNTS - 1, {}, "negative"),
        (COUNTS * [[1], [0], [1]], {}, "nothing but 0 in 1 sample: 's1'"),
    ]:
        with pytest.raises(CoassignError, match=why):
            fit_steps(matrix(values), [{"clr": options}])
    fitted = fit_steps(matrix(COUNTS + 1), [{"clr": {}}])[1]
    assert np.isfinite(apply_steps(matrix(COUNTS), fitted).values).all()


def test_the_filter_keeps_what_a_tenth_of_the_samples_have():
    present = (np.arange(30)[:, None] < [30, 3, 2, 0]).astype(float)
    kept = fit_steps(matrix(present), [{"filter_prevalence": {}}])[0]
    assert kept.features == ["f0", "f1"]


@pytest.mark.parametrize(
    ("form", "total", "why"),
    [
        ("k__B|s__S{}", None, "taxa"),
        ("ASV{}", 1, "taxa"),
        ("Streptococcus sp{}", 100, "taxa"),
        ("PWY-{}: route", 1e6, "pathways"),
        ("f{}", 100, "add up to 100"),
    ],
)
def test_auto_knows_a_composition(form, total, why):
    counts = community([5000] * 10 + [20000] * 10)
    values = counts * (total / counts.sum(axis=1, keepdims=True) if total else 1)
    prepared = prepare(Reading(matrix(values, form)), "auto")
    assert prepared.preset == "compositional"
    assert why in prepared.why


def test_auto_goes_by_the_header_and_leaves_logged_values_and_genes_alone(tmp_path):
    counts = community([5000] * 12)
    for corner, preset in (("#OTU ID", "compositional"), ("gene_id", "rnaseq_counts")):
        frame = matrix(counts + 1, "{}").to_frame().T
        frame.to_csv(tmp_path / "m", sep="\t", index_label=corner)
        assert prepare(read_samples(tmp_path / "m"), "auto").preset == preset
    logged = matrix(np.log2(counts + 2.5), "ASV{}")
    assert prepare(Reading(logged), "auto").preset == "log_expression"


@pytest.mark.parametrize(
    ("form", "scale", "column", "preset"),
    [
        ("sp|P1{:04}|X", 1e4 + 0.37, {"Taxonomy": "Homo sapiens"}, "proteomics"),
        ("GN{}", 1, {"Genus": "Homo"}, "rnaseq_counts"),
        ("Rubella IgG {}", 1, {}, "rnaseq_counts"),
        ("x{}", 1, {"Genus": lambda frame: "G" + frame.index}, "compositional"),
    ],
)
def test_a_mention_of_taxa_makes_no_microbiome(tmp_path, form, scale, column, preset):
    frame = matrix((community([5000] * 12) + 1) * scale, form).to_frame().T.assign(**column)
    frame.to_csv(tmp_path / "m", sep="\t", index_label="id")
    assert prepare(read_samples(tmp_path / "m"), "auto").preset == preset


def test_features_are_not_clustered_by_bray_curtis():
    methods = [{"algorithm": "pam", "distance": "braycurtis"}]
    with pytest.raises(CoassignError, match="braycurtis makes no sense"):
        parse_settings({"input": {"matrix": "m"}, "cluster": "features", "methods": methods})


def test_bray_curtis_matches_vegan():
    assert_allclose(braycurtis(COUNTS)[PAIRS], [0.4, 0.426666666667, 0.656], atol=1e-9)
    gappy = COUNTS.copy()
    gappy[0, 1] = np.nan
    assert_allclose(braycurtis(gappy)[PAIRS], [0.307692307692, 0.398601398601, 0.656], atol=1e-9)


def test_after_clr_it_is_of_the_shares_but_for_the_offsets_factor():
    ratios = fit_steps(matrix(COUNTS), [{"clr": {}}])[0].values
    assert_allclose(braycurtis(ratios)[PAIRS] * (1 + 4 * 0.03), OF_SHARES, atol=1e-9)
    assert like_the_real(ratios, ratios, "braycurtis") is ratios
    assert like_the_real(ratios, COUNTS, "braycurtis").min() == 0


def test_other_negative_values_are_refused():
    methods = [parse_method({"algorithm": "average", "distance": "braycurtis"})]
    check_amounts(matrix(COUNTS - 5), methods, [{"clr": {}}, {"top_features": {}}])
    check_amounts(matrix(COUNTS), methods, [])
    for steps in ([], [{"log_cpm": {}}], [{"clr": {}}, {"scale": {"each": "feature"}}]):
        with pytest.raises(CoassignError, match="takes no negative values"):
            check_amounts(matrix(COUNTS - 5), methods, steps)


def test_one_taxon_that_a_few_samples_have_is_no_cluster():
    counts = community([300] * 40)
    counts[:, -1] = np.r_[[480, 530, 610, 420], np.zeros(36)]
    assert assess(counts, preprocess="compositional").status == "none"
