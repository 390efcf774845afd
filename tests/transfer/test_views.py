"""Several omics, joined with an equal say."""

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from coassign import assess
from coassign.arrays import Matrix
from coassign.errors import CoassignError
from coassign.profiling.rankings import Rankings
from coassign.study.views import all_samples, evened, side_by_side

SAMPLES = [f"s{i}" for i in range(80)]
HALVES, PARITY = np.arange(80) // 40, np.arange(80) % 2


def view(groups, features, scale=1.0, seed=0):
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(80, features)) + np.outer(groups, rng.normal(size=features))
    return Matrix(scale * values, SAMPLES, list(map(str, range(features))))


def joined(**views):
    samples, rows = all_samples({name: each.samples for name, each in views.items()})
    return side_by_side({name: evened(name, each) for name, each in views.items()}, samples, rows)


def test_two_views_with_different_splits_give_the_crossed_groups_as_a_level():
    joint = joined(rna=view(HALVES, 1000, 500), protein=view(PARITY, 60, 0.01, seed=1))
    finest = assess(joint.values, datasets=19).levels[-1]
    assert adjusted_rand_score(2 * HALVES + PARITY, finest) == 1


@pytest.mark.parametrize("features", [12, 5000])
def test_a_view_of_noise_hides_nothing(features):
    joint = joined(rna=view(HALVES, 100), noise=view(0 * HALVES, features, 1000, seed=1))
    assert adjusted_rand_score(HALVES, assess(joint.values, datasets=19).labels) == 1


def test_a_view_that_a_sample_lacks_is_missing_and_not_zero():
    joint = joined(rna=view(HALVES, 3), protein=view(HALVES, 2).keep_samples(np.arange(10, 80)))
    assert joint.features == ["rna:0", "rna:1", "rna:2", "protein:0", "protein:1"]
    assert np.isnan(joint.values).sum(axis=1).tolist() == [2] * 10 + [0] * 70


def test_views_that_share_no_samples_are_refused():
    with pytest.raises(CoassignError, match=r"share 0 samples.*rna has 's0'"):
        all_samples({"rna": SAMPLES, "protein": [name.upper() for name in SAMPLES]})


def test_each_view_has_its_own_files_and_its_genes_keep_their_names():
    views = ["rna-seq", "RNA_seq", "../../up", "450k/EPIC", "ms:tmt", "aux", "5_ms_tmt", "my-rna"]
    clusters = np.arange(12) % 2 + 1
    values = np.random.default_rng(0).normal(size=(12, len(views)))
    wide = Matrix(values, [], [f"{view}:chr1:{j}" for j, view in enumerate(views)])
    files = dict(Rankings(wide, clusters, {}, [], views).files())
    stems = [
        "1_rna_seq",
        "2_RNA_seq",
        "3_up",
        "4_450k_EPIC",
        "5_ms_tmt_",
        "6_aux",
        "5_ms_tmt",
        "my_rna",
    ]
    genes = [files[f"{stem}.cluster_1.rnk"].split()[::2] for stem in stems]
    assert genes == [[f"chr1:{j}"] for j in range(len(views))]


def test_views_whose_features_could_share_a_name_are_refused():
    with pytest.raises(CoassignError, match="'ms', 'ms:tmt' could not be told apart"):
        side_by_side(dict.fromkeys(["ms", "ms:tmt"]), [], {})
