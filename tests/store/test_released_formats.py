"""What a release stored opens whole, and agrees with the text files that it wrote."""

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from numpy.testing import assert_allclose, assert_array_equal
from reference import ROOT

import coassign
from coassign.arrays import Matrix
from coassign.cli.main import main
from coassign.preprocess.fitted import apply_steps
from coassign.study.given import given_study


def read(path):
    return pd.read_csv(path, sep="\t", index_col=0, float_precision="round_trip")


@pytest.mark.parametrize("version", [1, 2])
def test_a_stored_result_opens(version):
    folder = ROOT / f"tests/data/stored/format_{version}"
    results = coassign.load(folder)
    assert results.provenance["format_version"] == version
    given = read(folder / "matrix.tsv").T
    if version == 1:
        pd.testing.assert_frame_equal(results.matrix, given, check_names=False)
        assert results.fitted_steps is None
    else:
        kept = given[given.var().nlargest(2).index]
        pd.testing.assert_frame_equal(results.matrix, kept - kept.mean(), check_names=False)
        last = Matrix(given.to_numpy()[-1:], ["new"], list(given))
        assert_array_equal(apply_steps(last, results.fitted_steps).values, results.matrix[-1:])
    for method in ("ward", "nmf"):
        counts = results.coclustering(method, 2)
        assert_allclose(counts.C, read(folder / f"coclustering/{method}/k2.C.tsv"))
        assert_array_equal(counts.E, read(folder / f"coclustering/{method}/k2.E.tsv"))
    assert_array_equal(results.units, np.arange(12) // 2)
    assert results.runs("ward", 2).shape == (6, 12)
    assert (results.runs("nmf", 2) == -3).all()


def test_a_stored_verdict_takes_samples_through_its_steps_as_the_release_did(tmp_path):
    folder = ROOT / "tests/data/stored/format_2_verdict"
    results, old = coassign.load(folder), read(folder / "matrix.tsv").T
    again = apply_steps(Matrix(old.to_numpy(float), *map(list, old.axes)), results.fitted_steps)
    assert_allclose(again.values, results.matrix)
    new = [folder, folder / "new.tsv", "--samples", folder / "new_sheet.tsv"]
    done = CliRunner().invoke(main, ["assign", *map(str, new), "--outdir", str(tmp_path)])
    assert done.exit_code == 0, done.output
    then, now = read(folder / "assigned.tsv"), read(tmp_path / "assigned.tsv")
    assert now["cluster"].tolist() == then["cluster"].tolist()
    assert_allclose(now["distance"], then["distance"])


def test_format_3_opens_and_takes_a_cohort_by_its_symbols_as_the_release_did(tmp_path):
    folder = ROOT / "tests/data/stored/format_3"
    results, old = coassign.load(folder), read(folder / "old.tsv").T
    assert results.provenance["format_version"] == 3
    assert_allclose(results.matrix, old[results.matrix.columns])
    counts = results.coclustering("ward", 2)
    assert_allclose(counts.C, read(folder / "coclustering/ward/k2.C.tsv"))
    assert_array_equal(counts.E, read(folder / "coclustering/ward/k2.E.tsv"))
    new = [folder, folder / "new.tsv", "--samples", folder / "new_sheet.tsv", "--standardize"]
    new += ["--features", folder / "new_probes.tsv", "--outdir", tmp_path]
    done = CliRunner().invoke(main, ["assign", *map(str, new)])
    assert done.exit_code == 0, done.output
    then, now = read(folder / "assigned.tsv"), read(tmp_path / "assigned.tsv")
    assert now["cluster"].tolist() == then["cluster"].tolist()
    assert_allclose(now["distance"], then["distance"])


def test_format_4_opens_and_assigns_to_a_chosen_grouping_as_the_release_did(tmp_path):
    folder = ROOT / "tests/data/stored/format_4"
    results, old = coassign.load(folder), read(folder / "old.tsv").T
    assert results.provenance["format_version"] == 4
    assert_allclose(results.matrix, old - old.mean(), atol=1e-12)
    counts = results.coclustering("ward", 3)
    assert_allclose(counts.C, read(folder / "coclustering/ward/k3.C.tsv"))
    assert_array_equal(counts.E, read(folder / "coclustering/ward/k3.E.tsv"))
    new = [folder, folder / "new.tsv", "--outdir", tmp_path]
    done = CliRunner().invoke(main, ["assign", *map(str, new)])
    assert done.exit_code == 0, done.output
    then, now = read(folder / "assigned.tsv"), read(tmp_path / "assigned.tsv")
    assert now["cluster"].tolist() == then["cluster"].tolist()
    assert_allclose(now["distance"], then["distance"])


def test_a_stored_matrix_brings_its_units_and_its_design_to_assess():
    paired, adjusted = (
        coassign.load(ROOT / "tests/data/stored" / f) for f in ("format_2", "format_2_verdict")
    )
    assert given_study(paired.matrix.iloc[[5, 0, 4]], None, None, None).units.tolist() == [0, 1, 0]
    assert_array_equal(
        given_study(adjusted.matrix[::-1], None, None, None).design, adjusted.design[::-1]
    )
    assert given_study(paired.matrix, range(12), None, None).units.max() == 11
    with pytest.raises(coassign.CoassignError, match="Pass unit="):
        coassign.assess(paired.matrix.reset_index(drop=True))
